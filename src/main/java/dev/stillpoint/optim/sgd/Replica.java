package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.BestPoint;
import dev.stillpoint.optim.solver.Observer;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.Pass;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One independent run within an {@link Sgd}: its point, its log and its end. */
public final class Replica {
  final int number;
  final Weights weights;
  final StationarityLog log;
  final Ending ending;

  /** The size of the next step. */
  double stepSize;

  /** The share that clipping has cut off the gradient in the buffer. */
  double clipped;

  /** Read only while the step after it is measured, so it is no part of the saved state. */
  @Nullable FullStep lastFullStep;

  private final Problem problem;
  private final SgdSettings settings;

  /**
   * The fields of the same names, here and in the log and the ending; memory is the step rule's.
   */
  public record State(
      Weights.State weights,
      List<double[]> memory,
      StationarityLog.BatchEstimates estimates,
      BestPoint lowest,
      BestPoint validated,
      @Nullable Result result,
      double stepSize,
      double startObjective,
      @Nullable Pass here) {}

  Replica(Problem problem, SgdSettings settings, int number, double[] start) {
    this.problem = problem;
    this.settings = settings;
    this.number = number;
    weights = settings.rule().start(problem, number, problem.feasible(start));
    log = new StationarityLog(problem, settings, weights, number == 0);
    ending = new Ending(problem, settings);
    stepSize = settings.stepSizes().at(0, settings.steps());
  }

  /** Puts the full gradient into the buffer, and searches for the step size if that is the rule. */
  Inquiry<FullStep> takeFullGradient() {
    double[] x = weights.point();
    boolean search = settings.stepSizes().schedule() == Schedule.BACKTRACKING;
    return (log.here == null ? problem.pass(x) : Inquiry.of(log.here))
        .then(
            pass -> {
              weights.buffer.begin(true);
              System.arraycopy(pass.gradient(), 0, weights.buffer.gradient, 0, x.length);
              return FullStep.from(problem, x, pass, stepSize, search);
            })
        .map(
            found -> {
              stepSize = found.size();
              lastFullStep = found;
              return found;
            });
  }

  /** Puts the mean of the gradients of a round's local steps into the buffer. */
  Inquiry<Boolean> takeLocalSteps(long round, @Nullable RescaledStep rescaled) {
    double[] x = weights.point();
    Penalty penalty = problem.penalty();
    var steps =
        new LocalSteps(
            x,
            number,
            round,
            stepSize,
            penalty.l2(),
            penalty.nonconvex(),
            Objects.requireNonNullElse(penalty.units(), new double[0]),
            settings.clip(),
            rescaled == null ? RescaledStep.Coordinates.AS_GIVEN : rescaled.coordinates());
    return problem
        .data()
        .ask(steps)
        .map(
            found -> {
              problem.data().countRows(found.rows());
              clipped = found.clipped();
              follow(x, found.gradient());
              return true;
            });
  }

  /** Shortens the gradient of the coming step, the penalty's part included. */
  void clip() {
    double[] x = weights.point();
    double[] g = problem.gradient(x, weights.buffer.gradient);
    clipped = LocalSteps.clip(g, settings.clip());
    follow(x, g);
  }

  /** Has the step from x follow g. The rule adds the penalty's gradient, so that is taken off. */
  private void follow(double[] x, double[] g) {
    Vectors.axpy(-1, problem.gradient(x, new double[x.length]), g);
    weights.buffer.begin(true);
    System.arraycopy(g, 0, weights.buffer.gradient, 0, g.length);
  }

  /** Measures the replica after t steps, and gives whether it goes on. */
  Inquiry<Boolean> measure(long t, Observer observer) {
    return log.measure(t, stepSize)
        .then(
            found -> {
              Result iterate = found.get(0);
              if (Double.isFinite(iterate.measurement().objective())) {
                observer.measured(number, iterate.measurement(), iterate.parameters());
              }
              return ending.judge(iterate, found.get(found.size() - 1));
            });
  }

  State state() {
    return new State(
        weights.state(),
        weights.memory(),
        log.estimates,
        ending.lowest,
        ending.validated,
        ending.result,
        stepSize,
        ending.startObjective,
        log.here);
  }

  void restore(State state) {
    weights.restore(state.weights());
    for (int i = 0; i < state.memory().size(); i++) {
      System.arraycopy(
          state.memory().get(i), 0, weights.memory().get(i), 0, state.memory().get(i).length);
    }
    log.restore(state.estimates(), state.here());
    ending.lowest = state.lowest();
    ending.validated = state.validated();
    ending.result = state.result();
    ending.startObjective = state.startObjective();
    stepSize = state.stepSize();
  }
}
