package dev.stillpoint.solver.path;

import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.solver.Result;
import dev.stillpoint.solver.Solver;
import dev.stillpoint.solver.batch.BatchSettings;
import dev.stillpoint.solver.batch.BatchSolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a few models on the same rows to their optima at one place of a path, in shared passes.
 * {@link SideBySide} goes first where it suits, and a {@link BatchSolver} takes each model that it
 * leaves unproven.
 */
public final class SharedFits {
  /** The most models at a time: the doubles in the widest vector. */
  public static final int MOST = 8;

  private final List<SideBySide.Entry> entries;
  private final BatchSettings settings;
  private final List<Solver<?>> solvers = new ArrayList<>();
  private @Nullable SideBySide together;

  /**
   * For problems with one penalty, whose strength is lambda.
   *
   * @param whole all their rows, unscaled, under {@link dev.stillpoint.parallel.Subset#all}
   */
  public SharedFits(
      Data whole,
      List<Problem> problems,
      List<Trail> trails,
      double lambda,
      BatchSettings settings) {
    this.settings = settings;
    entries =
        IntStream.range(0, problems.size())
            .mapToObj(
                m ->
                    new SideBySide.Entry(
                        problems.get(m), trails.get(m).predict(problems.get(m), lambda)))
            .toList();
    if (SideBySide.suits(problems.get(0), settings)) {
      together = new SideBySide(whole, entries, settings.stopping().gap());
    }
  }

  /** A short piece of work. Gives false once all have ended. */
  public Inquiry<Boolean> advance() {
    if (together != null) {
      return together
          .advance()
          .map(
              going -> {
                together = going ? together : null;
                return true;
              });
    }
    List<SideBySide.Entry> open = entries.stream().filter(entry -> entry.result == null).toList();
    for (SideBySide.Entry entry : open.subList(solvers.size(), open.size())) {
      solvers.add(new BatchSolver(entry.problem, settings, entry.x, (replica, measured, x) -> {}));
    }
    return Inquiry.all(solvers.stream().map(Solver::advance).toList())
        .map(
            going -> {
              for (int m = 0; m < open.size() && !going.contains(true); m++) {
                open.get(m).result = solvers.get(m).result();
              }
              return going.contains(true);
            });
  }

  public List<Result> results() {
    return entries.stream().map(entry -> Objects.requireNonNull(entry.result)).toList();
  }
}
