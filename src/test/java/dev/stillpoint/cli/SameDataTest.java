package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.TestSpark;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that say the same in other ways give the same model, predictions and metrics. */
class SameDataTest {
  private static final String TABLES = "src/test/resources/inputs/tables/";
  private static final List<String> HEADER =
      List.of("id", "x", "plan", "flag", "grade", "label", "w");

  @TempDir static Path folder;

  private static Path fresh(String suffix) {
    return folder.resolve(UUID.randomUUID() + suffix);
  }

  private static Path train(Object data, Object... options) {
    Path run = fresh("");
    CliRun.of("train", data, "--out", run, List.of(options)).endsWith(0);
    return run;
  }

  private static CliRun evaluate(Object data, Path model, Object... options) {
    return CliRun.of("evaluate", data, "--model", model, "--json", List.of(options)).endsWith(0);
  }

  private static List<String> predict(Object data, Path model) throws IOException {
    Path out = fresh(".csv");
    assertThat(CliRun.of("predict", data, "--model", model, "--out", out).endsWith(0).err())
        .doesNotContain("unseen");
    return Files.readAllLines(out);
  }

  private static Path write(List<List<String>> rows, List<String> header) throws IOException {
    Stream<List<String>> ordered =
        rows.stream().map(row -> header.stream().map(c -> row.get(HEADER.indexOf(c))).toList());
    return Files.write(
        fresh(".csv"),
        Stream.concat(Stream.of(header), ordered).map(row -> String.join(",", row)).toList());
  }

  private static String pick(Random random, String... values) {
    return values[random.nextInt(values.length)];
  }

