package dev.stillpoint.optim;

import dev.stillpoint.objective.Loss;
import dev.stillpoint.sampling.Sampler;

/**
 * The rows as the driver's loop sees them. Everything here is of the mean loss, without a penalty,
 * with the example weights scaled to a mean of 1.
 */
public interface Data {
  long rows();

  /** The number of stored entries: the cost of a pass. */
  long entries();

  /** The rows read so far, by batches and passes alike. */
  long rowsRead();

  /** Reads every row once, for all the points together. */
  Pass[] passes(double[][] points);

  default Pass pass(double[] point) {
    return passes(new double[][] {point})[0];
  }

  /** The product of the Hessian at a point with a direction; one pass. */
  double[] hessianProduct(double[] point, double[] direction);

  /** For each hidden unit of a network, its activation's largest slope on any row; one pass. */
  double[] largestSlopes(double[] point);

  /** See {@link Scaling#outputScale}. */
  double outputScale();

  /** Sets the sampler of {@link #batchGradients} and {@link Pass#secondMoment}. */
  void sampleWith(Sampler sampler);

  /** Adds to each lane the gradient of its own batch for this step, in one round trip. */
  void batchGradients(long step, Lane[] lanes);

  /**
   * A pass at a point of a linear model, after which batches can be taken relative to that point.
   * It replaces the anchor before.
   *
   * @param loss the model's loss or, for the hinge, a smoothed one
   */
  Anchor anchor(double[] point, Loss loss, Anchor.Detail detail);

  /** The derivatives in a linear model's intercepts alone; one pass. */
  InterceptSlopes interceptSlopes(double[] point, Loss loss);

  DataStatistics statistics();

  /** The gradient and the row-major Hessian in the intercepts. */
  @SuppressWarnings("ArrayRecordComponent")
  record InterceptSlopes(double[] gradient, double[] hessian) {}
}
