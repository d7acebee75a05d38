package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.InputException;
import dev.stillpoint.model.Model;
import dev.stillpoint.run.folder.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainCommandTest {
  private static final String CLEAN = "src/test/resources/inputs/clean.libsvm";
  private static final String QUICKSTART = "examples/quickstart.libsvm";
  private static final List<String> EXPLODING = List.of("--loss", "squared", "--step-size", "50");

  @TempDir Path folder;
  private Path out;

  @BeforeEach
  void nameTheOutput() {
    out = folder.resolve("out");
  }

  private CliRun train(Object data, Object... more) {
    return CliRun.of("train", data, "--out", out, "--json", List.of(CliRun.words(more)));
  }

  private Path file(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private double[] coefficients() throws IOException {
    return Files.readAllLines(out.resolve("coefficients.csv")).stream()
        .skip(1)
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(',') + 1)))
        .toArray();
  }

  @Test
  void reachesTheKnownOptimumAndWritesOnlyItsFiles() throws IOException {
    JsonNode summary = train(CLEAN, "--l2", "0.1", "--gap", "1e-13").endsWith(0).json();
    assertThat(summary.path("outcome").asText()).isEqualTo("converged");
    assertThat(summary.path("method").asText()).isEqualTo("lbfgs");
    assertThat(summary.path("objective").asDouble()).isCloseTo(0.540328, within(1e-6));
    assertThat(summary.path("validationLoss").isNull()).isTrue();
    assertThat(coefficients())
        .containsExactly(
            new double[] {0.580875, 0.435997, -0.057433, 0.904140, -0.764376}, within(1e-5))
        .containsExactly(Model.load(out).parameters());
    assertThat(Json.parse(Files.readAllBytes(out.resolve("summary.json")))).isEqualTo(summary);
    assertThat(Files.readString(out.resolve("trace.csv")))
        .startsWith("step,passes,seconds,objective,gradient_norm,");
    try (Stream<Path> files = Files.walk(out)) {
      assertThat(files.filter(Files::isRegularFile).map(file -> out.relativize(file).toString()))
          .noneMatch(name -> name.endsWith(".crc") || name.startsWith("_"))
          .hasSize(summary.path("files").size());
    }
  }

  @Test
  void theBundledExamplesConvergeWithTheDefaultPenalty() {
    CliRun run = train(QUICKSTART).endsWith(0);
    assertThat(run.err()).contains("learnt from 1,000 rows");
    assertThat(run.json().at("/penalty/0/strength").asDouble()).isPositive();
    CliRun fixed = train(QUICKSTART, "--l2", "1/n", "--overwrite").endsWith(0);
    assertThat(fixed.err()).contains("--l2 is 1/n = 0.001");
    assertThat(fixed.json().at("/options/l2").asDouble()).isEqualTo(0.001);
    assertThat(run.json().path("gapProven").asBoolean()).isTrue();
    JsonNode churn =
        train("examples/churn.csv", "--label", "churned", "--overwrite").endsWith(0).json();
    assertThat(churn.path("positive").asText()).isEqualTo("yes");
  }

  @Test
  void theLogClaimsNoSmallerGapThanTheSummary() {
    CliRun run =
        train("examples/churn.csv", "--label", "churned", "--validation", "0.2").endsWith(0);
    assertThat(run.json().path("gap").asDouble()).isLessThan(1e-16);
    assertThat(run.err()).containsPattern("(?m) 1.000e-15\\b");
  }

  @Test
  void saysOnceWhyTheEstimateOfASquareCanBeNegative() {
    assertThat(train(QUICKSTART, "--method", "sgd", "--steps", "20").endsWith(0).err())
        .containsOnlyOnce("unbiased estimate");
    assertThat(train(QUICKSTART, "--overwrite").endsWith(0).err()).doesNotContain("unbiased");
  }

  @Test
  void localStepsThatSettleShortOfAToleranceAreToldToFall() {
    List<String> local =
        List.of(
            "--local-steps 8 --partitions 2 --batch-size all --l2 0.1 --steps 200 --tolerance 1e-3"
                .split(" "));
    assertThat(train(QUICKSTART, local).endsWith(4).err()).contains("Try --schedule linear");
    train(QUICKSTART, local, "--schedule", "linear", "--overwrite").endsWith(0);
  }

  @Test
  void aBudgetAloneLiftsTheGapAndAMissedTargetIsStatusFour() {
    JsonNode spent = train(QUICKSTART, "--steps", "2").endsWith(0).json();
    assertThat(spent.path("outcome").asText()).isEqualTo("budget-spent");
    List<String> missed = List.of("--steps", "2", "--tolerance", "1e-12");
    JsonNode first = train(QUICKSTART, missed, "--overwrite").endsWith(4).json();
    assertThat(train(QUICKSTART, missed).endsWith(4).json()).isEqualTo(first);
    assertThat(out.resolve("model")).isDirectory();
  }

  @Test
  void aDivergedRunWritesNoModelAndNamesAStepSizeThatWorks() {
    CliRun run = train(QUICKSTART, EXPLODING).endsWith(3);
    assertThat(run.json().path("objective").isNull()).isTrue();
    assertThat(out.resolve("model")).doesNotExist();
    assertThat(out.resolve("coefficients.csv")).doesNotExist();
    Matcher safe = Pattern.compile("step size of (\\S+) would be safe").matcher(run.err());
    assertThat(safe.find()).as(run.err()).isTrue();
    train(
            QUICKSTART,
            "--loss",
            "squared",
            "--step-size",
            safe.group(1),
            "--steps",
            "500",
            "--overwrite")
        .endsWith(0);
  }

  @Test
  void separableDataWithoutAPenaltyHasNoOptimum() throws IOException {
    CliRun run =
        train(file("apart.libsvm", "1 1:1\n1 1:2\n0 1:-1\n0 1:-3\n"), "--l2", "0").endsWith(4);
    assertThat(run.json().path("outcome").asText()).isEqualTo("no-optimum");
    assertThat(run.err()).contains("such as --l2");
    assertThat(coefficients()[0]).isPositive();
  }

  /** Ridge on one feature of variance v and mean square deviation m: w = cov / (m + l2 v). */
  @Test
  void standardizingMovesThePenaltyAndNotTheScaleOfTheCoefficients() throws IOException {
    Path data = file("ridge.libsvm", "1 1:100 2:7\n2 1:200 2:7\n6 1:300 2:7\n");
    train(data, "--loss", "squared", "--l2", "1", "--standardize", "--tolerance", "1e-10")
        .endsWith(0);
    double weight = (500.0 / 3) / (20_000.0 / 3 + 10_000);
    assertThat(coefficients())
        .containsExactly(new double[] {weight, 0, 3 - 200 * weight}, within(1e-8));
  }

  @Test
  void startsFromAnEarlierModelByFeatureName() throws IOException {
    train(file("a.csv", "a,b,label\n1,5,0\n2,3,1\n3,4,0\n4,1,1\n")).endsWith(0);
    double[] first = coefficients();
    Path reordered = file("b.csv", "b,c,a,label\n5,1,1,0\n3,0,2,1\n4,2,3,0\n1,7,4,1\n");
    train(reordered, "--init", out, "--steps", "0", "--standardize", "--overwrite").endsWith(0);
    assertThat(coefficients())
        .containsExactly(new double[] {first[1], 0, first[0], first[2]}, within(1e-12));
    assertThat(train(reordered, "--init", out, "--positive", "0", "--overwrite").endsWith(2).err())
        .contains("classes");
  }

  @Test
  void anotherRunIsRefusedWithTheDifference() throws IOException {
    Path data = file("data.libsvm", Files.readString(Path.of(CLEAN)));
    JsonNode first = train(data, "--l2", "0.1", "--partitions", "3").endsWith(0).json();
    assertThat(train(data, "--l2", "1e-1", "--engine", "jobs").endsWith(0).json()).isEqualTo(first);
    assertThat(train(data, "--l2", "0.2").endsWith(2).err())
        .contains("--l2 was 0.1 and is now 0.2");
    assertThat(train(data, "--l2", "1/n").endsWith(2).err())
        .contains("--l2 was 0.1 and is now 0.083");
    assertThat(train(data).endsWith(2).err()).contains("--l2 was 0.1").doesNotContain("--strength");
    file("data.libsvm", Files.readString(data) + "1 1:1\n");
    assertThat(train(data, "--l2", "0.1").endsWith(2).err()).contains("the data is not the same");
  }

  @Test
  void aFailedOverwriteKeepsTheEarlierRunAndAGoodOneKeepsTheUsersFiles() throws IOException {
    JsonNode first = train(CLEAN).endsWith(0).json();
    double[] before = coefficients();
    String trace = Files.readString(out.resolve("trace.csv"));
    train(CLEAN, EXPLODING, "--overwrite").endsWith(3);
    train(file("bad.libsvm", "1 1:x\n"), "--overwrite").endsWith(2);
    assertThat(Model.load(out).parameters()).isEqualTo(before);
    assertThat(out.resolve("trace.csv")).hasContent(trace);
    assertThat(train(CLEAN).endsWith(0).json()).isEqualTo(first);

    List<Path> mine = List.of(file("out/notes.txt", "mine"), file("out/model/notes.txt", "mine"));
    train(CLEAN, "--l2", "5", "--overwrite").endsWith(0);
    assertThat(Model.load(out).parameters()).isNotEqualTo(before);
    mine.forEach(file -> assertThat(file).hasContent("mine"));
  }

  @Test
  void neverReplacesAFileThatItDidNotWrite() throws IOException {
    Path mine = file("out/summary.json", "{\"mine\": true}");
    assertThat(train(CLEAN, "--overwrite").endsWith(2).err()).contains("summary.json");
    assertThat(mine).hasContent("{\"mine\": true}");
    assertThatThrownBy(() -> Model.load(out)).isInstanceOf(InputException.class);
  }

  @Test
  void trainsAgainIfTheModelHasBeenDeleted() throws IOException {
    train(CLEAN).endsWith(0);
    double[] before = coefficients();
    Files.delete(out.resolve("model/model.json"));
    train(CLEAN).endsWith(0);
    assertThat(Model.load(out).parameters()).containsExactly(before, within(1e-9));
  }

  @Test
  void resultsMayLieBesideTheDataButNotAmongIt() throws IOException {
    Path data = file("out/rows.csv", "a,label\n1,0\n2,1\n3,0\n");
    for (String among : List.of(folder.toString(), out.toString(), out + "/*.csv")) {
      assertThat(train(among).endsWith(2).err()).contains("part of the data");
    }
    train(data).endsWith(0);
  }

  @Test
  void aMalformedPathIsBadUsage() {
    assertThat(CliRun.of("train", CLEAN, "--out", "nowhere:/run").endsWith(2).err())
        .contains("scheme");
  }

  @Test
  void warnsIfTheModelIsWorseThanTheStart() {
    CliRun run =
        train(
            QUICKSTART,
            "--step-size",
            "1",
            "--batch-size",
            "1",
            "--steps",
            "2",
            "--iterate",
            "last");
    assertThat(run.endsWith(0).err()).contains("higher than the start's");
  }

  @Test
  void badInputLeavesNothingBehind() {
    CliRun run = train("src/test/resources/inputs/nan-value.libsvm").endsWith(2);
    assertThat(run.err()).contains("line 7");
    assertThat(out).doesNotExist();
  }

  @Test
  void anUnwritableFolderIsFoundBeforeTheDataIsRead() throws IOException {
    out = file("plain", "").resolve("below");
    assertThat(train("absent").endsWith(1).err()).contains("Cannot write to");
  }

  @Test
  void aModelTooLargeForTheDriverIsRefusedWithTheMemoryItNeeds() throws IOException {
    CliRun run = train(file("wide.libsvm", "1 80000000:1\n0 1:1\n")).endsWith(2);
    assertThat(run.err()).containsPattern("needs about [\\d.]+ GiB").contains("--driver-memory");
  }

  @Test
  void aRunWithTwoBudgetsIsRecognisedAgain() {
    List<String> both = List.of("--method", "sgd", "--steps", "900", "--epochs", "2");
    JsonNode first = train(QUICKSTART, both).endsWith(0).json();
    assertThat(first.path("steps").asLong()).isLessThan(900);
    assertThat(train(QUICKSTART, both).endsWith(0).json()).isEqualTo(first);
    train(QUICKSTART, "--method", "sgd", "--steps", "9", "--epochs", "2").endsWith(2);
  }

  @Test
  void validationRowsInsideTheDataAreRefused() throws IOException {
    file("rows/train.libsvm", "1 1:1\n0 1:2\n");
    Path held = file("rows/held.libsvm", "1 1:3\n0 1:1\n");
    assertThat(train(held.getParent(), "--validation", held).endsWith(2).err())
        .contains("would be trained on too");
  }

  @Test
  void driverMemoryInAConfigurationFileIsRefused() throws IOException {
    Path config = file("job.conf", "l2 = 1\nconf { spark.driver.memory = 8g }\n");
    assertThat(train(CLEAN, "--config", config).endsWith(2).err())
        .contains("line 2", "STILLPOINT_MEMORY");
  }

  @Test
  void aHugeStepDoesNotMakeTheGradientMappingSmall() {
    String options = "--no-intercept --project l2-ball:1 --schedule inverse-time --tolerance 0.002";
    JsonNode start =
        train(QUICKSTART, List.of(options.split(" ")), "--steps", 0).endsWith(4).json();
    assertThat(start.path("gradientNorm").asDouble()).isGreaterThan(0.02);
  }

  /** The intercept does nearly all the work here, and the penalty says nothing of it. */
  @Test
  void sgdProvesItsGapBeforeItStops() throws IOException {
    Path data = file("offset.libsvm", "100 1:1\n102 1:-1\n");
    String options = "--loss squared --l2 1e9 --method sgd --batch-size all --gap 1e-3 --steps 50";
    JsonNode stuck = train(data, List.of(options.split(" "))).endsWith(4).json();
    assertThat(stuck.path("gap").asDouble()).isGreaterThan(0.99);
    JsonNode done =
        train(CLEAN, "--l2", 0.1, "--method", "sgd", "--gap", 1e-3, "--overwrite")
            .endsWith(0)
            .json();
    assertThat(done.path("gapProven").asBoolean()).isTrue();
    assertThat(1 - 0.540329 / done.path("objective").asDouble())
        .isLessThanOrEqualTo(done.path("gap").asDouble());
  }

  /** Residuals of 1 and -1 are left at the optimum, beside labels the size of a timestamp. */
  @Test
  void aLargeOffsetInTheLabelsDoesNotLoosenTheGap() throws IOException {
    Path data =
        file("time.libsvm", "1700000001 1:1\n1700000003 1:1\n1699999999 1:-1\n1699999997 1:-1\n");
    JsonNode summary = train(data, "--loss", "squared", "--l2", 1).endsWith(0).json();
    assertThat(summary.path("objective").asDouble()).isCloseTo(1.5, within(2e-6));
  }

  @Test
  void theReturnedModelCanRefuteALowerBound() {
    String options =
        "--loss squared --l2 0 --no-intercept --init constant:1 --batch-size 1 --step-size 1";
    JsonNode summary =
        train("examples/two-points.libsvm", List.of(options.split(" ")), "--lower-bound", 0.9)
            .endsWith(0)
            .json();
    assertThat(summary.at("/guarantee/failedHypothesis").asText()).contains("below --lower-bound");
  }

  @Test
  void thePageListsEverySettingInForce() throws IOException {
    train(CLEAN, "--standardize", "--no-intercept", "--class-weight", "balanced").endsWith(0);
    assertThat(Files.readString(out.resolve("report.html")))
        .contains(">standardize<", ">no-intercept<", ">class-weight<")
        .doesNotContain(">curvature<");
  }
}
