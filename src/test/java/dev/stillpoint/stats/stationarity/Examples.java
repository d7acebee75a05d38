package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.optim.solver.Runs;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.question.Pass;
import java.util.List;

/** Problems small enough to solve by hand, and short ways to study them. */
final class Examples {
  private Examples() {}

  /** Least squares with f(0) = 7/4, beta = 5/2, x* = 4/5 and f* = 19/20. */
  static Problem fourRows() {
    return leastSquares(
        new ArrayData(new double[][] {{1}, {1}, {2}, {2}}, new double[] {1, 3, 0, 2}));
  }

  /** f = (x^2 + 1) / 2, whose rows pull towards 1 and -1. */
  static Problem twoPoints() {
    return leastSquares(new ArrayData(new double[][] {{1}, {1}}, new double[] {1, -1}));
  }

  private static Problem leastSquares(ArrayData table) {
    return table.problem(table.linear(Losses.SQUARED, false), Penalty.NONE);
  }

  static Sampler sampler(Problem problem, Sampling scheme, long batchSize, long seed) {
    return new Sampler(scheme, problem.data().rows(), batchSize, seed);
  }

  static double objective(Problem problem, double[] x) {
    return problem.objective(x, problem.data().ask(new Pass.At(x)).run().loss());
  }

  /** From a start at zero. */
  static Constants constants(Problem problem, Sampling scheme, long batchSize, double lowerBound) {
    double start = objective(problem, new double[problem.architecture().size()]);
    return new Constants(
        problem, Smoothness.of(problem), sampler(problem, scheme, batchSize, 0), start, lowerBound);
  }

  static Replicas.SgdRun run(
      Sampler sampler, double stepSize, long steps, double kappa, int replicas) {
    return run(sampler, new StepSizes(Schedule.CONSTANT, stepSize), steps, kappa, replicas);
  }

  static Replicas.SgdRun run(
      Sampler sampler, StepSizes sizes, long steps, double kappa, int replicas) {
    Cost step = new Cost(1, 1, 1);
    return new Replicas.SgdRun(
        Runs.plain(sampler, sizes, steps, Averaging.LAST, Stopping.NEVER, t -> false, kappa),
        step,
        new Observations(
            Timetable.geometric(steps, 40, kappa, sampler.seed()),
            replicas,
            step.times(steps),
            Score.GRADIENT_NORM));
  }

  static Observations finish(Problem problem, Replicas.Run run, double... start) {
    new Ensemble(problem, List.of(run), List.of(), replica -> start, 1, (index, step) -> {})
        .finish()
        .run();
    return run.observations();
  }
}
