package dev.stillpoint.optim.sgd;

import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Observer;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.BatchGradients;
import dev.stillpoint.rounds.question.ReplicaBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Minibatch SGD. {@link #advance} is one step: the shards' gradient of a batch, the move, the
 * projection, the average, and the log.
 *
 * <p>It runs any number of independent replicas in step. They share each round trip and each exact
 * pass, and replica r is the same whatever others run beside it.
 */
public final class Sgd implements Solver<Sgd.State> {
  /** The most arrays of the model's size that one replica holds at a time. */
  public static final int VECTORS = 12;

  private final Problem problem;
  private final SgdSettings settings;
  private final Observer observer;
  private final @Nullable RescaledStep rescaled;
  private final List<Replica> replicas = new ArrayList<>();
  private List<Replica> running = List.of();
  private ReplicaBuffer[] buffers = new ReplicaBuffer[0];
  private @Nullable BatchGradients batches;
  private long step;
  private boolean begun;

  /** The fields of the same names, and the rows read so far. */
  public record State(long step, boolean begun, long rowsRead, List<Replica.State> replicas) {}

  /**
   * With one replica for each start. Only the first estimates the gradient norm from its batches.
   *
   * @throws InputException if the settings do not suit the problem
   */
  public Sgd(Problem problem, SgdSettings settings, List<double[]> starts, Observer observer) {
    settings.check(problem);
    this.problem = problem;
    this.settings = settings;
    this.observer = observer;
    rescaled =
        settings.rescaling() == null ? null : new RescaledStep(problem, settings.rescaling());
    for (int number = 0; number < starts.size(); number++) {
      replicas.add(new Replica(problem, settings, number, starts.get(number)));
    }
    findRunning();
  }

  @Override
  public Inquiry<Boolean> advance() {
    if (batches == null) {
      return prepare().then(ready -> advance());
    } else if (!begun || running.isEmpty()) {
      begun = true;
      return measure(running);
    }
    // Each shard's share of the batch's gradient, added in order into each replica's buffer.
    Inquiry<?> gradients =
        settings.localSteps() > 1
            ? Inquiry.all(running.stream().map(one -> one.takeLocalSteps(step, rescaled)).toList())
            : settings.sampler().isExact()
                ? Inquiry.all(running.stream().map(Replica::takeFullGradient).toList())
                : batches.take(step, step + 1, buffers);
    return gradients.then(
        taken -> {
          List<Replica> overflowed = new ArrayList<>(0);
          for (Replica replica : running) {
            if (!move(replica)) {
              overflowed.add(replica);
            }
          }
          step++;
          boolean due = step == settings.steps() || settings.measured().test(step);
          return due || !overflowed.isEmpty()
              ? measure(due ? running : overflowed)
              : Inquiry.of(true);
        });
  }

  /** Moves a replica along the gradient in its buffer. Returns whether all is still finite. */
  private boolean move(Replica replica) {
    Weights x = replica.weights;
    double eta = replica.stepSize * settings.localSteps();
    if (Double.isFinite(settings.clip()) && settings.localSteps() == 1) {
      replica.clip();
    }
    double weight = settings.iterate().weight(step, settings.steps());
    if (weight > 0) {
      x.average(weight);
    }
    replica.log.beforeStep();
    // L1 must shrink by as much less as the gradient moves, or clipping would strengthen it.
    double ofProx = eta * Math.max(0, 1 - replica.clipped);
    if (rescaled == null) {
      x.step(eta); // x <- x - eta g; see PlainStep
      x.project(ofProx, Constraint.EUCLIDEAN);
    } else {
      rescaled.stepAndProject(x, eta, ofProx);
    }
    replica.log.afterStep();
    replica.stepSize = settings.stepSizes().after(step, replica.stepSize, settings.steps());
    return Double.isFinite(x.lossSquared + x.penaltySquared);
  }

  /** Logs the exact gradient norm of these replicas, and ends those that are done. */
  private Inquiry<Boolean> measure(List<Replica> measured) {
    return Inquiry.all(measured.stream().map(replica -> replica.measure(step, observer)).toList())
        .map(
            judged -> {
              findRunning();
              return !running.isEmpty();
            });
  }

  /** Tells the shards how to draw their batches. */
  private Inquiry<BatchGradients> prepare() {
    Data data = problem.data();
    long before = data.rowsRead();
    Scaling rescaling = settings.rescaling();
    Data lengths = rescaling == null ? data : data.scaled(rescaling);
    return BatchGradients.of(data, settings.sampler(), lengths)
        .map(
            ready -> {
              if (rescaling != null) {
                lengths.close();
              }
              // A resumed run has already counted the rows that this read.
              data.countRows(begun ? before - data.rowsRead() : 0);
              batches = ready;
              return ready;
            });
  }

  private void findRunning() {
    running = replicas.stream().filter(replica -> replica.ending.result == null).toList();
    buffers =
        running.stream()
            .flatMap(replica -> Stream.of(replica.weights.buffer, replica.log.probe))
            .filter(Objects::nonNull)
            .toArray(ReplicaBuffer[]::new);
  }

  @Override
  public long steps() {
    return step;
  }

  @Override
  public String method() {
    return settings.rule().method();
  }

  @Override
  public double progress() {
    return running.isEmpty() ? 1 : (double) step / settings.steps();
  }

  @Override
  public Result result() {
    return result(0);
  }

  /** The result of a replica, once the run has ended. */
  public Result result(int replica) {
    return Objects.requireNonNull(replicas.get(replica).ending.result, "The run has not ended.");
  }

  /**
   * The first replica's estimate of the mean of the squared gradient norm over its steps, weighted
   * as {@link SgdSettings#kappa} says. It can be negative, and is NaN for the hinge or under a
   * prox.
   */
  public double weightedBatchEstimate() {
    return replicas.get(0).log.estimates.weightedMean();
  }

  /** The first replica's step to the point being measured, under gradient descent; else null. */
  public @Nullable FullStep lastFullStep() {
    return replicas.get(0).lastFullStep;
  }

  @Override
  public State state() {
    return new State(
        step, begun, problem.data().rowsRead(), replicas.stream().map(Replica::state).toList());
  }

  @Override
  public Class<State> stateType() {
    return State.class;
  }

  @Override
  public void restore(State state) {
    step = state.step();
    begun = state.begun();
    problem.data().countRows(state.rowsRead() - problem.data().rowsRead());
    for (Replica replica : replicas) {
      replica.restore(state.replicas().get(replica.number));
    }
    findRunning();
  }
}
