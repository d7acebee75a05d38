package dev.stillpoint.optim.solver;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.PlainStep;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.sgd.StepSizes;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Short ways to run the solvers in tests. */
public final class Runs {
  /** Squared loss with a = (1, 1, 2, 2): f is 7/4 at 0, and least at 4/5, where it is 19/20. */
  public static final ArrayData Q =
      new ArrayData(new double[][] {{1}, {1}, {2}, {2}}, new double[] {1, 3, 0, 2});

  public static final Observer UNOBSERVED = (replica, measurement, x) -> {};

  private Runs() {}

  public static Stream<Loss> losses() {
    return Stream.of("logistic", "softmax", "squared", "hinge", "squared-hinge", "huber:0.7")
        .map(Losses::parse);
  }

  public static SgdSettings settings(
      Sampler sampler, StepSizes sizes, long steps, Averaging iterate) {
    return plain(sampler, sizes, steps, iterate, Stopping.NEVER, step -> false, 1);
  }

  /** With plain steps, in the problem's own coordinates. */
  public static SgdSettings plain(
      Sampler sampler,
      StepSizes sizes,
      long steps,
      Averaging iterate,
      Stopping stopping,
      LongPredicate measured,
      double kappa) {
    return new SgdSettings(
        sampler,
        sizes,
        steps,
        iterate,
        stopping,
        measured,
        kappa,
        new PlainStep(),
        null,
        Double.POSITIVE_INFINITY);
  }

  public static Result finish(Solver<?> solver) {
    return solver.finish().run();
  }

  public static Result sgd(Problem problem, SgdSettings settings, double... start) {
    return finish(new Sgd(problem, settings, List.of(start), UNOBSERVED));
  }

  /** From zero, with the default gap. */
  public static BatchSolver auto(Problem problem, Observer observer) {
    return batch(problem, BatchSettings.Choice.AUTO, observer);
  }

  public static BatchSolver batch(Problem problem, BatchSettings.Choice choice, Observer observer) {
    Stopping stopping = new Stopping(0, BatchSettings.defaultGap(problem.architecture().loss()), 0);
    double[] zero = new double[problem.architecture().size()];
    return new BatchSolver(
        problem,
        new BatchSettings(choice, 0, 0, 0, 0, BatchSettings.MOST_EPOCHS, stopping),
        zero,
        observer);
  }

  /** Runs to the end, but moves the state to a new solvers after every piece of work. */
  public static <S extends Record> Result finishThroughRestarts(Supplier<Solver<S>> fresh) {
    Solver<S> solver = fresh.get();
    while (solver.advance().run()) {
      S state = solver.state();
      solver = fresh.get();
      solver.restore(state);
    }
    return solver.result();
  }
}
