package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
        .containsPattern("At equal steps \\(1,000\\): \\w+, step-size 0.01 is best")
        .doesNotContain("step-size 1.0 is best")
        .containsPattern("E\\|grad f\\| +E f +Behind the first");
  }

  @Test
  void aDeadNetworkIsNamed() {
    assertThat(
            study(
                "examples/wave.libsvm --loss squared --hidden 8,8 --activation relu --batch-size all --method adam --step-size 0.01,1 --steps 1000 --replicas 2"))
        .containsPattern("2. step-size 1.0 .* a layer died");
  }

  @Test
  void gradientsThatDifferByRoundingAreLevel() {
    assertThat(
            study(
                "examples/quickstart.libsvm --l2 1 --no-intercept --batch-size all --step-size 0.2,0.3 --steps 300 --replicas 2"))
        .contains("At equal steps (300): no difference shown between");
  }

  @Test
  void defaultsThatDifferAreNamed() {
    assertThat(
            study("examples/quickstart.libsvm --method sgd,adam,adagrad --steps 200 --replicas 2"))
        .contains("adam (schedule linear, step-size ", "adagrad (schedule constant, step-size ")
        .contains("The default schedules differ");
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
            "With step-size 0.025", "= 0.05 is missed", "With step-size 0.00125", "= 0.05 is met");
  }
}
