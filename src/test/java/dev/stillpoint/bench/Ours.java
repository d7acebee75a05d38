package dev.stillpoint.bench;

import dev.stillpoint.dataset.DataLoader;
import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.dataset.Validation;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.report.Measurements;
import dev.stillpoint.training.Fit;
import dev.stillpoint.training.Method;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.SgdSetup;
import dev.stillpoint.training.TrainOptions;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;

/** Stillpoint on cached data, with L2-penalised logistic loss and no intercept. */
final class Ours implements AutoCloseable {
  private final TrainingData data;
  private final Options objective;

  Ours(JavaSparkContext spark, String workload, double l2) {
    DataLoader loader = new DataLoader(spark, ReadOptions.DEFAULTS);
    data = loader.load(Workloads.path(workload), Loss.LOGISTIC, Validation.NONE);
    objective = Options.NONE.with(TrainOptions.L2, l2).with(TrainOptions.NO_INTERCEPT, true);
  }

  PackedDataset data() {
    return data.training();
  }

  private <T> T prepared(Options options, Function<Prepared, T> work) {
    try (Prepared prepared = Prepared.of(data, options, note -> {})) {
      return work.apply(prepared);
    }
  }

  /** A default run to a proven gap, timed from before its tasks start. */
  Curve solve(double gap) {
    return prepared(
        objective.with(TrainOptions.GAP, gap),
        prepared -> {
          Fit fit = new Fit(prepared);
          fit.run();
          return new Curve(
              "Stillpoint",
              fit.trace().column(Measurements.SECONDS),
              fit.trace().column(Measurements.OBJECTIVE));
        });
  }

  /** f*, proven to 1e-10. */
  double optimum() {
    return Arrays.stream(solve(1e-10).objectives()).min().orElseThrow();
  }

  /** f at another solver's weights. */
  double objectiveAt(double[] weights) {
    double[] x = Arrays.copyOf(weights, data().features());
    return prepared(
        objective,
        prepared -> prepared.problem().objective(x, prepared.problem().data().pass(x).loss()));
  }

  private Options sgd(long batchSize, long steps) {
    return objective
        .with(TrainOptions.METHOD, Method.SGD)
        .with(TrainOptions.BATCH_SIZE, batchSize)
        .with(TrainOptions.STEPS, steps);
  }

  /** A whole default sgd run over its steps: start, set-up passes and measurements included. */
  double secondsPerStepOfARun(long batchSize, long steps) {
    return Timing.seconds(
            () -> prepared(sgd(batchSize, steps), prepared -> new Fit(prepared).run()))
        / steps;
  }

  /** The steps alone, after a quarter as many to warm up. */
  double secondsPerBareStep(long batchSize, int replicas, long steps) {
    return prepared(
        sgd(batchSize, 2 * steps)
            .with(TrainOptions.MEASURE_EVERY, 2 * steps)
            .with(TrainOptions.ITERATE, "average"),
        prepared -> {
          Optimizer sgd =
              new Sgd(
                  prepared.problem(),
                  SgdSetup.of(prepared, prepared.options(), replicas).settings(),
                  Collections.nCopies(replicas, prepared.start(0)),
                  (replica, measurement, x) -> {});
          advance(sgd, steps / 4);
          return Timing.seconds(() -> advance(sgd, steps)) / steps;
        });
  }

  private static void advance(Optimizer optimizer, long steps) {
    for (long step = 0; step < steps; step++) {
      optimizer.advance();
    }
  }

  @Override
  public void close() {
    data.close();
  }
}
