package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.RDDInfo;

/** The time from cached data to a relative gap: beside MLlib, on more cores, and on more rows. */
final class OptimumBenchmark {
  private static final double[] GAPS = {1e-3, 1e-6};
  private static final double WARM_UP_SECONDS = 12;
  private static final int MOST_ITERATIONS = 2000;

  private OptimumBenchmark() {}

  /** Each of MLlib's solvers gets about the given time to a run. */
  static void besideMllib(Setting setting, double peerSeconds) throws IOException {
    try (SparkSession spark = setting.spark()) {
      double optimum;
      int features;
      try (Ours ours = setting.ours(spark)) {
        optimum = ours.optimum();
        features = ours.data().features();
        print("%s, f* = %.14f", setting, optimum);
        printCacheSize(spark, ours);
      }
      // The peers go first, since their many jobs warm up Spark's scheduler for all.
      List<List<Curve>> solvers = new ArrayList<>();
      try (Mllib mllib = new Mllib(spark, setting.workload(), features, setting.l2())) {
        for (Mllib.Solver solver : List.of(Mllib.Solver.RDD, Mllib.Solver.ML)) {
          solvers.add(peerRuns(mllib, solver, optimum, peerSeconds));
        }
      }
      try (Ours ours = setting.ours(spark)) {
        Timing.warmUp(WARM_UP_SECONDS, () -> ours.solve(1e-6));
        solvers.add(0, Timing.repeat(() -> ours.solve(1e-6)));
      }
      report(solvers, optimum, setting.target(5));
      String name = Workloads.label(setting.workload()) + (setting.isLocal() ? "" : "-cluster");
      Path picture = Files.createDirectories(Workloads.FOLDER).resolve("gap-" + name + ".svg");
      List<Curve> lastRuns = solvers.stream().map(runs -> runs.get(runs.size() - 1)).toList();
      Files.writeString(picture, GapPlot.svg(setting.toString(), lastRuns, optimum));
    }
  }

  private static void printCacheSize(SparkSession spark, Ours ours) {
    long cached =
        Arrays.stream(spark.sparkContext().getRDDStorageInfo()).mapToLong(RDDInfo::memSize).sum();
    double packed = ours.data().bytes();
    print("  packed %.1f MB; cached %s", packed / 1e6, Timing.atMost(cached / packed, 1.25));
  }

  private static List<Curve> peerRuns(
      Mllib mllib, Mllib.Solver solver, double optimum, double seconds) {
    mllib.cache(solver);
    Timing.warmUp(WARM_UP_SECONDS, () -> mllib.solve(solver, 10));
    double[] ends = mllib.solve(solver, 4).seconds();
    double iteration = (ends[ends.length - 1] - ends[0]) / (ends.length - 1);
    int[] iterations = {(int) Math.min(MOST_ITERATIONS, seconds / iteration)};
    return Timing.repeat(
        () -> {
          Curve run = mllib.solve(solver, iterations[0]);
          if (run.lastGap(optimum) < -1e-9) {
            throw new AssertionError(solver.title + " found a lower objective than the optimum");
          }
          int needed = run.firstWithin(1e-6, optimum) + 1;
          iterations[0] = needed > 0 ? needed + 2 : iterations[0];
          return run;
        });
  }

  private static void report(List<List<Curve>> solvers, double optimum, double target) {
    for (double gap : GAPS) {
      print("  to a gap of %.0e", gap);
      double bestPeer = Double.POSITIVE_INFINITY;
      boolean bestFinished = true;
      for (List<Curve> runs : solvers) {
        double seconds = medianSeconds(runs, gap, optimum);
        Curve last = runs.get(runs.size() - 1);
        boolean finished = Double.isFinite(seconds);
        if (finished) {
          print(
              "    %-25s %8.3f s (median of %d; point %d)",
              last.solver(), seconds, runs.size(), last.firstWithin(gap, optimum) + 1);
        } else {
          seconds = last.lastSeconds();
          print(
              "    %-25s still %.1e after %.1f s and %d iterations",
              last.solver(), last.lastGap(optimum), seconds, last.seconds().length);
        }
        if (!runs.equals(solvers.get(0)) && seconds < bestPeer) {
          bestPeer = seconds;
          bestFinished = finished;
        }
      }
      double ratio = bestPeer / medianSeconds(solvers.get(0), gap, optimum);
      print("    faster by %s%s", bestFinished ? "" : "more than ", Timing.atLeast(ratio, target));
    }
  }

  private static double medianSeconds(List<Curve> runs, double gap, double optimum) {
    return Timing.median(runs.stream().mapToDouble(run -> run.secondsTo(gap, optimum)).toArray());
  }

  /** The workload is a synthetic one, so that it can be made with a tenth of its rows. */
  static void onMoreCoresAndRows(Setting setting) throws IOException {
    String[] parts = setting.workload().split(":");
    String tenth = parts[0] + ":" + Long.parseLong(parts[1]) / 10;
    double two = trainingSeconds(setting.with("local[2]", setting.workload()));
    double one = trainingSeconds(setting.with("local[1]", setting.workload()));
    double small = trainingSeconds(setting.with("local[2]", tenth));
    print("%s, to a proven gap of 1e-6", Workloads.label(setting.workload()));
    print("  one core %.3f s, two %.3f s: faster by %s", one, two, Timing.atLeast(one / two, 1.6));
    print(
        "  a tenth of the rows %.3f s: all take longer by %s",
        small, Timing.atMost(two / small, 12));
  }

  private static double trainingSeconds(Setting setting) throws IOException {
    try (SparkSession spark = setting.spark();
        Ours ours = setting.ours(spark)) {
      Timing.warmUp(5, () -> ours.solve(1e-6));
      return Timing.median(() -> ours.solve(1e-6).lastSeconds());
    }
  }
}
