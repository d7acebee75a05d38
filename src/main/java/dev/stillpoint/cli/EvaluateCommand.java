package dev.stillpoint.cli;

import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Section;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.dataset.ScoringData;
import dev.stillpoint.model.Metrics;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.report.MetricsText;
import dev.stillpoint.scoring.Evaluation;
import java.io.IOException;
import java.util.List;

/** {@code stillpoint evaluate}. */
final class EvaluateCommand implements Command {
  @Override
  public Usage usage() {
    return new Usage(
        "evaluate",
        "DATA --model DIR [options]",
        "Measures how well a model predicts labelled rows.",
        "examples/churn.csv --model runs/churn --threshold 0.3",
        List.of(ScoringOptions.DEFAULTS),
        List.of(
            Flags.MODEL,
            Section.of(
                "Data",
                Flag.of(
                    Setting.LABEL, "COLUMN", "A table's label column. Default: as in training."),
                Flag.of(
                    Setting.WEIGHT,
                    "COLUMN",
                    "A column of row weights for every metric. Default: as in training, if DATA has it."),
                Flag.of(
                    Setting.NO_WEIGHT,
                    "Count every row once, even if the training rows had weights."),
                Flags.of(Setting.FORMAT),
                Flags.of(Setting.MISSING))));
  }

  @Override
  public int run(Invocation call) throws IOException {
    ScoringOptions options = call.options(ScoringOptions.class);
    Model model = options.readModel(call);
    Threshold threshold = options.thresholdOf(model);
    Metrics metrics;
    try (ScoringData data = options.load(call, model, model.labels(), List.of())) {
      metrics = Evaluation.of(model, threshold, data.blocks());
    }
    List<String> classes = model.labels().classes();
    if (classes.size() == 2 && metrics.auc() == null) {
      call.console().note("All rows are of one class, so there is no AUC or average precision.");
    }
    if (classes.isEmpty() && metrics.r2() == null) {
      call.console().note("All rows have the same label, so there is no R².");
    }
    call.print(metrics, MetricsText.of(metrics, classes));
    return ExitStatus.DONE;
  }
}
