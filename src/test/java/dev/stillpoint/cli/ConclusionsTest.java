package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sentences that a study or a plan prints, where its numbers could mislead. */
class ConclusionsTest {
  @TempDir Path temp;

  private String study(String line) {
    return CliRun.of("study", List.of(line.split(" ")), "--out", temp.resolve("study"))
        .endsWith(0)
        .out();
  }

  private static String plan(Object data, String options) {
    return CliRun.of("plan", data, List.of(options.split(" "))).endsWith(0).out();
  }

  @Test
  void aDeadNetworkIsNeverBest() {
    assertThat(
            study(
                "examples/wave.libsvm --loss squared --hidden 8,8 --activation relu --batch-size all --method sgd,adam --step-size 0.01,1 --steps 1000 --replicas 4"))
        .containsPattern("At equal steps \\(1,000\\).*: .*step-size 0.01")
        .doesNotContainPattern("At equal .*step-size 1.0")
        .containsPattern("E\\|grad f\\| +E f +Behind the first");
  }

  @Test
  void aDeadNetworkIsNamed() {
    assertThat(
            study(
                "examples/wave.libsvm --loss squared --hidden 8,8 --activation relu --batch-size all --method adam --step-size 0.01,1 --steps 1000 --replicas 2"))
        .containsPattern("2. step-size 1.0 .* a layer died");
  }

  /** Far from 0 the nonconvex penalty is flat, so the run that stays there has the lower norm. */
  @Test
  void aRunThatHasBarelyMovedIsNeverBest() {
    assertThat(
            study(
                "examples/quickstart.libsvm --nonconvex 1 --init constant:3 --no-intercept --batch-size all --method adam --step-size 0.001,0.3 --steps 20 --replicas 2"))
        .contains(": step-size 0.3 is best.")
        .containsPattern("2. step-size 0.001 .* stalled at a high f");
  }

  /** From the optimum, noise raises both f and the norm, and the more so under larger steps. */
  @Test
  void whereFRisesInAllRunsTheLowestHasNotStalled() {
    assertThat(
            study(
                "examples/two-points.libsvm --loss squared --l2 0 --no-intercept --batch-size 1 --step-size 0.01,0.5 --steps 100"))
        .contains(": step-size 0.01 is best, though its E f is above the start's.")
        .doesNotContain("stalled");
  }

  @Test
  void gradientsThatDifferByRoundingAreLevel() {
    assertThat(
            study(
                "examples/quickstart.libsvm --l2 1 --no-intercept --batch-size all --step-size 0.2,0.3 --steps 300 --replicas 2"))
        .containsPattern(
            "At equal steps \\(300\\), passes \\(300\\) and bytes sent \\(\\S+\\): no difference shown between");
  }

  @Test
  void aRankingByTheObjectiveShowsItOnce() {
    assertThat(
            study(
                "examples/quickstart.libsvm --step-size 0.001,0.1 --steps 50 --replicas 4 --score objective"))
        .contains(": step-size 0.1 is best")
        .containsPattern(
            "Combination +E f  Behind the first\\R +1. step-size 0.1 +\\S+ \\+- \\S+\\R");
  }

  @Test
  void methodsShareOneScheduleAndWhatElseDiffersIsNamed() throws IOException {
    String line =
        "examples/quickstart.libsvm --method sgd,adam,adagrad --momentum 0.5 --steps 200 --replicas 2 --overwrite";
    assertThat(study(line))
        .containsPattern(
            "sgd \\(step-size \\S+, momentum 0.5\\)|sgd \\(momentum 0.5, step-size \\S+\\)")
        .contains("adam (step-size ", "adagrad (step-size ", "All have a constant step size");
    String measured = Files.readString(temp.resolve("study/replicas.csv"));
    assertThat(study(line + " --schedule constant")).doesNotContain("All have");
    assertThat(temp.resolve("study/replicas.csv")).hasContent(measured);
  }

  @Test
  void noExponentIsMeasuredWhereTheDescentSetsTheTime() {
    assertThat(
            study("examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.2,0.15,0.1 --replicas 4"))
        .contains("no exponent is measured", "the planned ones grow as")
        .doesNotContain("measured steps grow");
  }

  /** The floor of the norm goes as the root of the step size, and that as 1 / sqrt(t). */
  @ParameterizedTest
  @ValueSource(strings = {"0.2,0.14,0.1", "0.9,0.18,0.09"})
  void whereNoiseSetsTheTimeTheExponentIsFourForAnyList(String targets) {
    Matcher said =
        Pattern.compile(
                "noise sets the time from epsilon = 0.(2|18) to .*\\(95% limits (\\S+) to (\\S+)\\)")
            .matcher(
                study(
                    "examples/noisy.libsvm --config examples/study-noise.conf --steps 3000 --epsilon "
                        + targets));
    assertThat(said.find()).isTrue();
    assertThat(Double.parseDouble(said.group(2))).isBetween(2.0, 4.0);
    assertThat(Double.parseDouble(said.group(3))).isBetween(4.0, 6.0);
  }

