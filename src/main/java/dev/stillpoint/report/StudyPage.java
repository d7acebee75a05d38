package dev.stillpoint.report;

import static dev.stillpoint.report.StudyTables.HIGH;
import static dev.stillpoint.report.StudyTables.LOW;
import static dev.stillpoint.report.StudyTables.OBJECTIVE;
import static dev.stillpoint.report.Words.count;
import static dev.stillpoint.report.Words.figure;
import static dev.stillpoint.report.Words.has;
import static dev.stillpoint.report.Words.items;
import static dev.stillpoint.report.Words.margin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The report of a study. */
public final class StudyPage {
  private final JsonNode summary;
  private final List<JsonNode> all;
  private final Page page;
  private final String norm;

  private StudyPage(JsonNode summary) {
    this.summary = summary;
    norm = Summary.hasMapping(summary) ? "E‖mapping‖" : "E‖∇f‖";
    all = items(summary, StudySummary.COMBINATIONS);
    page = new Page(summary, StudyWords.headline(summary).replace("|grad f|", "‖∇f‖"));
  }

  /** From the whole summary and trace, and the point at which one replica ended. */
  public static Page of(JsonNode summary, Trace trace, @Nullable Model model) {
    StudyPage report = new StudyPage(summary);
    report.addCharts(trace);
    report.addScaling();
    boolean single = report.all.size() == 1;
    if (single) {
      report.addTiles();
      Sections.constants(report.page, summary.path(GuaranteeSummary.FIELD));
    } else {
      report.addComparison();
      report.addConstants();
    }
    report.addSecondMoments();
    Sections.coefficients(
        report.page,
        model,
        "Where the first replica" + (single ? "" : " of the last combination") + " ended.");
    Sections.settings(report.page, summary);
    return report.page;
  }

  private void addTiles() {
    tile("Weighted mean of " + norm, summary.path("weighted"));
    page.tile(
        "KR23 bound",
        Json.number(summary, "bound"),
        Words.rough(summary, "ratio") + " times the weighted mean");
    tile("At the best step, " + count(summary.path("best"), "step"), summary.path("best"));
    tile("At the last step, " + count(summary, "steps"), summary.path("last"));
    if (summary.hasNonNull("target")) {
      page.remark(
          "The target " + StudyWords.target(summary.path("target")).replace("epsilon", "ε") + ".");
    }
  }

  private void tile(String name, JsonNode interval) {
    String limits =
        has(interval, HIGH)
            ? "95% limits " + figure(interval, LOW) + " to " + figure(interval, HIGH)
            : "too few replicas for limits";
    page.tile(name, Json.number(interval, "mean"), limits);
  }

  private void addCharts(Trace trace) {
    String note = "The mean of " + count(summary, "replicas") + " replicas, with 95% limits.";
    Chart norms =
        new Chart(
            "Expected " + Sections.gradientName(summary).toLowerCase(Locale.ROOT),
            note
                + (all.stream().anyMatch(one -> has(one, "bound"))
                    ? " Dashed: KR23's bound."
                    : ""));
    Chart objectives = new Chart("Expected objective", note);
    Chart sizes = new Chart("Step size", "Of the step that follows each measurement.");
    Chart losses =
        new Chart("Training and validation loss", "Means without the penalty. Dashed: validation.");
    double[] owners = trace.column(Trace.COMBINATION);
    for (int index = 0; index < all.size(); index++) {
      int number = index + 1;
      int[] rows = IntStream.range(0, owners.length).filter(row -> owners[row] == number).toArray();
      Function<String, double[]> column =
          name -> Arrays.stream(rows).mapToDouble(row -> trace.get(row, name)).toArray();
      JsonNode one = all.get(index);
      double[] steps = column.apply(Trace.STEP);
      norms.band(
          label(one, norm),
          steps,
          column.apply(StudyTables.MEAN),
          column.apply(LOW),
          column.apply(HIGH));
      (all.size() == 1 ? norms.nextColour() : norms)
          .level("bound", Json.number(one, "steps"), Json.number(one, "bound"));
      objectives.band(
          label(one, "E f"),
          steps,
          column.apply(OBJECTIVE),
          column.apply(OBJECTIVE + "_" + LOW),
          column.apply(OBJECTIVE + "_" + HIGH));
      sizes.line(label(one, "η"), steps, column.apply(Measurements.STEP_SIZE));
      losses
          .line(label(one, "training"), steps, column.apply(Measurements.LOSS))
          .guide("validation", steps, column.apply(Measurements.VALIDATION_LOSS));
    }
    Stream.of(norms, objectives, sizes).forEach(page::chart);
    if (summary.path("options").has("validation")) {
      page.chart(losses);
    }
  }

  private static String label(JsonNode one, String alone) {
    String name = one.path("name").asText();
    return name.isEmpty() ? alone : name;
  }

