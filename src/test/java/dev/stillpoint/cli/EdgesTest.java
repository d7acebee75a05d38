package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.cli.Policies.Trained;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bins with a user's own edges, and which level is the base. */
class EdgesTest {
  /** The young have the most rows, and the middle range the most years. */
  private static final String ROWS =
      """
      age,zone,years,label
      18,a,0.5,1
      20,a,0.5,0
      22,a,0.5,2
      25,a,0.5,1
      26,b,4,1
      60,b,4,1
      61,b,1,1
      """;

  private static final String COUNTS = "--loss poisson --exposure years --standard-errors model ";

  @TempDir Path folder;

  private Trained train(int status, String options) throws IOException {
    return Policies.train(folder, Policies.write(folder, ROWS), status, COUNTS + options);
  }

  /** With one column, a range's rate is its claims over its years: 2, 1/4 and 1. */
  @Test
  void rangesEndAtTheirEdgesAndTheBaseHasTheMostExposure() throws IOException {
    Trained fit = train(0, "--features age --edges age=25,60");
    assertThat(fit.table().keySet()).containsExactly("age<=25", "age>60", "(intercept)");
    assertThat(Math.exp(fit.table().get("(intercept)")[0])).isCloseTo(0.25, within(1e-9));
    assertThat(Math.exp(fit.table().get("age<=25")[0])).isCloseTo(8, within(1e-8));
    assertThat(Math.exp(fit.table().get("age>60")[0])).isCloseTo(4, within(1e-8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--features zone | zone=b",
        "--features age --bins age:2 | age>25",
        "--features age --edges age=25,60 --reference age=70 | age>60",
        "--features age --edges age=25,60 --partitions 3 | 25<age<=60"
      })
  void theBaseIsTheLargestUnlessAnotherIsChosen(String options, String base) throws IOException {
    assertThat(train(0, options).summary().path("references"))
        .extracting(JsonNode::asText)
        .containsExactly(base);
  }

  @Test
  void anEmptyRangeIsNamed() throws IOException {
    assertThat(train(0, "--features age --edges age=17,25").run().err())
        .contains("No row falls in 'age<=17'");
  }

  @Test
  void datesTakeEdgesThatAreDates() throws IOException {
    Path data =
        Policies.write(
            folder, "day,label\n2021-01-01,1\n2021-01-31,3\n2021-01-31,2\n2021-02-01,9\n");
    Trained fit = Policies.train(folder, data, 0, "--loss squared --l2 0 --edges day=2021-01-31");
    assertThat(fit.table().get("(intercept)")[0]).isCloseTo(2, within(1e-3));
  }

  @Test
  void aPriorBringsItsEdgesAndRefusesOthers() throws IOException {
    Path data = Policies.write(folder, ROWS);
    String loss = "--loss poisson --exposure years";
    Trained first = Policies.train(folder, data, 0, loss + " --l2 0.1 --edges age=25,60");
    String prior = loss + " --prior " + first.folder();
    assertThat(Policies.train(folder, data, 0, prior).table()).containsKey("25<age<=60");
    assertThat(Policies.train(folder, data, 2, prior + " --edges age=30").run().err())
        .contains("--edges age=30.0 conflicts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--edges 25,60 | takes COLUMN=A,B,C",
        "--edges age=60,25 | must ascend",
        "--edges age=1,000,2,000 | A comma always ends an edge",
        "--edges age=25,inf | 'inf' is not an edge",
        "--edges age=25 --edges age=30 | two ways",
        "--edges age=25 --bins age:3 | is in --bins",
        "--edges zone=1 | line 2",
        "--edges age=25 --reference age=young | Give a number in the range"
      })
  void aMistakeIsNamed(String options, String message) throws IOException {
    assertThat(train(2, options).run().err()).contains(message);
  }
}
