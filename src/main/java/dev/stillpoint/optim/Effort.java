package dev.stillpoint.optim;

import dev.stillpoint.objective.Architecture;

/**
 * How much work an epoch of {@link Svrg} gets. Level 0 suits well-behaved data. Each level doubles
 * the batch, which lowers its noise enough to carry more momentum, and the sample behind the
 * covariance; in the limit an epoch is accelerated, preconditioned gradient descent.
 */
record Effort(long rows, long entries, Architecture architecture, long givenBatchSize, int level) {
  static final int HIGHEST_LEVEL = 8;

  private static final int STEPS = Integer.getInteger("steps", 64);
  private static final long SMALLEST_BATCH = Integer.getInteger("batch", 512);
  private static final int FEATURES_FOR_COVARIANCE = 512;

  /** The entries of all margins' covariances together: 64 MB. */
  private static final long LARGEST_COVARIANCE = 1 << 23;

  static Effort lowest(Problem problem, long givenBatchSize) {
    Data data = problem.data();
    return new Effort(data.rows(), data.entries(), problem.architecture(), givenBatchSize, 0);
  }

  Effort at(int other) {
    return new Effort(rows, entries, architecture, givenBatchSize, Math.min(HIGHEST_LEVEL, other));
  }

  long batchSize() {
    if (givenBatchSize > 0) {
      return Math.min(rows, givenBatchSize);
    }
    long size = Math.max(SMALLEST_BATCH, rows / Integer.getInteger("div", 64)) << level;
    return 2 * size > rows ? rows : size;
  }

  /** The first epochs are short, since the curvature is still changing fast. */
  int steps(int epoch) {
    int full = level < 4 ? STEPS : 2 * STEPS;
    return epoch < 8 ? Math.min(full, Integer.getInteger("first", 8) << epoch) : full;
  }

  double momentum() {
    if (givenBatchSize > 0 && givenBatchSize < rows) {
      return 0; // The batch cannot grow to carry it.
    }
    return 1 - Math.pow(Double.parseDouble(System.getProperty("mom", "0.6")), level);
  }

  /** Factoring a larger matrix pays only once the diagonal has proved slow. */
  boolean usesCovariance() {
    long features = architecture.features();
    long most = level < 4 ? FEATURES_FOR_COVARIANCE : 4L * FEATURES_FOR_COVARIANCE;
    return features > 0
        && features <= most
        && features * features * architecture.margins() <= LARGEST_COVARIANCE;
  }

  long covarianceRows() {
    return Math.max(2000, Math.min(20L * architecture.features(), rows / 8)) << level;
  }
}
