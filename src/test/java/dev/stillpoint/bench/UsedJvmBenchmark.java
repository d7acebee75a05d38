package dev.stillpoint.bench;

import static dev.stillpoint.Setting.HIDDEN;
import static dev.stillpoint.bench.Timing.print;

import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.run.training.Fit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * A dense fit in JVMs that first ran other work, as a notebook's has. What the compiler has seen by
 * then decides whether it keeps vectors in registers. The JVMs have Spark's default options.
 */
final class UsedJvmBenchmark {
  private static final String DENSE = "dense:50000";
  private static final String SPARSE = "clicks:20000:4096";
  private static final double L2 = 1e-4;

  private UsedJvmBenchmark() {}

  static void run(int jvms) throws IOException {
    Stream.of(DENSE, SPARSE).forEach(Workloads::path);
    DoubleSummaryStatistics times = new DoubleSummaryStatistics();
    for (int seed = 0; seed < jvms; seed++) {
      List<Object> command = new ArrayList<>(ProcessBenchmark.java(UsedJvmBenchmark.class));
      command.remove("-XX:+UseParallelGC");
      command.add(seed);
      ProcessBenchmark.seconds(command);
      List<String> said = Files.readAllLines(Workloads.FOLDER.resolve("process.log"));
      double seconds = Double.parseDouble(said.get(said.size() - 1));
      print("  JVM %2d: %.3f s", seed, seconds);
      times.accept(seconds);
    }
    print(
        "The slowest against the fastest: %s", Timing.atMost(times.getMax() / times.getMin(), 1.5));
  }

  /** One JVM, whose seed orders the other work. It prints the median time of five fits. */
  public static void main(String[] words) throws IOException {
    try (SparkSession spark = new Setting("local[2]", DENSE, L2).spark()) {
      JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
      Ours sparse = new Ours(context, SPARSE, L2);
      Ours dense = new Ours(context, DENSE, L2);
      var softmax = new Objective(Losses.SOFTMAX, L2, 0, 0);
      List<Runnable> others =
          new ArrayList<>(
              List.of(
                  () -> new Mllib(spark, SPARSE, 4096, L2).fit(Mllib.Solver.ML, 5),
                  () -> sparse.solve(1e-6),
                  () -> sparse.solve(new Objective(Losses.LOGISTIC, 0, 1e-3, 0)),
                  () -> new Ours(context, SPARSE, softmax).solve(softmax),
                  () -> dense.loaded(dense.sgd(256, 500), loaded -> new Fit(loaded).run()),
                  () ->
                      sparse.loaded(
                          sparse.sgd(64, 300).with(HIDDEN, List.of(16)),
                          loaded -> new Fit(loaded).run())));
      Collections.shuffle(others, new Random(Long.parseLong(words[0]) * 7919));
      others.forEach(Runnable::run);
      Timing.warmUp(1, () -> dense.solve(1e-6));
      print("%s", Timing.median(() -> Timing.seconds(() -> dense.solve(1e-6))));
    }
  }
}
