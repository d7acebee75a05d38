package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.Pass;
import dev.stillpoint.rounds.question.ReplicaBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How stationary a replica is. From time to time a pass measures |grad f(x)| exactly. In between,
 * each batch gradient g gives an unbiased estimate of |grad f(x)|^2: |g|^2 less the batch's own
 * estimate of its variance. KR23 bounds a weighted mean of these squared norms.
 */
public final class StationarityLog {
  BatchEstimates estimates = BatchEstimates.NONE;

  /** A second, independent batch at the same point, where one batch cannot tell its variance. */
  final @Nullable ReplicaBuffer probe;

  /** The pass at the present point, if gradient descent is to step along it. */
  @Nullable Pass here;

  private final Problem problem;
  private final SgdSettings settings;
  private final Weights x;
  private final boolean estimating;
  private double probed;

  /**
   * Sums of the steps' unbiased estimates of the squared gradient norm: of the recent ones, and of
   * all with step t weighted by kappa^-t.
   *
   * @param weight of the next step
   */
  public record BatchEstimates(
      double recentSum, double recentCount, double weightedSum, double totalWeight, double weight) {
    static final BatchEstimates NONE = new BatchEstimates(0, 0, 0, 0, 1);

    BatchEstimates add(double estimate, double kappa) {
      return new BatchEstimates(
          recentSum + estimate,
          recentCount + 1,
          weightedSum + weight * estimate,
          totalWeight + weight,
          weight / kappa);
    }

    /** NaN if there are none. */
    double recentMean() {
      return recentSum / recentCount;
    }

    BatchEstimates withoutRecent() {
      return new BatchEstimates(0, 0, weightedSum, totalWeight, weight);
    }

    double weightedMean() {
      return weightedSum / totalWeight;
    }
  }

  StationarityLog(Problem problem, SgdSettings settings, Weights x, boolean fromBatches) {
    this.problem = problem;
    this.settings = settings;
    this.x = x;
    estimating =
        fromBatches
            && problem.architecture().loss().isSmooth()
            && !problem.hasProx()
            && settings.keepsGradient()
            && settings.sampler().hasKnownVariance();
    probe = estimating && !settings.sampler().estimatesVariance() ? x.buffer.beside(-1) : null;
  }

  void beforeStep() {
    probed = probe == null ? 0 : x.productWith(probe);
  }

  /** Adds the step's estimate. Its gradient was g = u + r, of the loss and of the penalty. */
  void afterStep() {
    if (probe != null) {
      // The product of two independent gradients has the mean |grad f|^2.
      probe.scale = x.buffer.scale;
      estimates = estimates.add(probed + x.crossProduct + x.penaltySquared, settings.kappa());
    } else if (estimating) {
      double squared = x.lossSquared + 2 * x.crossProduct + x.penaltySquared;
      double variance = settings.sampler().varianceEstimate(x.buffer.drawSquares, x.lossSquared);
      estimates = estimates.add(squared - variance, settings.kappa());
    }
    here = null;
  }

  /** Measures the iterate after t steps and then, if the run may end here with it, the average. */
  Inquiry<List<Result>> measure(long t, double stepSize) {
    double recent = estimates.recentMean();
    estimates = estimates.withoutRecent();
    double[] iterate = x.point();
    List<Inquiry<Result>> points = new ArrayList<>();
    points.add(
        problem
            .pass(iterate)
            .then(
                pass -> {
                  here = settings.sampler().isExact() ? pass : null;
                  return at(t, iterate, pass, stepSize, recent);
                }));
    if (x.averagedWeight > 0
        && (t == settings.steps() || !settings.stopping().equals(Stopping.NEVER))) {
      double[] mean = x.mean();
      points.add(problem.pass(mean).then(pass -> at(t, mean, pass, stepSize, recent)));
    }
    return Inquiry.all(points);
  }

  private Inquiry<Result> at(long t, double[] point, Pass pass, double stepSize, double recent) {
    double[] gradient = problem.gradient(point, pass.gradient());
    double norm =
        problem.stationarity(
            point, gradient, Math.min(stepSize, settings.stepSizes().mappingCeiling()));
    double variance =
        settings
            .sampler()
            .variance(pass.secondMoment(), Vectors.dot(pass.gradient(), pass.gradient()));
    return problem
        .validationLoss(point)
        .map(
            validationLoss ->
                new Measurement(
                    t,
                    problem.data().passes(),
                    problem.objective(point, pass.loss()),
                    norm,
                    Double.NaN,
                    pass.loss(),
                    validationLoss,
                    stepSize,
                    recent,
                    Vectors.dot(gradient, gradient) + variance,
                    problem.weightNorm(point)))
        .then(found -> SgdGap.added(found, problem, point, pass, settings.stopping().gap()));
  }

  void restore(BatchEstimates sums, @Nullable Pass pass) {
    estimates = sums;
    here = pass;
    if (probe != null) {
      probe.scale = x.buffer.scale;
    }
  }
}
