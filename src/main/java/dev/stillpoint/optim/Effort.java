package dev.stillpoint.optim;

import dev.stillpoint.objective.Architecture;

/**
 * How much work an epoch of {@link Svrg} gets. Level 0 suits well-behaved data. Each level doubles
 * the batch, which lowers its noise enough to carry more momentum, and the sample behind the
 * covariance. Without a prox, levels come two at a time, and from the fourth on every step takes
 * all rows.
 *
 * @param givenBatchSize the user's, which no level changes, or 0
 */
record Effort(Problem problem, long givenBatchSize, int level) {
  private static final int QUASI_NEWTON_LEVEL = 4;
  private static final int HIGHEST_LEVEL = 8;
  private static final int STEPS = Integer.getInteger("steps", 64);
  private static final int FIRST_STEPS = Integer.getInteger("first", 8);
  private static final long SMALLEST_BATCH = Integer.getInteger("batch", 512);
  private static final int FEATURES_FOR_COVARIANCE = 512;

  /** The entries of all margins' covariances together: 64 MB. */
  private static final long LARGEST_COVARIANCE = 1 << 23;

  Effort at(int other) {
    return new Effort(problem, givenBatchSize, Math.min(HIGHEST_LEVEL, other));
  }

  Effort raised() {
    return at(level + (problem.hasProx() ? 1 : 2));
  }

  long batchSize() {
    long rows = problem.data().rows();
    if (givenBatchSize > 0) {
      return Math.min(rows, givenBatchSize);
    }
    long size = Math.max(SMALLEST_BATCH, rows / Integer.getInteger("div", 64)) << level;
    return 2 * size > rows || (level >= QUASI_NEWTON_LEVEL && !problem.hasProx()) ? rows : size;
  }

  boolean takesEveryRow() {
    return batchSize() == problem.data().rows();
  }

  boolean takesQuasiNewtonSteps() {
    return takesEveryRow() && !problem.hasProx();
  }

  /** The first epochs are short, since the curvature is still changing fast. */
  int steps(int epoch) {
    return Math.min(STEPS, FIRST_STEPS << Math.min(epoch, 8));
  }

  double momentum() {
    return givenBatchSize > 0 && !takesEveryRow() ? 0 : 1 - Math.pow(0.65, level);
  }

  /**
   * A batch that holds a rare feature at all sees it many times too heavy, and the rare features of
   * one row pull as one. The preconditioner adds this share of one row to a feature's variance.
   */
  double damping() {
    if (takesEveryRow() && (usesCovariance() || !problem.hasProx())) {
      return 0;
    }
    return 1.0 / (problem.hasProx() && !usesCovariance() ? at(0).batchSize() : batchSize());
  }

  /** Factoring a larger matrix pays only once all else has proved slow. */
  boolean usesCovariance() {
    Architecture architecture = problem.architecture();
    long features = architecture.features();
    long most = (level <= QUASI_NEWTON_LEVEL ? 1L : 4L) * FEATURES_FOR_COVARIANCE;
    return features > 0
        && features <= most
        && features * features * architecture.margins() <= LARGEST_COVARIANCE;
  }

  long covarianceRows() {
    long wanted = Math.min(20L * problem.architecture().features(), problem.data().rows() / 8);
    return Math.max(2000, wanted) << level;
  }
}
