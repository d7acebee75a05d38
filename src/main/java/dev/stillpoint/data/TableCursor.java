package dev.stillpoint.data;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Cells;
import dev.stillpoint.model.FeatureMapping;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.RowEncoder;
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

  /**
   * Reads under the target's mapping.
   *
   * @param learning whether that was learnt from this table, so that other options would change it
   */
  TableCursor(
      CellCursor cells,
      ColumnRoles roles,
      Target target,
      ReadOptions.Missing missing,
      boolean learning) {
    this.cells = cells;
    this.roles = roles;
    this.learning = learning;
    mapping = Objects.requireNonNull(target.mapping());
    encoder = mapping.encoder();
    numericLabels = target.labelKind() == Labels.Kind.NUMERIC;
    refusesGaps = missing == ReadOptions.Missing.ERROR;
  }

  @Override
  public boolean advance() {
    return cells.advance();
  }

  @Override
  public Position position() {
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
      builder.keep(roles.keep().stream().map(c -> Objects.toString(cells.cell(c), "")).toList());
    }
  }

  private void readLabel(int column, ChunkBuilder builder) {
    String text = Cells.text(cells.cell(column));
    if (Cells.isGap(text)) {
      throw LabelTally.missingLabel();
    }
    if (numericLabels) {
      builder.label(number(column, " For classes, use --loss logistic or --loss softmax."));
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
          "column %s has no value. Fill it in, or leave out --missing error."
              .formatted(Cells.quote(roles.names().get(column))));
    }
    int feature = encoder.feature(c, cell);
    if (feature < 0) {
      builder.countUnseenCategory(roles.names().get(column), cell);
    } else if (mapping.columns().get(c).encoding() != FeatureMapping.Encoding.NUMBER) {
      builder.add(feature, 1);
    } else if (gap) {
      builder.add(feature, mapping.columns().get(c).fill());
      builder.countFilledGap();
    } else {
      builder.add(
          feature,
          number(column, learning ? " Or give the column to --categorical or --exclude." : ""));
    }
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
