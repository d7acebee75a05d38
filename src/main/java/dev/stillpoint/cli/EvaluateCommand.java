package dev.stillpoint.cli;

import dev.stillpoint.dataset.ScoringData;
import dev.stillpoint.model.Metrics;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.report.Json;
import dev.stillpoint.scoring.Evaluation;
import dev.stillpoint.training.DataOptions;
import dev.stillpoint.training.OptionGroup;
import java.io.IOException;
import java.util.List;

/** {@code stillpoint evaluate}. */
final class EvaluateCommand implements Command {
  @Override
  public String name() {
    return "evaluate";
  }

  @Override
  public String synopsis() {
    return "DATA --model DIR [options]";
  }

  @Override
  public String purpose() {
    return "Measures how well a model predicts labelled rows.";
  }

  @Override
  public String example() {
    return "examples/churn.csv --model runs/churn --threshold 0.3";
  }

  @Override
  public List<OptionGroup> options() {
    return List.of(
        OptionGroup.of("Model", ScoringOptions.MODEL, ScoringOptions.THRESHOLD),
        OptionGroup.of(
            "Data",
            ScoringOptions.LABEL,
            ScoringOptions.WEIGHT,
            ScoringOptions.NO_WEIGHT,
            DataOptions.FORMAT,
            DataOptions.MISSING));
  }

  @Override
  public int run(Invocation call) throws IOException {
    Model model = ScoringOptions.model(call);
    Threshold threshold = ScoringOptions.threshold(call.options(), model);
    Metrics metrics;
    try (ScoringData data = ScoringOptions.load(call, model, model.labels(), List.of())) {
      metrics = Evaluation.of(model, threshold, data.blocks());
    }
    List<String> classes = model.labels().classes();
    if (classes.size() == 2 && metrics.auc() == null) {
      call.console().note("All rows are of one class, so there is no AUC or average precision.");
    }
    if (classes.isEmpty() && metrics.r2() == null) {
      call.console().note("All rows have the same label, so there is no R².");
    }
    boolean json = call.options().get(CommonOptions.JSON);
    call.console().result(json ? Json.text(metrics) : MetricsText.of(metrics, classes));
    return ExitStatus.DONE;
  }
}
