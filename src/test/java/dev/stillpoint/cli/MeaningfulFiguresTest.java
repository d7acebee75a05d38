package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.stats.inference.Inference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A figure is printed only where it means something, and with the digits that do. */
class MeaningfulFiguresTest {
  @TempDir Path temp;

  private static JsonNode summary(InputCase given) throws IOException {
    return Json.parse(Files.readAllBytes(given.folder().resolve("run/summary.json")));
  }

  private static String page(Path run) throws IOException {
    return Files.readString(run.resolve("report.html"));
  }

  private Path table(String header, int rows, IntFunction<String> row) throws IOException {
    return Policies.write(
        temp,
        IntStream.range(0, rows)
            .mapToObj(row)
            .collect(Collectors.joining("\n", header + "\n", "\n")));
  }

  @Test
  void twoClustersGiveNoErrors() throws IOException {
    InputCase given = InputCase.copy("two-clusters", temp);
    assertThat(given.run(0).endsWith(0).out()).contains("no standard errors", "scores are 0");
    assertThat(summary(given).at("/inference/whyNone").asText()).contains("scores are 0");
    assertThat(given.table("run/coefficients.csv").get(0)).doesNotContainKey("std_error");
  }

  @ParameterizedTest
  @CsvSource({
    "cluster-dummies, USAGE, 40, scores are 0",
    "robust-singletons, load, 20, residuals are 0"
  })
  void whatRestsOnOneUnitHasNoError(String name, String sound, int count, String why)
      throws IOException {
    InputCase given = InputCase.copy(name, temp);
    assertThat(given.run(0).endsWith(0).out()).contains(why);
    assertThat(page(given.folder().resolve("run"))).contains(why);
    Inference inference = Json.read(summary(given).path("inference"), Inference.class);
    assertThat(inference.unreplicated()).hasSize(count).doesNotContain(sound);
    for (Map<String, String> row : given.table("run/coefficients.csv")) {
      boolean none = inference.unreplicated().contains(row.get("feature"));
      assertThat(row.get("value")).isNotNull();
      assertThat(row.get("p_value") == null).isEqualTo(none);
      assertThat(row.get("why_none") != null).isEqualTo(none);
    }
  }

  @Test
  void anOlderSummaryStillReads() throws IOException {
    JsonNode stored =
        Json.parse(
            "{\"standardErrors\": \"robust\", \"observations\": 9, \"rank\": 2}".getBytes(UTF_8));
    assertThat(Json.read(stored, Inference.class).unreplicated()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "squared, line, model",
    "squared, line, robust",
    "squared, same, cluster:g",
    "gamma, power, model",
    "poisson, power, robust"
  })
  void aPerfectFitHasNoErrors(String loss, String label, String kind) throws IOException {
    Path data =
        table(
            "year,g,line,same,power",
            30,
            i -> "%d,g%d,%s,0.7,%d".formatted(2000 + i % 10, i % 7, i % 10 / 10.0, 1 << i % 10));
    Policies.Trained fit =
        Policies.train(
            temp,
            data,
            0,
            "--features year --loss %s --label %s --standard-errors %s"
                .formatted(loss, label, kind));
    assertThat(fit.summary().at("/inference/whyNone").asText()).contains("perfect");
  }

  @Test
  void clustersWithEqualMeansGiveNoErrors() throws IOException {
    Path data = table("g,x,label", 120, i -> "g%d,%d,0.%d".formatted(i / 3, i / 3 % 4, 1 + i % 3));
    Policies.Trained fit =
        Policies.train(temp, data, 0, "--loss squared --standard-errors cluster:g");
    assertThat(fit.summary().at("/inference/whyNone").asText()).contains("scores are 0");
  }

  @Test
  void aRateIsManyTrialsOnlyUnderFrequencies() throws IOException {
    Path data = table("g,n,label", 41, i -> i == 40 ? "rare,100,0.3" : "usual,10,0." + (1 + i % 5));
    String options = "--weight n --standard-errors robust";
    Policies.Trained trials = Policies.train(temp, data, 0, options);
    assertThat(trials.summary().at("/inference/weightKind").asText()).isEqualTo("frequency");
    assertThat(trials.table().get("g=rare")[1])
        .isCloseTo(Math.sqrt(1 / (100 * 0.21) + 1 / (400 * 0.21)), within(1e-7));
    assertThat(
            Policies.train(temp, data, 0, options + " --weight-kind variance")
                .summary()
                .at("/inference/unreplicated"))
        .extracting(JsonNode::asText)
        .containsExactly("g=rare");
  }

  @Test
  @Tag("slow")
  void theScaleOfSurveyWeightsDoesNotMatter() throws IOException {
    InputCase given = InputCase.copy("survey-weights", temp);
    for (String run : List.of("one", "small")) {
      given.run(run.equals("one") ? 0 : 1).endsWith(0);
      given.assertCoefficients(run, "std_error", given.right("std_error, for both"));
    }
  }

  @Test
  void anExposureAsTheWeightIsNoFrequency() throws IOException {
    InputCase given = InputCase.copy("robust-rates", temp);
    assertThat(given.run(0).endsWith(0).out()).contains("--weight-kind variance");
    given.assertCoefficients("run", "std_error", given.right("std_error"));
  }

  @Test
  void overdispersedCountsAreNamed() throws IOException {
    InputCase given = InputCase.copy("overdispersed", temp);
    assertThat(given.run(0).endsWith(0).out())
        .containsPattern("about 22 times more than Poisson allows.*--standard-errors robust");
    String sound =
        "--features x,year,region --offset base --exposure years --loss poisson --label claims --standard-errors model";
    assertThat(
            Policies.train(temp, Policies.FILE, 0, sound)
                .summary()
                .path("inference")
                .has("overdispersion"))
        .isFalse();
  }

  @Test
  void aClassifiersConstantComesOnTopOfItsOffsets() throws IOException {
    InputCase given = InputCase.copy("constant-with-offset", temp);
    assertThat(given.run(0, "--l2", "1/n").endsWith(0).out())
        .contains("worse than the best constant prediction in log loss");
    JsonNode measured =
        CliRun.of(
                "evaluate",
                given.folder().resolve("test.csv"),
                "--model",
                given.folder().resolve("run"),
                "--json")
            .endsWith(0)
            .json();
    assertThat(measured.path("logLoss").asDouble())
        .isCloseTo(given.right("logLoss").asDouble(), within(1e-3));
    assertThat(measured.at("/constant/logLoss").asDouble())
        .isCloseTo(given.right("constant.logLoss").asDouble(), within(1e-9));
    assertThat(measured.path("worseThanConstant"))
        .extracting(JsonNode::asText)
        .contains("logLoss", "auc");
    assertThat(page(given.folder().resolve("run"))).contains("0.3617");
  }

  @Test
  void thePageKeepsTheDigitsInWhichFiguresDiffer() throws IOException {
    Path data = table("x,w,label", 60, i -> "%d,1000,%d".formatted(i % 2, 1_234_567 + i % 7));
    Policies.Trained fit =
        Policies.train(temp, data, 0, "--loss squared --weight w --standard-errors model");
    assertThat(page(fit.folder()))
        .contains(
            String.format(Locale.ROOT, "%.2f", fit.summary().at("/inference/aic").asDouble())
                .replaceFirst("\\.?0*$", ""))
        .contains("1234569.867");
  }
}
