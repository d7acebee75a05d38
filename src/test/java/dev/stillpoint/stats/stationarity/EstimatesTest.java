package dev.stillpoint.stats.stationarity;

import static dev.stillpoint.stats.stationarity.Observations.Quantity.GRADIENT_NORM;
import static dev.stillpoint.stats.stationarity.Observations.Quantity.OBJECTIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.StepSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On the two-point problem from x_0 = 1, where the gradient is x and all moments are known. */
class EstimatesTest {
  private static final double PRINTED = 1.0 / 40;
  private static final double CORRECTED = 1.0 / 800;

  private final Problem problem = Examples.twoPoints();

  private Replicas.Run run(double stepSize, long steps, double kappa, int replicas, long seed) {
    return Examples.run(
        Examples.sampler(problem, Sampling.WITH_REPLACEMENT, 1, seed),
        stepSize,
        steps,
        kappa,
        replicas);
  }

  private Estimates study(double stepSize, long steps, double kappa, int replicas, long seed) {
    return new Estimates(Examples.finish(problem, run(stepSize, steps, kappa, replicas, seed), 1));
  }

  /** E|x_t| as (2 / pi) times the integral of (1 - Re phi(u)) / u^2, for x_t's phi. */
  private static double[] exactNorms(double stepSize, int steps) {
    double width = 0.25;
    double end = 1000;
    double[] norms = new double[steps + 1];
    Arrays.fill(norms, 2 / (Math.PI * end));
    for (double u = width / 2; u < end; u += width) {
      double ofNoise = 1;
      double shrunk = 1;
      for (int t = 0; t <= steps; t++) {
        norms[t] += 2 / Math.PI * width * (1 - Math.cos(u * shrunk) * ofNoise) / (u * u);
        ofNoise *= Math.cos(u * stepSize * shrunk);
        shrunk *= 1 - stepSize;
      }
    }
    return norms;
  }

  private static double weightedMean(double[] values, int steps, double kappa) {
    double sum = 0;
    double weights = 0;
    for (int t = 0; t < steps; t++) {
      sum += Math.pow(kappa, -t) * values[t];
      weights += Math.pow(kappa, -t);
    }
    return sum / weights;
  }

  private static int covers(Interval interval, double truth) {
    return interval.low() <= truth + 1e-9 && truth - 1e-9 <= interval.high() ? 1 : 0;
  }

