package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;

/** Armijo's rule: halves a step until f falls by half of what its gradient promises. */
final class Backtracking {
  /** Values of f closer than this, relatively, are told apart by their gradients. */
  private static final double ROUNDING = 1e-13;

  private static final int MOST_HALVINGS = 200;

  private Backtracking() {}

  /** The first of size, size / 2, ... that is accepted from x, with the pass at x given. */
  static double search(Problem problem, double[] x, Pass here, double size) {
    double[] gradient = problem.gradient(x, here.gradient());
    double value = smoothPart(problem, x, here);
    double trial = size;
    for (int halving = 0; halving < MOST_HALVINGS; halving++, trial /= 2) {
      double[] next = x.clone();
      Vectors.axpy(-trial, gradient, next);
      problem.prox().apply(next, trial);
      double[] move = Vectors.plus(next, -1, x);
      Pass there = problem.data().pass(next);
      double change = smoothPart(problem, next, there) - value;
      if (Math.abs(change) <= ROUNDING * value) {
        double[] nextGradient = problem.gradient(next, there.gradient());
        change = 0.5 * (Vectors.dot(gradient, move) + Vectors.dot(nextGradient, move));
      }
      if (change <= Vectors.dot(gradient, move) + Vectors.dot(move, move) / (2 * trial)) {
        break;
      }
    }
    return trial;
  }

  private static double smoothPart(Problem problem, double[] x, Pass pass) {
    return pass.loss() + problem.penalty().smoothPart().value(x, problem.architecture().weights());
  }
}
