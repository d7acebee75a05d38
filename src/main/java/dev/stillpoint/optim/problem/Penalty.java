package dev.stillpoint.optim.problem;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.rounds.Scaling;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sum over the weights of (l2 / 2) w^2 + nonconvex w^2 / (1 + w^2) + l1 |w|. The first two
 * terms are its smooth part. Every method covers the first {@code weights} entries of x.
 *
 * @param units what each entry of x is multiplied by to give w, or null if x is w; only without L1
 * @param prior a further smooth term, on x itself
 */
@SuppressWarnings("ArrayRecordComponent")
public record Penalty(
    double l2, double l1, double nonconvex, double @Nullable [] units, @Nullable Prior prior)
    implements Serializable {
  public static final Penalty NONE = new Penalty(0, 0, 0);

  /**
   * The sum over the weights of (strength / 2) (x - centre)^2, plus any term that holds the
   * intercepts. Every strength is above 0.
   */
  public record Prior(double[] centres, double[] strengths, @Nullable InterceptPrior intercepts)
      implements Serializable {
    public void addHessianProduct(double[] direction, double[] product) {
      for (int j = 0; j < strengths.length; j++) {
        product[j] += strengths[j] * direction[j];
      }
      if (intercepts != null) {
        intercepts.addHessianProduct(direction, product);
      }
    }
  }

  public Penalty(double l2, double l1, double nonconvex) {
    this(l2, l1, nonconvex, null, null);
  }

  public Penalty with(@Nullable Prior other) {
    return new Penalty(l2, l1, nonconvex, units, other);
  }

  /** Whether every weight has a {@link #ridge} above 0. */
  public boolean hasRidge() {
    return l2 > 0 || prior != null;
  }

  /** The second derivative of L2 and the prior in a linear model's weight. */
  public double ridge(int j) {
    return prior == null ? l2 : l2 + prior.strengths[j];
  }

  /** Where L2 and the prior together are least, if there is a ridge. */
  public double centre(int j) {
    return prior == null ? 0 : prior.centres[j] * prior.strengths[j] / ridge(j);
  }

  /** The prior's term on the intercepts; null if they are free. */
  public @Nullable InterceptPrior intercepts() {
    return prior == null ? null : prior.intercepts;
  }

  public boolean isConvex() {
    return nonconvex == 0;
  }

  /** The whole penalty, L1 included. */
  public double value(double[] x, int weights) {
    double[] w = inUnits(x);
    double sum = l2 == 0 ? 0 : 0.5 * l2 * Vectors.dot(w, w, weights);
    for (int j = 0; (l1 > 0 || nonconvex > 0) && j < weights; j++) {
      sum +=
          l1 * Math.abs(w[j]) + (nonconvex == 0 ? 0 : nonconvex * w[j] * w[j] / (1 + w[j] * w[j]));
    }
    for (int j = 0; prior != null && j < weights; j++) {
      sum += 0.5 * prior.strengths[j] * (x[j] - prior.centres[j]) * (x[j] - prior.centres[j]);
    }
    InterceptPrior held = intercepts();
    return held == null ? sum : sum + held.value(x);
  }

  /** Adds the gradient of the smooth part. */
  public void addGradient(double[] x, int weights, double[] gradient) {
    if (l2 > 0 && units == null) {
      Vectors.axpy(l2, x, 0, gradient, 0, weights);
    }
    for (int j = 0; prior != null && j < weights; j++) {
      gradient[j] += prior.strengths[j] * (x[j] - prior.centres[j]);
    }
    InterceptPrior held = intercepts();
    if (held != null) {
      held.addGradient(x, gradient);
    }
    for (int j = 0; units != null && j < weights; j++) {
      gradient[j] += l2 * units[j] * units[j] * x[j];
    }
    for (int j = 0; nonconvex > 0 && j < weights; j++) {
      double w = unit(j) * x[j];
      double spread = 1 + w * w;
      gradient[j] += 2 * nonconvex * w / (spread * spread) * unit(j);
    }
  }

  /** Adds the product of the smooth part's Hessian with a direction. */
  public void addHessianProduct(double[] x, int weights, double[] direction, double[] product) {
    for (int j = 0; j < weights; j++) {
      double unitSquare = unit(j) * unit(j);
      double square = unitSquare * x[j] * x[j];
      double spread = 1 + square;
      product[j] +=
          (l2 + 2 * nonconvex * (1 - 3 * square) / (spread * spread * spread))
              * unitSquare
              * direction[j];
    }
    if (prior != null) {
      prior.addHessianProduct(direction, product);
    }
  }

  /** L_r, the smoothness constant of the smooth part in the weights. */
  public double smoothness() {
    double largest = units == null ? 1 : Arrays.stream(units).max().orElse(1);
    return (l2 + 2 * nonconvex) * largest * largest
        + (prior == null ? 0 : Arrays.stream(prior.strengths).max().orElse(0));
  }

  /** This smooth penalty on the original weights, as one on the scaled ones. */
  public Penalty under(Scaling scaling) {
    return scaling.factors() == null || smoothness() == 0
        ? this
        : new Penalty(l2, 0, nonconvex, scaling.units(), prior);
  }

  public Penalty smoothPart() {
    return new Penalty(l2, 0, nonconvex, units, prior);
  }

  private double unit(int j) {
    return units == null ? 1 : units[j];
  }

  private double[] inUnits(double[] x) {
    if (units == null) {
      return x;
    }
    double[] w = new double[units.length];
    Arrays.setAll(w, j -> unit(j) * x[j]);
    return w;
  }
}
