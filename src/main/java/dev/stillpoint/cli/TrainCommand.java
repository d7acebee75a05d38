package dev.stillpoint.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.CsvOutput;
import dev.stillpoint.InputException;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import dev.stillpoint.report.Coefficients;
import dev.stillpoint.report.GuaranteeSummary;
import dev.stillpoint.report.Landscape;
import dev.stillpoint.report.Measurements;
import dev.stillpoint.report.Summary;
import dev.stillpoint.report.Trace;
import dev.stillpoint.report.TrainPage;
import dev.stillpoint.stationarity.Point;
import dev.stillpoint.training.DataOptions;
import dev.stillpoint.training.Diagnostics;
import dev.stillpoint.training.Fit;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.RunFolder;
import dev.stillpoint.training.TrainOptions;
import dev.stillpoint.training.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** {@code stillpoint train}. */
final class TrainCommand extends FolderCommand<Fit> {
  @Override
  public String name() {
    return "train";
  }

  @Override
  public String synopsis() {
    return "DATA --out DIR [options]";
  }

  @Override
  public String purpose() {
    return "Fits a model, and shows how close to the optimum it came.";
  }

  @Override
  public String example() {
    return "examples/churn.csv --label churned --out runs/churn";
  }

  @Override
  public List<OptionGroup> options() {
    return TrainOptions.GROUPS;
  }

  @Override
  void check(Options options) {
    TrainOptions.check(options);
    if (options.has(TrainOptions.PATIENCE) && !options.has(DataOptions.VALIDATION)) {
      throw new InputException("--patience needs --validation.");
    }
  }

  @Override
  List<String> results() {
    return List.of(RunFolder.COEFFICIENTS, RunFolder.MODEL, RunFolder.REPORT);
  }

  @Override
  Fit start(Prepared prepared, Options given) {
    return new Fit(prepared);
  }

  @Override
  List<String> tableColumns(Fit fit) {
    List<String> columns =
        new ArrayList<>(
            List.of(Trace.STEP, Measurements.PASSES, Measurements.SECONDS, Measurements.OBJECTIVE));
    boolean smooth = fit.options().get(TrainOptions.LOSS).isSmooth();
    if (smooth) {
      columns.add(Measurements.GRADIENT_NORM);
    }
    if (fit.sgd() == null || fit.options().has(TrainOptions.GAP)) {
      columns.add(Measurements.GAP);
    } else if (smooth && !fit.prepared().problem().hasProx()) {
      columns.add(Measurements.BATCH_ESTIMATE);
    }
    if (fit.options().get(TrainOptions.CURVATURE)) {
      columns.addAll(List.of(Landscape.LAMBDA_MAX, Landscape.LAMBDA_MIN));
    }
    if (fit.options().has(DataOptions.VALIDATION)) {
      columns.add(Measurements.VALIDATION_LOSS);
    }
    return columns;
  }

  @Override
  int summarize(Fit fit, ObjectNode summary) {
    Result result = fit.result();
    Summary.addResult(summary, result);
    addFindings(fit, summary);
    summary.put("method", Values.text(fit.options().get(TrainOptions.METHOD)));
    Labels labels = fit.prepared().data().labels();
    summary.put("positive", labels.kind() == Labels.Kind.BINARY ? labels.classes().get(1) : null);
    summary.set(GuaranteeSummary.FIELD, fit.guarantee());
    summary.put(ADVICE, fit.advice());
    if (result.outcome() == Outcome.DIVERGED) {
      return ExitStatus.DIVERGED;
    }
    return fit.missedTarget() ? ExitStatus.NOT_CONVERGED : ExitStatus.DONE;
  }

  @Override
  void write(Fit fit, ObjectNode summary, FileSystem files, Path folder) throws IOException {
    Model model = Summary.outcome(summary) == Outcome.DIVERGED ? null : fit.model();
    try (OutputStream page = files.create(new Path(folder, RunFolder.REPORT))) {
      TrainPage.of(summary, fit.trace(), model).write(page);
    }
    if (model == null) {
      return;
    }
    Storage.write(model, new Path(folder, RunFolder.MODEL), files.getConf());
    try (CsvOutput csv = new CsvOutput(files.create(new Path(folder, RunFolder.COEFFICIENTS)))) {
      Coefficients.write(model, csv);
    }
  }

  @Override
  String describe(JsonNode summary, String dir) {
    List<String> lines = Summary.lines(summary);
    lines.addAll(GuaranteeSummary.lines(summary.path(GuaranteeSummary.FIELD)));
    boolean diverged = Summary.outcome(summary) == Outcome.DIVERGED;
    lines.add(
        diverged
            ? "No model was written. Another run into " + dir + " needs --overwrite."
            : "The model and its summary are in " + dir);
    return String.join("\n", lines);
  }

  private static void addFindings(Fit fit, ObjectNode summary) {
    Diagnostics.Findings found = fit.findings();
    summary.put("passes", fit.result().measurement().passes() + found.passes());
    Point point = found.point();
    if (point != null) {
      Landscape.addCurvature(summary, found.curvature(), point);
    }
    int hiddenUnits = fit.prepared().problem().architecture().hiddenUnits();
    if (hiddenUnits > 0 && fit.result().outcome() != Outcome.DIVERGED) {
      Landscape.addDeadUnits(summary, found.dead(), hiddenUnits);
    }
  }
}
