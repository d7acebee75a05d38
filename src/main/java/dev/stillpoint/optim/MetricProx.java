package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import java.util.Arrays;

/**
 * A proximal step in the metric of a {@link Preconditioner}: it minimises the gradient's plane,
 * plus move^T P move over twice the step size, plus L1, within the constraint.
 *
 * <p>That is in closed form for a diagonal P, and otherwise solved by FISTA in the metric of P's
 * diagonal. The search starts from the present point, so ending it early never moves an optimum.
 */
final class MetricProx {
  private static final long MULTIPLICATIONS_A_STEP = 4_000_000;
  private static final int FEWEST_ROUNDS = 4;
  private static final int MOST_ROUNDS = 400;
  private static final double ENOUGH_PROGRESS = 1e-5;

  private final Prox prox;
  private final Preconditioner preconditioner;
  private final double[] metric;
  private final int rounds;

  MetricProx(Prox prox, Preconditioner preconditioner) {
    this.prox = prox;
    this.preconditioner = preconditioner;
    metric = new double[prox.size()];
    Arrays.setAll(metric, preconditioner::diagonal);
    if (preconditioner.isDiagonal()) {
      rounds = 1;
    } else {
      long affordable = MULTIPLICATIONS_A_STEP / Math.max(1, preconditioner.cost());
      rounds = (int) Math.max(FEWEST_ROUNDS, Math.min(MOST_ROUNDS, affordable));
      Vectors.scale(1.2 * largestEigenvalue(), metric);
    }
  }

  /** Of P relative to its diagonal, by power iteration; the caller allows for its falling short. */
  private double largestEigenvalue() {
    double[] v = Starts.signs(metric.length, 0);
    Arrays.setAll(v, j -> (v[j] + 0.5) / Math.sqrt(metric[j]));
    double[] product = new double[v.length];
    double growth = 1;
    for (int round = 0; round < 20; round++) {
      preconditioner.multiply(v, product);
      double before = squaredLength(v);
      Arrays.setAll(v, j -> product[j] / metric[j] / Math.sqrt(before));
      growth = Math.sqrt(squaredLength(v));
    }
    return growth > 1 ? growth : 1;
  }

  private double squaredLength(double[] v) {
    double sum = 0;
    for (int j = 0; j < metric.length; j++) {
      sum += metric[j] * v[j] * v[j];
    }
    return sum;
  }

  /** Steps x in place, and overwrites the gradient. */
  void step(double[] x, double[] gradient, double stepSize) {
    int size = metric.length;
    preconditioner.eliminateIntercepts(gradient);
    double[] lead = new double[x.length];
    double[] product = new double[size];
    double[] point = Arrays.copyOf(x, size);
    double[] next = new double[size];
    double firstProgress = 0;
    int sinceRestart = 0;
    for (int round = 0; round < rounds; round++) {
      if (round > 0) {
        preconditioner.multiply(lead, product);
      }
      for (int j = 0; j < size; j++) {
        next[j] = x[j] + lead[j] - (stepSize * gradient[j] + product[j]) / metric[j];
      }
      prox.apply(next, stepSize, j -> metric[j]);
      double progress = 0;
      double agreement = 0;
      for (int j = 0; j < size; j++) {
        double push = next[j] - x[j] - lead[j];
        progress += metric[j] * push * push;
        agreement += metric[j] * push * (next[j] - point[j]);
      }
      sinceRestart = agreement < 0 ? 0 : sinceRestart + 1;
      double momentum = Math.max(0, (sinceRestart - 1.0) / (sinceRestart + 2));
      for (int j = 0; j < size; j++) {
        lead[j] = next[j] - x[j] + momentum * (next[j] - point[j]);
        point[j] = next[j];
      }
      firstProgress = round == 0 ? progress : firstProgress;
      if (progress <= ENOUGH_PROGRESS * firstProgress) {
        break;
      }
    }
    for (int j = 0; j < size; j++) {
      lead[j] = point[j] - x[j];
    }
    preconditioner.followWithIntercepts(gradient, stepSize, lead);
    System.arraycopy(point, 0, x, 0, size);
    Vectors.axpy(1, lead, size, x, size, x.length - size);
  }
}
