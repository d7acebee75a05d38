package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The plan command, and train's use of plans and bounds. */
class PlanCommandTest {
  private static final String DATA = "examples/quickstart.libsvm";
  private static final List<String> PAIRS =
      words("--loss squared --l2 0 --no-intercept --batch-size 2 --sampling without-replacement");

  @TempDir Path temp;
  private Path fourRows;

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  @BeforeEach
  void writeData() throws IOException {
    fourRows = Files.writeString(temp.resolve("four.libsvm"), "1 1:1\n3 1:1\n0 1:2\n2 1:2\n");
  }

  @Test
  void plansFourRows() {
    JsonNode plan =
        CliRun.of("plan", fourRows, PAIRS, words("--epsilon 0.5 --radius 1 --json"))
            .endsWith(0)
            .json();
    assertThat(
            List.of("beta", "A", "B", "C", "delta0", "epsilon").stream()
                .mapToDouble(name -> plan.get(name).asDouble())
                .toArray())
        .containsExactly(new double[] {2.5, 4.0 / 3, 2.0 / 3, 0, 1.75, 0.5}, within(1e-8));
    // With C = 0 and a small step, T is about 9.82 delta0^2 beta A / epsilon^4.
    assertThat(plan.get("steps").asDouble())
        .isCloseTo(9.82 * 1.75 * 1.75 * 2.5 * 4 / 3 * 16, withinPercentage(0.2));
    assertThat(plan.at("/corollary/steps").asLong()).isCloseTo(23520L, within(1L));
    assertThat(plan.at("/corollary/stepSize").asDouble())
        .isCloseTo(1.0 / 280, withinPercentage(0.01));
    assertThat(plan.at("/convex/candidates/0/rule").asText()).isEqualTo("smooth");
    assertThat(
            CliRun.of("plan", fourRows, PAIRS, words("--epsilon 0.5 --lower-bound 0.95"))
                .endsWith(0)
                .out())
        .contains(
            "C = 2.533 (", "delta0 = 0.8", "your own lower bound", "Best batch size", "--radius");
  }

  @Test
  void setsTheShortestPlanBesideTheCorollarys() {
    String options = "--loss squared --nonconvex 0.1 --no-intercept --batch-size 32 --epsilon 0.5";
    assertThat(CliRun.of("plan", "examples/uneven.libsvm", words(options)).endsWith(0).out())
        .contains("take 2,843 steps of size 0.007712 (182 passes)")
        .containsPattern("By KR23's corollary +41,663 steps of size 0.001797");
  }

  @Test
  void theBestBatchGivesItsPlanWhenItIsTypedIn() {
    List<String> options = words("--nonconvex 0.1 --epsilon 0.4 --json --batch-size");
    JsonNode best = CliRun.of("plan", DATA, options, "all").endsWith(0).json().get("bestBatch");
    assertThat(best.get("allRows").asBoolean()).isFalse();
    JsonNode typed = CliRun.of("plan", DATA, options, best.get("batchSize")).endsWith(0).json();
    assertThat(typed.get("steps")).isEqualTo(best.get("steps"));
  }

  @Test
  void listsTheKnownConstantsOfA9a() {
    JsonNode plan =
        CliRun.of(
                "plan", SharedData.path("a9a.gz"), words("--config examples/study-a9a.conf --json"))
            .endsWith(0)
            .json();
    assertThat(plan.get("beta").asDouble()).isCloseTo(2.571920, within(1e-6));
    assertThat(plan.get("delta0").asDouble()).isCloseTo(Math.log(2), within(1e-12));
    assertThat(plan.at("/corollary/steps").asLong()).isEqualTo(24_420);
    assertThat(plan.get("candidates"))
        .anyMatch(triple -> Math.abs(triple.get("C").asDouble() - 13.869107) < 1e-6)
        .anyMatch(triple -> triple.get("A").asDouble() == 4.5 && triple.get("B").asDouble() == 0)
        .allMatch(triple -> triple.get("steps").asLong() >= plan.get("steps").asLong());
  }

  @ParameterizedTest
  @CsvSource({
    "--loss hinge, hinge",
    "--l1 0.1, L1",
    "--project box:0:1, projected",
    "--hidden 3, network"
  })
  void promisesNothingWhereAHypothesisFails(String option, String named) {
    JsonNode plan =
        CliRun.of("plan", DATA, words(option + " --epsilon 0.1 --json")).endsWith(0).json();
    assertThat(plan.get("failedHypothesis").asText()).contains(named);
    assertThat(plan.get("steps").isNull()).isTrue();
    assertThat(plan.get("candidates")).isEmpty();
    assertThat(
            CliRun.of("train", DATA, "--out", temp.resolve("run"), words(option + " --epsilon 0.1"))
                .endsWith(2)
                .err())
        .contains(named);
  }

