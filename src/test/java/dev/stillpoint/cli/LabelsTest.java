package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Labels that are rates, and labels that files spell differently. A slash ends a line. */
class LabelsTest {
  private static final String RATES = "src/test/resources/inputs/tables/proportions.csv";
  private static final String EXPANDED = RATES.replace(".csv", "-expanded.csv");

  @TempDir static Path folder;

  private static Path fresh() {
    return folder.resolve(UUID.randomUUID().toString());
  }

  private static Path write(String lines) throws IOException {
    return Files.writeString(Path.of(fresh() + ".csv"), lines.replace('/', '\n'));
  }

  private static Path train(Object data, Object... options) {
    Path run = fresh();
    CliRun.of("train", data, "--out", run, "--gap", 1e-13, List.of(options)).endsWith(0);
    return run;
  }

  private static JsonNode evaluate(Object data, Path model, Object... options) {
    return CliRun.of("evaluate", data, "--model", model, "--json", List.of(options))
        .endsWith(0)
        .json();
  }

  @Test
  void rowsWithoutAHeaderMayLackTheLabel() throws IOException {
    Path labelled = write("0,1,7/1,2,9/0,3,7/1,4,8");
    Path run = train(labelled, "--no-header", "--label", "c1", "--exclude", "c3");
    Path expected = Path.of(fresh() + ".csv");
    Path out = Path.of(fresh() + ".csv");
    List<Object> predict =
        List.of("predict", "--model", run, "--no-header", "--keep", "c3", "--out");
    CliRun.of(predict, expected, labelled).endsWith(0);
    CliRun bare = CliRun.of(predict, out, write("1,7/2,9/3,7/4,8"));
    assertThat(bare.endsWith(0).err()).contains("taken to be the label, c1");
    assertThat(out).hasSameTextualContentAs(expected);
  }

  @ParameterizedTest
  @CsvSource({"--partitions 3", "--class-weight balanced --l2 1/n", "--positive 0"})
  @Tag("slow")
  void ratesFitAsTheExpandedRows(String given) throws IOException {
    Object[] options = given.split(" ");
    Path run = train(RATES, (Object[]) ("--weight trials " + given).split(" "));
    Model expanded = Model.load(train(EXPANDED, options));
    assertThat(Model.load(run).labels().classes()).isEqualTo(expanded.labels().classes());
    assertThat(Model.load(run).parameters()).containsExactly(expanded.parameters(), within(1e-6));
    JsonNode metrics = evaluate(RATES, run);
    assertThat(metrics.get("rows").asInt()).isEqualTo(20);
    JsonNode expected = evaluate(EXPANDED, run, "--no-weight");
    for (String metric : List.of("logLoss", "accuracy", "auc", "averagePrecision")) {
      assertThat(metrics.get(metric).asDouble())
          .isCloseTo(expected.get(metric).asDouble(), within(1e-6));
    }
  }

  @Test
  void withoutFeaturesToSpeakOfTheProbabilityIsTheMeanRate() throws IOException {
    Model model = Model.load(train(write("x,y/0,10%/0,40%/0,100%/0,0%")));
    assertThat(model.parameters()[1]).isCloseTo(Math.log(0.375 / 0.625), within(1e-6));
  }

  /** Were the two parts of a row held out apart, the validation loss would not be that of 1/4. */
  @Test
  void aRowIsHeldOutWhole() throws IOException {
    JsonNode summary =
        CliRun.of(
                "train",
                write("x,y" + "/0,0.25".repeat(30)),
                "--out",
                fresh(),
                "--validation",
                0.3,
                "--partitions",
                3,
                "--gap",
                1e-13,
                "--json")
            .endsWith(0)
            .json();
    assertThat(summary.get("validationLoss").asDouble())
        .isCloseTo(-0.25 * Math.log(0.25) - 0.75 * Math.log(0.75), within(1e-9));
  }

