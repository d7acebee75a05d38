package dev.stillpoint.stats.stationarity;

import static dev.stillpoint.stats.stationarity.Examples.constants;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Naive;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plans are as short as Theorem 2 allows, and sgd keeps them. */
class ShortestPlanTest {
  /** The first T, up to a limit, at which the theorem's sum is within epsilon. */
  private static long stepsByLoop(Plan plan, double eta, long limit) {
    double beta = plan.constants().beta();
    double kappa = 1 + beta * eta * eta * plan.triple().a();
    double weight = 1;
    double sum = 0;
    for (long steps = 1; steps < limit; steps++) {
      weight /= kappa;
      sum += weight;
      double bound = beta * plan.triple().c() * eta + 2 * plan.constants().delta0() / (eta * sum);
      if (bound <= plan.epsilon() * plan.epsilon()) {
        return steps;
      }
    }
    return limit;
  }

  /** For the lowest epsilon, by factors of 1.1, whose plan is within so many steps. */
  private static Plan planWithin(Constants constants, double steps) {
    double epsilon = 100;
    while (Plan.best(constants, epsilon / 1.1).steps() <= steps) {
      epsilon /= 1.1;
    }
    return Plan.best(constants, epsilon);
  }

  @Test
  void noStepSizeNeedsFewerSteps() {
    Constants constants = constants(Examples.fourRows(), Sampling.WITH_REPLACEMENT, 1, 0);
    SplittableRandom random = new SplittableRandom(1);
    Set<Plan.Term> bindings = EnumSet.noneOf(Plan.Term.class);
    for (int trial = 0; trial < 240; trial++) {
      double epsilon = Math.exp(random.nextDouble(-1.5, 2));
      double[] abc = random.doubles(3, -5, 1).map(Math::exp).toArray();
      Triple triple =
          new Triple(
              Triple.Source.SMOOTH_EXAMPLES,
              trial % 4 == 0 ? 0 : abc[0],
              trial % 4 == 1 ? 0 : Math.min(1, 10 * abc[1]),
              trial % 3 == 0 ? 0 : abc[2]);
      Plan plan = Plan.shortest(constants, triple, epsilon);
      long steps = (long) plan.steps();
      double limit = 1 / (constants.beta() * triple.b());
      assertThat(plan.stepSize()).isLessThanOrEqualTo(limit * (1 + 2e-9));
      assertThat(stepsByLoop(plan, plan.stepSize(), steps + 1)).isEqualTo(steps);
      assertThat(plan.steps())
          .isLessThanOrEqualTo(Plan.byCorollary(constants, triple, epsilon).steps());
      // The grid is finest around the plan's step size, and reaches a factor of 3,000 from it.
      for (int k = -100; k <= 100; k++) {
        double eta = Math.min(limit, plan.stepSize() * Math.exp(Math.pow(k / 50.0, 3)));
        assertThat(stepsByLoop(plan, eta, steps)).as("%s at %s", triple, eta).isEqualTo(steps);
      }
      bindings.add(plan.binding());
    }
    assertThat(bindings).containsExactly(Plan.Term.values());
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-300, 1e-100, 1e-9, 1e9, 1e300})
  void anExtremeTargetStillHasAPlan(double epsilon) {
    for (long batch : new long[] {1, 4}) {
      Plan plan =
          Plan.best(
              constants(Examples.fourRows(), Sampling.WITHOUT_REPLACEMENT, batch, 0.5), epsilon);
      assertThat(plan.steps()).isBetween(epsilon > 1 ? 1 : 1e18, epsilon > 1 ? 1 : 1 / 0.0);
      assertThat(plan.stepSize()).isFinite();
    }
  }

  @Test
  void exactMomentsOfLeastSquaresKeepThePlan() {
    double tightest = 0;
    for (int seed = 0; seed < 120; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int rows = random.nextInt(5, 12);
      ArrayData table = ArrayData.random(Losses.SQUARED, rows, random.nextInt(1, 4), 1, seed);
      Architecture shape = table.linear(Losses.SQUARED, false);
      Penalty penalty = new Penalty(seed % 3 * 0.2, 0, 0);
      Naive f = new Naive(table, shape, penalty);
      int batch = random.nextInt(1, rows + 1);
      boolean replace = seed % 2 == 0;
      Constants constants =
          constants(
              table.problem(shape, penalty),
              replace ? Sampling.WITH_REPLACEMENT : Sampling.WITHOUT_REPLACEMENT,
              batch,
              seed % 5 < 3 ? f.objective(f.newtonOptimum()) : 0);
      Plan plan = planWithin(constants, random.nextInt(2, 400));
      double share = replace ? 1.0 / batch : (rows - batch) / (batch * (rows - 1.0));
      tightest = Math.max(tightest, exactWeightedNorm(f, share, plan) / plan.epsilon());
    }
    assertThat(tightest).isBetween(0.7, 1.0);
  }

  /**
   * The root of the weighted mean of E|grad f|^2. With z = (x, 1), row i's gradient is M_i z, so E
   * z z' follows a linear recurrence. A batch has this share of one row's variance.
   */
  private static double exactWeightedNorm(Naive f, double share, Plan plan) {
    int d = f.model().size();
    int rows = f.table().rows().length;
    List<RealMatrix> maps = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      RealMatrix map = MatrixUtils.createRealMatrix(d + 1, d + 1);
      double[] atZero = f.rowGradient(row, new double[d]);
      map.setColumn(d, Arrays.copyOf(atZero, d + 1));
      for (int j = 0; j < d; j++) {
        double[] unit = new double[d];
        unit[j] = 1;
        double[] atUnit = Naive.moved(f.rowGradient(row, unit), 1, f.penaltyGradient(unit));
        map.setColumn(j, Arrays.copyOf(Naive.moved(atUnit, -1, atZero), d + 1));
      }
      maps.add(map);
    }
    RealMatrix mean =
        maps.stream().reduce(RealMatrix::add).orElseThrow().scalarMultiply(1.0 / rows);
    double eta = plan.stepSize();
    RealMatrix step = MatrixUtils.createRealIdentityMatrix(d + 1).add(mean.scalarMultiply(-eta));
    RealMatrix moments = MatrixUtils.createRealMatrix(d + 1, d + 1);
    moments.setEntry(d, d, 1);
    double sum = 0;
    double weights = 0;
    for (int t = 0; t < plan.steps(); t++) {
      double weight = Math.pow(plan.guarantee().kappa(), -t);
      sum += weight * mapped(mean, moments).getTrace();
      weights += weight;
      RealMatrix next = mapped(step, moments);
      for (RealMatrix map : maps) {
        next =
            next.add(mapped(map.subtract(mean), moments).scalarMultiply(eta * eta * share / rows));
      }
      moments = next;
    }
    return Math.sqrt(sum / weights);
  }

  private static RealMatrix mapped(RealMatrix map, RealMatrix moments) {
    return map.multiply(moments).multiply(map.transpose());
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void replicasKeepThePlan(Sampling scheme) {
    List<Loss> losses =
        List.of(Losses.LOGISTIC, Losses.SOFTMAX, Losses.SQUARED, Losses.parse("huber:0.5"));
    for (int seed = 0; seed < 12; seed++) {
      Loss loss = losses.get(seed % 4);
      ArrayData table = ArrayData.random(loss, 30, 3, 1, seed).withRandomWeights(seed);
      Problem problem = table.problem(table.linear(loss, true), new Penalty(0, 0, seed % 3 * 0.25));
      Plan plan = planWithin(constants(problem, scheme, 1 + 2 * seed, 0), 300);
      Replicas.SgdRun run =
          Examples.run(
              plan.constants().sampler(),
              plan.stepSize(),
              (long) plan.steps(),
              plan.guarantee().kappa(),
              8);
      Observations seen = Examples.finish(problem, run, new double[problem.architecture().size()]);
      assertThat(new Estimates(seen).weighted().high()).isLessThan(plan.epsilon());
    }
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void noBatchSizeIsMuchBetterThanTheBest(Sampling scheme) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 500, 3, 1, 1);
    Problem problem = table.problem(table.linear(Losses.LOGISTIC, false), Penalty.NONE);
    for (double epsilon : new double[] {0.4, 0.2, 0.1, 0.03}) {
      Plan plan = Plan.best(constants(problem, scheme, 7, 0), epsilon);
      List<Plan> all =
          new ArrayList<>(LongStream.range(1, 500).mapToObj(b -> plan.with(scheme, b)).toList());
      all.add(plan.with(Sampling.WITHOUT_REPLACEMENT, 500));
      Plan cheapest = all.stream().min(Comparator.comparingDouble(Plan::passes)).orElseThrow();
      Plan best = plan.withBestBatch();
      assertThat(best.passes()).isCloseTo(cheapest.passes(), withinPercentage(11));
      assertThat(all)
          .noneMatch(one -> 1.06 * one.passes() < best.passes() && one.steps() < best.steps());
    }
  }
}
