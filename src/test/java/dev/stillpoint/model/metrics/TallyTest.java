package dev.stillpoint.model.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Of a model whose output is its one feature, against figures that can be worked out by hand. */
class TallyTest {
  /** Each row is an output, a label and a weight, and has a tally of its own until they merge. */
  private static Quality quality(Loss loss, Labels labels, double[]... rows) {
    Architecture shape = Architecture.linear(loss, 1, 1, false);
    Model model = new Model(shape, new double[] {1}, FeatureMapping.vector(1), labels, Map.of());
    Tally all = new Tally(model);
    for (double[] row : rows) {
      Tally one = new Tally(model);
      if (loss.isRegression()) {
        one.addNumber(row[0], row[1], row[2], 0);
      } else {
        one.add(model.scorer().score(new int[] {0}, new double[] {row[0]}), row[1], row[2], 0);
      }
      all.merge(one);
    }
    return all.quality();
  }

  @Test
  void aRegressionIsComparedWithTheWeightedMean() {
    Quality found =
        quality(Losses.SQUARED, Labels.numeric(), new double[][] {{1, 0, 3}, {2, 4, 1}, {9, 0, 0}});
    assertThat(found.metrics().rmse()).isCloseTo(Math.sqrt(7.0 / 4), within(1e-14));
    assertThat(found.metrics().mae()).isCloseTo(5.0 / 4, within(1e-14));
    assertThat(found.metrics().r2()).isCloseTo(1 - 7.0 / 12, within(1e-14));
    assertThat(found.constant().rmse()).isCloseTo(Math.sqrt(3), within(1e-14));
    assertThat(found.metrics().accuracy()).isNull();
  }

  @Test
  void poissonsDevianceHasItsClosedForm() {
    Quality found =
        quality(Losses.POISSON, Labels.numeric(), new double[][] {{0, 0, 1}, {Math.log(2), 4, 1}});
    assertThat(found.metrics().deviance()).isCloseTo(4 * Math.log(2) - 1, within(1e-13));
    assertThat(found.constant().deviance()).isCloseTo(4 * Math.log(2), within(1e-13));
  }

  @Test
  void aClassifierIsComparedWithTheSharesOfTheClasses() {
    Labels labels = new Labels(Labels.Kind.BINARY, null, List.of("no", "yes"));
    double odds = Math.log(3);
    Quality found =
        quality(
            Losses.LOGISTIC, labels, new double[][] {{odds, 1, 2}, {odds, -1, 1}, {-odds, 1, 1}});
    assertThat(found.metrics().logLoss()).isCloseTo(-Math.log(0.75 * 0.25) / 2, within(1e-14));
    assertThat(found.metrics().accuracy()).isEqualTo(0.5);
    assertThat(found.metrics().confusion())
        .isEqualTo(Map.of("no", Map.of("yes", 1L), "yes", Map.of("no", 1L, "yes", 2L)));
    assertThat(found.constant().accuracy()).isEqualTo(0.75);
    assertThat(found.constant().logLoss())
        .isCloseTo(-0.75 * Math.log(0.75) - 0.25 * Math.log(0.25), within(1e-14));
    assertThat(found.thresholds().get(0.7)).isEqualTo(new ScoreCounts.Totals(2, 1));
    assertThat(found.thresholds().get(0.8)).isEqualTo(ScoreCounts.Totals.ZERO);
  }

  @Test
  void binsAreTheSameHoweverTheRowsAreSplit() {
    Bins whole = new Bins();
    Bins[] halves = {new Bins(), new Bins()};
    for (int i = 0; i < 1000; i++) {
      whole.add(i, 2 * i, 1);
      halves[i < 30 ? 0 : 1].add(i, 2 * i, 1);
    }
    halves[0].merge(halves[1]);
    assertThat(halves[0].width()).isEqualTo(32).isEqualTo(whole.width());
    assertThat(halves[0].byEdge().keySet()).isEqualTo(whole.byEdge().keySet());
    assertThat(halves[0].byEdge().get(0.0).y().mean()).isCloseTo(31, within(1e-12));
  }
}
