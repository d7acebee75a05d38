package dev.stillpoint.math.objective;

import dev.stillpoint.math.linalg.Vectors;

/** ln(1 + exp(-y z)), for y in {-1, +1}. */
record LogisticLoss() implements Family {
  /** Factors of at most 2 each: this many cannot overflow. */
  private static final int LONGEST_PRODUCT = 512;

  @Override
  public double value(double z, double y) {
    // exp sees no positive argument, so it cannot overflow.
    return Math.max(-y * z, 0) + Math.log1p(Math.exp(-Math.abs(z)));
  }

  @Override
  public double slope(double z, double y) {
    return -y / (1 + Math.exp(y * z));
  }

  @Override
  public double curvature(double z, double y) {
    double e = Math.exp(-Math.abs(z));
    return e / ((1 + e) * (1 + e));
  }

  @Override
  public double curvatureWeight(double z, double y, double slope) {
    // The loss of a confidently wrong row is flat, but steps will move it to where the loss
    // curves. A higher floor would let one outlier, whose slope cannot change, slow every proof.
    double error = Math.abs(slope);
    return error * Math.max(1 - error, 1e-6);
  }

  /**
   * One exponential a row, and one logarithm for each run of equal factors: a sum of ln(1 + e) is
   * the logarithm of a product, kept as its excess over 1 so that small terms lose no digits.
   */
  @Override
  public double slopes(
      int count, double[] outputs, double[] labels, double[] factors, double[] slopes) {
    double sum = 0;
    int i = 0;
    while (i < count) {
      double factor = factors[i];
      int end = Math.min(count, i + LONGEST_PRODUCT);
      double linear = 0;
      double excess = 0;
      do {
        double margin = labels[i] * outputs[i];
        double e = Math.exp(-Math.abs(margin));
        linear += 0.5 * (Math.abs(margin) - margin);
        excess += e + excess * e;
        // 1 on the wrong side and e on the right one, without a branch to mispredict.
        slopes[i] = -labels[i] * Math.max(e, Math.copySign(1.0, -margin)) / (1 + e);
        i++;
      } while (i < end && factors[i] == factor);
      sum += factor * (linear + Math.log1p(excess));
    }
    return sum;
  }

  @Override
  public void derivatives(
      int count, double[] z, double[] y, double[] values, double[] slopes, double[] curvatures) {
    int done = Vectors.SIMD ? SimdLogistic.derivatives(count, z, y, values, slopes, curvatures) : 0;
    for (int i = done; i < count; i++) {
      double e = Math.exp(-Math.abs(z[i]));
      values[i] = Math.max(-y[i] * z[i], 0) + Math.log1p(e);
      slopes[i] = -y[i] * (y[i] * z[i] < 0 ? 1 : e) / (1 + e);
      curvatures[i] = e / ((1 + e) * (1 + e));
    }
  }

  @Override
  public double mean(double z) {
    return 1 / (1 + Math.exp(-z));
  }

  @Override
  public double link(double mean) {
    return Math.log(mean / (1 - mean));
  }

  @Override
  public double response(double y) {
    return (y + 1) / 2;
  }

  @Override
  public double information(double z) {
    return curvature(z, 1);
  }

  @Override
  public boolean hasDispersion() {
    return false;
  }

  @Override
  public double saturated(double y, double dispersion) {
    return 0;
  }

  @Override
  public Target target() {
    return Target.TWO_CLASSES;
  }

  @Override
  public double curvatureBound() {
    return 0.25;
  }

  @Override
  public double slopeBound() {
    return 1;
  }

  @Override
  public boolean isProbabilistic() {
    return true;
  }

  @Override
  public String toString() {
    return "logistic";
  }
}
