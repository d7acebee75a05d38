package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A LIBSVM file that counts from another index than the model is refused, wherever it is given. */
class FirstIndexTest {
  @TempDir static Path folder;
  private static InputCase files;

  @BeforeAll
  static void train() throws IOException {
    files = InputCase.copy("zero-based-later", folder);
    files.run(0).endsWith(0);
    CliRun.of("train", path("later.libsvm"), "--out", path("from-zero"), "--l2", "1/n").endsWith(0);
  }

  private static Path path(String name) {
    return files.folder().resolve(name);
  }

  private static Path write(String rows) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "rows", ".libsvm"), rows);
  }

  private static void assertRefused(Path data, String training, String model, String cause) {
    for (CliRun run :
        List.of(
            CliRun.of("evaluate", data, "--model", path(model)),
            CliRun.of("predict", data, "--model", path(model), "--out", path("scores.csv")),
            CliRun.of("train", path(training), "--validation", data, "--out", path("refused")))) {
      assertThat(run.endsWith(2).err()).contains(data.toString(), cause);
    }
  }

  @Test
  void indexZeroIsRefusedUnderAModelFromOne() throws IOException {
    assertThat(files.run(1).endsWith(2).err()).contains("line 1", "Add 1 to every index");
    Path sparse = write("1 1:1 3:2\n0 2:1\n1 0:1 2:1\n");
    assertRefused(sparse, "train.libsvm", "run", "line 3: the row has index 0");

    Scorer scorer = Model.load(path("run")).scorer();
    assertThatThrownBy(() -> scorer.score(new int[] {0, 2}, new double[] {1, 1}))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("index 0");
  }

  @Test
  void indicesThatEndOneTooHighAreRefusedUnderAModelFromZero() throws IOException {
    String cause = "from 1 to 4, but the model's go from 0 to 3";
    assertRefused(path("train.libsvm"), "later.libsvm", "from-zero", cause);
    assertRefused(write("1 2:1\n0 4:1\n"), "later.libsvm", "from-zero", cause);
  }

  @Test
  void aPriorMustCountAlike() {
    for (String[] pair : new String[][] {{"later.libsvm", "run"}, {"train.libsvm", "from-zero"}}) {
      CliRun run =
          CliRun.of("train", path(pair[0]), "--prior", path(pair[1]), "--out", path("refused"));
      assertThat(run.endsWith(2).err()).contains("every feature would be misread");
    }
  }

  @Test
  void sparseRowsAndNewFeaturesAreStillScored() throws IOException {
    CliRun same =
        CliRun.of("evaluate", path("later.libsvm"), "--model", path("from-zero"), "--json");
    assertThat(same.endsWith(0).json().get("logLoss").asDouble())
        .isCloseTo(files.right("or logLoss").asDouble(), within(1e-4));
    for (String rows : List.of("1 1:1\n0 3:1\n", "1 0:0 1:1\n0 4:1\n", "1 1:1\n0 9:1\n")) {
      CliRun.of("evaluate", write(rows), "--model", path("from-zero")).endsWith(0);
    }
  }
}
