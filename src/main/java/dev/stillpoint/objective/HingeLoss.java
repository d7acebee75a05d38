package dev.stillpoint.objective;

/** max(0, 1 - y z), with the subgradient 0 at the corner. */
record HingeLoss() implements ScalarLoss {
  @Override
  public double value(double z, double y) {
    return Math.max(0, 1 - y * z);
  }

  @Override
  public double slope(double z, double y) {
    return y * z < 1 ? -y : 0;
  }

  @Override
  public double curvature(double z, double y) {
    return 0;
  }

  @Override
  public double stiffness(double z, double y, double slope) {
    return 0;
  }
}
