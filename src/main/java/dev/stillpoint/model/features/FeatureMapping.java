package dev.stillpoint.model.features;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which of the input's indices or columns each feature stands for. Features are numbered from 0. A
 * table's follow its columns in order; then come its crosses, and last the hash buckets.
 *
 * @param size the number of features
 * @param firstIndex the index that the input writes for feature 0
 * @param columns a table's columns in use, once for each encoding; otherwise empty
 * @param hashBits all that is hashed shares 2 to this power of features; 0 if nothing is
 * @param vectorNames the names that a vector's metadata gives its positions; otherwise empty
 * @param headerless null unless the training rows had no header
 */
public record FeatureMapping(
    Kind kind,
    int size,
    int firstIndex,
    List<ColumnMapping> columns,
    int hashBits,
    @JsonInclude(Include.NON_EMPTY) List<Cross> crosses,
    @JsonInclude(Include.NON_EMPTY) List<String> vectorNames,
    @JsonInclude(Include.NON_NULL) @Nullable Headerless headerless,
    TableRules rules)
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

  /** How many columns a table without a header had, and the place of its label from 0. */
  public record Headerless(int columns, int label) implements Serializable {}

  /** Supplies what older formats lack. */
  public FeatureMapping {
    columns = List.copyOf(columns);
    rules = Objects.requireNonNullElse(rules, TableRules.FORMAT_TWO);
    crosses = List.copyOf(Objects.requireNonNullElse(crosses, List.of()));
    vectorNames = List.copyOf(Objects.requireNonNullElse(vectorNames, List.of()));
  }

  /** Of numbered features. */
  private FeatureMapping(Kind kind, int size, int firstIndex, List<String> names) {
    this(kind, size, firstIndex, List.of(), 0, List.of(), names, null, TableRules.USUAL);
  }

  public static FeatureMapping indexed(int firstIndex, int size) {
    return new FeatureMapping(Kind.INDICES, size, firstIndex, List.of());
  }

  public static FeatureMapping vector(int size) {
    return vector(size, List.of());
  }

  /** The names count only if there is one for each position. */
  public static FeatureMapping vector(int size, List<String> names) {
    return new FeatureMapping(Kind.VECTOR, size, 0, names.size() == size ? names : List.of());
  }

  public static FeatureMapping table(List<ColumnMapping> columns, int hashBits) {
    return table(columns, List.of(), hashBits);
  }

  /** The mapping of a table. The hash bits count only if something is hashed. */
  public static FeatureMapping table(
      List<ColumnMapping> columns, List<Cross> crosses, int hashBits) {
    boolean hashed =
        columns.stream().anyMatch(column -> column.encoding() == Encoding.HASHED)
            || crosses.stream().anyMatch(Cross::hashed);
    int size =
        columns.stream().mapToInt(ColumnMapping::width).sum()
            + crosses.stream().mapToInt(cross -> cross.pairs().size()).sum()
            + (hashed ? 1 << hashBits : 0);
    int bits = hashed ? hashBits : 0;
    return new FeatureMapping(
        Kind.TABLE, size, 0, columns, bits, crosses, List.of(), null, TableRules.USUAL);
  }

  public FeatureMapping with(Headerless layout) {
    return new FeatureMapping(
        kind, size, firstIndex, columns, hashBits, crosses, vectorNames, layout, rules);
  }

  public FeatureMapping with(TableRules others) {
    return new FeatureMapping(
        kind, size, firstIndex, columns, hashBits, crosses, vectorNames, headerless, others);
  }

  /** The features' names. They are spelled on demand, so they take no memory. */
  public List<String> names() {
    int[] starts = firstFeatures();
    return new AbstractList<>() {
      @Override
      public String get(int feature) {
        return nameOf(feature, starts);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  private String nameOf(int feature, int[] starts) {
    if (kind != Kind.TABLE) {
      return vectorNames.isEmpty() ? "" + (firstIndex + feature) : vectorNames.get(feature);
    } else if (feature >= firstBucket()) {
      return "hash:" + (feature - firstBucket());
    }
    int found = Arrays.binarySearch(starts, feature);
    int owner = found >= 0 ? found : -found - 2;
    while (starts[owner + 1] <= feature) { // Past the columns that have no features.
      owner++;
    }
    if (owner < columns.size()) {
      return columns.get(owner).nameOf(columns.get(owner).keyAt(feature - starts[owner]));
    }
    Cross cross = crosses.get(owner - columns.size());
    long pair = cross.pairs().get(feature - starts[owner]);
    ColumnMapping second = columns.get(cross.second());
    return columns.get(cross.first()).nameOf((int) (pair / second.keys()))
        + ":"
        + second.nameOf((int) (pair % second.keys()));
  }

  /** The first feature of each column, of each cross, and of the hash buckets. */
  public int[] firstFeatures() {
    int[] starts = new int[columns.size() + crosses.size() + 1];
    for (int i = 0; i + 1 < starts.length; i++) {
      int x = i - columns.size();
      starts[i + 1] = starts[i] + (x < 0 ? columns.get(i).width() : crosses.get(x).pairs().size());
    }
    return starts;
  }

  /**
   * Consecutive features whose contributions to a score are reported as one.
   *
   * @param end the feature after the last
   */
  public record Term(String name, int first, int end) {}

  /**
   * A table's columns, its crosses, and then all that is hashed; none for other input. Each
   * position of an array is a term.
   */
  public List<Term> terms() {
    List<Term> terms = new ArrayList<>();
    List<String> hashed = new ArrayList<>();
    int[] starts = firstFeatures();
    for (int c = 0; c < columns.size(); c++) {
      ColumnMapping column = columns.get(c);
      if (column.encoding() == Encoding.HASHED && !column.crossedOnly()) {
        hashed.add(column.name());
      } else if (column.encoding() == Encoding.POSITIONS) {
        IntStream.range(starts[c], starts[c + 1])
            .forEach(j -> terms.add(new Term(nameOf(j, starts), j, j + 1)));
      } else if (c > 0
          && column.name().equals(columns.get(c - 1).name())) { // Bins after a logarithm.
        terms.set(terms.size() - 1, new Term(column.name(), starts[c - 1], starts[c + 1]));
      } else {
        terms.add(new Term(column.name(), starts[c], starts[c + 1]));
      }
    }
    for (int x = 0; x < crosses.size(); x++) {
      Cross cross = crosses.get(x);
      String name = columns.get(cross.first()).name() + ":" + columns.get(cross.second()).name();
      terms.add(new Term(name, starts[columns.size() + x], starts[columns.size() + x + 1]));
      if (cross.hashed()) {
        hashed.add(name);
      }
    }
    terms.add(new Term(String.join(" + ", hashed), firstBucket(), size));
    return terms.stream().filter(term -> term.end > term.first).toList();
  }

  /** The names of the reference values, which have no feature. */
  public List<String> references() {
    List<String> names = new ArrayList<>();
    for (ColumnMapping column : columns) {
      if (column.reference() != null) {
        names.add(column.nameOf(column.reference()));
      }
    }
    return names;
  }

  /** The first feature that is a hash bucket, or the size if there is none. */
  public int firstBucket() {
    return hashBits == 0 ? size : size - (1 << hashBits);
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
   * Matches each feature that has no equal name in the other mapping by another spelling of its
   * value.
   */
  private void matchSpellings(FeatureMapping other, int[] features) {
    List<String> otherNames = other.columns.stream().map(ColumnMapping::name).toList();
    int[] starts = firstFeatures();
    int[] otherStarts = other.firstFeatures();
    for (int c = 0; c < columns.size(); c++) {
      ColumnMapping column = columns.get(c);
      boolean matched = Arrays.stream(features, starts[c], starts[c + 1]).allMatch(j -> j >= 0);
      int found = matched || !isPlain(column) ? -1 : Cells.find(otherNames, column.name());
      if (found >= 0 && isPlain(other.columns.get(found))) {
        ColumnMapping twin = other.columns.get(found);
        ColumnEncoder encoder = new ColumnEncoder(twin);
        for (int i = 0; i < column.width(); i++) {
          long key = keyIn(twin, encoder, column, column.keyAt(i));
          if (features[starts[c] + i] < 0 && key >= 0 && !twin.isReference(key)) {
            features[starts[c] + i] = otherStarts[found] + twin.placeOf((int) key);
          }
        }
      }
    }
  }

  private static boolean isPlain(ColumnMapping column) {
    return !column.crossedOnly()
        && (column.encoding() == Encoding.NUMBER || column.encoding() == Encoding.CATEGORIES);
  }

  /** A column of 0s and 1s corresponds to the category that is true. */
  private static long keyIn(
      ColumnMapping twin, ColumnEncoder encoder, ColumnMapping column, int key) {
    String cell = column.readsNumbers() ? "true" : column.categories().get(key);
    if (twin.readsNumbers()) {
      return column.readsNumbers() || encoder.flagValue(cell) == 1 ? 0 : -1;
    }
    return encoder.key(cell);
  }
}
