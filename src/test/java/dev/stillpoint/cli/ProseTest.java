package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.SharedData;
import dev.stillpoint.TestSpark;
import dev.stillpoint.ml.StillpointClassifier;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.CellRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns of sentences become their words, and other text stays as it is. */
class ProseTest {
  private static final List<String> WORDS =
      List.of("win", "cash", "now", "null", "na", "see", "you", "café", "at", "home");

  @TempDir static Path folder;

  private static Path fresh() {
    return folder.resolve(UUID.randomUUID().toString());
  }

  /** A table of so many rows, with these cells in the column note. */
  private static Path write(int rows, IntFunction<String> note) throws IOException {
    List<String> lines = new ArrayList<>(List.of("x,note,label"));
    IntStream.range(0, rows).forEach(i -> lines.add(i % 5 + ",\"" + note.apply(i) + "\"," + i % 2));
    return Files.write(Path.of(fresh() + ".csv"), lines);
  }

  /** Five different words, or in every tenth row a gap. */
  private static List<String> words(int row) {
    List<String> words = new ArrayList<>(WORDS);
    Collections.shuffle(words, new Random(1009L * row));
    return row % 10 == 9 ? List.of() : words.subList(0, 5);
  }

  private static Path messages() throws IOException {
    return write(60, i -> String.join(i % 3 == 0 ? ", " : " ", words(i)));
  }

