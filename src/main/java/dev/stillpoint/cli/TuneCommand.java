package dev.stillpoint.cli;

import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.Run;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.options.TuneOptions;
import dev.stillpoint.run.report.TuneSummary;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.run.tuning.PathTables;
import dev.stillpoint.run.tuning.Search;
import java.util.List;

/** {@code stillpoint tune}. */
final class TuneCommand extends FolderCommand<TuneOptions, Search, TuneSummary> {

  TuneCommand() {
    super(Job.TUNE, TuneOptions.class);
  }

  @Override
  public Usage usage() {
    return new Usage(
        "tune",
        "DATA --out DIR [options]",
        "Chooses the penalty by cross-validation, and fits the model on all rows.",
        "examples/churn.csv --label churned --l1-ratio 0,1 --out runs/tuned",
        List.of(FolderOptions.DEFAULTS, TuneOptions.DEFAULTS),
        Flags.TUNE);
  }

  @Override
  List<String> tableColumns(Search search) {
    return List.of(
        Trace.STEP,
        Measurements.SECONDS,
        PathTables.L1_RATIO,
        PathTables.LAMBDA,
        PathTables.MEAN,
        PathTables.STANDARD_ERROR,
        PathTables.NONZEROS);
  }

  @Override
  String describe(Run.Ended<TuneSummary> ended, String dir) {
    return String.join("\n", ended.findings().lines(ended.run()))
        + "\nThe model and each penalty's scores are in "
        + dir;
  }
}
