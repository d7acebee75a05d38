package dev.stillpoint.stationarity;

import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.optim.Result;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.optim.SgdSettings;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the replicas of one setting after those of another, all from the same start. */
public final class Ensemble implements Optimizer {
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
      settings =
          new SgdSettings(
              settings.sampler(),
              settings.stepSizes(),
              settings.steps(),
              settings.iterate(),
              settings.stopping(),
              observations::measures,
              settings.kappa());
    }
  }

  /** Follows the curves as they grow. */
  @FunctionalInterface
  public interface Listener {
    /** The replicas of the run with this index have been measured at a step of its grid. */
    void reached(int run, long step);
  }

  /** Refuses at once any settings that do not suit the problem. */
  public Ensemble(Problem problem, List<Run> runs, double[] start, Listener listener) {
    runs.forEach(run -> Sgd.check(problem, run.settings()));
    this.problem = problem;
    this.runs = List.copyOf(runs);
    this.start = start;
    this.listener = listener;
    diverged = new boolean[runs.size()];
  }

  @Override
  public boolean advance() {
    Sgd running = sgd();
    boolean going = running.advance();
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
  public void save(DataOutput out) throws IOException {
    out.writeInt(current);
    for (int run = 0; run <= current; run++) {
      out.writeBoolean(diverged[run]);
      runs.get(run).observations().save(out);
    }
    sgd().save(out);
  }

  @Override
  public void restore(DataInput in) throws IOException {
    current = in.readInt();
    for (int run = 0; run <= current; run++) {
      diverged[run] = in.readBoolean();
      runs.get(run).observations().restore(in);
    }
    sgd().restore(in);
  }
}
