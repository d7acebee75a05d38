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
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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
      long seed = number == 0 ? batch.seed : Hash.at(batch.seed, 3L + number);
      solver =
          new BatchSolver(
              view,
              new BatchSettings(
                  batch.choice, seed, batch.batchSize, 0, 0, BatchSettings.MOST_EPOCHS, stopping),
              start,
              (replica, measurement, x) -> {
                Cost spent =
                    new Cost((double) measurement.step(), measurement.passes(), (double) bytes());
                batch.observations.add(number, measurement, score(measurement), spent, true);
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

  Replicas(Problem shared, Run run, double[] start) {
    this.run = run;
    problem = shared.fork(shared.penalty());
    int count = run.observations().replicas();
    List<double[]> starts = Collections.nCopies(count, start);
    sgd =
        run instanceof SgdRun of
            ? new Sgd(
                problem, of.settings, starts, (replica, found, x) -> observe(of, replica, found))
            : null;
    for (int number = 0; run instanceof BatchRun batch && number < count; number++) {
      members.add(new Member(batch, number, start));
    }
  }

  /**
   * Whether settings are ranked by the gradient norm, or else by f. The gradient mapping would not
   * do: each setting measures it at its own step size, and a larger one makes it smaller.
   */
  public static boolean areScoredByGradient(Problem problem) {
    return problem.architecture().loss().isSmooth() && !problem.hasProx();
  }

  private void observe(SgdRun of, int replica, Measurement found) {
    of.observations.add(replica, found, score(found), of.step.times(found.step()), false);
  }

  private double score(Measurement measurement) {
    return areScoredByGradient(problem) ? measurement.gradientNorm() : measurement.objective();
  }

  Inquiry<Boolean> advance() {
    return sgd != null
        ? sgd.advance().then(going -> going ? Inquiry.of(true) : findDead(sgd))
        : Inquiry.all(
                members.stream().filter(member -> !member.ended).map(Member::advance).toList())
            .map(going -> going.contains(true));
  }

  /** Once all have ended. A dead layer has no gradient, which must not pass for stationarity. */
  private Inquiry<Boolean> findDead(Sgd ended) {
    List<Inquiry<Boolean>> checks = new ArrayList<>();
    for (int number = 0; number < run.observations().replicas(); number++) {
      int replica = number;
      Result end = ended.result(replica);
      if (end.outcome() != Outcome.DIVERGED) {
        checks.add(
            DeadUnits.find(problem, end.parameters())
                .map(
                    dead -> {
                      if (dead.wholeLayer()) {
                        run.observations().noteDead(replica);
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
