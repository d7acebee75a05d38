package dev.stillpoint.model.features;

import dev.stillpoint.InputException;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns rows of plain Java objects into features. Safe to share between threads. */
public final class RowEncoder {
  private final FeatureMapping mapping;
  private final FeatureIndex index;

  public RowEncoder(FeatureMapping mapping) {
    this.mapping = mapping;
    index = new FeatureIndex(mapping);
  }

  /**
   * One row of a table, from its cells by column name. A null cell is a gap; other columns and
   * unseen categories are ignored.
   */
  public SparseRows encode(Map<String, ? extends @Nullable Object> cells) {
    SortedMap<Integer, Double> entries = new TreeMap<>();
    encode(cells, (feature, value) -> entries.merge(feature, value, Double::sum));
    return row(entries);
  }

  /** Gives the entries of such a row to a sink. */
  public void encode(Map<String, ? extends @Nullable Object> cells, RowFeatures.Sink sink) {
    if (mapping.kind() != FeatureMapping.Kind.TABLE) {
      throw new InputException("The model has no named columns. Give indices and values.");
    }
    var row = new RowFeatures(index, sink);
    for (int c = 0; c < mapping.columns().size(); c++) {
      ColumnMapping column = mapping.columns().get(c);
      Object cell = cell(c, cells);
      if (column.readsNumbers()) {
        row.number(c, number(c, cell));
      } else if (column.encoding() == Encoding.POSITIONS) {
        double[] values = numbers(c, cell);
        row.positions(c, values.length, null, values);
      } else {
        Set<Long> keys = new HashSet<>();
        for (Object text : index.encoder(c).rules().items(cell)) {
          long key = index.encoder(c).key(text);
          if (keys.add(key)) {
            row.text(c, key, text);
          }
        }
      }
    }
    row.endRow();
  }

  /** NaN for a gap. */
  private double number(int c, @Nullable Object cell) {
    ColumnMapping column = mapping.columns().get(c);
    CellRules rules = index.encoder(c).rules();
    double number = rules.readAlone(column.notation(), cell);
    number = Double.isNaN(number) ? index.encoder(c).flagValue(cell) : number;
    if (Double.isNaN(number) && !Cells.isGap(cell)) {
      throw refusal(column.name(), column.notation(), rules, cell);
    }
    return number;
  }

  private static InputException refusal(
      String column, Notation trained, CellRules rules, @Nullable Object cell) {
    return new InputException(
        "Column %s takes %s, not %s. %s"
            .formatted(
                Cells.quote(column),
                trained.isDate() ? "dates" : "numbers",
                Cells.quote(cell),
                new CellAdvice(column, trained, rules).alone(cell).on(cell)));
  }

  /** The cell of a column that is added to the output, unless it has another unit than it had. */
  public @Nullable Object offset(String column, Map<String, ? extends @Nullable Object> cells) {
    CellRules rules = mapping.rules().of(column);
    Object cell = rules.blanked(cell(column, cells));
    if (Notation.isAnyAmount(cell) && Double.isNaN(rules.readAlone(Notation.PLAIN, cell))) {
      throw refusal(column, Notation.PLAIN, rules, cell);
    }
    return cell;
  }

  private double[] numbers(int c, @Nullable Object cell) {
    if (cell instanceof double[] values) {
      return values;
    }
    return Cells.isGap(cell)
        ? new double[0]
        : Cells.items(cell).stream()
            .mapToDouble(item -> item instanceof Boolean flag ? (flag ? 1 : 0) : number(c, item))
            .toArray();
  }

  /**
   * One row from indices, written as in the training data and in any order, and their values.
   * Indices that the model does not know are ignored.
   */
  public SparseRows encode(int[] indices, double[] values) {
    if (mapping.kind() == FeatureMapping.Kind.TABLE) {
      throw new InputException("The model was trained on a table. Give cells by column name.");
    }
    if (indices.length != values.length) {
      throw new InputException(
          "The row has " + indices.length + " indices but " + values.length + " values.");
    }
    SortedMap<Integer, Double> entries = new TreeMap<>();
    for (int e = 0; e < indices.length; e++) {
      if (!Double.isFinite(values[e])) {
        throw new InputException("Feature " + indices[e] + " is " + values[e] + ".");
      }
      if (indices[e] == 0 && mapping.firstIndex() == 1) {
        throw new InputException(
            "The row has index 0, but the training data counted from 1. Add 1 to every index.");
      }
      if (entries.put(indices[e] - mapping.firstIndex(), values[e]) != null) {
        throw new InputException("The row has index " + indices[e] + " twice.");
      }
    }
    return row(entries);
  }

  /** The columns, other than prose, in which a row has a value that the training data did not. */
  public List<String> unseen(Map<String, ? extends @Nullable Object> cells) {
    List<String> unseen = new ArrayList<>();
    for (int c = 0; c < mapping.columns().size(); c++) {
      ColumnMapping column = mapping.columns().get(c);
      ColumnEncoder encoder = index.encoder(c);
      if ((column.encoding() == Encoding.CATEGORIES && !encoder.rules().prose())
          ? Cells.items(cell(c, cells)).stream()
              .anyMatch(text -> encoder.key(text) == ColumnEncoder.UNSEEN)
          : column.gapless() && Cells.isGap(cell(c, cells))) {
        unseen.add(column.name());
      }
    }
    return unseen;
  }

  private @Nullable Object cell(int c, Map<String, ? extends @Nullable Object> cells) {
    Object cell = cell(mapping.columns().get(c).name(), cells);
    if (cell instanceof float[] values) {
      cell = IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
    }
    return index.encoder(c).rules().blankedAlone(mapping.columns().get(c).notation(), cell);
  }

  /** The cell of a column, in any letter case if none has its name exactly. */
  public static @Nullable Object cell(String name, Map<String, ? extends @Nullable Object> cells) {
    if (cells.containsKey(name)) {
      return cells.get(name);
    }
    List<String> names = new ArrayList<>(cells.keySet());
    int found = Cells.find(names, name);
    if (found < 0) {
      throw new InputException(
          "The row lacks column %s. For a missing value, give it as null."
              .formatted(Cells.quote(name)));
    }
    return cells.get(names.get(found));
  }

  private SparseRows row(SortedMap<Integer, Double> entries) {
    SortedMap<Integer, Double> known = entries.subMap(0, mapping.size());
    known.values().removeIf(value -> value == 0);
    return new SparseRows(
        new int[] {0, known.size()},
        known.keySet().stream().mapToInt(Integer::intValue).toArray(),
        known.values().stream().mapToDouble(Double::doubleValue).toArray());
  }
}
