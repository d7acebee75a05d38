package dev.stillpoint.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Section;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.options.PlanOptions;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.report.ConvexSummary;
import dev.stillpoint.report.PlanSummary;
import dev.stillpoint.stationarity.ConvexPlanner;
import dev.stillpoint.stationarity.Plan;
import dev.stillpoint.training.LoadedProblem;
import dev.stillpoint.training.Planning;
import java.util.List;
import java.util.Objects;

/** {@code stillpoint plan}. */
final class PlanCommand implements Command {
  private record Summary(
      @JsonUnwrapped PlanSummary plan, ConvexSummary convex, long rows, int features) {}

  @Override
  public Usage usage() {
    return new Usage(
        "plan",
        "DATA --epsilon E [options]",
        "Gives the step size and the steps that guarantee a small gradient.",
        "examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.1",
        List.of(PlanOptions.DEFAULTS),
        List.of(
            Section.of(
                "Plan",
                Flags.of(Setting.EPSILON).required(),
                Flags.of(Setting.LOWER_BOUND),
                Flag.of(
                    Setting.TARGET_GAP,
                    "G",
                    "For a convex objective, also plan for E f - f* <= G. Default: the value of --epsilon."),
                Flag.of(
                    Setting.RADIUS,
                    "R",
                    "Your own bound on the distance from the start to the optimum, for --target-gap.")),
            Flags.DATA,
            Flags.OBJECTIVE,
            Flags.NETWORK,
            Section.of(
                "Method",
                Flags.of(Setting.METHOD),
                Flags.of(Setting.BATCH_SIZE),
                Flags.of(Setting.SAMPLING),
                Flags.of(Setting.INIT),
                Flags.of(Setting.SEED)),
            Flags.EXECUTION));
  }

  @Override
  public int run(Invocation call) {
    PlanOptions given = call.options(PlanOptions.class);
    TrainOptions options = given.train();
    double epsilon = Objects.requireNonNull(options.sgd().epsilon());
    options.check();
    try (LoadedProblem loaded =
        LoadedProblem.load(call.spark(), call.data(), options, call.console()::note)) {
      if (!Double.isFinite(loaded.startObjective())) {
        throw new InputException(
            "f is not finite at the start. Check the data and --init for huge values.");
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
      call.print(
          new Summary(plan, convex, loaded.data().rows(), loaded.data().features()),
          String.join("\n", plan.lines()) + "\n\n" + String.join("\n", convex.lines()));
    }
    return ExitStatus.DONE;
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
