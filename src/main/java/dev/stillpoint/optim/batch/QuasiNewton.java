package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Pieces;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.ClassShift;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Inquiry;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * One step of L-BFGS (Liu and Nocedal 1989) on top of the preconditioner, with its line search.
 *
 * <p>Under L1 and limits, f is smooth while no weight crosses 0 or a limit (Andrew and Gao 2007).
 * So the step is that of the weights that are free, and one that would cross stops there. In a ball
 * or simplex the step goes to the minimum of the quadratic model within it (Lee, Sun and Saunders
 * 2014).
 */
final class QuasiNewton {
  /** A step must gain this share of what its slope promises. */
  private static final double SUFFICIENT = 1e-2;

  /** It is too short while f still falls along it at this share of its first rate. */
  private static final double STEEP = 0.9;

  /** Within this share of f, the curvature is that of the anchor. */
  private static final double NEAR = 0.02;

  /** Each shortens a step two to ten times. */
  private static final int MOST_TRIALS = 30;

  /** Of stopping weights and moving the others in their place, each with a factor of its own. */
  private static final int MOST_PROJECTIONS = 12;

  /** Weights stop together if they reach their edges within this share of the rest of the step. */
  private static final double TOGETHER = 0.2;

  private final Problem problem;
  private final SecantPairs secants;
  private final Preconditioner preconditioner;
  private final Anchor from;
  private final Residual residual;
  private final Function<double[], Inquiry<Anchor>> visit;
  private long trials;
  private double[] step = new double[0];
  private boolean corrected;

  /** A length of the step between two others, and the slope of f along it. */
  private record Trial(double length, double low, double high, double slope) {}

  /**
   * From an anchor, which joins the secants.
   *
   * @param passes the most times that it may visit a point
   */
  QuasiNewton(
      Problem problem,
      SecantPairs secants,
      Preconditioner preconditioner,
      Anchor from,
      Residual residual,
      Function<double[], Inquiry<Anchor>> visit,
      long passes) {
    this.problem = problem;
    this.secants = secants;
    this.preconditioner = preconditioner;
    this.from = from;
    this.residual = residual;
    this.visit = visit;
    trials = Math.min(passes, MOST_TRIALS);
    secants.add(from.point(), from.gradient());
  }

  /** Gives a lower point, or else the anchor itself. */
  Inquiry<Anchor> step() {
    return afresh(from);
  }

  private Inquiry<Anchor> afresh(Anchor best) {
    step = direction();
    return search(1, best, 0, Double.POSITIVE_INFINITY);
  }

  /** What to subtract from the point. */
  private double[] direction() {
    return problem.constraint() instanceof Constraint.Limits
        ? secants.newtonStep(residual.free(), residual.slopes())
        : Vectors.plus(
            from.point(),
            -1,
            new MetricProx(problem, preconditioner, secants.pairs())
                .step(from.point(), from.gradient(), 1));
  }

  /**
   * Tries a length between one that was too short, which reached the best point, and one that was
   * too long.
   */
  private Inquiry<Anchor> search(double length, Anchor best, double low, double high) {
    double[] x = Vectors.plus(from.point(), -length, step);
    if (problem.hasProx() && problem.constraint() instanceof Constraint.Limits limits) {
      project(x, limits);
    } else if (problem.hasProx()) {
      x = problem.feasible(x);
    }
    double[] move = problem.hasProx() ? Vectors.plus(x, -1, from.point()) : step;
    double unit = problem.hasProx() ? 1 : -length;
    double smoothSlope = unit * Vectors.dot(from.gradient(), move, move.length);
    double slope =
        !problem.hasProx()
            ? smoothSlope
            : problem.constraint() instanceof Constraint.Limits
                ? Vectors.dot(residual.slopes(), move, move.length)
                : smoothSlope + problem.penalty().l1() * changeOfL1(x);
    if (!(slope < 0) && low == 0 && !secants.pairs().isEmpty()) {
      // Pairs from other free weights can point uphill, which P alone does not.
      secants.forgetPairs();
      return afresh(best);
    } else if (!(slope < 0) || trials-- == 0) {
      return problem.hasProx() && trials > 0 && low == 0 && length > 1e-9
          ? search(length / 4, best, 0, length)
          : Inquiry.of(best);
    }
    if (problem.hasProx() && ClassShift.applies(problem)) {
      ClassShift.minimisePenalty(problem, x);
    }
    Trial trial = new Trial(length, low, high, slope);
    return visit
        .apply(x)
        .then(
            there ->
                judge(
                    trial,
                    there,
                    best,
                    unit * Vectors.dot(there.gradient(), move, move.length) - smoothSlope));
  }

