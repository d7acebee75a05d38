package dev.stillpoint.training;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.optim.DataStatistics;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries parameters between the features as given and as the optimiser sees them.
 *
 * @param factors what each feature is multiplied by, or null to leave them be
 */
@SuppressWarnings("ArrayRecordComponent")
record Scaling(int margins, double @Nullable [] factors) {
  static Scaling none(Architecture architecture) {
    return new Scaling(architecture.margins(), null);
  }

  /** A constant feature is multiplied by 0, and so gets the coefficient 0. */
  static Scaling toUnitVariance(Architecture architecture, DataStatistics statistics) {
    double[] deviations = statistics.standardDeviations();
    return new Scaling(
        architecture.margins(), Arrays.stream(deviations).map(s -> s > 0 ? 1 / s : 0).toArray());
  }

  /** Multiplies a constant feature by 0, and leaves the others as they are. */
  static Scaling withoutConstants(Architecture architecture, DataStatistics statistics) {
    double[] varies = Arrays.stream(statistics.standardDeviations()).map(Math::signum).toArray();
    boolean all = Arrays.stream(varies).allMatch(factor -> factor == 1);
    return new Scaling(architecture.margins(), all ? null : varies);
  }

  double[] toOriginal(double[] x) {
    return map(x, (weight, factor) -> weight * factor);
  }

  double[] fromOriginal(double[] x) {
    return map(x, (weight, factor) -> factor == 0 ? 0 : weight / factor);
  }

  private double[] map(double[] x, DoubleBinaryOperator operator) {
    double[] mapped = x.clone();
    if (factors != null) {
      for (int i = 0; i < factors.length * margins; i++) {
        mapped[i] = operator.applyAsDouble(x[i], factors[i / margins]);
      }
    }
    return mapped;
  }
}
