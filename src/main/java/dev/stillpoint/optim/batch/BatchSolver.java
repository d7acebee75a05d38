package dev.stillpoint.optim.batch;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.optim.problem.ClassShift;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Observer;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.Epoch;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes a linear model with a convex penalty to its optimum, in epochs. An epoch starts at an
 * anchor, a point with an exact pass, and takes the steps of {@link QuasiNewton} or {@link Svrg}
 * under the {@link Preconditioner}. {@link Convergence} measures each anchor, and says when to
 * stop.
 */
public final class BatchSolver implements Solver<BatchSolver.State> {
  /** About the most arrays of the model's size that a run holds at a time, where they are large. */
  public static final int VECTORS = 20;

  /** An epoch of exact steps ends once the decrement has fallen to this share. */
  private static final double ENOUGH = 1e-2;

  /** The smoothing changes once the steps' part of the gap is this share of its own. */
  private static final double SETTLED = 0.1;

  /** Beyond this many weights, the projections within an L-BFGS step cost more than passes do. */
  private static final int MOST_PROJECTED = 4096;

  private final Problem problem;
  private final Passes passes;
  private final BatchSettings settings;
  private final Costs costs;
  private final EpochMonitor monitor;
  private final Preconditioning curvature;
  private final SecantPairs secants;
  private final Convergence convergence;

  /** Null if the steps take all rows. */
  private final @Nullable SvrgPlan svrg;

  private Smoothing smoothing = Smoothing.FIRST;

  /** The points of the next anchor and of the last one. */
  private double[] candidate;

  private double[] kept;

  /** The anchor, until steps that are not measured leave it. */
  private @Nullable Anchor here;

  private @Nullable Residual residual;
  private Preconditioning.@Nullable Found rebuild;
  private long steps;
  private double rowsDrawn;

  /** The fields of the same names, and the rows read so far. */
  @SuppressWarnings("ArrayRecordComponent")
  public record State(
      long steps,
      double rowsDrawn,
      double progress,
      double[] candidate,
      double[] kept,
      @Nullable Result result,
      long rowsRead,
      @Nullable Learnt learnt) {
    /** A state that has only a run's progress. The solver goes on from there as from a start. */
    public static State at(
        long steps,
        double rowsDrawn,
        double progress,
        double[] candidate,
        double[] kept,
        @Nullable Result result,
        long rowsRead) {
      return new State(steps, rowsDrawn, progress, candidate, kept, result, rowsRead, null);
    }
  }

  /** What a run could find again, though not to the bit. The pass is that of the last anchor. */
  public record Learnt(
      Smoothing smoothing,
      AnchorPass.@Nullable Answer pass,
      EpochMonitor.State monitor,
      Preconditioning.State curvature,
      SecantPairs.State secants,
      Convergence.State convergence,
      SvrgPlan.@Nullable State svrg) {}

  /**
   * From a start.
   *
   * @throws InputException if the settings do not suit the problem
   */
  public BatchSolver(Problem problem, BatchSettings settings, double[] start, Observer observer) {
    this(new Passes(problem), settings, start, observer);
  }

  /** The same, with passes that other solvers may share. */
  public BatchSolver(Passes passes, BatchSettings settings, double[] start, Observer observer) {
    problem = passes.problem;
    if (!problem.isProvable()) {
      throw new InputException(
          "This method needs a convex objective. Use %s sgd.".formatted(Setting.METHOD));
    }
    settings.stopping().check(problem);
    this.passes = passes;
    this.settings = settings;
    svrg = samples(problem, settings) ? new SvrgPlan(problem, settings) : null;
    costs = new Costs(problem, passes.solvers());
    monitor = new EpochMonitor(problem.architecture().loss());
    curvature = new Preconditioning(passes, costs, svrg);
    secants = new SecantPairs(problem);
    convergence =
        new Convergence(problem, settings, observer, monitor, svrg == null && !passes.isShared());
    candidate = tidy(start);
    kept = candidate;
  }

