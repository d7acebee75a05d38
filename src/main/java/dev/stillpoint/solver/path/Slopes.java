package dev.stillpoint.solver.path;

import dev.stillpoint.problem.DualityGap;
import dev.stillpoint.problem.Problem;

/**
 * A point of a model with one margin, and what a pass found there.
 *
 * @param gradient of the mean loss
 * @param curvature its second derivative in the intercept
 */
@SuppressWarnings("ArrayRecordComponent")
record Slopes(double[] x, double loss, double[] gradient, double curvature) {
  /**
   * A bound on f - f* that needs no pass to make the intercept exact. {@link DualityGap#bound}
   * leaves out the intercept's slope times its distance from the optimum. But when no margin moves
   * by more than D, nor does the best intercept; and the penalty limits how far the weights move.
   *
   * @param longest at least the length of every row
   */
  double gap(Problem problem, double objective, double longest) {
    double bound = DualityGap.bound(problem, x, loss, loss, gradient);
    double slope = problem.architecture().intercept() ? Math.abs(gradient[x.length - 1]) : 0;
    if (slope == 0) {
      return bound;
    }
    double l1 = problem.penalty().l1();
    double l2 = problem.penalty().l2();
    // Twice a Newton step reaches past the best intercept of these weights.
    double own = 2 * slope * slope / curvature;
    // Under L1 alone, |x|_1 is (f - loss) / l1, and |x*|_1 is at most f / l1.
    return own
        + (l2 > 0
            ? Math.pow(Math.sqrt(bound) + slope * longest / Math.sqrt(2 * l2), 2)
            : bound + slope * longest * (2 * objective - loss) / l1);
  }
}
