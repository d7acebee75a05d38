package dev.stillpoint.data.table;

import dev.stillpoint.data.input.RowHash;
import java.io.Serializable;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells prose from labels by a sample of a column's different values. It takes those with the
 * lowest hashes, so it is the same on any partitioning, and a stock phrase counts once.
 */
final class SentenceSample implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * Four words that start with no capital. Names, addresses and user agents have fewer, and ids and
   * URLs have no spaces.
   */
  private static final Pattern SENTENCE = Pattern.compile("(?s)(?>.*?(?<!\\S)[\\p{Ll}\\p{Lo}]){4}");

  /** More different sentences than this are no list of answers, however often each is given. */
  private static final int MOST_ANSWERS = 1000;

  private static final int SIZE = 4 * MOST_ANSWERS;

  /** A sentence that comes fewer times than this is somebody's own. */
  private static final int RARE = 3;

  private final TreeMap<Long, Value> values = new TreeMap<>();
  private long highest = Long.MAX_VALUE;

  /** How often a value comes. */
  static final class Value implements Serializable {
    private static final long serialVersionUID = 1L;

    private boolean sentence;
    private double weight;
    private long rows;

    void add(double moreWeight, long moreRows) {
      weight += moreWeight;
      rows += moreRows;
    }
  }

  /** Notes a row with this text. Gives what takes further ones, unless the text is passed over. */
  @Nullable Value add(String text, double weight) {
    long hash = RowHash.mix(text.hashCode());
    if (hash > highest) {
      return null;
    }
    Value value = add(hash, weight, 1);
    value.sentence |=
        value.rows == 1 && text.indexOf(' ') > 0 && SENTENCE.matcher(text).lookingAt();
    return value;
  }

  private Value add(long hash, double weight, long rows) {
    Value value = values.computeIfAbsent(hash, absent -> new Value());
    value.add(weight, rows);
    if (values.size() > SIZE) {
      values.pollLastEntry();
      highest = values.lastKey();
    }
    return value;
  }

  void merge(SentenceSample other) {
    other.values.forEach(
        (hash, seen) -> add(hash, seen.weight, seen.rows).sentence |= seen.sentence);
  }

  /**
   * Whether over a quarter of the values are sentences, and these are too varied to be long labels.
   *
   * @param counted whether the weights are counts of rows
   */
  boolean isProse(boolean counted) {
    List<Value> sentences = values.values().stream().filter(value -> value.sentence).toList();
    long rare = sentences.stream().filter(one -> (counted ? one.weight : one.rows) < RARE).count();
    return 4 * sentences.size() > values.size()
        && (rare > Math.max(1, sentences.size() / 8) || sentences.size() > MOST_ANSWERS);
  }
}
