package dev.stillpoint.data.table;

import dev.stillpoint.data.input.RowHash;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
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

  /**
   * The lowest hashes, perhaps with repeats and some higher ones, and the values that have spaces.
   */
  private long[] hashes = new long[8];

  private int count;
  private final HashMap<Long, Value> phrases = new HashMap<>();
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

  /**
   * Notes a row with this text. Gives what takes further ones, if it may be a sentence of the
   * sample.
   */
  @Nullable Value add(String text, double weight) {
    long hash = RowHash.mix(text.hashCode());
    if (hash > highest) {
      return null;
    }
    note(hash);
    if (text.indexOf(' ') <= 0) {
      return null;
    }
    Value value = phrases.computeIfAbsent(hash, absent -> new Value());
    value.sentence |= value.rows == 0 && SENTENCE.matcher(text).lookingAt();
    value.add(weight, 1);
    return value;
  }

  private void note(long hash) {
    if (count == hashes.length) {
      prune();
      hashes = Arrays.copyOf(hashes, Math.max(hashes.length, 3 * count));
    }
    hashes[count++] = hash;
  }

  private void prune() {
    Arrays.sort(hashes, 0, count);
    int all = count;
    count = 0;
    for (int i = 0; i < all && count < SIZE; i++) {
      if (count == 0 || hashes[i] != hashes[count - 1]) {
        hashes[count++] = hashes[i];
      }
    }
    highest = count == SIZE ? hashes[count - 1] : highest;
    phrases.keySet().removeIf(hash -> hash > highest);
  }

  void merge(SentenceSample other) {
    Arrays.stream(other.hashes, 0, other.count).forEach(this::note);
    other.phrases.forEach(
        (hash, seen) -> {
          Value value = phrases.computeIfAbsent(hash, absent -> new Value());
          value.add(seen.weight, seen.rows);
          value.sentence |= seen.sentence;
        });
  }

  /**
   * Whether over a quarter of the values are sentences, and these are too varied to be long labels.
   *
   * @param counted whether the weights are counts of rows
   */
  boolean isProse(boolean counted) {
    prune();
    List<Value> sentences = phrases.values().stream().filter(value -> value.sentence).toList();
    long rare = sentences.stream().filter(one -> (counted ? one.weight : one.rows) < RARE).count();
    return 4 * sentences.size() > count
        && (rare > Math.max(1, sentences.size() / 8) || sentences.size() > MOST_ANSWERS);
  }
}
