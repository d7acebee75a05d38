package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;

/** The settings of {@link Sgd} that follow from the data, never from timings. */
public final class SgdDefaults {
  private static final int MEASUREMENTS = 40;

  /** Up to this many entries a pass takes a few milliseconds, and is not worth rationing. */
  private static final long SMALL_DATA = 2_000_000;

  private static final int POWER_PASSES = 8;

  /**
   * Each reads the rows of so many large batches. Rows that these miss weigh less in the eigenvalue
   * than the longest row does in a batch.
   */
  private static final int POWER_BATCHES = 25;

  private static final int LARGEST_BATCH = 4096;

  private SgdDefaults() {}

  /** About 256 steps to an epoch, but enough rows to be worth a round trip. */
  public static long batchSize(long rows) {
    return Math.min(rows, Math.max(32, Math.min(LARGEST_BATCH, Long.highestOneBit(rows / 128))));
  }

  /** Ten epochs, and at least 5,000 steps, or 1,000 of gradient descent; local ones count. */
  public static long steps(Sampler sampler) {
    return Math.max(
        steps(sampler, 10), (sampler.takesEveryRow() ? 999 : 4999) / sampler.localSteps() + 1);
  }

  /** Twice that for a network. */
  public static long steps(Problem problem, Sampler sampler) {
    return (problem.architecture().isLinear() ? 1 : 2) * steps(sampler);
  }

  /** A network, or a loss that is not convex, cannot average the noise away, so steps shrink. */
  public static Schedule schedule(Problem problem, Sampler sampler) {
    Architecture shape = problem.architecture();
    boolean noisy = !(shape.isLinear() && shape.loss().isConvex()) && !sampler.isExact();
    return noisy ? Schedule.LINEAR : Schedule.CONSTANT;
  }

  /** The steps whose batches add up to this many passes over the rows. */
  public static long steps(Sampler sampler, double epochs) {
    return (long) Math.ceil(epochs * sampler.rows() / sampler.rowsPerStep());
  }

  /**
   * One over the smoothness that a batch has in expectation: half the size at which steps can start
   * to diverge. The hinge counts as the squared loss, since its corner is at a margin of 1.
   * Compression multiplies a gradient's second moment by up to 1 + omega.
   */
  public static double safeStepSize(Problem problem, Smoothness smoothness, Sampler sampler) {
    return uncompressedStepSize(problem, smoothness, sampler)
        / (1 + sampler.compression().omega(problem.architecture().size()));
  }

  private static double uncompressedStepSize(
      Problem problem, Smoothness smoothness, Sampler sampler) {
    double share = sampler.localSteps() > 1 ? smallestShare(problem.data()) : 1;
    if (!problem.architecture().isLinear()) {
      return share * NetworkDefaults.stepSize(problem, smoothness, sampler);
    }
    Loss loss = problem.architecture().loss();
    boolean importance = sampler.scheme() == Sampling.IMPORTANCE;
    double factor = sampler.varianceFactor();
    double ofMean = sampler.scheme() == Sampling.BERNOULLI ? 1 : 1 - factor;
    // A partition draws its share of the batch, and its rows may be the steepest of all.
    double steepest =
        Math.max(smoothness.largestEigenvalue(), Math.pow(smoothness.norms().longest(), 2));
    double ofRows =
        factor * smoothness.largestDrawnSquare(problem, importance) / share
            + ofMean * Math.min(smoothness.largestEigenvalue() / share, steepest);
    double expected =
        (loss.isSmooth() ? problem.statistics().steepCurvature() : 1) * ofRows
            + problem.penalty().smoothness();
    return expected > 0 ? 1 / expected : 1;
  }

  /** Of the weight, among the partitions that have some. */
  private static double smallestShare(Data data) {
    return data.shards().stream()
            .mapToDouble(ShardInfo::weight)
            .filter(w -> w > 0)
            .min()
            .orElseThrow()
        / data.weight();
  }

