package dev.stillpoint.optim;

import dev.stillpoint.objective.Loss;
import java.util.stream.IntStream;

/**
 * Turns an anchor of {@link Svrg} into a measurement, with the best statement that can be made of
 * its gap: a proven bound, or else an estimate.
 *
 * @param decrement half the squared gradient under the inverse of the preconditioner: the gap, if
 *     that were the Hessian
 */
record Appraisal(Problem problem, Preconditioner preconditioner, Pace pace, double decrement) {
  /** Where the data can be fitted exactly, a gap is taken relative to this share of the first f. */
  private static final double EXACT_FIT = 1e-14;

  /** A fit counts as exact from this share of the first f, or else once rounding stalls the run. */
  private static final double SURELY_EXACT = 1e-20;

  /** The decrement can fall short; all later epochs are taken to gain this many times the last. */
  private static final double FALLS_TO_COME = 10;

  /** Whether the bound holds only once f has been minimised over the intercepts. */
  boolean awaitsProof() {
    return DualityGap.exists(problem) && problem.architecture().intercept();
  }

  /**
   * The anchor as a result.
   *
   * @param level whether f is minimal over the intercepts there
   */
  Result of(Visit visit, boolean level, long steps, PassCounter counter) {
    double[] x = visit.point();
    Anchor.Totals totals = visit.anchor().totals();
    boolean bounded = DualityGap.exists(problem);
    boolean exact = visit.exactObjective() <= SURELY_EXACT * pace.firstObjective;
    Measurement measurement =
        new Measurement(
            steps,
            counter.passes(),
            visit.exactObjective(),
            problem.stationarity(x, visit.gradient(), problem.hasProx() ? mappingStep() : 0),
            relative(visit, bounded ? bound(visit) : estimate(visit), exact),
            totals.exactLoss(),
            problem.validationLosses(x)[0],
            pace.stepSize(),
            Double.NaN,
            Double.NaN,
            problem.weightNorm(x));
    return new Result(Outcome.BUDGET_SPENT, x, measurement, bounded && (level || !awaitsProof()));
  }

  /** The same result with the estimate for its gap. */
  Result unproven(Visit visit, Result here) {
    Measurement m = here.measurement().withGap(relative(visit, estimate(visit), true));
    return new Result(here.outcome(), here.parameters(), m, false);
  }

  private double bound(Visit visit) {
    Anchor.Totals totals = visit.anchor().totals();
    double[] slope = totals.gradient();
    if (awaitsProof()) {
      slope = slope.clone();
      preconditioner.eliminateIntercepts(slope);
    }
    return DualityGap.bound(problem, visit.point(), totals.exactLoss(), totals.support(), slope)
        + preconditioner.interceptGain(totals.gradient());
  }

  private double estimate(Visit visit) {
    double ofSteps = decrement == 0 ? 0 : Math.max(decrement, FALLS_TO_COME * pace.fall);
    return Math.min(visit.exactObjective(), ofSteps + visit.smoothingGap());
  }

  private double relative(Visit visit, double gap, boolean exact) {
    Loss loss = problem.architecture().loss();
    double floor = loss.isProbabilistic() || !exact ? 0 : EXACT_FIT * pace.firstObjective;
    return gap == 0 ? 0 : Math.min(1, gap / Math.max(floor, visit.exactObjective()));
  }

  /** The gradient mapping is taken at a plain step that is safe for the steepest weight. */
  private double mappingStep() {
    int weights = problem.architecture().weights();
    return 1 / IntStream.range(0, weights).mapToDouble(preconditioner::diagonal).max().orElse(1);
  }
}
