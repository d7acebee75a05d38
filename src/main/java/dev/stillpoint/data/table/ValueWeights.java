package dev.stillpoint.data.table;

import com.clearspring.analytics.hash.MurmurHash;
import com.clearspring.analytics.stream.cardinality.CardinalityMergeException;
import com.clearspring.analytics.stream.cardinality.HyperLogLogPlus;
import dev.stillpoint.data.input.ExactSum;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/** The different values of a column, with the weight of each. Those of any ranges can be merged. */
final class ValueWeights implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A value takes one unit of the limit on categories, and one more for so many characters. */
  private static final int CHARACTERS_PER_UNIT = 100;

  /** A sketch of 2^16 registers counts to within 0.4%. */
  private static final int SKETCH_BITS = 16;

  /** The weight of a value's rows, and the hash of one of them. */
  private record Occurrences(long row, ExactSum weight) {}

  private final boolean ignoresEqualRows;
  private transient HashMap<String, Occurrences> values = new HashMap<>();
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

  /**
   * Notes a value in a row. Returns the sum to add the row's weight to, unless values are dropped.
   */
  @Nullable ExactSum note(String value, long rowHash) {
    if (dropped) {
      if (sketch != null) {
        sketch.offerHashed(hash(value));
      }
      return null;
    }
    Occurrences seen = values.get(value);
    if (seen == null) {
      seen = new Occurrences(rowHash, new ExactSum());
      values.put(value, seen);
      size += size(value);
    } else {
      repeated |= !ignoresEqualRows || seen.row != rowHash;
    }
    return seen.weight;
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
    other.values.forEach(
        (value, seen) -> {
          ExactSum weight = note(value, seen.row);
          if (weight != null) {
            weight.add(seen.weight);
          }
        });
    if (sketch != null && other.sketch != null) {
      Failable.<HyperLogLogPlus, CardinalityMergeException>accept(sketch::addAll, other.sketch);
    }
  }

  /** Stops collecting values, to free their memory, and perhaps goes on counting them. */
  void drop(boolean counting) {
    sketch = counting ? sketch() : null;
    dropped = true;
    values = new HashMap<>();
    size = 0;
  }

  private @Nullable HyperLogLogPlus sketch() {
    if (dropped) {
      return sketch;
    }
    HyperLogLogPlus made = new HyperLogLogPlus(SKETCH_BITS);
    values.keySet().forEach(value -> made.offerHashed(hash(value)));
    return made;
  }

  /**
   * Roughly how many values there are, the same whether or when they were dropped; 0 if uncounted.
   */
  long estimate() {
    HyperLogLogPlus all = sketch();
    return all == null ? 0 : all.cardinality();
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

  Set<String> all() {
    return values.keySet();
  }

  double weightOf(String value) {
    Occurrences seen = values.get(value);
    return seen == null ? 0 : seen.weight.rounded();
  }

  /** Java's own way takes several times as long over many small objects. */
  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    out.writeInt(values.size());
    for (Map.Entry<String, Occurrences> value : values.entrySet()) {
      byte[] text = value.getKey().getBytes(StandardCharsets.UTF_8);
      out.writeInt(text.length);
      out.write(text);
      out.writeLong(value.getValue().row);
      value.getValue().weight.writeTo(out);
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    int count = in.readInt();
    values = new HashMap<>(2 * count);
    for (int i = 0; i < count; i++) {
      byte[] text = new byte[in.readInt()];
      in.readFully(text);
      Occurrences seen = new Occurrences(in.readLong(), new ExactSum());
      seen.weight.readFrom(in);
      values.put(new String(text, StandardCharsets.UTF_8), seen);
    }
  }
}
