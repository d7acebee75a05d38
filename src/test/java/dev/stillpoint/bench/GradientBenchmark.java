package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import dev.stillpoint.mllib.GradientDescent;
import java.io.IOException;
import java.util.function.IntToDoubleFunction;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.LogisticGradient;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.apache.spark.mllib.util.MLUtils;
import org.apache.spark.sql.SparkSession;

/** The same call to both {@code GradientDescent}s. Times are of whole calls, with their set-up. */
final class GradientBenchmark {
  private static final double SECONDS_A_RUN = 3;

  private GradientBenchmark() {}

  static void besideMllib(Setting setting, long batchSize) throws IOException {
    try (SparkSession spark = setting.spark()) {
      String path = Workloads.path(setting.workload());
      int features = MLUtils.loadLibSVMFile(spark.sparkContext(), path).first().features().size();
      try (Mllib mllib = new Mllib(spark, setting.workload(), features, setting.l2())) {
        double share = Math.min(1, (double) batchSize / mllib.rows().count());
        print("%s, batch %d", setting, batchSize);
        double peer = time("MLlib", 20, 50, steps -> mllib.secondsPerStep(share, steps));
        double own =
            time(
                "Stillpoint",
                10,
                5000,
                steps ->
                    Timing.seconds(
                            () ->
                                GradientDescent.runMiniBatchSGD(
                                    mllib.rows().rdd(),
                                    new LogisticGradient(),
                                    new SquaredL2Updater(),
                                    1,
                                    steps,
                                    setting.l2(),
                                    share,
                                    Vectors.zeros(features),
                                    0))
                        / steps);
        print(
            "  faster by %s",
            Timing.atLeast(peer / own, setting.target(setting.isLocal() ? 200 : 60)));
      }
    }
  }

  private static double time(
      String name, double warmUp, int fewestSteps, IntToDoubleFunction secondsPerStep) {
    Timing.warmUp(warmUp, () -> secondsPerStep.applyAsDouble(fewestSteps));
    int steps =
        (int) Math.max(fewestSteps, SECONDS_A_RUN / secondsPerStep.applyAsDouble(fewestSteps));
    double seconds = Timing.median(() -> secondsPerStep.applyAsDouble(steps));
    print(
        "  %-10s %9.4f ms a step, in runs of %d; a run of one step takes %.0f ms",
        name, 1e3 * seconds, steps, 1e3 * Timing.median(() -> secondsPerStep.applyAsDouble(1)));
    return seconds;
  }
}
