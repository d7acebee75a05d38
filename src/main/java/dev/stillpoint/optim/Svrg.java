package dev.stillpoint.optim;

import dev.stillpoint.InputException;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.Penalty;
import dev.stillpoint.optim.Anchor.Detail;
import dev.stillpoint.optim.Anchor.Epoch;
import dev.stillpoint.sampling.Hash;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Preconditioned SVRG (Johnson and Zhang 2013), for a linear model with a convex penalty.
 *
 * <p>An epoch begins with an exact pass at an anchor, which is also its measurement. Its steps
 * follow the anchor's gradient plus a batch's estimate of the change since. That estimate's noise
 * shrinks with the distance to the optimum, so convergence is linear.
 */
public final class Svrg implements Optimizer {
  /** About the most arrays of the model's size that a run holds at a time, where they are large. */
  public static final int VECTORS = 20;

  private static final int MOST_EPOCHS = 2000;
  private static final double FIRST_SMOOTHING = 0.5;
  private static final double NARROWEST_SMOOTHING = 1e-9;

  private final Problem problem;
  private final SvrgSettings settings;
  private final Observer observer;
  private final PassCounter counter;
  private final Pace pace;
  private final Secants secants;
  private final BestPoint validated = new BestPoint(Measurement::validationLoss);
  private Loss loss;
  private double[] candidate;
  private double[] kept;
  private @Nullable AnchoredSteps stepper;
  private int mostEpochs = MOST_EPOCHS;
  private long steps;
  private double rowsDrawn;
  private double progress;
  private @Nullable Result result;

  /**
   * From a start.
   *
   * @throws InputException if the settings do not suit the problem
   */
  public Svrg(Problem problem, SvrgSettings settings, double[] start, Observer observer) {
    if (!problem.isConvex()) {
      throw new InputException("svrg needs a convex objective. Use --method sgd.");
    }
    settings.stopping().check(problem);
    this.problem = problem;
    this.settings = settings;
    this.observer = observer;
    counter = new PassCounter(problem.data());
    secants = new Secants(problem);
    pace = new Pace(new Effort(problem, settings.batchSize(), 0));
    loss = problem.architecture().loss();
    loss = loss.isSmooth() ? loss : new Loss(loss.kind(), FIRST_SMOOTHING);
    candidate = tidy(start);
    kept = candidate;
  }

  /** Sets the number of epochs after which a run that has no budget gives up. */
  public void limitEpochs(int count) {
    mostEpochs = count;
  }

  @Override
  public boolean advance() {
    if (result != null) {
      return false;
    }
    Visit visit = visit(candidate, pace.needsPreconditioner());
    if (pace.epoch == 0 && !Double.isFinite(visit.objective() + Vectors.norm(visit.gradient()))) {
      throw new InputException(
          "The objective overflows at the start. Scale down the features, the labels or --init.");
    }
    boolean undone = Pace.exceeds(visit.objective(), pace.objective);
    if (undone) {
      pace.retreat();
      secants.clear();
      visit = visit(kept, true);
    }
    boolean fresh = stepper == null;
    AnchoredSteps current = stepper == null ? rebuild(visit) : stepper;
    double estimate =
        0.5 * current.preconditioner.squaredLength(residual(visit, current.preconditioner));
    if (!undone) {
      pace.proceed(visit.objective(), estimate);
    }
    Visit measured = measure(visit, current.preconditioner, estimate);
    if (result == null) {
      boolean stale = measured.anchor().moments() != null && !(fresh && measured.equals(visit));
      runEpoch(measured, stale ? rebuild(measured) : current);
      sharpenHinge(measured, estimate);
    }
    return result == null;
  }

  private Visit visit(double[] point, boolean withMoments) {
    Detail moments = pace.effort.damping() > 0 ? Detail.MOMENTS_AND_COUNTS : Detail.MOMENTS;
    return Visit.at(problem, point, loss, withMoments ? moments : Detail.NONE);
  }