  /** A whole run that nobody watches. */
  public static Result fit(Problem problem, BatchSettings settings, double[] start) {
    return new BatchSolver(problem, settings, start, (replica, measurement, x) -> {})
        .finish()
        .run();
  }

  /** The choice of the method: SVRG, or else L-BFGS. */
  private static boolean samples(Problem problem, BatchSettings settings) {
    boolean hasBatches = settings.batchSize() > 0 && settings.batchSize() < problem.data().rows();
    boolean projects = !(problem.constraint() instanceof Constraint.Limits);
    return switch (settings.choice()) {
      case SVRG -> true;
      case LBFGS -> false;
      case AUTO -> hasBatches || (projects && problem.architecture().weights() > MOST_PROJECTED);
    };
  }

  /** One epoch. */
  @Override
  public Inquiry<Boolean> advance() {
    if (convergence.result != null) {
      return Inquiry.of(false);
    }
    return (here == null ? arrive() : Inquiry.of(true))
        .then(going -> going ? takeSteps() : Inquiry.of(false))
        .then(ended -> goesOn());
  }

  private Inquiry<Boolean> goesOn() {
    double[] lower = convergence.restart;
    if (lower != null) {
      convergence.restart = null;
      leave(lower);
      startOver();
    }
    return convergence.goesOn();
  }

  /** Makes the candidate the anchor. An epoch of SVRG that has raised f is undone. */
  private Inquiry<Boolean> arrive() {
    curvature.spend(1);
    if (!curvature.isBuilt()) {
      return curvature.survey(candidate, smoothing).then(this::begin);
    }
    EpochMonitor.State before = monitor.state();
    return visit(candidate, curvature.isDue(before.objective() - before.decrement()))
        .then(
            anchor -> {
              if (svrg == null || !Anchor.exceeds(anchor.objective(), before.objective())) {
                return settle(anchor);
              }
              svrg.retreat(before.epoch());
              secants.clear();
              return visit(kept, true).then(this::settle);
            });
  }

  private Inquiry<Boolean> begin(Anchor start) {
    return convergence.overflows(start)
        ? Inquiry.of(false)
        : curvature.begin(start, smoothing, key(1)).then(this::settle);
  }

  /** One pass, which can bring what a new P needs. */
  private Inquiry<Anchor> visit(double[] x, boolean forRebuild) {
    if (!forRebuild) {
      return Anchor.at(passes, x, smoothing, AnchorPass.Detail.GRADIENT, svrg != null);
    }
    return curvature
        .gather(x, smoothing, key(1))
        .map(
            found -> {
              rebuild = found;
              return found.anchor();
            });
  }

  private Inquiry<Boolean> settle(Anchor anchor) {
    return settle(anchor, Double.POSITIVE_INFINITY);
  }

  /**
   * Moves to an anchor and measures it. Gives whether the run goes on.
   *
   * @param enough the decrement at which the epoch ends
   */
  private Inquiry<Boolean> settle(Anchor anchor, double enough) {
    if (rebuild != null) {
      curvature.build(rebuild, smoothing);
      if (svrg == null && monitor.state().idle() > 0) {
        secants.forgetPairs();
      }
    }
    rebuild = null;
    Residual left = Residual.at(problem, anchor, curvature.preconditioner());
    boolean undone = svrg != null && Arrays.equals(anchor.point(), kept);
    here = anchor;
    residual = left;
    kept = anchor.point();
    candidate = kept;
    if (!(left.decrement() > enough)) {
      if (svrg != null && !undone && svrg.proceed(monitor.state(), left.decrement())) {
        curvature.outdate();
      }
      monitor.proceed(anchor.objective(), left.decrement());
    }
    double stepSize = svrg == null ? 1 : svrg.stepSize();
    return convergence.measure(
        new Convergence.Standing(
            anchor, left, curvature, smoothing, steps, stepsLeft(), stepSize, key(1)));
  }

