package dev.stillpoint.report;

import static dev.stillpoint.report.Words.figure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Model;
import dev.stillpoint.objective.Architecture;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts that the pages of a training run and of a study have in common. */
final class Sections {
  private static final int COEFFICIENTS = 12;

  private static final Set<String> ABOUT_THE_FOLDER =
      Set.of(Setting.OUT.key(), Setting.OVERWRITE.key(), Setting.CHECKPOINT_EVERY.key());

  private Sections() {}

  /** What the gradient norm is of: under a projection or L1, the gradient mapping. */
  static String gradientName(JsonNode summary) {
    return Summary.hasMapping(summary) ? "Gradient mapping" : "Gradient norm";
  }

  /** KR23's constants and bound, or why there are none. */
  static void constants(Page page, JsonNode guarantee) {
    if (!Words.has(guarantee, "bound")) {
      String reason =
          guarantee
              .path(GuaranteeSummary.FAILED)
              .asText("it is about plain sgd, and this run used svrg");
      page.section(
          "Constants",
          List.of("KR23's bound does not apply, since " + reason + "."),
          List.of(),
          List.of());
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Smoothness β (" + guarantee.path("betaMethod").asText() + ")",
            figure(guarantee, "beta")));
    List.of("A", "B", "C").forEach(name -> rows.add(List.of(name, figure(guarantee, name))));
    rows.add(List.of("δ₀ = f(x₀) − lower bound", figure(guarantee, "delta0")));
    rows.add(List.of("Bound on min E‖∇f‖", figure(guarantee, "bound")));
    if (Words.has(guarantee, "estimate")) {
      rows.add(List.of("This run's estimate of what it bounds", figure(guarantee, "estimate")));
    }
    List<String> text = new ArrayList<>();
    text.add(
        "By Theorem 2 of Khaled and Richtárik (2023), KR23, with A, B and C from "
            + guarantee.path("source").asText().replace('-', ' ')
            + ". It bounds a weighted mean over the steps, in expectation: not the last point, nor any single run.");
    text.addAll(GuaranteeSummary.caveats(guarantee));
    page.section("Constants", text, List.of(), rows);
  }

  /** The resolved value of every option that bears on the run. A flag that is off is left out. */
  static void settings(Page page, JsonNode summary) {
    List<List<String>> rows = new ArrayList<>();
    JsonNode options = summary.path("options");
    for (String name : (Iterable<String>) options::fieldNames) {
      JsonNode value = options.path(name);
      if (!ABOUT_THE_FOLDER.contains(name) && !value.equals(BooleanNode.FALSE)) {
        boolean fraction = value.asText().matches("\\d+\\.\\d+(E-?\\d+)?");
        rows.add(List.of(name, fraction ? figure(value.asDouble()) : value.asText()));
      }
    }
    rows.add(
        List.of(
            "engine and kernels",
            summary.path("engine").asText() + ", " + summary.path("kernels").asText()));
    page.section("Settings", List.of(), List.of(), rows);
  }

  /** The weights of the first layer that are largest in size. */
  static void coefficients(Page page, @Nullable Model model, String whose) {
    if (model == null) {
      return;
    }
    Architecture shape = model.architecture();
    List<String> names = model.mapping().names();
    List<String> columns = Coefficients.valueColumns(model);
    List<List<String>> rows = new ArrayList<>();
    for (int at : largest(model.parameters(), shape.firstLayerSize())) {
      String margin = columns.size() == 1 ? "" : " (" + columns.get(at % shape.margins()) + ")";
      rows.add(List.of(names.get(at / shape.margins()) + margin, figure(model.parameters()[at])));
    }
    String text =
        whose
            + (rows.isEmpty()
                ? " All are zero."
                : " A coefficient's size depends on the scale of its feature.");
    page.section(
        "Largest coefficients",
        List.of(text),
        rows.isEmpty() ? List.of() : List.of("Feature", "Value"),
        rows);
  }

  private static List<Integer> largest(double[] values, int count) {
    Comparator<Integer> bySize = Comparator.comparingDouble(at -> Math.abs(values[at]));
    PriorityQueue<Integer> kept = new PriorityQueue<>(bySize);
    double least = 0;
    for (int at = 0; at < count; at++) {
      if (Math.abs(values[at]) > least) {
        kept.add(at);
        least = kept.size() > COEFFICIENTS ? Math.abs(values[kept.remove()]) : least;
      }
    }
    return kept.stream().sorted(bySize.reversed()).toList();
  }
}
