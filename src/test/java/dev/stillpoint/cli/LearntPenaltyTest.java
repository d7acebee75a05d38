package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import dev.stillpoint.cli.Policies.Trained;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.StatUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The default penalty of train: what it learns, and what must not change that. */
class LearntPenaltyTest {
  private static final String HEADER = "x,city,noise,label";

  private final Path temp;

  private record Row(double x, int city, int noise, int label) {
    String line() {
      return x + ",c" + city + ",n" + noise + "," + label;
    }
  }

  LearntPenaltyTest(@TempDir Path temp) {
    this.temp = temp;
  }

  /** Drawn with a standard deviation of 1. */
  private static double[] effects(int cities) {
    return new Random(0).doubles(cities, -Math.sqrt(3), Math.sqrt(3)).toArray();
  }

  /** The cities have effects, and the noise has none. */
  private static List<Row> rows(int count, int cities, int noises, long seed) {
    double[] effects = effects(cities);
    Random random = new Random(seed);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      double x = random.nextGaussian();
      int city = random.nextInt(cities);
      int label = random.nextDouble() < 1 / (1 + Math.exp(-x - effects[city])) ? 1 : 0;
      rows.add(new Row(x, city, random.nextInt(noises), label));
    }
    return rows;
  }

  private Path write(String header, List<Row> rows, Function<Row, String> line) throws IOException {
    return Policies.write(
        temp, rows.stream().map(line).collect(Collectors.joining("\n", header + "\n", "\n")));
  }

  private Trained train(List<Row> rows, String options) throws IOException {
    return Policies.train(temp, write(HEADER, rows, Row::line), 0, options);
  }

  private static Map<String, Double> strengths(Trained run) throws IOException {
    return Model.load(run.folder()).strengths();
  }

  private static double chance(Trained run, double x, int city) throws IOException {
    return Model.load(run.folder())
        .scorer()
        .score(Map.of("x", x, "city", "c" + city, "noise", "n1"))
        .probabilities()[1];
  }

  /** With equally many rows in each group, REML has a closed form. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSquaredLossGetsTheRatioOfTheVarianceComponents(boolean intercept) throws IOException {
    int groups = 40;
    int each = 6;
    Random random = new Random(1);
    StringBuilder text = new StringBuilder("group,label\n");
    double[] means = new double[groups];
    double within = 0;
    for (int g = 0; g < groups; g++) {
      double effect = 300 * random.nextGaussian();
      for (int i = 0; i < each; i++) {
        double y = effect + 500 * random.nextGaussian();
        text.append("g" + g + "," + y + "\n");
        means[g] += y / each;
        within += y * y;
      }
      within -= each * means[g] * means[g];
    }
    within /= groups * (each - 1);
    double centre = intercept ? Arrays.stream(means).average().orElseThrow() : 0;
    double between =
        Arrays.stream(means).map(mean -> Math.pow(mean - centre, 2)).sum()
            / (groups - (intercept ? 1 : 0));
    Trained run =
        Policies.train(
            temp,
            Policies.write(temp, text.toString()),
            0,
            "--loss squared --no-intercept=" + !intercept);
    assertThat(strengths(run).get("group"))
        .isCloseTo(within / (between - within / each), withinPercentage(2));
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {60, 1500})
  void aColumnOfNoiseIsShrunkAndATrueOneKeepsItsSpread(int noises) throws IOException {
    Trained run = train(rows(8000, 100, noises, 3), "--seed 0");
    JsonNode penalty = run.summary().get("penalty");
    assertThat(penalty.findValuesAsText("column")).containsExactly("(numbers)", "city", "noise");
    assertThat(penalty.at("/0/spread").asDouble()).isCloseTo(1, within(0.1));
    assertThat(penalty.at("/1/spread").asDouble())
        .isCloseTo(Math.sqrt(StatUtils.variance(effects(100))), within(0.1));
    assertThat(penalty.at("/2/spread").asDouble()).isLessThan(0.05);
    assertThat(penalty.at("/1/shrunkToNothing").asBoolean()).isFalse();
    assertThat(run.summary().get("gapProven").asBoolean()).isTrue();
    assertThat(Files.readString(run.folder().resolve("report.html")))
        .contains("The penalty, by column")
        .doesNotContain("No penalty holds");
  }

  @Test
  void aColumnThatTellsNothingIsSaidToHaveANegligibleEffect() throws IOException {
    Path data =
        Policies.write(
            temp, "x,coin,label\n" + "1,a,1\n1,b,1\n2,a,0\n2,b,0\n1,a,0\n1,b,0\n".repeat(20));
    assertThat(CliRun.of("train", data, "--out", temp.resolve("run")).endsWith(0).out())
        .containsPattern("coin .* negligible effect")
        .doesNotContainPattern("numbers.* negligible");
  }

  @ParameterizedTest
  @CsvSource({"5, 1000, 0", "5, 1e-6, 0", "5, 1, 1e6", "1500, 1000, 1e6"})
  @Tag("slow")
  void unitsDoNotMatter(int noises, double times, double plus) throws IOException {
    List<Row> rows = rows(3000, 30, noises, 1);
    Trained plain = train(rows, "--gap 1e-12");
    Trained other =
        train(
            rows.stream()
                .map(row -> new Row(times * row.x + plus, row.city, row.noise, row.label))
                .toList(),
            "--gap 1e-12");
    assertThat(chance(other, times * 2 + plus, 3))
        .isCloseTo(chance(plain, 2, 3), within(noises < 1000 ? 1e-6 : 3e-4));
  }

  @ParameterizedTest
  @CsvSource({
    "400, --seed 0",
    "40, --seed 0",
    "400, --loss squared-hinge",
    "400, --loss huber:0.1",
    "400, --class-weight balanced"
  })
  void aRowOfWeightTwoIsThatRowTwiceInAnyOrder(int count, String options) throws IOException {
    List<Row> rows = rows(count, 30, 50, 2);
    List<Row> repeated = new ArrayList<>(rows);
    rows.stream().filter(row -> row.x > 0).forEach(repeated::add);
    Collections.shuffle(repeated, new Random(1));
    Path weighted = write(HEADER + ",w", rows, row -> row.line() + (row.x > 0 ? ",2" : ",1"));
    Map<String, double[]> once =
        Policies.train(temp, weighted, 0, options + " --weight w --gap 1e-12").table();
    Map<String, double[]> twice = train(repeated, options + " --gap 1e-12").table();
    assertThat(twice).containsOnlyKeys(once.keySet());
    once.forEach(
        (name, weight) -> assertThat(twice.get(name)[0]).isCloseTo(weight[0], within(1e-4)));
  }

  @Tag("slow")
  @Test
  void neitherEngineNorPartitionsNorValidationRowsChangeTheStrengths() throws IOException {
    List<Row> rows = rows(3000, 1200, 5, 4);
    Map<String, Double> plain = strengths(train(rows, "--partitions 2"));
    Path others = write(HEADER, rows(500, 1200, 5, 5), Row::line);
    assertThat(strengths(train(rows, "--partitions 2 --engine jobs --validation " + others)))
        .isEqualTo(plain);
    strengths(train(rows, "--partitions 5"))
        .forEach((column, s) -> assertThat(s).isCloseTo(plain.get(column), withinPercentage(1e-4)));
  }

  @Test
  void givenStrengthsArePenaltiesOnTheSummedLoss() throws IOException {
    // Each value has two rows, so its weight is their sum over 2 + s.
    Path data = Policies.write(temp, "a,label\np,1\np,3\nq,5\nq,7\n");
    String options = "--loss squared --no-intercept --strength ";
    assertThat(Policies.train(temp, data, 0, options + "a=6").table().get("a=q")[0])
        .isCloseTo(1.5, within(1e-6));
    assertThat(Policies.train(temp, data, 2, options + "b=6").run().err())
        .contains("--strength must name each of these once: a.");
    assertThat(Policies.train(temp, data, 2, "--loss squared --l2 auto --l1 0.1").run().err())
        .contains("--l2 auto", "no other penalty");
  }

  @Test
  void aPriorCarriesTheStrengthsOnAlsoToNewValues() throws IOException {
    String options = "--loss squared --no-intercept --gap 1e-12 ";
    Trained first =
        Policies.train(
            temp,
            Policies.write(temp, "a,label\np,1\np,3\nq,5\nq,7\n"),
            0,
            options + "--strength a=6");
    Path later = Policies.write(temp, "a,label\nq,6\nr,14\n");
    Trained next = Policies.train(temp, later, 0, options + "--prior " + first.folder());
    assertThat(strengths(next)).isEqualTo(Map.of("a", 6.0));
    assertThat(next.table().get("a=q")[0]).isCloseTo(18.0 / 9, within(1e-6));
    assertThat(next.table().get("a=r")[0]).isCloseTo(14.0 / 7, within(1e-6));
    Trained anew = Policies.train(temp, later, 0, options + "--forget 1 --prior " + first.folder());
    assertThat(anew.table().get("a=q")[0]).isCloseTo(6.0 / 7, within(1e-6));
  }

  @Test
  void aTunedPriorKeepsItsUnitsWhenSomeIsForgotten() throws IOException {
    Path data = inSmallUnits(1e-4);
    Path tuned = temp.resolve("tuned");
    CliRun.of("tune", data, "--out", tuned).endsWith(0);
    assertThat(Policies.train(temp, data, 0, "--forget 0.1 --prior " + tuned).table().get("x")[0])
        .isBetween(5000.0, 15000.0);
  }

  @Test
  void aStudyKeepsOneOverN() throws IOException {
    Path data = write(HEADER, rows(50, 3, 2, 1), Row::line);
    assertThat(
            CliRun.of("study", data, "--out", temp.resolve("study"), "--method=lbfgs", "--steps=5")
                .endsWith(0)
                .err())
        .contains("1/n = 0.02")
        .doesNotContain("learnt");
  }

  @Test
  void aLabelAloneIsRefused() throws IOException {
    assertThat(
            Policies.train(temp, Policies.write(temp, "x,label\n1,0\n2,1\n"), 2, "--exclude x")
                .run()
                .err())
        .contains("feature")
        .doesNotContain("Exception");
  }

  @Tag("slow")
  @Test
  void emptyBucketsCostNoRowsAndChangeNoWeight() throws IOException {
    List<Row> rows = rows(300, 10, 5, 6);
    Trained hashed = train(rows, "--l2 0.01 --gap 1e-12 --hash-bits 21");
    assertThat(hashed.table()).hasSize(1 + 10 + 5 + 1);
    assertThat(chance(hashed, 1, 3))
        .isCloseTo(chance(train(rows, "--l2 0.01 --gap 1e-12"), 1, 3), within(1e-6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"logistic", "squared-hinge"})
  void aSurveysWeightsAreNotMillionsOfRows(String loss) throws IOException {
    List<Row> rows = rows(400, 30, 50, 2);
    Path survey = write(HEADER + ",w", rows, row -> row.line() + ",2500.5");
    assertThat(
            Policies.train(temp, survey, 0, "--weight w --loss " + loss).table().get("city=c3")[0])
        .isCloseTo(train(rows, "--loss " + loss).table().get("city=c3")[0], within(2e-3));
  }

  @Test
  void gradesAreClasses() throws IOException {
    Path data = Policies.write(temp, "x,label\n" + "1,I\n2,II\n1,III\n4,IV\n".repeat(5));
    assertThat(Model.load(Policies.train(temp, data, 0, "--seed 0").folder()).labels().classes())
        .hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(doubles = {30, 1e4, 1e9})
  void underHuberOutliersNeitherFreeTheNoiseNorHideTheRest(double outlier) throws IOException {
    Random random = new Random(1);
    Path data =
        write(
            HEADER,
            rows(1000, 20, 300, 1),
            row ->
                row.x
                    + ",c"
                    + row.city
                    + ",n"
                    + row.noise
                    + ","
                    + (random.nextInt(100) == 0
                        ? outlier
                        : row.x + row.city % 3 + random.nextGaussian()));
    JsonNode penalty = Policies.train(temp, data, 0, "--loss huber:1.35").summary().get("penalty");
    assertThat(penalty.at("/0/spread").asDouble()).isCloseTo(1, within(0.15));
    assertThat(penalty.at("/1/shrunkToNothing").asBoolean()).isFalse();
    assertThat(penalty.at("/2/spread").asDouble()).isLessThan(0.15);
  }

  @Test
  void trainRepeatsTheChoiceOfTune() throws IOException {
    Path data = inSmallUnits(1e-3);
    Path out = temp.resolve("tuned");
    JsonNode tuned = CliRun.of("tune", data, "--out", out, "--json").endsWith(0).json();
    Trained again = Policies.train(temp, data, 0, tuned.get("repeatWith").asText());
    assertThat(again.summary().get("objective").asDouble())
        .isCloseTo(tuned.get("objective").asDouble(), within(2e-6));
    assertThat(again.table().get("x")[0]).isBetween(500.0, 1500.0);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--loss hinge",
        "--loss squared-hinge",
        "--loss huber:0.5",
        "--loss poisson",
        "--loss tweedie:1.5",
        "--bound city=0:",
        "--hash-bits 11",
        "--cross city:noise",
        "--class-weight balanced",
        "--method svrg"
      })
  void itServesEveryConvexFit(String options) throws IOException {
    Trained run = train(rows(1500, 40, 4, 7), options);
    assertThat(run.summary().get("gapProven").asBoolean()).isTrue();
    assertThat(run.summary().at("/penalty/0/spread").asDouble()).isBetween(0.1, 1.3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2000})
  void fewRowsARareClassAndSeparableRowsGetSensibleModels(int words) throws IOException {
    for (int count : new int[] {8, 60}) {
      Random random = new Random(count);
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < count; i++) {
        text.append(i < 3 ? "1 1:" + (3 + i) : "0 1:" + -random.nextDouble());
        text.append(words == 0 ? "\n" : " " + (2 + random.nextInt(words)) + ":1\n");
      }
      Path data = Files.writeString(temp.resolve(count + ".libsvm"), text);
      JsonNode summary = Policies.train(temp, data, 0, "--validation " + data).summary();
      assertThat(summary.at("/validation/accuracy").asDouble()).isEqualTo(1);
      assertThat(summary.get("gapProven").asBoolean()).isTrue();
    }
  }

  /** A few upweighted rows must not count as many observations. */
  @Test
  void balancedClassesAreNotLearntByHeart() throws IOException {
    List<Row> rows = new ArrayList<>(rows(8000, 5, 400, 8));
    rows.removeIf(row -> row.label == 1 && row.hashCode() % 50 != 0);
    assertThat(train(rows, "--class-weight balanced").summary().at("/penalty/2/spread").asDouble())
        .isLessThan(0.4);
  }

  /** A rate without noise says more than one toss of a coin. */
  @Test
  void exactRatesKeepTheirSmallEffects() throws IOException {
    Random random = new Random(1);
    Path data =
        write(
            "city,label",
            rows(600, 100, 1, 9),
            row ->
                "c"
                    + row.city
                    + ","
                    + ((row.city % 2 == 0 ? 0.45 : 0.55) + 0.01 * random.nextGaussian()));
    assertThat(Policies.train(temp, data, 0, "--loss logistic").table().get("city=c1")[0])
        .isCloseTo(Math.log(0.55 / 0.45), within(0.04));
  }

  @Test
  void aRunWithGivenStrengthsIsNotTakenForALearntOne() throws IOException {
    Path data = Policies.write(temp, "a,label\np,1\np,3\nq,5\nq,7\n");
    Path settings = Files.writeString(temp.resolve("auto.conf"), "l2 = auto\nloss = squared\n");
    Path given = Policies.train(temp, data, 0, "--loss squared --strength a=6").folder();
    assertThat(CliRun.of("train", data, "--out", given, "--config", settings).endsWith(2).err())
        .contains("the source of the penalty is not the same");
    CliRun.of("train", data, "--out", given, "--config", settings, "--overwrite").endsWith(0);
    assertThat(CliRun.of("train", data, "--out", given, "--config", settings).endsWith(0).err())
        .contains("already finished");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "movielens.csv.gz, movielens.t.csv.gz, --label liked, 0.5620",
    "sms.csv.gz, sms.t.csv.gz, --label label, 0.060",
    "a9a.gz, a9a.t.gz, --seed 0, 0.3245"
  })
  void onPublicDataItMatchesTheBestLambda(String rows, String held, String options, double loss) {
    Trained run =
        Policies.train(
            temp, SharedData.path(rows), 0, options + " --validation " + SharedData.path(held));
    assertThat(run.summary().get("validationLoss").asDouble()).isLessThan(loss);
  }

  private Path inSmallUnits(double unit) throws IOException {
    return write(
        HEADER,
        rows(300, 10, 5, 6),
        row -> new Row(unit * row.x, row.city, row.noise, row.label).line());
  }
}
