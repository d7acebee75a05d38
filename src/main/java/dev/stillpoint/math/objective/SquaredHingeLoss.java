package dev.stillpoint.math.objective;

/** The square of max(0, 1 - y z). */
record SquaredHingeLoss() implements ScalarLoss {
  @Override
  public double value(double z, double y) {
    double shortfall = Math.max(0, 1 - y * z);
    return shortfall * shortfall;
  }

  @Override
  public double slope(double z, double y) {
    return -2 * y * Math.max(0, 1 - y * z);
  }

  @Override
  public double curvature(double z, double y) {
    return y * z < 1 ? 2 : 0;
  }

  @Override
  public double curvatureWeight(double z, double y, double slope) {
    double clearance = 10 * Math.max(0, y * z - 1);
    return 2 / (1 + clearance * clearance);
  }

  @Override
  public Target target() {
    return Target.TWO_CLASSES;
  }

  @Override
  public double curvatureBound() {
    return 2;
  }

  @Override
  public String toString() {
    return "squared-hinge";
  }
}