  /** Takes a trial's end, or tries again. The bend is how much the slope has risen along it. */
  private Inquiry<Anchor> judge(Trial trial, Anchor there, Anchor best, double bend) {
    // Where rounding hides the fall of f, the slopes at both ends tell it.
    boolean hidden =
        !Anchor.exceeds(there.objective(), from.objective())
            && !Anchor.exceeds(from.objective(), there.objective());
    double rise = hidden ? trial.slope + bend / 2 : there.objective() - from.objective();
    if (!(rise <= SUFFICIENT * trial.slope)
        || Anchor.exceeds(there.objective(), best.objective())) {
      // A step that went a little wrong has a secant that says where, which a shorter one does not
      // use.
      if (!corrected && trial.low == 0 && rise < NEAR * from.objective()) {
        corrected = true;
        secants.learn(there.point(), there.gradient());
        return afresh(best);
      }
      return shorten(trial, best, rise);
    }
    boolean open = Double.isInfinite(trial.high);
    // A projected path bends, so its slope says little once it has been too long.
    boolean goesFurther =
        !problem.hasProx()
            || (open
                && problem.constraint() instanceof Constraint.Limits
                && !Arrays.equals(there.point(), best.point()));
    return trial.slope + bend < STEEP * trial.slope && goesFurther
        ? search(
            open ? 4 * trial.length : (trial.length + trial.high) / 2,
            there,
            trial.length,
            trial.high)
        : Inquiry.of(there);
  }

  private Inquiry<Anchor> shorten(Trial trial, Anchor best, double rise) {
    if (trial.low > 0) {
      return problem.hasProx()
          ? Inquiry.of(best)
          : search((trial.low + trial.length) / 2, best, trial.low, trial.length);
    }
    // The minimum of a parabola through both ends.
    double share = -trial.slope / (2 * (rise - trial.slope));
    return search(trial.length * (share > 0.1 ? Math.min(0.5, share) : 0.1), best, 0, trial.length);
  }

  private double changeOfL1(double[] x) {
    return IntStream.range(0, problem.architecture().weights())
        .mapToDouble(j -> Math.abs(x[j]) - Math.abs(from.point()[j]))
        .sum();
  }

  /**
   * Brings x back into the anchor's orthant, in P's metric: the weights that still can make up for
   * those that were stopped. Among correlated features, stopping one alone would undo the step.
   */
  private void project(double[] x, Constraint.Limits limits) {
    int weights = problem.architecture().weights();
    int k = problem.architecture().margins();
    Preconditioner free = residual.free();
    for (int round = 0; ; round++) {
      double[] cut = cuts(x, limits);
      int[] crossing =
          Arrays.stream(preconditioner.block())
              .filter(j -> j >= 0)
              .flatMap(j -> IntStream.range(j * k, (j + 1) * k))
              .filter(j -> cut[j] != 0)
              .toArray();
      boolean madeUp = crossing.length > 0 && round < MOST_PROJECTIONS;
      if (madeUp && round < MOST_PROJECTIONS - 2) {
        keepEarliest(x, crossing, cut);
      }
      Pieces.forEach(
          weights,
          (first, length) -> {
            for (int j = first; j < first + length; j++) {
              x[j] = cut[j] == 0 ? x[j] : edge(j, x[j], limits);
            }
          });
      if (madeUp) {
        free = free.holding(j -> cut[j] != 0);
        double[] others = new double[x.length];
        preconditioner.multiply(cut, others);
        free.solve(others);
        Vectors.axpy(-1, others, x);
      }
      preconditioner.centreIntercepts(-1, cut);
      Vectors.axpy(1, cut, weights, x, weights, x.length - weights);
      if (!madeUp) {
        return;
      }
    }
  }

  /**
   * Cancels the cuts of weights that cross later: with the first ones stopped, they may not cross
   * at all.
   */
  private void keepEarliest(double[] x, int[] crossing, double[] cut) {
    IntToDoubleFunction beyond = j -> cut[j] / (from.point()[j] - x[j]);
    double first = Arrays.stream(crossing).mapToDouble(beyond).max().orElseThrow();
    for (int j : crossing) {
      cut[j] = beyond.applyAsDouble(j) < (1 - TOGETHER) * first ? 0 : cut[j];
    }
  }

  /** How far each weight must move to be in its orthant. */
  private double[] cuts(double[] x, Constraint.Limits limits) {
    double[] cut = new double[x.length];
    Pieces.forEach(
        problem.architecture().weights(),
        (first, length) -> {
          for (int j = first; j < first + length; j++) {
            cut[j] = edge(j, x[j], limits) - x[j];
          }
        });
    return cut;
  }

  /** The nearest value that a weight may take. */
  private double edge(int j, double value, Constraint.Limits limits) {
    double start = from.point()[j];
    double side = start == 0 ? -residual.slopes()[j] : start;
    boolean crosses = problem.penalty().l1() > 0 && (value < 0) != (side < 0);
    return residual.free().holds(j) ? start : limits.clip(j, crosses ? 0 : value);
  }
}
