package dev.stillpoint.cli;

import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.Run;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Rating;
import dev.stillpoint.run.report.TrainSummary;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Trace;
import java.util.ArrayList;
import java.util.List;

/** {@code stillpoint train}. */
final class TrainCommand extends FolderCommand<TrainOptions, Fit, TrainSummary> {
  TrainCommand() {
    super(Job.TRAIN, TrainOptions.class);
  }

  @Override
  public Usage usage() {
    return new Usage(
        "train",
        "DATA --out DIR [options]",
        "Fits a model, and shows how close to the optimum it came.",
        "examples/churn.csv --label churned --out runs/churn",
        List.of(FolderOptions.DEFAULTS, TrainOptions.DEFAULTS),
        Flags.TRAIN);
  }

  @Override
  List<String> tableColumns(Fit fit) {
    TrainOptions options = fit.options();
    List<String> columns =
        new ArrayList<>(
            List.of(Trace.STEP, Measurements.PASSES, Measurements.SECONDS, Measurements.OBJECTIVE));
    boolean smooth = options.objective().loss().isSmooth();
    if (smooth) {
      columns.add(Measurements.GRADIENT_NORM);
    }
    if (!options.method().isSgd() || options.stopping().gap() != null) {
      columns.add(Measurements.GAP);
    } else if (smooth
        && !options.objective().hasProx()
        && options.sgd().clip() == null
        && options.sgd().localStepsOrOne() == 1) {
      columns.add(Measurements.BATCH_ESTIMATE);
    }
    if (options.solver().curvature()) {
      columns.addAll(List.of(Measurements.LAMBDA_MAX, Measurements.LAMBDA_MIN));
    }
    if (options.data().validation() != null) {
      columns.add(Measurements.VALIDATION_LOSS);
    }
    return columns;
  }

  @Override
  String describe(Run.Ended<TrainSummary> ended, String dir) {
    return String.join("\n", ended.findings().lines(ended.run(), ended.options()))
        + (ended.findings().diverged()
            ? "\nNo model was written. Another run into " + dir + " needs --overwrite."
            : "\nThe model and its summary are in "
                + dir
                + (ended.summary().path("files").toString().contains(Rating.FILE)
                    ? ", with the tariff as " + Rating.FILE
                    : ""));
  }
}
