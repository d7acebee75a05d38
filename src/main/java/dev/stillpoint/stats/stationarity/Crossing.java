package dev.stillpoint.stats.stationarity;

import dev.stillpoint.stats.stationarity.Observations.Quantity;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * When E|grad f| falls to a target, in a run whose noise sets that time.
 *
 * @param steps at which the mean first meets the target, and at which its two limits do
 */
public record Crossing(double epsilon, Interval steps) {
  /**
   * For a run of plain steps along noisy gradients. Empty unless the upper limit comes within
   * epsilon, and noise sets the time.
   */
  public static Optional<Crossing> of(Observations run, double epsilon) {
    Interval steps =
        new Interval(
            first(run, epsilon, Interval::mean),
            first(run, epsilon, Interval::low),
            first(run, epsilon, Interval::high));
    return steps.low() > 0 && steps.high() > 0 && isHeldByNoise(run, steps.mean())
        ? Optional.of(new Crossing(epsilon, steps))
        : Optional.empty();
  }

  /**
   * The p in steps = c / epsilon^p: the least-squares slope on logarithmic axes. That is a weighted
   * sum of the logarithms, so its limits take each time at the limit that moves it most, and hold
   * however the times are correlated.
   */
  public static Interval exponent(List<Crossing> all) {
    if (all.size() < 2) {
      return Interval.NONE;
    }
    double centre = all.stream().mapToDouble(one -> Math.log(one.epsilon)).sum() / all.size();
    double squares = 0;
    double mean = 0;
    double low = 0;
    double high = 0;
    for (Crossing one : all) {
      double x = centre - Math.log(one.epsilon);
      double early = x * Math.log(one.steps.low());
      double late = x * Math.log(one.steps.high());
      squares += x * x;
      mean += x * Math.log(one.steps.mean());
      low += Math.min(early, late);
      high += Math.max(early, late);
    }
    return new Interval(mean / squares, low / squares, high / squares);
  }

  /** Interpolated on logarithmic axes between two measured steps; NaN if there is no such step. */
  private static double first(Observations run, double epsilon, ToDoubleFunction<Interval> part) {
    double before = Double.NaN;
    for (int at = 0; at < run.timetable().size(); at++) {
      long step = run.timetable().step(at);
      double norm = part.applyAsDouble(Interval.of(run.at(Quantity.GRADIENT_NORM, step)));
      if (norm <= epsilon) {
        double from = at == 0 ? 0 : (double) run.timetable().step(at - 1);
        double share = Math.log(before / epsilon) / Math.log(before / norm);
        return from == 0 ? from : from * Math.pow(step / from, share);
      }
      before = norm;
    }
    return Double.NaN;
  }

  /**
   * Without noise, a step of size eta up to 1 / beta lowers f by at least eta |grad f|^2 / 2. Noise
   * sets the time if, over the second half of that time, E f fell by less than these steps would
   * have gained.
   */
  private static boolean isHeldByNoise(Observations run, double time) {
    double promised = 0;
    double fall = 0;
    for (int at = 1; at < run.timetable().size() && run.timetable().step(at - 1) < time; at++) {
      long from = run.timetable().step(at - 1);
      long to = run.timetable().step(at);
      if (to > time / 2) {
        double norm =
            Math.min(run.mean(Quantity.GRADIENT_NORM, from), run.mean(Quantity.GRADIENT_NORM, to));
        promised += (to - from) * run.mean(Quantity.STEP_SIZE, to) * norm * norm / 2;
        fall += run.mean(Quantity.OBJECTIVE, from) - run.mean(Quantity.OBJECTIVE, to);
      }
    }
    return fall < promised;
  }
}
