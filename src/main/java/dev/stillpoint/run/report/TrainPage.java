package dev.stillpoint.run.report;

import dev.stillpoint.Setting;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Trace;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The page of a training run: its summary in words, with charts of its trace and its model. */
public record TrainPage(
    Page page, TrainSummary summary, RunSummary run, TrainOptions options, Trace trace) {
  /** An optimisation error below this share of the generalisation gap is not worth more steps. */
  private static final double NEGLIGIBLE = 0.1;

  /** A run that diverged has no model. */
  public void fill(@Nullable Assessment assessment) {
    Document document = page.document;
    summary.describe(document, run, options);
    document.remark(run.advice());
    Part part = document.part(TrainSummary.OPTIMISATION);
    if (trace.size() > 1) {
      addCharts(part);
    }
    addCurvature(part);
    addErrors(part);
    if (summary.guarantee() != null) {
      summary.guarantee().describe(part);
    }
    if (assessment != null) {
      if (summary.inference() != null) {
        InferencePage.add(document, summary.inference(), assessment);
      }
      if (assessment.quality() == null) {
        document.remark(
            "To see how good the model is on new rows, hold some out with {} 0.2.",
            Setting.VALIDATION);
      }
      Quality quality = assessment.quality() == null ? assessment.training() : assessment.quality();
      if (quality != null) {
        QualityPage.add(summary.quality(document), assessment.model(), quality);
      }
      Sections.model(
          document.part(TrainSummary.MODEL),
          assessment,
          summary.inference(),
          "Over the training rows");
    } else {
      document.remark("No model was written.");
    }
    Sections.settings(part, run);
  }

  private void addCharts(Part part) {
    double[] steps = trace.column(Trace.STEP);
    String exact = "Exact, from full passes.";
    part.chart("Objective", "f", exact).line("f", steps, trace.column(Measurements.OBJECTIVE));
    double bound = summary.guarantee() == null ? Double.NaN : summary.guarantee().bound();
    String bounded = "The bound is on a mean over the run, not on each step.";
    part.chart(Sections.gradientName(options), "norm", Double.isFinite(bound) ? bounded : exact)
        .line("exact", steps, trace.column(Measurements.GRADIENT_NORM))
        .line("from the batches", steps, column(Measurements.BATCH_ESTIMATE, Math::sqrt))
        .level("KR23 bound", summary.steps(), bound);
    String gap = "At the end it is " + Sections.gapKind(summary.gapProven()) + ".";
    part.chart("Relative gap", "(f − f*)/f", gap)
        .line("gap", steps, trace.column(Measurements.GAP));
    part.chart("Step size", "η", "Of the step that follows each measurement.")
        .line("η", steps, trace.column(Measurements.STEP_SIZE));
    if (options.objective().penalty().equals(Penalty.NONE)
        && options.objective().strength().isEmpty()
        && options.objective().prior() == null) {
      part.chart("Weight norm", "‖x‖", "No penalty holds the weights back.")
          .line("‖x‖", steps, trace.column(Measurements.WEIGHT_NORM));
    }
    double[] validation = trace.column(Measurements.VALIDATION_LOSS);
    if (Arrays.stream(validation).anyMatch(Double::isFinite)) {
      part.chart("Training and validation loss", "mean loss", "Mean losses, without the penalty.")
          .line("training", steps, trace.column(Measurements.LOSS))
          .line("validation", steps, validation);
    }
  }

  private void addCurvature(Part part) {
    double[] steps = trace.column(Trace.STEP);
    String note = "The Hessian's largest eigenvalue, estimated from below.";
    Chart chart = part.chart("Sharpness", "eigenvalue", note);
    // Where the steps shrink, 2/eta grows too far for a linear axis.
    boolean constant =
        options.sgd().schedule() == null || options.sgd().schedule() == Schedule.CONSTANT;
    (constant ? chart.linear() : chart).line("λ max", steps, trace.column(Measurements.LAMBDA_MAX));
    // Other methods step in another metric, in which 2/eta says nothing of the Hessian.
    if (options.method() == Method.SGD && options.sgd().momentumOrDefault() == 0) {
      chart.reference("2/η", steps, column(Measurements.STEP_SIZE, size -> 2 / size));
    }
    note = "The Hessian's smallest eigenvalue, estimated from above.";
    part.chart("Lowest curvature", "eigenvalue", note)
        .linear()
        .line("λ min", steps, trace.column(Measurements.LAMBDA_MIN));
    note = "In the step before each measurement. Rises are left out.";
    note +=
        options.network().isLinear()
            ? ""
            : " A network has no β, so the lemma's figure is no bound.";
    part.chart("Decrease of f", "decrease", note)
        .line("found", steps, trace.column(Measurements.DECREASE))
        .reference("descent lemma", steps, trace.column(Measurements.PROMISED_DECREASE));
  }

  private double[] column(String name, DoubleUnaryOperator function) {
    return Arrays.stream(trace.column(name)).map(function).toArray();
  }

  /** Sets what more steps could gain beside what only more data or a penalty could. */
  private void addErrors(Part part) {
    double optimisation = summary.gap() * summary.objective();
    double generalisation = summary.validationLoss() - summary.loss();
    if (Double.isFinite(optimisation + generalisation)) {
      String answer =
          optimisation <= NEGLIGIBLE * Math.abs(generalisation)
              ? "Hardly. What is left of the training objective is small"
              : "They might. What may be left of the training objective is not small";
      part.section("Would more steps help?", "")
          .say("{} beside the difference between validation and training loss.", answer)
          .row(
              "Optimisation error f − f* (" + Sections.gapKind(summary.gapProven()) + ")",
              optimisation)
          .row("Generalisation gap (validation − training loss)", generalisation);
    }
  }
}
