package dev.stillpoint.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.stationarity.Curvature;
import dev.stillpoint.stationarity.DeadUnits;
import dev.stillpoint.stationarity.Point;
import java.util.List;
import java.util.Locale;

/**
 * The shape of f where a run went: columns of the trace, fields of the summary, and their words.
 */
public final class Landscape {
  public static final String LAMBDA_MAX = "lambda_max";
  public static final String LAMBDA_MIN = "lambda_min";
  public static final String DECREASE = "decrease";
  public static final String PROMISED_DECREASE = "promised_decrease";

  private Landscape() {}

  public static void addCurvature(ObjectNode summary, Curvature curvature, Point point) {
    summary
        .put("lambdaMax", curvature.max())
        .put("lambdaMin", curvature.min())
        .put("curvatureSettled", curvature.hasSettled())
        .put("point", point.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  public static void addDeadUnits(ObjectNode summary, DeadUnits dead, int hiddenUnits) {
    summary
        .put("hiddenUnits", hiddenUnits)
        .put("deadUnits", dead.count())
        .put("deadLayer", dead.wholeLayer());
  }

  /** Whether the network can learn no more because a whole layer is dead. */
  public static boolean isDead(JsonNode summary) {
    return summary.path("deadLayer").asBoolean();
  }

  /** Adds to the lines of {@link Summary} what applies. */
  static void addLines(List<String> lines, JsonNode summary) {
    if (summary.has("point")) {
      lines.add(Summary.line("curvature", range(summary) + " (estimates)"));
      lines.add(Summary.line("point", summary.path("point").asText()));
    }
    if (summary.path("deadUnits").asInt() > 0) {
      lines.add(Summary.line("dead units", deadShare(summary)));
    }
  }

  /** What is known of the returned point, and no more; empty if nothing was looked for or found. */
  public static String verdict(JsonNode summary) {
    return (pointInWords(summary) + " " + deadInWords(summary)).strip();
  }

  private static String pointInWords(JsonNode summary) {
    if (!summary.has("point")) {
      return "";
    }
    String verdict =
        switch (summary.path("point").asText()) {
          case "saddle" ->
              "The point is a saddle, not a minimum: the gradient is small, and the objective curves down in some direction.";
          case "minimum" ->
              summary.path("gapProven").asBoolean()
                  ? "The objective is convex, so the point is a minimum to within the gap."
                  : "The point looks like a minimum: the gradient is small, and no direction was found in which the objective curves down. The estimates cannot prove that there is none.";
          case "degenerate" ->
              "The point is degenerate: the gradient is small, but the curvature does not tell a minimum from a plateau or a saddle.";
          default ->
              "The point is not stationary: the gradient is not small enough to call it a minimum or a saddle.";
        };
    boolean settled = summary.path("curvatureSettled").asBoolean();
    return "%s The Hessian's eigenvalues span at least the range %s%s."
        .formatted(verdict, range(summary), settled ? "" : "; these estimates had not settled");
  }

  private static String deadInWords(JsonNode summary) {
    int dead = summary.path("deadUnits").asInt();
    return dead == 0
        ? ""
        : "%s hidden units %s dead: flat on every training row."
            .formatted(deadShare(summary), dead == 1 ? "is" : "are");
  }

  private static String deadShare(JsonNode summary) {
    return summary.path("deadUnits").asInt() + " of " + summary.path("hiddenUnits").asInt();
  }

  private static String range(JsonNode summary) {
    return String.format(
        Locale.ROOT,
        "from %.4g to %.4g",
        Json.number(summary, "lambdaMin"),
        Json.number(summary, "lambdaMax"));
  }
}
