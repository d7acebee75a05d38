package dev.stillpoint.math.objective;

/** Half the square of z - y up to the width, and linear beyond. */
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
  public double curvatureWeight(double z, double y, double slope) {
    return Math.abs(z - y) <= width ? 1 : width / Math.abs(z - y);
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
  public double slopeBound() {
    return width;
  }

  /**
   * If the width is small beside the labels, only a share of the rows lie in the quadratic part.
   */
  @Override
  public double typicalCurvature(double labelSize) {
    return Math.min(1, 2 * width / labelSize);
  }

  @Override
  public String toString() {
    return "huber:" + width;
  }
}
