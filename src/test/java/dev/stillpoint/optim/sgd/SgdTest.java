package dev.stillpoint.optim.sgd;

import static dev.stillpoint.optim.solver.Runs.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.math.sampling.UniformDraws;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.ConstraintTest;
import dev.stillpoint.optim.problem.FeatureScales;
import dev.stillpoint.optim.problem.Naive;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Observer;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Runs;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.InProcess;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class SgdTest {
  private static final StepSizes TENTH = new StepSizes(Schedule.CONSTANT, 0.1);
  private static final Penalty L2 = new Penalty(0.05, 0, 0);

  /** x_0 to x_T by the definition, with every weight updated in every step. */
  private static List<double[]> plainLoop(Naive naive, Constraint set, SgdSettings settings) {
    int weights = naive.model().weights();
    List<double[]> iterates = new ArrayList<>(List.of(new double[naive.model().size()]));
    set.project(iterates.get(0), weights, Constraint.EUCLIDEAN);
    UniformDraws draws = new UniformDraws(settings.sampler(), 0, naive.table().size());
    Batch batch = new Batch();
    for (int t = 0; t < settings.steps(); t++) {
      double[] x = iterates.get(t);
      double[] g = naive.penaltyGradient(x);
      draws.draw(0, t, batch);
      for (int i = 0; i < batch.count(); i++) {
        g =
            Naive.moved(
                g, 1.0 / settings.sampler().batchSize(), naive.rowGradient(batch.row(i), x));
      }
      double eta = settings.stepSizes().at(t, settings.steps());
      double[] next = Naive.moved(x, -eta, g);
      for (int j = 0; j < weights; j++) {
        next[j] =
            Math.signum(next[j]) * Math.max(0, Math.abs(next[j]) - eta * naive.penalty().l1());
      }
      set.project(next, weights, Constraint.EUCLIDEAN);
      iterates.add(next);
    }
    return iterates;
  }

  private static double[] returned(List<double[]> iterates, Averaging iterate) {
    int steps = iterates.size() - 1;
    if (iterate == Averaging.LAST) {
      return iterates.get(steps);
    }
    double[] sum = new double[iterates.get(0).length];
    double total = 0;
    for (int t = iterate == Averaging.TAIL_AVERAGE ? steps / 2 : 0; t < steps; t++) {
      double weight = iterate == Averaging.WEIGHTED_AVERAGE ? t + 1 : 1;
      sum = Naive.moved(sum, weight, iterates.get(t));
      total += weight;
    }
    return Naive.moved(new double[sum.length], 1 / total, sum);
  }

  private static void assertMatchesPlainLoop(
      ArrayData table, Loss loss, Penalty penalty, Constraint set, SgdSettings settings) {
    Architecture model = table.linear(loss, true);
    Naive naive = new Naive(table, model, penalty);
    Problem problem = new Problem(model, penalty, set, table.data(model, 0, 7, 200), null);
    Result result = Runs.sgd(problem, settings, new double[model.size()]);
    double[] expected = returned(plainLoop(naive, set, settings), settings.iterate());
    assertThat(result.parameters()).containsExactly(expected, within(1e-10));
    assertThat(result.measurement().objective())
        .isCloseTo(naive.objective(expected), within(1e-10));
    assertThat(ConstraintTest.contains(set, Arrays.copyOf(result.parameters(), model.weights())))
        .isTrue();
  }

  @ParameterizedTest
  @MethodSource("dev.stillpoint.optim.solver.Runs#losses")
  void sparseAndDenseStepsMatchAPlainLoop(Loss loss) {
    for (ArrayData table :
        List.of(ArrayData.random(loss, 400, 150, 0.03, 1), ArrayData.random(loss, 400, 19, 1, 1))) {
      for (Sampling scheme :
          List.of(Sampling.WITH_REPLACEMENT, Sampling.WITHOUT_REPLACEMENT, Sampling.BERNOULLI)) {
        SgdSettings settings =
            settings(
                new Sampler(scheme, 400, 3, 5),
                new StepSizes(Schedule.CONSTANT, 0.03),
                40,
                Averaging.LAST);
        assertMatchesPlainLoop(table.withRandomWeights(2), loss, L2, Constraint.none(), settings);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AVERAGE", "TAIL_AVERAGE", "WEIGHTED_AVERAGE"})
  void lazyAveragesMatchAPlainLoopWhileTheScaleIsFolded(Averaging iterate) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 400, 150, 0.03, 1);
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 400, 2, 5);
    // The weights shrink by 0.7, by 0 and by -0.5 a step.
    for (double size : new double[] {0.6, 2, 3}) {
      SgdSettings settings =
          settings(sampler, new StepSizes(Schedule.CONSTANT, size), 101, iterate);
      assertMatchesPlainLoop(
          table, Losses.LOGISTIC, new Penalty(0.5, 0, 0), Constraint.none(), settings);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0.02, 0, box:-inf:inf",
    "0, 0.3, box:-inf:inf",
    "0.02, 0, l2-ball:0.3",
    "0, 0, l1-ball:0.5",
    "0, 0, simplex:1",
    "0.01, 0, box:0.01:0.05"
  })
  void penaltiesAndProjectionsMatchAPlainLoop(double l1, double nonconvex, String set) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 400, 60, 0.1, 1);
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 400, 4, 5);
    SgdSettings settings =
        settings(sampler, new StepSizes(Schedule.INVERSE_SQRT, 1), 60, Averaging.AVERAGE);
    assertMatchesPlainLoop(
        table, Losses.LOGISTIC, new Penalty(0.01, l1, nonconvex), Constraint.parse(set), settings);
  }

  @Test
  void workedSteps() {
    Problem q = Runs.Q.problem(Runs.Q.linear(Losses.SQUARED, false), Penalty.NONE);
    Result one =
        Runs.sgd(
            q,
            settings(Sampler.all(4, 0), new StepSizes(Schedule.CONSTANT, 0.4), 1, Averaging.LAST),
            0);
    assertThat(one.parameters()[0]).isCloseTo(0.8, within(1e-15));
    assertThat(one.measurement().objective()).isCloseTo(1.75 - 0.8, within(1e-15));

    ArrayData row = new ArrayData(new double[][] {{2}}, new double[] {1});
    Problem svm = row.problem(row.linear(Losses.HINGE, false), new Penalty(1, 0, 0));
    Sampler sampler = new Sampler(Sampling.WITH_REPLACEMENT, 1, 1, 0);
    StepSizes pegasos =
        SgdDefaults.stepSizes(svm, Smoothness.of(svm), sampler, Schedule.INVERSE_TIME);
    double[] iterates = new double[4];
    Arrays.setAll(
        iterates,
        t -> Runs.sgd(svm, settings(sampler, pegasos, t + 1, Averaging.LAST), 0).parameters()[0]);
    assertThat(iterates).containsExactly(new double[] {2, 1, 2 / 3.0, 0.5}, within(1e-15));
  }

  @ParameterizedTest
  @CsvSource({
    "WITH_REPLACEMENT, 1",
    "WITH_REPLACEMENT, 3",
    "WITHOUT_REPLACEMENT, 20",
    "BERNOULLI, 1",
    "IMPORTANCE, 1",
    "IMPORTANCE, 3"
  })
  @Tag("slow")
  void theBatchEstimateIsUnbiasedForTheSquaredGradient(Sampling scheme, int batchSize) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 40, 12, 0.2, 1).withRandomWeights(1);
    for (Penalty penalty : List.of(L2, new Penalty(0, 0, 0.1))) {
      Architecture model = table.linear(Losses.LOGISTIC, true);
      double[] x = Starts.normal(model, 1, 1);
      SummaryStatistics estimates = new SummaryStatistics();
      // Steps too small to matter keep the point still.
      SgdSettings settings =
          Runs.plain(
              new Sampler(scheme, 40, batchSize, 1),
              new StepSizes(Schedule.CONSTANT, 1e-300),
              40_000,
              Averaging.LAST,
              Stopping.NEVER,
              step -> step % 400 == 0,
              1);
      Observer observer =
          (replica, found, at) -> {
            if (found.step() > 0) {
              estimates.addValue(found.batchEstimate());
            }
          };
      Sgd sgd = new Sgd(table.problem(model, penalty), settings, List.of(x), observer);
      Runs.finish(sgd);
      double exact = Naive.squaredNorm(new Naive(table, model, penalty).gradient(x));
      double standardError = estimates.getStandardDeviation() / 10;
      assertThat(standardError).isLessThan(exact / 20);
      assertThat(sgd.weightedBatchEstimate()).isCloseTo(exact, within(4 * standardError));
    }
  }

  @ParameterizedTest
  @EnumSource(value = Sampling.class, names = "RESHUFFLE", mode = EnumSource.Mode.EXCLUDE)
  void lostWorkersRestartsAndOtherReplicasChangeNothing(Sampling scheme) {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 400, 150, 0.03, 1);
    Architecture model = table.linear(Losses.LOGISTIC, true);
    SgdSettings settings = settings(new Sampler(scheme, 400, 1, 5), TENTH, 50, Averaging.AVERAGE);
    BiFunction<UnaryOperator<InProcess>, Integer, Sgd> run =
        (adjust, replicas) ->
            new Sgd(
                new Problem(
                    model, L2, Constraint.none(), table.data(model, null, adjust, 200), null),
                settings,
                Collections.nCopies(replicas, new double[model.size()]),
                Runs.UNOBSERVED);
    Result calm = Runs.finish(run.apply(exchange -> exchange, 1));
    SplittableRandom faults = new SplittableRandom(1);
    Sgd three = run.apply(exchange -> exchange, 3);
    Result restarted = Runs.finishThroughRestarts(() -> run.apply(exchange -> exchange, 1));
    for (Result other :
        List.of(
            Runs.finish(
                run.apply(exchange -> exchange.losingWorkers(() -> faults.nextInt(5) == 0), 1)),
            Runs.finish(run.apply(InProcess::forgetful, 1)),
            Runs.finish(three),
            restarted)) {
      assertThat(other.parameters()).containsExactly(calm.parameters());
    }
    assertThat(restarted.measurement()).isEqualTo(calm.measurement());
    assertThat(three.result(1).parameters()).isNotEqualTo(calm.parameters());
  }

  @Test
  void aSparseStepSendsWhatItsBatchNeedsAndNotTheModel() {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 2000, 2000, 0.0025, 1);
    Architecture model = table.linear(Losses.LOGISTIC, true);
    List<InProcess> exchanges = new ArrayList<>();
    Data data =
        table.data(
            model,
            null,
            exchange -> {
              exchanges.add(exchange);
              return exchange;
            },
            1000);
    SgdSettings settings =
        settings(
            new Sampler(Sampling.WITH_REPLACEMENT, 2000, 4, 0), TENTH, 1000, Averaging.AVERAGE);
    Runs.sgd(
        new Problem(model, L2, Constraint.none(), data, null), settings, new double[model.size()]);
    assertThat(exchanges.get(0).bytesSent() / 1000).isLessThan(8 * 2000 / 10);
  }

  @Test
  void backtrackingAlwaysDescendsAndGetsToTheLastDigits() {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 200, 5, 1, 1);
    Architecture model = table.linear(Losses.LOGISTIC, true);
    List<Double> objectives = new ArrayList<>();
    SgdSettings settings =
        Runs.plain(
            Sampler.all(200, 0),
            new StepSizes(Schedule.BACKTRACKING, 1e4),
            500,
            Averaging.LAST,
            new Stopping(1e-12, 0, 0),
            step -> true,
            1);
    Observer observer = (replica, found, x) -> objectives.add(found.objective());
    Result result =
        Runs.finish(new Sgd(table.problem(model, L2), settings, List.of(new double[6]), observer));
    assertThat(result.outcome()).isEqualTo(Outcome.CONVERGED);
    assertThat(result.parameters())
        .containsExactly(new Naive(table, model, L2).newtonOptimum(), within(1e-6));
    for (int t = 1; t < objectives.size(); t++) {
      assertThat(objectives.get(t)).isLessThanOrEqualTo(objectives.get(t - 1) + 1e-14);
    }
  }

  @ParameterizedTest
  @CsvSource({"squared, 5, 100000", "squared, 2, 20", "logistic, 1e4, 100"})
  void overflowAndExplosionBothEndAsDiverged(String name, double size, long steps) {
    Loss loss = Losses.parse(name);
    ArrayData table = ArrayData.random(loss, 200, 5, 1, 1);
    SgdSettings settings =
        settings(
            new Sampler(Sampling.WITH_REPLACEMENT, 200, 2, 0),
            new StepSizes(Schedule.CONSTANT, size),
            steps,
            Averaging.LAST);
    Result result =
        Runs.sgd(table.problem(table.linear(loss, false), Penalty.NONE), settings, new double[5]);
    assertThat(result.outcome()).isEqualTo(Outcome.DIVERGED);
    assertThat(result.measurement().step()).isLessThan(1000);
    assertThat(result.measurement().stepSize()).isEqualTo(size);
  }

  @ParameterizedTest
  @EnumSource(names = {"BEST", "BEST_VALIDATION"})
  void theBestIterateIsTheBestMeasured(Averaging iterate) {
    ArrayData all = ArrayData.random(Losses.LOGISTIC, 240, 30, 1, 1);
    ArrayData few = new ArrayData(Arrays.copyOf(all.rows(), 40), Arrays.copyOf(all.labels(), 40));
    Architecture model = all.linear(Losses.LOGISTIC, true);
    Problem problem =
        new Problem(model, Penalty.NONE, Constraint.none(), few.data(model), all.data(model));
    List<Measurement> seen = new ArrayList<>();
    SgdSettings settings =
        Runs.plain(
            new Sampler(Sampling.WITH_REPLACEMENT, 40, 2, 0),
            new StepSizes(Schedule.CONSTANT, 0.3),
            5000,
            iterate,
            new Stopping(0, 0, 4),
            step -> step % 5 == 0,
            1);
    Result result =
        Runs.finish(
            new Sgd(
                problem,
                settings,
                List.of(new double[31]),
                (replica, found, x) -> seen.add(found)));
    double[] validation = seen.stream().mapToDouble(Measurement::validationLoss).toArray();
    double lowestValidation = Arrays.stream(validation).min().orElseThrow();
    double lowest =
        iterate == Averaging.BEST
            ? seen.stream().mapToDouble(Measurement::objective).min().orElseThrow()
            : lowestValidation;
    assertThat(result.outcome()).isEqualTo(Outcome.STOPPED_EARLY);
    assertThat(validation[validation.length - 5]).isEqualTo(lowestValidation);
    assertThat(
            new Naive(iterate == Averaging.BEST ? few : all, model, Penalty.NONE)
                .objective(result.parameters()))
        .isCloseTo(lowest, within(1e-12));
  }

  /** A batch here holds enough features for the driver to share them out among threads. */
  @Test
  void wideStepsMatchAPlainLoop() {
    ArrayData table = ArrayData.random(Losses.LOGISTIC, 24, 50_000, 0.25, 1);
    Architecture model = table.linear(Losses.LOGISTIC, true);
    Naive naive = new Naive(table, model, L2);
    Problem problem = table.problem(model, L2);
    StepSizes sizes = new StepSizes(Schedule.CONSTANT, 1e-4);
    SgdSettings sampled =
        settings(new Sampler(Sampling.WITH_REPLACEMENT, 24, 4, 5), sizes, 6, Averaging.AVERAGE);
    double[] x = Runs.sgd(problem, sampled, new double[model.size()]).parameters();
    double[] expected = returned(plainLoop(naive, Constraint.none(), sampled), Averaging.AVERAGE);
    assertThat(x).containsExactly(expected, within(1e-14));

    SgdSettings whole = settings(Sampler.all(24, 0), sizes, 1, Averaging.LAST);
    Sgd descent = new Sgd(problem, whole, List.of(x), Runs.UNOBSERVED);
    Runs.finish(descent);
    assertThat(descent.weightedBatchEstimate())
        .isCloseTo(Naive.squaredNorm(naive.gradient(x)), within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"logistic, 0", "softmax, 0", "logistic, 0.01"})
  void rescaledStepsAreThoseOfRescaledRows(String name, double nonconvex) {
    Loss loss = Losses.parse(name);
    ArrayData table = ArrayData.random(loss, 400, 60, 0.05, 1);
    Arrays.stream(table.rows())
        .forEach(
            row -> {
              row[0] = 5e4 + 1e4 * row[5];
              row[1] *= 300;
            });
    Architecture model = table.linear(loss, true);
    Penalty penalty = new Penalty(0.05, 0, nonconvex);
    Problem problem = table.problem(model, penalty);
    Scaling scaling = new FeatureScales(problem.statistics()).scaling(penalty);
    Sampler sampler = new Sampler(Sampling.IMPORTANCE, 400, 3, 5);
    SgdSettings rescaled =
        new SgdSettings(
            sampler,
            TENTH,
            80,
            Averaging.AVERAGE,
            Stopping.NEVER,
            step -> false,
            1,
            new PlainStep(),
            scaling,
            Double.POSITIVE_INFINITY);
    Problem inOtherCoordinates =
        new Problem(
            model, penalty.under(scaling), Constraint.none(), problem.data().scaled(scaling), null);

    double[] found = Runs.sgd(problem, rescaled, new double[model.size()]).parameters();

    double[] expected =
        Runs.sgd(
                inOtherCoordinates,
                settings(sampler, TENTH, 80, Averaging.AVERAGE),
                new double[model.size()])
            .parameters();
    assertThat(scaling.fromOriginal(found)).containsExactly(expected, within(1e-9));
  }
}
