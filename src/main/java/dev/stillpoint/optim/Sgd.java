package dev.stillpoint.optim;

import dev.stillpoint.InputException;
import dev.stillpoint.sampling.Sampler;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Minibatch SGD: x becomes P(x - eta g), where g is an unbiased batch gradient.
 *
 * <p>It runs any number of independent replicas in step. They share each round trip and each exact
 * pass, and replica r is the same whatever others run beside it.
 */
public final class Sgd implements Optimizer {
  /** The most arrays of the model's size that one replica holds at a time. */
  public static final int VECTORS = 10;

  private final Problem problem;
  private final SgdSettings settings;
  private final Observer observer;
  private final List<Replica> replicas = new ArrayList<>();
  private final PassCounter counter;
  private List<Replica> running = List.of();
  private Lane[] lanes = new Lane[0];
  private long step;
  private boolean begun;

  /**
   * With one replica for each start. Only the first estimates the gradient norm from its batches.
   *
   * @throws InputException if the settings do not suit the problem
   */
  public Sgd(Problem problem, SgdSettings settings, List<double[]> starts, Observer observer) {
    check(problem, settings);
    this.problem = problem;
    this.settings = settings;
    this.observer = observer;
    counter = new PassCounter(problem.data());
    for (int number = 0; number < starts.size(); number++) {
      replicas.add(new Replica(problem, settings, number, starts.get(number), number == 0));
    }
    problem.data().sampleWith(settings.sampler());
    findRunning();
  }

  /** Throws an {@link InputException} if the settings do not suit the problem. */
  public static void check(Problem problem, SgdSettings settings) {
    Sampler sampler = settings.sampler();
    boolean smooth = problem.architecture().loss().isSmooth();
    if (sampler.takesEveryRow() && sampler.batchSize() > sampler.rows()) {
      throw new InputException(
          "This sampling cannot draw %d of %d rows. Lower --batch-size, or use --batch-size all."
              .formatted(sampler.batchSize(), sampler.rows()));
    }
    if (settings.stepSizes().schedule() == Schedule.BACKTRACKING
        && !(smooth && sampler.takesEveryRow())) {
      throw new InputException("--schedule backtracking needs --batch-size all and a smooth loss.");
    }
    if (settings.stopping().gap() > 0 && !DualityGap.exists(problem)) {
      throw new InputException(
          "Under sgd, --gap needs a convex objective with --l2, --l1 or a bounded --project."
              + " Use --tolerance instead.");
    }
    settings.stopping().check(problem);
    if (settings.iterate() == Iterate.BEST_VALIDATION && problem.validation() == null) {
      throw new InputException("--iterate best-validation needs --validation.");
    }
  }

  @Override
  public boolean advance() {
    if (!begun) {
      begun = true;
      measure(running);
    } else if (!running.isEmpty()) {
      takeStep();
    }
    return !running.isEmpty();
  }

  private void takeStep() {
    if (settings.sampler().takesEveryRow()) {
      running.forEach(Replica::takeFullGradient);
    } else {
      problem.data().batchGradients(step, lanes);
    }
    List<Replica> overflowed = new ArrayList<>(0);
    for (Replica replica : running) {
      if (!replica.step(step)) {
        overflowed.add(replica);
      }
    }
    step++;
    if (step == settings.steps() || settings.measured().test(step)) {
      measure(running);
    } else if (!overflowed.isEmpty()) {
      measure(overflowed);
    }
  }

  private void measure(List<Replica> measured) {
    List<double[]> listed = new ArrayList<>();
    for (Replica replica : measured) {
      listed.add(replica.position.point());
      if (replica.needsMeanMeasured(step)) {
        listed.add(replica.position.mean());
      }
    }
    double[][] points = listed.toArray(double[][]::new);
    Pass[] passes = problem.data().passes(points);
    double[] validation = problem.validationLosses(points);
    double read = counter.passes();
    int p = 0;
    for (Replica replica : measured) {
      double recent = replica.estimates.takeRecentMean();
      replica.here = settings.sampler().takesEveryRow() ? passes[p] : null;
      Result iterate = replica.measure(step, read, points[p], passes[p], validation[p], recent);
      p++;
      Result mean = null;
      if (replica.needsMeanMeasured(step)) {
        mean = replica.measure(step, read, points[p], passes[p], validation[p], recent);
        p++;
      }
      if (Double.isFinite(iterate.measurement().objective())) {
        observer.measured(replica.number, iterate.measurement(), iterate.parameters());
      }
      replica.judge(iterate, mean);
    }
    findRunning();
  }

  private void findRunning() {
    running = replicas.stream().filter(replica -> replica.result == null).toList();
    List<Lane> active = new ArrayList<>();
    for (Replica replica : running) {
      active.add(replica.position.lane);
      if (replica.probe != null) {
        active.add(replica.probe);
      }
    }
    lanes = active.toArray(Lane[]::new);
  }

  @Override
  public long steps() {
    return step;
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
    return Objects.requireNonNull(replicas.get(replica).result, "The run has not ended.");
  }

  /**
   * The first replica's estimate of the mean of the squared gradient norm over its steps, weighted
   * as {@link SgdSettings#kappa} says. It can be negative, and is NaN for the hinge or under a
   * prox.
   */
  public double weightedBatchEstimate() {
    return replicas.get(0).estimates.weightedMean();
  }

  @Override
  public void save(DataOutput out) throws IOException {
    out.writeLong(step);
    out.writeBoolean(begun);
    counter.save(out);
    for (Replica replica : replicas) {
      replica.save(out);
    }
  }

  @Override
  public void restore(DataInput in) throws IOException {
    step = in.readLong();
    begun = in.readBoolean();
    counter.restore(in);
    for (Replica replica : replicas) {
      replica.restore(in);
    }
    findRunning();
  }

  /** The first replica's step to the point being measured, under gradient descent; else null. */
  public @Nullable FullStep lastFullStep() {
    return replicas.get(0).lastFullStep;
  }

  /** A step of gradient descent: f and the squared gradient norm where it began, and its size. */
  public record FullStep(double objective, double squaredGradient, double size) {}
}
