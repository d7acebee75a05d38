package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.util.DoubleComparator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StudyCommandTest {
  private static final String DATA = "examples/quickstart.libsvm";

  private static final String TWO_POINTS =
      "--loss squared --l2 0 --no-intercept --init constant:1 ";

  @TempDir Path temp;

  private CliRun study(Object data, String options) {
    return CliRun.of("study", data, "--out", temp.resolve("study"), List.of(options.split(" ")));
  }

  private List<List<String>> table(String file) throws IOException {
    return Files.readAllLines(temp.resolve(file)).stream()
        .map(line -> List.of(line.split(",", -1)))
        .toList();
  }

  @Test
  @Tag("slow")
  void theBoundHoldsOnA9a() {
    JsonNode summary =
        study(SharedData.path("a9a.gz"), "--config examples/study-a9a.conf --replicas 8 --json")
            .endsWith(0)
            .json();
    assertThat(summary.get("verdict").asText()).isEqualTo("holds");
    assertThat(summary.get("bound").asDouble()).isBetween(0.299, 0.3);
    assertThat(summary.at("/plan/steps")).isEqualTo(summary.get("steps"));
    for (String name : List.of("weighted", "best", "last")) {
      JsonNode estimate = summary.get(name);
      assertThat(estimate.get("mean").asDouble())
          .isStrictlyBetween(estimate.get("low").asDouble(), estimate.get("high").asDouble())
          .isBetween(0.02, 0.15);
    }
    assertThat(summary.at("/secondMoment/checks"))
        .hasSize(3)
        .allMatch(check -> check.get("violations").asLong() == 0);
    assertThat(summary.at("/secondMoment/relaxedGrowthFit/C").asDouble()).isBetween(2.3, 2.5);
  }

  @ParameterizedTest
  @CsvSource({
    "--batch-size 1",
    "--sampling importance --nonconvex 0.1 --init normal:1",
    "--hidden 4"
  })
  void theFirstReplicaEqualsTrain(String options) throws IOException {
    String common = options + " --method sgd --seed 7 --steps 60 --measure-every 20";
    study(DATA, common + " --replicas 3").endsWith(0);
    CliRun.of("train", DATA, "--out", temp.resolve("train"), List.of(common.split(" ")))
        .endsWith(0);
    List<List<String>> trained =
        table("train/trace.csv").stream()
            .map(row -> List.of(row.get(0), row.get(3), row.get(4)))
            .toList();
    assertThat(
            table("study/replicas.csv").stream()
                .filter(row -> !row.get(0).matches("[12]"))
                .map(row -> row.subList(1, 4)))
        .containsSubsequence(trained);
    assertThat(table("study/trace.csv").get(0)).startsWith("step", "mean", "low", "high");
    assertThat(table("study/trace.csv").stream().map(row -> row.get(0)))
        .containsExactly("step", "0", "20", "40", "60");
  }

  @Test
  void theProgressRowsHaveAKey() {
    assertThat(study(DATA, "--step-size 0.1,0.2 --steps 10 --replicas 2").endsWith(0).err())
        .containsOnlyOnce("low and high are its 95% confidence limits")
        .containsPattern("(?s)Each combination.*Over the replicas.*combination +step +mean");
  }

  @Test
  void runsEachCombinationOnceAndRepeatsItsSummary() {
    String options =
        "--batch-size 1,8,all --sampling bernoulli,importance --step-size 0.1,0.2,0.1 --steps 10 --replicas 2 --json";
    JsonNode summary = study(DATA, options).endsWith(0).json();
    assertThat(summary.get("combinations"))
        .extracting(one -> one.get("name").asText())
        .hasSize(10)
        .doesNotHaveDuplicates()
        .contains(
            "batch-size all, step-size 0.2", "sampling importance, batch-size 8, step-size 0.1");
    assertThat(study(DATA, options).endsWith(0).json()).isEqualTo(summary);
    assertThat(study(DATA, options + " --batch-size 1,8").endsWith(2).err())
        .contains("--batch-size was 1,8,all and is now 1,8");
  }

  @Test
  void comparesMethodsAtEqualEffort() throws IOException {
    JsonNode summary =
        study(
                DATA,
                "--method sgd,adagrad,svrg --momentum 0,0.5 --compress none,rand-k:2 --step-size 0.001,0.2 --batch-size 20 --steps 400 --replicas 4 --json")
            .endsWith(0)
            .json();
    JsonNode all = summary.get("combinations");
    assertThat(all)
        .hasSize(13)
        .filteredOn(one -> !one.get("bound").isNull())
        .isNotEmpty()
        .allMatch(one -> one.get("name").asText().startsWith("sgd, momentum 0.0"));
    assertThat(summary.at("/comparison/scoringReplicas").asInt()).isEqualTo(2);
    List<List<String>> rows = table("study/replicas.csv");
    assertThat(rows).allMatch(row -> row.size() == rows.get(0).size());
    for (JsonNode ranking : summary.at("/comparison/rankings")) {
      int spent = rows.get(0).indexOf(ranking.get("unit").asText().replace("steps", "step"));
      assertThat(ranking.get("entries")).hasSize(7);
      for (JsonNode entry : ranking.get("entries")) {
        Map<String, Double> lastWithin = new HashMap<>();
        rows.stream()
            .filter(
                row ->
                    row.get(8).equals(entry.get("combination").asText())
                        && row.get(0).matches("[23]"))
            .filter(
                row ->
                    Double.parseDouble(row.get(spent))
                        <= ranking.get("budget").asDouble() * (1 + 1e-9))
            .forEach(row -> lastWithin.put(row.get(0), Double.parseDouble(row.get(3))));
        assertThat(entry.at("/score/mean").asDouble())
            .as("%s", entry)
            .isCloseTo((lastWithin.get("2") + lastWithin.get("3")) / 2, withinPercentage(1e-6));
      }
    }
    assertThat(summary.at("/comparison/rankings/0/entries/0/name").asText()).startsWith("svrg");
    assertThat(summary.at("/comparison/rankings/2/budget")).isEqualTo(all.at("/2/bytes"));
  }

  @Test
  void aPlanUnderThePlConditionKeepsItsPromise() {
    String problem = "--l2 0.5 --no-intercept --batch-size 64 --compress dither:3 --json";
    JsonNode plans =
        CliRun.of("plan", DATA, List.of((problem + " --epsilon 0.1 --target-gap 0.05").split(" ")))
            .endsWith(0)
            .json();
    assertThat(plans.at("/compression/steps").asDouble())
        .isGreaterThan(plans.at("/compression/stepsWithout").asDouble());
    assertThat(plans.at("/pl/candidates")).hasSize(2);
    for (JsonNode plan : plans.at("/pl/candidates")) {
      JsonNode check =
          study(
                  DATA,
                  "%s --overwrite --replicas 4 --steps %s --step-size %s --schedule %s"
                      .formatted(
                          problem,
                          plan.get("steps"),
                          plan.get("stepSize"),
                          plan.get("schedule").asText()))
              .endsWith(0)
              .json()
              .get("pl");
      assertThat(check.get("verdict").asText()).isEqualTo("holds");
      assertThat(check.get("bound").asDouble()).isBetween(0.045, 0.05);
    }
  }

  @Test
  void aListOfTargetsGivesTheStepsToReachEach() {
    JsonNode scaling =
        study(
                "examples/two-points.libsvm",
                "--loss squared --l2 0 --no-intercept --init constant:1 --batch-size 1 --lower-bound 0.5 --epsilon 0.8,0.4 --replicas 8 --json")
            .endsWith(0)
            .json()
            .at("/scaling/0");
    assertThat(scaling.get("plannedExponent").asDouble()).isCloseTo(4, within(0.1));
    assertThat(scaling.at("/targets/1/reachedAt").asLong())
        .isGreaterThan(scaling.at("/targets/0/reachedAt").asLong())
        .isLessThan(scaling.at("/targets/1/plannedSteps").asLong());
  }

  @ParameterizedTest
  @CsvSource({"--hidden 4 --epsilon 0.1, true", "--l1 0.01, true", "--loss hinge, false"})
  void stillMeasuresWhereNoGuaranteeApplies(String options, boolean hasGradient) {
    JsonNode summary = study(DATA, options + " --steps 30 --replicas 4 --json").endsWith(0).json();
    assertThat(List.of("plan", "bound", "verdict")).allMatch(name -> summary.get(name).isNull());
    assertThat(summary.at("/weighted/high").isNumber()).isEqualTo(hasGradient);
    assertThat(summary.at("/lastObjective/high").asDouble()).isPositive();
  }

  @Test
  void underL1TheRankingIsByTheObjective() {
    JsonNode summary =
        study(DATA, "--l1 0.01 --step-size 0.01,0.3 --steps 30 --replicas 4 --json")
            .endsWith(0)
            .json();
    assertThat(summary.at("/comparison/measure").asText()).isEqualTo("E f");
    for (JsonNode entry : summary.at("/comparison/rankings/0/entries")) {
      assertThat(entry.get("score"))
          .isEqualTo(
              summary.at(
                  "/combinations/" + (entry.get("combination").asInt() - 1) + "/lastObjective"));
    }
  }

  /** Each score is worked out from the table of a study that ran for just the budget's length. */
  @ParameterizedTest
  @CsvSource({
    "gradient-norm, gradient_norm",
    "objective, objective",
    "validation-loss, validation_loss",
    "weighted, gradient_norm"
  })
  void theRankingIsByTheScoreAskedFor(String score, String column) throws IOException {
    // Momentum has no bound, so all steps weigh alike.
    String common =
        "--validation 0.2 --momentum 0.5 --step-size 0.1 --replicas 2 --overwrite --json ";
    JsonNode byPasses =
        study(DATA, common + "--batch-size 4,16 --steps 32 --score " + score)
            .endsWith(0)
            .json()
            .at("/comparison/rankings/1/entries");
    study(DATA, common + "--batch-size 16 --steps 8").endsWith(0);
    List<List<String>> rows = table("study/replicas.csv");
    int at = rows.get(0).indexOf(column);
    double expected =
        rows.stream()
            .filter(row -> row.get(1).matches(score.equals("weighted") ? "[0-7]" : "8"))
            .mapToDouble(row -> Double.parseDouble(row.get(at)))
            .average()
            .orElseThrow();
    assertThat(byPasses)
        .filteredOn(entry -> entry.get("combination").asInt() == 2)
        .singleElement()
        .satisfies(
            entry ->
                assertThat(entry.at("/score/mean").asDouble()).isCloseTo(expected, within(1e-12)));
  }

  /**
   * Gradient descent on f = (x^2 + 1) / 2 from 1, with steps of 1/2, visits 1, 1/2, 1/4 and 1/8.
   */
  @Test
  void averagesAreRankedWhereTheyLie() {
    String options =
        TWO_POINTS
            + "--batch-size all --step-size 0.5 --steps 4 --iterate last,average,tail-average,weighted-average --radius 1";
    JsonNode summary =
        study("examples/two-points.libsvm", options + " --replicas 1 --json").endsWith(0).json();
    assertThat(summary.at("/comparison/rankings/0/entries"))
        .extracting(entry -> entry.at("/score/mean").asDouble())
        .usingComparatorForType(new DoubleComparator(1e-12), Double.class)
        .containsExactly(1 / 16.0, 3 / 16.0, 3.25 / 10, 15 / 32.0);
    assertThat(summary.at("/optimum/low").asDouble()).isCloseTo(0.5, within(1e-9));
    JsonNode last = summary.at("/combinations/0/convex");
    assertThat(last.get("bound").asDouble()).isEqualTo(1 / (2 * 0.5 * 4));
    assertThat(last.at("/gap/mean").asDouble()).isCloseTo(1 / 512.0, within(1e-9));
    assertThat(summary.at("/combinations/1/convex/gap/mean").asDouble())
        .isCloseTo(Math.pow(15 / 32.0, 2) / 2, within(1e-9));
    assertThat(summary.at("/combinations/2/convex/failedHypothesis").asText())
        .contains("no theorem covers");
  }

  @ParameterizedTest
  @CsvSource({
    "--l2 0.5 --batch-size all, gradient-descent smooth pegasos",
    "--l2 0.5 --batch-size 8 --loss hinge --project l2-ball:1, lipschitz strongly-convex"
  })
  void eachConvexPlanKeepsItsPromise(String options, String rules) {
    String problem = options + " --no-intercept --json";
    JsonNode plans =
        CliRun.of("plan", DATA, List.of((problem + " --epsilon 0.1").split(" ")))
            .endsWith(0)
            .json()
            .at("/convex/candidates");
    assertThat(plans)
        .extracting(plan -> plan.get("rule").asText())
        .containsExactlyInAnyOrder(rules.split(" "));
    for (JsonNode plan : plans) {
      String run =
          " --overwrite --replicas 2 --steps %s --step-size %s --schedule %s --iterate %s"
              .formatted(
                  plan.get("steps"),
                  plan.get("stepSize"),
                  plan.get("schedule").asText(),
                  plan.get("iterate").asText());
      JsonNode check = study(DATA, problem + run).endsWith(0).json().get("convex");
      assertThat(check.get("rule")).isEqualTo(plan.get("rule"));
      assertThat(check.get("verdict").asText()).isEqualTo("holds");
      assertThat(check.get("bound").asDouble()).isBetween(0.09, 0.1 + 1e-9);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--radius 0.01 --step-size 0.01 | The convex bound is violated",
        "--radius 1 --step-size 0.1 | The convex bound holds",
        "--radius 9 --step-size 0.1 | The convex bound is vacuous",
        "--step-size 0.1 | no convex bound, since nothing bounds the distance",
        "--radius 1 --clip 5 | no convex bound, since",
        "--radius 1 --compress dither:2 | no convex bound, since the gradients are compressed"
      })
  void aConvexBoundIsClaimedOnlyWhereItApplies(String options, String sentence) {
    assertThat(
            study(
                    "examples/two-points.libsvm",
                    TWO_POINTS
                        + "--batch-size 1 --steps 40 --replicas 8 --iterate average "
                        + options)
                .endsWith(0)
                .out())
        .contains(sentence);
  }

  /** f = (x^2 + 1) / 2 has m = 1, and begins 0.5 above f*. The bound begins at f(x_0) = 1. */
  @ParameterizedTest
  @CsvSource({"2, is vacuous", "40, holds"})
  void aPlBoundAboveTheStartingGapIsVacuous(int steps, String state) {
    String options = "--batch-size 1 --replicas 8 --pl-constant 1 --step-size 0.05 --steps ";
    assertThat(study("examples/two-points.libsvm", TWO_POINTS + options + steps).endsWith(0).out())
        .contains("The PL bound " + state + ": E f - f* goes from 0.5 to ");
  }

  @ParameterizedTest
  @CsvSource({"--init normal:1", "--hidden 3"})
  void eachReplicaHasItsOwnRandomStartWhateverRunsBesideIt(String model) throws IOException {
    String common = model + " --steps 5 --overwrite --json --replicas ";
    study(DATA, common + "2 --step-size 0.1").endsWith(0);
    List<List<String>> alone =
        table("study/replicas.csv").stream().map(row -> row.subList(0, 4)).toList();
    JsonNode summary = study(DATA, common + "4 --step-size 0.1,0.2").endsWith(0).json();
    List<List<String>> rows = table("study/replicas.csv");
    assertThat(rows.stream().map(row -> row.subList(0, 4))).containsSubsequence(alone);
    double[] starts =
        rows.stream()
            .filter(row -> row.get(1).equals("0"))
            .mapToDouble(row -> Double.parseDouble(row.get(2)))
            .distinct()
            .toArray();
    assertThat(starts).hasSize(4);
    if (model.contains("init")) {
      assertThat(summary.at("/guarantee/delta0").asDouble())
          .isCloseTo(Arrays.stream(starts).sum() / 4, within(1e-12));
    }
  }

  @Test
  void aSettingThatARuleLacksIsLeftOutOfItsRuns() {
    JsonNode all =
        study(
                DATA,
                "--method sgd,adam --clip none,0.1 --local-steps 1,4 --step-size 0.1 --steps 5 --replicas 2 --json")
            .endsWith(0)
            .json()
            .get("combinations");
    assertThat(all)
        .extracting(one -> one.get("name").asText() + (one.get("bound").isNull() ? "" : ": bound"))
        .containsExactly(
            "sgd, clip none, local-steps 1: bound",
            "sgd, clip none, local-steps 4",
            "sgd, clip 0.1, local-steps 1",
            "sgd, clip 0.1, local-steps 4",
            "adam, clip none",
            "adam, clip 0.1");
    assertThat(all.at("/1/epochs").asDouble()).isCloseTo(5 * 4 * 32 / 1000.0, within(1e-12));
    assertThat(all).extracting(one -> one.at("/last/mean").asDouble()).doesNotHaveDuplicates();
  }

  @Test
  void aUsersRuleIsRankedBesideTheOthersWithoutABound() {
    assertThat(
            study(
                    DATA,
                    "--method sgd,adam --step-rule none,com.example.Sign --step-size 0.01 --steps 5 --replicas 2")
                .endsWith(0)
                .out())
        .contains(
            "The study has 3 combinations",
            ". sgd, step-rule none ",
            ". sgd, step-rule com.example.Sign ",
            ". adam ")
        .contains("With sgd, step-rule com.example.Sign: KR23's bound does not apply");
  }

  @Test
  void aDivergenceIsAFindingUnlessEveryCombinationHasOne() {
    String options = "--loss squared --steps 300 --replicas 2 --overwrite --step-size ";
    assertThat(study(DATA, options + "0.01,50").endsWith(0).out())
        .contains("In 1, KR23's bound is vacuous", "In 1, a replica diverged");
    assertThat(study(DATA, options + "50").endsWith(3).out()).contains("diverged");
  }

  @ParameterizedTest
  @CsvSource({
    "examples/uneven.libsvm, study-importance.conf, 2",
    DATA + ", study-batch-size.conf, 4",
    DATA + ", study-a9a.conf, 1"
  })
  @Tag("slow")
  void theExamplesRunOnBundledData(String data, String file, int combinations) {
    JsonNode summary =
        study(data, "--replicas 4 --json --config examples/" + file).endsWith(0).json();
    assertThat(summary.get("combinations"))
        .hasSize(combinations)
        .allMatch(one -> one.get("verdict").asText().equals("holds"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--method svrg --step-size 1 | does not go with --step-size",
        "--method adam --momentum 0.9 | are for sgd",
        "--compress rand-k | expected none, rand-k:K or dither:S",
        "--schedule pl | no PL constant is known",
        "--iterate best | is last or an average",
        "--method svrg --iterate average | does not go with --iterate",
        "--score loss | not one of gradient-norm, weighted, objective, validation-loss",
        "--score validation-loss | needs --validation",
        "--score gradient-norm --l1 0.1 | Use --score objective",
        "--score weighted --method sgd,svrg | Choose another score",
        "--clip none,0 | --clip: expected",
        "--method adam --local-steps 4 | is for plain steps",
        "--batch-size 1,x | --batch-size",
        "--batch-size 1,5000 --sampling without-replacement | cannot draw 5000",
        "--steps 1e9 --measure-every 1 | Raise --measure-every",
        "--epsilon 0.3,0.001 | too long to run"
      })
  void refusesBeforeRunningAnything(String options, String message) {
    assertThat(study(DATA, options).endsWith(2).err()).contains(message);
    assertThat(temp.resolve("study")).doesNotExist();
  }

  @Test
  void refusesReplicasThatCannotFitTheDriver() throws IOException {
    Path wide = Files.writeString(temp.resolve("wide.libsvm"), "1 1:1\n-1 100000:1\n");
    assertThat(study(wide, "--replicas 100000").endsWith(2).err())
        .contains("100000 replicas", "GiB", "lower --replicas");
  }

  @Test
  void stepsThatNoGuaranteeCoversStillHaveTheirInequalityChecked() {
    JsonNode summary =
        study(DATA, "--schedule inverse-sqrt --steps 20 --replicas 2 --json").endsWith(0).json();
    assertThat(summary.get("bound").isNull()).isTrue();
    assertThat(summary.at("/secondMoment/checks"))
        .isNotEmpty()
        .allMatch(check -> check.get("violations").asLong() == 0);
  }

  @Test
  void noVerdictComesOfNoStepsOrOfADivergedReplica() {
    String two = "examples/two-points.libsvm";
    String common = "--loss squared --l2 0 --no-intercept --init constant:1 --batch-size 1 --json";
    JsonNode idle = study(two, common + " --steps 0 --epsilon 0.001").json();
    assertThat(idle.at("/target/verdict").asText()).isEqualTo("inconclusive");
    JsonNode wild = study(two, common + " --steps 1000 --step-size 0.025,3 --overwrite").json();
    assertThat(wild.at("/combinations/1/outcome").asText()).isEqualTo("diverged");
    assertThat(wild.at("/combinations/1/verdict").isNull()).isTrue();
  }
}
