package dev.stillpoint.stats.stationarity;

import static dev.stillpoint.math.sampling.Sampling.WITHOUT_REPLACEMENT;
import static dev.stillpoint.math.sampling.Sampling.WITH_REPLACEMENT;
import static dev.stillpoint.stats.stationarity.Examples.constants;
import static dev.stillpoint.stats.stationarity.Examples.fourRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.stats.stationarity.Triple.Source;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PlanTest {
  @ParameterizedTest
  @CsvSource({
    "WITH_REPLACEMENT, 2, 0.5",
    "IMPORTANCE, 1.25, 0.5",
    "WITHOUT_REPLACEMENT, 1.333333333333, 0.666666666667",
    "BERNOULLI, 1, 1"
  })
  void triplesOfFourRowsInBatchesOfTwo(Sampling scheme, double a, double b) {
    Triple triple = constants(fourRows(), scheme, 2, 0.95).triples().get(0);
    assertThat(new double[] {triple.a(), triple.b(), triple.c()})
        .containsExactly(new double[] {a, b, 2 * a * 0.95}, within(1e-9));
  }

  @Test
  void theCorollaryOnFourRows() {
    Plan plan = Plan.byCorollary(constants(fourRows(), WITHOUT_REPLACEMENT, 2, 0), 0.5);
    assertThat(plan.steps()).isCloseTo(23520, within(1.0));
    assertThat(plan.stepSize()).isCloseTo(1.0 / 280, withinPercentage(0.01));
    assertThat(plan.binding()).isEqualTo(Plan.Term.A);
    assertThat(plan.passes()).isEqualTo(plan.steps() / 2);
    assertThat(plan.guarantee().value()).isLessThanOrEqualTo(0.5);
  }

  @Test
  void theNoiseFloorLimitsTheStepByTheSquareOfEpsilon() {
    Constants constants = constants(Examples.twoPoints(), WITH_REPLACEMENT, 1, 0);
    Plan plan = Plan.byCorollary(constants, new Triple(Source.BOUNDED_SLOPES, 0, 1, 1), 0.05);
    assertThat(plan.stepSize()).isCloseTo(1.0 / 800, within(1e-11));
    assertThat(plan.steps()).isCloseTo(1_920_000 / 3.0, within(1.0));
    assertThat(plan.guarantee().value()).isBetween(0.0499, 0.05 + 1e-12);
  }

  /**
   * The other side of the inequality is exact, and tested against enumeration with the samplers.
   */
  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void everyTripleHoldsAtEveryMeasuredPoint(Sampling scheme) {
    for (Loss loss :
        List.of(
            Losses.LOGISTIC,
            Losses.SOFTMAX,
            Losses.SQUARED,
            Losses.SQUARED_HINGE,
            Losses.parse("huber:0.5"))) {
      for (Penalty penalty : List.of(Penalty.NONE, new Penalty(2, 0, 0), new Penalty(0, 0, 3))) {
        ArrayData table = ArrayData.random(loss, 12, 2, 1, 5).withRandomWeights(6);
        Problem problem = table.problem(table.linear(loss, true), penalty);
        Constants constants = constants(problem, scheme, 2, 0);
        double[] start = Starts.normal(problem.architecture(), 3, 7);
        SecondMoments moments =
            new SecondMoments(
                Examples.finish(problem, Examples.run(constants.sampler(), 0.05, 40, 1, 2), start));
        assertThat(moments.points()).isEqualTo(82);
        assertThat(constants.triples())
            .allMatch(triple -> moments.check(triple, 0).violations() == 0, loss + " " + penalty);
        assertThat(moments.check(new Triple(Source.SMOOTH_LOSSES, 0, 1, 0), 0).violations())
            .isPositive();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "WITH_REPLACEMENT, true",
    "WITHOUT_REPLACEMENT, true",
    "BERNOULLI, false",
    "IMPORTANCE, false"
  })
  void thePenaltyCountsAsSampledOnlyWhereTheWeightsSumToOne(Sampling scheme, boolean valid) {
    List<Triple> triples =
        constants(logistic(new Penalty(1, 0, 0), Constraint.none()), scheme, 4, 0).triples();
    assertThat(triples.stream().anyMatch(triple -> triple.source() == Source.SMOOTH_EXAMPLES))
        .isEqualTo(valid);
    assertThat(triples)
        .extracting(Triple::source)
        .contains(Source.SMOOTH_LOSSES, Source.BOUNDED_SLOPES);
  }

  @Test
  void theBoundIsTheTheoremsSum() {
    Guarantee.Bound bound =
        (Guarantee.Bound) Guarantee.of(constants(fourRows(), WITH_REPLACEMENT, 2, 0.5), 0.01, 700);
    double kappa = 1 + 2.5 * 0.01 * 0.01 * 2;
    double weights = 0;
    for (int t = 0; t < 700; t++) {
      weights += Math.pow(kappa, -(t + 1));
    }
    assertThat(bound.weight(0, 300) + bound.weight(300, 700)).isCloseTo(weights, within(1e-6));
    assertThat(bound.kappa()).isCloseTo(kappa, within(1e-10));
    assertThat(bound.value())
        .isCloseTo(Math.sqrt(2.5 * 2 * 0.01 + 2 * 1.25 / (0.01 * weights)), within(1e-8));
  }

  @Test
  void aFailedHypothesisIsNamed() {
    Constants exact = constants(fourRows(), WITHOUT_REPLACEMENT, 4, 0.5);
    Guarantee atTheLimit = Guarantee.of(exact, 0.4, 10);
    assertThat(atTheLimit.after(10, 0.95)).isInstanceOf(Guarantee.Bound.class);
    assertThat(atTheLimit.after(10, 0.4).toString()).contains("below " + Setting.LOWER_BOUND);
    assertThat(Guarantee.of(exact, 0.41, 10).toString()).contains("above 1/(beta B) = 0.4000");
    assertThat(
            Constants.failedHypothesis(logistic(new Penalty(0, 1, 0), Constraint.none()))
                .orElseThrow())
        .contains("L1");
    assertThat(
            Constants.failedHypothesis(logistic(Penalty.NONE, Constraint.parse("l2-ball:1")))
                .orElseThrow())
        .contains("projected");
    assertThatThrownBy(() -> constants(fourRows(), WITH_REPLACEMENT, 1, 2))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("1.75");
  }

  private static Problem logistic(Penalty penalty, Constraint constraint) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 500, 3, 1, 1);
    return table.problem(table.linear(Losses.LOGISTIC, false), penalty, constraint);
  }
}
