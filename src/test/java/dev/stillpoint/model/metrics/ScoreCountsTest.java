package dev.stillpoint.model.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.model.metrics.ScoreCounts.Areas;
import dev.stillpoint.model.metrics.ScoreCounts.Totals;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScoreCountsTest {
  private static final int ROWS = 200;
  private final SplittableRandom random = new SplittableRandom(1);

  /** Few distinct values, so that many scores tie. */
  private final double[] scores = random.ints(ROWS, -10, 10).asDoubleStream().toArray();

  private final double[] positives = random.doubles(ROWS).toArray();
  private final double[] negatives = random.doubles(ROWS).toArray();
  private final ScoreCounts counts = ScoreCounts.of(scores, positives, negatives);

  @Test
  void theAreasMatchALoopOverAllPairs() {
    double ordered = 0;
    double pairs = 0;
    double precisions = 0;
    double weight = 0;
    for (int i = 0; i < ROWS; i++) {
      double hits = 0;
      double flagged = 0;
      for (int j = 0; j < ROWS; j++) {
        ordered += positives[i] * negatives[j] * (Math.signum(scores[i] - scores[j]) + 1) / 2;
        pairs += positives[i] * negatives[j];
        hits += scores[j] >= scores[i] ? positives[j] : 0;
        flagged += scores[j] >= scores[i] ? positives[j] + negatives[j] : 0;
      }
      precisions += positives[i] * hits / flagged;
      weight += positives[i];
    }
    Areas areas = counts.areas(Totals.ZERO);
    assertThat(areas.auc(counts.totals())).isCloseTo(ordered / pairs, within(1e-12));
    assertThat(areas.averagePrecision(counts.totals()))
        .isCloseTo(precisions / weight, within(1e-12));
  }

  @Test
  void rangesOfScoresAddUpToTheWhole() {
    ScoreCounts low = counts.slice(0, 7);
    ScoreCounts high = counts.slice(7, counts.size());
    Areas parts = high.areas(Totals.ZERO).plus(low.areas(high.totals()));
    Areas whole = ScoreCounts.merge(List.of(high, low)).areas(Totals.ZERO);
    assertThat(parts.orderedPairs()).isCloseTo(whole.orderedPairs(), within(1e-9));
    assertThat(parts.precisions()).isCloseTo(whole.precisions(), within(1e-9));
  }

  @Test
  void bothZerosAreOneScore() {
    ScoreCounts tie =
        ScoreCounts.of(new double[] {0.0, -0.0}, new double[] {1, 0}, new double[] {0, 1});
    assertThat(tie.areas(Totals.ZERO).auc(tie.totals())).isEqualTo(0.5);
  }

  @Test
  void scoresThatDifferInTheirLastBitsKeepTheirOrder() {
    double[] close =
        Arrays.stream(scores).map(score -> score + random.nextInt(500) * Math.ulp(score)).toArray();
    ScoreCounts sorted = ScoreCounts.of(close, positives, negatives);
    assertThat(IntStream.range(0, sorted.size()).mapToDouble(sorted::score).toArray())
        .containsExactly(Arrays.stream(close).sorted().distinct().toArray());
  }
}
