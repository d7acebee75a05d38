package dev.stillpoint.objective;

/** Half the square of z - y up to the width, and linear beyond; squared loss at infinite width. */
record HuberLoss(double width) implements ScalarLoss {
  @Override
  public double value(double z, double y) {
    double error = Math.abs(z - y);
    return error <= width ? 0.5 * error * error : width * (error - 0.5 * width);
  }

  @Override
  public double slope(double z, double y) {
    return Math.max(-width, Math.min(width, z - y));
  }

  @Override
  public double curvature(double z, double y) {
    return Math.abs(z - y) <= width ? 1 : 0;
  }

  /** The curvature of the tightest parabola that lies above the loss. */
  @Override
  public double stiffness(double z, double y, double slope) {
    return Math.abs(z - y) <= width ? 1 : width / Math.abs(z - y);
  }
}
