package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.descriptive.moment.Skewness;
import org.jspecify.annotations.Nullable;

/**
 * One setting's place in a ranking by mean score, the lowest first. Replica r of every setting
 * draws from the same stream, so differences are taken replica by replica.
 *
 * @param run the setting's index
 * @param behindFirst null for the first, and for one that diverged or is idle
 */
public record Rank(
    int run,
    Interval score,
    @Nullable Difference behindFirst,
    @Nullable Difference behindPrevious) {
  /** Scores closer than this, relatively, differ by rounding. */
  private static final double ROUNDING = 1e-9;

  /**
   * An expected difference of scores, with Student's limits, widened by the Cornish-Fisher term for
   * skew.
   *
   * @param shown whether those leave out 0
   */
  public record Difference(double mean, double low, double high, boolean shown) {
    /**
     * Of first minus second, with limits that fail with this chance. Rounding goes with a scale, or
     * with the scores if they are larger.
     *
     * @param shared the standard deviation of an error that all replicas have in common
     */
    static Difference of(
        double[] first, double[] second, double shared, double risk, double scale) {
      double[] differences = Vectors.plus(first, -1, second);
      double mean = StatUtils.mean(differences);
      int n = differences.length;
      double error = Math.sqrt(StatUtils.variance(differences) / n);
      double margin = Interval.margin(differences, 0, risk);
      // Norms are skewed, which moves a quantile q by skew (2 q^2 + 1) / (6 sqrt(n)).
      double shift =
          Math.abs(new Skewness().evaluate(differences))
              * (2 * margin * margin / error + error)
              / (6 * Math.sqrt(n));
      margin =
          Interval.margin(differences, shared * shared, risk)
              + (Double.isFinite(shift) ? shift : 0);
      return new Difference(
          mean,
          mean - margin,
          mean + margin,
          Math.abs(mean) > margin + ROUNDING * Math.max(scale, StatUtils.mean(second)));
    }
  }

  /**
   * Ranks the best of each family. Where there is a choice, the first half of the replicas makes
   * it, and only the others score. The ranking has picked the pairs that are shown, so the limits
   * are wide enough to hold for all pairs at once, with a chance of 95% (Bonferroni).
   *
   * @param scores of each setting's replicas; NaN for one that diverged
   * @param shared for each setting, the standard deviation of an error that its replicas share
   * @param families lists of indices of settings
   * @param idle the settings whose score means nothing, which come after the others
   * @param start the score before any step
   */
  public static List<Rank> rank(
      List<double[]> scores,
      IntToDoubleFunction shared,
      List<List<Integer>> families,
      IntPredicate idle,
      double start) {
    int replicas = scores.get(0).length;
    int choosing = choosing(replicas, families);
    IntFunction<double[]> held = run -> Arrays.copyOfRange(scores.get(run), choosing, replicas);

    List<Integer> ranked =
        families.stream()
            .map(
                family ->
                    Collections.min(
                        family,
                        order(
                            run -> StatUtils.mean(scores.get(run), 0, Math.max(1, choosing)),
                            idle)))
            .sorted(order(run -> StatUtils.mean(held.apply(run)), idle))
            .toList();
    double risk = 0.05 / Math.max(1, ranked.size() * (ranked.size() - 1) / 2);
    List<Rank> ranks = new ArrayList<>();
    for (int place = 0; place < ranked.size(); place++) {
      int run = ranked.get(place);
      double[] own = held.apply(run);
      double error = shared.applyAsDouble(run);
      Interval score = Interval.of(own, error * error);
      IntFunction<Difference> behind =
          other ->
              Difference.of(
                  own, held.apply(other), error + shared.applyAsDouble(other), risk, start);
      boolean compared = place > 0 && Double.isFinite(score.mean()) && !idle.test(run);
      ranks.add(
          new Rank(
              run,
              score,
              compared ? behind.apply(ranked.get(0)) : null,
              compared ? behind.apply(ranked.get(place - 1)) : null));
    }
    return ranks;
  }

  /** Those that diverged come last. */
  private static Comparator<Integer> order(IntToDoubleFunction score, IntPredicate idle) {
    return Comparator.<Integer, Boolean>comparing(run -> !Double.isFinite(score.applyAsDouble(run)))
        .thenComparing(idle::test)
        .thenComparingDouble(score::applyAsDouble);
  }

  /** How many of the replicas choose within the families, and so do not score. */
  public static int choosing(int replicas, List<List<Integer>> families) {
    return families.stream().anyMatch(family -> family.size() > 1) ? replicas / 2 : 0;
  }
}
