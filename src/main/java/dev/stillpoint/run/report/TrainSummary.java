package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;
import static java.lang.Double.NaN;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Diagnostics;
import dev.stillpoint.run.training.FitResult;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.stats.inference.Inference;
import dev.stillpoint.stats.stationarity.Curvature;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Heterogeneity;
import dev.stillpoint.stats.stationarity.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a fit ended, with the exact figures of the returned model, which a diverged run lacks.
 *
 * @param constantLoss the best constant's on the training rows, if the labels alone give it
 * @param training the metrics on the training rows, under a log link
 * @param method that took the last steps
 * @param methods all that took steps, in their order; null in a summary of format 1
 */
public record TrainSummary(
    Outcome outcome,
    double objective,
    double gradientNorm,
    double gap,
    boolean gapProven,
    double loss,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double constantLoss,
    double validationLoss,
    long steps,
    double passes,
    @JsonUnwrapped @Nullable Landscape landscape,
    @JsonUnwrapped @Nullable Units units,
    String method,
    @Nullable List<String> methods,
    @JsonUnwrapped @Nullable ModelSummary model,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<PenaltySummary> penalty,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable QualitySummary training,
    @Nullable QualitySummary validation,
    @Nullable GuaranteeSummary guarantee,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Heterogeneity heterogeneity,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Inference inference) {
  static final String OPTIMISATION = "The way to the optimum";
  static final String MODEL = "The model";

  /** What the Hessian's extreme eigenvalues say of the returned point. */
  public record Landscape(
      Point point, double lambdaMax, double lambdaMin, boolean curvatureSettled) {
    String inWords(boolean gapProven) {
      String verdict =
          switch (point) {
            case SADDLE ->
                "The point is a saddle, not a minimum: the gradient is small, and the objective curves down in some direction.";
            case MINIMUM ->
                gapProven
                    ? "The objective is convex, so the point is a minimum to within the gap."
                    : "The point looks like a minimum: the gradient is small, and no direction was found in which the objective curves down. The estimates cannot prove that there is none.";
            case DEGENERATE ->
                "The point is degenerate: the gradient is small, but the curvature does not tell a minimum from a plateau or a saddle, and f may be far above its lowest.";
            case NOT_STATIONARY ->
                "The point is not stationary: the gradient is not small enough to call it a minimum or a saddle.";
          };
      return text(
          "{} The Hessian's eigenvalues span at least the range from {} to {}{}.",
          verdict,
          lambdaMin,
          lambdaMax,
          curvatureSettled ? "" : "; these estimates had not settled");
    }
  }

  /** A network's hidden units, and those that are flat on every row. */
  public record Units(int hiddenUnits, int deadUnits, boolean deadLayer) {}

  /** Of a fit that has ended. */
  public static TrainSummary of(FitResult fit, LoadedProblem loaded) {
    Result result = fit.result();
    Measurement end = result.measurement();
    boolean ended = result.outcome() != Outcome.DIVERGED;
    Diagnostics.Findings found = fit.findings();
    Point point = found.point();
    Curvature curvature = found.curvature();
    int hiddenUnits = loaded.problem().architecture().hiddenUnits();

    Guarantee guarantee = fit.guarantee();
    Assessment assessment = fit.assessment();
    Quality quality = assessment == null ? null : assessment.quality();
    Quality training = assessment == null ? null : assessment.training();
    return new TrainSummary(
        result.outcome(),
        ended ? end.objective() : NaN,
        ended ? end.gradientNorm() : NaN,
        ended ? end.gap() : NaN,
        ended && result.gapProven(),
        ended ? end.loss() : NaN,
        assessment != null && assessment.constantLoss() > 0 ? assessment.constantLoss() : null,
        ended ? end.validationLoss() : NaN,
        end.step(),
        end.passes() + found.passes(),
        point == null
            ? null
            : new Landscape(point, curvature.max(), curvature.min(), curvature.hasSettled()),
        hiddenUnits > 0 && ended
            ? new Units(hiddenUnits, found.dead().count(), found.dead().wholeLayer())
            : null,
        fit.method(),
        fit.methods(),
        ModelSummary.of(fit.labels(), assessment == null ? null : assessment.model()),
        assessment == null ? null : PenaltySummary.of(loaded, assessment),
        training == null ? null : QualitySummary.of(training),
        quality == null ? null : QualitySummary.of(quality),
        guarantee == null ? null : GuaranteeSummary.of(guarantee, fit.batchEstimate()),
        found.heterogeneity(),
        fit.inference());
  }

  /** The result at these parameters, as far as a summary holds it. */
  public Result result(double[] parameters) {
    var end =
        new Measurement(
            steps, passes, objective, gradientNorm, gap, loss, validationLoss, NaN, NaN, NaN, NaN);
    return new Result(outcome, parameters, end, gapProven, List.of());
  }

  public boolean diverged() {
    return outcome == Outcome.DIVERGED;
  }

  /** The text for the terminal. */
  public List<String> lines(RunSummary run, TrainOptions options) {
    Document document = new Document();
    describe(document, run, options);
    if (inference != null) {
      InferenceText.describe(document, inference, false);
    }
    List<String> lines = new ArrayList<>(document.lines());
    if (guarantee != null) {
      Document theory = new Document();
      guarantee.describe(theory.part(""));
      lines.add("");
      lines.addAll(theory.lines(Figures::ascii));
    }
    return lines;
  }

  /** The part on how good the model is: on the validation rows, if there are some. */
  Part quality(Document document) {
    return document.part(
        "The model on the " + (validation == null ? "training" : "validation") + " rows");
  }

  /** Words all but the standard errors and the guarantee: first the model, and then the proof. */
  void describe(Document document, RunSummary run, TrainOptions options) {
    QualitySummary measured = validation == null ? training : validation;
    Part quality = quality(document);
    if (measured != null) {
      measured.describe(quality);
    }
    Part terms = document.part(MODEL);
    if (penalty != null) {
      PenaltySummary.describe(terms, penalty);
    }
    document.part(InferenceText.HEADING);
    String trouble = trouble(options);
    document.headline =
        trouble != null || model == null
            ? Objects.toString(trouble, "")
            : model.headline(howGood(measured));
    document.remark(validation == null ? "" : validation.verdict("validation rows"));
    document.remark(model == null ? "" : model.sentence());
    document.remark(trouble == null ? ending(options) : "");
    if (landscape != null) {
      document.remark(landscape.inWords(gapProven));
    }
    if (units != null && units.deadUnits > 0) {
      document.remark(
          "{} of {} hidden units {} dead: flat on every training row.",
          units.deadUnits,
          units.hiddenUnits,
          units.deadUnits == 1 ? "is" : "are");
    }
    document.remark(heterogeneity == null ? "" : heterogeneity.sentence());
    Part part = document.part(OPTIMISATION);
    Sections.closeness(part, objective, gap, gapProven);
    part.fact(Sections.gradientName(options), gradientNorm, "exact, at the returned model");
    part.fact("Validation loss", Figures.figure(validationLoss, NaN, 6), "training loss {}", loss);
    String used = methods == null ? method : String.join(" then ", methods);
    String work = "by {}; training took {} s, with the {} engine and {} kernels";
    part.fact("Passes", passes, work, used, run.seconds().train(), run.engine(), run.kernels());
  }

  private String howGood(@Nullable QualitySummary measured) {
    if (measured != null) {
      return text(
          "{} on the {} rows", measured.lead(), validation == null ? "training" : "validation");
    } else if (constantLoss == null) {
      return Double.isFinite(loss) ? text("a mean loss of {} on the training rows", loss) : "";
    }
    double gain = 1 - loss / constantLoss;
    return text(
        "its loss on the training rows is {} {} that of the best constant prediction",
        Figures.percent(Math.abs(gain)),
        gain < 0 ? "above" : "below");
  }

  private String work() {
    return text(steps == 1 ? "{} step" : "{} steps", steps);
  }

  /** What makes the model unfit for use, or null. */
  private @Nullable String trouble(TrainOptions options) {
    if (units != null && units.deadLayer) {
      return "After " + work() + " a whole layer of the network is dead, so it can learn no more.";
    } else if (inference != null && !inference.separated().isEmpty()) {
      return text(
          "After {}, some rows are separable, which leaves {} of the {} coefficients without a finite optimum.",
          work(),
          inference.separated().size(),
          inference.coefficients().size());
    }
    return outcome == Outcome.NO_OPTIMUM || diverged() ? ending(options) : null;
  }

  private String ending(TrainOptions options) {
    String separable = options.objective().loss().hasLogLink() ? "some labels of 0" : "the classes";
    return switch (outcome) {
      case CONVERGED ->
          text(
              "Converged {}, {}.",
              steps == 0 && penalty != null
                  ? "in the fits that learnt its penalty"
                  : "after " + work(),
              closeness(options));
      case BUDGET_SPENT -> text("Spent its budget of {}, {}.", work(), closeness(options));
      case STOPPED_EARLY ->
          text("Stopped after {}, as the validation loss no longer fell.", work());
      case NO_OPTIMUM ->
          text(
              "There is no optimum: {} are separable, and nothing bounds the weights. Stopped after {}.",
              separable,
              work());
      case DIVERGED -> text("Diverged at step {}.", steps);
    };
  }

  private String closeness(TrainOptions options) {
    if (gapProven && gap < 1) {
      return text("provably within a relative {} of the optimum", Measurements.claimed(gap));
    }
    return Double.isFinite(gradientNorm)
        ? text(
            "at a {} of {}", Sections.gradientName(options).toLowerCase(Locale.ROOT), gradientNorm)
        : text("at an objective of {}", objective);
  }
}
