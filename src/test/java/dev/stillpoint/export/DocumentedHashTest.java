package dev.stillpoint.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.RowFeatures;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The manual's test values, against its formulas in whole numbers and against a model. */
class DocumentedHashTest {
  private static final int BITS = 18;
  private static final BigInteger G = new BigInteger("9E3779B97F4A7C15", 16);

  private static List<MatchResult> rows(String cells) throws IOException {
    String manual = Files.readString(Path.of("docs/export.md"));
    return Pattern.compile("(?m)^\\| " + cells + " \\|$").matcher(manual).results().toList();
  }

  private static BigInteger crc(String name) {
    int state = -1;
    for (byte next : name.getBytes(UTF_8)) {
      state ^= next & 0xFF;
      for (int bit = 0; bit < 8; bit++) {
        state = (state & 1) == 0 ? state >>> 1 : (state >>> 1) ^ 0xEDB88320;
      }
    }
    return BigInteger.valueOf(Integer.toUnsignedLong(~state));
  }

  private static BigInteger timesG(BigInteger number) {
    return number.multiply(G).mod(BigInteger.TWO.pow(64));
  }

  private static int bucket(BigInteger hash) {
    return timesG(hash).shiftRight(64 - BITS).intValueExact();
  }

  /** The last bucket that a model gives a row of these cells, each as column=value or column. */
  private static int inModel(String... cells) {
    List<ColumnMapping> columns = new ArrayList<>();
    for (String cell : cells) {
      columns.add(
          cell.contains("=")
              ? ColumnMapping.hashed(cell.split("=", -1)[0])
              : ColumnMapping.number(cell, 0));
    }
    List<Cross> crosses = cells.length == 2 ? List.of(new Cross(0, 1, true, List.of())) : List.of();
    FeatureIndex index = new FeatureIndex(FeatureMapping.table(columns, crosses, BITS));
    List<Integer> features = new ArrayList<>();
    RowFeatures row = new RowFeatures(index, (feature, value) -> features.add(feature));
    for (int c = 0; c < cells.length; c++) {
      if (columns.get(c).readsNumbers()) {
        row.number(c, 1);
      } else {
        row.text(c, index.encoder(c).key(cells[c].split("=", -1)[1]), null);
      }
    }
    row.endRow();
    return features.get(features.size() - 1) - index.mapping().firstBucket();
  }

  @Test
  void ofValues() throws IOException {
    assertThat(rows("`(.+)` \\| `(.+)` \\| `(.+)` \\| (\\d+) \\| (\\d+)"))
        .hasSize(5)
        .allSatisfy(
            row -> {
              assertThat(crc(row.group(3))).isEqualTo(row.group(4));
              assertThat(Integer.parseInt(row.group(5)))
                  .isEqualTo(bucket(crc(row.group(3))))
                  .isEqualTo(inModel(row.group(1) + "=" + row.group(2)));
            });
  }

  @Test
  void ofPairs() throws IOException {
    assertThat(rows("`([^`]+)` \\| `([^`]+)` \\| (\\d+)"))
        .hasSize(2)
        .allSatisfy(
            row -> {
              BigInteger mixed = timesG(crc(row.group(1)).shiftLeft(32).add(crc(row.group(2))));
              assertThat(Integer.parseInt(row.group(3)))
                  .isEqualTo(bucket(mixed.xor(mixed.shiftRight(32))))
                  .isEqualTo(inModel(row.group(1), row.group(2)));
            });
  }
}
