package dev.stillpoint.stats.stationarity;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Measurement;
import org.jspecify.annotations.Nullable;

/** What a study ranks its settings by. Lower is better. */
public enum Score {
  /** At the point that a run of the budget's length returns. */
  GRADIENT_NORM,
  /** The weighted mean of the gradient norm over the steps of such a run, which KR23 bounds. */
  WEIGHTED,
  OBJECTIVE,
  VALIDATION_LOSS;

  /**
   * The given score, or else the gradient norm where f is smooth, and f elsewhere. The gradient
   * mapping would not do: each setting measures it at its own step size, and a larger one makes it
   * smaller.
   *
   * @throws InputException if the problem does not have the given score
   */
  public static Score of(@Nullable Score given, Problem problem) {
    boolean smooth = problem.architecture().loss().isSmooth() && !problem.hasProx();
    if (given == null) {
      return smooth ? GRADIENT_NORM : OBJECTIVE;
    } else if (given.isOfGradient() && !smooth) {
      throw new InputException(
          "%s %s needs a gradient that vanishes at the optimum: a smooth loss, without L1, bounds or a projection. Use %1$s objective."
              .formatted(Setting.SCORE, OptionText.of(given)));
    } else if (given == VALIDATION_LOSS && problem.validation() == null) {
      throw new InputException(
          "%s validation-loss needs %s.".formatted(Setting.SCORE, Setting.VALIDATION));
    }
    return given;
  }

  public boolean isOfGradient() {
    return this == GRADIENT_NORM || this == WEIGHTED;
  }

  /** At one point. */
  double at(Measurement measurement) {
    return switch (this) {
      case GRADIENT_NORM, WEIGHTED -> measurement.gradientNorm();
      case OBJECTIVE -> measurement.objective();
      case VALIDATION_LOSS -> measurement.validationLoss();
    };
  }
}
