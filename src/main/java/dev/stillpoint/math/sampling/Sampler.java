package dev.stillpoint.math.sampling;

/**
 * A way to draw batches from n rows. A batch gradient is the sum of v_i g_i over the draws, with
 * weights v_i whose expectation is 1 / n for every row. Each partition may then compress its part.
 *
 * @param localSteps how many batches a step takes, along which each partition moves by itself
 */
public record Sampler(
    Sampling scheme,
    long rows,
    long batchSize,
    long seed,
    Compression compression,
    int localSteps) {
  public Sampler(Sampling scheme, long rows, long batchSize, long seed) {
    this(scheme, rows, batchSize, seed, Compression.NONE);
  }

  public Sampler(Sampling scheme, long rows, long batchSize, long seed, Compression compression) {
    this(scheme, rows, batchSize, seed, compression, 1);
  }

  public Sampler with(Compression other) {
    return new Sampler(scheme, rows, batchSize, seed, other, localSteps);
  }

  public Sampler withLocalSteps(int steps) {
    return new Sampler(scheme, rows, batchSize, seed, compression, steps);
  }

  /** The rows that a step reads, on average. */
  public double rowsPerStep() {
    return (double) batchSize * localSteps;
  }

  /** Whether a step's gradient is the full one. */
  public boolean isExact() {
    return takesEveryRow() && compression.isNone() && localSteps == 1;
  }

  /** Whether the variance at a point follows from the rows' second moment there. */
  public boolean hasKnownVariance() {
    return scheme != Sampling.RESHUFFLE && compression.isNone() && localSteps == 1;
  }

  /** Every row in every step: gradient descent. */
  public static Sampler all(long rows, long seed) {
    return new Sampler(Sampling.WITHOUT_REPLACEMENT, rows, rows, seed);
  }

  public boolean takesEveryRow() {
    return batchSize >= rows
        && (scheme == Sampling.WITHOUT_REPLACEMENT || scheme == Sampling.BERNOULLI);
  }

  /** The factor of the rows' second moment in the variance of a batch gradient. */
  public double varianceFactor() {
    double b = (double) batchSize;
    return switch (scheme) {
      case WITH_REPLACEMENT, IMPORTANCE -> 1 / b;
      case WITHOUT_REPLACEMENT, RESHUFFLE -> b >= rows ? 0 : (rows - b) / (b * (rows - 1.0));
      case BERNOULLI -> takesEveryRow() ? 0 : 1 / b - 1.0 / rows;
    };
  }

  /**
   * The exact variance of a batch gradient; NaN if it is not known.
   *
   * @param secondMoment the sum of |g_i|^2 / (n^2 q_i), for draw probabilities q_i
   * @param meanSquared the squared norm of the mean of the g_i
   */
  public double variance(double secondMoment, double meanSquared) {
    return !hasKnownVariance()
        ? Double.NaN
        : varianceFactor() * (secondMoment - (scheme == Sampling.BERNOULLI ? 0 : meanSquared));
  }

  /** Whether one batch tells its own variance; a single draw does not. */
  public boolean estimatesVariance() {
    return batchSize > 1 || scheme == Sampling.BERNOULLI || takesEveryRow();
  }

  /**
   * An unbiased estimate of {@link #variance} from one batch.
   *
   * @param drawSquares the sum over the draws of |v_i g_i|^2
   * @param sumSquared the squared norm of the sum of v_i g_i
   */
  public double varianceEstimate(double drawSquares, double sumSquared) {
    double b = (double) batchSize;
    double ofIndependentDraws = (b * drawSquares - sumSquared) / (b - 1);
    return switch (scheme) {
      case WITH_REPLACEMENT, IMPORTANCE -> ofIndependentDraws;
      case WITHOUT_REPLACEMENT -> takesEveryRow() ? 0 : (1 - b / rows) * ofIndependentDraws;
      case BERNOULLI -> Math.max(0, 1 - b / rows) * drawSquares;
      case RESHUFFLE -> Double.NaN;
    };
  }
}
