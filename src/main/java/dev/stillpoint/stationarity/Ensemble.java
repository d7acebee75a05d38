package dev.stillpoint.stationarity;

import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.solver.Outcome;
import dev.stillpoint.solver.Result;
import dev.stillpoint.solver.Solver;
import dev.stillpoint.solver.sgd.Sgd;
import dev.stillpoint.solver.sgd.SgdSettings;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the replicas of one setting after those of another, all from the same start. */
public final class Ensemble implements Solver<Ensemble.State> {
  private final Problem problem;
  private final List<Run> runs;
  private final double[] start;
  private final Listener listener;
  private final boolean[] diverged;
  private int current;
  private @Nullable Sgd sgd;

  /** Settings, and where their replicas' measurements go. The timetable says when to measure. */
  public record Run(SgdSettings settings, Observations observations) {
    public Run {
      settings = settings.measuring(observations::measures);
    }
  }

  /**
   * For each run that has begun, whether it diverged and its observations; and the last one's
   * solver.
   */
  public record State(
      List<Boolean> diverged,
      List<Map<Observations.Quantity, double[]>> observations,
      Sgd.State sgd) {}

  /** Follows the curves as they grow. */
  @FunctionalInterface
  public interface Listener {
    /** The replicas of the run with this index have been measured at a step of its grid. */
    void reached(int run, long step);
  }

  /** Refuses at once any settings that do not suit the problem. */
  public Ensemble(Problem problem, List<Run> runs, double[] start, Listener listener) {
    runs.forEach(run -> run.settings().check(problem));
    this.problem = problem;
    this.runs = List.copyOf(runs);
    this.start = start;
    this.listener = listener;
    diverged = new boolean[runs.size()];
  }

  @Override
  public Inquiry<Boolean> advance() {
    Sgd running = sgd();
    return running.advance().map(going -> follow(running, going));
  }

  private boolean follow(Sgd running, boolean going) {
    Observations observations = runs.get(current).observations();
    if (observations.timetable().isOnGrid(running.steps())) {
      listener.reached(current, running.steps());
    }
    if (going) {
      return true;
    }
    diverged[current] =
        IntStream.range(0, observations.replicas())
            .anyMatch(replica -> running.result(replica).outcome() == Outcome.DIVERGED);
    if (current == runs.size() - 1) {
      return false;
    }
    current++;
    sgd = null; // Only one run's replicas are in memory at a time.
    return true;
  }

  private Sgd sgd() {
    if (sgd == null) {
      Run run = runs.get(current);
      List<double[]> starts = Collections.nCopies(run.observations().replicas(), start);
      sgd = new Sgd(problem, run.settings(), starts, run.observations());
    }
    return sgd;
  }

  /** Whether any replica of a run that has ended diverged. */
  public boolean diverged(int run) {
    return diverged[run];
  }

  /** The steps of the present run. */
  @Override
  public long steps() {
    return sgd == null ? 0 : sgd.steps();
  }

  @Override
  public double progress() {
    return (budget(runs.subList(0, current)) + steps()) / Math.max(1, budget(runs));
  }

  private static double budget(List<Run> runs) {
    return runs.stream().mapToDouble(run -> (double) run.settings().steps()).sum();
  }

  /** Of the first replica of the last run. */
  @Override
  public Result result() {
    return sgd().result();
  }

  @Override
  public String method() {
    return sgd().method();
  }

  @Override
  public State state() {
    return new State(
        IntStream.rangeClosed(0, current).mapToObj(run -> diverged[run]).toList(),
        runs.subList(0, current + 1).stream().map(run -> run.observations().state()).toList(),
        sgd().state());
  }

  @Override
  public Class<State> stateType() {
    return State.class;
  }

  @Override
  public void restore(State state) {
    current = state.diverged.size() - 1;
    for (int run = 0; run <= current; run++) {
      diverged[run] = state.diverged.get(run);
      runs.get(run).observations().restore(state.observations.get(run));
    }
    sgd().restore(state.sgd);
  }
}
