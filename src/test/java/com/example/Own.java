package com.example;

import dev.stillpoint.MarginLoss;
import dev.stillpoint.UpdateRule;

/** Losses and rules as users might write them, rightly and wrongly. */
public final class Own {
  private Own() {}

  /** Declares all that a proof needs. */
  public interface Convex extends MarginLoss {
    @Override
    default boolean isConvex() {
      return true;
    }

    @Override
    default boolean isNonnegative() {
      return true;
    }

    @Override
    default double curvatureBound() {
      return 1;
    }
  }

  /** In the naive form, which overflows and rounds to 0. */
  public record Logistic() implements Convex {
    @Override
    public double value(double z, double y) {
      return Math.log(1 + Math.exp(-y * z));
    }

    @Override
    public double slope(double z, double y) {
      return -y / (1 + Math.exp(y * z));
    }

    @Override
    public boolean classifies() {
      return true;
    }

    @Override
    public double curvatureBound() {
      return 0.25;
    }

    @Override
    public double slopeBound() {
      return 1;
    }
  }

  /** Straight beyond its width. */
  public record Huber(double width) implements Convex {
    @Override
    public double value(double z, double y) {
      double r = Math.abs(z - y);
      return r <= width ? r * r / 2 : width * (r - width / 2);
    }

    @Override
    public double slope(double z, double y) {
      return Math.max(-width, Math.min(width, z - y));
    }

    @Override
    public double slopeBound() {
      return width;
    }
  }

  /** Convex, with a corner. */
  public record Quantile(double level) implements Convex {
    @Override
    public double value(double z, double y) {
      return slope(z, y) * (z - y);
    }

    @Override
    public double slope(double z, double y) {
      return z > y ? 1 - level : -level;
    }

    @Override
    public double curvatureBound() {
      return Double.POSITIVE_INFINITY;
    }

    @Override
    public double slopeBound() {
      return 1;
    }
  }

  /** Half of Poisson's deviance: so steep that it overflows at a margin as large as a label. */
  public record Counts() implements MarginLoss {
    @Override
    public double value(double z, double y) {
      return Math.exp(z) - y * z - (y > 0 ? y - y * Math.log(y) : 0);
    }

    @Override
    public double slope(double z, double y) {
      return Math.exp(z) - y;
    }
  }

  /** Cauchy's loss, which declares nothing. */
  public static class Bare implements MarginLoss {
    @Override
    public double value(double z, double y) {
      return new Cauchy().value(z, y);
    }

    @Override
    public double slope(double z, double y) {
      return new Cauchy().slope(z, y);
    }
  }

  /** Has a bound on its curvature, and none on its value. */
  public static class Bottomless extends Bare {
    @Override
    public double curvatureBound() {
      return 2;
    }
  }

  /** Says what is not so. */
  public static class FalselyConvex extends Bare {
    @Override
    public boolean isConvex() {
      return true;
    }
  }

  /** Says what is not so. */
  public static class FalselyGentle extends Bare {
    @Override
    public double slopeBound() {
      return 0.5;
    }
  }

  /** The squared loss times a factor, plus a constant. Its slope is right if onSlope is 1. */
  public record Squared(double factor, double constant, double onSlope) implements Convex {
    @Override
    public double value(double z, double y) {
      return factor * (z - y) * (z - y) / 2 + constant;
    }

    @Override
    public double slope(double z, double y) {
      return onSlope * factor * (z - y);
    }
  }

  /** Fails on a label that is neither the least nor the greatest, and so in a task. */
  public static class Picky extends Bare {
    @Override
    public double slope(double z, double y) {
      if (Math.abs(y) < 0.5) {
        throw new ArithmeticException("too small");
      }
      return super.slope(z, y);
    }
  }

  /** Polyak's heavy ball; with 0, plain steps. */
  public record Momentum(double decay) implements UpdateRule {
    @Override
    public void step(double[] x, double[] gradient, double stepSize, long step, double[][] memory) {
      for (int j = 0; j < x.length; j++) {
        memory[0][j] = decay * memory[0][j] + gradient[j];
        x[j] -= stepSize * memory[0][j];
      }
    }

    @Override
    public int memory() {
      return 1;
    }
  }

  /** As in the paper, where it needs the step's number. */
  public record Adam() implements UpdateRule {
    @Override
    public void step(double[] x, double[] gradient, double stepSize, long step, double[][] memory) {
      for (int j = 0; j < x.length; j++) {
        memory[0][j] = 0.9 * memory[0][j] + 0.1 * gradient[j];
        memory[1][j] = 0.999 * memory[1][j] + 0.001 * gradient[j] * gradient[j];
        double mean = memory[0][j] / (1 - Math.pow(0.9, step + 1.0));
        double square = memory[1][j] / (1 - Math.pow(0.999, step + 1.0));
        x[j] -= stepSize * mean / (Math.sqrt(square) + 1e-8);
      }
    }

    @Override
    public int memory() {
      return 2;
    }
  }

  /** Uses memory that it did not ask for. */
  public record Forgetful() implements UpdateRule {
    @Override
    public void step(double[] x, double[] gradient, double stepSize, long step, double[][] memory) {
      x[0] -= memory[0][0];
    }
  }

  /** Is neither a loss nor a rule, and must never be initialised. */
  public static final class Bystander {
    static {
      System.setProperty(Bystander.class.getName(), "initialised");
    }
  }
}
