package dev.stillpoint.optim;

import dev.stillpoint.objective.Loss;

/**
 * An anchor of {@link Svrg} with its point.
 *
 * @param objective f under the loss that the steps follow, which for the hinge is smoothed
 * @param exactObjective f
 * @param gradient of the smooth part of the first
 */
@SuppressWarnings("ArrayRecordComponent")
record Visit(
    double[] point, Anchor anchor, double objective, double exactObjective, double[] gradient) {
  static Visit at(Problem problem, double[] point, Loss loss, Anchor.Detail detail) {
    Anchor anchor = problem.data().anchor(point, loss, detail);
    Anchor.Totals totals = anchor.totals();
    double penalty = problem.objective(point, 0);
    return new Visit(
        point,
        anchor,
        totals.loss() + penalty,
        totals.exactLoss() + penalty,
        problem.gradient(point, totals.gradient()));
  }

  /** The part of the gap that is due to smoothing the hinge. */
  double smoothingGap() {
    return anchor.totals().exactLoss() - anchor.totals().support();
  }
}
