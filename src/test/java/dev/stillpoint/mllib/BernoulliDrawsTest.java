package dev.stillpoint.mllib;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.Hash;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BernoulliDrawsTest {
  @ParameterizedTest
  @ValueSource(doubles = {0.003, 0.1, 0.5, 0.97})
  void rowsAreTakenIndependentlyWithTheSameChance(double p) {
    int rows = 400;
    int steps = 20_000;
    int[] taken = new int[rows];
    double[] sizes = new double[steps];
    for (int step = 0; step < steps; step++) {
      List<Long> batch = draw(p, Hash.at(7, step), 0, rows);
      batch.forEach(row -> taken[row.intValue()]++);
      sizes[step] = batch.size();
    }
    for (int count : taken) {
      assertThat((double) count).isCloseTo(steps * p, within(5 * Math.sqrt(steps * p * (1 - p))));
    }
    assertThat(StatUtils.variance(sizes) / (rows * p * (1 - p))).isCloseTo(1, within(0.06));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.003, 0.1, 0.97})
  void cutsBetweenShardsChangeNoBatch(double p) {
    int[] cuts = {0, 1, 1, 160, 161, 3333, 20_000};
    for (int key = 0; key < 20; key++) {
      List<Long> joined = new ArrayList<>();
      for (int shard = 1; shard < cuts.length; shard++) {
        joined.addAll(draw(p, key, cuts[shard - 1], cuts[shard] - cuts[shard - 1]));
      }
      assertThat(joined)
          .isNotEmpty()
          .isSorted()
          .doesNotHaveDuplicates()
          .isEqualTo(draw(p, key, 0, 20_000));
    }
  }

  /** A walk from row 0 would take days. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aShardDoesNotPayForTheRowsBeforeIt() {
    assertThat(draw(0.1, 1, 1L << 50, 10_000)).hasSizeBetween(850, 1150);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, Double.MIN_VALUE, 1e-300, 1e-18})
  void aVanishingFractionTakesNothing(double p) {
    assertThat(draw(p, 1, 1000, 1_000_000)).isEmpty();
  }

  private static List<Long> draw(double fraction, long key, long firstRow, int rows) {
    Batch batch = new BernoulliDraws(fraction).draw(key, firstRow, rows);
    return IntStream.range(0, batch.count()).mapToObj(i -> firstRow + batch.row(i)).toList();
  }
}
