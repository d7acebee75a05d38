package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.TestSpark;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The release with format 1 wrote these models, which take dates as text, and their predictions.
 */
class FormatOneModelsTest {
  private static final Path STORED = Path.of("src/test/resources/models/version-1-dates");

  @ParameterizedTest
  @ValueSource(strings = {"listed", "hashed"})
  void theyScoreTextAndTypedDatesBitForBit(String model, @TempDir Path folder) {
    Path text = STORED.resolve("rows.csv");
    Path typed = folder.resolve("typed");
    TestSpark.session()
        .read()
        .option("header", true)
        .schema("a double, plan string, day date, at timestamp, label int")
        .csv(text.toString())
        .write()
        .parquet(typed.toString());
    for (Path data : new Path[] {text, typed}) {
      Path out = folder.resolve(data.getFileName() + "-predictions.csv");
      CliRun.of("predict", data, "--model", STORED.resolve(model), "--out", out).endsWith(0);
      assertThat(out).hasSameTextualContentAs(STORED.resolve(model + ".csv"));
    }
  }
}
