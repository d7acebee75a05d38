package dev.stillpoint.data.table;

import com.clearspring.analytics.hash.MurmurHash;
import com.clearspring.analytics.stream.cardinality.CardinalityMergeException;
import com.clearspring.analytics.stream.cardinality.HyperLogLogPlus;
import dev.stillpoint.model.features.Vocabulary;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/** The different values of a column, with the weight of each. Those of any ranges can be merged. */
final class ValueWeights implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A value takes one unit of the limit on categories, and one more for so many characters. */
  private static final int CHARACTERS_PER_UNIT = 100;

  /** A sketch of 2^16 registers counts to within 0.4%. */
  private static final int SKETCH_BITS = 16;

  /** Weights are compared without their last so many bits, which show the order of a sum. */
  private static final int NOISY_BITS = 20;

  private final boolean ignoresEqualRows;
  private Vocabulary values = new Vocabulary();

  /** By a value's place, the weight of its rows and, while that matters, the hash of one. */
  private double[] weights = {};

  private long[] rowHashes = {};

  private long size;
  private boolean repeated;
  private boolean dropped;
  private boolean partial;

  /** Counts the different values once they are dropped, if that count is needed. */
  private @Nullable HyperLogLogPlus sketch;

  /** Takes whether a value repeats only if it is in rows that differ. */
  ValueWeights(boolean ignoresEqualRows) {
    this.ignoresEqualRows = ignoresEqualRows;
  }

  /** Notes a value in a row. Returns its place, for {@link #add}. */
  int note(String value, long rowHash, double weight) {
    if (dropped) {
      if (sketch != null) {
        sketch.offerHashed(hash(value));
      }
      return -1;
    }
    int known = values.size();
    int place = values.place(value);
    if (place == weights.length) {
      weights = Arrays.copyOf(weights, place + place / 2 + 1);
      rowHashes = needsRowHash() ? Arrays.copyOf(rowHashes, weights.length) : rowHashes;
    }
    if (place < known) {
      repeated = !needsRowHash() || rowHashes[place] != rowHash;
    } else {
      size += size(value);
      if (needsRowHash()) {
        rowHashes[place] = rowHash;
      }
    }
    weights[place] += weight;
    return place;
  }

  /** Adds more rows to a value, unless values are dropped or the place is negative. */
  void add(int place, double weight) {
    if (!dropped && place >= 0) {
      weights[place] += weight;
    }
  }

  static long hash(String value) {
    byte[] text = value.getBytes(StandardCharsets.UTF_8);
    return MurmurHash.hash64(text, text.length);
  }

  void merge(ValueWeights other) {
    repeated |= other.repeated;
    partial |= other.partial;
    if (other.dropped) {
      drop(other.sketch != null);
    }
    for (int place = 0; place < other.values.size(); place++) {
      note(
          other.values.get(place),
          other.needsRowHash() ? other.rowHashes[place] : 0,
          other.weights[place]);
    }
    if (sketch != null && other.sketch != null) {
      Failable.<HyperLogLogPlus, CardinalityMergeException>accept(sketch::addAll, other.sketch);
    }
  }

  /** Stops collecting values, to free their memory, and perhaps goes on counting them. */
  void drop(boolean counting) {
    sketch = counting ? sketch() : null;
    dropped = true;
    values = new Vocabulary();
    weights = new double[0];
    rowHashes = new long[0];
    size = 0;
  }

  private @Nullable HyperLogLogPlus sketch() {
    if (dropped) {
      return sketch;
    }
    HyperLogLogPlus made = new HyperLogLogPlus(SKETCH_BITS);
    values.forEach(value -> made.offerHashed(hash(value)));
    return made;
  }

  /** By a rough count, which is the same whether or when they were dropped; 0 if uncounted. */
  boolean areFewerThan(double count) {
    HyperLogLogPlus all = !dropped && values.size() < count / 2 ? null : sketch();
    return (all == null ? 0 : all.cardinality()) < count;
  }

  /** A copy with the values at some places. */
  ValueWeights only(IntPredicate kept) {
    ValueWeights some = new ValueWeights(false);
    some.weights = new double[values.size()];
    for (int place = 0; place < values.size(); place++) {
      if (kept.test(place)) {
        some.weights[some.values.size()] = weights[place];
        some.values.add(values.get(place));
      }
    }
    some.partial = some.values.size() < values.size();
    return some;
  }

  double weightAt(int place) {
    return weights[place];
  }

  /** Notes that a value was too rare to be collected. */
  void passOver() {
    partial = true;
  }

  boolean isPartial() {
    return partial;
  }

  boolean isDropped() {
    return dropped;
  }

  /** Whether values are still collected or counted. */
  boolean isInUse() {
    return !dropped || sketch != null;
  }

  boolean hasRepeats() {
    return repeated;
  }

  /** Whether it still matters which rows are the same. */
  boolean needsRowHash() {
    return ignoresEqualRows && !repeated && !dropped;
  }

  /** A value's share of the limit on categories. */
  static int size(String value) {
    return 1 + value.length() / CHARACTERS_PER_UNIT;
  }

  /** The values' share of the limit on categories. */
  long size() {
    return size;
  }

  Vocabulary all() {
    return values;
  }

  double weightOf(String value) {
    int place = values.indexOf(value);
    return place < 0 ? 0 : rounded(weights[place]);
  }

  /** To ten digits, so that weights which tie on paper, 0.1 + 0.2 and 0.3, tie here too. */
  static double rounded(double weight) {
    long bits = Double.doubleToLongBits(weight);
    return Double.longBitsToDouble((bits + (1L << (NOISY_BITS - 1))) & -(1L << NOISY_BITS));
  }
}
