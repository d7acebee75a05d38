package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ready examples of minima, saddles and dead units, and the diagnostics behind them. */
class LandscapeTest {
  private static final String ONE_ROW = "examples/one-row.libsvm";
  private static final String QUICKSTART = "examples/quickstart.libsvm";

  @TempDir Path dir;
  private int runs;

  private Path out() {
    return dir.resolve("run" + runs);
  }

  private CliRun train(Object... arguments) {
    runs++;
    return CliRun.of("train", List.of(arguments), "--out", out(), "--json");
  }

  private CliRun example(String data, String name, String... more) {
    runs++;
    return CliRun.of(
        "train",
        data,
        "--config",
        "examples/" + name + ".conf",
        List.of(more),
        "--out",
        out(),
        "--json");
  }

  private double[] column(String name) throws IOException {
    List<String> lines = Files.readAllLines(out().resolve("trace.csv"));
    int index = List.of(lines.get(0).split(",")).indexOf(name);
    return lines.stream()
        .skip(1)
        .map(line -> line.split(",", -1)[index])
        .mapToDouble(cell -> cell.isEmpty() ? Double.NaN : Double.parseDouble(cell))
        .toArray();
  }

  private double[] parameters() throws IOException {
    return Model.load(out()).parameters();
  }

  @Test
  void fromZeroAScalarLinearNetworkStaysAtItsSaddle() throws IOException {
    JsonNode summary = example(ONE_ROW, "saddle").endsWith(0).json();
    assertThat(parameters()).containsExactly(0, 0);
    assertThat(summary.path("point").asText()).isEqualTo("saddle");
    assertThat(summary.path("lambdaMin").asDouble()).isCloseTo(-1, within(1e-12));
    assertThat(summary.path("lambdaMax").asDouble()).isCloseTo(1, within(1e-12));
    assertThat(Files.readString(out().resolve("report.html"))).contains("is a saddle");
  }

  @Test
  void fromARandomStartItReachesTheFlatValley() throws IOException {
    JsonNode summary = example(ONE_ROW, "saddle", "--init", "normal:0.5").endsWith(0).json();
    double[] x = parameters();
    assertThat(x[0] * x[1]).isCloseTo(1, within(1e-12));
    assertThat(summary.path("lambdaMax").asDouble()).isCloseTo(Vectors.dot(x, x), within(1e-9));
    assertThat(summary.path("point").asText()).isEqualTo("minimum");

    // Just off the valley there is a little negative or positive curvature, which means nothing.
    JsonNode near =
        example(ONE_ROW, "saddle", "--init", "constant:0.5", "--tolerance", "1e-3").json();
    assertThat(near.path("lambdaMin").asDouble()).isNotCloseTo(0, within(1e-5));
    assertThat(near.path("point").asText()).isEqualTo("degenerate");
  }

  @Test
  void aDeadUnitIsNoSuccess() {
    CliRun run = example(ONE_ROW, "dead-unit").endsWith(0);
    assertThat(run.json().path("gradientNorm").asDouble(-1)).isZero();
    assertThat(run.json().path("objective").asDouble()).isEqualTo(0.5);
    assertThat(run.json().path("deadUnits").asInt()).isOne();
    assertThat(run.json().path("point").asText()).isEqualTo("degenerate");
    assertThat(run.err()).contains("The unit is dead");

    JsonNode met = example(ONE_ROW, "dead-unit", "--tolerance", "1e-6").endsWith(4).json();
    assertThat(met.path("outcome").asText()).isEqualTo("stopped-early");

    JsonNode alive = example(ONE_ROW, "dead-unit", "--init", "constant:0.5").endsWith(0).json();
    assertThat(alive.path("deadUnits").asInt(-1)).isZero();
  }

  @Test
  @Tag("slow")
  void sharpnessClimbsToTheEdgeOfStabilityAndHovers() throws IOException {
    example("examples/wave.libsvm", "edge-of-stability", "--measure-every", "200").endsWith(0);
    double[] sharpness = column("lambda_max");
    double[] objective = column("objective");
    double edge = 2 / column("step_size")[0];
    int half = sharpness.length / 2;
    assertThat(sharpness[0]).isLessThan(edge / 4);
    assertThat(Arrays.stream(sharpness, half, sharpness.length).boxed())
        .allSatisfy(value -> assertThat(value).isCloseTo(edge, within(0.15 * edge)));
    assertThat(objective[objective.length - 1]).isLessThan(objective[half]);
  }

