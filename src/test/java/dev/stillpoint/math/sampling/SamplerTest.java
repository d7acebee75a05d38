package dev.stillpoint.math.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SamplerTest {
  /** The four rows' gradients, whose mean is -2, and their smoothness constants. */
  private static final double[] G = {-1, -3, 0, -4};

  private static final double[] SCORES = {1, 1, 4, 4};

  private static BatchSource source(Sampler sampler, double[] scores, int from, int to) {
    if (sampler.scheme() != Sampling.IMPORTANCE) {
      return new UniformDraws(sampler, from, to - from);
    }
    double unit = ImportanceDraws.ticketScore(Arrays.stream(scores).max().orElse(0), scores.length);
    long[] all = ImportanceDraws.countTickets(scores, unit);
    long[] own = ImportanceDraws.countTickets(Arrays.copyOfRange(scores, from, to), unit);
    return new ImportanceDraws(sampler, own, from == 0 ? 0 : all[from - 1], all[all.length - 1]);
  }

  private static List<Integer> draw(BatchSource source, int stream, long step, int firstRow) {
    Batch batch = new Batch();
    source.draw(stream, step, batch);
    return IntStream.range(0, batch.count())
        .mapToObj(i -> firstRow + batch.row(i))
        .sorted()
        .toList();
  }

  /** Every batch of mean size 2 from the four rows, with its probability. */
  private static Map<List<Integer>, Double> law(Sampling scheme) {
    Map<List<Integer>, Double> law = new HashMap<>();
    for (int code = 0; code < 16; code++) {
      int bits = code;
      int a = Math.min(code / 4, code % 4);
      int b = Math.max(code / 4, code % 4);
      switch (scheme) {
        case WITH_REPLACEMENT -> law.merge(List.of(a, b), 1 / 16.0, Double::sum);
        case IMPORTANCE -> law.merge(List.of(a, b), SCORES[a] * SCORES[b] / 100, Double::sum);
        case WITHOUT_REPLACEMENT -> law.merge(List.of(a, b), a == b ? 0 : 1 / 12.0, Double::sum);
        default ->
            law.put(
                IntStream.range(0, 4).filter(i -> (bits >> i & 1) == 1).boxed().toList(), 1 / 16.0);
      }
    }
    law.values().removeIf(probability -> probability == 0);
    return law;
  }

  @ParameterizedTest
  @CsvSource({
    "WITH_REPLACEMENT, 21, 4",
    "IMPORTANCE, 51, 8",
    "WITHOUT_REPLACEMENT, 29, 6",
    "BERNOULLI, 45, 8"
  })
  void meanAndSecondMomentAreExact(Sampling scheme, double numerator, double denominator) {
    Sampler sampler = new Sampler(scheme, 4, 2, 0);
    BatchSource source = source(sampler, SCORES, 0, 4);
    double mean = 0;
    double secondMoment = 0;
    double estimate = 0;
    for (Map.Entry<List<Integer>, Double> batch : law(scheme).entrySet()) {
      double[] terms = batch.getKey().stream().mapToDouble(i -> source.weight(i) * G[i]).toArray();
      double g = Arrays.stream(terms).sum();
      double squares = Arrays.stream(terms).map(term -> term * term).sum();
      mean += batch.getValue() * g;
      secondMoment += batch.getValue() * g * g;
      estimate += batch.getValue() * (g * g - sampler.varianceEstimate(squares, g * g));
    }
    double ofRows =
        IntStream.range(0, 4).mapToDouble(i -> G[i] * G[i] * source.weight(i) / 2).sum();
    assertThat(mean).isCloseTo(-2, within(1e-12));
    assertThat(secondMoment).isCloseTo(numerator / denominator, within(1e-12));
    assertThat(4 + sampler.variance(ofRows, 4)).isCloseTo(secondMoment, within(1e-12));
    assertThat(estimate).isCloseTo(4, within(1e-12));
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void batchesFollowTheirLaw(Sampling scheme) {
    BatchSource source = source(new Sampler(scheme, 4, 2, 7), SCORES, 0, 4);
    Map<List<Integer>, Double> law = law(scheme);
    Map<List<Integer>, Long> counts = new HashMap<>();
    for (int draw = 0; draw < 50_000; draw++) {
      counts.merge(draw(source, draw % 5, draw / 5, 0), 1L, Long::sum);
    }
    assertThat(counts.keySet()).isEqualTo(law.keySet());
    double[] expected = law.values().stream().mapToDouble(Double::doubleValue).toArray();
    long[] observed = law.keySet().stream().mapToLong(counts::get).toArray();
    assertThat(new ChiSquareTest().chiSquareTest(expected, observed)).isGreaterThan(1e-3);
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void everyPartitioningDrawsTheSameBatch(Sampling scheme) {
    Sampler sampler = new Sampler(scheme, 1000, 90, 3);
    double[] scores = IntStream.range(0, 1000).mapToDouble(row -> row % 13).toArray();
    int[] cuts = {0, 1, 1, 400, 999, 1000};
    for (int step = 0; step < 50; step++) {
      List<Integer> joined = new ArrayList<>();
      for (int s = 0; s + 1 < cuts.length; s++) {
        joined.addAll(draw(source(sampler, scores, cuts[s], cuts[s + 1]), 0, step, cuts[s]));
      }
      assertThat(joined).isNotEmpty().isEqualTo(draw(source(sampler, scores, 0, 1000), 0, step, 0));
    }
  }

  @Test
  void everyStepOfASpacedEpochIsUnbiased() {
    float[] spacing = {1, 1.5f, 4, 20};
    int epochs = 20_000;
    double[][] meanWeight = new double[8][4];
    for (int epoch = 0; epoch < epochs; epoch++) {
      BatchSource source = new SpacedDraws(spacing, 0, 4, Hash.at(5, epoch), 8);
      for (int step = 0; step < 8; step++) {
        for (int row : draw(source, 0, step, 0)) {
          meanWeight[step][row] += source.weight(row) / epochs;
        }
      }
    }
    for (double[] weights : meanWeight) {
      for (int row = 0; row < 4; row++) {
        double standardError = 0.25 * Math.sqrt((spacing[row] - 1) / epochs);
        assertThat(weights[row]).isCloseTo(0.25, within(4 * standardError + 1e-9));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "5, 2", "64, 64", "1000, 7", "1025, 700"})
  void reshufflingTakesEveryRowOnceInEachEpochWhateverThePartitions(int n, int b) {
    Sampler sampler = new Sampler(Sampling.RESHUFFLE, n, b, 9);
    List<Integer> order = new ArrayList<>();
    Batch batch = new Batch();
    for (int step = 0; order.size() < 3 * n; step++) {
      new UniformDraws(sampler, 0, n).draw(1, step, batch);
      List<Integer> whole = IntStream.range(0, b).map(batch::row).boxed().toList();
      order.addAll(whole);
      new UniformDraws(sampler, n / 2, n - n / 2).draw(1, step, batch);
      assertThat(IntStream.range(0, batch.count()).map(i -> n / 2 + batch.row(i)).boxed().toList())
          .isEqualTo(whole.stream().filter(row -> row >= n / 2).toList());
    }
    for (int epoch = 0; epoch < 3; epoch++) {
      assertThat(new HashSet<>(order.subList(epoch * n, epoch * n + n))).hasSize(n);
    }
    assertThat(sampler.variance(2, 1)).isNaN();
  }

  @Test
  void reshufflingMakesEveryOrderEquallyLikely() {
    UniformDraws draws = new UniformDraws(new Sampler(Sampling.RESHUFFLE, 4, 4, 0), 0, 4);
    Map<List<Integer>, Integer> counts = new HashMap<>();
    Batch batch = new Batch();
    for (int epoch = 0; epoch < 24_000; epoch++) {
      draws.draw(0, epoch, batch);
      counts.merge(IntStream.range(0, 4).map(batch::row).boxed().toList(), 1, Integer::sum);
    }
    assertThat(counts.values()).hasSize(24).allMatch(count -> Math.abs(count - 1000) < 125);
  }
}
