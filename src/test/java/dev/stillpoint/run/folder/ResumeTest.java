package dev.stillpoint.run.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.Setting;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.CliRun;
import dev.stillpoint.model.Model;
import dev.stillpoint.run.migration.Migration;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.Inputs;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.Training;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResumeTest {
  private static final String DATA = "examples/quickstart.libsvm";
  private static final String FIXTURE_DATA = "src/test/resources/inputs/clean.libsvm";
  private static final String CHECKPOINT = "_stillpoint/checkpoint-000001.bin";

  @TempDir Path temp;

  /** Leaves in a folder what Ctrl-C would, after so many pieces of work. */
  private static void interrupt(String data, Path dir, String arguments, int advances)
      throws IOException {
    boolean study = arguments.contains("--replicas");
    StudyOptions lists = StudyOptions.DEFAULTS;
    TrainOptions single = TrainOptions.DEFAULTS;
    for (String word : arguments.split(" ")) {
      String[] pair = word.substring(2).split("=");
      Setting setting = Setting.named(pair[0]).orElseThrow();
      if (study) {
        lists = lists.with(setting, pair[1]);
      } else {
        single = single.with(setting, pair[1]);
      }
    }
    try (Runner runner =
            new Runner(
                RunFolder.open(FailingStore.healthy(), dir.toString(), note -> {}),
                FolderOptions.DEFAULTS,
                note -> {});
        LoadedProblem loaded =
            LoadedProblem.load(
                TestSpark.context(),
                data,
                study ? lists.combinations().get(0) : single,
                note -> {})) {
      Training training = study ? new Study(loaded, lists) : new Fit(loaded);
      RunIdentity run =
          new RunIdentity(
              study ? "study" : "train",
              training.options().describe(setting -> true),
              loaded.fingerprints(),
              RunIdentity.FORMAT);
      AtomicInteger left = new AtomicInteger(advances);
      assertThat(runner.run(training, run, loaded.clock(), () -> left.decrementAndGet() > 0))
          .isFalse();
    }
  }

  private static CliRun train(String data, Path dir, String arguments) {
    return CliRun.of("train", data, "--out", dir, List.of(arguments.split(" ")));
  }

  private static List<String> traceWithoutSeconds(Path dir) throws IOException {
    return Files.readAllLines(dir.resolve("trace.csv")).stream()
        .map(line -> line.replaceFirst("^([^,]*,[^,]*),[^,]*", "$1"))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "--gap=1e-10 --l2=1/n, 2",
    "--gap=1e-10 --method=lbfgs, 1",
    "--loss=hinge, 2",
    "--l1=0.01 --standardize=true, 2",
    "--method=sgd --steps=400, 333",
    "--loss=com.example.Own.Logistic --gap=1e-10 --l2=1/n, 2",
    "--loss=com.example.Cauchy:2 --step-rule=com.example.Own.Adam --step-size=0.01 --steps=90, 33",
    "--hidden=3 --nesterov=true --compress=rand-k:30 --steps=60, 33",
    "--hidden=3 --rescale=true --l2=0.01 --steps=40 --measure-every=20 --curvature=true, 27",
    "--hidden=3 --activation=relu --batch-size=all --steps=20, 9",
    "--curvature=true --l2=1/n, 2",
    "--sampling=importance --steps=200 --validation=0.2 --iterate=best-validation, 77",
    "--batch-size=all --schedule=backtracking --steps=20, 9"
  })
  void endsBitForBitAsAnUninterruptedRun(String arguments, int advances) throws IOException {
    Path whole = temp.resolve("whole");
    Path resumed = temp.resolve("resumed");
    train(DATA, whole, arguments + " --partitions=3").endsWith(0);
    interrupt(DATA, resumed, arguments + " --partitions=3", advances);
    // The partition count comes from the checkpoint.
    assertThat(train(DATA, resumed, arguments).endsWith(0).err()).contains("Resuming");
    assertThat(Model.load(resumed).parameters()).isEqualTo(Model.load(whole).parameters());
    assertThat(traceWithoutSeconds(resumed)).isEqualTo(traceWithoutSeconds(whole));
  }

  /** As if a release that learns other features had left it: here, a bin for gaps. */
  @Test
  void goesOnWithTheFeaturesThatItsCheckpointHolds() throws IOException {
    String data =
        Files.writeString(
                temp.resolve("rows.csv"), "label,x\n" + "0,1\n1,2\n1,3\n0,4\n1,4\n".repeat(8))
            .toString();
    TrainOptions options =
        TrainOptions.DEFAULTS.with(Setting.BINS, "x:2").with(Setting.METHOD, "sgd");
    Path dir = temp.resolve("run");
    try (Runner runner =
            new Runner(
                RunFolder.open(FailingStore.healthy(), dir.toString(), note -> {}),
                FolderOptions.DEFAULTS,
                note -> {});
        Inputs today = Inputs.read(TestSpark.context(), data, options, Map.of(), note -> {});
        Inputs other = today.under(Migration.features(today.data().training().mapping()));
        LoadedProblem loaded = new LoadedProblem(other, note -> {})) {
      Fit fit = new Fit(loaded);
      runner.run(
          fit,
          new RunIdentity(
              "train",
              fit.options().describe(setting -> true),
              fit.fingerprints(),
              RunIdentity.FORMAT),
          loaded.clock(),
          () -> fit.solver().steps() < 5);
      assertThat(today.data().training().features()).isEqualTo(2);
    }
    assertThat(train(data, dir, "--bins=x:2 --method=sgd").endsWith(0).err())
        .contains("from step 5.");
    assertThat(Model.load(dir).mapping().size()).isEqualTo(3);
  }

  @Test
  void refusesOtherRunsAndUnreadableCheckpoints() throws IOException {
    String same = "--method=sgd --steps=50";
    interrupt(DATA, temp, same, 10);
    assertThat(train(DATA, temp, same + " --seed=1").endsWith(2).err())
        .contains("--seed was 0 and is now 1");
    assertThat(train(FIXTURE_DATA, temp, same).endsWith(2).err()).contains("data is not the same");

    Path checkpoint = temp.resolve(CHECKPOINT);
    byte[] bytes = Files.readAllBytes(checkpoint);
    bytes[bytes.length - 20] ^= 1;
    Files.write(checkpoint, bytes);
    assertThat(train(DATA, temp, same).endsWith(2).err()).contains("damaged");
    bytes[11] = Checkpoints.VERSION + 1;
    Files.write(checkpoint, bytes);
    assertThat(train(DATA, temp, same).endsWith(2).err()).contains("newer Stillpoint");
    assertThat(train(DATA, temp, same + " --overwrite").endsWith(0).err())
        .doesNotContain("Resuming");
  }

  /** Every later release must pass this with these files. Their svrg, given or not, is auto. */
  @ParameterizedTest
  @CsvSource({
    "sgd, --l2=0.1 --partitions=2 --step-size=0.2 --batch-size=4 --steps=60 --measure-every=10",
    "svrg, --l2=0.1 --partitions=2 --tolerance=1e-9",
    "svrg, --l2=0.1 --tolerance=1e-9 --method=svrg",
    "svrg, --l2=0.1 --tolerance=1e-9 --method=auto --overwrite"
  })
  void resumesTheCheckpointsOfTheFirstRelease(String name, String arguments) throws IOException {
    Path fixture = Path.of("src/test/resources/checkpoints/format-1", name);

    Path resumed = temp.resolve("resumed");
    FileUtils.copyDirectory(fixture.toFile(), resumed.toFile());
    assertThat(train(FIXTURE_DATA, resumed, arguments).endsWith(0).err())
        .containsPattern("Resuming .* step [1-9]");
    train(FIXTURE_DATA, temp.resolve("whole"), arguments).endsWith(0);
    assertThat(Model.load(resumed).parameters())
        .containsExactly(Model.load(temp.resolve("whole")).parameters(), within(1e-7));
  }

  @Test
  void anotherRunOverOneOfTheFirstReleaseHasTodaysDefaults() throws IOException {
    FileUtils.copyDirectory(
        new File("src/test/resources/checkpoints/format-1/svrg"), temp.toFile());
    assertThat(
            train(FIXTURE_DATA, temp, "--l2=0.1 --tolerance=1e-9 --method=lbfgs").endsWith(2).err())
        .contains("--method was auto and is now lbfgs");
    assertThat(
            train(FIXTURE_DATA, temp, "--overwrite --json")
                .endsWith(0)
                .json()
                .path("runFormat")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void anotherRunOverAnUnfinishedOneHasItsOwnPartitions() throws IOException {
    interrupt(DATA, temp, "--gap=1e-10 --l2=1/n --partitions=5", 1);
    JsonNode summary =
        train(FIXTURE_DATA, temp, "--gap=1e-10 --overwrite --json").endsWith(0).json();
    assertThat(summary.at("/options/partitions").asInt()).isEqualTo(2);
  }

  @Test
  void aStudyEndsBitForBitAsAnUninterruptedOne() throws IOException {
    String arguments =
        "--replicas=3 --steps=150 --sampling=importance,reshuffle --batch-size=1,8 --method=adam,svrg";
    study(DATA, temp.resolve("whole"), arguments + " --partitions=3");
    interrupt(DATA, temp.resolve("resumed"), arguments + " --partitions=3", 4);
    assertThat(study(DATA, temp.resolve("resumed"), arguments).err()).contains("Resuming");
    for (String file : List.of("trace.csv", "replicas.csv")) {
      assertThat(temp.resolve("resumed/" + file))
          .hasSameTextualContentAs(temp.resolve("whole/" + file));
    }
  }

  @Test
  void resumesAStudyOfTheFirstRelease() throws IOException {
    String arguments = "--l2=0.1 --partitions=2 --replicas=2 --step-size=0.2,0.1 --steps=60";
    Path fixture = Path.of("src/test/resources/checkpoints/format-1/study");

    FileUtils.copyDirectory(fixture.toFile(), temp.resolve("resumed").toFile());
    CliRun resumed = study(FIXTURE_DATA, temp.resolve("resumed"), arguments);
    CliRun whole = study(FIXTURE_DATA, temp.resolve("whole"), arguments);
    String field = "/combinations/1/weighted/mean";
    assertThat(resumed.err()).contains("Resuming");
    assertThat(resumed.json().at(field).asDouble())
        .isPositive()
        .isCloseTo(whole.json().at(field).asDouble(), within(1e-9));
  }

  private static CliRun study(String data, Path dir, String arguments) {
    return CliRun.of("study", data, "--out", dir, "--json", List.of(arguments.split(" ")))
        .endsWith(0);
  }
}
