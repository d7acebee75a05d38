package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;

/** What the gradient and the curvature say of the point that a run returned. */
public enum Point {
  /** Stationary, with a direction in which f curves down. */
  SADDLE,
  /** Stationary, and convex, at f = 0, or curving up in every direction that was found. */
  MINIMUM,
  /** Stationary, but the second derivatives do not decide. */
  DEGENERATE,
  NOT_STATIONARY;

  /** Without a tolerance, a gradient is small below this times the root of curvature times f. */
  private static final double SMALL_GRADIENT = 1e-5;

  /** Below this share of its scale, f or a gradient counts as 0. */
  private static final double AT_ZERO = 1e-12;

  /** Just off a flat valley, the flat direction has a curvature in proportion to the gradient. */
  private static final double VALLEY = 10;

  /**
   * A Newton step longer than this share of x means that f goes on falling, as towards infinity.
   */
  private static final double NEAR = 0.01;

  /**
   * Judges the end of a run that did not diverge.
   *
   * @param hasTarget whether a tolerance or gap was in force, which then says what is stationary
   * @param firstObjective f before any fitting, which gives f a scale even where it falls to 0
   */
  public static Point of(
      Problem problem,
      Result result,
      Curvature curvature,
      boolean hasTarget,
      double firstObjective) {
    double gradient = result.measurement().gradientNorm();
    double magnitude = curvature.magnitude();
    boolean small = gradient <= SMALL_GRADIENT * Math.sqrt(magnitude * firstObjective);
    boolean stationary = hasTarget ? result.outcome() == Outcome.CONVERGED : small;
    if (!stationary || result.outcome() == Outcome.NO_OPTIMUM) {
      return NOT_STATIONARY;
    }
    // On badly scaled data, a gradient can look small far from the optimum.
    if (DualityGap.exists(problem) && (hasTarget || result.measurement().gap() <= NEAR * NEAR)) {
      return MINIMUM;
    }
    // No loss or penalty is negative, so there f is as low as it can be.
    if (result.measurement().objective() <= AT_ZERO * firstObjective) {
      return MINIMUM;
    }
    // Where a convex f has no gradient it is at its lowest, however flat it is there.
    if (problem.isConvex() && gradient <= AT_ZERO * Math.sqrt(magnitude * firstObjective)) {
      return MINIMUM;
    }
    double offValley =
        gradient == 0 ? 0 : VALLEY * gradient * Math.sqrt(magnitude / firstObjective);
    double flat = Math.max(Curvature.RESOLUTION * magnitude, problem.isConvex() ? 0 : offValley);
    if (curvature.min() < -flat) {
      // A constraint or L1 may block the way down.
      return problem.hasProx() ? DEGENERATE : SADDLE;
    }
    double lowest = curvature.min() - curvature.minResidual();
    boolean near = gradient <= NEAR * lowest * Vectors.norm(result.parameters());
    return lowest > flat && near ? MINIMUM : DEGENERATE;
  }
}
