package dev.stillpoint.stationarity;

import dev.stillpoint.solver.Measurement;
import dev.stillpoint.solver.Observer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.math3.stat.StatUtils;

/**
 * The exact measurements of all replicas at the steps of a timetable. What has not been measured,
 * as after a replica diverged, is NaN, so that no estimate rests on the survivors alone.
 */
public final class Observations implements Observer {
  /** What is kept of a measurement. */
  public enum Quantity {
    OBJECTIVE,
    GRADIENT_NORM,
    BATCH_SECOND_MOMENT,
    LOSS,
    VALIDATION_LOSS,
    STEP_SIZE
  }

  private final Timetable timetable;
  private final int replicas;
  private final Map<Quantity, double[]> values = new EnumMap<>(Quantity.class);

  public Observations(Timetable timetable, int replicas) {
    this.timetable = timetable;
    this.replicas = replicas;
    for (Quantity quantity : Quantity.values()) {
      double[] table = new double[Math.multiplyExact(timetable.size(), replicas)];
      Arrays.fill(table, Double.NaN);
      values.put(quantity, table);
    }
  }

  public Timetable timetable() {
    return timetable;
  }

  public int replicas() {
    return replicas;
  }

  /** Whether the timetable has this step. */
  public boolean measures(long step) {
    return timetable.indexOf(step) >= 0;
  }

  @Override
  public void measured(int replica, Measurement measurement, double[] x) {
    int index = timetable.indexOf(measurement.step());
    if (index >= 0) {
      values.forEach(
          (quantity, table) -> table[index * replicas + replica] = read(quantity, measurement));
    }
  }

  private static double read(Quantity quantity, Measurement measurement) {
    return switch (quantity) {
      case OBJECTIVE -> measurement.objective();
      case GRADIENT_NORM -> measurement.gradientNorm();
      case BATCH_SECOND_MOMENT -> measurement.secondMoment();
      case LOSS -> measurement.loss();
      case VALIDATION_LOSS -> measurement.validationLoss();
      case STEP_SIZE -> measurement.stepSize();
    };
  }

  /** Each replica's value at a step of the timetable. */
  public double[] at(Quantity quantity, long step) {
    int from = timetable.indexOf(step) * replicas;
    return Arrays.copyOfRange(all(quantity), from, from + replicas);
  }

  /** The mean over the replicas at a step of the timetable. */
  public double mean(Quantity quantity, long step) {
    return StatUtils.mean(at(quantity, step));
  }

  /** Step after step, and within a step replica after replica. Not to be changed. */
  double[] all(Quantity quantity) {
    return Objects.requireNonNull(values.get(quantity));
  }

  public double lowestObjective() {
    return Arrays.stream(all(Quantity.OBJECTIVE)).filter(Double::isFinite).min().orElse(Double.NaN);
  }

  /** The tables, which are not to be changed. */
  public Map<Quantity, double[]> state() {
    return values;
  }

  public void restore(Map<Quantity, double[]> state) {
    values.putAll(state);
  }
}
