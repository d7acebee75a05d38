package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables on which a search, or its held-out rows, could mislead. */
class TuneCasesTest {
  @TempDir Path temp;

  private Path table(String header, int rows, IntFunction<String> row) throws IOException {
    return Files.write(
        Files.createTempFile(temp, "rows", ".csv"),
        Stream.concat(Stream.of(header), IntStream.range(0, rows).mapToObj(row)).toList());
  }

  private CliRun run(String command, Path data, String options) {
    return CliRun.of(
            command,
            data,
            "--out",
            temp.resolve(command),
            "--overwrite",
            "--json",
            List.of(options.split(" ")))
        .endsWith(0);
  }

  private static double at(CliRun run, String pointer) {
    return run.json().requiredAt(pointer).asDouble();
  }

  @Test
  void theSearchGoesPastTheDipOfLargeUnits() throws IOException {
    InputCase lasso = InputCase.copy("lasso-stops-early", temp);
    double right = lasso.right("held-out log loss, about").asDouble();
    assertThat(at(lasso.run(0, "--json", "--penalty-scale=none").endsWith(0), "/selected/mean"))
        .isCloseTo(right, within(0.01));
    assertThat(lasso.coefficients("run", "value").get("Plan=north")).isNotZero();
    CliRun ridge = run("tune", lasso.folder().resolve("train.csv"), "--label Defaulted");
    assertThat(at(ridge, "/validation/auc")).isGreaterThan(0.82);
  }

  @Test
  void noPenaltyGivesTheCoefficientsOfASingleFit() throws IOException {
    InputCase zero = InputCase.copy("tune-lambda-zero", temp);
    assertThat(zero.run(0).endsWith(0).out()).contains("CHANNEL=alpine").doesNotContain("smaller");
    zero.assertCoefficients("run", "value", zero.right("coefficients at lambda 0"));
  }

  @Test
  void aFractionOfRatesIsTheSameAsInASingleFit() throws IOException {
    InputCase rates = InputCase.copy("tune-rates", temp);
    CliRun plain = rates.run(1, "--json", "--gap", 1e-12).endsWith(0);
    CliRun tuned = rates.run(0, "--json", "--gap", 1e-12, "--partitions", 3).endsWith(0);
    for (String figure : List.of("/validation/rows", "/validation/logLoss", "/validationLoss")) {
      assertThat(at(tuned, figure)).isCloseTo(at(plain, figure), within(1e-6));
    }
  }

  @Test
  void customersWithALabelOfTheirOwnAreHeldOutWhole() throws IOException {
    InputCase customers = InputCase.copy("repeated-customers", temp);
    CliRun grouped = customers.run(0, "--json").endsWith(0);
    assertThat(at(grouped, "/validation/auc")).isCloseTo(0.5, within(0.08));
    assertThat(grouped.err()).contains("'PATIENT_ID' repeat", "--group");

    Random random = new Random(1);
    Path ratings = table("user,y", 300, i -> "u" + i % 30 + "," + (i % 30 + random.nextGaussian()));
    CliRun spread = run("tune", ratings, "--loss squared --lambda 1e-4");
    assertThat(at(spread, "/validation/r2")).isGreaterThan(0.9);
    assertThat(spread.err()).contains("'user' repeat across the folds", "--group");
  }

  /** So many that each shard numbers its own features. */
  @Test
  @Tag("slow")
  void theirFoldsAreTheSameOnAnyPartitions() throws IOException {
    Path data =
        table("x,customer,y", 34_000, i -> Math.sin(i) + ",c" + i / 2 + "," + Math.cos(i / 2));
    String options = "--loss squared --lambda 1e-5 --folds 2 --partitions ";
    double one = at(run("tune", data, options + 1), "/validation/r2");
    assertThat(one).isCloseTo(0, within(0.01));
    assertThat(at(run("tune", data, options + 3), "/validation/r2")).isCloseTo(one, within(1e-7));
  }

  @Test
  void ranksAndTheConstantAreThoseOfEachFold() throws IOException {
    InputCase hospitals = InputCase.copy("pooled-auc", temp);
    JsonNode summary = hospitals.run(0, "--json", "--penalty-scale=none").endsWith(0).json();
    double right = hospitals.right("held-out auc, wherever it is shown").asDouble();
    assertThat(summary.at("/selected/mean").asDouble()).isCloseTo(right, within(1e-9));
    assertThat(summary.at("/validation/auc").asDouble()).isCloseTo(right, within(1e-9));
    assertThat(hospitals.run(0, "--penalty-scale=none").out())
        .contains("0.640938")
        .doesNotContain("0.3379");
    assertThat(Files.readString(hospitals.folder().resolve("run/report.html")))
        .as("the accuracy in the table of thresholds")
        .contains("37.8%");

    var rows = hospitals.table("train.csv");
    double loss = 0;
    for (var row : rows) {
      double share =
          rows.stream()
              .filter(other -> !other.get("hospital").equals(row.get("hospital")))
              .mapToDouble(other -> other.get("renewed").equals(row.get("renewed")) ? 1 : 0)
              .average()
              .orElseThrow();
      loss -= Math.log(share) / rows.size();
    }
    assertThat(summary.at("/validation/constant/logLoss").asDouble()).isCloseTo(loss, within(1e-5));
  }

  @Test
  void foldsOfOneClassHaveNoAuc() throws IOException {
    Path data = table("x,y", 12, i -> Math.sin(i) + "," + i % 2);
    assertThat(run("tune", data, "--lambda 1 --folds 12").json().get("validation").has("auc"))
        .isFalse();
  }

  /** A class without training rows would make the loss depend on the gap. */
  @Test
  void aClassIsNeverHeldOutWhole() throws IOException {
    Path data = table("x,y", 120, i -> Math.sin(i) + (i % 8 == 0 ? ",rare" + i : ",c" + i % 3));
    String split = "--loss softmax --validation 0.4 --partitions 2 ";
    CliRun plain = run("train", data, split + "--l2 0.1 --gap 1e-10");
    assertThat(plain.err()).contains("A class is not held out", "'rare");
    double loss = at(plain, "/validationLoss");
    assertThat(at(run("train", data, split + "--l2 0.1 --gap 1e-5"), "/validationLoss"))
        .isCloseTo(loss, within(0.01));
    CliRun tuned = run("tune", data, split + "--lambda 0.1 --gap 1e-10");
    assertThat(at(tuned, "/validationLoss")).isCloseTo(loss, within(1e-4));
    assertThat(at(tuned, "/validation/rows")).isEqualTo(at(plain, "/validation/rows"));
    assertThat(at(run("tune", data, "--loss softmax --lambda 0.1"), "/validation/rows"))
        .isEqualTo(105);
  }
}
