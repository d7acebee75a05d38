package dev.stillpoint.run.options;

import dev.stillpoint.Options;
import dev.stillpoint.UserClass;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.MomentumStep;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.StepRule;
import dev.stillpoint.optim.sgd.UserStep;
import org.jspecify.annotations.Nullable;

/** What only sgd has. Setting any of these selects it. */
public record SgdOptions(
    @Nullable Double stepSize,
    @Nullable Schedule schedule,
    @Nullable Sampling sampling,
    @Nullable Averaging iterate,
    @Nullable Double epsilon,
    @Nullable Double lowerBound,
    @Nullable Double momentum,
    @Nullable Boolean nesterov,
    @Nullable Compression compress,
    @Nullable Double plConstant,
    @Nullable String stepRule,
    @Nullable Double clip,
    @Nullable Integer localSteps)
    implements Options<SgdOptions> {
  public static final SgdOptions DEFAULTS = Options.defaults(SgdOptions.class);

  private static final double NESTEROV_MOMENTUM = 0.9;

  /** The momentum in force; 0 for none. */
  public double momentumOrDefault() {
    return momentum != null ? momentum : Boolean.TRUE.equals(nesterov) ? NESTEROV_MOMENTUM : 0;
  }

  /** H; 1 if the partitions take no steps of their own. */
  public int localStepsOrOne() {
    return localSteps == null ? 1 : localSteps;
  }

  /** The rule of a method that has one. */
  public StepRule rule(Method method) {
    if (stepRule != null) {
      return new UserStep(new UserClass(stepRule));
    }
    return momentumOrDefault() > 0
        ? new MomentumStep(momentumOrDefault(), Boolean.TRUE.equals(nesterov))
        : method.rule();
  }
}
