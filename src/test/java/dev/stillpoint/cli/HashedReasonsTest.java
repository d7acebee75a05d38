package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.model.Explainer;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reasons where two columns and a cross collide in eight buckets. */
class HashedReasonsTest {
  private static final List<String> HEADER = List.of("a", "b", "x", "w", "two", "three", "rate");

  @TempDir Path folder;
  private final List<Map<String, String>> rows = new ArrayList<>();

  private Path train(String options) throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder(String.join(",", HEADER));
    for (int i = 0; i < 300; i++) {
      int a = random.nextInt(12);
      int b = random.nextInt(9);
      double x = random.nextGaussian();
      double z = a % 3 - b % 2 + x + random.nextGaussian();
      List<Object> cells =
          List.of(
              "a" + a,
              "b" + b,
              x,
              i % 4,
              z > 1.5 ? "yes" : "no",
              z > 1.5 ? "high" : z > 0 ? "mid" : "low",
              1 / (1 + Math.exp(2 - z)));
      Map<String, String> row = new HashMap<>();
      for (int c = 0; c < cells.size(); c++) {
        row.put(HEADER.get(c), cells.get(c).toString());
        text.append(c == 0 ? "\n" : ",").append(cells.get(c));
      }
      rows.add(row);
    }
    String common = "--features a,b,x --hash-bits 3 --weight w --l2 0.01 --partitions 3 ";
    return Policies.train(folder, Policies.write(folder, text + "\n"), 0, common + options)
        .folder();
  }

  private static double weightOf(Model model, String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(UTF_8));
    int bucket = (int) (checksum.getValue() * 0x9E3779B97F4A7C15L >>> 61);
    return model.parameters()[model.mapping().firstBucket() + bucket];
  }

  @Test
  void aColumnsReasonIsItsOwnWeightLessTheMeanOfThose() throws IOException {
    Model model = Model.load(train("--label two --cross a:b"));
    Explainer explainer = new Explainer(model);
    for (String column : List.of("a", "b")) {
      double[] own =
          rows.stream()
              .mapToDouble(row -> weightOf(model, column + "=" + row.get(column)))
              .toArray();
      double mean = 0;
      for (int i = 0; i < own.length; i++) {
        mean += own[i] * (i % 4) / (1.5 * own.length);
      }
      for (int i = 0; i < own.length; i++) {
        List<Explainer.Reason> reasons = explainer.reasons(rows.get(i), 9);
        assertThat(reasons)
            .extracting(Explainer.Reason::name)
            .containsExactlyInAnyOrder("a", "b", "x", "a:b");
        assertThat(
                reasons.stream()
                    .filter(one -> one.name().equals(column))
                    .toList()
                    .get(0)
                    .contribution())
            .isCloseTo(own[i] - mean, within(1e-12));
      }
    }
  }

  /**
   * The means of the features come from the packed rows, and those of the shares from the cells.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--label two --cross a:x --validation 0.3 --class-weight balanced --standardize",
        "--label three --loss softmax --validation 0.3 --class-weight balanced",
        "--label rate --class-weight balanced"
      })
  void theyAddUpAndPredictGivesTheSame(String options) throws IOException {
    Path run = train(options);
    Model model = Model.load(run);
    Path data =
        Files.writeString(folder.resolve("later.csv"), "a,b,x\na1,b2,0.5\nnew,b2,-1\na1,b2,2\n");
    Path out = folder.resolve("reasons.csv");
    CliRun.of("predict", data, "--model", run, "--out", out, "--explain", 9).endsWith(0);

    int k = model.architecture().outputs();
    double[] means = Objects.requireNonNull(model.moments()).means();
    Explainer explainer = new Explainer(model);
    for (int line = 1; line <= 3; line++) {
      String[] given = Files.readAllLines(data).get(line).split(",", -1);
      Map<String, String> row = Map.of("a", given[0], "b", given[1], "x", given[2]);
      Prediction prediction = model.scorer().score(row);
      double[] apart = prediction.outputs();
      for (int j = 0; j < model.parameters().length; j++) {
        apart[j % k] -= model.parameters()[j] * (j / k < means.length ? means[j / k] : 1);
      }
      double total =
          k == 1 ? apart[0] : apart[prediction.classIndex()] - Arrays.stream(apart).sum() / k;
      List<Explainer.Reason> reasons = explainer.reasons(row, 9);
      assertThat(reasons).extracting(Explainer.Reason::name).contains("a", "b");
      assertThat(reasons.stream().mapToDouble(Explainer.Reason::contribution).sum())
          .isCloseTo(total, within(1e-12));

      String[] written = Files.readAllLines(out).get(line).split(",", -1);
      for (int r = 0, at = written.length - 2 * reasons.size(); r < reasons.size(); r++) {
        assertThat(written[at++]).isEqualTo(reasons.get(r).name());
        assertThat(Double.parseDouble(written[at++]))
            .isCloseTo(reasons.get(r).contribution(), within(1e-12));
      }
    }
  }
}
