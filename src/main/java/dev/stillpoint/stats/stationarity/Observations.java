package dev.stillpoint.stats.stationarity;

import dev.stillpoint.optim.solver.Measurement;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * The exact measurements of all replicas at the steps of a timetable. What has not been measured,
 * as after a replica diverged, is NaN, so that no estimate rests on the survivors alone.
 */
public final class Observations {
  /** What is kept of a measurement. */
  public enum Quantity {
    OBJECTIVE,
    GRADIENT_NORM,
    BATCH_SECOND_MOMENT,
    LOSS,
    VALIDATION_LOSS,
    STEP_SIZE,
    PASSES,
    BYTES
  }

  /** What is kept of each replica at a budget, in this order. */
  public enum Standing {
    /** The {@link Score} that is ranked. */
    SCORE,
    OBJECTIVE,
    /** 1 if the replica ended with a whole layer dead. */
    DEAD
  }

  /** For a checkpoint. An earlier release returned no averages, and left the last null. */
  public record State(
      Map<Quantity, double[]> tables,
      Map<Cost.Unit, double[]> scores,
      @Nullable Map<Quantity, double[]> returned) {}

  private final Timetable timetable;
  private final int replicas;
  private final Map<Quantity, double[]> values = new EnumMap<>(Quantity.class);

  private final Map<Quantity, double[]> returned = new EnumMap<>(Quantity.class);

  private final Cost budget;
  private final Score score;
  private final Map<Cost.Unit, double[]> scores = new EnumMap<>(Cost.Unit.class);

  /** The replicas are compared with those of other settings at the budget, by the score. */
  public Observations(Timetable timetable, int replicas, Cost budget, Score score) {
    this.score = score;
    this.budget = budget;
    for (Cost.Unit unit : Cost.Unit.values()) {
      scores.put(unit, padded(new double[replicas], replicas));
    }
    this.timetable = timetable;
    this.replicas = replicas;
    for (Quantity quantity : Quantity.values()) {
      double[] table = new double[Math.multiplyExact(timetable.size(), replicas)];
      Arrays.fill(table, Double.NaN);
      values.put(quantity, table);
    }
  }

  /** An earlier release kept only the scores. */
  private static double[] padded(double[] standings, int replicas) {
    double[] all = Arrays.copyOf(standings, Standing.values().length * replicas);
    Arrays.fill(all, standings.length, all.length, Double.NaN);
    return all;
  }

  public Timetable timetable() {
    return timetable;
  }

  public int replicas() {
    return replicas;
  }

  public Score score() {
    return score;
  }

  /** Whether the timetable has this step. */
  public boolean measures(long step) {
    return timetable.indexOf(step) >= 0;
  }

  /**
   * Takes in a measurement.
   *
   * @param lasting whether it stands for all later steps too, until another is made
   */
  void add(int replica, Measurement measurement, Cost spent, boolean lasting) {
    int index = timetable.indexOf(measurement.step());
    int end = lasting ? timetable.size() : index + 1;
    for (int at = index < 0 ? -index - 1 : index; at < end; at++) {
      int place = at * replicas + replica;
      values.forEach((quantity, table) -> table[place] = read(quantity, measurement, spent));
    }
    stand(replica, measurement, score.at(measurement), spent);
  }

  /** Takes in the point that a replica returns, which may be an average, and its final score. */
  void end(int replica, Measurement measurement, double value, Cost spent) {
    for (Quantity quantity : List.of(Quantity.OBJECTIVE, Quantity.GRADIENT_NORM)) {
      returned.computeIfAbsent(quantity, key -> at(key, timetable.steps()))[replica] =
          read(quantity, measurement, spent);
    }
    stand(replica, measurement, value, spent);
  }

  private void stand(int replica, Measurement measurement, double value, Cost spent) {
    scores.forEach(
        (unit, ofReplicas) -> {
          if (measurement.step() == 0 || spent.isWithin(budget, unit)) {
            ofReplicas[replica] = value;
            ofReplicas[replicas + replica] = measurement.objective();
          }
        });
  }

  /** Leaves a replica that diverged without scores. */
  void disqualify(int replica) {
    scores.values().forEach(ofReplicas -> ofReplicas[replica] = Double.NaN);
  }

  void noteDead(int replica) {
    scores.values().forEach(all -> all[2 * replicas + replica] = 1);
  }

  /** Each replica's last within the budget. */
  public double[] standings(Standing kind, Cost.Unit unit) {
    int from = List.of(Standing.values()).indexOf(kind) * replicas;
    return Arrays.copyOfRange(Objects.requireNonNull(scores.get(unit)), from, from + replicas);
  }

  /** Whether nothing that is measured after this cost can count. */
  boolean isSpent(Cost spent) {
    return spent.steps() >= timetable.steps()
        && Stream.of(Cost.Unit.values()).noneMatch(unit -> spent.isWithin(budget, unit));
  }

  private static double read(Quantity quantity, Measurement measurement, Cost spent) {
    return switch (quantity) {
      case OBJECTIVE -> measurement.objective();
      case GRADIENT_NORM -> measurement.gradientNorm();
      case BATCH_SECOND_MOMENT -> measurement.secondMoment();
      case LOSS -> measurement.loss();
      case VALIDATION_LOSS -> measurement.validationLoss();
      case STEP_SIZE -> measurement.stepSize();
      case PASSES -> spent.passes();
      case BYTES -> spent.bytes();
    };
  }

  /** Each replica's value at a step of the timetable. */
  public double[] at(Quantity quantity, long step) {
    int from = timetable.indexOf(step) * replicas;
    return Arrays.copyOfRange(all(quantity), from, from + replicas);
  }

  /** Each replica's f or gradient norm at the point that it returned. Not to be changed. */
  public double[] returned(Quantity quantity) {
    return returned.getOrDefault(quantity, at(quantity, timetable.steps()));
  }

  /** The mean over the replicas at a step of the timetable. */
  public double mean(Quantity quantity, long step) {
    return StatUtils.mean(at(quantity, step));
  }

  /** Step after step, and within a step replica after replica. Not to be changed. */
  double[] all(Quantity quantity) {
    return Objects.requireNonNull(values.get(quantity));
  }

  /** False if the first measurements come from a checkpoint that held no passes or bytes. */
  public boolean hasCosts() {
    return !Double.isNaN(all(Quantity.PASSES)[0]);
  }

  public double lowestObjective() {
    return Arrays.stream(all(Quantity.OBJECTIVE)).filter(Double::isFinite).min().orElse(Double.NaN);
  }

  /** The tables, which are not to be changed. */
  State state() {
    return new State(values, scores, returned);
  }

  void restore(State state) {
    values.putAll(state.tables);
    returned.putAll(Objects.requireNonNullElse(state.returned, Map.of()));
    state.scores.forEach((unit, stored) -> scores.put(unit, padded(stored, replicas)));
  }
}