  /**
   * A linear model's step size in rescaled coordinates. No guarantee rests on it, so the largest
   * eigenvalue is only estimated. Where the loss's slopes are small beside the labels, it is
   * larger, and must fall.
   */
  public static double rescaledStepSize(Problem problem, Scaling scaling, Sampler sampler) {
    try (Data view = problem.data().scaled(scaling)) {
      Problem rescaled =
          new Problem(
              problem.architecture(),
              problem.penalty().under(scaling),
              Constraint.none(),
              view,
              null);
      DataStatistics statistics = rescaled.statistics();
      Smoothness rough =
          new Smoothness(
              statistics.rowNorms(),
              statistics.roughEigenvalue(
                  POWER_PASSES,
                  POWER_BATCHES * Math.max(LARGEST_BATCH, (double) sampler.batchSize())),
              Smoothness.Method.RANDOM_POWER);
      double penalty = rescaled.penalty().smoothness();
      double size =
          1
              / ((1 / safeStepSize(rescaled, rough, sampler) - penalty) * bentShare(problem)
                  + penalty);
      problem.data().countRows(view.rowsRead());
      return size;
    }
  }

  /**
   * The share of its greatest curvature that a regression's loss has on the way from 0 to its
   * labels.
   */
  public static double bentShare(Problem problem) {
    Loss loss = problem.architecture().loss();
    if (!loss.isRegression() || loss.isQuadratic() || Double.isInfinite(loss.curvatureBound())) {
      return 1;
    }
    DataStatistics.LabelMoments labels = problem.statistics().labelMoments();
    double share =
        loss.typicalCurvature(labels.deviation() + Math.abs(labels.mean()) / 100)
            / loss.curvatureBound();
    return share < 0.125 ? share : 1;
  }

  /** The step sizes of a schedule for which no size was given. */
  public static StepSizes stepSizes(
      Problem problem, Smoothness smoothness, Sampler sampler, Schedule schedule) {
    double safe = safeStepSize(problem, smoothness, sampler);
    double l2 = problem.penalty().l2();
    boolean inverseTime =
        schedule == Schedule.INVERSE_TIME || schedule == Schedule.SLOW_INVERSE_TIME;
    if (!inverseTime || l2 == 0 || !problem.architecture().isLinear()) {
      return new StepSizes(schedule, safe);
    }
    // Bounded slopes survive the first, huge steps of 1 / l2; unbounded ones would overflow.
    boolean bounded = Double.isFinite(problem.architecture().loss().slopeBound());
    double none = Double.POSITIVE_INFINITY;
    return new StepSizes(schedule, 1 / l2, bounded ? none : safe, none);
  }

  /** Averaging removes the batches' noise, but is sound only for a convex objective. */
  public static Averaging iterate(Problem problem, Sampler sampler, Stopping stopping) {
    if (stopping.patience() > 0) {
      return Averaging.BEST_VALIDATION;
    }
    boolean noisy = !sampler.isExact() || !problem.architecture().loss().isSmooth();
    return problem.isConvex() && noisy ? Averaging.TAIL_AVERAGE : Averaging.LAST;
  }

  /** The steps between measurements: 40 in all, but on large data a quarter of the work at most. */
  public static long measureEvery(Problem problem, Sampler sampler, long steps) {
    long intervals = MEASUREMENTS;
    if (!isSmall(problem) && !sampler.takesEveryRow()) {
      double epochs = (double) steps * sampler.rowsPerStep() / sampler.rows();
      intervals = Math.max(1, Math.min(MEASUREMENTS, (long) (epochs / 3) - 1));
    }
    return Math.max(1, (steps + intervals - 1) / intervals);
  }

  /** Whether a pass is too cheap to be worth rationing. */
  public static boolean isSmall(Problem problem) {
    return problem.data().entries() <= SMALL_DATA;
  }
}
