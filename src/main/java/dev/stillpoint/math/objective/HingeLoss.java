package dev.stillpoint.math.objective;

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
  public Target target() {
    return Target.TWO_CLASSES;
  }

  @Override
  public double slopeBound() {
    return 1;
  }

  /** For any a in [0, 1], a (1 - y z) lies below the hinge. */
  @Override
  public double tangent(double z, double y, double slope) {
    return Math.abs(slope) * (1 - y * z);
  }

  @Override
  public Loss smoothed(double width) {
    return new SmoothHingeLoss(width);
  }

  /** As steep as the logistic loss, over half the distance. */
  @Override
  public double typicalCurvature(double labelSize) {
    return 0.25;
  }

  @Override
  public String toString() {
    return "hinge";
  }

  /** w ln(1 + exp((1 - y z) / w)), which falls to the hinge as the width w goes to 0. */
  private record SmoothHingeLoss(double width) implements ScalarLoss {
    private static final LogisticLoss LOGISTIC = new LogisticLoss();

    @Override
    public double value(double z, double y) {
      return width * LOGISTIC.value((z - y) / width, y);
    }

    @Override
    public double slope(double z, double y) {
      return LOGISTIC.slope((z - y) / width, y);
    }

    @Override
    public double curvature(double z, double y) {
      return LOGISTIC.curvature((z - y) / width, y) / width;
    }

    /**
     * Has heavier tails than the curvature, since one step can move a row to where the loss curves.
     */
    @Override
    public double curvatureWeight(double z, double y, double slope) {
      double distance = (z - y) / width;
      return 1 / (width * (4 + distance * distance * (1 + Math.abs(distance) / 4)));
    }

    @Override
    public Target target() {
      return Target.TWO_CLASSES;
    }

    @Override
    public double curvatureBound() {
      return 0.25 / width;
    }

    @Override
    public double slopeBound() {
      return 1;
    }

    @Override
    public String toString() {
      return "smooth-hinge:" + width;
    }
  }
}
