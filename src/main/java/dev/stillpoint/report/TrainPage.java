package dev.stillpoint.report;

import static dev.stillpoint.report.Words.count;
import static dev.stillpoint.report.Words.figure;
import static dev.stillpoint.report.Words.has;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.model.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The report of a training run. */
public final class TrainPage {
  /** An optimisation error below this share of the generalisation gap is not worth more steps. */
  private static final double NEGLIGIBLE = 0.1;

  /** No gap below the precision of f itself is claimed. */
  private static final double ROUNDING = 1e-15;

  private final JsonNode summary;
  private final Trace trace;
  private final double[] steps;
  private final Page page;

  private TrainPage(JsonNode summary, Trace trace) {
    this.summary = summary;
    this.trace = trace;
    steps = trace.column(Trace.STEP);
    page = new Page(summary, headline(summary));
    page.remark(Landscape.verdict(summary));
  }

  /** From the whole summary and trace. A run that diverged has no model. */
  public static Page of(JsonNode summary, Trace trace, @Nullable Model model) {
    TrainPage report = new TrainPage(summary, trace);
    report.addTiles();
    report.addCharts();
    report.addCurvature();
    report.addErrors();
    Sections.constants(report.page, summary.path(GuaranteeSummary.FIELD));
    Sections.coefficients(
        report.page, model, "Of the returned model; coefficients.csv has them all.");
    Sections.settings(report.page, summary);
    return report.page;
  }

  private static String headline(JsonNode summary) {
    String work = count(summary, "steps") + " steps";
    if (Landscape.isDead(summary)) {
      return "After " + work + " a whole layer of the network is dead, so it can learn no more.";
    }
    return switch (Summary.outcome(summary)) {
      case CONVERGED -> "Converged after " + work + closeness(summary);
      case BUDGET_SPENT -> "Spent its budget of " + work + closeness(summary);
      case STOPPED_EARLY -> "Stopped after " + work + ", as the validation loss no longer fell.";
      case NO_OPTIMUM ->
          "There is no optimum: the classes are separable, and nothing bounds the weights.";
      case DIVERGED -> "Diverged at step " + count(summary, "steps") + ", so no model was written.";
    };
  }

  private static String closeness(JsonNode summary) {
    if (summary.path("gapProven").asBoolean() && Json.number(summary, "gap") < 1) {
      double gap = Math.max(ROUNDING, Json.number(summary, "gap"));
      return ", provably within a relative " + figure(gap) + " of the optimum.";
    } else if (has(summary, "gradientNorm")) {
      return ", at a "
          + Sections.gradientName(summary).toLowerCase(Locale.ROOT)
          + " of "
          + figure(summary, "gradientNorm")
          + ".";
    }
    return ", at an objective of " + figure(summary, "objective") + ".";
  }

  private String gapKind() {
    return summary.path("gapProven").asBoolean() ? "a proven bound" : "an estimate";
  }

  private void addTiles() {
    page.tile("Objective", Json.number(summary, "objective"), "exact, at the returned model");
    page.tile(
        Sections.gradientName(summary),
        Json.number(summary, "gradientNorm"),
        "exact, at the returned model");
    page.tile("Relative gap", Json.number(summary, "gap"), gapKind());
    page.tile(
        "Validation loss",
        Json.number(summary, "validationLoss"),
        "training loss " + figure(summary, "loss"));
    page.tile(
        "Passes",
        Json.number(summary, "passes"),
        "in " + figure(summary.path("seconds"), "train") + " s");
  }

  private void addCharts() {
    page.chart(
        new Chart("Objective", "Exact, from full passes.")
            .line("f", steps, trace.column(Measurements.OBJECTIVE)));
    double bound = Json.number(summary.path(GuaranteeSummary.FIELD), "bound");
    page.chart(
        new Chart(
                Sections.gradientName(summary),
                Double.isFinite(bound)
                    ? "The bound is on a mean over the run, not on each step."
                    : "Exact, from full passes.")
            .line("exact", steps, trace.column(Measurements.GRADIENT_NORM))
            .line(
                "from the batches",
                steps,
                Arrays.stream(trace.column(Measurements.BATCH_ESTIMATE)).map(Math::sqrt).toArray())
            .nextColour()
            .level("KR23 bound", Json.number(summary, "steps"), bound));
    page.chart(
        new Chart("Relative gap", "(f − f*)/f. At the end it is " + gapKind() + ".")
            .line("gap", steps, trace.column(Measurements.GAP)));
    page.chart(
        new Chart("Step size", "Of the step that follows each measurement.")
            .line("η", steps, trace.column(Measurements.STEP_SIZE)));
    if (Stream.of("l2", "l1", "nonconvex")
        .allMatch(name -> summary.path("options").path(name).asDouble() == 0)) {
      page.chart(
          new Chart("Weight norm", "No penalty holds the weights back.")
              .line("‖x‖", steps, trace.column(Measurements.WEIGHT_NORM)));
    }
    double[] validation = trace.column(Measurements.VALIDATION_LOSS);
    if (Arrays.stream(validation).anyMatch(Double::isFinite)) {
      page.chart(
          new Chart("Training and validation loss", "Mean losses, without the penalty.")
              .line("training", steps, trace.column(Measurements.LOSS))
              .line("validation", steps, validation));
    }
  }

  private void addCurvature() {

    Chart chart = new Chart("Sharpness", "The Hessian's largest eigenvalue, estimated from below.");
    // Where the steps shrink, 2/eta grows too far for a linear axis.
    boolean constant =
        summary.path("options").path("schedule").asText("constant").equals("constant");
    (constant ? chart.linear() : chart).line("λ max", steps, trace.column(Landscape.LAMBDA_MAX));
    // A step of svrg is taken in another metric, in which 2/eta says nothing of the Hessian.
    if (summary.path("method").asText().equals("sgd")) {
      chart
          .nextColour()
          .guide(
              "2/η",
              steps,
              Arrays.stream(trace.column(Measurements.STEP_SIZE)).map(size -> 2 / size).toArray());
    }
    page.chart(chart);
    page.chart(
        new Chart("Lowest curvature", "The Hessian's smallest eigenvalue, estimated from above.")
            .linear()
            .line("λ min", steps, trace.column(Landscape.LAMBDA_MIN)));
    page.chart(
        new Chart(
                "Decrease of f",
                "In the step before each measurement. Rises are left out."
                    + (summary.path("options").has("hidden")
                        ? " A network has no β, so the lemma's figure is no bound."
                        : ""))
            .line("found", steps, trace.column(Landscape.DECREASE))
            .nextColour()
            .guide("descent lemma", steps, trace.column(Landscape.PROMISED_DECREASE)));
  }

  /** Sets what more steps could gain beside what only more data or a penalty could. */
  private void addErrors() {
    double optimisation = Json.number(summary, "gap") * Json.number(summary, "objective");
    double generalisation = Json.number(summary, "validationLoss") - Json.number(summary, "loss");
    if (!Double.isFinite(optimisation + generalisation)) {
      return;
    }
    String answer =
        optimisation <= NEGLIGIBLE * Math.abs(generalisation)
            ? "Hardly. What is left of the training objective is small beside the difference between validation and training loss."
            : "They might. What may be left of the training objective is not small beside the difference between validation and training loss.";
    page.section(
        "Would more steps help?",
        List.of(answer),
        List.of(),
        List.of(
            List.of("Optimisation error f − f* (" + gapKind() + ")", figure(optimisation)),
            List.of("Generalisation gap (validation − training loss)", figure(generalisation))));
  }
}
