package dev.stillpoint.stats.stationarity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RankTest {
  private static final int STUDIES = 2000;
  private static final int REPLICAS = 32;
  private static final int STEPS = 10;
  private static final List<List<Integer>> TWO = List.of(List.of(0), List.of(1));

  /** |grad f| on the two-point problem, where the bits of a number are the rows drawn. */
  private static double norm(double stepSize, int rows) {
    double x = 1;
    for (int t = 0; t < STEPS; t++) {
      x -= stepSize * (x - (2 * (rows >> t & 1) - 1));
    }
    return Math.abs(x);
  }

  private static double[] scores(double stepSize, long seed) {
    return new SplittableRandom(seed)
        .ints(REPLICAS, 0, 1 << STEPS)
        .mapToDouble(rows -> norm(stepSize, rows))
        .toArray();
  }

  @ParameterizedTest
  @CsvSource({"0.2, 0.4", "0.1, 0.15", "0.3, 0.8"})
  void pairedLimitsCoverTheExactDifference(double first, double second) {
    double exact =
        IntStream.range(0, 1 << STEPS)
            .mapToDouble(rows -> norm(first, rows) - norm(second, rows))
            .average()
            .orElseThrow();
    long covered =
        IntStream.range(0, STUDIES)
            .mapToObj(
                seed -> Rank.Difference.of(scores(first, seed), scores(second, seed), 0, 0.05, 0))
            .filter(found -> found.low() <= exact && exact <= found.high())
            .count();
    assertThat((double) covered / STUDIES).isBetween(0.93, 0.98);
  }

  /** With streams of their own, as when the samplers differ. */
  @ParameterizedTest
  @CsvSource({"2, 1", "5, 1", "2, 4"})
  void copiesOfOneMethodAreRarelyCalledDifferent(int copies, int grid) {
    List<List<Integer>> families =
        IntStream.range(0, copies)
            .mapToObj(copy -> IntStream.range(copy * grid, copy * grid + grid).boxed().toList())
            .toList();
    long called =
        IntStream.range(0, STUDIES)
            .filter(
                seed ->
                    rank(
                            IntStream.range(0, copies * grid)
                                .mapToObj(run -> scores(0.3, 100L * seed + run))
                                .toList(),
                            families)
                        .stream()
                        .skip(1)
                        .anyMatch(place -> place.behindFirst().shown()))
            .count();
    assertThat((double) called / STUDIES).isBetween(0.005, 0.07);
  }

  @Test
  void aStepSizeIsChosenOnOtherReplicasThanThoseThatScoreIt() {
    List<double[]> scores =
        List.of(
            new double[] {1, 1, 8, 10},
            new double[] {2, 2, 2, 2},
            new double[] {Double.NaN, 0, 0, 0},
            new double[] {5, 5, 5, 5});
    assertThat(rank(scores, List.of(List.of(2, 0, 1), List.of(3))))
        .extracting(place -> place.score().mean())
        .containsExactly(5.0, 9.0);
    assertThat(rank(List.of(scores.get(2), scores.get(3)), TWO))
        .extracting(Rank::run)
        .containsExactly(1, 0);
    assertThat(rank(List.of(scores.get(0), scores.get(0)), TWO).get(1).behindFirst().shown())
        .isFalse();
  }

  private static List<Rank> rank(List<double[]> scores, List<List<Integer>> families) {
    return Rank.rank(scores, run -> 0, families, run -> false, 0);
  }
}
