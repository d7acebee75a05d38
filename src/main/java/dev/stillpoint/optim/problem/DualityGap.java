package dev.stillpoint.optim.problem;

import dev.stillpoint.math.linalg.Pieces;
import dev.stillpoint.math.linalg.Vectors;
import java.util.Arrays;

/**
 * Proven bounds on f(x) - f* for a convex problem. The mean loss lies above a plane through the
 * pass's gradient, so f* is at least the minimum of that plane plus the penalty over the
 * constraint. With an intercept that no prior holds, the plane must be level along it: f must be
 * minimal over the intercept at x.
 */
public final class DualityGap {
  private DualityGap() {}

  /** Whether the penalty or the constraint is enough for {@link #bound} to say anything. */
  public static boolean exists(Problem problem) {
    return problem.isProvable()
        && (problem.penalty().hasRidge()
            || problem.penalty().l1() > 0
            || Double.isFinite(problem.constraint().reach(problem.architecture().weights())));
  }

  /**
   * The bound; at worst f(x) itself, since no loss or penalty is negative.
   *
   * @param support the plane's value at x, which is the loss unless that was smoothed
   * @param slope the plane's gradient
   */
  public static double bound(
      Problem problem, double[] x, double loss, double support, double[] slope) {
    Penalty penalty = problem.penalty();
    int size = problem.architecture().weights();
    double objective = problem.objective(x, loss);
    if (penalty.hasRidge()) {
      InterceptPrior held = penalty.intercepts();
      double[] left = held == null ? slope : slope.clone();
      double fall = held == null ? 0 : held.minimiseWith(x, left);
      fall += stronglyConvex(problem, x, left);
      return Math.min(objective, Math.max(0, loss - support + fall));
    }
    double atZero = support - Vectors.dot(slope, 0, x, 0, size);
    double l1 = penalty.l1();
    Constraint set = problem.constraint();
    // Shrunk towards the plane 0, which is below the loss too, until L1 outweighs every slope that
    // no limit stops.
    double steepest = l1;
    for (int j = 0; l1 > 0 && set instanceof Constraint.Limits limits && j < size; j++) {
      if (Math.abs(slope[j]) > steepest
          && Double.isInfinite(slope[j] > 0 ? limits.low(j) : limits.high(j))) {
        steepest = Math.abs(slope[j]);
      }
    }
    double lower = atZero + (l1 > 0 && set.isNone() ? 0 : set.lowest(slope, size, steepest));
    return Math.max(0, objective - Math.max(0, l1 > 0 ? lower * l1 / steepest : lower));
  }

  /**
   * How far plane plus penalty fall from x to their minimum; |gradient|^2 / (2 l2) for L2 alone.
   */
  private static double stronglyConvex(Problem problem, double[] x, double[] slope) {
    Penalty penalty = problem.penalty();
    double l2 = penalty.l2();
    double l1 = penalty.l1();
    if (!problem.hasProx() && penalty.prior() == null) {
      Pieces.Term squares =
          (from, length) -> {
            double sum = 0;
            for (int j = from; j < from + length; j++) {
              double gradient = slope[j] + l2 * x[j];
              sum += gradient * gradient;
            }
            return sum;
          };
      return Pieces.sum(problem.architecture().weights(), squares) / (2 * l2);
    }
    double[] best = new double[problem.architecture().weights()];
    Arrays.setAll(best, j -> penalty.centre(j) - slope[j] / penalty.ridge(j));
    problem.prox().apply(best, 1, penalty::ridge);
    double fall = 0;
    for (int j = 0; j < best.length; j++) {
      double between = 0.5 * (x[j] + best[j]) - penalty.centre(j);
      fall += (x[j] - best[j]) * (slope[j] + penalty.ridge(j) * between);
      fall += l1 * (Math.abs(x[j]) - Math.abs(best[j]));
    }
    return fall;
  }
}
