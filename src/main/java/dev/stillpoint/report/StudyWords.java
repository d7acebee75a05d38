package dev.stillpoint.report;

import static dev.stillpoint.report.Summary.line;
import static dev.stillpoint.report.Words.count;
import static dev.stillpoint.report.Words.figure;
import static dev.stillpoint.report.Words.has;
import static dev.stillpoint.report.Words.interval;
import static dev.stillpoint.report.Words.items;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.optim.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A {@link StudySummary} in words, for the terminal and the page. */
public final class StudyWords {
  private StudyWords() {}

  /** Lines for the terminal. */
  public static List<String> lines(JsonNode summary) {
    List<String> lines = new ArrayList<>(List.of(headline(summary)));
    List<JsonNode> combinations = items(summary, StudySummary.COMBINATIONS);
    for (JsonNode one : combinations) {
      if (combinations.size() > 1) {
        lines.add(one.path("name").asText() + ": " + verdict(one, summary));
      }
      addFindings(lines, one, summary);
    }
    items(summary, "scaling").forEach(family -> lines.add(scaling(family)));
    return lines;
  }

  private static void addFindings(List<String> lines, JsonNode one, JsonNode summary) {
    lines.add(
        line(
            "replicas",
            "%s, each of %s steps of size %s, batch size %s"
                .formatted(
                    count(summary, "replicas"),
                    count(one, "steps"),
                    figure(one, "stepSize"),
                    count(one, "batchSize"))));
    if (has(one, "bound")) {
      lines.addAll(GuaranteeSummary.constantLines(one.path(GuaranteeSummary.FIELD)));
    }
    if (has(one.path("best"), "mean")) {
      lines.add(
          line(
              "best step",
              "%s at step %s, on held-out replicas"
                  .formatted(interval(one.path("best")), count(one.path("best"), "step"))));
    }
    if (has(one.path("last"), "mean")) {
      lines.add(line("last step", interval(one.path("last"))));
    }
    if (has(one.path("lastObjective"), "mean")) {
      lines.add(line("last objective", interval(one.path("lastObjective"))));
    }
    if (one.hasNonNull("target")) {
      lines.add(line("target", target(one.path("target"))));
    }
    JsonNode moment = one.path("secondMoment");
    if (!moment.path("checks").isEmpty()) {
      long violations =
          items(moment, "checks").stream()
              .mapToLong(check -> check.path("violations").asLong())
              .sum();
      lines.add(
          line(
              "E|g|^2 inequality",
              violations == 0
                  ? "holds at all " + count(moment, "points") + " measured points"
                  : "fails " + violations + " times"));
    }
    if (moment.isObject()) {
      lines.add(
          line(
              "fit (no bound)",
              Words.triple(moment.path("fit"))
                  + "; relaxed growth: "
                  + Words.triple(moment.path("relaxedGrowthFit"))));
    }
  }

  /** The whole study in a sentence. */
  static String headline(JsonNode summary) {
    List<JsonNode> all = items(summary, StudySummary.COMBINATIONS);
    if (all.size() == 1) {
      return verdict(summary, summary);
    }
    Map<String, Long> tally =
        all.stream()
            .collect(Collectors.groupingBy(StudyWords::state, TreeMap::new, Collectors.counting()));
    if (tally.size() == 1) {
      return "In %s combinations, %s."
          .formatted(all.size() == 2 ? "both" : "all " + all.size(), state(summary));
    }
    return tally.entrySet().stream()
        .map(kind -> kind.getKey() + " in " + kind.getValue())
        .collect(Collectors.joining(", ", "Of " + all.size() + " combinations, ", "."));
  }

  private static String state(JsonNode one) {
    if (Summary.outcome(one) == Outcome.DIVERGED) {
      return "a replica diverged";
    }
    return switch (one.path("verdict").asText("")) {
      case "holds" -> "KR23's bound holds";
      case "violated" -> "KR23's bound is violated";
      case "inconclusive" -> "the verdict is inconclusive";
      default -> "no guarantee applies";
    };
  }

  private static String verdict(JsonNode one, JsonNode summary) {
    JsonNode weighted = one.path("weighted");
    String failed = one.path(GuaranteeSummary.FIELD).path(GuaranteeSummary.FAILED).asText("");
    if (Summary.outcome(one) == Outcome.DIVERGED) {
      return "At least one replica diverged"
          + (failed.isEmpty() ? "." : "; no guarantee applies, since " + failed + ".");
    } else if (!failed.isEmpty()) {
      String found =
          has(weighted, "mean")
              ? "the mean of %s over the run is %s"
                  .formatted(
                      Summary.hasMapping(summary) ? "the gradient mapping" : "E|grad f|",
                      interval(weighted))
              : "E f ends at " + interval(one.path("lastObjective"));
      return "No guarantee applies, since %s; %s.".formatted(failed, found);
    }
    String measured = "the weighted mean of E|grad f| is " + interval(weighted);
    String bound = figure(one, "bound");
    return switch (one.path("verdict").asText()) {
      case "holds" ->
          "KR23's bound holds: %s, and the bound of %s is %s times that."
              .formatted(measured, bound, Words.rough(one, "ratio"));
      case "violated" ->
          "KR23's bound is violated: %s, above the bound of %s.".formatted(measured, bound);
      default ->
          "The study is inconclusive: %s and the bound is %s; more replicas can tell them apart."
              .formatted(measured, bound);
    };
  }

  static String target(JsonNode target) {
    String state =
        switch (target.path("verdict").asText()) {
          case "holds" -> "is met";
          case "violated" -> "is missed, on the whole and at the best measured step";
          default -> "is neither clearly met nor clearly missed";
        };
    String reached =
        has(target, "reachedAt")
            ? "; the mean is first measured within it at step " + count(target, "reachedAt")
            : "";
    String planned =
        has(target, "plannedSteps")
            ? " (the plan takes " + count(target, "plannedSteps") + " steps)"
            : "";
    return "epsilon = " + figure(target, StudySummary.EPSILON) + " " + state + reached + planned;
  }

  static String scaling(JsonNode family) {
    String name = family.path("name").asText();
    String measured =
        has(family, "measuredExponent")
            ? "the measured steps grow as 1/epsilon^" + Words.rough(family, "measuredExponent")
            : "too few targets were reached after the start to tell how the steps grow";
    String planned =
        has(family, "plannedExponent")
            ? "the planned ones grow as 1/epsilon^"
                + Words.rough(family, "plannedExponent")
                + ", and "
            : "";
    return "%s, %s; %sthe theory's worst rate is 1/epsilon^4."
        .formatted(name.isEmpty() ? "As epsilon falls" : "With " + name, measured, planned);
  }
}
