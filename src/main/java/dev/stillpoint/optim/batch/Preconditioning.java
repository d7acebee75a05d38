package dev.stillpoint.optim.batch;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.batch.BlockPlan.Budget;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.CurvatureSample;
import dev.stillpoint.rounds.question.HeavyRows;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says when a new {@link Preconditioner} is due and of what kind, and makes the passes for it. */
public final class Preconditioning {
  /** The Hessian has changed once f has, by this share. */
  private static final double STALE = 0.02;

  /** A diagonal is so rough that only this much of a change shows. */
  private static final double STALE_DIAGONAL = 0.1;

  /** Fewer passes than this would not tell a new P from the last. */
  private static final double YOUNG = 6;

  /** The {@link Preconditioner#inflation} of independent features, in a pilot's sample, is less. */
  private static final double CORRELATED = 1.25;

  /** What it must be among more features than rows, where the rare ones set the pace anyway. */
  private static final double CORRELATED_IF_WIDE = 10;

  /**
   * Under so weak a penalty even the values of one column, which add up to 1, make the steps slow.
   */
  private static final double VERY_STIFF = 1e5;

  /** Under so strong a penalty the steps are few, and a wide table's block would not pay. */
  private static final double SOFT = 1000;

  /** A block of so many features costs a few passes even on a small table. */
  private static final int NARROW = 512;

  /** Of finding the heavy rows and solving with them, in passes. */
  private static final double HEAVY_COST = 16;

  /** After three times what a large block or heavy rows cost, a run takes them in any case. */
  private static final double SLOW = 60;

  private final Problem problem;
  private final Passes passes;
  private final Costs costs;
  private final @Nullable SvrgPlan svrg;
  private double[] counts = new double[0];
  private long occurring;
  private Budget budget = Budget.PILOT;

  /** The features that have a weight or may get one; null for all. */
  int @Nullable [] movable;

  private boolean outdated;

  /** The f, the passes spent and the cost, in passes, when P was built. */
  private double builtAt;

  private double builtAfter;
  private double cost;

  /** The solver's own passes so far; those of a log must not change the run. */
  private double spent;

  private @Nullable CurvatureSample sample;
  private @Nullable Preconditioner current;

  /** The fields of the same names. */
  @SuppressWarnings("ArrayRecordComponent")
  public record State(
      double[] counts,
      int @Nullable [] movable,
      Budget budget,
      boolean outdated,
      double builtAt,
      double builtAfter,
      double cost,
      double spent,
      @Nullable CurvatureSample sample,
      Preconditioner.@Nullable State current) {}

  /** What a pass has found for a new P. The Gram matrices are null if the plan has no block. */
  record Found(
      Anchor anchor, BlockPlan plan, Passes.@Nullable Grams grams, List<HeavyRows.Row> heavy) {}

  /** For the steps of a plan, or exact ones if it is null. */
  Preconditioning(Passes passes, Costs costs, @Nullable SvrgPlan svrg) {
    this.passes = passes;
    this.costs = costs;
    this.svrg = svrg;
    problem = passes.problem;
  }

  boolean isBuilt() {
    return current != null;
  }

  Preconditioner preconditioner() {
    return Objects.requireNonNull(current);
  }

  /** The rows of the block; null without one. */
  @Nullable CurvatureSample sample() {
    return sample;
  }

  /** Whether the block can hold every feature that matters, at any penalty. */
  boolean isNarrow() {
    return occurring <= NARROW;
  }

  private boolean isWide() {
    return occurring > problem.data().rows();
  }

  private void count(double[] found) {
    counts = found;
    occurring = Arrays.stream(found).filter(count -> count > 0).count();
  }

  double[] counts() {
    return counts;
  }

  void spend(double morePasses) {
    spent += morePasses;
  }

  /** The objective has changed, or a step has shown P to be far off. */
  void outdate() {
    outdated = true;
  }

