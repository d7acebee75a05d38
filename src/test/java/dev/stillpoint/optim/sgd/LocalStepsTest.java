package dev.stillpoint.optim.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.InputException;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.math.sampling.UniformDraws;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.FeatureScales;
import dev.stillpoint.optim.problem.Naive;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Runs;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.InProcess;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.stats.stationarity.Heterogeneity;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalStepsTest {
  private static final double NO_CLIP = Double.POSITIVE_INFINITY;
  private static final int ROUNDS = 30;

  /** Uneven shards, one of them empty. */
  private static final int[] EDGES = {0, 9, 9, 35, 60};

  private static final int[] CUTS = Arrays.copyOfRange(EDGES, 1, EDGES.length - 1);

  private static SgdSettings settings(Sampler sampler, double size, Scaling scaling, double clip) {
    return new SgdSettings(
        sampler,
        new StepSizes(Schedule.INVERSE_SQRT, size),
        ROUNDS,
        Averaging.LAST,
        Stopping.NEVER,
        step -> step % 7 == 0,
        1,
        new PlainStep(),
        scaling,
        clip);
  }

  private static double share(ArrayData table, int shard) {
    return IntStream.range(EDGES[shard], EDGES[shard + 1]).mapToDouble(table::weight).sum()
        / table.size();
  }

  /** Each client walks by itself, and the server takes the weighted mean of where they end. */
  private static double[] naive(Naive f, SgdSettings settings, double[] start) {
    Sampler sampler = settings.sampler();
    UniformDraws draws = new UniformDraws(sampler, 0, f.table().size());
    Batch batch = new Batch();
    double[] x = start;
    for (int round = 0; round < ROUNDS; round++) {
      double[] mean = new double[x.length];
      for (int shard = 0; shard + 1 < EDGES.length; shard++) {
        double p = share(f.table(), shard);
        double[] own = x;
        for (int h = 0; h < sampler.localSteps(); h++) {
          draws.draw(0, (long) round * sampler.localSteps() + h, batch);
          double[] g = f.penaltyGradient(own);
          for (int i = 0; i < batch.count(); i++) {
            if (batch.row(i) >= EDGES[shard] && batch.row(i) < EDGES[shard + 1]) {
              g = Naive.moved(g, 1 / (p * sampler.batchSize()), f.rowGradient(batch.row(i), own));
            }
          }
          double length = Math.sqrt(Arrays.stream(g).map(entry -> entry * entry).sum());
          double eta = settings.stepSizes().at(round, ROUNDS);
          own = Naive.moved(own, -eta * Math.min(1, settings.clip() / length), g);
        }
        mean = Naive.moved(mean, p, own);
      }
      x = mean;
    }
    return x;
  }

  @ParameterizedTest
  @CsvSource({
    "logistic, 5, WITH_REPLACEMENT, 8, 0, Infinity",
    "squared, 200, RESHUFFLE, 4, 0, 0.7",
    "softmax, 40, BERNOULLI, 12, 0.1, Infinity",
    "logistic, 5, WITHOUT_REPLACEMENT, 60, 0.1, 0.2"
  })
  void matchesANaiveLoopAndKeepsItsBits(
      String name, int features, Sampling scheme, int batch, double nonconvex, double clip) {
    Loss loss = Losses.parse(name);
    ArrayData table = ArrayData.random(loss, 60, features, 4.0 / features, 1).withRandomWeights(2);
    Architecture shape = table.linear(loss, true);
    Penalty penalty = new Penalty(0.05, 0, nonconvex);
    Sampler sampler = new Sampler(scheme, 60, batch, 3).withLocalSteps(5);
    SgdSettings settings = settings(sampler, 0.05, null, clip);
    double[] start = Starts.normal(shape, 0.3, 2);

    Problem problem = new Problem(shape, penalty, Constraint.none(), table.data(shape, CUTS), null);
    double[] x = Runs.sgd(problem, settings, start).parameters();

    assertThat(x)
        .containsExactly(naive(new Naive(table, shape, penalty), settings, start), within(1e-10));
    if (scheme != Sampling.BERNOULLI) { // The six measurements are passes.
      assertThat(problem.data().rowsRead()).isEqualTo(ROUNDS * 5L * batch + 6 * 60);
    }
    var forgetful = table.data(shape, null, InProcess::forgetful, CUTS);
    Problem again = new Problem(shape, penalty, Constraint.none(), forgetful, null);
    assertThat(
            Runs.finishThroughRestarts(
                    () -> new Sgd(again, settings, List.of(start), Runs.UNOBSERVED))
                .parameters())
        .isEqualTo(x);
  }

  @Test
  void rescaledStepsAndAScaledViewAreThoseOfRescaledRows() {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 60, 30, 0.1, 1);
    Arrays.stream(table.rows()).forEach(row -> row[0] = 5e3 + 1e3 * (row[5] + row[6]));
    Architecture shape = table.linear(Losses.LOGISTIC, true);
    Problem problem =
        new Problem(shape, Penalty.NONE, Constraint.none(), table.data(shape, CUTS), null);
    Scaling scaling = new FeatureScales(problem.statistics()).scaling(Penalty.NONE);
    double[][] rows = new double[60][30];
    for (int i = 0; i < rows.length; i++) {
      double[] row = table.rows()[i];
      Arrays.setAll(rows[i], j -> row[j] * scaling.factors()[j] - scaling.centres()[j]);
    }
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 60, 8, 3).withLocalSteps(4);
    SgdSettings plain = settings(sampler, 0.1, null, NO_CLIP);
    double[] zero = new double[shape.size()];
    double[] expected =
        naive(new Naive(new ArrayData(rows, table.labels()), shape, Penalty.NONE), plain, zero);

    Result rescaled = Runs.sgd(problem, settings(sampler, 0.1, scaling, NO_CLIP), zero);
    Problem view =
        new Problem(shape, Penalty.NONE, Constraint.none(), problem.data().scaled(scaling), null);

    assertThat(scaling.fromOriginal(rescaled.parameters())).containsExactly(expected, within(1e-9));
    assertThat(Runs.sgd(view, plain, zero).parameters()).containsExactly(expected, within(1e-9));
  }

  /** The clip is below L1's strength, so a prox of full size would hold the weight at 0. */
  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "3, false"})
  void clippingLeavesTheOptimumOfL1InPlace(int localSteps, boolean rescaled) {
    // f = (10 w - 20)^2 / 2 + 5 |w|, whose slope 100 w - 200 + 5 is 0 at w = 1.95.
    ArrayData table = new ArrayData(new double[][] {{10}, {-10}}, new double[] {20, -20});
    Penalty penalty = new Penalty(0, 5, 0);
    Problem problem = table.problem(table.linear(Losses.SQUARED, false), penalty);
    var settings =
        new SgdSettings(
            Sampler.all(2, 0).withLocalSteps(localSteps),
            new StepSizes(Schedule.LINEAR, rescaled ? 1 : 0.01),
            2000,
            Averaging.LAST,
            Stopping.NEVER,
            step -> false,
            1,
            new PlainStep(),
            rescaled ? new FeatureScales(problem.statistics()).scaling(penalty) : null,
            1);
    assertThat(Runs.sgd(problem, settings, new double[1]).parameters())
        .containsExactly(new double[] {1.95}, within(1e-3));
  }

  @Test
  void theDefaultStepSurvivesAPartitionOfSteepRows() {
    ArrayData table = ArrayData.random(Losses.SQUARED, 400, 3, 1, 1);
    IntStream.range(0, 20).forEach(i -> table.rows()[i][0] += 30);
    Architecture shape = table.linear(Losses.SQUARED, false);
    Problem problem =
        new Problem(shape, Penalty.NONE, Constraint.none(), table.data(shape, 20), null);
    Smoothness smoothness = Smoothness.of(problem);
    Sampler all = Sampler.all(400, 0);
    Sampler local = all.withLocalSteps(8);
    double[] zero = new double[3];

    double forPlain = SgdDefaults.safeStepSize(problem, smoothness, all);
    double forLocal = SgdDefaults.safeStepSize(problem, smoothness, local);

    assertThat(Runs.sgd(problem, settings(local, forPlain, null, NO_CLIP), zero).outcome())
        .isEqualTo(Outcome.DIVERGED);
    assertThat(
            Runs.sgd(problem, settings(local, forLocal, null, NO_CLIP), zero)
                .measurement()
                .objective())
        .isLessThan(problem.objectiveAtZero().run());
  }

  @Test
  void heterogeneityIsTheSpreadOfThePartitionsGradients() {
    ArrayData mixed = ArrayData.random(Losses.LOGISTIC, 60, 4, 0.5, 1);
    Architecture shape = mixed.linear(Losses.LOGISTIC, true);
    double[] x = Starts.normal(shape, 0.3, 2);
    Naive f = new Naive(mixed.withRandomWeights(3), shape, Penalty.NONE);
    double spread = 0;
    for (int shard : new int[] {0, 2, 3}) {
      double p = share(f.table(), shard);
      double[] apart = f.gradient(x);
      for (int row = EDGES[shard]; row < EDGES[shard + 1]; row++) {
        apart = Naive.moved(apart, -1 / (60 * p), f.rowGradient(row, x));
      }
      spread += p * Vectors.dot(apart, apart);
    }
    assertThat(Heterogeneity.at(f.table().data(shape, CUTS), x).spread())
        .isCloseTo(Math.sqrt(spread), within(1e-12));
  }

  @Test
  void rowsSortedByLabelDifferBeyondChanceAndShuffledOnesAsChanceHasIt() {
    double ratios = 0;
    for (int seed = 0; seed < 100; seed++) {
      ArrayData mixed = ArrayData.random(Losses.LOGISTIC, 400, 4, 1, seed);
      Architecture shape = mixed.linear(Losses.LOGISTIC, true);
      Heterogeneity found = Heterogeneity.at(mixed.data(shape, 100, 250), new double[5]);
      assertThat(found.sentence()).contains("3 partitions").doesNotContain("drift");
      ratios += Math.pow(found.spread() / found.ifShuffled(), 2) / 100;

      List<Integer> order =
          IntStream.range(0, 400)
              .boxed()
              .sorted(Comparator.comparing(i -> mixed.labels()[i]))
              .toList();
      ArrayData sorted =
          new ArrayData(
              order.stream().map(i -> mixed.rows()[i]).toArray(double[][]::new),
              order.stream().mapToDouble(i -> mixed.labels()[i]).toArray());
      assertThat(Heterogeneity.at(sorted.data(shape, 100, 250), new double[5]).sentence())
          .contains("local steps drift");
    }
    assertThat(ratios).isCloseTo(1, within(0.15));
  }

  @Test
  void otherRulesAreRefused() {
    Problem problem = Runs.Q.problem(Runs.Q.linear(Losses.SQUARED, false), Penalty.NONE);
    var settings =
        new SgdSettings(
            Sampler.all(4, 0).withLocalSteps(2),
            new StepSizes(Schedule.CONSTANT, 0.1),
            1,
            Averaging.LAST,
            Stopping.NEVER,
            step -> false,
            1,
            new AdamStep(),
            null,
            NO_CLIP);
    assertThatThrownBy(() -> settings.check(problem))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("is for plain steps");
  }
}
