package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import dev.stillpoint.TestSpark;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScoringCommandsTest {
  private static final String INPUTS = "src/test/resources/inputs/";

  /** The optimum of the clean files at --l2 0.1, by another solver; the intercept is last. */
  private static final double[] OPTIMUM = {0.580875, 0.435997, -0.057433, 0.904140, -0.764376};

  @TempDir static Path folder;

  private static Path indexed;
  private static Path tabular;
  private static double[] expected;

  @BeforeAll
  static void trainOnCleanFiles() throws IOException {
    indexed = train(INPUTS + "clean.libsvm", "--l2", 0.1, "--gap", 1e-12);
    tabular = train(INPUTS + "clean.csv", "--l2", 0.1, "--gap", 1e-12);
    expected =
        Files.readAllLines(Path.of(INPUTS, "clean.csv")).stream()
            .skip(1)
            .mapToDouble(line -> probability(line.split(",", -1)))
            .toArray();
  }

  private static double probability(String[] cells) {
    double margin =
        IntStream.range(0, 4).mapToDouble(j -> OPTIMUM[j] * Double.parseDouble(cells[j])).sum();
    return 1 / (1 + Math.exp(-margin - OPTIMUM[4]));
  }

  private static Path fresh(String suffix) {
    return folder.resolve(UUID.randomUUID() + suffix);
  }

  private static Path train(Object data, Object... options) {
    Path run = fresh("");
    CliRun.of("train", data, "--out", run, List.of(options)).endsWith(0);
    return run;
  }

  private static Path file(String suffix, String... lines) throws IOException {
    return Files.write(fresh(suffix), List.of(lines));
  }

  /** A finished predict, with the lines of the CSV that it wrote. */
  private record Predicted(CliRun run, List<String> lines) {
    List<String> column(String name) {
      int c = List.of(lines.get(0).split(",", -1)).indexOf(name);
      return lines.stream().skip(1).map(line -> line.split(",", -1)[c]).toList();
    }

    double[] numbers(String name) {
      return column(name).stream().mapToDouble(Double::parseDouble).toArray();
    }
  }

  private static Predicted predict(Object data, Path model, Object... options) throws IOException {
    Path out = fresh(".csv");
    CliRun run =
        CliRun.of("predict", data, "--model", model, "--out", out, List.of(options)).endsWith(0);
    return new Predicted(run, Files.readAllLines(out));
  }

  private static List<String> labelsAbove(double threshold, String negative, String positive) {
    return Arrays.stream(expected).mapToObj(p -> p > threshold ? positive : negative).toList();
  }

  /** Reasons and a page need each row's features. Without them a row is kept as its margin. */
  @ParameterizedTest
  @CsvSource({"1, --l1=0", "0.2, --l1=0", "1, --no-intercept", "0.2, --loss=hinge"})
  void rowsThatAreKeptAsMarginsScoreToTheBitAsWholeRowsDo(double filled, String option)
      throws IOException {
    Random random = new Random(7);
    String[] lines = new String[203];
    for (int row = 0; row < lines.length; row++) {
      lines[row] =
          IntStream.rangeClosed(1, 37)
              .filter(j -> random.nextDouble() < filled)
              .mapToObj(j -> " " + j + ":" + random.nextGaussian())
              .reduce(random.nextBoolean() ? "1" : "0", String::concat);
    }
    Path data = file(".libsvm", lines);
    Path model = train(data, "--l2", 0.1, option);

    List<String> explained = predict(data, model, "--explain", 1).lines();
    assertThat(predict(data, model).lines())
        .hasSize(1 + lines.length)
        .zipSatisfy(explained, (plain, longer) -> assertThat(longer).startsWith(plain + ","));
    CliRun paged =
        CliRun.of("evaluate", data, "--model", model, "--json", "--report", fresh(".html"));
    assertThat(CliRun.of("evaluate", data, "--model", model, "--json").endsWith(0).out())
        .isEqualTo(paged.endsWith(0).out());
  }

  @Test
  void unknownFeaturesAreIgnoredWithOneCountedWarning() throws IOException {
    Predicted more = predict(INPUTS + "predict-more-features.libsvm", indexed);
    assertThat(more.lines().get(0)).isEqualTo("prediction,probability_0,probability_1");
    assertThat(more.numbers("probability_1")).containsExactly(expected, within(1e-5));
    assertThat(more.run().err().lines()).singleElement().asString().contains("2 values");
  }

  @Test
  void fewerFeaturesNeedNoWarning() throws IOException {
    Predicted fewer = predict(INPUTS + "predict-fewer-features.libsvm", indexed.resolve("model"));
    assertThat(fewer.numbers("probability_1"))
        .containsExactly(new double[] {expected[1], expected[3], expected[5]}, within(1e-5));
    assertThat(fewer.run().err()).isEmpty();
  }

  @Test
  void columnsAreMatchedByNameAndTheThresholdMovesOnlyTheLabels() throws IOException {
    Predicted reordered = predict(INPUTS + "predict-reordered.csv", tabular, "--threshold", 0.8);
    assertThat(reordered.numbers("probability_1")).containsExactly(expected, within(1e-5));
    assertThat(reordered.column("prediction"))
        .isEqualTo(labelsAbove(0.8, "0", "1"))
        .isNotEqualTo(labelsAbove(0.5, "0", "1"));
  }

  @ParameterizedTest
  @CsvSource({
    "labels-plus-minus.libsvm, -1, +1",
    "labels-1-2.libsvm, 1, 2",
    "string-labels.csv, no, yes",
    "zero-based.libsvm, 0, 1"
  })
  void labelsKeepTheirSpelling(String name, String negative, String positive) throws IOException {
    Predicted own = predict(INPUTS + name, train(INPUTS + name, "--l2", 0.1));
    assertThat(own.column("prediction")).isEqualTo(labelsAbove(0.5, negative, positive));
    assertThat(own.numbers("probability_" + positive)).containsExactly(expected, within(1e-3));
  }

  @Test
  void unseenCategoriesScoreAsZeroAndKeptTextStaysText() throws IOException {
    Path model = train(INPUTS + "categorical.csv");
    Path data =
        file(
            ".csv",
            "prediction,tenure,spend,visits,tickets,plan",
            "=1+1,0,0,0,0,gold",
            "-1,1,,0,2,pro");
    Predicted kept = predict(data, model, "--keep", "prediction,plan", "--json");

    assertThat(kept.lines().get(0)).startsWith("kept_prediction,plan,prediction,");
    assertThat(kept.column("kept_prediction")).containsExactly("'=1+1", "-1");
    assertThat(kept.run().json().path("unseenCategories").asLong()).isEqualTo(1);
    Model loaded = Model.load(model);
    double intercept = loaded.parameters()[loaded.architecture().weights()];
    Prediction plain =
        loaded
            .scorer()
            .score(Map.of("tenure", 1, "spend", "", "visits", 0, "tickets", "2", "plan", "pro"));
    assertThat(kept.numbers("probability_1"))
        .containsExactly(
            new double[] {1 / (1 + Math.exp(-intercept)), plain.probabilities()[1]}, within(1e-15));
  }

  @Test
  void rowsOfManyFilesStayInOrderInBothFormats() throws IOException {
    Path parts = Files.createDirectory(fresh(""));
    List<String> ids = new ArrayList<>();
    for (int part = 0; part < 5; part++) {
      List<String> lines = new ArrayList<>(List.of("id,tenure,spend,visits,tickets"));
      for (int row = 0; row < 3000 * (1 + part % 3); row++) {
        ids.add("r" + ids.size());
        lines.add(ids.get(ids.size() - 1) + "," + ids.size() / 1e4 + ",0,0,0");
      }
      Files.write(parts.resolve("part-" + part + ".csv"), lines);
    }
    Predicted csv = predict(parts, tabular, "--keep", "id");
    assertThat(csv.column("id").equals(ids)).isTrue();
    assertThat(csv.numbers("probability_1")).isSorted();

    Path out = fresh("");
    List<Object> call = List.of("predict", parts, "--model", tabular, "--out", out, "--keep", "id");
    CliRun.of(call, "--threshold", 0).endsWith(0);
    assertThat(CliRun.of(call).endsWith(2).err()).contains("--overwrite");
    CliRun.of(call, "--overwrite").endsWith(0);
    Dataset<Row> parquet = TestSpark.session().read().parquet(out.toString());
    assertThat(String.join(",", parquet.columns())).isEqualTo(csv.lines().get(0));
    List<Row> rows = parquet.collectAsList();
    assertThat(rows.stream().map(row -> row.getString(0)).toList().equals(ids)).isTrue();
    assertThat(rows.get(0).mkString(",")).isEqualTo(csv.lines().get(1));
    assertThat(out.toFile().list()).noneMatch(name -> name.endsWith(".crc"));
    assertThat(folder.toFile().list()).noneMatch(name -> name.startsWith("."));
  }

  @Test
  void keptParquetColumnsKeepTheirTypes() {
    Dataset<Row> rows =
        TestSpark.session()
            .sql(
                "select *, 1 tenure, 0 spend, 0 visits, 0 tickets from values"
                    + " (9007199254740993L, date'2024-02-29', 0.10BD), (null, null, null)"
                    + " t(id, `a.day`, price)");
    Path data = fresh(".parquet");
    rows.write().parquet(data.toString());
    Path out = fresh("");
    CliRun.of("predict", data, "--model", tabular, "--out", out, "--keep", "id,a.day,price")
        .endsWith(0);
    String[] kept = {"id", "`a.day`", "price"};
    assertThat(TestSpark.session().read().parquet(out.toString()).selectExpr(kept).collectAsList())
        .isEqualTo(rows.selectExpr(kept).collectAsList());
  }

  @Test
  void badInputLeavesTheEarlierOutput() throws IOException {
    Path out = file(".csv", "earlier");
    List<Object> call = List.of("--model", indexed, "--out", out, "--overwrite");
    assertThat(CliRun.of("predict", INPUTS + "nan-value.libsvm", call).endsWith(2).err())
        .contains("line 7");
    assertThat(
            CliRun.of("predict", INPUTS + "clean.libsvm", call, "--threshold", 50)
                .endsWith(2)
                .err())
        .contains("from 0 to 1");
    assertThat(CliRun.of("predict", out, call).endsWith(2).err()).contains("overlaps the data");
    assertThat(out).hasContent("earlier");
  }

  @Test
  void aRegressionPredictsNumbers() throws IOException {
    Path line = file(".csv", "x,y", "0,-1", "1,1", "2,3", "3,5.5");
    Path model = train(line, "--label", "y", "--loss", "squared", "--l2", 0, "--gap", 1e-12);
    Predicted fitted = predict(line, model);
    assertThat(fitted.lines().get(0)).isEqualTo("prediction");
    assertThat(fitted.numbers("prediction"))
        .containsExactly(new double[] {-1.1, 1.05, 3.2, 5.35}, within(1e-5));
    JsonNode metrics = CliRun.of("evaluate", line, "--model", model, "--json").endsWith(0).json();
    assertThat(metrics.fieldNames()).toIterable().startsWith("rows", "rmse", "r2");
    assertThat(metrics.path("rmse").asDouble()).isCloseTo(Math.sqrt(0.075 / 4), within(1e-9));
    assertThat(CliRun.of("evaluate", line, "--model", model, "--threshold", 0.5).endsWith(2).err())
        .contains("predicts a number");
  }

  @Test
  void evaluateTakesAnotherLabelColumnAndWeights() throws IOException {
    Path data =
        file(
            ".csv",
            "truth,n,tenure,spend,visits,tickets",
            "1,1200,9,0,0,0",
            "0,30,8,0,0,0",
            "0,770,0,0,0,0");
    CliRun run =
        CliRun.of("evaluate", data, "--model", tabular, "--label", "truth", "--weight", "n");
    assertThat(run.endsWith(0).out().replaceAll(" +", " "))
        .contains("Accuracy 0.985 best constant 0.6\n", "AUC 1 best constant 0.5\n")
        .endsWith("Actual \\ predicted 0 1\n 0 770 30\n 1 0 1,200\n");
  }

  /** The figures are those of an independent solver's optimum. */
  @ParameterizedTest
  @CsvSource({
    "a9a.gz, a9a.t.gz, logistic, 1e-4, 16281, 0.8498249, 0.9023766, 0.3238352",
    "dna.scale, dna.scale.t, softmax, 1e-2, 1186, 0.9485666, 0, 0.2027949"
  })
  void heldOutMetricsMatchTheReference(
      String train,
      String test,
      String loss,
      double l2,
      long rows,
      double accuracy,
      double auc,
      double logLoss) {
    Path model = train(SharedData.path(train), "--loss", loss, "--l2", l2);
    JsonNode metrics =
        CliRun.of("evaluate", SharedData.path(test), "--model", model, "--json").endsWith(0).json();
    assertThat(metrics.path("rows").asLong()).isEqualTo(rows);
    assertThat(metrics.path("accuracy").asDouble()).isCloseTo(accuracy, within(1e-4));
    assertThat(metrics.path("auc").asDouble()).isCloseTo(auc, within(1e-4));
    assertThat(metrics.path("logLoss").asDouble()).isCloseTo(logLoss, within(1e-4));
  }

  @ParameterizedTest
  @CsvSource({"bank-additional.csv, conversion", "wdbc.csv, diagnosis"})
  void realTablesConvergeWithOnlyALabelAndScoreAsTheyTrained(String name, String label) {
    String data = SharedData.path(name);
    Path run = fresh("");
    JsonNode summary =
        CliRun.of("train", data, "--label", label, "--out", run, "--json").endsWith(0).json();
    JsonNode metrics = CliRun.of("evaluate", data, "--model", run, "--json").endsWith(0).json();
    assertThat(summary.path("outcome").asText()).isEqualTo("converged");
    assertThat(metrics.path("logLoss").asDouble())
        .isCloseTo(summary.path("loss").asDouble(), within(1e-10));
  }
}
