package dev.stillpoint.stats.stationarity;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.sampling.ImportanceDraws;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.rounds.question.RowNorms;
import dev.stillpoint.stats.stationarity.Triple.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * All that the guarantees need to know of a linear model, a sampler and a start.
 *
 * @param startObjective f(x_0)
 * @param lowerBound f_lo; 0 always is one, and any other is the user's word
 */
public record Constants(
    Problem problem,
    Smoothness smoothness,
    Sampler sampler,
    double startObjective,
    double lowerBound) {
  public Constants {
    if (lowerBound > startObjective) {
      throw new InputException(
          "%s %s is no lower bound: f is %s at the start."
              .formatted(Setting.LOWER_BOUND, lowerBound, startObjective));
    }
  }

  /** The hypothesis of KR23 that the problem itself breaks, if any. */
  public static Optional<String> failedHypothesis(Problem problem) {
    if (!problem.architecture().isLinear()) {
      return Optional.of("a network has no global smoothness constant beta");
    } else if (!problem.architecture().loss().isSmooth()) {
      return Optional.of("the hinge loss is not smooth");
    } else if (problem.architecture().loss().hasLogLink()) {
      return Optional.of(
          "under a log link the curvature is unbounded, so f has no global smoothness constant beta");
    } else if (problem.architecture().loss().undeclaredBound().isPresent()) {
      return problem.architecture().loss().undeclaredBound();
    } else if (problem.penalty().l1() > 0) {
      return Optional.of("the L1 penalty is not smooth");
    } else if (!problem.constraint().isNone()) {
      return Optional.of("the steps are projected, and the theorem is about unconstrained ones");
    }
    return Optional.empty();
  }

  public double beta() {
    return smoothness.beta(problem);
  }

  public double delta0() {
    return startObjective - lowerBound;
  }

  /** The same problem and start under another sampler. */
  public Constants with(Sampling scheme, long batchSize) {
    return with(
        new Sampler(scheme, sampler.rows(), batchSize, sampler.seed(), sampler.compression()));
  }

  public Constants with(Sampler other) {
    return new Constants(problem, smoothness, other, startObjective, lowerBound);
  }

  /**
   * Every valid triple. A batch samples the losses only, and the penalty's gradient is added once.
   */
  public List<Triple> triples() {
    Loss loss = problem.architecture().loss();
    double factor = sampler.varianceFactor();
    double ofPenalty = problem.penalty().smoothness();
    double ofLosses =
        loss.curvatureBound()
            * smoothness.largestDrawnSquare(problem, byImportance())
            * roundingSlack();
    // Compression adds omega times the sum of the partitions' second moments. That sum is the
    // factor times the rows' second moment, plus b times the squares of the partitions' mean
    // gradients.
    double omega = sampler.compression().omega(problem.architecture().size());
    double b = sampler.scheme() == Sampling.BERNOULLI ? 1 : 1 - factor;
    double share =
        (double) problem.data().shards().stream().mapToInt(ShardInfo::rows).max().orElseThrow()
            / sampler.rows();
    RowNorms norms = smoothness.norms();
    double ofPartition =
        loss.curvatureBound() * Math.min(smoothness.largestEigenvalue(), share * norms.maxSquare());
    double compressed = omega * (factor * ofLosses + b * ofPartition);
    List<Triple> triples = new ArrayList<>();
    // This triple samples the penalty with each row: the same gradient only in these cases.
    if (weightsSumToOne() || ofPenalty == 0) {
      triples.add(
          fromSmoothness(Source.SMOOTH_EXAMPLES, factor * (ofLosses + ofPenalty) + compressed, b));
    }
    triples.add(fromSmoothness(Source.SMOOTH_LOSSES, factor * ofLosses + compressed, 1));
    if (Double.isFinite(loss.slopeBound())) {
      double ofMeans =
          Math.pow(loss.slopeBound(), 2)
              * Math.min(norms.mean() * norms.mean(), share * norms.meanOfSquared());
      triples.add(
          new Triple(
              Source.BOUNDED_SLOPES, 0, 1, (1 + omega) * slopeVariance() + omega * b * ofMeans));
    }
    return triples;
  }

  private Triple fromSmoothness(Source source, double a, double b) {
    return new Triple(source, a, b, 2 * a * lowerBound);
  }

  /** A bound on the variance of a batch gradient, for a loss whose slopes are bounded. */
  double slopeVariance() {
    RowNorms norms = smoothness.norms();
    double slope = problem.architecture().loss().slopeBound();
    double square =
        byImportance() ? norms.mean() * norms.mean() * roundingSlack() : norms.meanOfSquared();
    return sampler.varianceFactor() * slope * slope * square;
  }

  /** Whether the weights of every batch add up to 1. */
  boolean weightsSumToOne() {
    return sampler.takesEveryRow() || !(byImportance() || sampler.scheme() == Sampling.BERNOULLI);
  }

  private boolean byImportance() {
    return sampler.scheme() == Sampling.IMPORTANCE;
  }

  /** Importance scores are rounded up, which can lower a row's probability by this factor. */
  private double roundingSlack() {
    RowNorms norms = smoothness.norms();
    if (!byImportance() || norms.mean() == 0) {
      return 1;
    }
    boolean byLength = Double.isFinite(problem.architecture().loss().slopeBound());
    double spread = byLength ? norms.max() / norms.mean() : norms.maxSquare() / norms.meanSquare();
    return 1 + 2 * ImportanceDraws.ticketScore(spread, sampler.rows());
  }
}
