package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import java.util.SplittableRandom;

/**
 * A network's start and step size. No constant bounds its curvature everywhere, so the step size
 * goes by the curvature that it can be expected to have once it fits the labels.
 */
public final class NetworkDefaults {
  /** The squared slope of the output in a layer's sums that a fit of labels of size 1 may need. */
  private static final double GAIN = 4;

  /** Without biases that differ, tanh units start as odd functions and miss an even one. */
  private static final double BIAS_DEVIATION = 0.5;

  private static final double OUTPUT_DEVIATION = 0.5;
  private static final int POWER_PASSES = 4;

  private NetworkDefaults() {}

  /**
   * Uniform weights with a variance of one over the layer's fan-in, twice that before a rectifier.
   * The first layer's fan-in is the rows' mean squared length, which suits sparse rows too. A
   * regression starts around the mean label.
   */
  public static double[] start(Problem problem, long seed) {
    Architecture shape = problem.architecture();
    DataStatistics statistics = problem.statistics();
    SplittableRandom random = new SplittableRandom(Hash.at(seed, 1));
    boolean rectifies =
        shape.activation() == Activation.RELU || shape.activation() == Activation.SOFTPLUS;
    double gain = rectifies ? Math.sqrt(2) : 1;
    double rowSquare = statistics.rowNorms().meanSquare() - (shape.intercept() ? 1 : 0);
    double[] x = new double[shape.size()];
    int last = shape.hidden().size();
    for (int layer = 0; layer <= last; layer++) {
      double fanIn = layer > 0 ? shape.units(layer - 1) : rowSquare > 0 ? rowSquare : 1;
      double size = layer < last ? gain : OUTPUT_DEVIATION * Math.min(1, reach(problem));
      fill(
          x,
          shape.firstWeight(layer),
          shape.firstWeight(layer + 1),
          size / Math.sqrt(fanIn),
          random);
    }
    if (shape.intercept()) {
      fill(x, shape.weights(), shape.firstBias(last), BIAS_DEVIATION, random);
      if (shape.loss().hasLogLink()) {
        x[x.length - 1] = statistics.nullIntercept();
      } else if (shape.loss().isRegression()) {
        x[x.length - 1] = statistics.labelMoments().mean() / problem.data().scaling().outputScale();
      }
    }
    return x;
  }

  /** Bounded draws, so that no seed starts a narrow network where it is too steep. */
  private static void fill(
      double[] x, int from, int to, double deviation, SplittableRandom random) {
    for (int j = from; j < to; j++) {
      x[j] = deviation * Math.sqrt(3) * random.nextDouble(-1, 1);
    }
  }

  /** One over the curvature of a batch, added up over the layers; a few passes. */
  static double stepSize(Problem problem, Smoothness smoothness, Sampler sampler) {
    Architecture shape = problem.architecture();
    boolean importance = sampler.scheme() == Sampling.IMPORTANCE;
    double longRow = smoothness.largestDrawnSquare(problem, importance);
    boolean bounded = Double.isFinite(shape.loss().slopeBound());
    if (bounded) {
      // Under a bounded slope a rare long row gives a jolt, not a runaway.
      longRow = Math.sqrt(longRow * smoothness.norms().meanSquare());
    }
    double ofRows =
        sampler.varianceFactor() * longRow
            + problem.statistics().roughEigenvalue(POWER_PASSES, (double) sampler.rows());
    double ofLayers = shape.hiddenUnits();
    double reach = Math.max(1, reach(problem));
    double scale = problem.data().scaling().outputScale();
    double ofOutputs = scale * scale * (GAIN * reach * reach * ofRows + reach * ofLayers);
    return 1
        / ((shape.loss().hasLogLink()
                    ? problem.statistics().steepCurvature()
                    : shape.loss().typicalCurvature(reach(problem) * scale))
                * ofOutputs
            + problem.penalty().smoothness());
  }

  /** The size of the labels in the units of the last layer. */
  private static double reach(Problem problem) {
    return problem.statistics().labelSize() / problem.data().scaling().outputScale();
  }
}
