package dev.stillpoint.optim.problem;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.Scaling;
import java.util.Arrays;

/**
 * Some features of a linear model.
 *
 * @param features ascending
 */
@SuppressWarnings("ArrayRecordComponent")
public record Selection(Architecture whole, int[] features) {
  /** The model that has only these. */
  public Architecture shape() {
    return Architecture.linear(whole.loss(), features.length, whole.margins(), whole.intercept());
  }

  /** Their part of the parameters, or of the weights alone. */
  public double[] of(double[] values) {
    int k = whole.margins();
    int tail = values.length - whole.weights();
    double[] part = new double[features.length * k + tail];
    for (int i = 0; i < features.length; i++) {
      System.arraycopy(values, features[i] * k, part, i * k, k);
    }
    System.arraycopy(values, whole.weights(), part, features.length * k, tail);
    return part;
  }

  /** Their limits; any other constraint as it is. */
  public Constraint of(Constraint constraint) {
    return constraint instanceof Constraint.Bounds bounds
        ? new Constraint.Bounds(of(bounds.lows()), of(bounds.highs()))
        : constraint;
  }

  /** Their part of a scaling without centres. */
  public Scaling of(Scaling scaling) {
    double[] factors = scaling.factors();
    return factors == null
        ? Scaling.none(shape())
        : Scaling.by(shape(), Arrays.stream(features).mapToDouble(j -> factors[j]).toArray());
  }

  /** All parameters, with 0 for those left out. */
  public double[] expand(double[] part) {
    int k = whole.margins();
    double[] x = new double[whole.size()];
    for (int i = 0; i < features.length; i++) {
      System.arraycopy(part, i * k, x, features[i] * k, k);
    }
    System.arraycopy(part, features.length * k, x, whole.weights(), whole.tailSize());
    return x;
  }
}
