package dev.stillpoint.optim.path;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.InProcess;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.stats.folds.FoldDesign;
import dev.stillpoint.stats.folds.FoldSizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedFitsTest {
  private static final double GAP = 1e-5;

  private static BatchSettings to(double gap) {
    return new BatchSettings(BatchSettings.Choice.AUTO, 0, 0, 0, 0, 2000, new Stopping(0, gap, 0));
  }

  /**
   * Three folds and all rows, each with scales of its own, and their results at the last lambda.
   */
  private record Walk(List<Problem> problems, List<Result> results) {}

  private static Walk walk(
      ArrayData rows,
      Architecture shape,
      double ratio,
      UnaryOperator<InProcess> engine,
      double step) {
    Data stored = rows.data(Scaling.none(shape), engine, 3, 170);
    Folds folds = new FoldDesign(stored, shape.loss().isBinary() ? 2 : 1, 1).stratified(3);
    FoldSizes sizes = new FoldSizes(stored, folds, List.of());
    Data whole = stored.within(Subset.all(folds));
    List<Data> views = new ArrayList<>(List.of(stored));
    for (int fold = 0; fold < 3; fold++) {
      double[] scale = new SplittableRandom(fold).doubles(shape.features(), 0.8, 1.2).toArray();
      views.add(stored.within(sizes.without(fold)).scaled(Scaling.by(shape, scale)));
    }
    List<PathHistory> trails =
        new ArrayList<>(Collections.nCopies(4, PathHistory.from(new double[shape.size()])));
    Walk walk = null;
    for (double lambda = 0.03; lambda > 0.001; lambda /= step) {
      Penalty penalty = new Penalty(lambda * (1 - ratio), lambda * ratio, 0);
      List<Problem> problems =
          views.stream()
              .map(view -> new Problem(shape, penalty, Constraint.none(), view, null))
              .toList();
      SharedFits fits = new SharedFits(whole, problems, trails, lambda, to(GAP));
      Inquiry.repeat(fits::advance).run();
      walk = new Walk(problems, fits.results());
      for (int m = 0; m < 4; m++) {
        trails.set(
            m, trails.get(m).then(lambda, walk.results.get(m).parameters(), PathHistory.LONGEST));
      }
    }
    return walk;
  }

  @ParameterizedTest
  @CsvSource({
    "logistic, 20, 1, 0, true",
    "logistic, 20, 0.3, 1, true",
    "logistic, 700, 0.02, 0, true",
    "logistic, 900, 0.03, 1, true",
    "squared, 20, 1, 1, false",
    "squared, 700, 0.02, 0, false",
    "huber:0.5, 700, 0.02, 0.5, true",
    "squared-hinge, 20, 0.3, 0.5, true"
  })
  @Tag("slow")
  void eachModelIsWithinItsGapOfTheOptimumWhateverBecomesOfTheWorkers(
      String loss, int features, double density, double ratio, boolean intercept) {
    ArrayData rows =
        ArrayData.random(Losses.parse(loss), 400, features, density, 1).withRandomWeights(2);
    for (double[] row : rows.rows()) {
      row[1] = row[0];
      row[2] += 5;
    }
    Architecture shape = rows.linear(Losses.parse(loss), intercept);
    Walk walk = walk(rows, shape, ratio, engine -> engine, 2);
    for (int m = 0; m < 4; m++) {
      Problem problem = walk.problems.get(m);
      Result found = walk.results.get(m);
      double[] x = found.parameters();
      double objective = problem.objective(x, problem.pass(x).run().loss());
      double optimum =
          new BatchSolver(problem, to(1e-9), x, (r, at, point) -> {})
              .finish()
              .run()
              .measurement()
              .objective();
      assertThat(found.gapProven()).isTrue();
      assertThat(found.measurement().gap()).isBetween(1 - optimum / objective - 1e-14, GAP);
    }
    Walk forgetful = walk(rows, shape, ratio, InProcess::forgetful, 2);
    IntStream.range(0, 4)
        .forEach(
            m ->
                assertThat(forgetful.results.get(m).parameters())
                    .containsExactly(walk.results.get(m).parameters()));
  }

  @ParameterizedTest
  @CsvSource({"logistic, 0", "logistic, 1", "softmax, 0"})
  @Tag("slow")
  void theWorkersHoldNothingForEachLambda(String loss, double ratio) {
    ArrayData rows = ArrayData.random(Losses.parse(loss), 300, 600, 0.02, 1);
    List<InProcess> engines = new ArrayList<>();
    for (double step : new double[] {4, 1.3}) {
      walk(
          rows,
          rows.linear(Losses.parse(loss), true),
          ratio,
          engine -> {
            engines.add(engine);
            return engine;
          },
          step);
    }
    assertThat(SizeEstimator.estimate(engines.get(1)))
        .isLessThan(SizeEstimator.estimate(engines.get(0)) * 5 / 4);
  }
}
