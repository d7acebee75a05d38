package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Penalty;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries parameters between the data as given and as the optimiser sees it, where feature j is
 * {@code factors[j]} times its value minus {@code centres[j]}. The loss is the same in both.
 *
 * @param factors null to leave the features be
 * @param centres null to subtract nothing; only for a network with biases
 * @param outputScale what a network's outputs are multiplied by
 */
@SuppressWarnings("ArrayRecordComponent")
public record Scaling(
    Architecture shape,
    double @Nullable [] factors,
    double @Nullable [] centres,
    double outputScale) {

  public static Scaling none(Architecture shape) {
    return new Scaling(shape, null, null, 1);
  }

  /** A constant feature is multiplied by 0, and so gets the coefficient 0. */
  public static Scaling toUnitVariance(Architecture shape, DataStatistics statistics) {
    double[] deviations = statistics.standardDeviations();
    return new Scaling(
        shape, Arrays.stream(deviations).map(s -> s > 0 ? 1 / s : 0).toArray(), null, 1);
  }

  /** Multiplies a constant feature by 0, and leaves the others as they are. */
  public static Scaling withoutConstants(Architecture shape, DataStatistics statistics) {
    double[] varies = Arrays.stream(statistics.standardDeviations()).map(Math::signum).toArray();
    boolean all = Arrays.stream(varies).allMatch(factor -> factor == 1);
    return new Scaling(shape, all ? null : varies, null, 1);
  }

  public double[] toOriginal(double[] x) {
    double[] mapped = x.clone();
    shiftBiases(-1, mapped);
    scale(mapped, (weight, factor) -> weight * factor);
    return mapped;
  }

  public double[] fromOriginal(double[] x) {
    double[] mapped = x.clone();
    scale(mapped, (weight, factor) -> factor == 0 ? 0 : weight / factor);
    shiftBiases(1, mapped);
    return mapped;
  }

  /** A smooth penalty on the original weights, as one on the scaled ones. */
  public Penalty carry(Penalty penalty) {
    if (factors == null || penalty.smoothness() == 0) {
      return penalty;
    }
    double[] units = Starts.constant(shape, 1);
    scale(units, (weight, factor) -> weight * factor);
    return new Penalty(penalty.l2(), 0, penalty.nonconvex(), Arrays.copyOf(units, shape.weights()));
  }

  private void shiftBiases(int sign, double[] x) {
    int k = shape.margins();
    for (int j = 0; centres != null && j < centres.length; j++) {
      Vectors.axpy(sign * centres[j], x, j * k, x, shape.weights(), k);
    }
  }

  private void scale(double[] x, DoubleBinaryOperator operator) {
    int k = shape.margins();
    for (int i = 0; factors != null && i < factors.length * k; i++) {
      x[i] = operator.applyAsDouble(x[i], factors[i / k]);
    }
    if (outputScale != 1) {
      int last = shape.hidden().size();
      for (int i = shape.firstWeight(last); i < shape.weights(); i++) {
        x[i] = operator.applyAsDouble(x[i], outputScale);
      }
      for (int i = shape.firstBias(last); i < x.length; i++) {
        x[i] = operator.applyAsDouble(x[i], outputScale);
      }
    }
  }
}
