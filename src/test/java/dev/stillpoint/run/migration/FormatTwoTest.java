package dev.stillpoint.run.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.cli.CliRun;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The release with format 2 wrote these models, their predictions and these unfinished runs. Their
 * rows hold what is now read otherwise: short years, units, NA beside gaps, and words in capitals.
 */
class FormatTwoTest {
  private static final String STORED = "src/test/resources/models/version-2/";
  private static final String ROWS = STORED + "rows.csv";

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(strings = {"listed", "hashed", "exposure", "counts"})
  void aModelScoresAndExplainsBitForBit(String model) {
    Path out = temp.resolve("scores.csv");
    CliRun.of("predict", ROWS, "--model", STORED + model, "--out", out, "--explain=2").endsWith(0);
    assertThat(out).hasSameTextualContentAs(Path.of(STORED + model + ".csv"));
  }

  /** With the objective at which that release ended the run. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bins | --cross=plan:age --bins=age:3 --log=fee --gap=1e-13 | 0.5640192716756298",
        "capitals | --hash-bits=6 --gap=1e-13 | 0.580827410097075",
        "svrg | --method=svrg --gap=1e-13 | 0.5808274100970748",
        "lasso | --l1=0.01 --gap=1e-12 | 0.598687903437169",
        "sgd | --method=sgd --steps=200 | 0.582884428635338",
        "momentum | --method=sgd --momentum=0.9 --steps=200 | 0.5828205562573435",
        "adagrad | --method=adagrad --steps=200 | 0.5822434833284852",
        "adam | --method=adam --steps=200 | 0.5825360205247917"
      })
  @Tag("slow")
  void aRunGoesOnToTheSameOptimum(String name, String options, double objective)
      throws IOException {
    assertThat(resume(name, "train --exclude=claims,region " + options).get("objective").asDouble())
        .isCloseTo(objective, within(1e-9));
  }

  @Test
  void aRunWithStandardErrorsGoesOn() throws IOException {
    String command =
        "train --label claims --features x,plan --loss poisson --weight years --standard-errors robust";
    assertThat(resume("errors", command).get("objective").asDouble())
        .isCloseTo(1.11039566595041, within(1e-9));
  }

  /** That release took the lowest range, and a new run takes the largest. */
  @Test
  void aRunWithoutAPenaltyKeepsItsReferences() throws IOException {
    String command =
        "train --label claims --features plan,age --bins age:5 --cross plan:age --loss poisson --exposure years --l2 0 --method sgd --steps 20000";
    JsonNode summary = resume("references", command);
    assertThat(summary.at("/references/1").asText()).isEqualTo("age<=33");
    assertThat(summary.get("objective").asDouble()).isCloseTo(0.7584101162316655, within(1e-9));
  }

  @Test
  void aStudyEndsAsAnUninterruptedOne() throws IOException {
    String command =
        "study --exclude=claims,region --replicas=2 --steps=150 --batch-size=1,8 --method=adam,svrg";
    JsonNode whole =
        CliRun.of(List.of(command.split(" ")), ROWS, "--out", temp.resolve("whole"), "--json")
            .endsWith(0)
            .json();
    String field = "/combinations/0/weighted/mean";
    assertThat(resume("study", command).at(field).asDouble())
        .isPositive()
        .isCloseTo(whole.at(field).asDouble(), within(1e-9));
  }

  /** With the figures at which that release ended them. A new run takes the shorter plan. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "planned | train --epsilon 0.3 | 8165 | /objective | 0.07340786232214952",
        "plans | study --epsilon 0.5,0.4 --replicas 2 | 1059 | /combinations/1/weighted/mean | 0.07219959876835264"
      })
  void aPlannedRunGoesOnWithTheCorollarysPlan(
      String name, String command, int steps, String field, double value) throws IOException {
    String data = " src/test/resources/inputs/clean.libsvm --loss squared --l2 0.1 --batch-size 2";
    List<String> words = List.of((command + data + " --json").split(" "));
    Path dir = stored(name);
    CliRun resumed = CliRun.of(words, "--out", dir).endsWith(0);
    assertThat(resumed.err()).contains("Resuming");
    assertThat(resumed.json().get("steps").asInt()).isEqualTo(steps);
    assertThat(resumed.json().at(field).asDouble()).isCloseTo(value, within(1e-9));
    assertThat(CliRun.of(words, "--out", dir).endsWith(0).err()).contains("already finished");
    assertThat(
            CliRun.of(words, "--out", dir, "--overwrite").endsWith(0).json().get("steps").asInt())
        .isLessThan(steps / 10);
  }

  /** With the figures at which that release ended it. */
  @Test
  void aStudyKeepsEachMethodsScheduleAndItsOneRandomStart() throws IOException {
    String command =
        "study src/test/resources/inputs/clean.libsvm --loss squared --method sgd,adam --init normal:1 --replicas 2 --steps 3000 --batch-size 1,2 --json";
    CliRun resumed = CliRun.of(List.of(command.split(" ")), "--out", stored("methods")).endsWith(0);
    assertThat(resumed.err()).contains("Resuming");
    JsonNode summary = resumed.json();
    assertThat(summary.at("/combinations/0/weighted/mean").asDouble())
        .isCloseTo(1.4661081587750617, within(1e-9));
    assertThat(summary.at("/combinations/3/weighted/mean").asDouble())
        .isCloseTo(0.11789871583461499, within(1e-9));
    // Adam's run of half the length begins only now.
    assertThat(summary.at("/comparison/rankings/1/entries").findValuesAsText("defaults"))
        .filteredOn(defaults -> defaults.contains("schedule linear"))
        .hasSize(2);
  }

