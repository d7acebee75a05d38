package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running replicas of one setting of a study. They have their own view of the data. */
public final class Replicas {
  private final Run run;
  private final Problem problem;
  private final @Nullable Sgd sgd;
  private final List<Member> members = new ArrayList<>();

  /** A setting, and where its replicas' measurements go. The timetable says when to measure. */
  public sealed interface Run {
    Observations observations();
  }

  /** Of sgd with any step rule, where each step takes this cost. */
  public record SgdRun(SgdSettings settings, Cost step, Observations observations) implements Run {
    public SgdRun {
      settings = settings.measuring(observations::measures);
    }
  }

  /** Of a method that measures at its own exact passes, which count as cost. */
  public record BatchRun(
      BatchSettings.Choice choice, long seed, long batchSize, Observations observations)
      implements Run {}

  /** Either sgd's state, or that of each replica of another method. */
  public record State(Sgd.@Nullable State sgd, List<MemberState> members) {}

  /** A replica of a method other than sgd, as a checkpoint holds it. */
  public record MemberState(
      BatchSolver.State solver, long bytes, boolean ended, @Nullable Result latest) {}

  /** A replica of a method other than sgd. It stops at the optimum, or past every budget. */
  private final class Member {
    final Problem view = problem.fork(problem.penalty());
    final BatchSolver solver;
    long earlierBytes;
    boolean ended;
    @Nullable Result latest;

    Member(BatchRun batch, int number, double[] start) {
      Stopping stopping =
          new Stopping(0, Math.pow(BatchSettings.defaultGap(problem.architecture().loss()), 2), 0);
      long seed = seed(batch.seed, number);
      solver =
          new BatchSolver(
              view,
              new BatchSettings(
                  batch.choice, seed, batch.batchSize, 0, 0, BatchSettings.MOST_EPOCHS, stopping),
              start,
              (replica, measurement, x) -> {
                Cost spent =
                    new Cost((double) measurement.step(), measurement.passes(), (double) bytes());
                batch.observations.add(number, measurement, spent, true);
                latest = number == 0 ? Result.at(x.clone(), measurement, false) : null;
                ended = batch.observations.isSpent(spent);
              });
    }

    long bytes() {
      return earlierBytes + view.data().bytesReceived();
    }

    Inquiry<Boolean> advance() {
      return solver
          .advance()
          .map(
              going -> {
                ended |= !going;
                return !ended;
              });
    }
  }

  Replicas(Problem shared, Run run, IntFunction<double[]> start) {
    this.run = run;
    problem = shared.fork(shared.penalty());
    int count = run.observations().replicas();
    List<double[]> starts = IntStream.range(0, count).mapToObj(start).toList();
    sgd =
        run instanceof SgdRun of
            ? new Sgd(
                problem, of.settings, starts, (replica, found, x) -> observe(of, replica, found))
            : null;
    for (int number = 0; run instanceof BatchRun batch && number < count; number++) {
      members.add(new Member(batch, number, starts.get(number)));
    }
  }

  /** The seed of a replica's start, and of its draws outside sgd. The first has the run's own. */
  public static long seed(long seed, int replica) {
    return replica == 0 ? seed : Hash.at(seed, 3L + replica);
  }

  private void observe(SgdRun of, int replica, Measurement found) {
    of.observations.add(replica, found, of.step.times(found.step()), false);
  }

  Inquiry<Boolean> advance() {
    return sgd != null
        ? sgd.advance().then(going -> going ? Inquiry.of(true) : conclude(sgd))
        : Inquiry.all(
                members.stream().filter(member -> !member.ended).map(Member::advance).toList())
            .map(going -> going.contains(true));
  }

  /**
   * Scores the returned points. A dead layer has no gradient, which must not pass for stationarity.
   */
  private Inquiry<Boolean> conclude(Sgd ended) {
    Observations seen = run.observations();
    Cost spent = ((SgdRun) run).step.times(seen.timetable().steps());
    double[] weighted = new Estimates(seen).weightedMeans();
    boolean overSteps = seen.score() == Score.WEIGHTED && spent.steps() > 0;
    List<Inquiry<Boolean>> checks = new ArrayList<>();
    for (int number = 0; number < seen.replicas(); number++) {
      int replica = number;
      Result end = ended.result(replica);
      if (end.outcome() != Outcome.DIVERGED) {
        double score = overSteps ? weighted[replica] : seen.score().at(end.measurement());
        seen.end(replica, end.measurement(), score, spent);
        checks.add(
            DeadUnits.find(problem, end.parameters())
                .map(
                    dead -> {
                      if (dead.wholeLayer()) {
                        seen.noteDead(replica);
                      }
                      return false;
                    }));
      }
    }
    return Inquiry.all(checks).map(all -> false);
  }

  /** The last step whose measurements are all in. */
  long reached() {
    long steps = run.observations().timetable().steps();
    return sgd != null
        ? sgd.steps()
        : members.stream()
            .filter(member -> !member.ended)
            .mapToLong(member -> member.solver.steps() - 1)
            .reduce(steps, Math::min);
  }

  /** Closes the views, once all replicas have ended. Returns whether any diverged. */
  boolean close() {
    boolean diverged = false;
    for (int replica = 0; sgd != null && replica < run.observations().replicas(); replica++) {
      if (sgd.result(replica).outcome() == Outcome.DIVERGED) {
        run.observations().disqualify(replica);
        diverged = true;
      }
    }
    Stream.concat(Stream.of(problem), members.stream().map(member -> member.view))
        .flatMap(view -> Stream.of(view.data(), view.validation()))
        .filter(Objects::nonNull)
        .forEach(Data::close);
    return diverged;
  }

  /** Where the first replica ended. */
  Result result() {
    return sgd != null ? sgd.result() : Objects.requireNonNull(members.get(0).latest);
  }

  State state() {
    return new State(
        sgd == null ? null : sgd.state(),
        members.stream()
            .map(one -> new MemberState(one.solver.state(), one.bytes(), one.ended, one.latest))
            .toList());
  }

  void restore(State state) {
    if (sgd != null) {
      sgd.restore(Objects.requireNonNull(state.sgd));
    }
    for (int number = 0; number < members.size(); number++) {
      Member member = members.get(number);
      MemberState stored = state.members.get(number);
      member.solver.restore(stored.solver);
      member.earlierBytes = stored.bytes - member.view.data().bytesReceived();
      member.ended = stored.ended;
      member.latest = stored.latest;
    }
  }
}
