package dev.stillpoint.optim.path;

import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a few models on the same rows to their optima at one place of a path, each with a {@link
 * BatchSolver}, in {@link SharedPasses}.
 */
public final class SharedFits {
  /** The most models at a time: the doubles in the widest vector. */
  public static final int MOST = 8;

  private final List<BatchSolver> solvers = new ArrayList<>();

  /**
   * For problems with one penalty, whose strength is lambda.
   *
   * @param whole all their rows, unscaled, under {@link dev.stillpoint.rounds.Subset#all}
   */
  public SharedFits(
      Data whole,
      List<Problem> problems,
      List<PathHistory> histories,
      double lambda,
      BatchSettings settings) {
    SharedPasses shared = new SharedPasses(whole, problems.size());
    for (int m = 0; m < problems.size(); m++) {
      double[] start = histories.get(m).predict(problems.get(m), lambda);
      solvers.add(
          new BatchSolver(
              shared.of(m, problems.get(m)), settings, start, (replica, measured, x) -> {}));
    }
  }

  /** An epoch of each. Gives false once all have ended. */
  public Inquiry<Boolean> advance() {
    return Inquiry.all(solvers.parallelStream().map(Solver::advance).toList(), true)
        .map(going -> going.contains(true));
  }

  public List<Result> results() {
    return solvers.stream().map(Solver::result).toList();
  }
}
