package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuneCommandTest {
  private static final Path GLMNET = Path.of("src/test/resources/glmnet");
  private static final Path ROWS = GLMNET.resolve("rows.csv");

  @TempDir Path folder;

  private CliRun run(String command, Path data, String out, String options) {
    return CliRun.of(
        command, data, "--out", folder.resolve(out), "--json", List.of(options.split(" ")));
  }

  private double[] column(String file, String name) throws IOException {
    return column(folder.resolve(file), name, line -> true);
  }

  private static double[] column(Path file, String name, Predicate<String> wanted)
      throws IOException {
    List<String> lines = Files.readAllLines(file);
    int at = List.of(lines.get(0).split(",")).indexOf(name);
    return lines.stream()
        .skip(1)
        .filter(wanted)
        .map(line -> line.split(",", -1)[at])
        .mapToDouble(cell -> cell.isEmpty() ? Double.NaN : Double.parseDouble(cell))
        .toArray();
  }

  private Path table(String header, int rows, IntFunction<String> row) throws IOException {
    return Files.write(
        Files.createTempFile(folder, "rows", ".csv"),
        Stream.concat(Stream.of(header), IntStream.range(0, rows).mapToObj(row)).toList());
  }

  @ParameterizedTest
  @CsvSource({"0, best", "0.5, one-se", "1, best"})
  void agreesWithGlmnet(String ratio, String select) throws IOException {
    JsonNode summary =
        run(
                "tune",
                ROWS,
                "t",
                "--weight w --fold-column fold --gap 1e-12 --lambda 0.001,0.003,0.01,0.03,0.1,0.3 --l1-ratio %s --select %s"
                    .formatted(ratio, select))
            .endsWith(0)
            .json();
    for (String name : List.of("lambda", "mean", "standard_error", "nonzeros")) {
      assertThat(column("t/path.csv", name))
          .containsExactly(
              column(GLMNET.resolve("curve.csv"), name, line -> line.startsWith(ratio + ",")),
              within(1e-6));
    }
    assertThat(Arrays.stream(column("t/path.csv", "gap")).boxed()).allMatch(gap -> gap <= 1e-12);
    Predicate<String> chosen = line -> line.startsWith(ratio + "," + select);
    Path expected = GLMNET.resolve("coefficients.csv");
    assertThat(summary.at("/selected/lambda").asDouble())
        .isEqualTo(column(expected, "lambda", chosen)[0]);
    assertThat(summary.at("/selected/l1Ratio").asDouble()).isEqualTo(Double.parseDouble(ratio));
    assertThat(column("t/coefficients.csv", "value"))
        .containsExactly(column(expected, "value", chosen), within(1e-5));
    assertThat(summary.at("/validation/logLoss").asDouble())
        .isCloseTo(summary.at("/selected/mean").asDouble(), within(1e-6));
  }

  /** The category "rare" occurs only in the fold that is checked. */
  @ParameterizedTest
  @CsvSource({
    "--label y --standardize --class-weight balanced, loss, /validationLoss",
    "--label y --class-weight balanced, average-precision, /validation/averagePrecision",
    "--label kind --loss softmax --standardize, accuracy, /validation/accuracy",
    "--label w --loss poisson --offset x3, deviance, /validation/deviance",
    "--label y --hash-bits 17, log-loss, /validation/logLoss"
  })
  @Tag("slow")
  void aFoldHasTheFigureOfASeparateRun(String problem, String metric, String field)
      throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(ROWS));
    lines.set(0, lines.get(0) + ",kind,tag");
    for (int i = 1; i < lines.size(); i++) {
      String line = lines.get(i);
      lines.set(
          i,
          line
              + (line.startsWith("-") ? ",low" : i % 3 == 0 ? ",mid" : ",high")
              + (line.endsWith(",2") && i % 7 == 0 ? ",rare" : i % 2 == 0 ? ",a" : ",b"));
    }
    Path all = Files.write(folder.resolve("all.csv"), lines);
    String shared = problem + (problem.contains("label w") ? "" : " --weight w") + " --gap 1e-11";
    run(
            "tune",
            all,
            "t",
            shared + " --fold-column fold --l1-ratio 0.25 --lambda 0.2,0.04 --metric " + metric)
        .endsWith(0);
    Predicate<String> second = line -> line.split(",")[10].equals("2");
    Path rest =
        Files.write(folder.resolve("rest.csv"), lines.stream().filter(second.negate()).toList());
    Path held =
        Files.write(
            folder.resolve("held.csv"),
            lines.stream().filter(second.or(lines.get(0)::equals)).toList());
    JsonNode alone =
        run("train", rest, "f", shared + " --exclude fold --l2 0.03 --l1 0.01 --validation " + held)
            .endsWith(0)
            .json();
    assertThat(column("t/folds.csv", "value")[5 + 1])
        .isCloseTo(alone.at(field).asDouble(), within(1e-5));

    run(
            "tune",
            rest,
            "v",
            shared
                + " --exclude fold --l1-ratio 0.25 --lambda 0.04 --validation "
                + held
                + " --metric "
                + metric)
        .endsWith(0);
    assertThat(column("v/path.csv", "mean"))
        .containsExactly(new double[] {alone.at(field).asDouble()}, within(1e-5));
    assertThat(column("v/coefficients.csv", problem.contains("softmax") ? "value_low" : "value"))
        .containsExactly(
            column("f/coefficients.csv", problem.contains("softmax") ? "value_low" : "value"),
            within(1e-4));
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "--label y --loss squared-hinge --no-intercept, auc, /validation/auc",
    "--label w --loss gamma --standardize --bound x2=0.01:, mae, /validation/mae",
    "--label x1 --loss huber:0.5 --project box:-0.1:1, r2, /validation/r2"
  })
  void soItHasUnderOtherLossesAndConstraints(String problem, String metric, String field)
      throws IOException {
    aFoldHasTheFigureOfASeparateRun(problem, metric, field);
  }

  @Test
  void theDefaultGridsBracketTheBestAndTheFolderIsARun() throws IOException {
    Path churn = Path.of("examples/churn.csv");
    run("tune", churn, "t", "--label churned --l1-ratio 0,1").endsWith(0);
    Path path = folder.resolve("t/path.csv");
    for (String ratio : List.of("0.0,", "1.0,")) {
      double[] means = column(path, "mean", line -> line.startsWith(ratio));
      assertThat(Arrays.stream(means).min().orElseThrow())
          .isLessThan(means[0])
          .isLessThan(means[means.length - 1]);
    }
    double[] nonzeros = column(path, "nonzeros", line -> line.startsWith("1.0,"));
    assertThat(nonzeros[0]).isZero();
    assertThat(nonzeros[1]).isPositive();
    assertThat(
            CliRun.of("evaluate", churn, "--model", folder.resolve("t"), "--json")
                .endsWith(0)
                .json()
                .get("auc")
                .asDouble())
        .isGreaterThan(0.8);
    assertThat(run("tune", churn, "t", "--label churned --l1-ratio 0,1").endsWith(0).err())
        .contains("already finished");
    assertThat(run("tune", churn, "t", "--label churned --folds 3").endsWith(2).err())
        .contains("--folds was 5 and is now 3");
  }

  @Test
  void aLargeFeatureHidesNoOtherFromTheLasso() throws IOException {
    Path data =
        table(
            "income,flag,y",
            60,
            i -> {
              double income = Math.sin(i);
              return 1e7 * income + "," + i % 2 + "," + (income + i % 2 + 0.1 * Math.cos(7 * i));
            });
    JsonNode summary =
        run("tune", data, "t", "--loss squared --l1-ratio 1 --lambdas 8").endsWith(0).json();
    assertThat(summary.at("/validation/rmse").asDouble()).isLessThan(0.1);
  }

  @Test
  void aFractionHoldsOutTheRowsThatTrainDoesAndTheModelIsOfAll() {
    String options = "--exclude fold,w --gap 1e-11 ";
    JsonNode tuned =
        run("tune", ROWS, "t", options + "--lambda 0.02 --validation 0.3").endsWith(0).json();
    JsonNode split = run("train", ROWS, "s", options + "--l2 0.02 --validation 0.3").json();
    assertThat(tuned.at("/selected/mean").asDouble())
        .isCloseTo(split.get("validationLoss").asDouble(), within(1e-6));
    assertThat(tuned.at("/validation/rows")).isEqualTo(split.at("/validation/rows"));
    assertThat(tuned.get("objective").asDouble())
        .isCloseTo(
            run("train", ROWS, "a", options + "--l2 0.02").json().get("objective").asDouble(),
            within(1e-10));
    assertThat(run("tune", ROWS, "t", options + "--lambda 0.02 --validation 0.4").endsWith(2).err())
        .contains("validation fraction");
  }

  @Test
  void foldsAreTheSameOnAnyPartitionsAndKeepARateWhole() throws IOException {
    Path rates = table("x,y", 60, i -> Math.sin(i) + "," + (i % 3 == 0 ? 0.25 : i % 2));
    JsonNode one =
        run("tune", rates, "a", "--lambda 0.1 --gap 1e-12 --partitions 1").endsWith(0).json();
    run("tune", rates, "b", "--lambda 0.1 --gap 1e-12 --partitions 3 --engine jobs").endsWith(0);
    assertThat(column("b/folds.csv", "value"))
        .containsExactly(column("a/folds.csv", "value"), within(1e-7));
    assertThat(column("b/folds.csv", "rows")).containsOnly(12);
    assertThat(one.at("/validation/rows").asInt()).isEqualTo(60);
  }

  /** A customer's label can be learnt by heart from the same customer's other rows. */
  @Test
  void groupsKeepAModelFromFlatteringItself() throws IOException {
    Path data = table("customer,y", 200, i -> "c" + i % 40 + "," + i % 2);
    String options = "--features customer --lambda 0.001";
    assertThat(run("tune", data, "r", options).json().at("/selected/mean").asDouble())
        .isLessThan(0.3);
    assertThat(
            run("tune", data, "g", options + " --group customer")
                .json()
                .at("/selected/mean")
                .asDouble())
        .isCloseTo(Math.log(2), within(1e-3));
    assertThat(column("g/folds.csv", "rows")).containsOnly(40);
  }

  @Test
  @Tag("slow")
  void awkwardFoldsGiveAResultOrTheirCause() throws IOException {
    Path data =
        table(
            "x,few,lone,same,pair,third",
            30,
            i ->
                "%s,%d,%d,7,%d,part%d"
                    .formatted(Math.cos(i), i < 3 ? 1 : 0, i == 0 ? 1 : 0, i % 2, i / 10));
    String x = "--features x --lambda 0.1 --label ";
    assertThat(run("tune", data, "t", x + "few --metric auc").endsWith(0).err())
        .contains("'1' has rows in only 3 of the 5 folds", "left out");
    assertThat(Arrays.stream(column("t/folds.csv", "value")).filter(Double::isNaN)).hasSize(2);
    assertThat(run("tune", data, "u", x + "lone").endsWith(2).err())
        .contains("The class '1' occurs only in fold", "single row");
    assertThat(run("tune", data, "u", x + "few --fold-column third").endsWith(2).err())
        .contains("The class '1' occurs only in fold part0");
    assertThat(run("tune", data, "u", x + "few --group same").endsWith(2).err())
        .contains("one group");
    assertThat(run("tune", data, "u", x + "few --group pair").endsWith(2).err())
        .contains("2 groups", "--folds to 2");
    assertThat(run("tune", data, "u", x + "few --fold-column same").endsWith(2).err())
        .contains("single value");
    assertThat(run("tune", data, "u", x + "few --folds 31").endsWith(2).err())
        .contains("cannot fill 31 folds");
    assertThat(run("tune", data, "u", x + "few --metric rmse").endsWith(2).err())
        .contains("does not apply to the logistic loss");
    assertThat(run("tune", data, "u", x + "lone --loss poisson").endsWith(2).err())
        .contains("Every label above 0 is in fold");
    assertThat(run("tune", data, "u", x + "same --loss squared").endsWith(2).err())
        .contains("same label");
    assertThat(folder.resolve("u")).doesNotExist();
  }
}