  /**
   * Whether to build P anew at a point where f will be about this. A costly block is kept until the
   * passes since have cost a third as much, and any is replaced once they have cost twice as much.
   */
  boolean isDue(double objective) {
    double age = spent - builtAfter;
    double stale = cost > 0 ? STALE : STALE_DIAGONAL;
    return outdated
        || (Math.abs(builtAt - objective) > stale * objective && age >= cost / 3)
        || age >= YOUNG + 2 * cost;
  }

  /** Builds a P at a point, with all the features that it can hold. */
  Inquiry<Preconditioner> largest(double[] x, Smoothing smoothing, long key) {
    enlarge();
    return gather(x, smoothing, key).map(found -> build(found, smoothing));
  }

  /** Lets the next blocks be as large as can pay. */
  private void enlarge() {
    budget = budget == Budget.ROWS ? budget : Budget.LARGE;
  }

  /** The run's first pass. */
  Inquiry<Anchor> survey(double[] x, Smoothing smoothing) {
    return Inquiry.both(
        passes.counts(),
        pass(x, smoothing, seeksRows()),
        (found, anchor) -> {
          count(found);
          return anchor;
        });
  }

  /**
   * Builds the first P. The survey tells which features form its block, so that takes a second
   * pass.
   */
  Inquiry<Anchor> begin(Anchor surveyed, Smoothing smoothing, long key) {
    return heavyRows(surveyed, seeksRows())
        .then(
            heavy -> {
              buildDiagonal(surveyed, heavy);
              movable = WorkingSet.movable(problem, surveyed, smoothing);
              BlockPlan plan = plan();
              return grams(plan, surveyed.point(), smoothing, key)
                  .map(
                      grams -> {
                        grams.ifPresent(found -> addBlock(plan, found, smoothing));
                        return surveyed;
                      });
            });
  }

  /** A pass at a point that also brings what a later P needs. */
  Inquiry<Found> gather(double[] x, Smoothing smoothing, long key) {
    boolean seeksRows = seeksRows();
    Inquiry<Anchor> pass = pass(x, smoothing, seeksRows);
    BlockPlan plan = plan();
    BiFunction<Anchor, Optional<Passes.Grams>, Inquiry<Found>> complete =
        (anchor, grams) ->
            heavyRows(anchor, seeksRows)
                .map(heavy -> new Found(anchor, plan, grams.orElse(null), heavy));
    return Inquiry.both(pass, grams(plan, x, smoothing, key), complete).then(rest -> rest);
  }

  Preconditioner build(Found found, Smoothing smoothing) {
    buildDiagonal(found.anchor, found.heavy);
    if (found.grams != null) {
      addBlock(found.plan, found.grams, smoothing);
    }
    if (svrg != null) {
      svrg.sharpness = Double.NaN;
    }
    return preconditioner();
  }

  private Inquiry<Anchor> pass(double[] x, Smoothing smoothing, boolean seeksRows) {
    return Anchor.at(passes, x, smoothing, AnchorPass.Detail.MOMENTS, svrg != null || seeksRows);
  }

  private Inquiry<List<HeavyRows.Row>> heavyRows(Anchor anchor, boolean wanted) {
    return wanted ? Woodbury.find(problem, anchor.pass().score()) : Inquiry.of(List.of());
  }

  private Inquiry<Optional<Passes.Grams>> grams(
      BlockPlan plan, double[] x, Smoothing smoothing, long key) {
    if (plan.features().length == 0) {
      return Inquiry.of(Optional.empty());
    }
    Preconditioner.State last = preconditioner().state();
    CurvatureSample drawn =
        plan.sample(problem, last, counts, smoothing.mix(x), smoothing.width(), key);
    return passes.grams(drawn).map(Optional::of);
  }

  /**
   * Whether the pass for the next P should look for heavy rows. They are likely among more features
   * than rows, or with classes, which a block takes apart. Elsewhere the run must first prove slow.
   */
  private boolean seeksRows() {
    Architecture shape = problem.architecture();
    boolean possible =
        svrg == null && !problem.hasProx() && shape.loss().isSmooth() && !passes.isShared();
    boolean likely = shape.margins() > 1 || shape.features() > problem.data().rows();
    return possible
        && (budget == Budget.ROWS
            || (current == null ? likely : isSlow() || (isWide() && budget == Budget.NONE)));
  }

