package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import java.io.IOException;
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
