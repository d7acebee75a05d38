package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What train and evaluate say of whether a model is good. */
class QualityTest {
  private static final String CHURN = "examples/churn.csv";
  @TempDir Path temp;

  private CliRun train(Object data, Object... more) {
    return CliRun.of("train", data, "--out", temp.resolve("run"), List.of(more)).endsWith(0);
  }

  private CliRun evaluate(Object data, Object... more) {
    return CliRun.of("evaluate", data, "--model", temp.resolve("run"), List.of(more));
  }

  /** The rows hold few of the features, so each shard numbers its own columns. */
  @Test
  @Tag("slow")
  void validationHasTheMetricsOfEvaluateWithoutTheClassWeights() throws IOException {
    Random random = new Random(1);
    List<String> rows =
        IntStream.range(0, 300)
            .map(row -> random.nextInt(40))
            .mapToObj(
                j -> "%d %d:1 900000:0.5".formatted(random.nextInt(90) < j ? 1 : 0, 1 + 1000 * j))
            .toList();
    Path held = Files.write(temp.resolve("held.libsvm"), rows.subList(0, 100));
    JsonNode summary =
        train(
                Files.write(temp.resolve("rows.libsvm"), rows.subList(100, 300)),
                "--validation",
                held,
                "--class-weight",
                "balanced",
                "--l1",
                0.004,
                "--json")
            .json();
    JsonNode evaluated = evaluate(held, "--json").endsWith(0).json();
    for (String metric :
        List.of(
            "/rows",
            "/logLoss",
            "/auc",
            "/accuracy",
            "/averagePrecision",
            "/constant/logLoss",
            "/confusion/1/1")) {
      assertThat(summary.at("/validation" + metric).asDouble())
          .as(metric)
          .isPositive()
          .isCloseTo(evaluated.at(metric).asDouble(), within(1e-12));
    }
    long nonzeros =
        Arrays.stream(Model.load(temp.resolve("run")).parameters(), 0, 900_000)
            .filter(weight -> weight != 0)
            .count();
    assertThat(summary.path("nonzeros").asLong()).isEqualTo(nonzeros).isBetween(1L, 39L);
  }

  @Test
  void aModelThatIsWorseThanAConstantIsToldSo() throws IOException {
    Path rising = Files.writeString(temp.resolve("a.csv"), "x,price\n1,1\n2,2.5\n3,3\n");
    Path falling = Files.writeString(temp.resolve("b.csv"), "x,price\n1,3\n2,2\n3,1\n");
    Object[] options = {"--label", "price", "--loss", "squared", "--validation", falling};
    String said = train(rising, options).out();
    assertThat(said)
        .contains(
            "price",
            "On 3 validation rows, the model is worse than the best constant prediction in RMSE and R².");
    assertThat(train(rising, options).out()).isEqualTo(said);
    JsonNode json = evaluate(falling, "--json").json();
    assertThat(json.at("/constant/rmse").asDouble()).isCloseTo(Math.sqrt(2 / 3.0), within(1e-12));
    assertThat(json.path("worseThanConstant").toString()).isEqualTo("[\"rmse\",\"r2\"]");
    assertThat(evaluate(rising).out()).contains("is better than the best constant");
  }

  /** y = 0.01 large + 5 rare, where large spreads over hundreds and rare is 1 in one row. */
  @Test
  void featuresAreRankedByTheirEffect() throws IOException {
    List<String> rows = new ArrayList<>(List.of("rare,large,y", "1,0,5"));
    IntStream.range(0, 50).forEach(i -> rows.add("0," + 100 * i + "," + i));
    Path data = Files.write(temp.resolve("a.csv"), rows);
    train(data, "--loss", "squared", "--l2", 1e-9, "--standardize");
    evaluate(data, "--report", temp.resolve("page.html")).endsWith(0);
    for (String page : List.of("run/report.html", "page.html")) {
      assertThat(Files.readString(temp.resolve(page)))
          .containsSubsequence(
              "<td>large</td><td>0.01</td><td>14.69</td>",
              "<td>rare</td><td>5</td><td>0.6932</td>");
    }
  }

  @Test
  void aReportReplacesOnlyAnEarlierOne() throws IOException {
    train(CHURN, "--label", "churned");
    Path page = temp.resolve("run/test.html");
    evaluate(CHURN, "--report", page).endsWith(0);
    evaluate(CHURN, "--report", page).endsWith(0);
    for (Path kept :
        List.of(temp.resolve("run/report.html"), temp.resolve("run/model/model.json"), temp)) {
      assertThat(evaluate(CHURN, "--report", kept).endsWith(2).err()).contains("never replaced");
    }
    assertThat(evaluate(CHURN, "--report", CHURN).endsWith(2).err()).contains("part of the data");
  }
}
