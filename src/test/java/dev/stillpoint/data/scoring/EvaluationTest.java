package dev.stillpoint.data.scoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.metrics.Bins;
import dev.stillpoint.model.metrics.Level;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Metrics;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.model.metrics.ScoreCounts;
import dev.stillpoint.model.metrics.ScoreCounts.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvaluationTest {
  private static final Labels TWO = new Labels(Labels.Kind.BINARY, null, List.of("no", "yes"));

  private static Model model(Loss loss, Labels labels, double... weights) {
    Architecture shape = Architecture.linear(loss, 1, weights.length, false);
    return new Model(shape, weights, FeatureMapping.indexed(1, 1), labels, Map.of());
  }

  /** Rows of one feature, each in a block of its own, over partitions of which one is empty. */
  private static Quality quality(
      Model model, Threshold threshold, double[] x, double[] labels, double @Nullable [] weights) {
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < x.length; i++) {
      SparseRows row = new SparseRows(new int[] {0, 1}, new int[] {0}, new double[] {x[i]});
      double[] weight = weights == null ? null : new double[] {weights[i]};
      blocks.add(new Block(row, new double[] {labels[i]}, weight));
    }
    var rows =
        TestSpark.context()
            .parallelize(blocks, 2)
            .union(TestSpark.context().parallelize(List.of(), 1));
    return Evaluation.of(model, threshold, rows);
  }

  private static Metrics evaluate(
      Model model, Threshold threshold, double[] x, double[] labels, double @Nullable [] weights) {
    return quality(model, threshold, x, labels, weights).metrics();
  }

  @Test
  void theConstantTheCurveAndTheThresholdsWorkedByHand() {
    Quality quality =
        quality(
            model(Losses.LOGISTIC, TWO, 1),
            Threshold.EVEN,
            new double[] {2, 1, 0, -1},
            new double[] {1, -1, 1, -1},
            new double[] {1, 2, 1, 4});
    assertThat(quality.constant().logLoss())
        .isCloseTo(-0.25 * Math.log(0.25) - 0.75 * Math.log(0.75), within(1e-15));
    assertThat(quality.constant().accuracy()).isEqualTo(0.75);
    assertThat(quality.constant().averagePrecision()).isEqualTo(0.25);
    assertThat(quality.curve())
        .containsExactly(new Totals(1, 0), new Totals(1, 2), new Totals(2, 2), new Totals(2, 6));
    assertThat(quality.thresholds())
        .containsEntry(0.4, new Totals(2, 2))
        .containsEntry(0.5, new Totals(1, 2))
        .containsEntry(0.8, new Totals(1, 0));
  }

  @Test
  void binsHoldEachResidualWhateverTheOrderOfMerging() {
    double[] labels = new Random(5).doubles(400, -30, 70).toArray();
    Bins bins =
        quality(
                model(Losses.SQUARED, Labels.numeric(), 1),
                Threshold.EVEN,
                new Random(6).doubles(400, 1e-9, 2e-9).toArray(),
                labels,
                null)
            .byResidual();
    assertThat(bins.width()).isEqualTo(4);
    assertThat(bins.byEdge())
        .hasSize(26)
        .allSatisfy(
            (edge, bin) ->
                assertThat(bin.x().weight())
                    .isEqualTo(
                        (double)
                            Arrays.stream(labels).filter(y -> y >= edge && y < edge + 4).count()));
  }

  @ParameterizedTest
  @ValueSource(ints = {100, Ranking.RANGE_SIZE})
  void areasMatchTheirDefinitionsWithTiesAcrossPartitions(int rangeSize) {
    Random random = new Random(3);
    int n = 900;
    double[] scores = random.doubles(n).map(u -> Math.rint(200 * u * u * u - 3)).toArray();
    double[] positives = new double[n];
    double[] negatives = new double[n];
    for (int i = 0; i < n; i++) {
      (random.nextDouble(150) < 30 + scores[i] ? positives : negatives)[i] = random.nextDouble(2);
    }
    double pairs = 0;
    double precisions = 0;
    for (int i = 0; i < n; i++) {
      double hits = 0;
      double flagged = 0;
      for (int j = 0; j < n; j++) {
        pairs += positives[i] * negatives[j] * (Math.signum(scores[i] - scores[j]) + 1) / 2;
        hits += scores[j] >= scores[i] ? positives[j] : 0;
        flagged += scores[j] >= scores[i] ? positives[j] + negatives[j] : 0;
      }
      precisions += positives[i] * hits / flagged;
    }
    List<ScoreCounts> parts =
        IntStream.iterate(0, at -> at < n, at -> at + 100)
            .mapToObj(
                at ->
                    ScoreCounts.of(
                        Arrays.copyOfRange(scores, at, at + 100),
                        Arrays.copyOfRange(positives, at, at + 100),
                        Arrays.copyOfRange(negatives, at, at + 100)))
            .toList();

    Ranking ranking = Ranking.of(TestSpark.context().parallelize(parts, 3), rangeSize, 0);

    assertThat(ranking.areas().orderedPairs()).isCloseTo(pairs, within(1e-6));
    assertThat(ranking.curve())
        .hasSizeGreaterThan(100)
        .isSortedAccordingTo(Comparator.comparingDouble(Totals::weight));
    assertThat(ranking.curve().get(ranking.curve().size() - 1).weight())
        .isCloseTo(ranking.totals().weight(), within(1e-9));
    assertThat(ranking.areas().precisions()).isCloseTo(precisions, within(1e-9));
    assertThat(ranking.totals().positives())
        .isCloseTo(Arrays.stream(positives).sum(), within(1e-9));
  }

  /** Against the definitions by pairs and by ranks. The driver merges 70 partitions in two goes. */
  @ParameterizedTest
  @CsvSource({"1, 1048576", "5, 64", "70, 1048576"})
  void aRegressionsRankingIsTheSameOnAnyPartitionsAndRanges(int partitions, int rangeSize) {
    Random random = new Random(4);
    int n = 700;
    double[] x = random.doubles(n).map(u -> Math.rint(300 * u * u) / 100).toArray();
    double[] y = Arrays.stream(x).map(one -> random.nextInt(2 + (int) one)).toArray();
    double[] exposures = random.doubles(n, 0.1, 3).toArray();
    double total = Arrays.stream(exposures).sum();
    double pairs = 0;
    double ofTopTenth = 0;
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < n; i++) {
      double above = 0;
      double tied = 0;
      for (int j = 0; j < n; j++) {
        pairs += y[i] * exposures[j] * Math.signum(x[i] - x[j]);
        above += x[j] > x[i] ? exposures[j] : 0;
        tied += x[j] == x[i] ? exposures[j] : 0;
      }
      ofTopTenth += y[i] * Math.max(0, Math.min(1, (total / 10 - above) / tied));
      var offset = Map.of(Extra.OFFSET, new double[] {Math.log(exposures[i])});
      blocks.add(
          new Block(new DenseRows(1, 1, new double[] {x[i]}), new double[] {y[i]}, null, offset));
    }
    Model model = model(Losses.POISSON, Labels.numeric(), 0.7);
    var rows = TestSpark.context().parallelize(blocks, partitions);
    Lift lift = Evaluation.of(model, Threshold.EVEN, rows).lift();
    assertThat(lift.gini()).isCloseTo(pairs / (total * Arrays.stream(y).sum()), within(1e-12));
    assertThat(lift.deciles().get(9).actual()).isCloseTo(ofTopTenth, within(1e-9));
    assertThat(lift.exposure()).isCloseTo(total, within(1e-9));
    assertThat(lift.levels().stream().mapToLong(Level::rows).sum()).isEqualTo(n);
    var counts = rows.map(block -> rates(model, block));
    assertThat(Ranking.of(counts, rangeSize, 10).slices().get(0).positives())
        .isCloseTo(ofTopTenth, within(1e-9));
  }

  private static ScoreCounts rates(Model model, Block block) {
    Scores scores = new Scores(model);
    scores.add(block, new int[] {0}, row -> model.scorer());
    return scores.counts.get(0);
  }

  @Test
  void twoClassesWorkedByHand() {
    double[] margins = {-800, 1, 1, 2, -1};
    double[] labels = {1, 1, -1, 1, -1};
    Metrics metrics =
        evaluate(model(Losses.LOGISTIC, TWO, 1), Threshold.EVEN, margins, labels, null);

    double losses =
        800 + 2 * Math.log1p(Math.exp(-1)) + Math.log1p(Math.exp(1)) + Math.log1p(Math.exp(-2));
    assertThat(metrics.logLoss()).isCloseTo(losses / 5, within(1e-12));
    assertThat(metrics.accuracy()).isEqualTo(0.6);
    assertThat(metrics.auc()).isEqualTo(3.5 / 6);
    assertThat(metrics.averagePrecision()).isCloseTo((1 + 2 / 3.0 + 3 / 5.0) / 3, within(1e-15));
    assertThat(metrics.confusion())
        .isEqualTo(Map.of("no", Map.of("no", 1L, "yes", 1L), "yes", Map.of("no", 1L, "yes", 2L)));
  }

  @Test
  void aHingeHasAMarginForAThresholdAndNoLogLoss() {
    Model model = model(Losses.HINGE, TWO, 1);
    Metrics metrics =
        evaluate(model, model.threshold(-2), new double[] {-1, -3}, new double[] {1, 1}, null);
    assertThat(metrics)
        .isEqualTo(
            new Metrics(
                2,
                null,
                0.5,
                null,
                null,
                null,
                null,
                null,
                null,
                Map.of("yes", Map.of("no", 1L, "yes", 1L))));
  }

  @Test
  void softmaxWorkedByHand() {
    Model model =
        model(
            Losses.SOFTMAX,
            new Labels(Labels.Kind.MULTICLASS, null, List.of("a", "b", "c")),
            -1,
            0,
            1);
    double[] x = {Math.log(2), -Math.log(2)};
    Metrics metrics = evaluate(model, Threshold.EVEN, x, new double[] {2, 1}, new double[] {3, 1});
    assertThat(metrics.logLoss())
        .isCloseTo(-(3 * Math.log(4 / 7.0) + Math.log(2 / 7.0)) / 4, within(1e-15));
    assertThat(metrics.accuracy()).isEqualTo(0.75);
    assertThat(metrics.auc()).isNull();
  }

  @Test
  void regressionKeepsItsDigitsFarFromZero() {
    double[] labels = {1e9 + 1, 1e9 + 2, 1e9 + 6, 0};
    double[] x = {1e9 + 2, 1e9 + 2, 1e9 + 4, 5};
    Model model = model(Losses.SQUARED, Labels.numeric(), 1);
    Metrics metrics = evaluate(model, Threshold.EVEN, x, labels, new double[] {1, 1, 1, 0});
    assertThat(metrics.rmse()).isCloseTo(Math.sqrt(5 / 3.0), within(1e-15));
    assertThat(metrics.r2()).isCloseTo(1 - 5 / 14.0, within(1e-7));
  }
}
