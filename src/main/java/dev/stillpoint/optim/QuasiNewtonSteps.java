package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Loss;

/**
 * The steps of an epoch whose batch is all the rows. Free of noise, each step can learn from those
 * before it: this is L-BFGS, on top of the preconditioner. Each is an exact pass, too.
 */
final class QuasiNewtonSteps {
  /** The epoch ends once the squared gradient has fallen to this share. */
  private static final double ENOUGH = 1e-2;

  /** A step is long enough once f falls along it at less than this share of its first rate. */
  private static final double FLATTENED = 0.9;

  /** Sees the points between an epoch's anchor and the next. */
  @FunctionalInterface
  interface Witness {
    /** Returns whether the epoch should go on. */
    boolean reached(Visit visit, int taken, double decrement);
  }

  private final Problem problem;
  private final Loss loss;
  private final Preconditioner preconditioner;
  private final int steps;
  private Visit here;
  private int taken;

  QuasiNewtonSteps(
      Problem problem, Loss loss, Preconditioner preconditioner, Visit anchor, int steps) {
    this.problem = problem;
    this.loss = loss;
    this.preconditioner = preconditioner;
    this.steps = steps;
    here = anchor;
  }

  /** The gradients that {@link #run} has asked for, the next anchor's included. */
  int taken() {
    return Math.max(1, taken);
  }

  /**
   * Returns the next anchor, which is not yet among the secants.
   *
   * @param secants with the anchor as their latest point
   * @param boldness at 1, a step may end where f rises half as fast as it first fell
   */
  double[] run(Secants secants, double boldness, Witness witness) {
    double before = preconditioner.squaredLength(here.gradient());
    double enough = ENOUGH * before;
    double[] step = secants.newtonStep(preconditioner);
    while (true) {
      int takenBefore = taken;
      if (!search(step, 0.5 * boldness) || taken == steps) {
        return here.point();
      }
      double now = preconditioner.squaredLength(here.gradient());
      boolean trusted = taken == takenBefore + 1 && boldness == 1 && now < before;
      if ((!trusted && now <= enough) || !witness.reached(here, taken, now / 2)) {
        return here.point();
      }
      secants.add(here.point(), here.gradient());
      step = secants.newtonStep(preconditioner);
      if (trusted && (now * now / before <= enough || taken + 1 == steps)) {
        // The anchor pass will judge this step, so it needs no pass of its own.
        taken++;
        return Vectors.plus(here.point(), -1, step);
      }
      before = now;
    }
  }

  /** Moves against a step, judging mainly by slopes, which convexity allows. False if it cannot. */
  private boolean search(double[] step, double overshoot) {
    Visit from = here;
    double firstSlope = -Vectors.dot(step, from.gradient(), step.length);
    double low = 0;
    double lowSlope = firstSlope;
    double high = Double.POSITIVE_INFINITY;
    double highSlope = Double.POSITIVE_INFINITY;
    double length = 1;
    while (firstSlope < 0 && taken < steps) {
      double[] point = Vectors.plus(from.point(), -length, step);
      Visit trial = Visit.at(problem, point, loss, Anchor.Detail.NONE);
      taken++;
      double slope = -Vectors.dot(step, trial.gradient(), step.length);
      boolean rose = slope > 0 && Pace.exceeds(trial.objective(), from.objective());
      if (slope <= -overshoot * firstSlope && !rose) {
        here = trial;
        if (slope >= FLATTENED * firstSlope) {
          return true;
        }
        low = length;
        lowSlope = slope;
      } else {
        high = length;
        highSlope = Double.isNaN(slope) ? Double.POSITIVE_INFINITY : slope;
      }
      double share = Math.max(0.1, Math.min(0.9, lowSlope / (lowSlope - highSlope)));
      length = Double.isInfinite(high) ? 4 * length : low + share * (high - low);
    }
    return false;
  }
}
