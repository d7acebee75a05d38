package dev.stillpoint.stats.stationarity;

import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.optim.solver.Measurement;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What plain sgd achieves under the Polyak-Lojasiewicz condition, |grad f|^2 at least 2 m (f - f*).
 * With a step size eta of at most 1 / H, E f(x_T) - f* is at most
 *
 * <pre>
 * constant:  (1 - eta m)^T delta0 + beta eta C / (2 m)
 * pl:        exp(-eta m T / 2) delta0 + 9 beta C / (2 m^2 T)
 * </pre>
 */
public record PlBound(Constants constants, Triple triple, double m) {
  private static final double ROUNDING = 1e-12;

  /** Steps and a step size that bring the bound within a gap. The steps may be beyond a long. */
  public record Budget(PlBound bound, Schedule schedule, double steps, double stepSize) {}

  /**
   * Limits on f*: it is at most f(x), and by the PL condition at least f(x) - |grad f(x)|^2 / (2
   * m).
   */
  public record Optimum(double low, double high) {
    /** From all the points that were measured, and perhaps one near the optimum. */
    public static Optimum of(double m, List<Observations> runs, Optional<Measurement> near) {
      Optimum known = new Optimum(0, Double.POSITIVE_INFINITY);
      if (near.isPresent()) {
        known = known.with(near.get().objective(), near.get().gradientNorm(), m);
      }
      for (Observations run : runs) {
        double[] objectives = run.all(Observations.Quantity.OBJECTIVE);
        double[] norms = run.all(Observations.Quantity.GRADIENT_NORM);
        for (int i = 0; i < norms.length; i++) {
          known = known.with(objectives[i], norms[i], m);
        }
      }
      return known;
    }

    private Optimum with(double objective, double norm, double m) {
      // The rounding error of a large f must not raise the lower limit.
      double floor = objective * (1 - ROUNDING) - norm * norm / (2 * m);
      return Double.isFinite(floor)
          ? new Optimum(Math.max(low, floor), Math.min(high, objective))
          : this;
    }

    /** Whether the limits cross, so that m is no PL constant. */
    public boolean refutes() {
      return low > high;
    }

    /** E f - f*, given E f. */
    public Interval gap(Interval objective) {
      return new Interval(
          Math.max(0, objective.mean() - high),
          Math.max(0, objective.low() - high),
          objective.high() - low);
    }

    /** A bound may fall below the rounding of f. */
    public Verdict verdict(Interval gap, double bound) {
      return Verdict.of(gap, bound + 2 * ROUNDING * high);
    }
  }

  /** The strong convexity of a linear model's f, which is a PL constant; 0 if none is known. */
  public static double knownConstant(Problem problem) {
    Penalty penalty = problem.penalty();
    // The nonconvex penalty's second derivative is at least -1/2 of its factor.
    return problem.architecture().intercept() || !problem.architecture().loss().isConvex()
        ? 0
        : Math.max(0, penalty.l2() - penalty.nonconvex() / 2);
  }

  /** One for each valid triple. */
  public static Stream<PlBound> candidates(Constants constants, double m) {
    return constants.triples().stream().map(triple -> new PlBound(constants, triple, m));
  }

  /** The shortest plan of a schedule, over the valid triples. */
  public static Budget shortest(Constants constants, double m, Schedule schedule, double gap) {
    return candidates(constants, m)
        .map(bound -> bound.budget(schedule, gap))
        .min(Comparator.comparingDouble(Budget::steps))
        .orElseThrow();
  }

  /** The lowest bound of a valid triple; infinite if the step size is too large for all. */
  public static double lowest(Constants constants, double m, StepSizes sizes, long steps) {
    return candidates(constants, m)
        .mapToDouble(bound -> bound.value(sizes.schedule(), sizes.size(), (double) steps))
        .min()
        .orElseThrow();
  }

  /** 1 / H, where H = max{2 beta A / m, 2 beta B, m}. */
  public double largestStepSize() {
    return 1 / Math.max(m, 2 * constants.beta() * Math.max(triple.a() / m, triple.b()));
  }

  /**
   * The theorem measures f from f*, not from f_lo. That adds 2 A (f* - f_lo), at most 2 A delta0,
   * to C.
   */
  public double c() {
    return triple.c() + 2 * triple.a() * constants.delta0();
  }

  /** For the constant or the pl schedule. */
  public double value(Schedule schedule, double stepSize, double steps) {
    if (stepSize > largestStepSize() * (1 + Guarantee.ROUNDING)) {
      return Double.POSITIVE_INFINITY;
    }
    double noise = constants.beta() * c() / (2 * m);
    return schedule == Schedule.CONSTANT
        ? Math.exp(steps * Math.log1p(-Math.min(1, stepSize * m))) * constants.delta0()
            + stepSize * noise
        : Math.exp(-stepSize * m * steps / 2) * constants.delta0() + 9 * noise / (m * steps);
  }

  private Budget budget(Schedule schedule, double gap) {
    // A constant step leaves half the gap to the noise.
    double size =
        schedule == Schedule.CONSTANT
            ? Math.min(largestStepSize(), m * gap / (constants.beta() * c()))
            : largestStepSize();
    double high = 1;
    while (value(schedule, size, high) > gap && high < Double.MAX_VALUE / 2) {
      high *= 2;
    }
    for (double cut = high / 4; cut >= 1; cut /= 2) {
      high -= value(schedule, size, high - cut) <= gap ? cut : 0;
    }
    return new Budget(this, schedule, high, size);
  }
}
