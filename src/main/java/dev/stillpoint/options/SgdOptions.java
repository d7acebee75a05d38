package dev.stillpoint.options;

import dev.stillpoint.Setting;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.solver.sgd.Iterate;
import dev.stillpoint.solver.sgd.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * What only sgd has. Setting any of these selects it.
 *
 * @param epsilon the target of KR23's plan
 * @param lowerBound the user's lower bound on f
 */
public record SgdOptions(
    @Nullable Double stepSize,
    @Nullable Schedule schedule,
    @Nullable Sampling sampling,
    @Nullable Iterate iterate,
    @Nullable Double epsilon,
    @Nullable Double lowerBound)
    implements Options<SgdOptions> {
  public static final SgdOptions DEFAULTS = new SgdOptions(null, null, null, null, null, null);

  public SgdOptions {
    Numbers.positive(Setting.STEP_SIZE, stepSize);
    Numbers.positive(Setting.EPSILON, epsilon);
    Numbers.nonNegative(Setting.LOWER_BOUND, lowerBound);
  }
}