  /**
   * Reports an exact pass, and sets the result if the run ends there.
   *
   * @return the same visit, unless a proof of its gap called for better intercepts
   */
  private Visit measure(Visit given, Preconditioner preconditioner, double decrement) {
    Visit visit = given;
    Appraisal appraisal = new Appraisal(problem, preconditioner, pace, decrement);
    Result here = appraisal.of(visit, false, steps, counter);
    if (appraisal.awaitsProof() && isMet(here)) {
      Optional<double[]> level =
          Intercepts.minimise(problem, loss, visit.point(), visit.objective());
      if (level.isPresent()) {
        visit = visit(level.get(), visit.anchor().moments() != null);
        here = appraisal.of(visit, true, steps, counter);
      }
    }
    observer.measured(0, here.measurement(), visit.point());
    result = verdict(visit, here, appraisal);
    return visit;
  }

  private boolean isMet(Result here) {
    return settings.stopping().isMet(here.measurement().gradientNorm(), here.measurement().gap());
  }

  private @Nullable Result verdict(Visit visit, Result here, Appraisal appraisal) {
    Measurement now = here.measurement();
    Stopping stopping = settings.stopping();
    noteProgress(now);
    if (isMet(here) && !(appraisal.awaitsProof() && !here.gapProven() && stopping.gap() > 0)) {
      return here.ending(Outcome.CONVERGED, now);
    }
    if (pace.hasStalled() && isMet(appraisal.unproven(visit, here))) {
      // The proof needs more digits than a double has.
      return appraisal.unproven(visit, here).ending(Outcome.CONVERGED, now);
    }
    if (!settings.hasBudget() && hasNoOptimum(visit)) {
      return here.ending(Outcome.NO_OPTIMUM, now);
    }
    Result returned = here;
    if (stopping.patience() > 0) {
      validated.offer(here);
      returned = validated.best();
    }
    if (validated.hasExhausted(stopping.patience())) {
      return returned.ending(Outcome.STOPPED_EARLY, now);
    }
    boolean spent =
        settings.hasBudget() ? stepsLeft() <= 0 : pace.hasStalled() || pace.epoch >= mostEpochs;
    return spent || pace.hasVanished() ? returned.ending(Outcome.BUDGET_SPENT, now) : null;
  }

  /** Every row is on its right side, so scaling the model up lowers the loss for ever. */
  private boolean hasNoOptimum(Visit visit) {
    if (!loss.isProbabilistic()
        || !problem.penalty().equals(Penalty.NONE)
        || visit.anchor().totals().largestSlope() >= 0.5) {
      return false;
    }
    double[] far = Arrays.stream(visit.point()).map(value -> 1e100 * value).toArray();
    return Arrays.equals(far, problem.feasible(far));
  }

  private long stepsLeft() {
    long left = settings.steps() > 0 ? settings.steps() - steps : Long.MAX_VALUE;
    double rowsLeft = settings.epochs() * problem.data().rows() - rowsDrawn;
    return settings.epochs() > 0
        ? Math.min(left, (long) Math.ceil(rowsLeft / pace.effort.batchSize()))
        : left;
  }

  private AnchoredSteps rebuild(Visit visit) {
    stepper = null; // A wide model has no room for two.
    Anchor anchor = visit.anchor();
    Anchor.Moments moments = Objects.requireNonNull(anchor.moments());
    stepper =
        new AnchoredSteps(
            problem, Preconditioner.at(problem, anchor, moments, pace.effort, key(1)));
    pace.built(visit.objective());
    return stepper;
  }

  private void runEpoch(Visit visit, AnchoredSteps current) {
    double[] residual = residual(visit, current.preconditioner);
    if (visit.anchor().moments() != null && !pace.effort.takesQuasiNewtonSteps()) {
      pace.noteSharpness(current.sharpness(visit, residual, epoch()));
    }
    kept = visit.point();
    secants.add(kept, residual);
    Epoch epoch = epoch();
    long first = steps;
    if (pace.effort.takesQuasiNewtonSteps()) {
      Preconditioner preconditioner = current.preconditioner;
      var exact = new QuasiNewtonSteps(problem, loss, preconditioner, visit, epoch.steps());
      QuasiNewtonSteps.Witness witness =
          (reached, taken, decrement) -> {
            countUpTo(first + taken, epoch);
            return measure(reached, preconditioner, decrement).equals(reached) && result == null;
          };
      candidate = tidy(exact.run(secants, pace.boldness, witness));
      countUpTo(first + exact.taken(), epoch);
    } else {
      candidate =
          tidy(current.run(visit.anchor(), epoch, secants.minimum(), pace.stepSize(), pace.effort));
      countUpTo(first + epoch.steps(), epoch);
    }
    pace.epoch++;
  }

