package dev.stillpoint.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How well a model predicts some rows. What does not apply, or is not defined for them, is null.
 *
 * @param confusion the weight of the rows by actual class, then by predicted class; without zeros
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Metrics(
    long rows,
    @Nullable Double logLoss,
    @Nullable Double accuracy,
    @Nullable Double auc,
    @Nullable Double averagePrecision,
    @Nullable Double rmse,
    @Nullable Double r2,
    @Nullable Map<String, Map<String, Number>> confusion) {

  /** These metrics with the two that depend on the order of all scores. */
  public Metrics withRanking(ScoreCounts.Areas areas, ScoreCounts.Totals totals) {
    if (totals.positives() == 0 || totals.negatives() == 0) {
      return this;
    }
    return new Metrics(
        rows,
        logLoss,
        accuracy,
        areas.orderedPairs() / (totals.positives() * totals.negatives()),
        areas.precisions() / totals.positives(),
        rmse,
        r2,
        confusion);
  }
}
