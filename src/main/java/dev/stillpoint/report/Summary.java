package dev.stillpoint.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.optim.Measurement;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How a training run ended: as fields of summary.json, and those again in words. */
public final class Summary {
  private Summary() {}

  /** Adds the outcome and the exact figures of the returned model, which a diverged run lacks. */
  public static void addResult(ObjectNode summary, Result result) {
    Measurement end = result.measurement();
    boolean model = result.outcome() != Outcome.DIVERGED;
    summary
        .put("outcome", result.outcome().name().toLowerCase(Locale.ROOT).replace('_', '-'))
        .put("objective", model ? end.objective() : Double.NaN)
        .put("gradientNorm", model ? end.gradientNorm() : Double.NaN)
        .put("gap", model ? end.gap() : Double.NaN)
        .put("gapProven", model && result.gapProven())
        .put("loss", model ? end.loss() : Double.NaN)
        .put("validationLoss", model ? end.validationLoss() : Double.NaN)
        .put("steps", end.step())
        .put("passes", end.passes());
  }

  public static Outcome outcome(JsonNode summary) {
    return Outcome.valueOf(
        summary.path("outcome").asText().toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** A few lines for the terminal. */
  public static List<String> lines(JsonNode summary) {
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "%s after %,d steps and %.1f passes (%.2f s).",
            Landscape.isDead(summary) ? "Ended with a dead layer" : headline(outcome(summary)),
            summary.path("steps").asLong(),
            Json.number(summary, "passes"),
            Json.number(summary.path("seconds"), "train")));
    boolean mapping = hasMapping(summary);
    String kind =
        summary.path("gapProven").asBoolean()
            ? "at most %.3g (proven)"
            : "about %.3g (an estimate)";
    addFigure(lines, "objective", "%.12g", Json.number(summary, "objective"));
    addFigure(
        lines,
        mapping ? "gradient mapping" : "gradient norm",
        "%.4g",
        Json.number(summary, "gradientNorm"));
    addFigure(lines, "relative gap", kind, Json.number(summary, "gap"));
    addFigure(lines, "validation loss", "%.6g", Json.number(summary, "validationLoss"));
    Landscape.addLines(lines, summary);
    lines.add(
        line(
            "ran with",
            "%s, the %s engine and %s kernels"
                .formatted(
                    summary.path("method").asText(),
                    summary.path("engine").asText(),
                    summary.path("kernels").asText())));
    return lines;
  }

  /** Whether a projection or L1 puts the gradient mapping in place of the gradient. */
  static boolean hasMapping(JsonNode summary) {
    JsonNode options = summary.path("options");
    return options.has("project") || options.path("l1").asDouble() > 0;
  }

  /** A named item under the headline. */
  public static String line(String name, String text) {
    return String.format(Locale.ROOT, "  %-17s %s", name, text);
  }

  /** Adds a {@link #line}, unless the figure does not apply. */
  public static void addFigure(List<String> lines, String name, String format, double value) {
    if (Double.isFinite(value)) {
      lines.add(line(name, String.format(Locale.ROOT, format, value)));
    }
  }

  private static String headline(Outcome outcome) {
    return switch (outcome) {
      case CONVERGED -> "Converged";
      case BUDGET_SPENT -> "Spent the budget";
      case STOPPED_EARLY -> "Stopped early, as the validation loss no longer fell,";
      case NO_OPTIMUM -> "Found that there is no optimum";
      case DIVERGED -> "Diverged";
    };
  }
}
