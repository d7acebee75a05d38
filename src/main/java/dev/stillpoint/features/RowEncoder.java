package dev.stillpoint.features;

import dev.stillpoint.InputException;
import dev.stillpoint.features.FeatureMapping.Column;
import dev.stillpoint.features.FeatureMapping.Encoding;
import dev.stillpoint.linalg.SparseRows;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Turns rows into the features of a {@link FeatureMapping}. Safe to share between threads. */
public final class RowEncoder {
  private final FeatureMapping mapping;
  private final int[] firstFeature;
  private final List<Map<String, Integer>> categories = new ArrayList<>();

  /** By column, and made only for one in which a value has no exact match. */
  private final Map<Integer, Respellings> respellings = new ConcurrentHashMap<>();

  /** A column's features by what other spellings share with them; -1 where that leaves a doubt. */
  private record Respellings(
      Map<String, Integer> caseless, Map<String, Integer> codes, Map<String, Integer> flags) {
    static Respellings of(Map<String, Integer> features) {
      return new Respellings(
          by(Cells::caseless, features),
          by(Spellings::code, features),
          Spellings.areFlags(features.keySet()) ? by(Spellings::flag, features) : Map.of());
    }

    private static Map<String, Integer> by(
        UnaryOperator<String> key, Map<String, Integer> features) {
      Map<String, Integer> byKey = new HashMap<>();
      features.forEach((value, feature) -> byKey.merge(key.apply(value), feature, (a, b) -> -1));
      return byKey;
    }
  }

  public RowEncoder(FeatureMapping mapping) {
    this.mapping = mapping;
    firstFeature = new int[mapping.columns().size()];
    int next = 0;
    for (int c = 0; c < firstFeature.length; c++) {
      Column column = mapping.columns().get(c);
      Map<String, Integer> features = new HashMap<>();
      for (int i = 0; i < column.categories().size(); i++) {
        features.put(column.categories().get(i), next + i);
      }
      categories.add(features);
      firstFeature[c] = next;
      next += column.width();
    }
  }

  /** The feature that a cell of the mapping's column c sets; -1 for an unseen category. */
  public int feature(int c, @Nullable Object cell) {
    int feature = featureAsSpelled(c, cell);
    if (feature >= 0) {
      return feature;
    }
    String value = Cells.category(cell);
    Integer code = respellings(c).codes().get(Spellings.code(value));
    return code != null ? code : respellings(c).flags().getOrDefault(Spellings.flag(value), -1);
  }

  /** As {@link #feature}, but a boolean or a code must have the spelling of its category. */
  public int featureAsSpelled(int c, @Nullable Object cell) {
    Column column = mapping.columns().get(c);
    return switch (column.encoding()) {
      case NUMBER -> firstFeature[c];
      case CATEGORIES -> category(c, Cells.category(cell));
      case HASHED -> mapping.firstBucket() + bucket(column.name() + "=" + Cells.category(cell));
    };
  }

  /** Another letter case will do, unless it could stand for two categories. */
  private int category(int c, String value) {
    Integer exact = categories.get(c).get(value);
    return exact != null
        ? exact
        : respellings(c).caseless().getOrDefault(Cells.caseless(value), -1);
  }

  private Respellings respellings(int c) {
    return respellings.computeIfAbsent(c, column -> Respellings.of(categories.get(column)));
  }

  /** The value that a cell gives its feature; NaN if it should be a number and is not. */
  public double value(int c, @Nullable Object cell) {
    Column column = mapping.columns().get(c);
    if (column.encoding() != Encoding.NUMBER) {
      return 1;
    }
    double number = Cells.isGap(cell) ? column.fill() : Cells.number(cell);
    return Double.isNaN(number) ? flagValue(c, cell) : number;
  }

  /** 1 or 0 for a boolean in a column of numbers whose mean is that of 0s and 1s; else NaN. */
  public double flagValue(int c, @Nullable Object cell) {
    double mean = mapping.columns().get(c).fill();
    Boolean truth = Spellings.truth(Cells.text(cell));
    if (truth == null || mean < 0 || mean > 1) {
      return Double.NaN;
    }
    return truth ? 1 : 0;
  }

  /** Stored models depend on this function: it must never change. */
  private int bucket(String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(StandardCharsets.UTF_8));
    return (int) ((checksum.getValue() * 0x9E3779B97F4A7C15L) >>> (64 - mapping.hashBits()));
  }

  /**
   * One row of a table, from its cells by column name. A null cell is a gap; other columns and
   * unseen categories are ignored.
   */
  public SparseRows encode(Map<String, ? extends @Nullable Object> cells) {
    if (mapping.kind() != FeatureMapping.Kind.TABLE) {
      throw new InputException("The model has no named columns. Give indices and values.");
    }
    SortedMap<Integer, Double> entries = new TreeMap<>();
    for (int c = 0; c < firstFeature.length; c++) {
      String name = mapping.columns().get(c).name();
      Object cell = cell(name, cells);
      double value = value(c, cell);
      if (Double.isNaN(value)) {
        throw new InputException(
            "Column %s takes numbers, not %s.".formatted(Cells.quote(name), Cells.quote(cell)));
      }
      entries.merge(feature(c, cell), value, Double::sum);
    }
    return row(entries);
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
      if (entries.put(indices[e] - mapping.firstIndex(), values[e]) != null) {
        throw new InputException("The row has index " + indices[e] + " twice.");
      }
    }
    return row(entries);
  }

  /** The names of the columns in which a row has a value that the training data did not. */
  public List<String> unseen(Map<String, ? extends @Nullable Object> cells) {
    List<Column> columns = mapping.columns();
    return IntStream.range(0, columns.size())
        .filter(c -> feature(c, cell(columns.get(c).name(), cells)) < 0)
        .mapToObj(c -> columns.get(c).name())
        .toList();
  }

  private static @Nullable Object cell(String name, Map<String, ? extends @Nullable Object> cells) {
    if (cells.containsKey(name)) {
      return cells.get(name);
    }
    List<String> names = new ArrayList<>(cells.keySet());
    int found = Cells.find(names, name);
    if (found < 0) {
      throw new InputException(
          "The row lacks column %s. For a gap, give it as null.".formatted(Cells.quote(name)));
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
