package dev.stillpoint.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.InputException;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.report.Json;
import dev.stillpoint.report.PlanSummary;
import dev.stillpoint.stationarity.ConvexPlanner;
import dev.stillpoint.stationarity.Plan;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Planning;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.StudyOptions;
import dev.stillpoint.training.TrainOptions;
import java.util.List;

/** {@code stillpoint plan}. */
final class PlanCommand implements Command {
  @Override
  public String name() {
    return "plan";
  }

  @Override
  public String synopsis() {
    return "DATA --epsilon E [options]";
  }

  @Override
  public String purpose() {
    return "Gives the step size and the steps that guarantee a small gradient.";
  }

  @Override
  public String example() {
    return "examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.1";
  }

  @Override
  public List<OptionGroup> options() {
    return StudyOptions.OF_PLAN;
  }

  @Override
  public int run(Invocation call) {
    Options options = call.options();
    double epsilon = options.get(TrainOptions.EPSILON);
    TrainOptions.check(options);
    try (Prepared prepared =
        Prepared.load(call.spark(), call.data(), options, call.console()::note)) {
      if (!Double.isFinite(prepared.startObjective())) {
        throw new InputException(
            "f is not finite at the start. Check the data and --init for huge values.");
      }
      ObjectNode plan =
          Planning.failedHypothesis(prepared, options)
              .map(reason -> PlanSummary.none(reason, epsilon))
              .orElseGet(
                  () -> PlanSummary.of(Plan.best(Planning.constants(prepared, options), epsilon)));
      plan.set(
          PlanSummary.CONVEX,
          convex(prepared, options.find(StudyOptions.TARGET_GAP).orElse(epsilon)));
      plan.put("rows", prepared.data().rows()).put("features", prepared.data().features());
      call.console()
          .result(
              options.get(CommonOptions.JSON)
                  ? Json.text(plan)
                  : String.join("\n", PlanSummary.lines(plan)));
    }
    return ExitStatus.DONE;
  }

  private static ObjectNode convex(Prepared prepared, double gap) {
    Problem problem = prepared.problem();
    Options options = prepared.options();
    double[] start = problem.feasible(prepared.start(options.get(TrainOptions.SEED)));
    double radius = options.find(StudyOptions.RADIUS).orElse(Double.POSITIVE_INFINITY);
    return ConvexPlanner.failedHypothesis(problem)
        .map(reason -> PlanSummary.noConvex(reason, gap))
        .orElseGet(
            () ->
                PlanSummary.convex(
                    new ConvexPlanner(Planning.constants(prepared, options), start, radius), gap));
  }
}
