package dev.stillpoint.training;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.stationarity.Interval;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Observations.Quantity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A study's two tables: the mean curves of its trace, and every measurement of every replica. */
public final class StudyTables {
  public static final String MEAN = "mean";
  public static final String LOW = "low";
  public static final String HIGH = "high";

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
          Trace.COMBINATION);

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
      index + 1
    };
  }

  /** Writes replicas.csv. A replica that diverged has no rows from then on. */
  public static void writeReplicas(List<Combination> combinations, CsvOutput csv)
      throws IOException {
    List<String> header = new ArrayList<>(List.of("replica", Trace.STEP));
    Stream.of(Quantity.values())
        .forEach(quantity -> header.add(quantity.name().toLowerCase(Locale.ROOT)));
    header.add(Trace.COMBINATION);
    csv.row(header);
    for (int index = 0; index < combinations.size(); index++) {
      Observations observations = combinations.get(index).observations();
      for (int at = 0; at < observations.timetable().size(); at++) {
        writeStep(observations, observations.timetable().step(at), index, csv);
      }
    }
  }

  private static void writeStep(Observations observations, long step, int index, CsvOutput csv)
      throws IOException {
    List<double[]> columns =
        Stream.of(Quantity.values()).map(quantity -> observations.at(quantity, step)).toList();
    double[] objectives = observations.at(Quantity.OBJECTIVE, step);
    for (int replica = 0; replica < objectives.length; replica++) {
      if (!Double.isNaN(objectives[replica])) {
        List<Object> cells = new ArrayList<>(List.of(replica, step));
        for (double[] column : columns) {
          cells.add(column[replica]);
        }
        cells.add(index + 1);
        csv.row(cells);
      }
    }
  }
}