  @Test
  void aSearchGoesOnWithItsTwentyPenalties() throws IOException {
    JsonNode summary = resume("search", "tune --exclude=claims,region --folds=3");
    assertThat(summary.at("/options/lambdas").asInt()).isEqualTo(20);
    assertThat(summary.get("objective").asDouble()).isCloseTo(0.68813876953157, within(1e-6));
  }

  /** That release left one column of sentences out, and gave the other a feature for each. */
  @Test
  void aRunOnSentencesGoesOnWithoutTheirWords() throws IOException {
    List<String> command = List.of("train", STORED + "notes.csv", "--method=sgd", "--steps=20000");
    CliRun resumed = CliRun.of(command, "--out", stored("notes"), "--json").endsWith(0);
    assertThat(resumed.err()).contains("Resuming").doesNotContain("prose");
    assertThat(resumed.json().get("objective").asDouble())
        .isCloseTo(0.5527851568025384, within(1e-9));
  }

  /** That release took the region NA for a gap. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "listed | train --exclude claims --cross plan:region --bins age:3 --log fee --gap 1e-13",
        "tuned | tune --exclude claims --folds 3"
      })
  @Tag("slow")
  void aRunWhoseRowsWereMisreadBeginsAgainAndSaysWhy(String name, String command)
      throws IOException {
    CliRun again =
        CliRun.of(List.of(command.split(" ")), ROWS, "--out", stored(name), "--json").endsWith(0);
    assertThat(again.err())
        .contains("begins again", "read its rows otherwise")
        .doesNotContain("Resuming");
    assertThat(again.json().get("runFormat").asInt()).isEqualTo(3);
  }

  /** That release added its logarithm to the margin. */
  @Test
  void anExposureWithoutALogLinkIsRefusedWithTheWayOut() throws IOException {
    String options =
        "--label claims --exclude label --loss squared --exposure years --method adam --steps 400";
    assertThat(
            CliRun.of("train", ROWS, "--out", stored("exposure"), List.of(options.split(" ")))
                .endsWith(2)
                .err())
        .contains("--offset");
  }

  private Path stored(String name) throws IOException {
    Path dir = temp.resolve("run");
    FileUtils.copyDirectory(
        new File("src/test/resources/checkpoints/format-2", name), dir.toFile());
    return dir;
  }

  private JsonNode resume(String name, String command) throws IOException {
    CliRun resumed =
        CliRun.of(List.of(command.split(" ")), ROWS, "--out", stored(name), "--json").endsWith(0);
    assertThat(resumed.err()).contains("Resuming");
    return resumed.json();
  }

  /** On its own rows again, only the penalty holds it from their optimum. */
  @ParameterizedTest
  @ValueSource(strings = {"listed", "hashed"})
  @Tag("slow")
  void aModelServesAsAPrior(String model) {
    Path out = temp.resolve("run");
    assertThat(CliRun.of("train", ROWS, "--prior", STORED + model, "--out", out).endsWith(0).err())
        .contains("--exclude claims", "how firmly its rows held the intercept");
    assertThat(logLoss(out)).isBetween(logLoss(STORED + model) - 0.01, logLoss(STORED + model));
  }

  private static double logLoss(Object model) {
    return CliRun.of("evaluate", ROWS, "--model", model, "--json")
        .endsWith(0)
        .json()
        .get("logLoss")
        .asDouble();
  }
}
