package com.example;

import dev.stillpoint.MarginLoss;

/** ln(1 + r^2) for r = (z - y) / width. It is not convex. */
public record Cauchy(double width) implements MarginLoss {
  public Cauchy() {
    this(1);
  }

  @Override
  public double value(double z, double y) {
    double r = (z - y) / width;
    return Math.log1p(r * r);
  }

  @Override
  public double slope(double z, double y) {
    double r = (z - y) / width;
    return 2 * r / (1 + r * r) / width;
  }

  @Override
  public boolean isNonnegative() {
    return true;
  }

  @Override
  public double curvatureBound() {
    return 2 / (width * width);
  }

  @Override
  public double slopeBound() {
    return 1 / width;
  }
}
