package dev.stillpoint.model;

import dev.stillpoint.math.objective.Architecture;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.commons.math3.util.MathArrays;

/**
 * What a linear model keeps of its training rows: enough to explain a score, and to be the prior of
 * a later model. Curvatures are those of the losses summed over the rows, plus that of the prior.
 *
 * @param means of each feature
 * @param curvatures in each weight, with the intercept following, and with that of L2
 * @param ridge the curvature in the weight of a feature that no row had
 * @param weightedMeans of each weight's feature, with the rows weighted by their curvature. Empty
 *     without an intercept, and in format 2
 * @param interceptCurvatures in each intercept; empty likewise
 * @param hashedMeans of the {@link dev.stillpoint.model.features.HashedShares}. Empty unless
 *     several columns or crosses are hashed, and in format 2
 */
@SuppressWarnings("ArrayRecordComponent")
public record TrainingMoments(
    double[] means,
    double[] curvatures,
    double ridge,
    double[] weightedMeans,
    double[] interceptCurvatures,
    double[] hashedMeans)
    implements Serializable {
  /** Without the curvature that involves the intercepts. */
  public TrainingMoments(double[] means, double[] curvatures, double ridge) {
    this(means, curvatures, ridge, new double[0], new double[0], new double[0]);
  }

  /** From the arrays one after another, as {@link #values} gives them. */
  static TrainingMoments of(
      double[] values, Architecture shape, double ridge, double[] hashedMeans) {
    int features = shape.features();
    int first = features + shape.weights();
    int second = Math.min(first + shape.weights(), values.length);
    return new TrainingMoments(
        Arrays.copyOf(values, features),
        Arrays.copyOfRange(values, features, first),
        ridge,
        Arrays.copyOfRange(values, first, second),
        Arrays.copyOfRange(values, second, values.length),
        hashedMeans);
  }

  double[] values() {
    return MathArrays.concatenate(means, curvatures, weightedMeans, interceptCurvatures);
  }
}
