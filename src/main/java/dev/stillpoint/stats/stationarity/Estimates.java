package dev.stillpoint.stats.stationarity;

import static dev.stillpoint.stats.stationarity.Observations.Quantity.GRADIENT_NORM;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.stats.stationarity.Timetable.Stratum;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Estimates of E|grad f| from a finished study. The minimum of the mean curve is not among them,
 * since noise biases it downwards.
 */
public record Estimates(Observations observations) {
  /**
   * The theta-weighted mean over t from 0 to T - 1, which is at least the least E|grad f(x_t)| and
   * is what Theorem 2 bounds. The replicas share the drawn steps, so the limits also allow for how
   * far the curve moves within each stratum.
   */
  public Interval weighted() {
    return timetable().strata().isEmpty()
        ? Interval.NONE
        : Interval.of(weightedMeans(), varianceOfDraws());
  }

  /** Each replica's share in {@link #weighted}. */
  double[] weightedMeans() {
    double[] means = new double[observations.replicas()];
    for (Stratum stratum : timetable().strata()) {
      Vectors.axpy(stratum.weight(), norms(stratum.drawn()), means);
    }
    return means;
  }

  /** The variance that the draw of the steps adds to {@link #weighted}. */
  public double varianceOfDraws() {
    double variance = 0;
    for (Stratum stratum : timetable().strata()) {
      double range = stratum.weight() * (curve(stratum.last()) - curve(stratum.first()));
      variance += range * range / 12;
    }
    return variance;
  }

  /** The measured step before T at which the first half of the replicas has its lowest mean. */
  public long bestStep() {
    int half = observations.replicas() / 2;
    long best = 0;
    for (int index = 1; index < timetable().size() - 1; index++) {
      long step = timetable().step(index);
      if (StatUtils.mean(norms(step), 0, half) < StatUtils.mean(norms(best), 0, half)) {
        best = step;
      }
    }
    return best;
  }

  /** At {@link #bestStep}, from the other half of the replicas. */
  public Interval best() {
    int count = observations.replicas();
    if (count < 2 || Double.isNaN(last().mean())) {
      return Interval.NONE;
    }
    return Interval.of(Arrays.copyOfRange(norms(bestStep()), count / 2, count));
  }

  /** At x_T. */
  public Interval last() {
    return Interval.of(norms(timetable().step(timetable().size() - 1)));
  }

  /** Either estimate can confirm a target, since each is at least the least E|grad f(x_t)|. */
  public Verdict reaches(double epsilon) {
    Verdict overall = Verdict.of(weighted(), epsilon);
    Verdict atBest = Verdict.of(best(), epsilon);
    if (overall == Verdict.HOLDS || atBest == Verdict.HOLDS) {
      return Verdict.HOLDS;
    }
    return overall == atBest ? overall : Verdict.INCONCLUSIVE;
  }

  /** The first measured step at which the mean, or a limit, of the interval is at most epsilon. */
  public OptionalLong firstWithin(double epsilon, ToDoubleFunction<Interval> part) {
    return IntStream.range(0, timetable().size())
        .mapToLong(timetable()::step)
        .filter(step -> part.applyAsDouble(Interval.of(norms(step))) <= epsilon)
        .findFirst();
  }

  /** The mean over the replicas, interpolated between the measured steps. */
  private double curve(long step) {
    int index = timetable().indexOf(step);
    if (index >= 0) {
      return observations.mean(GRADIENT_NORM, step);
    }
    long before = timetable().step(-index - 2);
    long after = timetable().step(-index - 1);
    return curve(before) + (curve(after) - curve(before)) * (step - before) / (after - before);
  }

  private double[] norms(long step) {
    return observations.at(GRADIENT_NORM, step);
  }

  private Timetable timetable() {
    return observations.timetable();
  }
}
