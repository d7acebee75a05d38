package dev.stillpoint.run.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.cli.CliRun;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Unfinished runs that the first release wrote, with the step that they had reached, and the
 * objective at which it ended them.
 */
class FormatOneTest {
  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource({
    "sampled, fourfold, --gap=1e-10, 24, 0.4165495150954085",
    "pairs, examples/quickstart.libsvm, --gap=1e-12 --l2=1e-5, 5, 0.4141596400189377",
    "named-svrg, examples/quickstart.libsvm, --method=svrg --gap=1e-12, 2, 0.42342493015373395",
    "hinge, examples/quickstart.libsvm, --loss=hinge, 8, 0.470827564201081",
    "lasso, examples/quickstart.libsvm, --l1=0.01 --gap=1e-10, 8, 0.527889135675241",
    "projected, examples/quickstart.libsvm, --method=sgd --project=l2-ball:1 --steps=100 --iterate=best, 56, 0.5543196514965478",
    "network, examples/xor.libsvm, --hidden=3 --steps=200, 76, 0.10448483901132974",
    "descent, examples/quickstart.libsvm, --batch-size=all --schedule=backtracking --steps=20 --measure-every=1, 8, 0.42343072515835833",
    "unscaled, src/test/resources/inputs/tables/unscaled.csv, --method=sgd --steps=300, 199, 0.6888133235761338",
    "normalised, src/test/resources/inputs/tables/normalised-weights.csv, --weight=w --standardize=true --gap=1e-13, 2, 0.6750215863561708",
    "huber, src/test/resources/inputs/tables/large-amounts.csv, --loss=huber:1.35, 2, 2566.8368742820066"
  })
  @Tag("slow")
  void resumesUnderItsOwnDefaultsAndLosesNoStep(
      String name, String data, String arguments, int from, double objective) throws IOException {
    Path dir = temp.resolve("run");
    FileUtils.copyDirectory(
        new File("src/test/resources/checkpoints/format-1", name), dir.toFile());
    // Batches are sampled only from over a thousand rows.
    Path rows =
        data.equals("fourfold")
            ? Files.writeString(
                temp.resolve("rows.libsvm"),
                Files.readString(Path.of("examples/quickstart.libsvm")).repeat(4))
            : Path.of(data);

    CliRun resumed =
        CliRun.of("train", rows, "--out", dir, "--json", List.of(arguments.split(" "))).endsWith(0);

    JsonNode summary = resumed.json();
    assertThat(resumed.err()).contains("from step " + from + ".");
    assertThat(summary.get("objective").asDouble() / objective)
        .isCloseTo(1, within(Math.max(1e-9, summary.at("/options/gap").asDouble())));
    assertThat(summary.get("steps").asInt()).isGreaterThan(from);
    assertThat(Files.readAllLines(dir.resolve("trace.csv")).get(1)).startsWith("0,");
  }
}
