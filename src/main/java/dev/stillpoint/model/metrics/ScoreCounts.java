package dev.stillpoint.model.metrics;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;

/**
 * The weight of the positive and of the negative rows at each distinct score, in ascending order of
 * score. This is all that AUC and average precision depend on, and both add up over ranges of
 * scores, so no machine needs to hold them all. {@link Lift} has a regression's rates in this form.
 */
public final class ScoreCounts implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * A curve gets a point each time the true plus the false positive rate has grown by 1 / POINTS.
   */
  private static final int POINTS = 200;

  private final double[] scores;
  private final double[] positives;
  private final double[] negatives;

  /** A weight of positive rows and one of negative rows. */
  public record Totals(double positives, double negatives) implements Serializable {
    public static final Totals ZERO = new Totals(0, 0);

    public Totals plus(Totals other) {
      return new Totals(positives + other.positives, negatives + other.negatives);
    }

    public double weight() {
      return positives + negatives;
    }

    public double precision() {
      return positives / weight();
    }
  }

  /**
   * The share of a range of scores in the two areas.
   *
   * @param orderedPairs the weight of the pairs whose positive row scores higher, and half of those
   *     that tie
   * @param precisions the sum over the positive rows of the precision at their score
   */
  public record Areas(double orderedPairs, double precisions) implements Serializable {
    /** The area under the ROC curve, if these are the areas of all scores. */
    public double auc(Totals all) {
      return orderedPairs / (all.positives * all.negatives);
    }

    public double averagePrecision(Totals all) {
      return precisions / all.positives;
    }

    public Areas plus(Areas other) {
      return new Areas(orderedPairs + other.orderedPairs, precisions + other.precisions);
    }
  }

  /**
   * What falls into a slice of the negatives' weight.
   *
   * @param scores the sum of the negatives' weight times their score
   */
  public record Slice(double positives, double scores) implements Serializable {
    public static final Slice EMPTY = new Slice(0, 0);

    public Slice plus(Slice other) {
      return new Slice(positives + other.positives, scores + other.scores);
    }
  }

  private ScoreCounts(double[] scores, double[] positives, double[] negatives) {
    this.scores = scores;
    this.positives = positives;
    this.negatives = negatives;
  }

  /** Counts entries that come in any order, and may repeat a score. */
  public static ScoreCounts of(double[] scores, double[] positives, double[] negatives) {
    int count = scores.length;
    ScoreCounts counts = new ScoreCounts(new double[count], new double[count], new double[count]);
    int last = -1;
    for (int i : order(scores)) {
      // Adding zero turns -0.0 into 0.0, which comparing would otherwise tell apart.
      if (last < 0 || Double.compare(scores[i] + 0.0, counts.scores[last]) != 0) {
        counts.scores[++last] = scores[i] + 0.0;
      }
      counts.positives[last] += positives[i];
      counts.negatives[last] += negatives[i];
    }
    return last + 1 == count ? counts : counts.slice(0, last + 1);
  }

  /**
   * The places in ascending order of score. Each place is sorted in the low bits of its score, so
   * that only the few scores that share their other bits must be compared in full.
   */
  private static int[] order(double[] scores) {
    long low = 2L * Integer.highestOneBit(scores.length) - 1 | 1;
    long[] keys = new long[scores.length];
    Arrays.setAll(keys, i -> (sortable(scores[i]) & ~low) | i);
    Arrays.sort(keys);
    for (int first = 0, end = 1; end <= keys.length; end++) {
      if (end == keys.length || ((keys[end] ^ keys[first]) & ~low) != 0) {
        for (int i = first; end - first > 1 && i < end; i++) {
          keys[i] = (sortable(scores[(int) (keys[i] & low)]) & low) << 32 | (keys[i] & low);
        }
        Arrays.sort(keys, first, end);
        first = end;
      }
    }
    return Arrays.stream(keys).mapToInt(key -> (int) (key & low)).toArray();
  }

  /** Bits that are in the order of their numbers. */
  private static long sortable(double score) {
    long bits = Double.doubleToLongBits(score + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }

  public static ScoreCounts merge(List<ScoreCounts> parts) {
    return of(
        join(parts, part -> part.scores),
        join(parts, part -> part.positives),
        join(parts, part -> part.negatives));
  }

  private static double[] join(List<ScoreCounts> parts, Function<ScoreCounts, double[]> column) {
    return parts.stream().map(column).flatMapToDouble(Arrays::stream).toArray();
  }

  /** The number of distinct scores. */
  public int size() {
    return scores.length;
  }

  public double score(int rank) {
    return scores[rank];
  }

  /** The number of distinct scores below the given one. */
  public int rank(double score) {
    int at = Arrays.binarySearch(scores, score);
    return at >= 0 ? at : -at - 1;
  }

  /** The scores from one rank up to another, exclusive. */
  public ScoreCounts slice(int from, int to) {
    return new ScoreCounts(
        Arrays.copyOfRange(scores, from, to),
        Arrays.copyOfRange(positives, from, to),
        Arrays.copyOfRange(negatives, from, to));
  }

  public Totals totals() {
    return new Totals(Arrays.stream(positives).sum(), Arrays.stream(negatives).sum());
  }

  /** The weighted sum over the rows of a function of the score and the label, which is 1 or -1. */
  public double sum(DoubleBinaryOperator term) {
    double sum = 0;
    for (int i = 0; i < scores.length; i++) {
      sum +=
          positives[i] * term.applyAsDouble(scores[i], 1)
              + negatives[i] * term.applyAsDouble(scores[i], -1);
    }
    return sum;
  }

  /** The share of these scores, given the totals of all higher ones. */
  public Areas areas(Totals higher) {
    double truePositives = higher.positives();
    double falsePositives = higher.negatives();
    double orderedPairs = 0;
    double precisions = 0;
    for (int i = scores.length - 1; i >= 0; i--) {
      orderedPairs += negatives[i] * (truePositives + positives[i] / 2);
      truePositives += positives[i];
      falsePositives += negatives[i];
      if (positives[i] > 0) {
        precisions += positives[i] * truePositives / (truePositives + falsePositives);
      }
    }
    return new Areas(orderedPairs, precisions);
  }

  /**
   * The totals at or above some of these scores, from the highest down, given those of all higher
   * scores and of all.
   */
  public List<Totals> curve(Totals higher, Totals all) {
    List<Totals> points = new ArrayList<>();
    Totals above = higher;
    for (int i = scores.length - 1; i >= 0; i--) {
      Totals next = above.plus(new Totals(positives[i], negatives[i]));
      if (segment(next, all) > segment(above, all)) {
        points.add(next);
      }
      above = next;
    }
    return points;
  }

  /**
   * What these scores add to each of some equal slices of the negatives, from the highest scores
   * down. A score that spans several slices is shared among them in proportion.
   */
  public List<Slice> slices(Totals higher, Totals all, int count) {
    double[][] sums = new double[count][2];
    double above = higher.negatives;
    for (int i = scores.length - 1; i >= 0 && count > 0; i--) {
      double from = count * above / all.negatives;
      above += negatives[i];
      double to = count * above / all.negatives;
      double left = 1;
      for (int s = (int) Math.min(from, count - 1); left > 0; s++) {
        double later = s + 1 < count && to > s + 1 ? (to - s - 1) / (to - from) : 0;
        sums[s][0] += (left - later) * positives[i];
        sums[s][1] += negatives[i] == 0 ? 0 : (left - later) * negatives[i] * scores[i];
        left = later;
      }
    }
    return Arrays.stream(sums).map(sum -> new Slice(sum[0], sum[1])).toList();
  }

  private static long segment(Totals above, Totals all) {
    return (long)
        (POINTS * (above.positives / all.positives + above.negatives / all.negatives) + 1e-6);
  }
}
