package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases of cells that were misread: dates, units, gaps and the label's twin. */
class CellCasesTest {
  private final Path temp;

  CellCasesTest(@TempDir Path temp) {
    this.temp = temp;
  }

  private static Scorer scorer(Path run) throws IOException {
    return Model.load(run).scorer();
  }

  @ParameterizedTest
  @ValueSource(strings = {"month-first-dots", "sas-dates", "dot-for-gap", "na-is-a-value"})
  void ordinaryFormsGiveTheRightCoefficients(String name) throws IOException {
    InputCase input = InputCase.copy(name, temp);
    input.run(0, "--l2", "1/n").endsWith(0);
    input.assertCoefficients("run", "value", input.right("coefficients"));
  }

  @ParameterizedTest
  @CsvSource({
    "year-first-short, Shipped=yy.M.d, if it is 2023-10-07",
    "birth-years-short, DateOfBirth=d/M/yy{1930}, if it is 1961-05-20"
  })
  void aDoubtIsRefusedWithTheOptionThatSettlesIt(String name, String option, String reading)
      throws IOException {
    InputCase input = InputCase.copy(name, temp);
    assertThat(input.run(0).endsWith(2).err())
        .contains("train.csv", "line 2", "--date-format '" + option + "' " + reading);
    input.run(0, "--date-format", option, "--l2", "1/n").endsWith(0);
    input.assertCoefficients("run", "value", input.right("coefficients"));

    Path run = input.folder().resolve("run");
    Path scores = input.folder().resolve("scores.csv");
    CliRun.of("predict", input.folder().resolve("train.csv"), "--model", run, "--out", scores)
        .endsWith(0);
    assertThat(scorer(run).score(input.table("train.csv").get(2)).probabilities()[1])
        .isCloseTo(
            Double.parseDouble(input.table("scores.csv").get(2).get("probability_1")),
            within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({
    "percent-sign-dropped, Utilisation, 'has no unit, but the column has a percent sign'",
    "currency-changed, Balance, 'has the unit JPY, but the column has the unit €'"
  })
  void anotherUnitIsRefusedInEveryWayOfScoring(String name, String column, String cause)
      throws IOException {
    InputCase input = InputCase.copy(name, temp);
    input.run(0).endsWith(0);
    assertThat(input.run(1).endsWith(2).err()).contains("line 2", column, cause);
    Scorer scorer = scorer(input.folder().resolve("run"));
    assertThatThrownBy(() -> scorer.score(input.table("later.csv").get(0)))
        .hasMessageContainingAll(column, cause);
  }

  @Test
  void aPercentSignInOneFileIsRefused() throws IOException {
    assertThat(InputCase.copy("percent-sign-in-one-file", temp).run(0).endsWith(2).err())
        .contains("b.csv", "'discount'", "has no unit, but the column has a percent sign");
  }

  @Test
  void wordsAreHashedInAnyLetterCase() throws IOException {
    InputCase input = InputCase.copy("hashed-case", temp);
    input.run(0, "--l2", "1/n").endsWith(0);
    assertThat(input.run(1, "--json").endsWith(0).json().findValue("rmse").asDouble())
        .isCloseTo(input.right("rmse").asDouble(), within(1e-4));
  }

  @Test
  void theLabelUnderOtherNamesIsLeftOutUnlessItIsListed() throws IOException {
    InputCase input = InputCase.copy("indexed-label", temp);
    CliRun run = input.run(0, "--json").endsWith(0);
    assertThat(run.err()).contains("Left out as the label under other names: 'RENEWED'");
    assertThat(run.json().findValue("auc").asDouble()).isBetween(0.7, 0.9);
    input.run(0, "--features", "HEIGHT,RENEWED", "--overwrite").endsWith(0);
    assertThat(input.coefficients("run", "value")).containsKey("RENEWED=stayed");
  }

  @Test
  void aGapWithoutABinScoresAsTheMeanOfTheRanges() throws IOException {
    // The quartiles of x have the mean labels 0, 10, 20 and 30.
    String rows =
        IntStream.range(0, 40)
            .mapToObj(x -> x + "," + (x / 10 * 10 + (x % 2 == 0 ? 1 : -1)) + "\n")
            .collect(Collectors.joining("", "x,y\n", ""));
    Path train = Files.writeString(temp.resolve("train.csv"), rows);
    Path later = Files.writeString(temp.resolve("later.csv"), "x,y\nNA,15\n0,0\n");
    Path run = temp.resolve("run");
    List<String> options =
        List.of("--loss", "squared", "--bins", "x:4", "--standard-errors", "model");
    CliRun fit = CliRun.of("train", train, "--out", run, options).endsWith(0);
    assertThat(fit.out() + fit.err()).doesNotContain("(missing)", "Collinear");
    CliRun scored = CliRun.of("evaluate", later, "--model", run, "--json").endsWith(0);
    assertThat(scored.err()).contains("scored 1 missing value in binned columns as unseen");
    assertThat(scored.json().findValue("rmse").asDouble()).isCloseTo(0, within(1e-4));
    assertThat(scorer(run).unseenColumns(Map.of("x", ""))).containsExactly("x");
  }

  @Test
  void aMissingValueMayHoldAComma() throws IOException {
    String options = "--loss squared --l2 1/n --missing-value=-99,9";
    String rows = "x;label\n9;1\n-99,9;2\n1,5;4\n"; // Centred, x is 3.75, 0 and -3.75.
    assertThat(Policies.train(temp, Policies.write(temp, rows), 0, options).table().get("x"))
        .containsExactly(new double[] {-11.25 / 29.125}, within(1e-9));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"dd/MM/yy", "x=dd/mm/yyyy", "x=YYYY-MM-dd", "x=d/M/yy hh:mm", "x=d/M/yy{19}"})
  void aPatternThatCannotWorkIsRefusedAtOnce(String rule) {
    CliRun run = CliRun.of("train", "absent.csv", "--out", temp, "--date-format", rule);
    assertThat(run.endsWith(2).err()).contains("--date-format", "dd/MM/yyyy");
  }
}
