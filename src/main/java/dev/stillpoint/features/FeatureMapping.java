package dev.stillpoint.features;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Which of the input's indices or columns each feature stands for. Features are numbered from 0. A
 * table's follow its columns in order, and the hash buckets come last.
 *
 * @param size the number of features
 * @param firstIndex the index that the input writes for feature 0
 * @param columns a table's columns in use; otherwise empty
 * @param hashBits hashed columns share 2 to this power of features; 0 if there are none
 */
public record FeatureMapping(
    Kind kind, int size, int firstIndex, List<Column> columns, int hashBits)
    implements Serializable {

  /** The shapes of input. */
  public enum Kind {
    /** The index:value pairs of LIBSVM. */
    INDICES,
    /** An MLlib vector. */
    VECTOR,
    /** Named columns. */
    TABLE
  }

  /** The ways in which a column becomes features. */
  public enum Encoding {
    NUMBER,
    CATEGORIES,
    HASHED
  }

  /**
   * A column of a table.
   *
   * @param fill what stands in for a gap among numbers: their mean in the training data
   * @param categories the values that each have a feature
   */
  public record Column(String name, Encoding encoding, double fill, List<String> categories)
      implements Serializable {
    public Column {
      categories = List.copyOf(categories);
    }

    public static Column number(String name, double fill) {
      return new Column(name, Encoding.NUMBER, fill, List.of());
    }

    public static Column categorical(String name, List<String> categories) {
      return new Column(name, Encoding.CATEGORIES, 0, categories);
    }

    public static Column hashed(String name) {
      return new Column(name, Encoding.HASHED, 0, List.of());
    }

    /** The number of features that are this column's alone. */
    int width() {
      return encoding == Encoding.NUMBER ? 1 : categories.size();
    }
  }

  public FeatureMapping {
    columns = List.copyOf(columns);
  }

  public static FeatureMapping indexed(int firstIndex, int size) {
    return new FeatureMapping(Kind.INDICES, size, firstIndex, List.of(), 0);
  }

  public static FeatureMapping vector(int size) {
    return new FeatureMapping(Kind.VECTOR, size, 0, List.of(), 0);
  }

  /** The mapping of a table. The hash bits count only if a column is hashed. */
  public static FeatureMapping table(List<Column> columns, int hashBits) {
    boolean hashed = columns.stream().anyMatch(column -> column.encoding() == Encoding.HASHED);
    int size = columns.stream().mapToInt(Column::width).sum() + (hashed ? 1 << hashBits : 0);
    return new FeatureMapping(Kind.TABLE, size, 0, columns, hashed ? hashBits : 0);
  }

  /**
   * The features' names: an index as the input wrote it, a column's name, {@code column=value} or
   * {@code hash:bucket}. Indices and buckets are spelled on demand, so they take no memory.
   */
  public List<String> names() {
    List<String> named = new ArrayList<>();
    for (Column column : columns) {
      if (column.encoding() == Encoding.NUMBER) {
        named.add(column.name());
      }
      column.categories().forEach(value -> named.add(column.name() + "=" + value));
    }
    IntFunction<String> unnamed =
        j -> kind == Kind.TABLE ? "hash:" + (j - named.size()) : Integer.toString(firstIndex + j);
    return new AbstractList<>() {
      @Override
      public String get(int feature) {
        return feature < named.size() ? named.get(feature) : unnamed.apply(feature);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  /** For each feature, the feature of the same name or meaning in another mapping, or -1. */
  public int[] featuresIn(FeatureMapping other) {
    if (kind != Kind.TABLE && other.kind != Kind.TABLE) {
      // A vector has no indices of its own, so it matches by position.
      int shift = kind == other.kind ? firstIndex - other.firstIndex : 0;
      return IntStream.range(shift, size + shift).map(j -> j < other.size ? j : -1).toArray();
    }
    Map<String, Integer> byName = new HashMap<>();
    List<String> otherNames = other.names();
    for (int j = 0; j < other.firstBucket(); j++) {
      byName.put(otherNames.get(j), j);
    }
    List<String> names = names();
    int[] features = new int[size];
    for (int j = 0; j < size; j++) {
      if (j < firstBucket()) {
        features[j] = byName.getOrDefault(names.get(j), -1);
      } else {
        features[j] = hashBits == other.hashBits ? j - size + other.size : -1;
      }
    }
    matchSpellings(other, features);
    return features;
  }

  /**
   * Gives each feature without a namesake the one that its cells would set in the other mapping.
   */
  private void matchSpellings(FeatureMapping other, int[] features) {
    RowEncoder encoder = other.encoder();
    List<String> otherNames = other.columns.stream().map(Column::name).toList();
    int j = 0;
    for (Column column : columns) {
      boolean number = column.encoding() == Encoding.NUMBER;
      for (int i = 0; i < column.width(); i++, j++) {
        int c = features[j] < 0 ? Cells.find(otherNames, column.name()) : -1;
        if (c >= 0 && other.columns.get(c).encoding() != Encoding.HASHED) {
          // A column of 0s and 1s corresponds to the category that is true.
          String cell = number ? "true" : column.categories().get(i);
          boolean both = number && other.columns.get(c).encoding() == Encoding.NUMBER;
          features[j] = both || encoder.value(c, cell) == 1 ? encoder.feature(c, cell) : -1;
        }
      }
    }
  }

  /** The first feature that is a hash bucket, or the size if there is none. */
  int firstBucket() {
    return hashBits == 0 ? size : size - (1 << hashBits);
  }

  /** Builds the look-up tables that turn rows into features. Keep it for all rows. */
  public RowEncoder encoder() {
    return new RowEncoder(this);
  }
}
