package dev.stillpoint.model.features;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a column of a table becomes features. A model of format 1 has only the first four components.
 *
 * @param fill the value of the feature where a number is missing: its mean in the training data
 * @param categories the values that each have a feature
 * @param notation of the numbers in the training data
 * @param canonical whether a typed time is spelled in UTC, and a whole number is hashed in its
 *     shortest form. Format 1 did neither
 * @param edges the largest number in each bin but the last, ascending
 * @param gapless whether its bins lack one for gaps, since the training data had none
 * @param crossedOnly whether it has no features but those of its crosses
 * @param reference the key that has no feature, if there is one
 */
public record ColumnMapping(
    String name,
    Encoding encoding,
    double fill,
    List<String> categories,
    Notation notation,
    boolean canonical,
    @JsonInclude(Include.NON_EMPTY) List<Double> edges,
    @JsonInclude(Include.NON_DEFAULT) boolean gapless,
    @JsonInclude(Include.NON_NULL) @Nullable Positions positions,
    @JsonInclude(Include.NON_DEFAULT) boolean crossedOnly,
    @JsonInclude(Include.NON_NULL) @Nullable Integer reference)
    implements Serializable {

  /** The ways in which a column becomes features. */
  public enum Encoding {
    NUMBER,
    /** sign(v) ln(1 + |v|) */
    LOG,
    /** A feature for each range of numbers, and one for gaps if there were any. */
    BINS,
    CATEGORIES,
    HASHED,
    /** A feature for each position of an array or a vector. */
    POSITIONS
  }

  /**
   * The positions of an array or a vector.
   *
   * @param names empty if they go by their numbers
   * @param means what fills a gap at each; empty if gaps are refused
   */
  public record Positions(int count, List<String> names, List<Double> means)
      implements Serializable {
    public Positions {
      names = List.copyOf(names);
      means = List.copyOf(means);
    }
  }

  /** Supplies what format 1 lacks. */
  public ColumnMapping {
    categories = Vocabulary.copyOf(categories);
    notation = Objects.requireNonNullElse(notation, Notation.PLAIN);
    edges = List.copyOf(Objects.requireNonNullElse(edges, List.of()));
  }

  private ColumnMapping(
      String name, Encoding how, double fill, List<String> keys, @Nullable Positions of) {
    this(name, how, fill, keys, Notation.PLAIN, true, List.of(), false, of, false, null);
  }

  public static ColumnMapping number(String name, double fill) {
    return new ColumnMapping(name, Encoding.NUMBER, fill, List.of(), null);
  }

  public static ColumnMapping log(String name, double fill) {
    return new ColumnMapping(name, Encoding.LOG, fill, List.of(), null);
  }

  public static ColumnMapping bins(String name, List<Double> edges, boolean gaps) {
    return new ColumnMapping(name, Encoding.BINS, 0, List.of(), null)
        .withKeys(List.of(), edges, !gaps);
  }

  public static ColumnMapping categorical(String name, List<String> categories) {
    return new ColumnMapping(name, Encoding.CATEGORIES, 0, categories, null);
  }

  public static ColumnMapping hashed(String name) {
    return new ColumnMapping(name, Encoding.HASHED, 0, List.of(), null);
  }

  public static ColumnMapping array(String name, Positions positions) {
    return new ColumnMapping(name, Encoding.POSITIONS, 0, List.of(), positions);
  }

  public ColumnMapping writtenIn(Notation other) {
    return with(other, crossedOnly, reference);
  }

  public ColumnMapping withGapBin() {
    return withKeys(categories, edges, false);
  }

  /** With a feature of its own for every key. */
  public ColumnMapping alone() {
    return with(notation, false, null);
  }

  public ColumnMapping onlyInCrosses() {
    return with(notation, true, reference);
  }

  ColumnMapping withKeys(List<String> texts, List<Double> bins, boolean noGaps) {
    return new ColumnMapping(
        name,
        encoding,
        fill,
        texts,
        notation,
        canonical,
        bins,
        noGaps,
        positions,
        crossedOnly,
        reference);
  }

  public ColumnMapping withReference(@Nullable Integer key) {
    return with(notation, crossedOnly, key);
  }

  private ColumnMapping with(Notation style, boolean only, @Nullable Integer key) {
    return new ColumnMapping(
        name, encoding, fill, categories, style, canonical, edges, gapless, positions, only, key);
  }

  boolean isReference(long key) {
    return reference != null && reference == key;
  }

  /**
   * Whether a pair of a cross with a second column needs no feature: one side is at its reference,
   * and the other has features of its own.
   */
  boolean implies(ColumnMapping second, long pair) {
    return (isReference(pair / second.keys()) && !second.crossedOnly)
        || (second.isReference(pair % second.keys()) && !crossedOnly);
  }

  /** The place among the column's features of a key that has one. */
  int placeOf(int key) {
    return reference != null && key > reference ? key - 1 : key;
  }

  /** The inverse of {@link #placeOf}. */
  public int keyAt(int place) {
    return reference != null && place >= reference ? place + 1 : place;
  }

  public static double signedLog(double value) {
    return Math.copySign(StrictMath.log1p(Math.abs(value)), value);
  }

  /** Whether a cell is one number or date. */
  public boolean readsNumbers() {
    return encoding == Encoding.NUMBER || encoding == Encoding.LOG || encoding == Encoding.BINS;
  }

  /** Whether a cell chooses among features whose value is then 1. */
  public boolean discrete() {
    return encoding == Encoding.BINS
        || encoding == Encoding.CATEGORIES
        || encoding == Encoding.HASHED;
  }

  /** The number of its keys: categories, bins or positions. A hashed column has no list of them. */
  public int keys() {
    return switch (encoding) {
      case NUMBER, LOG -> 1;
      case BINS -> edges.size() + (gapless ? 1 : 2);
      case CATEGORIES, HASHED -> categories.size();
      case POSITIONS -> Objects.requireNonNull(positions).count();
    };
  }

  /** The number of features that are this column's alone. */
  public int width() {
    return crossedOnly ? 0 : keys() - (reference == null ? 0 : 1);
  }

  /** The name of a key's feature. */
  public String nameOf(int key) {
    return switch (encoding) {
      case NUMBER -> name;
      case LOG -> "log(" + name + ")";
      case BINS -> binName(key);
      case CATEGORIES, HASHED -> name + "=" + categories.get(key);
      case POSITIONS -> {
        List<String> names = Objects.requireNonNull(positions).names();
        yield names.isEmpty() ? name + "[" + key + "]" : names.get(key);
      }
    };
  }

  private String binName(int bin) {
    if (bin > edges.size()) {
      return name + "=" + Cells.GAP;
    } else if (bin == edges.size()) {
      return bin == 0 ? name + "=(any)" : name + ">" + edge(bin - 1);
    }
    return (bin == 0 ? "" : edge(bin - 1) + "<") + name + "<=" + edge(bin);
  }

  private String edge(int bin) {
    BigDecimal edge = BigDecimal.valueOf(edges.get(bin)).stripTrailingZeros();
    return Math.abs(edge.scale()) < 20 ? edge.toPlainString() : edge.toString();
  }
}
