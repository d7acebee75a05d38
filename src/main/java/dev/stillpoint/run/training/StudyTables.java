package dev.stillpoint.run.training;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A study's two tables: the mean curves of its trace, and every measurement of every replica. */
public final class StudyTables {
  public static final String MEAN = "mean";
  public static final String LOW = "low";
  public static final String HIGH = "high";
  public static final String PASSES = "passes";
  public static final String BYTES = "bytes";

  /** The mean over the replicas is under this name, and its limits after it with an underscore. */
  public static final String OBJECTIVE = Measurements.OBJECTIVE;

  public static final List<String> TRACE_COLUMNS =
      List.of(
          Trace.STEP,
          MEAN,
          LOW,
          HIGH,
          OBJECTIVE,
          OBJECTIVE + "_" + LOW,
          OBJECTIVE + "_" + HIGH,
          Measurements.LOSS,
          Measurements.VALIDATION_LOSS,
          Measurements.STEP_SIZE,
          Trace.COMBINATION,
          PASSES,
          BYTES);

  /** The settings that both tables repeat in every row, so that rows can be grouped by them. */
  private static final List<Setting> LABELLED =
      StudyOptions.LISTS.stream().filter(setting -> setting != Setting.METHOD).toList();

  static final List<String> LABELS =
      LABELLED.stream()
          .map(
              setting ->
                  (setting == Setting.STEP_SIZE ? "initial_" : "")
                      + setting.key().replace('-', '_'))
          .toList();

  /**
   * The quantities that come before the combination's number in replicas.csv, and those after it.
   */
  private static final List<Quantity> MEASURED =
      Stream.of(Quantity.values()).takeWhile(quantity -> quantity != Quantity.PASSES).toList();

  private static final List<Quantity> SPENT = List.of(Quantity.PASSES, Quantity.BYTES);

  private StudyTables() {}

  /** The values of {@link #TRACE_COLUMNS} at a measured step of the combination with this index. */
  public static double[] traceRow(Observations observations, long step, int index) {
    Interval norm = Interval.of(observations.at(Quantity.GRADIENT_NORM, step));
    Interval objective = Interval.of(observations.at(Quantity.OBJECTIVE, step));
    return new double[] {
      (double) step,
      norm.mean(),
      norm.low(),
      norm.high(),
      objective.mean(),
      objective.low(),
      objective.high(),
      observations.mean(Quantity.LOSS, step),
      observations.mean(Quantity.VALIDATION_LOSS, step),
      observations.mean(Quantity.STEP_SIZE, step),
      index + 1,
      observations.mean(Quantity.PASSES, step),
      observations.mean(Quantity.BYTES, step)
    };
  }

  /** The cells under {@link #LABELS}; empty where the method has no such setting. */
  static List<Object> labels(Combination combination) {
    Map<Setting, Object> values = combination.options().settings();
    SgdSettings settings = combination.settings();
    if (settings != null) {
      values.put(Setting.COMPRESS, settings.sampler().compression());
      values.putIfAbsent(Setting.CLIP, StudyOptions.NONE);
      values.put(Setting.LOCAL_STEPS, settings.localSteps());
      values.put(Setting.BATCH_SIZE, settings.sampler().batchSize());
    }
    if (combination.options().method() == Method.SGD) {
      values.putIfAbsent(Setting.STEP_RULE, StudyOptions.NONE);
      values.put(Setting.MOMENTUM, combination.options().sgd().momentumOrDefault());
    }
    values.put(Setting.EPSILON, combination.epsilon());
    return LABELLED.stream()
        .map(setting -> values.getOrDefault(setting, ""))
        .map(value -> value instanceof Number ? value : OptionText.of(value))
        .toList();
  }

  /** Writes replicas.csv. A replica that diverged has no rows from then on. */
  public static void writeReplicas(List<Combination> combinations, CsvOutput csv)
      throws IOException {
    List<String> header = new ArrayList<>(List.of("replica", Trace.STEP));
    MEASURED.forEach(quantity -> header.add(quantity.name().toLowerCase(Locale.ROOT)));
    header.addAll(List.of(Trace.COMBINATION, PASSES, BYTES));
    header.addAll(LABELS);
    header.add("method");
    csv.row(header);
    for (int index = 0; index < combinations.size(); index++) {
      Observations observations = combinations.get(index).observations();
      List<Object> labels = new ArrayList<>(labels(combinations.get(index)));
      labels.add(OptionText.of(combinations.get(index).options().method()));
      for (int at = 0; at < observations.timetable().size(); at++) {
        writeStep(observations, observations.timetable().step(at), index, labels, csv);
      }
    }
  }

  private static void writeStep(
      Observations observations, long step, int index, List<Object> labels, CsvOutput csv)
      throws IOException {
    List<double[]> columns =
        Stream.concat(MEASURED.stream(), SPENT.stream())
            .map(quantity -> observations.at(quantity, step))
            .toList();
    double[] objectives = observations.at(Quantity.OBJECTIVE, step);
    for (int replica = 0; replica < objectives.length; replica++) {
      if (!Double.isNaN(objectives[replica])) {
        List<Object> cells = new ArrayList<>(List.of(replica, step));
        for (double[] column : columns) {
          cells.add(column[replica]);
        }
        cells.add(cells.size() - SPENT.size(), index + 1);
        cells.addAll(labels);
        csv.row(cells);
      }
    }
  }
}
