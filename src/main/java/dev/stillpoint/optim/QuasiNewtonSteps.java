package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.optim.Anchor.Epoch;

/**
 * The steps of an epoch whose batch is all the rows. Free of noise, each step can learn from those
 * before it: this is L-BFGS, on top of the preconditioner.
 */
final class QuasiNewtonSteps {
  /** The epoch ends once the squared gradient has fallen to this share. */
  private static final double ENOUGH = 1e-2;

  /** A step is long enough once f falls along it at less than this share of its first rate. */
  private static final double FLATTENED = 0.9;

  private final Problem problem;
  private final Preconditioner preconditioner;
  private final Anchor anchor;
  private final Epoch epoch;
  private final Lane lane;
  private double[] point;
  private double[] gradient;
  private int taken;

  QuasiNewtonSteps(Problem problem, Preconditioner preconditioner, Visit visit, Epoch epoch) {
    this.problem = problem;
    this.preconditioner = preconditioner;
    this.epoch = epoch;
    anchor = visit.anchor();
    point = visit.point();
    gradient = visit.gradient();
    lane = new Lane(0, new double[point.length]);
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
   * @param toGo the share of the squared gradient at which the run would have met its target
   */
  double[] run(Secants secants, double boldness, double toGo) {
    double first = preconditioner.squaredLength(gradient);
    double enough = Math.max(ENOUGH, toGo) * first;
    double before = first;
    double[] step = secants.newtonStep(preconditioner);
    while (true) {
      int takenBefore = taken;
      if (!search(step, 0.5 * boldness) || taken == epoch.steps()) {
        return point;
      }
      double now = preconditioner.squaredLength(gradient);
      if (now <= toGo * first) {
        return point;
      }
      boolean trusted = taken == takenBefore + 1 && boldness == 1 && now < before;
      if (!trusted && now <= enough) {
        return point;
      }
      secants.add(point, gradient);
      step = secants.newtonStep(preconditioner);
      if (trusted && (now * now / before <= enough || taken + 1 == epoch.steps())) {
        // The anchor pass will judge this step, so it needs no pass of its own.
        taken++;
        return Vectors.difference(point, step);
      }
      before = now;
    }
  }

  /** Moves against a step, judging by slopes alone, which convexity allows. False if it cannot. */
  private boolean search(double[] step, double overshoot) {
    double[] from = point;
    double firstSlope = -Vectors.dot(step, gradient);
    double low = 0;
    double lowSlope = firstSlope;
    double high = Double.POSITIVE_INFINITY;
    double highSlope = Double.POSITIVE_INFINITY;
    double length = 1;
    while (firstSlope < 0 && taken < epoch.steps()) {
      double slope = slopeAt(from, step, length);
      if (slope <= -overshoot * firstSlope) {
        point = lane.point.clone();
        gradient = lane.gradient.clone();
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

  private double slopeAt(double[] from, double[] step, double length) {
    System.arraycopy(from, 0, lane.point, 0, from.length);
    Vectors.axpy(-length, step, lane.point);
    System.arraycopy(anchor.totals().gradient(), 0, lane.gradient, 0, from.length);
    anchor.correction(epoch, 0, 0, lane);
    problem.penalty().addGradient(lane.point, problem.architecture().weights(), lane.gradient);
    taken++;
    return -Vectors.dot(step, lane.gradient);
  }
}
