package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.feature.FeatureHasher;
import org.apache.spark.ml.feature.OneHotEncoder;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The time from a table of clicks to a stored model within a gap of 1e-3, as whole processes.
 * Stillpoint must prove its gap. MLlib is told the schema and how many iterations get there.
 */
final class TableBenchmark {
  private static final double GAP = 1e-3;
  private static final int HASH_BITS = 20;
  private static final int MANY_FILES = 2000;
  private static final int MOST_ITERATIONS = 40;
  private static final List<String> FORMATS = List.of("csv", "parquet");

  private final Setting setting;
  private final boolean hashed;
  private boolean once;

  TableBenchmark(Setting setting, boolean hashed) {
    this.setting = setting;
    this.hashed = hashed;
  }

  /** Takes MLlib's iterations, or 0 to find them, and whether to time each process only once. */
  void run(int givenIterations, boolean onlyOnce) throws IOException {
    once = onlyOnce;
    int iterations;
    try (SparkSession spark = setting.spark()) {
      ClickTable.write(spark, setting.workload(), MANY_FILES);
      iterations = givenIterations > 0 ? givenIterations : findIterations(spark);
    }
    print("%s, %s, from table to model", setting, hashed ? "hashed" : "one-hot");
    ProcessBenchmark.seconds(List.of("submit-scripts/stillpoint", "--version")); // It may build.
    Map<String, Double> ours = new HashMap<>();
    for (String format : FORMATS) {
      double one = stillpoint(format, 1);
      ours.put(format, one);
      print(
          "    many files against one: %s", Timing.atMost(stillpoint(format, MANY_FILES) / one, 2));
      print("    faster than MLlib by %s", Timing.atLeast(mllib(format, iterations) / one, 5));
    }
    print("  Parquet against CSV: %s", Timing.atMost(ours.get("parquet") / ours.get("csv"), 1));
  }

  /** Its last objective stands for the optimum, which can only favour it. */
  private int findIterations(SparkSession spark) {
    double[] history = fit(spark, "parquet", MOST_ITERATIONS).summary().objectiveHistory();
    double good = (1 + GAP) * history[history.length - 1];
    return (int) Arrays.stream(history).takeWhile(objective -> objective > good).count();
  }

  private double stillpoint(String format, int files) {
    List<Object> command =
        new ArrayList<>(List.of("submit-scripts/stillpoint", "train", table(format, files)));
    command.addAll(List.of("--out", Workloads.FOLDER.resolve("run"), "--overwrite"));
    command.addAll(List.of("--master", setting.master(), "--l2", setting.l2(), "--gap", GAP));
    command.addAll(hashed ? List.of("--hash-bits", HASH_BITS) : List.of());
    double seconds = seconds(command);
    print("  %-40s %6.2f s", "Stillpoint, " + format + ", " + files + " file(s)", seconds);
    return seconds;
  }

  private double seconds(List<Object> command) {
    return once
        ? ProcessBenchmark.seconds(command)
        : Timing.median(() -> ProcessBenchmark.seconds(command));
  }

  private Path table(String format, int files) {
    return ClickTable.path(setting.workload(), format, files);
  }

  private double mllib(String format, int iterations) {
    List<Object> command = new ArrayList<>(ProcessBenchmark.java(TableBenchmark.class));
    command.addAll(
        List.of(setting.master(), setting.workload(), setting.l2(), hashed, format, iterations));
    double seconds = seconds(command);
    print("  %-40s %6.2f s", "MLlib, " + format + ", " + iterations + " iterations", seconds);
    return seconds;
  }

  /** MLlib's process. It stores only the coefficients, which spares it the writing of Parquet. */
  public static void main(String[] words) throws IOException {
    Setting setting = new Setting(words[0], words[1], Double.parseDouble(words[2]));
    try (SparkSession spark = setting.spark()) {
      double[] weights =
          new TableBenchmark(setting, Boolean.parseBoolean(words[3]))
              .fit(spark, words[4], Integer.parseInt(words[5]))
              .coefficients()
              .toArray();
      Files.write(
          Workloads.FOLDER.resolve("model.txt"),
          Arrays.stream(weights).mapToObj(Double::toString).toList());
    }
  }

  private LogisticRegressionModel fit(SparkSession spark, String format, int iterations) {
    Dataset<Row> table = ClickTable.read(spark, table(format, 1), format);
    PipelineModel encoding = new Pipeline().setStages(encoders()).fit(table);
    // Without the cache, its summary pass and its blocks would each encode the table.
    Dataset<Row> encoded = encoding.transform(table).select("label", "features").cache();
    return new LogisticRegression()
        .setRegParam(setting.l2())
        .setStandardization(false)
        .setTol(1e-9)
        .setMaxIter(iterations)
        .fit(encoded);
  }

  private PipelineStage[] encoders() {
    if (hashed) {
      return new PipelineStage[] {
        new FeatureHasher()
            .setInputCols(withCounts(ClickTable.texts("")))
            .setNumFeatures(1 << HASH_BITS)
            .setOutputCol("features")
      };
    }
    String[] indices = ClickTable.texts("_index");
    String[] vectors = ClickTable.texts("_vector");
    return new PipelineStage[] {
      new StringIndexer().setInputCols(ClickTable.texts("")).setOutputCols(indices),
      new OneHotEncoder().setInputCols(indices).setOutputCols(vectors).setDropLast(false),
      new VectorAssembler().setInputCols(withCounts(vectors)).setOutputCol("features")
    };
  }

  private static String[] withCounts(String[] columns) {
    return Stream.concat(Arrays.stream(ClickTable.counts()), Arrays.stream(columns))
        .toArray(String[]::new);
  }
}
