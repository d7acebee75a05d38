package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import dev.stillpoint.ml.StillpointClassificationModel;
import dev.stillpoint.ml.StillpointClassifier;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One random table, in every format and layout, gives the same model and scores through the
 * command, the stages and the plain scorer.
 */
class EveryWayInTest {
  private static final long SEED = 21;
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "id int, amount double, visits bigint, plan string, branch string, zip string, member boolean, joined date, w double, label string");
  private static final List<Row> ROWS = new ArrayList<>();

  @TempDir static Path shared;
  private static Path reference;
  private static Map<String, Double> weights;
  private static Map<Integer, Double> scores;

  @TempDir Path folder;

  /** The reference is a CSV file that no library wrote. */
  @BeforeAll
  static void trainOnPlainCsv() throws IOException {
    Random random = new Random(SEED);
    IntStream.range(0, 160).forEach(id -> ROWS.add(row(id, random)));
    List<String> lines = new ArrayList<>(List.of(String.join(",", SCHEMA.fieldNames())));
    for (Row row : ROWS) {
      lines.add(
          IntStream.range(0, row.size())
              .mapToObj(c -> Objects.toString(row.get(c), ""))
              .map(text -> text.contains(",") ? '"' + text.replace("\"", "\"\"") + '"' : text)
              .collect(Collectors.joining(",")));
    }
    Path data = Files.write(shared.resolve("rows.csv"), lines);
    reference = train(data, shared, List.of());
    weights = weights(Model.load(reference));
    scores = predict(data, reference, shared, List.of());
    assertThat(weights)
        .containsKeys("amount", "visits", "branch=007", "branch=07", "plan=a, \"b\"");
    assertThat(scores).hasSameSizeAs(ROWS);
  }

  private static Row row(int id, Random random) {
    double amount = random.nextGaussian();
    boolean member = random.nextBoolean();
    return RowFactory.create(
        id,
        pick(random, amount),
        pick(random, (long) random.nextInt(30)),
        pick(random, "basic", "a, \"b\"", "café 50%", "x=y/z"),
        pick(random, "007", "07", "120"),
        pick(random, "01", "02", "10"),
        pick(random, member),
        pick(random, LocalDate.of(2023, 12, 20).plusDays(random.nextInt(500))),
        random.nextInt(6) / 2.0,
        amount + (member ? 1 : 0) + random.nextGaussian() > 0.5 ? "yes" : "no");
  }

  /** One of the values, or now and then a gap. */
  private static @Nullable Object pick(Random random, Object... values) {
    return random.nextInt(10) == 0 ? null : values[random.nextInt(values.length)];
  }

  /** A session that can write Delta tables too. */
  static SparkSession writer() {
    SparkSession spark = TestSpark.session().newSession();
    spark
        .conf()
        .set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    return spark;
  }

  private static Dataset<Row> frame(SparkSession spark) {
    return spark.createDataFrame(ROWS, SCHEMA).coalesce(1);
  }

  private static Path train(Object data, Path parent, List<String> options) {
    Path run = parent.resolve("run");
    List<String> fit =
        List.of(
            "--exclude id --categorical branch --weight w --label label --gap 1e-13".split(" "));
    CliRun.of("train", data, "--out", run, fit, options).endsWith(0);
    return run;
  }

  /** The probability of the second class, by id. */
  private static Map<Integer, Double> predict(
      Object data, Path model, Path parent, List<String> options) throws IOException {
    Path out = parent.resolve("scores.csv");
    CliRun.of("predict", data, "--model", model, "--keep", "id", "--out", out, options).endsWith(0);
    return Files.readAllLines(out).stream()
        .skip(1)
        .map(line -> line.split(","))
        .collect(Collectors.toMap(c -> Integer.valueOf(c[0]), c -> Double.valueOf(c[3])));
  }

  private static Map<String, Double> weights(Model model) {
    List<String> names = new ArrayList<>(model.mapping().names());
    names.add("intercept of " + model.labels().classes());
    return IntStream.range(0, names.size())
        .boxed()
        .collect(Collectors.toMap(names::get, j -> model.parameters()[j]));
  }

  private static <K> void assertSame(Map<K, Double> actual, Map<K, Double> expected, double error) {
    assertThat(actual).containsOnlyKeys(expected.keySet());
    actual.forEach(
        (key, value) ->
            assertThat(value).as("%s", key).isCloseTo(expected.get(key), within(error)));
  }

  private void assertSameByCommand(Object data, List<String> options) throws IOException {
    assertSame(weights(Model.load(train(data, folder, options))), weights, 1e-5);
    assertSame(predict(data, reference, folder, options), scores, 1e-12);
  }

  private static void assertSameByStages(Dataset<Row> rows) {
    StillpointClassificationModel fitted =
        new StillpointClassifier()
            .setExcludeCols(new String[] {"id"})
            .setCategoricalCols(new String[] {"branch"})
            .setWeightCol("w")
            .setTol(1e-13)
            .fit(rows);
    assertSame(weights(fitted.model()), weights, 1e-5);
    Map<Integer, Double> transformed = new HashMap<>();
    for (Row row : fitted.transform(rows).selectExpr("int(id)", "probability").collectAsList()) {
      transformed.put(row.getInt(0), row.<Vector>getAs(1).apply(1));
    }
    assertSame(transformed, scores, 1e-5);
  }

  private String write(String format, @Nullable String layout) {
    DataFrameWriter<Row> writer =
        frame(TestSpark.session()).write().format(format.replace("tsv", "csv"));
    if (format.endsWith("sv")) {
      writer.option("header", true).option("escape", "\"");
      writer.option("sep", format.equals("tsv") ? "\t" : ",");
    }
    for (String word : layout == null ? new String[0] : layout.split(" ")) {
      switch (word) {
        case "gzip" -> writer.option("compression", word);
        case "many" -> writer.option("maxRecordsPerFile", 23);
        default -> writer.partitionBy(word.split("/"));
      }
    }
    String path = folder.resolve("rows").toString();
    writer.save(path);
    return path;
  }

  /** A layout is gzip, many files, or the columns that become folders. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          csv     | many          |                  |
          csv     | gzip many     | /part-*.gz       |
          tsv     |               |                  |
          csv     | branch/member |                  |
          tsv     | gzip plan     | /plan=*/*.gz     |
          csv     | many          |                  | encoding=UTF-8
          csv     | branch        | /*               | encoding=UTF-8
          parquet | many          |                  |
          parquet | branch        | /branch=*        |
          parquet | branch        |                  | mergeSchema=true
          orc     | many          |                  |
          orc     | branch/member | /*/*/*.orc       |
          json    | gzip many     |                  |
          json    | branch        |                  |
          """)
  @Tag("slow")
  void theCommandReadsFiles(
      String format, @Nullable String layout, @Nullable String glob, @Nullable String option)
      throws IOException {
    assertSameByCommand(
        write(format, layout) + Objects.toString(glob, ""),
        option == null ? List.of() : List.of("--read-option", option));
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void theCommandAndTheStagesReadDelta() throws IOException {
    SparkSession spark = writer();
    String table = folder.resolve("rows").toString();
    frame(spark).write().format("delta").partitionBy("branch").save(table);
    assertSameByCommand(table, List.of());
    assertSameByStages(spark.read().format("delta").load(table));
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void theCommandAndTheStagesReadIceberg() throws IOException {
    SparkSession spark = TestSpark.session();
    spark.conf().set("spark.sql.catalog.ways", "org.apache.iceberg.spark.SparkCatalog");
    spark.conf().set("spark.sql.catalog.ways.type", "hadoop");
    spark.conf().set("spark.sql.catalog.ways.warehouse", folder.toString());
    frame(spark).write().format("iceberg").partitionBy("branch").saveAsTable("ways.db.t");
    assertSameByCommand(folder.resolve("db/t"), List.of());
    assertSameByStages(spark.table("ways.db.t"));
  }

  /** Spark reads CSV as text throughout, and JSON with dates as text. */
  @ParameterizedTest
  @ValueSource(strings = {"csv", "json", "parquet"})
  @Tag("slow")
  void theStagesReadFiles(String format) {
    var reader = TestSpark.session().read().option("header", true).option("escape", "\"");
    assertSameByStages(reader.format(format).load(write(format, "many")));
  }

  @Test
  void theCommandReadsParquetInFolders() throws IOException {
    assertSameByCommand(write("parquet", "plan/member"), List.of());
  }

  @Test
  @Tag("slow")
  void theStagesReadShuffledRows() {
    assertSameByStages(frame(TestSpark.session()).repartition(3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePlainScorerTakesValuesOrTheirText(boolean text) throws IOException {
    Scorer scorer = Model.load(reference).scorer();
    Map<Integer, Double> scored = new HashMap<>();
    for (Row row : ROWS) {
      Map<String, @Nullable Object> cells = new HashMap<>();
      for (int c = 0; c < row.size(); c++) {
        cells.put(SCHEMA.fieldNames()[c], text ? Objects.toString(row.get(c), "") : row.get(c));
      }
      scored.put(row.getInt(0), scorer.score(cells).probabilities()[1]);
    }
    assertSame(scored, scores, 1e-12);
  }
}