  private Inquiry<Boolean> takeSteps() {
    Anchor anchor = Objects.requireNonNull(here);
    Residual left = Objects.requireNonNull(residual);
    int[] movable = WorkingSet.movable(problem, anchor, smoothing);
    curvature.movable = movable;
    // The steps and the smoothing may each leave half of the gap.
    double allowed = 0.5 * settings.stopping().gap() * anchor.exactObjective();
    if (svrg != null) {
      return sample(svrg, anchor, left, allowed);
    }
    boolean few =
        movable != null
            && curvature.preconditioner().state().heavy().isEmpty()
            && WorkingSet.pays(costs, movable, curvature.counts());
    if (few || !problem.architecture().loss().isSmooth()) {
      return workOnSet(few ? movable : null, anchor, left, allowed);
    }
    int epoch = monitor.state().epoch();
    long last = steps + monitor.steps();
    return Inquiry.repeat(
        () ->
            step(last, ENOUGH * left.decrement())
                .map(going -> going && monitor.state().epoch() == epoch));
  }

  /** One exact step, whose first pass brings a new P if that is due. */
  private Inquiry<Boolean> step(long lastOfEpoch, double enough) {
    Anchor from = Objects.requireNonNull(here);
    Residual left = Objects.requireNonNull(residual);
    long before = steps;
    boolean due = curvature.isDue(from.objective() - left.decrement());
    if (due) {
      curvature.movable = WorkingSet.movable(problem, from, smoothing);
    }
    Function<double[], Inquiry<Anchor>> trial =
        x -> {
          count(1, problem.data().rows());
          return visit(x, due && steps == before + 1);
        };
    Function<Anchor, Inquiry<Boolean>> finish =
        next -> {
          boolean stuck = next.equals(from);
          if (stuck) {
            count(steps == before ? 1 : 0, problem.data().rows());
            secants.clear();
          }
          if (rebuild != null && Anchor.exceeds(rebuild.anchor().objective(), from.objective())) {
            rebuild = null; // It is from a trial that went wrong.
          }
          boolean again = (stuck || due) && rebuild == null && stepsLeft() > 0;
          double ending = stuck || steps >= lastOfEpoch ? Double.POSITIVE_INFINITY : enough;
          return again
              ? visit(next.point(), true).then(same -> settle(same, ending))
              : settle(next, ending);
        };
    Preconditioner preconditioner = curvature.preconditioner();
    return new QuasiNewton(problem, secants, preconditioner, from, left, trial, stepsLeft())
        .step()
        .then(finish);
  }

  /**
   * An epoch of exact steps that are not measured. The hinge's multipliers change between such
   * epochs.
   */
  private Inquiry<Boolean> workOnSet(
      int @Nullable [] features, Anchor anchor, Residual left, double allowed) {
    // Under a weak penalty the decrement is small too soon, and the bend would narrow until no step
    // could follow it.
    boolean update =
        monitor.state().epoch() > 0
            && smoothing.holdsOpen(anchor.smoothingGap(), Math.max(allowed, left.decrement()))
            && (!DualityGap.exists(problem)
                || left.decrement() < Anchor.ROUNDING * anchor.exactObjective()
                || left.expected(problem, anchor, anchor.pass().support())
                    <= Math.max(allowed, SETTLED * anchor.smoothingGap()));
    if (update) {
      // Newton's steps can follow a sharp bend. Others need multipliers, which keep it wide.

      smoothing =
          curvature.isNarrow()
              ? smoothing.narrowed(allowed / anchor.smoothingGap())
              : smoothing.updated(anchor.point());
      startOver();
    }
    // Epochs that stop at the allowed gap would be too short to gather secants across the bend.
    double enough = problem.architecture().loss().isSmooth() ? allowed : SETTLED * allowed;
    WorkingSet set = new WorkingSet(passes, features, smoothing);
    return set.minimise(
            anchor,
            !update,
            curvature.preconditioner(),
            Math.min(monitor.steps(), stepsLeft()),
            enough)
        .map(
            next -> {
              count(Math.max(1, set.taken()), problem.data().rows());
              return leave(next);
            });
  }

