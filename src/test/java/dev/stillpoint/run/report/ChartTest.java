package dev.stillpoint.run.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.run.folder.Json;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChartTest {
  @Test
  void aMillionRowsStaySmallAndKeepTheirEndsAndSpikes() throws IOException {
    double[] x = IntStream.range(0, 1_000_000).asDoubleStream().toArray();
    double[] y = new SplittableRandom(0).doubles(x.length, 1, 2).toArray();
    y[123_457] = 50;
    y[876_543] = 0.01;
    String json = new Chart("", "", "").line("y", x, y).json();
    assertThat(json.length()).isLessThan(15_000);
    assertThat(Json.parse(json.getBytes(UTF_8)).at("/series/0/x"))
        .extracting(JsonNode::asInt)
        .isSorted()
        .startsWith(0, 1, 2)
        .contains(123_457, 876_543)
        .endsWith(999_999);
  }

  @Test
  void whatALogarithmicAxisCannotShowIsLeftOut() {
    double[] x = {0, 1, 2, 3};
    double[] y = {0, -1, Double.NaN, Double.POSITIVE_INFINITY};
    assertThat(new Chart("", "", "").line("y", x, y).level("bound", 3, 1).isEmpty()).isTrue();
    assertThat(new Chart("", "", "").linear().line("y", x, y).json()).contains("\"y\":[0.0,-1.0]");
  }
}
