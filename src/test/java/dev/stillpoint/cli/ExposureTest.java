package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An exposure multiplies the prediction. */
class ExposureTest {
  @TempDir Path temp;

  @Test
  void itNeedsTheLogLink() throws IOException {
    assertThat(InputCase.copy("exposure-without-log", temp).run(0).endsWith(2).err())
        .contains("--exposure needs a loss with the log link");
  }

  @Test
  void rowsWithoutExposureOrEventsAddNothingAndArePredictedZero() throws IOException {
    InputCase rows = InputCase.copy("zero-exposure", temp);
    rows.run(0, "--l2", "1/n").endsWith(0);
    rows.run(1, "--l2", "1/n").endsWith(0);
    rows.run(2).endsWith(0);
    rows.assertCoefficients("all", "value", rows.right("coefficients"));
    assertThat(rows.coefficients("all", "value")).isEqualTo(rows.coefficients("run", "value"));
    List<Boolean> unexposed =
        rows.table("all.csv").stream().map(row -> isZero(row.get("years"))).toList();
    assertThat(rows.table("scores.csv").stream().map(row -> isZero(row.get("prediction"))))
        .contains(true)
        .isEqualTo(unexposed);

    Path model = rows.folder().resolve("run");
    assertThat(Model.load(model).scorer().score(Map.of("speed", 1, "years", 0)).score()).isZero();
    assertThat(
            CliRun.of("evaluate", rows.folder().resolve("all.csv"), "--model", model)
                .endsWith(0)
                .out())
        .isEqualTo(
            CliRun.of("evaluate", rows.folder().resolve("positive.csv"), "--model", model).out());
  }

  @Test
  void eventsWithoutExposureAreRefused() throws IOException {
    Path rows = Policies.write(temp, "x,years,label\n1,1,2\n2,0,1\n0,2,1\n");
    assertThat(Policies.train(temp, rows, 2, "--loss poisson --exposure years").run().err())
        .contains("line 3", "the exposure is 0");
  }

  private static boolean isZero(String cell) {
    return Double.parseDouble(cell) == 0;
  }
}
