package dev.stillpoint.optim;

import dev.stillpoint.linalg.Cholesky;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Data.InterceptSlopes;
import java.util.Arrays;
import java.util.Optional;

/** Minimises f over a linear model's intercepts, as a {@link DualityGap} requires. */
final class Intercepts {
  private static final int MOST_PASSES = 5;

  /** A Newton step is left out once it would lower f by less than this share. */
  private static final double NEGLIGIBLE = 1e-20;

  private Intercepts() {}

  /**
   * The point with the best intercepts, to rounding; empty if Newton's method does not get there.
   */
  static Optional<double[]> minimise(Problem problem, Loss loss, double[] from, double objective) {
    int k = problem.architecture().outputs();
    int first = problem.architecture().weights();
    double[] x = from.clone();
    double lastGain = objective;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      InterceptSlopes slopes = problem.data().interceptSlopes(x, loss);
      double[] step = newtonStep(slopes, k);
      double gain = Vectors.dot(step, slopes.gradient());
      if (!(gain < lastGain)) {
        return Optional.empty();
      }
      Vectors.axpy(-1, step, 0, x, first, k);
      // Convergence is quadratic, so the next gain is known without looking.
      double nextGain = loss.kind() == Loss.Kind.SQUARED ? 0 : gain * gain / objective;
      if (nextGain <= NEGLIGIBLE * objective) {
        return Optional.of(x);
      }
      lastGain = gain;
    }
    return Optional.empty();
  }

  private static double[] newtonStep(InterceptSlopes slopes, int k) {
    double[][] hessian = new double[k][];
    Arrays.setAll(hessian, c -> Arrays.copyOfRange(slopes.hessian(), c * k, (c + 1) * k));
    for (int c = 0; c < k; c++) {
      hessian[c][c] = Math.max(hessian[c][c], 1e-300);
    }
    double[] step = slopes.gradient().clone();
    // Softmax is flat along equal intercepts, so the first is held still.
    hessian[0][0] *= k > 1 ? 2 : 1;
    new Cholesky(hessian).solve(step);
    if (k > 1) {
      ClassShift.centre(step, k);
    }
    return step;
  }
}
