package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.Scaling;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A linear model's step in rescaled coordinates, carried back. With scales s and means m, a weight
 * moves by -eta s^2 (g - m g_b), and the intercept makes up for the means' share of that.
 */
final class RescaledStep {
  private final Problem problem;
  private final double[] factors;
  private final double[] means;

  /**
   * The parameters that take no plain step: the weights of rescaled features, then the intercepts.
   */
  private final int[] special;

  /** The scales and means, for a shard that takes plain steps by itself; empty for none. */
  @SuppressWarnings("ArrayRecordComponent")
  record Coordinates(double[] factors, double[] means) {
    static final Coordinates AS_GIVEN = new Coordinates(new double[0], new double[0]);

    /** Turns a gradient into what x falls by for each unit of step size. */
    void toDirection(Architecture shape, double[] g) {
      int k = shape.margins();
      double[] ofIntercepts = Arrays.copyOfRange(g, shape.weights(), shape.weights() + k);
      for (int j = 0; j < factors.length * k; j++) {
        double mean = means[j / k];
        g[j] = factors[j / k] * (factors[j / k] * (g[j] - mean * ofIntercepts[j % k]));
        if (mean != 0) {
          g[shape.weights() + j % k] -= mean * g[j];
        }
      }
    }
  }

  RescaledStep(Problem problem, Scaling scaling) {
    this.problem = problem;
    Architecture shape = problem.architecture();
    factors = Objects.requireNonNull(scaling.factors());
    double[] centres = scaling.centres();
    means = new double[factors.length];
    Arrays.setAll(means, j -> centres == null || centres[j] == 0 ? 0 : centres[j] / factors[j]);
    int k = shape.margins();
    special =
        IntStream.range(0, shape.size())
            .filter(j -> j >= shape.weights() || factors[j / k] != 1 || means[j / k] != 0)
            .toArray();
  }

  Coordinates coordinates() {
    return new Coordinates(factors, means);
  }

  void stepAndProject(Weights x, double stepSize, double ofProx) {
    int k = problem.architecture().margins();
    int weights = problem.architecture().weights();
    int firstIntercept = special.length - problem.architecture().tailSize();
    double[] before = Arrays.stream(special).mapToDouble(x::get).toArray();
    x.stepApart(
        stepSize,
        special,
        gradient -> {
          double[] after = new double[special.length];
          for (int i = 0; i < special.length; i++) {
            int j = special[i];
            double slope = gradient[i];
            if (j < weights) {
              slope -= means[j / k] == 0 ? 0 : means[j / k] * gradient[firstIntercept + j % k];
              slope = factors[j / k] * x.direction(j, factors[j / k] * slope, 0);
            } else {
              slope = x.direction(j, slope, 0);
            }
            after[i] = before[i] - stepSize * slope;
          }
          return after;
        });
    x.project(ofProx, j -> 1 / (factors[j / k] * factors[j / k]));
    double[] shift = new double[k];
    for (int i = 0; i < firstIntercept; i++) {
      shift[special[i] % k] += means[special[i] / k] * (x.get(special[i]) - before[i]);
    }
    for (int j = weights; j < problem.architecture().size(); j++) {
      x.buffer.point[j] -= shift[j - weights];
    }
  }
}
