package dev.stillpoint.run.migration;

import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.sgd.Replica;
import dev.stillpoint.optim.sgd.ScaledWeights;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.optim.sgd.StationarityLog;
import dev.stillpoint.optim.sgd.Weights;
import dev.stillpoint.optim.solver.BestPoint;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.rounds.question.Pass;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.run.training.Training;
import dev.stillpoint.stats.stationarity.Ensemble;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.Replicas;
import dev.stillpoint.stats.stationarity.Timetable;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Migrates the state in a checkpoint of format 1, which lists values by position. Arguments are
 * read from left to right.
 */
public record FormatOne(DataInput in, Training training) {
  public void restore() throws IOException {
    List<String> columns = list(in.readInt(), in::readUTF);
    List<double[]> rows = list(in.readInt(), () -> doubles(columns.size()));
    Solver<?> solver = training.solver();
    if (solver instanceof BatchSolver batch) {
      batch.restore(batch());
    } else if (solver instanceof Sgd sgd) {
      sgd.restore(sgd(1));
    } else if (training instanceof Study study) {
      study.solver().restore(study(study));
    }
    // The format does not say which method led to a row.
    training
        .trace()
        .restore(
            new Trace.State(
                columns,
                rows,
                Collections.nCopies(
                    rows.size(), solver instanceof BatchSolver ? "" : solver.method())));
  }

  private Ensemble.State study(Study study) throws IOException {
    int replicas = study.options().replicas();
    List<Ensemble.Stage> stages = new ArrayList<>();
    for (int runs = in.readInt() + 1; runs > 0; runs--) {
      boolean diverged = in.readBoolean();
      Iterator<double[]> tables = list(in.readInt(), this::array).iterator();
      Map<Observations.Quantity, double[]> byQuantity = new HashMap<>();
      for (String name :
          List.of(
              "OBJECTIVE",
              "GRADIENT_NORM",
              "BATCH_SECOND_MOMENT",
              "LOSS",
              "VALIDATION_LOSS",
              "STEP_SIZE")) {
        byQuantity.put(
            Observations.Quantity.valueOf(name),
            spread(tables.next(), study.combinations().get(stages.size()).observations()));
      }
      // The runs took turns, so only the last is under way.
      Sgd.State sgd = runs > 1 ? null : sgd(replicas);
      stages.add(
          new Ensemble.Stage(
              new Observations.State(byQuantity, Map.of(), null),
              sgd == null ? null : new Replicas.State(sgd, List.of()),
              sgd == null || !sgd.begun() ? -1 : sgd.step(),
              diverged));
    }
    return new Ensemble.State(stages, null);
  }

  private Sgd.State sgd(int replicas) throws IOException {
    return new Sgd.State(
        in.readLong(), in.readBoolean(), in.readLong(), list(replicas, this::replica));
  }

  private Replica.State replica() throws IOException {
    double[] point = array();
    double[] sum = array();
    double[] t =
        ScaledWeights.suits(training.loaded().problem())
            ? array()
            : new double[] {1, 0, 0, in.readDouble()};
    double[] e = array();
    BestPoint lowest = best();
    BestPoint validated = best();
    Result result = result();
    double[] s = array();
    double[] gradient = array();
    return new Replica.State(
        new Weights.State(point, sum, t[0], t[1], t[2], t[3]),
        List.of(),
        new StationarityLog.BatchEstimates(e[0], e[1], e[2], e[3], e[4]),
        lowest,
        validated,
        result,
        s[0],
        s[1],
        s[2] < 0 ? null : new Pass(s[2], gradient, Double.NaN));
  }

  /**
   * Spreads a table over today's timetable, which also has the steps at which settings are
   * compared.
   */
  private static double[] spread(double[] table, Observations over) {
    Timetable timetable = over.timetable();
    int width = over.replicas();
    double[] spread = new double[timetable.size() * width];
    Arrays.fill(spread, Double.NaN);
    for (int index = 0, from = 0; index < timetable.size(); index++) {
      if (timetable.isPlanned(timetable.step(index))) {
        System.arraycopy(table, width * from++, spread, width * index, width);
      }
    }
    return spread;
  }

  /** Only how far the solver has come; what follows in the file, it can find again. */
  private BatchSolver.State batch() throws IOException {
    long steps = in.readLong();
    double[] s = array();
    return BatchSolver.State.at(steps, s[1], s[2], array(), array(), result(), in.readLong());
  }

  private BestPoint best() throws IOException {
    int age = in.readInt();
    return new BestPoint(result(), age);
  }

  private @Nullable Result result() throws IOException {
    return in.readBoolean()
        ? new Result(
            Outcome.valueOf(in.readUTF()), array(), measurement(), in.readBoolean(), List.of())
        : null;
  }

  private Measurement measurement() throws IOException {
    long step = in.readLong();
    double[] v = array();
    return new Measurement(step, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9]);
  }

  private double[] array() throws IOException {
    return doubles(in.readInt());
  }

  private double[] doubles(int count) throws IOException {
    double[] values = new double[count];
    for (int at = 0; at < values.length; at++) {
      values[at] = in.readDouble();
    }
    return values;
  }

  private static <T> List<T> list(int count, IOSupplier<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    while (items.size() < count) {
      items.add(item.get());
    }
    return items;
  }
}
