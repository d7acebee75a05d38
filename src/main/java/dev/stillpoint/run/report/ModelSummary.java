package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a model predicts, and with how many weights.
 *
 * @param modelKind in words; null if there is no model, and in an earlier release's summary
 * @param label a table's label column
 * @param nonzeros of the weights, which leave out intercepts; null if there is no model
 * @param references the values that have no coefficient; null if all have one
 */
public record ModelSummary(
    @Nullable String modelKind,
    @Nullable String label,
    @Nullable String positive,
    @Nullable Integer nonzeros,
    int weights,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> references) {
  public static ModelSummary of(Model model) {
    return of(model.labels(), model);
  }

  static ModelSummary of(Labels labels, @Nullable Model model) {
    String positive = labels.classes().size() == 2 ? labels.classes().get(1) : null;
    if (model == null) {
      return new ModelSummary(null, labels.column(), positive, null, 0, null);
    }
    int weights = model.architecture().weights();
    int nonzeros = (int) Arrays.stream(model.parameters(), 0, weights).filter(w -> w != 0).count();
    List<String> references = model.mapping().references();
    return new ModelSummary(
        kindOf(model.architecture()),
        labels.column(),
        positive,
        nonzeros,
        weights,
        references.isEmpty() ? null : references);
  }

  private static String kindOf(Architecture shape) {
    String loss = shape.loss().toString();
    if (!shape.isLinear()) {
      return "neural network";
    }
    return switch (StringUtils.substringBefore(loss, ':')) {
      case "logistic", "softmax", "gamma" -> loss + " regression";
      case "poisson" -> "Poisson regression";
      case "tweedie" -> "Tweedie regression";
      case "huber" -> "Huber regression";
      case "squared" -> "linear regression";
      case "hinge", "squared-hinge" -> "linear support vector machine";
      default -> "linear model";
    };
  }

  /** What kind of model it is, of what, and how good. */
  String headline(String quality) {
    String of = label == null ? "" : text(" of '{}'", label);
    return text(
        "A {}{}{}.",
        Objects.toString(modelKind, "model"),
        of,
        quality.isEmpty() ? "" : ": " + quality);
  }

  String sentence() {
    List<String> said = new ArrayList<>();
    if (positive != null) {
      said.add(text("The positive class is '{}'.", positive));
    }
    if (nonzeros != null) {
      said.add(text("Non-zero weights: {} of {}.", nonzeros, weights));
    }
    if (references != null) {
      said.add(text("Coefficients are relative to {}.", String.join(", ", references)));
    }
    return String.join(" ", said);
  }
}
