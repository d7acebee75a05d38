package dev.stillpoint.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.options.PlanOptions;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.stationarity.ConvexPlanner;
import dev.stillpoint.stationarity.Plan;
import dev.stillpoint.training.LoadedProblem;
import dev.stillpoint.training.Planning;
import java.util.Objects;

/** The plans for the gradient norm and for the gap of a convex objective. */
public record Plans(
    @JsonUnwrapped PlanSummary plan, ConvexSummary convex, long rows, int features) {
  public static Plans of(LoadedProblem loaded, PlanOptions given) {
    TrainOptions options = given.train();
    double epsilon = Objects.requireNonNull(options.sgd().epsilon());
    if (!Double.isFinite(loaded.startObjective())) {
      throw new InputException(
          "f is not finite at the start. Check the data and " + Setting.INIT + " for huge values.");
    }
    PlanSummary plan =
        Planning.failedHypothesis(loaded, options)
            .map(reason -> PlanSummary.none(reason, epsilon))
            .orElseGet(
                () -> PlanSummary.of(Plan.best(Planning.constants(loaded, options), epsilon)));
    ConvexSummary convex =
        convex(
            loaded,
            Objects.requireNonNullElse(given.targetGap(), epsilon),
            Objects.requireNonNullElse(given.radius(), Double.POSITIVE_INFINITY));
    return new Plans(
        plan, convex, loaded.problem().data().rows(), loaded.problem().architecture().features());
  }

  public String inWords() {
    return String.join("\n", plan.lines()) + "\n\n" + String.join("\n", convex.lines());
  }

  private static ConvexSummary convex(LoadedProblem loaded, double gap, double radius) {
    Problem problem = loaded.problem();
    double[] start = problem.feasible(loaded.start(loaded.options().solver().seed()));
    return ConvexPlanner.failedHypothesis(problem)
        .map(reason -> ConvexSummary.none(reason, gap))
        .orElseGet(
            () ->
                ConvexSummary.of(
                    new ConvexPlanner(Planning.constants(loaded, loaded.options()), start, radius),
                    gap));
  }
}