  private void addScaling() {
    Chart chart =
        new Chart(
                "Steps to reach ε",
                "The first measured step with a mean within ε. Dashed: the plan.")
            .against("1/ε");
    for (JsonNode family : items(summary, "scaling")) {
      page.remark(StudyWords.scaling(family).replace("epsilon", "ε"));
      List<JsonNode> targets =
          items(family, "targets").stream()
              .sorted(
                  Comparator.comparingDouble(target -> -Json.number(target, StudySummary.EPSILON)))
              .toList();
      Function<String, double[]> values =
          field -> targets.stream().mapToDouble(target -> Json.number(target, field)).toArray();
      double[] inverse =
          Arrays.stream(values.apply(StudySummary.EPSILON)).map(epsilon -> 1 / epsilon).toArray();
      chart
          .line(label(family, "measured"), inverse, values.apply("reachedAt"))
          .guide("planned", inverse, values.apply("plannedSteps"));
    }
    page.chart(chart);
  }

  private void addComparison() {
    boolean targets = summary.hasNonNull("target");
    List<String> header =
        new ArrayList<>(
            List.of(
                "Combination",
                "Steps",
                "Epochs",
                "Weighted " + norm,
                "At the best step",
                "At the last",
                "Bound",
                "Ratio",
                "Verdict"));
    header.addAll(targets ? List.of("Within ε at") : List.of());
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode one : all) {
      String otherwise = Summary.outcome(one) == Outcome.DIVERGED ? "diverged" : "-";
      List<String> cells =
          new ArrayList<>(
              List.of(
                  one.path("name").asText(),
                  count(one, "steps"),
                  figure(one, "epochs"),
                  margin(one.path("weighted")),
                  margin(one.path("best")),
                  margin(one.path("last")),
                  figure(one, "bound"),
                  Words.rough(one, "ratio"),
                  one.path("verdict").asText(otherwise)));
      cells.addAll(targets ? List.of(count(one.path("target"), "reachedAt")) : List.of());
      rows.add(cells);
    }
    page.section(
        "Comparison",
        List.of(
            "Estimates of "
                + norm
                + " with 95% limits. The best step is chosen on half the replicas and measured on the others."),
        header,
        rows);
  }

  private void addConstants() {
    List<String> text = new ArrayList<>();
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode one : all) {
      JsonNode guarantee = one.path(GuaranteeSummary.FIELD);
      if (has(guarantee, "bound")) {
        text.addAll(GuaranteeSummary.caveats(guarantee));
        rows.add(
            List.of(
                one.path("name").asText(),
                figure(one, "stepSize"),
                figure(guarantee, "beta"),
                figure(guarantee, "A"),
                figure(guarantee, "B"),
                figure(guarantee, "C"),
                figure(guarantee, "delta0")));
      } else {
        text.add(
            "With %s no guarantee applies, since %s."
                .formatted(
                    one.path("name").asText(), guarantee.path(GuaranteeSummary.FAILED).asText()));
      }
    }
    page.section(
        "Constants",
        text.stream().distinct().toList(),
        rows.isEmpty() ? List.of() : List.of("Combination", "η", "β", "A", "B", "C", "δ₀"),
        rows);
  }

  private void addSecondMoments() {
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode one : all) {
      JsonNode moment = one.path("secondMoment");
      String prefix = all.size() == 1 ? "" : one.path("name").asText() + ": ";
      for (JsonNode check : items(moment, "checks")) {
        String points =
            check.path("violations").asLong() == 0
                ? "holds at all "
                : "fails at " + count(check, "violations") + " of ";
        rows.add(
            tripleRow(
                prefix + check.path("source").asText().replace('-', ' '),
                check,
                points
                    + count(moment, "points")
                    + " points; E‖g‖² reaches "
                    + figure(100 * Json.number(check, "largestRatio"))
                    + "% of it"));
      }
      if (moment.isObject()) {
        rows.add(fitRow(prefix + "fit", moment.path("fit")));
        rows.add(fitRow(prefix + "relaxed-growth fit", moment.path("relaxedGrowthFit")));
      }
    }
    if (!rows.isEmpty()) {
      page.section(
          "Expected smoothness",
          List.of(
              "E‖g‖² ≤ 2A(f − lower bound) + B‖∇f‖² + C for a batch gradient g, with both sides exact at every measured point. A fit measures f from the lowest value seen, and only describes these points: it is not a bound."),
          List.of("Triple", "A", "B", "C", "On the measured points"),
          rows);
    }
  }

  private static List<String> fitRow(String name, JsonNode fit) {
    return tripleRow(
        name, fit, "not a bound; mean squared residual " + figure(fit, "meanSquaredResidual"));
  }

  private static List<String> tripleRow(String name, JsonNode triple, String remark) {
    return List.of(name, figure(triple, "A"), figure(triple, "B"), figure(triple, "C"), remark);
  }
}