  @Test
  void trainRunsThePlanAndSetsItsEstimateBesideTheBound() {
    JsonNode plan =
        CliRun.of("plan", fourRows, PAIRS, words("--epsilon 1 --json")).endsWith(0).json();
    JsonNode run =
        CliRun.of(
                "train", fourRows, "--out", temp.resolve("run"), PAIRS, words("--epsilon 1 --json"))
            .endsWith(0)
            .json();
    assertThat(run.get("steps")).isEqualTo(plan.get("steps"));
    assertThat(run.at("/options/step-size")).isEqualTo(plan.get("stepSize"));
    assertThat(run.at("/guarantee/bound").asDouble()).isLessThanOrEqualTo(1);
    assertThat(run.at("/guarantee/estimate").asDouble())
        .isBetween(0.1, run.at("/guarantee/bound").asDouble());
  }

  @Test
  void theEstimateOfGradientDescentIsExact() {
    // The gradient is -2, and then -1.5, with A = 0 and so equal weights.
    JsonNode run =
        CliRun.of(
                "train",
                fourRows,
                "--out",
                temp.resolve("run"),
                words(
                    "--loss squared --l2 0 --no-intercept --batch-size all --step-size 0.1 --steps 2 --json"))
            .endsWith(0)
            .json();
    assertThat(run.at("/guarantee/estimate").asDouble())
        .isCloseTo(Math.sqrt((4 + 2.25) / 2), within(1e-12));
    assertThat(run.at("/guarantee/bound").asDouble())
        .isCloseTo(Math.sqrt(2 * 1.75 / 0.2), within(1e-12));
  }

  @Test
  void onlyPlainConstantStepsClaimABound() {
    assertThat(
            CliRun.of("train", DATA, "--out", temp.resolve("svrg"), "--json")
                .endsWith(0)
                .json()
                .get("guarantee")
                .isNull())
        .isTrue();
    assertThat(
            CliRun.of(
                    "train",
                    DATA,
                    "--out",
                    temp.resolve("sgd"),
                    words("--schedule inverse-sqrt --steps 9"))
                .endsWith(0)
                .out())
        .contains("none, since the step size is not constant");
    assertThat(
            CliRun.of("plan", DATA, words("--epsilon 0.1 --radius 1 --rescale")).endsWith(0).out())
        .contains("f - f*, since the steps are rescaled");
  }

  @ParameterizedTest
  @CsvSource({"--momentum 0.5, momentum", "--clip 1, clipped", "--local-steps 2, local steps"})
  void stepsThatAreNotPlainHaveNoBoundAndNoPlan(String option, String named) {
    List<String> options = words(option + " --l2 0.1 --no-intercept --batch-size 8 --json");
    JsonNode run =
        CliRun.of("train", DATA, "--out", temp.resolve("run"), options, "--steps", "9")
            .endsWith(0)
            .json();
    assertThat(run.at("/guarantee/bound").isNull()).isTrue();
    assertThat(run.at("/guarantee/failedHypothesis").asText()).contains(named);
    assertThat(
            CliRun.of("train", DATA, "--out", temp.resolve("planned"), options, "--epsilon", "1")
                .endsWith(2)
                .err())
        .contains("no plan for --epsilon", named);
    assertThat(
            CliRun.of("train", DATA, "--out", temp.resolve("pl"), options, "--schedule", "pl")
                .endsWith(2)
                .err())
        .contains(named);
  }

  @Test
  void refusesAnImpracticalPlanWithItsLengthAndRemedies() {
    Path out = temp.resolve("run");
    assertThat(
            CliRun.of("train", fourRows, "--out", out, PAIRS, "--epsilon", "0.01")
                .endsWith(2)
                .err())
        .contains("1.00e+10 steps", "--epsilon 0.04 takes", "--batch-size all takes", "--steps N");
    assertThat(out).doesNotExist();
    assertThat(
            CliRun.of("train", fourRows, "--out", out, PAIRS, "--epsilon", "1e-200")
                .endsWith(2)
                .err())
        .contains("too long");
  }

  /** Here beta is 1.4, and 0.7143 would be above its inverse. */
  @Test
  void thePrintedStepSizeIsRoundedDown() {
    String options = "--loss squared --nonconvex 0.2 --no-intercept --batch-size all --epsilon 0.1";
    assertThat(CliRun.of("plan", "examples/two-points.libsvm", words(options)).endsWith(0).out())
        .contains("steps of size 0.7142 ");
  }
}
