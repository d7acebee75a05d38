package dev.stillpoint.cli;

import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.run.options.PlanOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Plans;
import dev.stillpoint.run.training.LoadedProblem;
import java.util.List;

/** {@code stillpoint plan}. */
final class PlanCommand implements Command {

  @Override
  public Usage usage() {
    return new Usage(
        "plan",
        "DATA --epsilon E [options]",
        "Gives the step size and the steps that guarantee a small gradient.",
        "examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.1",
        List.of(PlanOptions.DEFAULTS),
        Flags.PLAN);
  }

  @Override
  public int run(Invocation call) {
    PlanOptions given = call.options(PlanOptions.class);
    TrainOptions options = given.train().withFixedPenalty();

    options.check();
    try (LoadedProblem loaded =
        LoadedProblem.load(call.spark(), call.data(), options, call.console()::note)) {
      Plans plans = Plans.of(loaded, given);
      call.print(plans, plans.inWords());
    }
    return ExitStatus.DONE;
  }
}
