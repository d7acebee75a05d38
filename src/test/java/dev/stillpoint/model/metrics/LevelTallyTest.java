package dev.stillpoint.model.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LevelTallyTest {
  /** A row of one entry. */
  private record Entry(int feature, double value, double exposure) {}

  private static List<Level> levels(ColumnMapping column, List<Entry> rows, int parts) {
    return levels(FeatureMapping.table(List.of(column), 0), rows, parts);
  }

  private static List<Level> levels(FeatureMapping mapping, List<Entry> rows, int parts) {
    Architecture shape = Architecture.linear(Losses.POISSON, mapping.size(), 1, false);
    Model model = new Model(shape, new double[shape.size()], mapping, Labels.numeric(), Map.of());
    List<LevelTally> tallies = Stream.generate(() -> new LevelTally(model)).limit(parts).toList();
    for (int i = 0; i < rows.size(); i++) {
      Entry row = rows.get(i);
      var entries =
          new SparseRows(new int[] {0, 1}, new int[] {row.feature}, new double[] {row.value});
      tallies.get(i * parts / rows.size()).add(entries, 0, 0, 2, 1, row.exposure);
    }
    tallies.stream().skip(1).forEach(tallies.get(0)::merge);
    return tallies.get(0).levels(mapping);
  }

  @Test
  void skewedNumbersFallIntoEvenRangesHoweverTheRowsAreSplit() {
    Random random = new Random(1);
    List<Entry> rows = new ArrayList<>(List.of(new Entry(0, 1e15, 1)));
    for (int i = 0; i < 20_000; i++) {
      rows.add(new Entry(0, Math.rint(1000 * Math.exp(3 * random.nextGaussian())) - 30.5, 1));
    }
    ColumnMapping column = ColumnMapping.number("x", 0);
    List<Level> whole = levels(column, rows, 1);
    assertThat(whole).hasSize(10);
    for (Level level : whole) {
      String[] ends = level.name().split("<=x<=", -1);
      double low = Double.parseDouble(ends[0]);
      double high = Double.parseDouble(ends[1]);
      assertThat(level.rows())
          .isEqualTo(rows.stream().filter(row -> row.value >= low && row.value <= high).count())
          .isBetween(1600L, 2400L);
    }
    rows.sort((a, b) -> Double.compare(a.value, b.value));
    assertThat(levels(column, rows, 90)).isEqualTo(whole);
    Collections.shuffle(rows, random);
    assertThat(levels(column, rows, 7)).isEqualTo(whole);
  }

  @Test
  void aCrossHasThePairsThatHaveFeatures() {
    var columns =
        List.of(
            ColumnMapping.categorical("a", List.of("p", "q")).onlyInCrosses(),
            ColumnMapping.bins("b", List.of(5.0), false).onlyInCrosses());
    FeatureMapping mapping =
        FeatureMapping.table(columns, List.of(new Cross(0, 1, false, List.of(1L, 2L))), 0);
    List<Entry> rows = List.of(new Entry(0, 1, 3), new Entry(1, 1, 4), new Entry(0, 1, 5));
    assertThat(levels(mapping, rows, 2))
        .extracting(Level::column, Level::name, Level::exposure)
        .containsExactly(tuple("a:b", "a=p:b>5", 8.0), tuple("a:b", "a=q:b<=5", 4.0));
  }

  @Test
  void ofVeryManyValuesThoseOfLeastExposureArePooled() {
    List<String> values = IntStream.range(0, 5100).mapToObj(v -> "v" + v).toList();
    List<Entry> rows = IntStream.range(0, 5100).mapToObj(v -> new Entry(v, 1, v + 1)).toList();
    List<Level> levels = levels(ColumnMapping.categorical("id", values), rows, 3);
    assertThat(levels).hasSize(5001);
    assertThat(levels.get(0).name()).isEqualTo("id=v100");
    assertThat(levels.get(5000)).isEqualTo(new Level("id", "id=(others)", 100, 5050, 200, 100, 10));
  }
}
