package dev.stillpoint.stats.stationarity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Naive;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.optim.solver.Runs;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.InProcess;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.BatchGradients;
import dev.stillpoint.rounds.question.ReplicaBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressedGradientsTest {
  private static final int ROWS = 4;

  /** A value that a gradient takes, and its chance. */
  private record Case(double chance, double[] value) {}

  private static List<Case> sums(List<Case> first, List<Case> second) {
    return first.stream()
        .flatMap(
            a ->
                second.stream()
                    .map(b -> new Case(a.chance * b.chance, Naive.moved(a.value, 1, b.value))))
        .toList();
  }

  /** Every outcome for two entries, from the definitions. */
  private static List<Case> outcomes(Compression compression, double[] v) {
    if (compression.kind() == Compression.Kind.RAND_K) {
      return List.of(
          new Case(0.5, new double[] {2 * v[0], 0}), new Case(0.5, new double[] {0, 2 * v[1]}));
    }
    double unit = Math.max(1e-300, Math.hypot(v[0], v[1]) / compression.size());
    double[] down = {Math.floor(v[0] / unit), Math.floor(v[1] / unit)};
    double[] up = {v[0] / unit - down[0], v[1] / unit - down[1]};
    return IntStream.range(0, 4)
        .mapToObj(
            bits ->
                new Case(
                    (bits % 2 == 1 ? up[0] : 1 - up[0]) * (bits / 2 == 1 ? up[1] : 1 - up[1]),
                    new double[] {unit * (down[0] + bits % 2), unit * (down[1] + (bits >> 1))}))
        .toList();
  }

  /** Every batch of two, as the weight of each row. */
  private static List<Case> batches(Sampling scheme, double[] scores) {
    List<Case> all = new ArrayList<>();
    for (int bits = 0; bits < 16; bits++) {
      int set = bits;
      double[] weights =
          IntStream.range(0, ROWS).mapToDouble(row -> (set >> row & 1) / 2.0).toArray();
      if (scheme == Sampling.BERNOULLI
          || (scheme == Sampling.WITHOUT_REPLACEMENT && Integer.bitCount(set) == 2)) {
        all.add(new Case(scheme == Sampling.BERNOULLI ? 1.0 / 16 : 1.0 / 6, weights));
      }
    }
    List<Case> draws =
        IntStream.range(0, ROWS)
            .mapToObj(
                row -> {
                  double q =
                      scheme == Sampling.IMPORTANCE
                          ? scores[row] / Arrays.stream(scores).sum()
                          : 1.0 / ROWS;
                  double[] weights = new double[ROWS];
                  weights[row] = 1 / (2 * ROWS * q);
                  return new Case(q, weights);
                })
            .toList();
    return all.isEmpty() ? sums(draws, draws) : all;
  }

  /** Every batch gradient, where one partition has the first row and another the rest. */
  private static List<Case> gradients(Naive f, Sampler sampler, double[] x) {
    double power = f.model().loss().isRegression() ? 1 : 0.5;
    double[] scores =
        IntStream.range(0, ROWS)
            .mapToDouble(
                row ->
                    f.table().weight(row)
                        * Math.pow(Naive.squaredNorm(f.table().rows()[row]), power))
            .toArray();
    List<Case> all = new ArrayList<>();
    for (Case batch : batches(sampler.scheme(), scores)) {
      double[][] parts = new double[2][2];
      for (int row = 0; row < ROWS; row++) {
        parts[Math.min(1, row)] =
            Naive.moved(parts[Math.min(1, row)], batch.value[row], f.rowGradient(row, x));
      }
      all.addAll(
          sums(
              List.of(new Case(batch.chance, f.penaltyGradient(x))),
              sums(
                  outcomes(sampler.compression(), parts[0]),
                  outcomes(sampler.compression(), parts[1]))));
    }
    return all;
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void enumerationShowsTheGradientUnbiasedAndEveryTripleTrue(Sampling scheme) {
    double tightest = 0;
    for (int seed = 0; seed < 24; seed++) {
      Loss loss = seed % 2 == 0 ? Losses.SQUARED : Losses.LOGISTIC;
      Compression compression =
          Compression.parse(List.of("rand-k:1", "dither:1", "dither:3").get(seed % 3));
      ArrayData table = ArrayData.random(loss, ROWS, 2, 1, seed).withRandomWeights(seed);
      Architecture shape = table.linear(loss, false);
      Penalty penalty = seed % 4 < 2 ? Penalty.NONE : new Penalty(0.1, 0, 0.2);
      Problem problem = new Problem(shape, penalty, Constraint.none(), table.data(shape, 1), null);
      Naive f = new Naive(table, shape, penalty);
      Sampler sampler = new Sampler(scheme, ROWS, 2, seed, compression);
      Constants constants = Examples.constants(problem, scheme, 2, 0).with(sampler);
      for (double scale : new double[] {30, 3, 0.3}) {
        double[] x = Starts.normal(shape, scale, seed);
        double[] mean = new double[2];
        double moment = 0;
        for (Case one : gradients(f, sampler, x)) {
          mean = Naive.moved(mean, one.chance, one.value);
          moment += one.chance * Naive.squaredNorm(one.value);
        }
        assertThat(mean).containsExactly(f.gradient(x), within(1e-10));
        for (Triple triple : constants.triples()) {
          tightest =
              Math.max(
                  tightest,
                  moment / triple.limit(f.objective(x), Math.sqrt(Naive.squaredNorm(mean))));
        }
        if (seed < 3 && scale == 3) {
          assertStepsHaveTheseMoments(problem, sampler, x, mean, moment);
        }
      }
    }
    assertThat(tightest).isBetween(0.7, 1 + 1e-9);
  }

  private static void assertStepsHaveTheseMoments(
      Problem problem, Sampler sampler, double[] x, double[] mean, double moment) {
    BatchGradients batches = BatchGradients.of(problem.data(), sampler, problem.data()).run();
    ReplicaBuffer lane = new ReplicaBuffer(0, x);
    double[][] drawn = new double[3][8000];
    for (int step = 0; step < 8000; step++) {
      batches.take(step, step + 1, lane).run();
      double[] g = problem.gradient(x, lane.gradient);
      Arrays.fill(lane.gradient, 0);
      drawn[0][step] = g[0];
      drawn[1][step] = g[1];
      drawn[2][step] = Naive.squaredNorm(g);
    }
    double[] expected = {mean[0], mean[1], moment};
    for (int i = 0; i < 3; i++) {
      assertThat(StatUtils.mean(drawn[i]))
          .isCloseTo(expected[i], within(4 * Math.sqrt(StatUtils.variance(drawn[i]) / 8000)));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, 100, 40_000, (1 << 30) - 1})
  void ditheringLandsOnANeighbouringLevel(int levels) {
    double[] v = new SplittableRandom(levels).doubles(101, -1, 1).toArray();
    Compression dither = Compression.parse("dither:" + levels);
    double[] sent = new double[v.length];
    dither.add(dither.compress(v, 5), 5, sent);
    assertThat(sent).containsExactly(v, within(Math.sqrt(Naive.squaredNorm(v)) / levels));
  }

  @ParameterizedTest
  @CsvSource({
    "none, 1, 16",
    "none, 1, 1",
    "none, 0.02, 8",
    "none, 0.004, 900",
    "rand-k:20, 1, 16",
    "dither:7, 1, 16",
    "dither:1, 0.02, 2"
  })
  void thePlannedBytesAreThoseSent(String name, double density, int batch) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 1200, 400, density, 1);
    Architecture shape = table.linear(Losses.LOGISTIC, true);
    InProcess[] link = new InProcess[1];
    Data data = table.data(shape, null, exchange -> link[0] = exchange, 300, 600);
    Sampler sampler =
        new Sampler(Sampling.WITH_REPLACEMENT, 1200, batch, 0, Compression.parse(name));
    double planned =
        Traffic.bytesPerStep(
            new Problem(shape, Penalty.NONE, Constraint.none(), data, null), sampler);
    BatchGradients batches = BatchGradients.of(data, sampler, data).run();
    ReplicaBuffer lane = new ReplicaBuffer(0, new double[shape.size()]);
    long before = link[0].bytesAnswered();
    for (int step = 0; step < 500; step++) {
      batches.take(step, step + 1, lane).run();
    }
    assertThat((link[0].bytesAnswered() - before) / 500.0).isCloseTo(planned, withinPercentage(10));
  }

  /** The formulas of docs/plans.md for 401 parameters, and three partitions that all draw rows. */
  @ParameterizedTest
  @CsvSource({"rand-k:1, 48", "rand-k:20, 200", "rand-k:999, 3248", "dither:7, 252"})
  void aPartitionSendsTheBytesThatTheManualGives(String name, long bytes) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 30, 400, 1, 1);
    Architecture shape = table.linear(Losses.LOGISTIC, true);
    InProcess[] link = new InProcess[1];
    Data data = table.data(shape, null, exchange -> link[0] = exchange, 10, 20);
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 30, 200, 0, Compression.parse(name));
    BatchGradients batches = BatchGradients.of(data, sampler, data).run();
    ReplicaBuffer lane = new ReplicaBuffer(0, new double[shape.size()]);
    batches.take(0, 1, lane).run();
    long before = link[0].bytesAnswered();
    batches.take(1, 2, lane).run();
    assertThat(link[0].bytesAnswered() - before).isEqualTo(3 * bytes);
    Problem problem = new Problem(shape, Penalty.NONE, Constraint.none(), data, null);
    assertThat(Traffic.bytesPerStep(problem, sampler)).isEqualTo(3.0 * bytes);
  }

  @ParameterizedTest
  @CsvSource({"rand-k:2, 1, 1", "none, 0.02, 3", "none, 1, 3"})
  void aStepCostsWhatARunSpends(String name, double density, int localSteps) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 30, 400, density, 1);
    Architecture shape = table.linear(Losses.LOGISTIC, true);
    InProcess[] link = new InProcess[1];
    Data data = table.data(shape, null, exchange -> link[0] = exchange, 10, 20);
    Problem problem = new Problem(shape, Penalty.NONE, Constraint.none(), data, null);
    Sampler sampler =
        new Sampler(Sampling.WITH_REPLACEMENT, 30, 2, 0, Compression.parse(name), localSteps);
    long[] bytes = new long[3];
    long[] rows = new long[3];
    for (int run = 0; run < 3; run++) { // The last two differ only by their steps.
      bytes[run] = -link[0].bytesAnswered();
      rows[run] = -data.rowsRead();
      var settings =
          Runs.plain(
              sampler,
              new StepSizes(Schedule.CONSTANT, 0.01),
              1 + 1000 * run,
              Averaging.LAST,
              Stopping.NEVER,
              t -> false,
              1);
      Runs.sgd(problem, settings, new double[401]);
      bytes[run] += link[0].bytesAnswered();
      rows[run] += data.rowsRead();
    }
    Cost cost = Cost.ofStep(problem, sampler).times(1000);
    assertThat(cost.bytes())
        .isCloseTo((double) (bytes[2] - bytes[1]), withinPercentage(localSteps > 1 ? 0 : 2));
    assertThat(cost.passes()).isCloseTo((rows[2] - rows[1]) / 30.0, within(1e-9));
  }

  @Test
  void noVerdictIsViolatedUnderCompressionOrPl() {
    List<Verdict> verdicts = new ArrayList<>();
    for (int seed = 0; seed < 12; seed++) {
      Loss loss = seed % 2 == 0 ? Losses.SQUARED : Losses.LOGISTIC;
      ArrayData table = ArrayData.random(loss, 20, 4, 1, seed);
      Architecture shape = table.linear(loss, false);
      Penalty penalty = new Penalty(0.5, 0, 0);
      Problem problem = table.problem(shape, penalty);
      Sampler sampler =
          new Sampler(
              Sampling.values()[seed / 3],
              20,
              4,
              seed,
              Compression.parse(List.of("rand-k:2", "dither:1", "none").get(seed % 3)));
      Constants constants = Examples.constants(problem, sampler.scheme(), 4, 0).with(sampler);
      Plan plan = Plan.best(constants, 1);
      Guarantee.Bound bound = plan.guarantee().over(300);
      Observations seen =
          Examples.finish(
              problem,
              Examples.run(sampler, plan.stepSize(), 300, bound.kappa(), 6),
              new double[4]);
      verdicts.add(Verdict.of(new Estimates(seen).weighted(), bound.value()));

      Naive f = new Naive(table, shape, penalty);
      double optimum = f.objective(f.newtonOptimum());
      double m = PlBound.knownConstant(problem);
      double gap = constants.delta0() / 2;
      for (Schedule schedule : List.of(Schedule.CONSTANT, Schedule.PL)) {
        PlBound.Budget budget = PlBound.shortest(constants, m, schedule, gap);
        assertThat(budget.bound().value(schedule, budget.stepSize(), budget.steps()))
            .isLessThanOrEqualTo(gap);
        assertThat(budget.bound().value(schedule, budget.stepSize(), budget.steps() - 1))
            .isGreaterThan(gap);
        long steps = (long) Math.min(600, budget.steps());
        StepSizes sizes =
            schedule == Schedule.PL
                ? StepSizes.pl(budget.stepSize(), m)
                : new StepSizes(schedule, budget.stepSize());
        seen = Examples.finish(problem, Examples.run(sampler, sizes, steps, 1, 6), new double[4]);
        PlBound.Optimum limits = PlBound.Optimum.of(m, List.of(seen), Optional.empty());
        assertThat(optimum).isBetween(limits.low(), limits.high());
        assertThat(
                PlBound.Optimum.of(100 * constants.beta(), List.of(seen), Optional.empty())
                    .refutes())
            .isTrue();
        verdicts.add(
            limits.verdict(
                limits.gap(Interval.of(seen.at(Observations.Quantity.OBJECTIVE, steps))),
                PlBound.lowest(constants, m, sizes, steps)));
      }
    }
    assertThat(verdicts).containsOnly(Verdict.HOLDS);
  }

  /** On the two-point problem E x^2 follows an exact recurrence, and E f - f* is half of it. */
  @ParameterizedTest
  @EnumSource(
      value = Schedule.class,
      names = {"CONSTANT", "PL"})
  void thePlBoundsAreAboveTheExactGapAndNearIt(Schedule schedule) {
    Problem problem = Examples.twoPoints();
    Constants constants =
        new Constants(
            problem,
            Smoothness.of(problem),
            Examples.sampler(problem, Sampling.WITH_REPLACEMENT, 1, 0),
            1,
            0.5);
    PlBound.Budget plan = PlBound.shortest(constants, 1, schedule, 0.01);
    StepSizes sizes =
        schedule == Schedule.PL
            ? StepSizes.pl(plan.stepSize(), 1)
            : new StepSizes(schedule, plan.stepSize());
    double square = 1;
    for (long t = 0; t < plan.steps(); t++) {
      double eta = sizes.at(t, (long) plan.steps());
      square = (1 - eta) * (1 - eta) * square + eta * eta;
    }
    assertThat(square / 2).isBetween(0.01 / 20, 0.01);
  }
}
