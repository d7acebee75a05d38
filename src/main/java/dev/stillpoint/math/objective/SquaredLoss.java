package dev.stillpoint.math.objective;

/** (z - y)^2 / 2. */
record SquaredLoss() implements Family {
  @Override
  public double value(double z, double y) {
    return 0.5 * (z - y) * (z - y);
  }

  @Override
  public double slope(double z, double y) {
    return z - y;
  }

  @Override
  public double curvature(double z, double y) {
    return 1;
  }

  @Override
  public double mean(double z) {
    return z;
  }

  @Override
  public double link(double mean) {
    return mean;
  }

  @Override
  public double information(double z) {
    return 1;
  }

  @Override
  public boolean hasDispersion() {
    return true;
  }

  @Override
  public double saturated(double y, double dispersion) {
    return -0.5 * Math.log(2 * Math.PI * dispersion);
  }

  @Override
  public Target target() {
    return Target.NUMBER;
  }

  @Override
  public double curvatureBound() {
    return 1;
  }

  @Override
  public boolean isQuadratic() {
    return true;
  }

  @Override
  public String toString() {
    return "squared";
  }
}
