package dev.stillpoint.stats.stationarity;

import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.rounds.driver.Inquiry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the replicas of several settings side by side. They share round trips and exact passes, and
 * each has the bits that it would have alone.
 */
public final class Ensemble implements Solver<Ensemble.State> {
  private final Problem problem;
  private final List<Replicas.Run> runs;
  private final IntFunction<double[]> starts;
  private final int width;
  private final int main;
  private final Listener listener;
  private final List<Started> started = new ArrayList<>();
  private @Nullable Result result;

  /** For each run that has begun, how far it is; and the last run's result, once that has ended. */
  public record State(List<Stage> runs, @Nullable Result result) {}

  /**
   * One run's part of the state.
   *
   * @param replicas null once it has ended
   * @param reached the last step that the listener has been told of, if on the grid
   */
  public record Stage(
      Observations.State observations,
      Replicas.@Nullable State replicas,
      long reached,
      boolean diverged) {}

  /** Follows the curves as they grow. */
  @FunctionalInterface
  public interface Listener {
    /** The replicas of the run with this index have been measured at a step of its grid. */
    void reached(int run, long step);
  }

  private final class Started {
    final int index = started.size();
    @Nullable Replicas replicas;
    long reached = -1;
    boolean diverged;

    Stage stage() {
      Observations.State seen = runs.get(index).observations().state();
      return new Stage(seen, replicas == null ? null : replicas.state(), reached, diverged);
    }

    /**
     * Tells the listener of the newly measured steps, and closes the replicas if they have ended.
     */
    void report(boolean going) {
      Replicas running = Objects.requireNonNull(replicas);
      long now = Math.max(reached, running.reached());
      Timetable timetable = runs.get(index).observations().timetable();
      if (index < main) {
        timetable.forGrid(reached, now, step -> listener.reached(index, step));
      }
      reached = now;
      if (!going) {
        diverged = running.close();
        result = index == main - 1 ? running.result() : result;
        replicas = null;
      }
    }
  }

  /**
   * Refuses at once any settings that do not suit the problem.
   *
   * @param shorter further runs, which give no curve and no result
   * @param starts by replica, the same in every run
   * @param width the most runs whose replicas are in memory at a time
   */
  public Ensemble(
      Problem problem,
      List<Replicas.Run> runs,
      List<Replicas.Run> shorter,
      IntFunction<double[]> starts,
      int width,
      Listener listener) {
    for (Replicas.Run run : runs) {
      if (run instanceof Replicas.SgdRun sgd) {
        sgd.settings().check(problem);
      }
    }
    this.problem = problem;
    this.runs = Stream.concat(runs.stream(), shorter.stream()).toList();
    main = runs.size();
    this.starts = starts;
    this.width = width;
    this.listener = listener;
  }

  @Override
  public Inquiry<Boolean> advance() {
    if (isIdle()) {
      // Those that begin together stay in step, and so measure together.
      for (int count = 0; count < width && started.size() < runs.size(); count++) {
        Started next = new Started();
        next.replicas = new Replicas(problem, runs.get(next.index), starts);
        started.add(next);
      }
    }
    List<Started> live = new ArrayList<>();
    List<Inquiry<Boolean>> pieces = new ArrayList<>();
    for (Started run : started) {
      if (run.replicas != null) {
        live.add(run);
        pieces.add(run.replicas.advance());
      }
    }
    return Inquiry.all(pieces)
        .map(
            going -> {
              // In the runs' order: the order in which they finish would differ after a resume.
              for (int i = 0; i < live.size(); i++) {
                live.get(i).report(going.get(i));
              }
              return going.contains(true) || started.size() < runs.size();
            });
  }

  private boolean isIdle() {
    for (Started run : started) {
      if (run.replicas != null) {
        return false;
      }
    }
    return true;
  }

  /** Whether any replica of a run that has ended diverged. */
  public boolean diverged(int run) {
    return started.get(run).diverged;
  }

  /** The steps of the foremost run that is under way. */
  @Override
  public long steps() {
    boolean idle = isIdle();
    return started.stream()
        .filter(run -> idle || run.replicas != null)
        .mapToLong(run -> run.reached)
        .reduce(0, Math::max);
  }

  @Override
  public double progress() {
    double done =
        started.stream()
            .mapToDouble(run -> run.replicas == null ? budget(run.index) : Math.max(0, run.reached))
            .sum();
    return done / Math.max(1, IntStream.range(0, runs.size()).mapToDouble(this::budget).sum());
  }

  private double budget(int run) {
    return (double) runs.get(run).observations().timetable().steps();
  }

  /** Of the first replica of the last run. */
  @Override
  public Result result() {
    return Objects.requireNonNull(result, "The study has not ended.");
  }

  /** That of the last run. */
  @Override
  public String method() {
    Replicas.Run last = runs.get(main - 1);
    return last instanceof Replicas.SgdRun sgd
        ? sgd.settings().rule().method()
        : ((Replicas.BatchRun) last).choice().name().toLowerCase(Locale.ROOT);
  }

  @Override
  public State state() {
    return new State(started.stream().map(Started::stage).toList(), result);
  }

  @Override
  public Class<State> stateType() {
    return State.class;
  }

  @Override
  public void restore(State state) {
    started.clear();
    result = state.result;
    for (Stage stage : state.runs) {
      Started run = new Started();
      runs.get(run.index).observations().restore(stage.observations);
      if (stage.replicas != null) {
        run.replicas = new Replicas(problem, runs.get(run.index), starts);
        run.replicas.restore(stage.replicas);
      }
      run.reached = stage.reached;
      run.diverged = stage.diverged;
      started.add(run);
    }
  }
}
