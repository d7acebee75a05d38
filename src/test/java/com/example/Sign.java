package com.example;

import dev.stillpoint.UpdateRule;

/** Steps by the sign of a running mean of the gradient. */
public record Sign() implements UpdateRule {
  @Override
  public void step(double[] x, double[] gradient, double stepSize, long step, double[][] memory) {
    double[] mean = memory[0];
    for (int j = 0; j < x.length; j++) {
      mean[j] = 0.9 * mean[j] + 0.1 * gradient[j];
      x[j] -= stepSize * Math.signum(mean[j]);
    }
  }

  @Override
  public int memory() {
    return 1;
  }
}