  private void countUpTo(long step, Epoch epoch) {
    rowsDrawn += (double) (step - steps) * epoch.batchSize();
    steps = step;
  }

  private Epoch epoch() {
    int count = (int) Math.min(pace.effort.steps(pace.epoch), stepsLeft());
    return new Epoch(key(0), pace.effort.batchSize(), count);
  }

  /**
   * What must vanish at the optimum: the gradient, or its mapping in the preconditioner's scale.
   */
  private double[] residual(Visit visit, Preconditioner preconditioner) {
    return problem.prox().mapping(visit.point(), visit.gradient(), 1, preconditioner::diagonal);
  }

  private double[] tidy(double[] x) {
    double[] feasible = problem.feasible(x);
    if (ClassShift.applies(problem)) {
      ClassShift.minimisePenalty(problem, feasible);
    }
    return feasible;
  }

  /** Narrows the hinge's smoothing, once that and not the steps holds the gap open. */
  private void sharpenHinge(Visit visit, double estimate) {
    double allowed = 0.5 * settings.stopping().gap() * visit.exactObjective();
    double gap = visit.smoothingGap();
    if (gap > allowed && gap > estimate && loss.width() > NARROWEST_SMOOTHING) {
      // The smoothing's part of the gap goes with the square of the width.
      double shrink = Math.max(1 / 3.0, 0.9 * Math.sqrt(allowed / gap));
      loss = new Loss(loss.kind(), shrink * loss.width());
      pace.forget();
      secants.clear();
    }
  }

  private long key(int purpose) {
    return Hash.at(Hash.at(Hash.at(settings.seed(), 2), pace.epoch), purpose);
  }

  /** The gap falls about geometrically, so its logarithm tells how far the run has come. */
  private void noteProgress(Measurement now) {
    Stopping stopping = settings.stopping();
    double byTarget =
        stopping.gap() > 0
            ? Math.log(now.gap()) / Math.log(stopping.gap())
            : Math.log(now.gradientNorm()) / Math.log(stopping.tolerance());
    double byBudget = settings.hasBudget() ? steps / (steps + (double) stepsLeft()) : 0;
    progress = Math.min(1, Math.max(byBudget, byTarget > progress ? byTarget : progress));
  }

  @Override
  public long steps() {
    return steps;
  }

  @Override
  public double progress() {
    return result == null ? progress : 1;
  }

  @Override
  public Result result() {
    return Objects.requireNonNull(result, "The run has not ended.");
  }

  @Override
  public void save(DataOutput out) throws IOException {
    out.writeLong(steps);
    State.write(out, loss.width(), rowsDrawn, progress);
    State.write(out, candidate);
    State.write(out, kept);
    State.write(out, result);
    counter.save(out);
    pace.save(out);
    secants.save(out);
    validated.save(out);
    out.writeBoolean(stepper != null);
    if (stepper != null) {
      stepper.preconditioner.save(out);
    }
  }

  @Override
  public void restore(DataInput in) throws IOException {
    steps = in.readLong();
    double[] scalars = State.read(in);
    loss = new Loss(loss.kind(), scalars[0]);
    rowsDrawn = scalars[1];
    progress = scalars[2];
    candidate = State.read(in);
    kept = State.read(in);
    result = State.readResult(in);
    counter.restore(in);
    pace.restore(in);
    secants.restore(in);
    validated.restore(in);
    if (in.readBoolean()) {
      stepper = new AnchoredSteps(problem, Preconditioner.restore(problem, in));
    }
  }
}
