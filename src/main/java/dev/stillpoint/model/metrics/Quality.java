package dev.stillpoint.model.metrics;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of how well a model predicts some rows. What does not apply is empty.
 *
 * @param constant the metrics of the best prediction that is the same for all these rows, their
 *     offsets apart
 * @param curve the weight of the rows at or above some scores, from the highest score to the
 *     lowest; it ends with all rows
 * @param thresholds the weight of the rows above round probabilities, or for a hinge margins
 * @param byPrediction the residual by the predicted number, except under a log link; of two
 *     classes, 1 for a positive row by its probability; of more, 1 for a right prediction by its
 *     probability
 * @param byResidual the distribution of label minus prediction, likewise
 * @param lift null for classes
 */
public record Quality(
    Metrics metrics,
    Metrics constant,
    List<ScoreCounts.Totals> curve,
    Map<Double, ScoreCounts.Totals> thresholds,
    Bins byPrediction,
    Bins byResidual,
    @Nullable Lift lift) {
  public Quality with(Lift found) {
    return new Quality(metrics, constant, curve, thresholds, byPrediction, byResidual, found);
  }

  /** With the input's count of rows. It is lower where a row with a rate was scored as two. */
  public Quality withRows(long rows) {
    return new Quality(
        metrics.withRows(rows),
        constant.withRows(rows),
        curve,
        thresholds,
        byPrediction,
        byResidual,
        lift);
  }

  /**
   * With the figures of a classifier's best intercept on top of the offsets, which rank the rows.
   */
  public Quality withConstant(
      double loss, double accuracy, ScoreCounts.Areas areas, ScoreCounts.Totals totals) {
    Double logLoss = constant.logLoss() == null ? null : loss;
    Metrics best =
        new Metrics(constant.rows(), logLoss, accuracy, null, null, null, null, null, null, null);
    best = best.withRanking(areas.auc(totals), areas.averagePrecision(totals));
    return new Quality(metrics, best, curve, thresholds, byPrediction, byResidual, lift);
  }

  /** With what depends on the order of all scores, as {@link ScoreCounts} gives it. */
  public Quality withRanking(
      ScoreCounts.Areas areas, ScoreCounts.Totals totals, List<ScoreCounts.Totals> points) {
    if (totals.positives() == 0 || totals.negatives() == 0) {
      return this;
    }
    Metrics ranked = metrics.withRanking(areas.auc(totals), areas.averagePrecision(totals));
    Metrics chance = constant.withRanking(0.5, totals.precision());
    return new Quality(ranked, chance, points, thresholds, byPrediction, byResidual, lift);
  }
}
