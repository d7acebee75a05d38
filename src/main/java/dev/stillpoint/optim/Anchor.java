package dev.stillpoint.optim;

import org.jspecify.annotations.Nullable;

/** An exact pass whose slopes the workers keep, so that batches can be taken relative to it. */
public interface Anchor {
  Totals totals();

  @Nullable Moments moments();

  /**
   * For each margin, the sum over a sample of rows of their stiffness times the outer product of (a
   * - shift, 1), weighted so that it estimates the mean over all rows.
   *
   * @param shift laid out as the first layer
   * @param rows the size of the sample; at n or more, every row is taken
   */
  double[][][] stiffnessGrams(double[] shift, long rows, long key);

  /**
   * Adds to the lane a batch's estimate of the gradient at its point less that at the anchor.
   *
   * @param next the step that will be asked for next
   */
  void correction(Epoch epoch, int step, int next, Lane lane);

  /**
   * The batches of an epoch. Half of each is drawn by example weight, and half in proportion to
   * stiffness times squared length. A batch size of n or more takes every row.
   */
  record Epoch(long key, long batchSize, int steps) {}

  /**
   * What every anchor pass finds.
   *
   * @param loss the mean of the loss asked for, whose gradient this is
   * @param exactLoss the mean of the model's own loss
   * @param support the value here of a plane with that gradient that lies below the model's loss.
   *     The three differ only for the hinge.
   * @param largestSlope the largest absolute slope of any row that has weight
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Totals(
      double loss, double exactLoss, double support, double[] gradient, double largestSlope) {}

  /**
   * Means over the rows, where h is a margin's stiffness and a is a feature.
   *
   * @param stiffness h, by margin
   * @param first h a, laid out as the first layer
   * @param second h a^2, likewise
   * @param counts by feature, the number of rows where it is not zero; empty unless asked for
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Moments(double[] stiffness, double[] first, double[] second, double[] counts) {}

  /** What a pass finds besides its {@link Totals}. */
  enum Detail {
    NONE,
    /** {@link Moments}, with no counts. */
    MOMENTS,
    MOMENTS_AND_COUNTS
  }
}
