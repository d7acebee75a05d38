package dev.stillpoint.input.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.features.Cells;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.features.RowEncoder;
import dev.stillpoint.input.ChunkBuilder;
import dev.stillpoint.input.CodingMismatches;
import dev.stillpoint.input.InputFault;
import dev.stillpoint.input.LabelTally;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.ReadTarget;
import dev.stillpoint.input.RowCursor;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.model.Labels;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.apache.spark.ml.linalg.Vector;

/** Turns a table's cells into rows under a feature mapping. */
final class TableCursor implements RowCursor {
  private final CellCursor cells;
  private final ColumnRoles roles;
  private final FeatureMapping mapping;
  private final RowEncoder encoder;
  private final boolean numericLabels;
  private final boolean refusesGaps;
  private final boolean learning;
  private final boolean formatOne;

  /** The mapping's columns of few categories. */
  private final BitSet fewValues = new BitSet();

  /** Those of them in which no category is a number. */
  private final BitSet fewWords = new BitSet();

  /**
   * Reads under the target's mapping.
   *
   * @param learning whether that was learnt from this table, so that other options would change it
   */
  TableCursor(
      CellCursor cells,
      ColumnRoles roles,
      ReadTarget target,
      ReadOptions options,
      boolean learning) {
    this.cells = cells;
    this.roles = roles;
    this.learning = learning;
    mapping = Objects.requireNonNull(target.mapping());
    encoder = mapping.encoder();
    numericLabels = target.labelKind() == Labels.Kind.NUMERIC;
    refusesGaps = options.missing() == ReadOptions.Missing.ERROR;
    formatOne = options.formatOne();
    for (int c = 0; !learning && !formatOne && c < mapping.columns().size(); c++) {
      List<String> categories = mapping.columns().get(c).categories();
      if (!categories.isEmpty() && categories.size() <= CodingMismatches.FEW_VALUES) {
        fewValues.set(c);
        fewWords.set(c, categories.stream().allMatch(value -> Double.isNaN(Cells.number(value))));
      }
    }
  }

  @Override
  public boolean advance() {
    return cells.advance();
  }

  @Override
  public RowPosition position() {
    return cells.position();
  }

  @Override
  public boolean follows() {
    return cells.follows();
  }

  @Override
  public boolean skipRun() {
    return cells.skipRun();
  }

  @Override
  public void read(ChunkBuilder builder) {
    if (roles.label() != ColumnRoles.NONE) {
      readLabel(roles.label(), builder);
    }
    if (roles.weight() != ColumnRoles.NONE) {
      int column = roles.weight();
      builder.weight(Cells.isGap(cells.cell(column)) ? null : number(column, ""));
    }
    if (mapping.kind() == FeatureMapping.Kind.TABLE) {
      for (int c = 0; c < roles.features().size(); c++) {
        readFeature(c, roles.features().get(c), builder);
      }
    } else {
      boolean sized = mapping.kind() == FeatureMapping.Kind.VECTOR;
      Vector vector = (Vector) cells.cell(roles.features().get(0));
      VectorCells.add(
          vector, mapping.firstIndex(), sized ? mapping.size() : VectorCells.ANY_SIZE, builder);
    }
    if (!roles.keep().isEmpty()) {
      builder.keep(roles.keep().stream().map(c -> Objects.toString(cells.cell(c), null)).toList());
    }
  }

  private void readLabel(int column, ChunkBuilder builder) {
    String text = Cells.text(cells.cell(column));
    if (Cells.isGap(text)) {
      throw LabelTally.missingLabel();
    }
    if (numericLabels) {
      builder.label(
          number(
              column,
              " For classes, use " + Setting.LOSS + " logistic or " + Setting.LOSS + " softmax."));
    } else {
      boolean number = !Double.isNaN(cells.number(column));
      builder.label(number ? text.replace(',', '.').replace('\u2212', '-') : text);
    }
  }

  private void readFeature(int c, int column, ChunkBuilder builder) {
    Object cell = cells.cell(column);
    boolean gap = Cells.isGap(cell);
    if (gap && refusesGaps) {
      throw new InputException(
          "column %s has no value. Fill it in, or leave out %s error."
              .formatted(Cells.quote(roles.names().get(column)), Setting.MISSING));
    }
    int feature = formatOne ? encoder.featureAsSpelled(c, cell) : encoder.feature(c, cell);
    if (fewValues.get(c) && !gap) {
      compare(c, column, feature >= 0, builder.mismatches());
    }
    if (feature < 0) {
      builder.countUnseenCategory(roles.names().get(column), cell);
    } else if (mapping.columns().get(c).encoding() != FeatureMapping.Encoding.NUMBER) {
      builder.add(feature, 1);
    } else if (gap) {
      builder.add(feature, mapping.columns().get(c).fill());
      builder.countFilledGap();
    } else if (learning) {
      builder.add(
          feature,
          number(
              column,
              " Or give the column to " + Setting.CATEGORICAL + " or " + Setting.EXCLUDE + "."));
    } else {
      builder.add(feature, numberOrFlag(c, column, builder.mismatches()));
    }
  }

  /** Gathers the evidence on whether a column of few categories is coded as in training. */
  private void compare(int c, int column, boolean known, CodingMismatches mismatches) {
    if (known) {
      mismatches.known(c);
    } else {
      mismatches.unseen(c, Cells.category(cells.cell(column)), () -> foreign(c, column));
    }
    double number = fewWords.get(c) ? cells.number(column) : Double.NaN;
    if (!Double.isNaN(number)) {
      mismatches.number(c, number);
      if (known) {
        mismatches.converted(c, () -> noFlag(column));
      }
    }
  }

  private double numberOrFlag(int c, int column, CodingMismatches mismatches) {
    double number = cells.number(column);
    if (!Double.isNaN(number)) {
      mismatches.number(c, number);
      return number;
    }
    double flag = encoder.flagValue(c, cells.cell(column));
    if (Double.isNaN(flag)) {
      return number(column, "");
    }
    mismatches.converted(c, () -> noFlag(column));
    return flag;
  }

  private InputFault foreign(int c, int column) {
    return new InputFault(
        position(),
        "column %s holds %s, and in no row one of the model's values: %s. Spell them as in training, or if they are new, train again."
            .formatted(
                Cells.quote(roles.names().get(column)),
                Cells.quote(cells.cell(column)),
                Phrases.list(mapping.columns().get(c).categories())));
  }

  private InputFault noFlag(int column) {
    return new InputFault(
        position(),
        "column %s holds %s, which cannot stand for true or false beside numbers other than 0 and 1. Spell the values as in training."
            .formatted(Cells.quote(roles.names().get(column)), Cells.quote(cells.cell(column))));
  }

  private double number(int column, String otherWay) {
    double value = cells.number(column);
    if (Double.isNaN(value)) {
      throw new InputException(
          "column %s takes numbers, but holds %s."
                  .formatted(
                      Cells.quote(roles.names().get(column)), Cells.quote(cells.cell(column)))
              + " Write a finite number with no unit or thousands mark, and one decimal mark"
              + " throughout the file."
              + otherWay);
    }
    return value;
  }
}
