package dev.stillpoint.objective;

import dev.stillpoint.linalg.Vectors;
import java.io.Serializable;

/**
 * The sum over the weights of (l2 / 2) x^2 + nonconvex x^2 / (1 + x^2) + l1 |x|. The first two
 * terms are its smooth part. Every method covers the first {@code weights} entries of x.
 */
public record Penalty(double l2, double l1, double nonconvex) implements Serializable {
  public static final Penalty NONE = new Penalty(0, 0, 0);

  public boolean isConvex() {
    return nonconvex == 0;
  }

  /** The whole penalty, L1 included. */
  public double value(double[] x, int weights) {
    double sum = l2 == 0 ? 0 : 0.5 * l2 * Vectors.dot(x, 0, x, 0, weights);
    for (int j = 0; (l1 > 0 || nonconvex > 0) && j < weights; j++) {
      sum += l1 * Math.abs(x[j]) + nonconvex * x[j] * x[j] / (1 + x[j] * x[j]);
    }
    return sum;
  }

  /** Adds the gradient of the smooth part. */
  public void addGradient(double[] x, int weights, double[] gradient) {
    if (l2 > 0) {
      Vectors.axpy(l2, x, 0, gradient, 0, weights);
    }
    for (int j = 0; nonconvex > 0 && j < weights; j++) {
      double bulk = 1 + x[j] * x[j];
      gradient[j] += 2 * nonconvex * x[j] / (bulk * bulk);
    }
  }

  /** Adds the product of the smooth part's Hessian with a direction. */
  public void addHessianProduct(double[] x, int weights, double[] direction, double[] product) {
    for (int j = 0; j < weights; j++) {
      double square = x[j] * x[j];
      double bulk = 1 + square;
      product[j] += (l2 + 2 * nonconvex * (1 - 3 * square) / (bulk * bulk * bulk)) * direction[j];
    }
  }

  /** L_r, the smoothness constant of the smooth part. */
  public double smoothness() {
    return l2 + 2 * nonconvex;
  }

  public Penalty smoothPart() {
    return new Penalty(l2, 0, nonconvex);
  }
}