  @Test
  void otherNumbersAreNoRates() throws IOException {
    assertThat(
            CliRun.of("train", write("x,y/1,0.5/2,2.5/3,0.1"), "--out", fresh()).endsWith(2).err())
        .contains("line 3: the label '2.5' is no rate", "--loss squared");
    assertThat(
            Model.load(train(write("x,y/1,0.25/2,0.75/3,0.25"), "--positive", 0.75))
                .labels()
                .classes())
        .containsExactly("0.25", "0.75");
  }

  /** Forty rows that take the labels in turn. */
  private static Path cycle(String labels) throws IOException {
    String[] all = labels.split(" ");
    return write(
        IntStream.range(0, 40)
            .mapToObj(i -> "/" + i % 7 + "," + all[i % all.length])
            .collect(Collectors.joining("", "x,y", "")));
  }

  @ParameterizedTest
  @CsvSource({"cat dog bird", "200 404 500", "1 2 3 4 5 6 7 8 9 10 11 12"})
  @Tag("slow")
  void threeClassesOrMoreSelectSoftmax(String labels) throws IOException {
    Path data = cycle(labels);
    Path run = train(data);
    assertThat(Model.load(run).parameters())
        .containsExactly(Model.load(train(data, "--loss", "softmax")).parameters());
    assertThat(CliRun.of("train", data, "--out", run, "--gap", 1e-13).endsWith(0).err())
        .contains("the loss is softmax", "already finished");
  }

  @Test
  void aSearchAndAPriorSelectSoftmaxToo() throws IOException {
    Path data = cycle("cat dog bird");
    Path tuned = fresh();
    CliRun.of("tune", data, "--out", tuned, "--folds", 2, "--lambdas", 2).endsWith(0);
    assertThat(Model.load(train(data, "--prior", tuned)).architecture().loss())
        .isEqualTo(Losses.SOFTMAX);
  }

  @ParameterizedTest
  @CsvSource({
    "2.5 3.5 7, --seed 0",
    "$2 $3 $7, --seed 0",
    "21 22 23 24 25 26 27 28 29 30 31, --seed 0",
    "spam ham Ham., --seed 0",
    "cat dog bird, --loss logistic",
    "cat dog bird, --positive cat"
  })
  void aThirdLabelThatLeavesADoubtIsRefused(String labels, String options) throws IOException {
    CliRun run = CliRun.of("train", cycle(labels), "--out", fresh(), List.of(options.split(" ")));
    assertThat(run.endsWith(2).err()).contains("a third label", "--loss softmax", "--loss squared");
  }

  @Test
  void aStrayLabelIsNamed() throws IOException {
    Path data = write("x,y" + "/1,spam/2,ham".repeat(9) + "/3,sapm");
    assertThat(CliRun.of("train", data, "--out", fresh()).endsWith(0).err())
        .contains("The rarest is 'sapm' (1 row)", "--label-map");
  }

  @Test
  void theRefusalGivesTheLabelMapToPaste() throws IOException {
    String rows = "x,y/1,<=50K/2,>50K/3,<=50K/4,<=50K";
    Path data = write(rows);
    Path dotted = write(rows.replace("K", "K."));
    Object[] map = {"--label-map", "<=50K.=<=50K", "--label-map", ">50K.=>50K"};
    String pasted = "add: --label-map '<=50K.=<=50K' --label-map '>50K.=>50K'";
    Path run = train(data);
    assertThat(CliRun.of("evaluate", dotted, "--model", run).endsWith(2).err()).contains(pasted);
    assertThat(evaluate(dotted, run, map)).isEqualTo(evaluate(data, run));

    Path both = write(rows + rows.substring(3).replace("K", "K."));
    assertThat(CliRun.of("train", both, "--out", fresh(), "--partitions", 1).endsWith(2).err())
        .contains("line 6: a third label", pasted);
    Path mapped = train(both, map);
    assertThat(Model.load(mapped).labels().classes()).containsExactly("<=50K", ">50K");
    assertThat(evaluate(dotted, mapped)).isEqualTo(evaluate(data, mapped));
    assertThat(CliRun.of("evaluate", write("x,y/1,it's"), "--model", run).endsWith(2).err())
        .contains("--label-map 'it'\\''s=CLASS'");
  }
}
