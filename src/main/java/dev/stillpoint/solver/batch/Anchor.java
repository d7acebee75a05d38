package dev.stillpoint.solver.batch;

import dev.stillpoint.objective.Loss;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.parallel.question.AnchorPass;
import dev.stillpoint.problem.Problem;
import java.util.function.IntToDoubleFunction;

/**
 * A point with its exact pass.
 *
 * @param objective f under the loss that the steps follow, which for the hinge is smoothed
 * @param exactObjective f
 * @param gradient of the smooth part of the first
 */
@SuppressWarnings("ArrayRecordComponent")
record Anchor(
    double[] point,
    Loss loss,
    AnchorPass.Answer pass,
    double objective,
    double exactObjective,
    double[] gradient) {
  /** Values of f closer than this, relatively, cannot be told apart. */
  static final double ROUNDING = 1e-13;

  static Inquiry<Anchor> at(Problem problem, double[] point, Loss loss, AnchorPass.Detail detail) {
    return problem
        .data()
        .ask(new AnchorPass(point, loss, detail))
        .map(
            pass -> {
              double penalty = problem.objective(point, 0);
              return new Anchor(
                  point,
                  loss,
                  pass,
                  pass.loss() + penalty,
                  pass.exactLoss() + penalty,
                  problem.gradient(point, pass.gradient()));
            });
  }

  /** Whether one value of f is above another by more than rounding. */
  static boolean exceeds(double one, double other) {
    return !(one <= other * (1 + ROUNDING));
  }

  /** The part of the gap that is due to smoothing the hinge. */
  double smoothingGap() {
    return pass.exactLoss() - pass.support();
  }

  /** What must vanish at the optimum: the gradient, or its mapping in the given metric. */
  double[] residual(Problem problem, IntToDoubleFunction metric) {
    return problem.prox().mapping(point, gradient, 1, metric);
  }
}
