package dev.stillpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CsvOutputTest {
  private static String line(@Nullable Object... cells) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (CsvOutput csv = new CsvOutput(bytes)) {
      csv.row(cells);
    }
    return bytes.toString(UTF_8);
  }

  @Test
  void formulasStayText() throws IOException {
    assertThat(line("=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "a=b"))
        .isEqualTo("'=1+1,'+A1,'-2+3,'@SUM(A1),' =1,\"'\t=1\",a=b\n");
  }

  @Test
  void numbersAreNeverEscaped() throws IOException {
    assertThat(line("-1", "+1", "-2.5e-3", "-", -1, -0.5, "-1,5"))
        .isEqualTo("-1,+1,-2.5e-3,-,-1,-0.5,\"-1,5\"\n");
  }

  @Test
  void separatorsAndQuotesAreQuotedAndNothingIsTrimmed() throws IOException {
    assertThat(line("a,b", "say \"hi\"", "x\ny", "x\r\ny", "a;=1", " é ", null, Double.NaN))
        .isEqualTo("\"a,b\",\"say \"\"hi\"\"\",\"x\ny\",\"x\r\ny\",\"a;=1\", é ,,\n");
  }

  @Test
  void doublesReadBackExactly() throws IOException {
    double[] values = new Random(1).doubles(2000).map(u -> Math.exp(1400 * u - 700)).toArray();
    Object[] cells = Arrays.stream(values).boxed().toArray();
    assertThat(line(cells).strip().split(",", -1))
        .extracting(Double::parseDouble)
        .containsExactly(Arrays.stream(values).boxed().toArray(Double[]::new));
  }

  @Test
  void aFullDiskIsAnIoException() {
    CsvOutput csv =
        new CsvOutput(
            new OutputStream() {
              @Override
              public void write(int b) throws IOException {
                throw new IOException("No space left on device");
              }
            });
    assertThatThrownBy(() -> csv.row(Collections.nCopies(100_000, "cell")))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("No space");
  }
}
