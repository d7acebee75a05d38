package dev.stillpoint.run.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.cli.CliRun;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary tables on which a default could give a wrong answer and call it converged. */
class RightAnswersTest {
  private static final String TABLES = "src/test/resources/inputs/tables/";
  @TempDir Path temp;

  private CliRun train(Object file, String options) {
    return CliRun.of(
        "train",
        file instanceof Path ? file : TABLES + file,
        "--out",
        temp.resolve("run"),
        "--overwrite",
        "--json",
        List.of((options + " --seed 0").strip().split(" ")));
  }

  private double[] parameters(Object file, String options) throws IOException {
    train(file, options).endsWith(0);
    return Model.load(temp.resolve("run")).parameters();
  }

  /** A copy of a table in which a column is changed. */
  private Path changed(String file, int column, DoubleUnaryOperator change) throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(Path.of(TABLES + file)));
    for (int i = 1; i < lines.size(); i++) {
      String[] cells = lines.get(i).split(",");
      cells[column] = Double.toString(change.applyAsDouble(Double.parseDouble(cells[column])));
      lines.set(i, String.join(",", cells));
    }
    return Files.write(temp.resolve(file), lines);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " --standardize"})
  void weightsThatSumToOneLeaveThePenaltyMild(String more) throws IOException {
    assertThat(parameters("normalised-weights.csv", "--weight w --gap 1e-12" + more))
        .containsExactly(parameters("plain.csv", "--gap 1e-12" + more), within(1e-5));
  }

  @ParameterizedTest
  @CsvSource({"1, auto", "1000, auto", "1, sgd"})
  void theDefaultPenaltyLeavesLargeLabelsTheirSlope(double unit, String method) throws IOException {
    Path file = changed("large-amounts.csv", 1, y -> unit * y);
    assertThat(parameters(file, "--loss huber:1.35 --method " + method)[0] / unit)
        .isCloseTo(4000, within(40.0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--method sgd",
        "--nonconvex 0.001",
        "--l1 0.001 --sampling importance",
        "--method sgd --project l2-ball:9",
        "--method sgd --batch-size all"
      })
  @Tag("slow")
  void sgdFitsAnUnscaledTable(String options) {
    double best = train("unscaled.csv", "").json().get("loss").asDouble();
    JsonNode summary = train("unscaled.csv", options).endsWith(0).json();
    assertThat(summary.get("loss").asDouble() / best).isCloseTo(1, within(0.01));
    assertThat(summary.path("advice").asText("")).isEmpty();
  }

  @Test
  void exactStepsThatEndFarFromStationarySayWhy() {
    String study =
        CliRun.of(
                "study",
                TABLES + "unscaled.csv",
                "--out",
                temp.resolve("study"),
                "--json",
                "--replicas",
                2,
                "--steps",
                200)
            .endsWith(0)
            .json()
            .get("advice")
            .asText();
    String train =
        train("unscaled.csv", "--step-size 1e-8").endsWith(0).json().get("advice").asText();
    assertThat(List.of(study, train))
        .allSatisfy(
            advice ->
                assertThat(advice)
                    .contains("far from stationary", "'b'", "differ in scale", "--rescale"));
  }

  @Test
  void aStandInForGapsDropsNoFeature() throws IOException {
    assertThat(parameters("sentinel.csv", "--l2 0.01")[0]).isCloseTo(0.42, within(0.03));
  }

  @Test
  void standardizingUndoesAnyUnit() throws IOException {
    double expected = parameters("plain.csv", "--standardize --gap 1e-12")[0];
    for (double unit : new double[] {1e-208, 1e208}) {
      assertThat(
              unit
                  * parameters(changed("plain.csv", 0, a -> unit * a), "--standardize --gap 1e-12")[
                      0])
          .isCloseTo(expected, within(1e-5));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " --standardize",
        " --method svrg",
        " --method sgd --batch-size all --tolerance 0.01"
      })
  void aCategoryOfOneClassIsNamed(String more) {
    JsonNode summary = train("quasi-separated.csv", "--l2 0" + more).endsWith(4).json();
    assertThat(summary.get("outcome").asText()).isEqualTo("no-optimum");
    assertThat(summary.get("advice").asText()).contains("the weight of 'audited' would");
  }

  @ParameterizedTest
  @CsvSource({"auto, lbfgs", "svrg, svrg", "lbfgs, lbfgs", "sgd, sgd"})
  void theSummaryAndTheTraceNameTheMethod(String asked, String taken) throws IOException {
    assertThat(train("plain.csv", "--method " + asked).endsWith(0).json().get("method").asText())
        .isEqualTo(taken);
    List<String> trace = Files.readAllLines(temp.resolve("run/trace.csv"));
    assertThat(trace.get(0)).endsWith(",method");
    assertThat(trace.subList(1, trace.size()))
        .isNotEmpty()
        .allMatch(row -> row.endsWith("," + taken));
  }
}