  /**
   * The heavy rows are few, but decide the mean, the spellings, a column's kind and the classes.
   */
  private static List<List<String>> rows(Random random, String loss) {
    List<List<String>> rows = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      boolean heavy = i % 4 == 0;
      double x = random.nextGaussian() + (heavy ? 1 : 0);
      String label = heavy || random.nextInt(4) == 0 ? "kept" : "left";
      rows.add(
          List.of(
              "" + i,
              i % 7 == 3 ? "" : "" + x,
              heavy ? pick(random, "Pro", "Basic") : pick(random, "pro", "basic", ""),
              heavy ? pick(random, "yes", "no") : pick(random, "1", "0"),
              heavy ? pick(random, "a", "b") : pick(random, "1", "2"),
              switch (loss) {
                case "squared" -> "" + (x + random.nextGaussian());
                case "softmax" -> pick(random, label, label, "moved");
                default -> label;
              },
              "" + (heavy ? 8 + random.nextInt(4) : 1 + random.nextInt(2))));
    }
    return rows;
  }

  private static List<List<String>> withWeightless(List<List<String>> rows, Random random) {
    List<List<String>> padded = new ArrayList<>(rows);
    for (int i = 0; i < 50; i++) {
      List<String> junk =
          List.of(
              "" + random.nextInt(40),
              pick(random, "1e9", "broken", ""),
              pick(random, "gold", "PRO"),
              "maybe",
              "3",
              pick(random, "left", "other", "", "1e9"),
              pick(random, "0", "0.0", "-0"));
      padded.add(random.nextInt(padded.size() + 1), junk);
    }
    return padded;
  }

  private static List<List<String>> duplicated(List<List<String>> rows, Random random) {
    List<List<String>> copies = new ArrayList<>();
    for (List<String> row : rows) {
      copies.addAll(Collections.nCopies(Integer.parseInt(row.get(HEADER.indexOf("w"))), row));
    }
    Collections.shuffle(copies, random);
    return copies;
  }

  /** The parameters by feature and output, and then the metrics by their path in the JSON. */
  private static Map<String, Double> results(Path data, Object... options) throws IOException {
    Path run = train(data, options);
    Model model = Model.load(run);
    List<String> names = model.mapping().names();
    int k = model.labels().outputs();
    Map<String, Double> results = new HashMap<>();
    for (int i = 0; i < model.parameters().length; i++) {
      String name = i / k < names.size() ? names.get(i / k) : "(intercept)";
      results.put(name + " " + i % k + model.labels().classes(), model.parameters()[i]);
    }
    flatten("", evaluate(data, run).json(), results);
    results.keySet().removeIf(key -> key.endsWith("/rows"));
    return results;
  }

  private static void flatten(String path, JsonNode node, Map<String, Double> numbers) {
    node.fieldNames().forEachRemaining(key -> flatten(path + "/" + key, node.get(key), numbers));
    if (node.isNumber()) {
      numbers.put(path, node.asDouble());
    }
  }

  private static void assertSame(Map<String, Double> actual, Map<String, Double> expected) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    actual.forEach(
        (key, value) -> assertThat(value).as(key).isCloseTo(expected.get(key), within(1e-5)));
  }

  @ParameterizedTest
  @CsvSource({"1, logistic", "2, softmax", "3, squared"})
  @Tag("slow")
  void weightlessRowsDuplicatesAndTheOrderOfColumnsChangeNothing(long seed, String loss)
      throws IOException {
    Random random = new Random(seed);
    List<List<String>> rows = rows(random, loss);
    Object[] unweighted = {"--loss", loss, "--gap", 1e-13};
    Object[] weighted = {"--loss", loss, "--gap", 1e-13, "--weight", "w"};
    Map<String, Double> expected = results(write(rows, HEADER), weighted);

    assertSame(results(write(withWeightless(rows, random), HEADER), weighted), expected);
    List<String> noWeights = HEADER.subList(0, HEADER.size() - 1);
    assertSame(results(write(duplicated(rows, random), noWeights), unweighted), expected);
    List<String> shuffled = new ArrayList<>(HEADER);
    Collections.shuffle(shuffled, random);
    assertSame(results(write(rows, shuffled), weighted), expected);
  }

  @Test
  void weightlessRowsMoveNeitherBatchesNorTheValidationRows() throws IOException {
    Random random = new Random(4);
    List<List<String>> rows = rows(random, "logistic");
    Object[] options =
        "--weight w --validation 0.3 --method sgd --step-size 0.05 --batch-size 2 --steps 30"
            .split(" ");
    assertSame(
        results(write(withWeightless(rows, random), HEADER), options),
        results(write(rows, HEADER), options));
  }

  @Test
  void weightlessRowsArePredictedButNotLearntFrom() throws IOException {
    Path data = Path.of(TABLES, "zero-weight-rows.csv");
    Path run = train(data, "--weight", "w", "--gap", 1e-13, "--l2", "1/n");
    assertThat(Model.load(run).parameters())
        .containsExactly(new double[] {0.524610, -0.663028, 0.064332, 0.118317}, within(2e-6));
    assertThat(predict(data, run)).hasSameSizeAs(Files.readAllLines(data));
  }

  @Test
  void evaluateInheritsTheWeights() throws IOException {
    Path data = Path.of(TABLES, "down-sampled.csv");
    Path run = train(data, "--weight", "w");
    assertThat(Model.load(run).labels().classes()).containsExactly("kept", "left");

    CliRun inherited = evaluate(data, run);
    assertThat(inherited.err()).contains("'w' weights the rows");
    assertThat(inherited.json()).isEqualTo(evaluate(data, run, "--weight", "w").json());
    Path bare =
        Files.writeString(fresh(".csv"), Files.readString(data).replaceFirst(",w\n", ",v\n"));
    CliRun lacking = evaluate(bare, run);
    assertThat(lacking.err()).contains("no column 'w'", "every row counts once");
    assertThat(lacking.json())
        .isEqualTo(evaluate(data, run, "--no-weight").json())
        .isNotEqualTo(inherited.json());
    CliRun.of("evaluate", bare, "--model", run, "--weight", "w").endsWith(2);
    CliRun.of("evaluate", data, "--model", run, "--weight", "w", "--no-weight").endsWith(2);
  }

  /** The sample with its label and its flag, the last two columns, in other spellings. */
  private static Path respelled(String no, String yes) throws IOException {
    List<String> lines = Files.readAllLines(Path.of(TABLES, "flags-as-digits.csv"));
    lines.replaceAll(
        line -> line.replaceAll(",0(?=(,.)?$)", "," + no).replaceAll(",1(?=(,\\w+)?$)", "," + yes));
    return Files.write(fresh(".csv"), lines);
  }

  @ParameterizedTest
  @CsvSource({"flags-train.csv, flags-as-digits.csv", "flags-as-digits.csv, flags-train.csv"})
  @Tag("slow")
  void booleansMatchInEverySpelling(String own, String other) throws IOException {
    Path run = train(TABLES + own);
    Path words = respelled("false", "true");
    String typed = fresh("").toString();
    var reader = TestSpark.session().read().option("header", true);
    reader
        .schema("a double, b double, c double, label boolean, flag boolean")
        .csv(words.toString())
        .write()
        .parquet(typed);

    List<String> predictions = predict(TABLES + own, run);
    double logLoss = evaluate(TABLES + own, run).json().path("logLoss").asDouble();
    for (Object data : List.of(TABLES + other, respelled("N", "Y"), typed)) {
      assertThat(predict(data, run)).isEqualTo(predictions);
      assertThat(evaluate(data, run).json().path("logLoss").asDouble())
          .isCloseTo(logLoss, within(1e-12));
    }
  }

  @Test
  void aKeptNullStaysNull() {
    String data = fresh("").toString();
    TestSpark.session()
        .sql("select 1 a, 2 b, 3 c, * from values ('x'), (null), ('') as t(note)")
        .coalesce(1)
        .write()
        .parquet(data);
    String out = fresh("").toString();
    CliRun.of(
            "predict", data, "--model", train(TABLES + "plain.csv"), "--keep", "note", "--out", out)
        .endsWith(0);
    assertThat(TestSpark.session().read().parquet(out).collectAsList())
        .extracting((Row row) -> row.getString(0))
        .containsExactly("x", null, "");
  }
}
