package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkCommandsTest {
  private static final String XOR = "examples/xor.libsvm";

  @TempDir Path dir;

  private JsonNode train(Object data, String out, String options) {
    return CliRun.of("train", data, words(options), "--out", dir.resolve(out), "--json")
        .endsWith(0)
        .json();
  }

  private JsonNode evaluate(Path data, String run) {
    return CliRun.of("evaluate", data, "--model", dir.resolve(run), "--json").endsWith(0).json();
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  @Test
  void aNetworkLearnsXorWhereALinearModelCannot() throws IOException {
    List<String> rows = Files.readAllLines(Path.of(XOR));
    Path seen = Files.write(dir.resolve("seen.libsvm"), rows.subList(0, 600));
    Path held = Files.write(dir.resolve("held.libsvm"), rows.subList(600, rows.size()));
    JsonNode summary = train(seen, "network", "--hidden 32");
    train(seen, "linear", "--l2 1/n");

    assertThat(summary.path("options").has("l2")).isFalse();
    assertThat(evaluate(held, "network").path("accuracy").asDouble()).isGreaterThan(0.95);
    assertThat(evaluate(held, "linear").path("accuracy").asDouble()).isBetween(0.25, 0.7);
  }

  @Test
  void aDeepLinearNetworkComesWithinOnePercentOfLeastSquares() {
    String housing = SharedData.path("housing_scale");
    double optimum = train(housing, "linear", "--loss squared --l2 0").path("objective").asDouble();
    JsonNode deep = train(housing, "deep", "--loss squared --hidden 8,4 --activation identity");
    assertThat(deep.path("objective").asDouble()).isBetween(optimum * (1 - 1e-6), optimum * 1.01);
  }

  /** Prices that no straight line fits, from a year, an area and a tiny rate. */
  private Path houses(double unit) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    List<String> lines = new ArrayList<>(List.of("year,area,rate,label"));
    for (int i = 0; i < 400; i++) {
      int year = random.nextInt(1950, 2020);
      double area = 1000 * Math.exp(0.3 * random.nextGaussian());
      double price = unit * (50 + area / 1000 + Math.abs(year - 1985) / 10.0);
      lines.add(year + "," + area + "," + random.nextDouble(1e-4) + "," + price);
    }
    return Files.write(dir.resolve("houses.csv"), lines);
  }

  @ParameterizedTest
  @CsvSource({
    "1e5, --loss squared --activation tanh",
    "1e-7, --loss squared --activation relu",
    "1e5, --loss huber:1 --activation softplus",
    "1, --loss squared --l2 1e-4"
  })
  @Tag("slow")
  void defaultsFitAnUnscaledTable(double unit, String options) throws IOException {
    Path data = houses(unit);
    JsonNode summary = train(data, "run", "--hidden 8 --steps 4000 " + options);
    assertThat(summary.path("options").path("rescale").asBoolean()).isTrue();
    assertThat(evaluate(data, "run").path("r2").asDouble()).isGreaterThan(0.9);
  }

  @Test
  void aStoredNetworkIsTheOneThatWasMeasured() throws IOException {
    Path data = houses(1e3);
    String model = "--loss squared --hidden 4,3 --l2 0.01";
    JsonNode first = train(data, "first", model + " --steps 300");
    double rmse = evaluate(data, "first").path("rmse").asDouble();
    assertThat(rmse * rmse / 2).isCloseTo(first.path("loss").asDouble(), withinPercentage(1e-7));
    assertThat(Files.readAllLines(dir.resolve("first/coefficients.csv")))
        .hasSize(5)
        .startsWith("feature,unit_1,unit_2,unit_3,unit_4");

    for (String rescale : List.of("true", "false")) {
      List<Object> again =
          List.of("--rescale=" + rescale, "--steps", 0, "--init", dir.resolve("first"), "--json");
      JsonNode summary =
          CliRun.of("train", data, words(model), again, "--out", dir.resolve(rescale))
              .endsWith(0)
              .json();
      assertThat(summary.path("objective").asDouble())
          .isCloseTo(first.path("objective").asDouble(), withinPercentage(1e-7));
    }
  }

  @Test
  void aPlanPromisesNothingAndAStudyStillMeasures() {
    assertThat(CliRun.of("plan", XOR, words("--hidden 4 --epsilon 0.1")).endsWith(0).out())
        .contains("No guarantee applies");
    String options = "--hidden 4 --steps 50 --measure-every 25";
    JsonNode study =
        CliRun.of(
                "study",
                XOR,
                words(options + " --replicas 4 --json"),
                "--out",
                dir.resolve("study"))
            .endsWith(0)
            .json();
    assertThat(study.path("bound").isNull()).isTrue();
    assertThat(study.path("last").path("mean").asDouble()).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--activation relu | needs hidden layers",
        "--rescale | is for sgd",
        "--hidden 8,0 | from 1",
        "--hidden 8 --method svrg | does not go with --hidden",
        "--hidden 8 --rescale --l1 0.1 | does not go with --l1",
        "--hidden 16384,16384 | limit",
        "--loss hinge --curvature | second derivatives"
      })
  void refusesWhatCannotWork(String options, String reason) {
    assertThat(CliRun.of("train", XOR, words(options), "--out", dir).endsWith(2).err())
        .contains(reason);
  }
}