  private static Path train(Object data, Object... options) {
    Path run = fresh();
    CliRun.of("train", data, "--out", run, "--l2=0.01", "--gap=1e-13", List.of(options))
        .endsWith(0);
    return run;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1 | Don't PAY £1,50 IT_IS | don;t;pay;1;50;it;is",
        "2 | Été à Köln | été;à;köln;été à;à köln",
        "3 | a b | a;b;a b",
        "1 | 打开app吧 नमस्ते | 打;开;app;吧;नमस्ते"
      })
  void wordsAreTheSameInAnyLocale(int ngrams, String cell, String expected) {
    Locale own = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr"));
    try {
      assertThat(List.<Object>copyOf(CellRules.USUAL.asProse(ngrams).items(cell)))
          .isEqualTo(List.of(expected.split(";")));
    } finally {
      Locale.setDefault(own);
    }
  }

  @Test
  void sentencesFitAsAColumnOfZerosAndOnesForEachWord() throws IOException {
    List<String> lines = new ArrayList<>();
    List<String> sorted = WORDS.stream().sorted().toList();
    lines.add("x,gap," + String.join(",", sorted).replaceAll("(^|,)", "$1has_") + ",label");
    for (int i = 0; i < 60; i++) {
      List<String> held = words(i);
      List<String> flags = sorted.stream().map(word -> held.contains(word) ? "1" : "0").toList();
      lines.add(i % 5 + (held.isEmpty() ? ",1," : ",0,") + String.join(",", flags) + "," + i % 2);
    }
    Model byHand = Model.load(train(Files.write(Path.of(fresh() + ".csv"), lines)));
    Model model = Model.load(train(messages(), "--partitions", 3));
    assertThat(model.mapping().names()).startsWith("x", "note=(missing)", "note=at", "note=café");
    assertThat(model.parameters()).containsExactly(byHand.parameters(), within(1e-6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--ngrams=1", "--ngrams=2", "--hash-bits=8", "--cross=note:x"})
  @Tag("slow")
  void everyScorerSplitsAlike(String option) throws IOException {
    Path run = train(messages(), option);
    List<String> cells = List.of("WIN cash, win unheard-of", "win cash", "", "N/A", "null na", "x");
    Path later = write(cells.size(), cells::get);
    Path out = Path.of(fresh() + ".csv");
    assertThat(CliRun.of("predict", later, "--model", run, "--out", out).endsWith(0).err())
        .doesNotContain("unseen");
    List<String> lines = Files.readAllLines(out);
    for (int i = 0; i < cells.size(); i++) {
      var row = Map.of("x", i % 5, "note", cells.get(i));
      assertThat(Double.parseDouble(lines.get(i + 1).replaceAll(".*,", "")))
          .isCloseTo(Model.load(run).scorer().score(row).probabilities()[1], within(1e-12));
    }
  }

  @Test
  @Tag("slow")
  void parquetAndTheStageGiveTheModelOfTheCsvFile() throws IOException {
    Path csv = messages();
    Model expected = Model.load(train(csv, "--ngrams", 2));
    Dataset<Row> rows =
        TestSpark.session()
            .read()
            .option("header", true)
            .schema("x int, note string, label int")
            .csv(csv.toString());
    Path parquet = fresh();
    rows.write().parquet(parquet.toString());
    assertThat(Model.load(train(parquet, "--ngrams", 2)).parameters())
        .containsExactly(expected.parameters(), within(1e-6));
    var stage = new StillpointClassifier().setNgrams(2).setRegParam(0.01).setTol(1e-13).fit(rows);
    Row scored =
        stage
            .setHandleInvalid("error")
            .transform(rows.selectExpr("x", "'Win CASH, unheard' note"))
            .first();
    var row = Map.of("x", 0, "note", "win cash");
    assertThat(scored.<Vector>getAs("probability").apply(1))
        .isCloseTo(expected.scorer().score(row).probabilities()[1], within(1e-6));
  }

  /** Each has so many different values in sixty rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "admin. assistant # | 40",
        "Maria de la Cruz # | 40",
        "# Rue de la Paix, Apt 4, New York | 40",
        "https://example.org/a/long/path/of/words?id=# | 40",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_# like Mac OS X) AppleWebKit/605 (KHTML, like Gecko) | 40",
        "would rather not say, reason # | 12"
      })
  void otherTextKeepsAFeatureForEachValue(String pattern, int values) throws IOException {
    Path data = write(60, i -> pattern.replace("#", "" + i % values));
    assertThat(Model.load(train(data)).mapping().names())
        .hasSize(1 + values)
        .contains("note=" + pattern.replace("#", "0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "the customer did not answer"})
  void messagesAmongStockPhrasesAreNotWrittenOut(String stock) throws IOException {
    Path data = write(200, i -> i % 10 == 0 ? "my card " + i + " was refused" : stock);
    assertThat(Model.load(train(data)).mapping().names())
        .contains("note=card")
        .noneMatch(name -> name.contains(" "));
  }

  @Test
  void theOptionsOverruleTheRows() throws IOException {
    String whole = "note=" + String.join(" ", words(1));
    assertThat(Model.load(train(messages(), "--categorical", "note")).mapping().names())
        .contains(whole);
    assertThat(Model.load(train(messages(), "--ngrams=0", "--features=note")).mapping().names())
        .contains(whole);
    assertThat(
            Model.load(train(write(6, i -> "New York " + i % 3), "--text", "note"))
                .mapping()
                .names())
        .containsExactly("x", "note=0", "note=1", "note=2", "note=new", "note=york");
  }

  @ParameterizedTest
  @CsvSource({
    "--text=note --categorical=note, is in --categorical",
    "--text=x --log=x, is in --log",
    "--text=label, is the label",
    "--text=notes, has no column 'notes'",
    "--missing=error, has no value",
    "--ngrams=6, --ngrams"
  })
  void whatCannotBeFollowedIsRefused(String options, String cause) throws IOException {
    CliRun run = CliRun.of("train", messages(), "--out", fresh(), List.of(options.split(" ")));
    assertThat(run.endsWith(2).err()).contains(cause);
  }

  @Test
  void aPriorKeepsItsWayOfReading() throws IOException {
    Path prose = train(messages(), "--ngrams", 2);
    Path brief = write(10, i -> i < 5 ? "Good day" : "win nan");
    assertThat(Model.load(train(brief, "--prior", prose)).mapping().names())
        .containsAll(Model.load(prose).mapping().names())
        .contains("note=good day", "note=good", "note=nan");
    Path whole = train(brief);
    assertThat(Model.load(train(messages(), "--prior", whole)).mapping().names())
        .contains("note=Good day", "note=" + String.join(" ", words(1)));
    for (var conflict : List.of(List.of(prose, "--ngrams=3"), List.of(whole, "--text=note"))) {
      assertThat(CliRun.of("train", brief, "--out", fresh(), "--prior", conflict).endsWith(2).err())
          .contains("read column 'note'");
    }
  }

  @Test
  void spamIsToldByItsWords() {
    String test = SharedData.path("sms.t.csv.gz");
    CliRun run =
        CliRun.of(
            "train",
            SharedData.path("sms.csv.gz"),
            "--validation",
            test,
            "--l2=1e-4",
            "--json",
            "--out",
            fresh());
    assertThat(run.endsWith(0).err()).contains("Read as prose");
    assertThat(run.json().get("validationLoss").asDouble()).isLessThan(0.057);
  }
}
