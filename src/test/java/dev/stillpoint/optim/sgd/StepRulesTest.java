package dev.stillpoint.optim.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.math.sampling.UniformDraws;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.FeatureScales;
import dev.stillpoint.optim.problem.Naive;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Runs;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.InProcess;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.BatchGradients;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StepRulesTest {
  private static final int STEPS = 300;

  private static StepRule rule(String name) {
    return switch (name) {
      case "momentum" -> new MomentumStep(0.8, false);
      case "nesterov" -> new MomentumStep(0.8, true);
      case "adam" -> new AdamStep();
      case "plain" -> new PlainStep();
      default -> new AdaGradStep();
    };
  }

  private static SgdSettings settings(
      String rule, Sampler sampler, StepSizes sizes, long steps, Averaging iterate, long every) {
    return new SgdSettings(
        sampler,
        sizes,
        steps,
        iterate,
        Stopping.NEVER,
        step -> step % every == 0,
        1,
        rule(rule),
        null,
        Double.POSITIVE_INFINITY);
  }

  /**
   * The papers' updates on whole vectors. AdaGrad's is the composite one, with L2 as its
   * regulariser.
   */
  private static double[] naive(String rule, Naive f, SgdSettings settings, double[] start) {
    double[] x = start.clone();
    double[] m = new double[x.length];
    double[] v = new double[x.length];
    double[] mean = new double[x.length];
    double total = 0;
    Batch batch = new Batch();
    UniformDraws draws = new UniformDraws(settings.sampler(), 0, f.table().size());
    for (int t = 0; t < settings.steps(); t++) {
      double weight = settings.iterate().weight(t, settings.steps());
      mean = Naive.moved(mean, weight, x);
      total += weight;
      draws.draw(0, t, batch);
      double[] g = f.penaltyGradient(x);
      for (int i = 0; i < batch.count(); i++) {
        g = Naive.moved(g, 1.0 / batch.count(), f.rowGradient(batch.row(i), x));
      }
      double length = Math.sqrt(Arrays.stream(g).map(entry -> entry * entry).sum());
      g = Naive.moved(new double[x.length], Math.min(1, settings.clip() / length), g);
      double eta = settings.stepSizes().at(t, settings.steps());
      for (int j = 0; j < x.length; j++) {
        if (rule.equals("adam")) {
          m[j] = 0.9 * m[j] + 0.1 * g[j];
          v[j] = 0.999 * v[j] + 0.001 * g[j] * g[j];
          x[j] -=
              eta
                  * m[j]
                  / (1 - Math.pow(0.9, t + 1))
                  / (Math.sqrt(v[j] / (1 - Math.pow(0.999, t + 1))) + 1e-8);
        } else if (rule.equals("adagrad")) {
          double l2 = j < f.model().weights() ? f.penalty().l2() : 0;
          double u = g[j] - l2 * x[j];
          v[j] += u * u;
          double h = 1e-8 + Math.sqrt(v[j]);
          x[j] = (h * x[j] - eta * u) / (h + eta * l2);
        } else if (rule.equals("plain")) {
          x[j] -= eta * g[j];
        } else {
          v[j] = 0.8 * v[j] + g[j];
          x[j] -= eta * (rule.equals("nesterov") ? g[j] + 0.8 * v[j] : v[j]);
        }
      }
    }
    return total == 0 ? x : Naive.moved(new double[x.length], 1 / total, mean);
  }

  static Stream<Arguments> cases() {
    return Stream.of("momentum", "nesterov", "adam", "adagrad")
        .flatMap(
            rule ->
                Stream.of(
                    Arguments.of(
                        rule, "logistic", 5, 4, 0.05, 0.1, Schedule.CONSTANT, Averaging.LAST),
                    Arguments.of(
                        rule,
                        "squared",
                        2100,
                        1,
                        0.05,
                        0,
                        Schedule.CONSTANT,
                        Averaging.TAIL_AVERAGE),
                    Arguments.of(
                        rule,
                        "softmax",
                        200,
                        3,
                        0.05,
                        0,
                        Schedule.LINEAR,
                        Averaging.WEIGHTED_AVERAGE),
                    Arguments.of(
                        rule, "logistic", 200, 3, 0, 0, Schedule.INVERSE_SQRT, Averaging.AVERAGE)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void matchesItsPaperAndKeepsItsBits(
      String rule,
      String name,
      int features,
      int batch,
      double l2,
      double nonconvex,
      Schedule schedule,
      Averaging iterate) {
    Loss loss = Losses.parse(name);
    ArrayData table = ArrayData.random(loss, 40, features, 5.0 / features, 1);
    Architecture shape = table.linear(loss, true);
    Penalty penalty = new Penalty(l2, 0, nonconvex);
    assertThat(BatchGradients.isSparse(table.problem(shape, penalty).data(), batch))
        .isEqualTo(features > 5);
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 40, batch, 3);
    StepSizes sizes = new StepSizes(schedule, 0.01);
    double[] start = Starts.normal(shape, 0.3, 2);
    SgdSettings settings = settings(rule, sampler, sizes, STEPS, iterate, STEPS);
    double[] x = Runs.sgd(table.problem(shape, penalty), settings, start).parameters();
    assertThat(x)
        .containsExactly(
            naive(rule, new Naive(table, shape, penalty), settings, start), within(1e-9));

    Problem forgetful =
        new Problem(
            shape,
            penalty,
            Constraint.none(),
            table.data(shape, null, InProcess::forgetful, 20),
            null);
    SgdSettings measured = settings(rule, sampler, sizes, STEPS, iterate, 37);
    assertThat(
            Runs.finishThroughRestarts(
                    () -> new Sgd(forgetful, measured, List.of(start), Runs.UNOBSERVED))
                .parameters())
        .isEqualTo(x);
  }

  @ParameterizedTest
  @CsvSource({"plain, 5", "plain, 300", "momentum, 300", "adam, 5", "adagrad, 300"})
  void clippingMatchesANaiveLoop(String rule, int features) {
    ArrayData table = ArrayData.random(Losses.SQUARED, 40, features, 5.0 / features, 1);
    Architecture shape = table.linear(Losses.SQUARED, true);
    Penalty penalty = new Penalty(0.05, 0, 0);
    double[] start = Starts.normal(shape, 0.3, 2);
    List<double[]> ends = new ArrayList<>();
    for (double clip : new double[] {1, Double.POSITIVE_INFINITY}) {
      var settings =
          new SgdSettings(
              new Sampler(Sampling.WITH_REPLACEMENT, 40, 3, 3),
              new StepSizes(Schedule.CONSTANT, 0.01),
              STEPS,
              Averaging.TAIL_AVERAGE,
              Stopping.NEVER,
              step -> false,
              1,
              rule(rule),
              null,
              clip);
      ends.add(Runs.sgd(table.problem(shape, penalty), settings, start).parameters());
      assertThat(ends.get(ends.size() - 1))
          .containsExactly(
              naive(rule, new Naive(table, shape, penalty), settings, start), within(1e-9));
    }
    assertThat(Vectors.norm(Vectors.plus(ends.get(0), -1, ends.get(1)))).isGreaterThan(1e-3);
  }

  /** On a quadratic of curvature 5/2, the error follows a linear recurrence with complex roots. */
  @ParameterizedTest
  @ValueSource(strings = {"momentum", "nesterov"})
  void momentumOscillatesAsItsRootsSay(String rule) {
    double rate = 0.1 * 2.5;
    boolean nesterov = rule.equals("nesterov");
    double sum = nesterov ? 1.8 * (1 - rate) : 1.8 - rate;
    double radius = Math.sqrt(nesterov ? 0.8 * (1 - rate) : 0.8);
    double angle = Math.acos(sum / (2 * radius));
    double first = 1 - (nesterov ? 1.8 : 1) * rate;
    double sine = (first / radius - Math.cos(angle)) / Math.sin(angle);
    double error = Math.pow(radius, 20) * (Math.cos(20 * angle) + sine * Math.sin(20 * angle));
    assertThat(descend(rule, 0.1, 20)).isCloseTo(0.8 - 0.8 * error, within(1e-12));
  }

  @Test
  void adaptiveRulesTakeTheirFirstStepsInClosedForm() {
    // The gradient is -2 at 0, and -7/4 at 1/10.
    assertThat(descend("adam", 0.1, 1)).isCloseTo(0.1, within(1e-8));
    assertThat(descend("adam", 0.1, 2))
        .isCloseTo(
            0.1 + 0.1 * (0.9 * 2 + 1.75) / 1.9 / Math.sqrt((0.999 * 4 + 1.75 * 1.75) / 1.999),
            within(1e-8));
    assertThat(descend("adagrad", 0.1, 2))
        .isCloseTo(0.1 + 0.175 / Math.hypot(2, 1.75), within(1e-8));
  }

  private static double descend(String rule, double size, int steps) {
    Problem problem = Runs.Q.problem(Runs.Q.linear(Losses.SQUARED, false), Penalty.NONE);
    return Runs.sgd(
            problem,
            settings(
                rule,
                Sampler.all(4, 0),
                new StepSizes(Schedule.CONSTANT, size),
                steps,
                Averaging.LAST,
                steps),
            0.0)
        .parameters()[0];
  }

  @ParameterizedTest
  @ValueSource(strings = {"momentum", "nesterov", "adam", "adagrad"})
  void endsAtTheOptimumUnderAProxAndInRescaledCoordinates(String rule) {
    ArrayData table = ArrayData.random(Losses.SQUARED, 30, 4, 1, 5);
    Arrays.stream(table.rows()).forEach(row -> row[0] = 100 * row[0] + 500);
    Architecture shape = table.linear(Losses.SQUARED, true);
    for (Constraint set : List.of(Constraint.none(), Constraint.parse("l2-ball:0.3"))) {
      Problem problem = table.problem(shape, new Penalty(0.1, set.isNone() ? 0.2 : 0, 0), set);
      double optimum = Runs.finish(Runs.auto(problem, Runs.UNOBSERVED)).measurement().objective();
      SgdSettings settings =
          new SgdSettings(
              Sampler.all(30, 0),
              new StepSizes(Schedule.LINEAR, rule.equals("adagrad") ? 0.5 : 0.05),
              600,
              Averaging.LAST,
              Stopping.NEVER,
              step -> false,
              1,
              rule(rule),
              new FeatureScales(problem.statistics()).scaling(problem.penalty()),
              Double.POSITIVE_INFINITY);
      assertThat(Runs.sgd(problem, settings, new double[5]).measurement().objective())
          .isCloseTo(optimum, within(2e-6 * optimum));
    }
  }

  /** A nonconvex penalty too small to count makes every weight take every step. */
  @ParameterizedTest
  @CsvSource({"momentum, 0", "momentum, 3", "adagrad, 0", "adagrad, 3"})
  void waitingChangesNothingInANetworkOrInRescaledCoordinates(String rule, int hidden) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 40, 300, 0.02, 6);
    Arrays.stream(table.rows()).forEach(row -> row[0] = 20 + 10 * Arrays.stream(row).sum());
    Architecture shape =
        hidden == 0
            ? table.linear(Losses.LOGISTIC, true)
            : new Architecture(Losses.LOGISTIC, 300, 1, List.of(hidden), Activation.TANH, true);
    Scaling scaling =
        new FeatureScales(new DataStatistics(table.data(shape))).scaling(Penalty.NONE);
    List<double[]> ends = new ArrayList<>();
    for (double nonconvex : new double[] {0, 1e-200}) {
      Data data = table.data(hidden == 0 ? Scaling.none(shape) : scaling, exchange -> exchange, 20);
      Problem problem =
          new Problem(shape, new Penalty(0.01, 0, nonconvex), Constraint.none(), data, null);
      SgdSettings settings =
          new SgdSettings(
              new Sampler(Sampling.RESHUFFLE, 40, 2, 0),
              new StepSizes(Schedule.CONSTANT, 0.02),
              STEPS,
              Averaging.TAIL_AVERAGE,
              Stopping.NEVER,
              step -> false,
              1,
              rule(rule),
              hidden == 0 ? scaling : null,
              Double.POSITIVE_INFINITY);
      ends.add(Runs.sgd(problem, settings, Starts.normal(shape, 0.01, 1)).parameters());
    }
    assertThat(ends.get(0)).containsExactly(ends.get(1), within(1e-9));
  }
}
