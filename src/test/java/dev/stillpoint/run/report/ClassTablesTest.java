package dev.stillpoint.run.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.metrics.ClassScore;
import dev.stillpoint.model.metrics.Confusion;
import dev.stillpoint.model.metrics.Tally;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClassTablesTest {
  /** Feature c predicts class c. */
  private static Model model(int classes) {
    Architecture shape = Architecture.linear(Losses.SOFTMAX, classes, classes, false);
    double[] weights = new double[shape.size()];
    IntStream.range(0, classes).forEach(c -> weights[c * classes + c] = 1);
    List<String> names = IntStream.range(0, classes).mapToObj(c -> "c" + c).toList();
    Labels labels = new Labels(Labels.Kind.MULTICLASS, null, names);
    return new Model(shape, weights, FeatureMapping.vector(classes), labels, Map.of());
  }

  /** Each row is its class, the predicted one, and a weight. */
  private static QualitySummary quality(Model model, int[]... rows) {
    Tally tally = new Tally(model);
    Scorer scorer = model.scorer();
    for (int[] row : rows) {
      tally.add(scorer.score(new int[] {row[1]}, new double[] {1}), row[0], row[2], 0);
    }
    return QualitySummary.of(tally.quality());
  }

  /** c2 is never predicted, c3 is only predicted, and c4 is neither. */
  @Test
  void scoresWorkedByHand() {
    QualitySummary found =
        quality(model(5), new int[][] {{0, 0, 6}, {0, 1, 2}, {1, 1, 3}, {1, 3, 1}, {2, 0, 4}});
    assertThat(found.perClass())
        .containsExactly(
            new ClassScore("c0", 8, 10, 0.6, 0.75, 2 / 3.0),
            new ClassScore("c1", 4, 5, 0.6, 0.75, 2 / 3.0),
            new ClassScore("c2", 4, 0, Double.NaN, 0, 0),
            new ClassScore("c3", 0, 1, 0, Double.NaN, 0));
    assertThat(found.macroF1()).isEqualTo(1 / 3.0);
    assertThat(found.confusions())
        .containsExactly(
            new Confusion("c2", "c0", 4, 1),
            new Confusion("c0", "c1", 2, 0.25),
            new Confusion("c1", "c3", 1, 0.25));
  }

  private static List<String> lines(int classes) {
    Model model = model(classes);
    int[][] rows =
        IntStream.range(0, 2 * classes)
            .mapToObj(r -> new int[] {r / 2, (r / 2 + r % 2) % classes, r % 2 == 0 ? 9 : r})
            .toArray(int[][]::new);
    return quality(model, rows).inWords(model).lines().toList();
  }

  @Test
  void theTerminalListsEachOf77ClassesAndTheWeakestOf1000() {
    assertThat(lines(77))
        .allMatch(line -> line.length() <= 100)
        .anyMatch(line -> line.matches(" +c76 → c0 +153 +94.4%"))
        .filteredOn(line -> line.matches(" +c\\d+( +[\\d.]+){4}"))
        .hasSize(77);
    assertThat(lines(1000))
        .hasSizeLessThan(60)
        .contains("25 of the 1,000 classes. The JSON has all.");
  }
}
