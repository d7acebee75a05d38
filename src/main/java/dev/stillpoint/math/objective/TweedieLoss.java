package dev.stillpoint.math.objective;

import org.apache.commons.math3.special.Gamma;

/**
 * Half the deviance of a label y whose mean is exp(z) and whose variance goes with the mean to a
 * power p: 1 is Poisson, 2 is gamma, and between them lie sums of a Poisson number of gamma
 * amounts.
 *
 * <p>With r = z - ln y it is y^(2 - p) times the integral from 0 to r of exp((2 - p) t) - exp((1 -
 * p) t). That form keeps its digits however large y is.
 */
record TweedieLoss(double power) implements Family {
  /** Below this, exp(t) - 1 - t would lose digits and its series does not. */
  private static final double SMALL = 0.01;

  /** A Newton step goes at most this many times as far as the row's own minimum. */
  private static final double OVERSHOOT = 4;

  @Override
  public double value(double z, double y) {
    if (y == 0) {
      return exp(2 - power, z) / (2 - power);
    }
    double log = Math.log(y);
    return (power == 1 ? y : exp(2 - power, log))
        * (expRemainder(2 - power, z - log) - expRemainder(1 - power, z - log));
  }

  @Override
  public double slope(double z, double y) {
    return exp(2 - power, z) - labelTerm(z, y);
  }

  @Override
  public double curvature(double z, double y) {
    return (2 - power) * exp(2 - power, z) + (power - 1) * labelTerm(z, y);
  }

  /** Raised where the loss is nearly linear, so that a Newton step does not overshoot too far. */
  @Override
  public double curvatureWeight(double z, double y, double slope) {
    double meanTerm = exp(2 - power, z);
    double curvature = meanTerm - (power - 1) * slope;
    boolean flat = y > 0 && Math.abs(slope) > OVERSHOOT * curvature;
    return flat ? Math.max(curvature, slope / (OVERSHOOT * (z - Math.log(y)))) : curvature;
  }

  private double labelTerm(double z, double y) {
    return y == 0 ? 0 : y * exp(1 - power, z);
  }

  private static double exp(double rate, double z) {
    return rate == 0 ? 1 : Math.exp(rate * z);
  }

  /** (exp(t) - 1 - t) / rate, for t = rate r. */
  private static double expRemainder(double rate, double r) {
    double t = rate * r;
    return Math.abs(t) < SMALL
        ? r
            * t
            * (1.0 / 2
                + t * (1.0 / 6 + t * (1.0 / 24 + t * (1.0 / 120 + t * (1.0 / 720 + t / 5040)))))
        : (Math.exp(t) - 1 - t) / rate;
  }

  @Override
  public double mean(double z) {
    return Math.exp(z);
  }

  @Override
  public double link(double mean) {
    return Math.log(mean);
  }

  @Override
  public double residualWeight(double z) {
    return exp(1 - power, z);
  }

  @Override
  public double information(double z) {
    return exp(2 - power, z);
  }

  @Override
  public boolean hasDispersion() {
    return power > 1;
  }

  @Override
  public double saturated(double y, double dispersion) {
    if (power == 1) {
      return y == 0 ? 0 : y * Math.log(y) - y - Gamma.logGamma(y + 1);
    }
    double shape = 1 / dispersion;
    return power == 2
        ? shape * Math.log(shape) - shape - Gamma.logGamma(shape) - Math.log(y)
        : Double.NaN;
  }

  @Override
  public Target target() {
    return Target.NUMBER;
  }

  @Override
  public Range range() {
    return power == 2 ? Range.ABOVE_ZERO : Range.FROM_ZERO;
  }

  @Override
  public boolean hasLogLink() {
    return true;
  }

  @Override
  public double typicalCurvature(double labelSize) {
    return Math.pow(labelSize, 2 - power);
  }

  @Override
  public String toString() {
    return power == 1 ? "poisson" : power == 2 ? "gamma" : "tweedie:" + power;
  }
}
