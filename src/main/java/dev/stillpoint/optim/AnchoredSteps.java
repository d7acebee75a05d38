package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.optim.Anchor.Epoch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The steps of an epoch of {@link Svrg}, under one preconditioner. */
final class AnchoredSteps {
  private static final int POWER_ROUNDS = 4;

  final Preconditioner preconditioner;
  private final Problem problem;
  private final @Nullable MetricProx metricProx;

  AnchoredSteps(Problem problem, Preconditioner preconditioner) {
    this.problem = problem;
    this.preconditioner = preconditioner;
    metricProx = problem.hasProx() ? new MetricProx(problem.prox(), preconditioner) : null;
  }

  /**
   * The largest eigenvalue of P^-1 times a batch's Hessian, from below, by power iteration. A
   * product with the Hessian is the batch's correction for a small move.
   */
  double sharpness(Visit visit, double[] residual, Epoch epoch) {
    double[] point = visit.point();
    int weights = problem.architecture().weights();
    Lane lane = new Lane(0, new double[point.length]);
    double[] r = lane.gradient;
    double[] v = Starts.signs(point.length, epoch.key());
    for (int j = 0; j < weights; j++) {
      r[j] = v[j] * Math.sqrt(preconditioner.diagonal(j));
    }
    // Weights that the prox holds still cannot make a step unstable.
    Preconditioner moving =
        metricProx == null
            ? preconditioner
            : preconditioner.holding(problem, j -> residual[j] == 0 && point[j] == 0);
    double distance = 1e-4 * Math.sqrt(visit.objective());
    double sharpness = 0;
    for (int round = 0; ; round++) {
      System.arraycopy(r, 0, v, 0, v.length);
      moving.solve(v);
      double length = Math.sqrt(Vectors.dot(r, v));
      sharpness = round == 0 || !(length > 0) ? sharpness : length / distance;
      if (round == POWER_ROUNDS || !(length > 0)) {
        return sharpness;
      }
      Arrays.fill(r, 0);
      System.arraycopy(point, 0, lane.point, 0, point.length);
      Vectors.axpy(distance / length, v, lane.point);
      Vectors.axpy(problem.penalty().l2() * distance / length, v, 0, r, 0, weights);
      visit.anchor().correction(epoch, 0, 0, lane);
    }
  }

  /**
   * Takes the steps from a start, whose array it uses up.
   *
   * @return the mean of the later iterates; with no noise to remove, the last one
   */
  double[] run(Anchor anchor, Epoch epoch, double[] start, double stepSize, Effort effort) {
    double momentum = effort.momentum();
    Lane lane = new Lane(0, start);
    double[] x = lane.point;
    double[] gradient = lane.gradient;
    double[] previous = momentum > 0 ? start.clone() : new double[0];
    double[] mean = new double[x.length];
    int averaged = effort.averaged(epoch.steps());
    for (int step = 0; step < epoch.steps(); step++) {
      System.arraycopy(anchor.totals().gradient(), 0, gradient, 0, x.length);
      anchor.correction(epoch, step, step + 1, lane);
      problem.penalty().addGradient(x, problem.architecture().weights(), gradient);
      if (metricProx == null) {
        preconditioner.solve(gradient);
        Vectors.axpy(-stepSize, gradient, x);
      } else {
        metricProx.step(x, gradient, stepSize);
      }
      if (step >= epoch.steps() - averaged) {
        Vectors.axpy(1.0 / averaged, x, mean);
      }
      // Nesterov's momentum: the next gradient is taken ahead of the iterate.
      for (int j = 0; j < previous.length; j++) {
        double iterate = x[j];
        x[j] += momentum * (iterate - previous[j]);
        previous[j] = iterate;
      }
    }
    return mean;
  }
}