  private boolean isSlow() {
    return spent > SLOW;
  }

  /**
   * A weight's curvature over its penalty's. L1 counts as the ridge that pulls as hard at the size
   * where the weight alone would cost f.
   */
  private double stiffness(int j) {
    if (counts[j / problem.architecture().margins()] == 0) {
      return 0;
    }
    double curvature = preconditioner().diagonal(j);
    double l1 = problem.penalty().l1();
    double ofL1 = l1 == 0 ? 0 : l1 * Math.sqrt(curvature / (2 * builtAt));
    return curvature / (problem.penalty().ridge(j) + ofL1);
  }

  /** The block for the next P. */
  private BlockPlan plan() {
    boolean retries = isSlow() && !isWide();
    boolean tooMany = counts.length > BlockPlan.MOST_FEATURES;
    // Solvers side by side share their passes, but under L1 each would factorise for each step.
    if (budget == Budget.ROWS
        || (budget == Budget.NONE && !retries)
        || (tooMany && passes.solvers() > 1 && problem.hasProx())) {
      return BlockPlan.NONE;
    }
    double stiffness =
        IntStream.range(0, problem.architecture().weights())
            .mapToDouble(this::stiffness)
            .max()
            .orElse(0);
    if (tooMany && stiffness < SOFT && !isSlow()) {
      return BlockPlan.NONE;
    }
    if (retries || (budget == Budget.PILOT && stiffness > VERY_STIFF)) {
      enlarge();
    }
    // A step by MetricProx multiplies by the block many times, so only a small one pays.
    boolean narrowOnly =
        !(problem.constraint() instanceof Constraint.Limits) || (svrg != null && problem.hasProx());
    BlockPlan plan = BlockPlan.of(costs, budget, counts, movable, this::stiffness);
    return plan.complete() || !narrowOnly ? plan : BlockPlan.NONE;
  }

  private PreconditionerBuilder builder() {
    boolean exact = svrg == null || (svrg.takesEveryRow() && !problem.hasProx());
    return new PreconditionerBuilder(
        problem, counts, exact ? 0 : Objects.requireNonNull(svrg).batchSize());
  }

  private void buildDiagonal(Anchor anchor, List<HeavyRows.Row> heavy) {
    builder().rescale(anchor.pass());
    if (!heavy.isEmpty()
        && budget != Budget.ROWS
        && (budget == Budget.NONE
            || Woodbury.straddle(
                problem, heavy, anchor.pass().second(), BlockPlan.largest(costs, counts)))) {
      budget = Budget.ROWS;
    }
    boolean held = budget == Budget.ROWS && !heavy.isEmpty();
    current = builder().diagonal(anchor.pass(), held ? heavy : List.of());
    sample = null;
    outdated = false;
    builtAt = anchor.objective();
    builtAfter = spent;
    // Among more features than rows, each new diagonal comes with a search for heavy rows.
    cost = held || isWide() ? HEAVY_COST : 0;
  }

  private void addBlock(BlockPlan plan, Passes.Grams grams, Smoothing smoothing) {
    if (budget == Budget.ROWS) {
      return;
    }
    current = builder().withBlock(preconditioner().state(), grams, smoothing.share());
    sample = grams.sample();
    cost = plan.cost();
    if (budget == Budget.PILOT && occurring > plan.features().length) {
      boolean correlated = current.inflation() > (isWide() ? CORRELATED_IF_WIDE : CORRELATED);
      budget = correlated ? Budget.LARGE : Budget.NONE;
      outdate();
    }
  }

  State state() {
    return new State(
        counts,
        movable,
        budget,
        outdated,
        builtAt,
        builtAfter,
        cost,
        spent,
        sample,
        current == null ? null : current.state());
  }

  void restore(State state) {
    count(state.counts);
    movable = state.movable;
    budget = state.budget;
    outdated = state.outdated;
    builtAt = state.builtAt;
    builtAfter = state.builtAfter;
    cost = state.cost;
    spent = state.spent;
    sample = state.sample;
    current = state.current == null ? null : new Preconditioner(problem, state.current);
  }
}
