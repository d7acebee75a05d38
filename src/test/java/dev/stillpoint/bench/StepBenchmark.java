package dev.stillpoint.bench;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.COMPRESS;
import static dev.stillpoint.Setting.ITERATE;
import static dev.stillpoint.Setting.LOCAL_STEPS;
import static dev.stillpoint.Setting.MEASURE_EVERY;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.MOMENTUM;
import static dev.stillpoint.Setting.RESCALE;
import static dev.stillpoint.Setting.STEP_SIZE;
import static dev.stillpoint.Setting.TOLERANCE;
import static dev.stillpoint.bench.Timing.print;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.rounds.question.BatchGradients;
import dev.stillpoint.rounds.question.ReplicaBuffer;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.stats.stationarity.Traffic;
import java.io.IOException;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;

/** The time of an sgd step: beside MLlib's, with more replicas, and on more data. */
final class StepBenchmark {
  private static final double SECONDS_A_RUN = 2;
  private static final int REPLICAS = 32;

  private StepBenchmark() {}

  static void besideMllib(Setting setting, long batchSize) throws IOException {
    try (SparkSession spark = setting.spark();
        Ours ours = setting.ours(spark);
        Mllib mllib = new Mllib(spark, setting.workload(), ours.data().features(), setting.l2())) {
      double share = (double) batchSize / ours.data().rows();
      mllib.cache(Mllib.Solver.RDD);
      Timing.warmUp(20, () -> mllib.secondsPerStep(share, 50));
      int peerSteps = (int) Math.max(50, SECONDS_A_RUN / mllib.secondsPerStep(share, 20));
      double peer = Timing.median(() -> mllib.secondsPerStep(share, peerSteps));

      Timing.warmUp(8, () -> ours.secondsPerStepOfARun(batchSize, 3000));
      long steps =
          (long) Math.max(5000, SECONDS_A_RUN / ours.secondsPerStepOfARun(batchSize, 3000));
      double own = Timing.median(() -> ours.secondsPerStepOfARun(batchSize, steps));

      double target = setting.target(batchSize > 256 ? 30 : setting.isLocal() ? 150 : 60);
      print("%s, batch %d", setting, batchSize);
      print("  MLlib GradientDescent %9.4f ms a step, in runs of %d", 1e3 * peer, peerSteps);
      print("  Stillpoint sgd        %9.4f ms a step, in runs of %d", 1e3 * own, steps);
      print("  faster by %s", Timing.atLeast(peer / own, target));
    }
  }

  static void withReplicas(Setting setting) throws IOException {
    try (SparkSession spark = setting.spark();
        Ours ours = setting.ours(spark)) {
      long steps = setting.isLocal() ? 100_000 : 10_000;
      Timing.warmUp(4, () -> ours.secondsPerBareStep(1, REPLICAS, steps));
      Timing.warmUp(2, () -> ours.secondsPerBareStep(1, 1, steps));
      double one = Timing.median(() -> ours.secondsPerBareStep(1, 1, steps));
      double many = Timing.median(() -> ours.secondsPerBareStep(1, REPLICAS, steps));
      print("%s, batch 1", setting);
      print("  1 replica %.2f µs a step, %d replicas %.2f µs", 1e6 * one, REPLICAS, 1e6 * many);
      print("  longer by %s", Timing.atMost(many / one, 4));
    }
  }

  static void onMoreData(Setting setting, long batchSize) throws IOException {
    try (SparkSession spark = setting.spark()) {
      print("clicks on %s, batch %d", setting.master(), batchSize);
      for (int features : new int[] {1 << 17, 1 << 20}) {
        double base = bareStep(spark, setting, 200_000, features, batchSize);
        double rows = bareStep(spark, setting, 2_000_000, features, batchSize);
        double wide = bareStep(spark, setting, 200_000, 10 * features, batchSize);
        print("  200,000 rows, %,d features: %.4f ms a step", features, 1e3 * base);
        print("    ten times the rows     %.4f ms, %s", 1e3 * rows, Timing.atMost(rows / base, 2));
        print("    ten times the features %.4f ms, %s", 1e3 * wide, Timing.atMost(wide / base, 2));
      }
    }
  }

  /**
   * Each rule's step on a model of 2^17 and of 2^22 features, in runs that include its catching up.
   */
  static void withRules(Setting setting, long batchSize) throws IOException {
    try (SparkSession spark = setting.spark()) {
      for (int features : new int[] {1 << 17, 1 << 22}) {
        try (Ours ours = setting.with(setting.master(), "clicks:100000:" + features).ours(spark)) {
          print("%,d features, batch %d", features, batchSize);
          for (String rule : List.of("sgd", "momentum", "adagrad", "adam")) {
            UnaryOperator<TrainOptions> change =
                options ->
                    (rule.equals("momentum")
                            ? options.with(MOMENTUM, 0.9)
                            : options.with(METHOD, rule))
                        .with(STEP_SIZE, 0.01)
                        .with(RESCALE, false);
            long steps = rule.equals("adam") ? 40 : 4096;
            ours.secondsPerBareStep(batchSize, 1, steps / 2, change);
            print(
                "  %-9s %.3f ms a step",
                rule, 1e3 * ours.secondsPerBareStep(batchSize, 1, steps, change));
          }
        }
      }
    }
  }