  @Test
  void onSeparableRowsTheWeightsGrowWhileTheirDirectionSettles() throws IOException {
    double[] widestMargin = {0.6, 0.8};
    example("examples/separable.libsvm", "separable", "--steps", "100").endsWith(0);
    double[] early = parameters();
    JsonNode summary = example("examples/separable.libsvm", "separable").endsWith(0).json();
    double[] late = parameters();

    assertThat(column("weight_norm")).isSorted();
    assertThat(Vectors.norm(late)).isGreaterThan(2.5 * Vectors.norm(early));
    assertThat(summary.path("gradientNorm").asDouble())
        .isLessThan(1e-3 * column("gradient_norm")[0]);
    assertThat(angle(late, widestMargin))
        .isLessThan(0.015)
        .isLessThan(angle(early, widestMargin) / 2);

    JsonNode met = example("examples/separable.libsvm", "separable", "--tolerance", "1e-3").json();
    assertThat(met.path("outcome").asText()).isEqualTo("no-optimum");
    assertThat(met.path("point").asText()).isEqualTo("not-stationary");
  }

  private static double angle(double[] x, double[] unit) {
    return Math.acos(Vectors.dot(x, unit) / Vectors.norm(x));
  }

  @Test
  void curvatureLeavesARunAsItWasAndFindsItsMinimum() throws IOException {
    train(QUICKSTART, "--l2", "0").endsWith(0);
    double[] plain = parameters();
    JsonNode summary = train(QUICKSTART, "--l2", "0", "--curvature").endsWith(0).json();
    assertThat(parameters()).containsExactly(plain);
    assertThat(summary.path("method").asText()).isEqualTo("lbfgs");
    assertThat(summary.path("point").asText()).isEqualTo("minimum");
    assertThat(Arrays.stream(column("lambda_min")).boxed()).allMatch(value -> value > 0);
  }

  @Test
  @Tag("slow")
  void everyStepGainsWhatTheDescentLemmaPromises() throws IOException {
    JsonNode summary =
        train(
                QUICKSTART,
                "--batch-size",
                "all",
                "--schedule",
                "backtracking",
                "--steps",
                "8",
                "--curvature")
            .endsWith(0)
            .json();
    double[] objective = column("objective");
    double[] decrease = column("decrease");
    double[] promised = column("promised_decrease");
    assertThat(summary.path("point").asText()).isEqualTo("not-stationary");
    assertThat(decrease).hasSize(9);
    IntStream.range(1, decrease.length)
        .forEach(
            t ->
                assertThat(decrease[t])
                    .isEqualTo(objective[t - 1] - objective[t])
                    .isGreaterThan(promised[t]));
  }

  @Test
  @Tag("slow")
  void onAParabolaTheLemmaIsAnEquality() throws IOException {
    Path data = Files.writeString(dir.resolve("q.libsvm"), "1 1:1\n3 1:1\n0 1:2\n2 1:2\n");
    train(
            data,
            "--loss",
            "squared",
            "--l2",
            "0",
            "--no-intercept",
            "--batch-size",
            "all",
            "--step-size",
            "0.4",
            "--steps",
            "1")
        .endsWith(0);
    assertThat(column("decrease")[1]).isCloseTo(0.8, within(1e-12));
    assertThat(column("promised_decrease")[1]).isCloseTo(0.8, within(1e-8));
  }

  @Test
  void neitherBadScalingNorADeadLayerPassesForAMinimum() throws IOException {
    Path uneven = Files.writeString(dir.resolve("uneven.libsvm"), "0 1:1000000\n1 2:1\n");
    for (String options :
        List.of(
            uneven + " --method sgd --rescale=false --batch-size all --steps 9",
            ONE_ROW + " --hidden 1 --activation relu --l2 0.01 --init zero --steps 9")) {
      String all = options + " --loss squared --no-intercept --curvature";
      assertThat(train((Object[]) all.split(" ")).json().path("point").asText())
          .isEqualTo("degenerate");
    }
  }
}