  @Test
  void localStepsDriftOnRowsSortedByLabel() throws IOException {
    List<String> rows = Files.readAllLines(Path.of("examples/quickstart.libsvm"));
    Path sorted =
        Files.write(
            temp.resolve("sorted.libsvm"),
            rows.stream().sorted(Comparator.comparing(row -> row.startsWith("-"))).toList());
    String options = " --config examples/study-local-steps.conf --replicas 4 --overwrite";
    assertThat(study(sorted + options))
        .containsPattern("At equal rounds \\(80\\).*: local-steps 1 is best")
        .contains("So local steps drift");
    assertThat(study("examples/quickstart.libsvm" + options))
        .containsPattern("At equal rounds \\(80\\).*: local-steps 32 is best")
        .contains("where shuffled rows would give")
        .doesNotContain("drift");
  }

  @Test
  void theOptimumOfCollinearFeaturesIsAMinimum() throws IOException {
    Path rows =
        Files.writeString(temp.resolve("twice.libsvm"), "1 1:1 2:1\n2 1:2 2:2\n0 1:3 2:3\n");
    assertThat(
            CliRun.of(
                    "train",
                    rows,
                    "--loss=squared",
                    "--l2=0",
                    "--curvature",
                    "--out",
                    temp.resolve("run"))
                .endsWith(0)
                .out())
        .contains("The point looks like a minimum");
  }

  /** (uvw - 1)^2 / 2 has flat directions both at its minima and at its saddle, 0. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "constant:0.8 | The point looks like a minimum",
        "zero | f may be far above its lowest"
      })
  void aFlatMinimumIsToldFromAFlatSaddle(String start, String sentence) {
    String line =
        "examples/one-row.libsvm --config examples/saddle.conf --hidden 1,1 --step-size 0.2 --init "
            + start;
    assertThat(
            CliRun.of("train", List.of(line.split(" ")), "--out", temp.resolve("run"))
                .endsWith(0)
                .out())
        .contains(sentence);
  }

  @Test
  void aBoundAboveTheStartIsVacuous() throws IOException {
    assertThat(study("examples/quickstart.libsvm --batch-size 1 --steps 20 --replicas 4"))
        .startsWith("KR23's bound is vacuous: at ")
        .doesNotContain("bound holds");
    assertThat(Files.readString(temp.resolve("study/report.html")))
        .contains("The bound and what it bounds");
  }

  @Test
  void theBestBatchIsAllRowsWhereThoseNeedTheFewestPasses() {
    assertThat(
            plan(
                "examples/uneven.libsvm",
                "--loss squared --nonconvex 0.1 --no-intercept --batch-size 32 --epsilon 0.5"))
        .containsPattern("Best batch size +all: 16 steps of size \\S+ \\(16 passes\\)");
  }

  @Test
  void theBestBatchIsNoWorseThanThePlan() {
    String said =
        plan(
            SharedData.path("heart_scale"),
            "--no-intercept --l2 0.01 --batch-size all --epsilon 0.01");
    String own = said.lines().findFirst().orElseThrow().replaceAll(".*take (.*)\\.$", "$1");
    assertThat(said).contains("all: " + own);
  }

  @Test
  void aFallingScheduleIsRankedByARunOfTheBudgetsLength() {
    String common =
        "examples/quickstart.libsvm --nonconvex 0.1 --method adam --replicas 4 --overwrite --json ";
    JsonNode alone = summary(common + "--batch-size 64 --steps 125");
    JsonNode byPasses =
        summary(common + "--batch-size 4,64 --steps 2000").at("/comparison/rankings/1/entries");
    assertThat(byPasses)
        .filteredOn(entry -> entry.get("name").asText().equals("batch-size 64"))
        .singleElement()
        .extracting(entry -> entry.get("score"))
        .isEqualTo(alone.get("last"));
  }

  private JsonNode summary(String line) {
    return CliRun.of("study", List.of(line.split(" ")), "--out", temp.resolve("study"))
        .endsWith(0)
        .json();
  }

  @Test
  void thePrintedStepOfTheTwoPointProblemMissesItsTarget() {
    assertThat(
            study(
                "examples/two-points.libsvm --loss squared --l2 0 --no-intercept --init constant:1 --batch-size 1 --step-size 0.025,0.00125 --steps 5000 --replicas 128 --epsilon 0.05"))
        .containsSubsequence(
            "With step-size 0.025: the target epsilon = 0.05 is missed",
            "With step-size 0.00125: the target epsilon = 0.05 is met");
  }
}