  /**
   * Whole runs to a gradient norm, each at its default step size; and the bytes that the driver
   * reads.
   */
  static void withCompression(Setting setting, long batchSize, String compression, double epsilon)
      throws IOException {
    try (SparkSession spark = setting.spark();
        Ours ours = setting.ours(spark)) {
      print("%s, batch %d, to a gradient norm of %s", setting, batchSize, epsilon);
      double[] seconds = new double[2];
      for (int i = 0; i < seconds.length; i++) {
        TrainOptions options =
            ours.sgd(batchSize, 5000)
                .with(COMPRESS, i == 0 ? "none" : compression)
                .with(TOLERANCE, epsilon)
                .with(MEASURE_EVERY, 10)
                .with(ITERATE, "last")
                .with(RESCALE, false);
        seconds[i] = ours.loaded(options, StepBenchmark::secondsToTolerance);
      }
      print("  faster by %s", Timing.atLeast(seconds[0] / seconds[1], 1));
    }
  }

  /** To a gradient norm, with each side's best batch size and multiple of its default step. */
  static void withLocalSteps(Setting setting, int localSteps, double epsilon) throws IOException {
    try (SparkSession spark = setting.spark();
        Ours ours = setting.ours(spark)) {
      print("%s, to a gradient norm of %s", setting, epsilon);
      double plain = bestSeconds(ours, 1, epsilon);
      print("  sooner by %s", Timing.atLeast(plain / bestSeconds(ours, localSteps, epsilon), 3));
    }
  }

  private static double bestSeconds(Ours ours, int localSteps, double epsilon) {
    double best = Double.POSITIVE_INFINITY;
    long fewest = 5000;
    for (String batchSize : List.of("all", "4096", "256")) {
      for (double multiple : new double[] {4, 2, 1}) {
        TrainOptions options =
            ours.sgd(1, Math.min(5000, 3 * fewest))
                .with(BATCH_SIZE, batchSize)
                .with(LOCAL_STEPS, localSteps)
                .with(TOLERANCE, epsilon)
                .with(MEASURE_EVERY, localSteps == 1 ? 20 : 4)
                .with(ITERATE, "last")
                .with(RESCALE, false);
        double size =
            multiple * ours.loaded(options, loaded -> new Fit(loaded).options().sgd().stepSize());
        Fit[] fit = new Fit[1];
        DoubleSupplier seconds =
            () ->
                ours.loaded(
                    options.with(STEP_SIZE, size),
                    loaded -> {
                      fit[0] = new Fit(loaded);
                      return Timing.seconds(fit[0]::run);
                    });
        seconds.getAsDouble();
        if (fit[0].solver().result().outcome() == Outcome.CONVERGED) {
          double median =
              Timing.median(
                  new double[] {
                    seconds.getAsDouble(), seconds.getAsDouble(), seconds.getAsDouble()
                  });
          long rounds = fit[0].solver().steps();
          print(
              "  H = %d, batch %s, step %.3f: %d rounds, %.2f s",
              localSteps, batchSize, size, rounds, median);
          best = Math.min(best, median);
          fewest = Math.min(fewest, rounds);
        }
      }
    }
    return best;
  }

  /** Without the set-up, which is the same with any compression. */
  private static double secondsToTolerance(LoadedProblem loaded) {
    Fit fit = new Fit(loaded);
    Sampler sampler = fit.sgd().settings().sampler();
    BatchGradients batches =
        BatchGradients.of(loaded.problem().data(), sampler, loaded.problem().data()).run();
    ReplicaBuffer lane = new ReplicaBuffer(0, loaded.start(0));
    long before = 0;
    for (int step = -10; step < 10; step++) {
      before = step == 0 ? PassBenchmark.bytesMoved("r") : before;
      batches.take(step + 10, step + 11, lane).run();
    }
    double read = (PassBenchmark.bytesMoved("r") - before) / 10.0;
    double seconds = Timing.seconds(fit::run);
    if (fit.solver().result().outcome() != Outcome.CONVERGED) {
      throw new AssertionError("The gradient norm was not reached; give a larger --epsilon");
    }
    print(
        "  %-12s %d steps and %.1f s; the partitions send %,.0f bytes a step by the plan, and the driver reads %,.0f",
        sampler.compression(),
        fit.solver().steps(),
        seconds,
        Traffic.bytesPerStep(loaded.problem(), sampler),
        read);
    return seconds;
  }

  private static double bareStep(
      SparkSession spark, Setting setting, int rows, int features, long batchSize) {
    try (Ours ours =
        setting.with(setting.master(), "clicks:" + rows + ":" + features).ours(spark)) {
      long steps = Math.max(1000, 2_000_000 / batchSize);
      ours.secondsPerBareStep(batchSize, 1, steps);
      return Timing.median(() -> ours.secondsPerBareStep(batchSize, 1, steps));
    }
  }
}
