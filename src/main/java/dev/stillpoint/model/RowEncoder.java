package dev.stillpoint.model;

import dev.stillpoint.InputException;
import dev.stillpoint.linalg.SparseRows;
import dev.stillpoint.model.FeatureMapping.Column;
import dev.stillpoint.model.FeatureMapping.Encoding;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Turns rows into the features of a {@link FeatureMapping}. Safe to share between threads. */
public final class RowEncoder {
  private final FeatureMapping mapping;
  private final int[] firstFeature;
  private final List<Map<String, Integer>> categories = new ArrayList<>();

  /** By column, and made only for one in which a value has no exact match. */
  private final Map<Integer, Map<String, Integer>> caselessCategories = new ConcurrentHashMap<>();

  RowEncoder(FeatureMapping mapping) {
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
        : caselessCategories
            .computeIfAbsent(c, this::caseless)
            .getOrDefault(Cells.caseless(value), -1);
  }

  private Map<String, Integer> caseless(int c) {
    Map<String, Integer> features = new HashMap<>();
    categories
        .get(c)
        .forEach(
            (value, feature) -> features.merge(Cells.caseless(value), feature, (one, other) -> -1));
    return features;
  }

  /** The value that a cell gives its feature; NaN if it should be a number and is not. */
  public double value(int c, @Nullable Object cell) {
    Column column = mapping.columns().get(c);
    if (column.encoding() != Encoding.NUMBER) {
      return 1;
    }
    return Cells.isGap(cell) ? column.fill() : Cells.number(cell);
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
      Object cell = cells.get(cells.containsKey(name) ? name : spelling(name, cells));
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

  private static String spelling(String name, Map<String, ? extends @Nullable Object> cells) {
    List<String> names = new ArrayList<>(cells.keySet());
    int found = Cells.find(names, name);
    if (found < 0) {
      throw new InputException(
          "The row lacks column %s. For a gap, give it as null.".formatted(Cells.quote(name)));
    }
    return names.get(found);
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