  /**
   * An epoch of SVRG. Its batches cannot carry multipliers, so the hinge's smoothing narrows
   * instead.
   */
  private Inquiry<Boolean> sample(SvrgPlan plan, Anchor anchor, Residual left, double allowed) {
    int length = (int) Math.min(plan.steps(monitor.steps()), stepsLeft());
    Epoch epoch = new Epoch(key(0), plan.batchSize(), length, anchor.pass().score());
    count(length, epoch.batchSize());
    return new Svrg(problem, curvature.preconditioner(), anchor, epoch, plan)
        .run(left, secants)
        .map(
            next -> {
              if (smoothing.holdsOpen(anchor.smoothingGap(), Math.max(allowed, left.decrement()))) {
                smoothing = smoothing.narrowed(allowed / anchor.smoothingGap());
                startOver();
              }
              return leave(next);
            });
  }

  /** Leaves the anchor for a point that has had no pass. */
  private boolean leave(double[] next) {
    candidate = tidy(next);
    here = null;
    residual = null;
    return true;
  }

  private void startOver() {
    monitor.forget();
    curvature.outdate();
    secants.clear();
  }

  private void count(long taken, long rowsEach) {
    steps += taken;
    rowsDrawn += (double) taken * rowsEach;
    curvature.spend((double) taken * rowsEach / problem.data().rows());
  }

  private long stepsLeft() {
    long left = settings.steps() > 0 ? settings.steps() - steps : Long.MAX_VALUE;
    double rowsLeft = settings.epochs() * problem.data().rows() - rowsDrawn;
    long each = svrg == null ? problem.data().rows() : svrg.batchSize();
    return settings.epochs() > 0 ? Math.min(left, (long) Math.ceil(rowsLeft / each)) : left;
  }

  private double[] tidy(double[] x) {
    double[] feasible = problem.feasible(x);
    if (ClassShift.applies(problem)) {
      ClassShift.minimisePenalty(problem, feasible);
    }
    return feasible;
  }

  private long key(int purpose) {
    return Hash.at(Hash.at(Hash.at(settings.seed(), 2), steps), purpose);
  }

  @Override
  public long steps() {
    return steps;
  }

  @Override
  public String method() {
    return svrg == null ? "lbfgs" : "svrg";
  }

  @Override
  public double progress() {
    return convergence.result == null ? convergence.progress : 1;
  }

  @Override
  public Result result() {
    return Objects.requireNonNull(convergence.result, "The run has not ended.");
  }

  @Override
  public State state() {
    return new State(
        steps,
        rowsDrawn,
        convergence.progress,
        candidate,
        kept,
        convergence.result,
        problem.data().rowsRead(),
        new Learnt(
            smoothing,
            here == null ? null : here.pass().plain(),
            monitor.state(),
            curvature.state(),
            secants.state(),
            convergence.state(),
            svrg == null ? null : svrg.state()));
  }

  @Override
  public boolean keepsStates() {
    return true;
  }

  @Override
  public Class<State> stateType() {
    return State.class;
  }

  @Override
  public void restore(State state) {
    rebuild = null;
    convergence.restart = null;
    steps = state.steps;
    rowsDrawn = state.rowsDrawn;
    convergence.progress = state.progress;
    convergence.result = state.result;
    kept = state.kept;
    candidate = state.candidate;
    problem.data().countRows(state.rowsRead - problem.data().rowsRead());
    Learnt learnt = state.learnt;
    if (learnt == null) {
      candidate = Arrays.stream(candidate).allMatch(Double::isFinite) ? candidate : kept;
      return;
    }
    smoothing = learnt.smoothing;
    monitor.restore(learnt.monitor);
    curvature.restore(learnt.curvature);
    secants.restore(learnt.secants);
    convergence.restore(learnt.convergence);
    if (svrg != null && learnt.svrg != null) {
      svrg.restore(learnt.svrg);
    }
    here =
        learnt.pass == null ? null : Anchor.of(problem, kept, smoothing.loss(problem), learnt.pass);
    residual = here == null ? null : Residual.at(problem, here, curvature.preconditioner());
  }
}