  @Test
  void studentsLimits() {
    Interval interval = Interval.of(new double[] {9, 10, 11});
    assertThat(interval.high() - 10).isCloseTo(4.302653 / Math.sqrt(3), within(1e-6));
    assertThat(Verdict.of(interval, 12.5)).isEqualTo(Verdict.HOLDS);
    assertThat(Verdict.of(interval, 11)).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(Verdict.of(interval, 8)).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(Verdict.of(interval, 7.5)).isEqualTo(Verdict.VIOLATED);
    assertThat(Verdict.of(Interval.of(new double[] {1}), 100)).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void theCurvesAgreeWithTheClosedForms() {
    Observations seen = study(PRINTED, 400, 1, 500, 1).observations();
    double[] norms = exactNorms(PRINTED, 400);
    assertThat(norms[400]).isCloseTo(0.08995, within(2e-5));
    for (int index = 1; index < seen.timetable().size(); index++) {
      int step = (int) seen.timetable().step(index);
      double shrunk = Math.pow(1 - PRINTED, 2.0 * step);
      double square = shrunk + (1 - shrunk) * PRINTED / (2 - PRINTED);
      Interval objective = Interval.of(seen.at(OBJECTIVE, step));
      Interval norm = Interval.of(seen.at(GRADIENT_NORM, step));
      // The whole width of an interval is four standard errors.
      assertThat(objective.mean())
          .isCloseTo((square + 1) / 2, within(objective.high() - objective.low()));
      assertThat(norm.mean()).isCloseTo(norms[step], within(norm.high() - norm.low()));
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"1", "1.005"})
  void atLeastNineInTenSmallStudiesCoverTheTruth(double kappa) {
    int steps = 600;
    int studies = 300;
    double[] norms = exactNorms(PRINTED, steps);
    int[] covered = new int[3];
    for (int seed = 0; seed < studies; seed++) {
      Estimates estimates = study(PRINTED, steps, kappa, 16, seed);
      covered[0] += covers(estimates.weighted(), weightedMean(norms, steps, kappa));
      covered[1] += covers(estimates.best(), norms[(int) estimates.bestStep()]);
      covered[2] += covers(estimates.last(), norms[steps]);
    }
    assertThat(Arrays.stream(covered))
        .allSatisfy(count -> assertThat(count).isBetween(studies * 9 / 10, studies - 1));
  }

  @Tag("slow")
  @Test
  void withoutNoiseTheLimitsStillAllowForTheDrawnSteps() {
    double[] norms = new double[5000];
    Arrays.setAll(norms, t -> Math.pow(0.998, t));
    int covered = 0;
    for (int seed = 0; seed < 40; seed++) {
      Observations seen =
          Examples.finish(problem, Examples.run(Sampler.all(2, seed), 0.002, 5000, 1, 2), 1);
      Interval weighted = new Estimates(seen).weighted();
      assertThat(weighted.high()).isLessThan(1.2 * weighted.mean());
      covered += covers(weighted, weightedMean(norms, 5000, 1));
    }
    assertThat(covered).isGreaterThanOrEqualTo(36);
  }

  @Tag("slow")
  @Test
  void thePrintedStepSizeMissesTheTargetAndTheCorrectedMeetsIt() {
    Estimates printed = study(PRINTED, 40_000, 1, 48, 0);
    Estimates corrected = study(CORRECTED, 40_000, 1, 48, 0);
    assertThat(printed.reaches(0.05)).isEqualTo(Verdict.VIOLATED);
    assertThat(corrected.reaches(0.05)).isEqualTo(Verdict.HOLDS);
    assertThat(corrected.weighted().high()).isLessThan(0.05);
    assertThat(corrected.last().mean()).isCloseTo(0.01995, within(0.007));
    assertThat(corrected.firstWithin(0.05, Interval::mean).orElseThrow()).isBetween(2200L, 3200L);
  }

  /** E g^2 = x^2 + 1 and f - f* = x^2 / 2 everywhere, so A + B = 1 and C = 1. */
  @Test
  void theFitsRecoverTheSecondMoment() {
    SecondMoments moments = new SecondMoments(study(PRINTED, 400, 1, 8, 0).observations());
    SecondMoments.Fit relaxed = moments.relaxedGrowthFit();
    assertThat(new double[] {relaxed.a(), relaxed.b(), relaxed.c()})
        .containsExactly(new double[] {0, 1, 1}, within(1e-9));
    assertThat(moments.fit().a() + moments.fit().b()).isCloseTo(1, within(1e-9));
    assertThat(moments.fit().meanSquaredResidual()).isLessThan(1e-20);
  }

  @Test
  void aReplicaDoesNotDependOnHowManyOthersRun() {
    double[] few = study(PRINTED, 100, 1, 3, 9).observations().at(GRADIENT_NORM, 100);
    assertThat(study(PRINTED, 100, 1, 20, 9).observations().at(GRADIENT_NORM, 100))
        .startsWith(few)
        .doesNotHaveDuplicates();
  }

  @Test
  void noEstimateRestsOnTheSurvivorsOfADivergence() {
    Estimates estimates = study(3, 2000, 1, 4, 0);
    assertThat(List.of(estimates.weighted(), estimates.best(), estimates.last()))
        .allMatch(interval -> Double.isNaN(interval.mean()));
  }

  /** Under falling steps x is nearly normal, with a variance that follows a recursion. */
  @Test
  void theLimitsOfTheExponentCoverTheTrueOne() {
    StepSizes sizes = new StepSizes(Schedule.INVERSE_SQRT, 0.7);
    double[] norms = new double[601];
    double square = 1;
    for (int t = 0; t < norms.length; t++) {
      norms[t] = Math.sqrt(2 / Math.PI * square);
      double eta = sizes.at(t, 600);
      square = (1 - eta) * (1 - eta) * square + eta * eta;
    }
    double exact = Math.log(400.0 / 40) / Math.log(norms[40] / norms[400]);
    int covered = 0;
    for (int seed = 0; seed < 20; seed++) {
      var sampler = Examples.sampler(problem, Sampling.WITH_REPLACEMENT, 1, seed);
      Observations seen = Examples.finish(problem, Examples.run(sampler, sizes, 600, 1, 256), 1);
      Interval found =
          Crossing.exponent(
              Stream.of(norms[40], norms[400])
                  .flatMap(epsilon -> Crossing.of(seen, epsilon).stream())
                  .toList());
      covered += found.low() <= exact && exact <= found.high() && found.high() < 2 * exact ? 1 : 0;
    }
    assertThat(covered).isGreaterThanOrEqualTo(18);
  }

  @Test
  void settingsSideBySideShareTheirPassesAndKeepTheirBits() {
    Observations alone = Examples.finish(problem, run(0.2, 30, 1, 3, 0), 1);
    long before = problem.data().sharedPasses();
    List<Replicas.Run> runs = List.of(run(0.1, 30, 1, 3, 0), run(0.2, 30, 1, 3, 0));
    new Ensemble(problem, runs, List.of(), replica -> new double[] {1}, 2, (index, step) -> {})
        .finish()
        .run();
    assertThat(problem.data().sharedPasses() - before).isEqualTo(31);
    assertThat(runs.get(1).observations().all(GRADIENT_NORM)).isEqualTo(alone.all(GRADIENT_NORM));
  }

  @Test
  void anEnsembleResumesFromAnyMoment() {
    List<String> undisturbed = resumedAfter(Integer.MAX_VALUE);
    for (int advances : new int[] {1, 30, 51, 60, 61, 62, 90}) {
      assertThat(resumedAfter(advances)).isEqualTo(undisturbed);
    }
  }

  /** What the listener saw of three runs, two at a time, and then every measurement. */
  private List<String> resumedAfter(int advances) {
    List<String> seen = new ArrayList<>();
    Ensemble.State state = null;
    for (int limit : new int[] {advances, Integer.MAX_VALUE}) {
      List<Replicas.Run> runs =
          List.of(run(0.1, 60, 1.01, 3, 0), run(0.2, 50, 1, 3, 0), run(0.3, 40, 1, 3, 0));
      Ensemble ensemble =
          new Ensemble(
              problem,
              runs,
              List.of(),
              replica -> new double[] {1 + replica},
              2,
              (index, step) -> seen.add(index + " at " + step));
      if (state != null) {
        ensemble.restore(state);
      }
      for (int done = 0; done < limit; done++) {
        if (!ensemble.advance().run()) {
          runs.forEach(run -> seen.add(Arrays.toString(run.observations().all(GRADIENT_NORM))));
          return seen;
        }
      }
      state = ensemble.state();
    }
    throw new AssertionError("The runs never ended.");
  }
}
