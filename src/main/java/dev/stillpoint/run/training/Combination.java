package dev.stillpoint.run.training;

import dev.stillpoint.Setting;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.Plan;
import dev.stillpoint.stats.stationarity.Replicas;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a study, and what its replicas showed.
 *
 * @param varied the values that tell it from the study's other settings
 * @param options with every default filled in
 * @param epsilon the target for the gradient norm; NaN if there is none
 * @param mapped whether the norm that is measured is that of the gradient mapping
 * @param planned the constants for the first replica's start. Null if the problem has none; the
 *     step size has no say in that
 * @param promised for the first replica's start
 * @param plConstant 0 unless a bound under the PL condition may apply
 */
public record Combination(
    Map<Setting, Object> varied,
    TrainOptions options,
    Replicas.Run run,
    double epsilon,
    boolean mapped,
    @Nullable Constants planned,
    @Nullable Plan plan,
    Guarantee promised,
    double plConstant) {
  public Observations observations() {
    return run.observations();
  }

  /** Whether a step is a round, in which each partition takes several of its own. */
  public boolean takesLocalSteps() {
    return options.sgd().localStepsOrOne() > 1;
  }

  /** Null for a method without a step rule. */
  public @Nullable SgdSettings settings() {
    return run instanceof Replicas.SgdRun sgd ? sgd.settings() : null;
  }

  /** The constants for the replicas' starts, once those have been measured. */
  public @Nullable Constants constants() {
    return planned == null ? null : atStarts(planned);
  }

  /** What KR23 says of the mean over the replicas, once their starts have been measured. */
  public Guarantee guarantee() {
    return promised instanceof Guarantee.Bound bound
        ? new Guarantee.Bound(
            atStarts(bound.constants()), bound.triple(), bound.stepSize(), bound.steps())
        : promised;
  }

  /**
   * Every bound is concave in f(x_0), so it holds for the replicas' mean with their mean f(x_0).
   */
  Constants atStarts(Constants first) {
    DoubleSummaryStatistics starts =
        Arrays.stream(observations().at(Observations.Quantity.OBJECTIVE, 0)).summaryStatistics();
    return starts.getMin() < starts.getMax()
        ? new Constants(
            first.problem(),
            first.smoothness(),
            first.sampler(),
            Math.max(first.lowerBound(), starts.getAverage()),
            first.lowerBound())
        : first;
  }
}
