package dev.stillpoint.data.cells;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.model.features.Cells;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CellCoderTest {
  private static final int COLUMNS = 3;

  private static Object cell(Random random, int values) {
    int value = random.nextInt(values);
    return switch (random.nextInt(11)) {
      case 0 -> null;
      case 1 -> Long.MAX_VALUE - value;
      case 2 -> value / 7f;
      case 3 -> 1.0 / value;
      case 4 -> LocalDate.ofEpochDay(value);
      case 5 -> BigDecimal.valueOf(value, 2);
      case 6 -> "the same start, " + value + ", and the same end";
      case 7 ->
          value + List.of("", ".", "e", "e3", "e999", " ", "\0", ".50").get(random.nextInt(8));
      case 8 -> List.of("", "-", "+.5", "\u20031", "\u00e9", "x".repeat(2000)).get(value % 6);
      default -> Integer.toHexString(value);
    };
  }

  @Test
  void cellsComeBackWithTheirNumbersAndACodeStandsForOneCell() {
    Random random = new Random(1);
    int[] codes = new int[2000 * COLUMNS];
    CellCoder coder = new CellCoder(COLUMNS, codes);
    CellStore dictionary = new CellStore();
    Map<Integer, Integer> columnOfCode = new HashMap<>();
    for (int round = 0; round < 5; round++) {
      List<Object> cells = new ArrayList<>();
      for (int i = 0; i < codes.length; i++) {
        int column = i % COLUMNS;
        coder.expect(column == 0 ? 1 : 0);
        cells.add(column == 2 ? "id " + round + " " + i : cell(random, column == 0 ? 5 : 500));
        coder.cell(i, column, cells.get(i));
      }
      CellBatch batch = coder.batch(codes.length, new int[0], new long[0], null);
      dictionary.addAll(batch.added());
      for (int i = 0; i < codes.length; i++) {
        CellStore store = codes[i] < 0 ? batch.literals() : dictionary;
        int place = codes[i] < 0 ? ~codes[i] : codes[i];
        assertThat(store.get(place)).isEqualTo(cells.get(i));
        assertThat((Double) store.number(place)).isEqualTo((Double) Cells.number(cells.get(i)));
        if (codes[i] >= 0) {
          assertThat(columnOfCode.merge(codes[i], i % COLUMNS, (a, b) -> a)).isEqualTo(i % COLUMNS);
        }
      }
    }
    assertThat(columnOfCode.values()).filteredOn(c -> c == 0).hasSizeLessThan(100);
    assertThat(columnOfCode.values()).filteredOn(c -> c == 2).hasSizeLessThan(3000);
  }
}
