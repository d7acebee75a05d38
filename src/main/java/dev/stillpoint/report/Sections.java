package dev.stillpoint.report;

import static dev.stillpoint.report.Figures.figure;

import dev.stillpoint.model.Model;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.run.FolderOptions;
import dev.stillpoint.run.RunSummary;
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
      FolderOptions.DEFAULTS.describe(setting -> true).keySet();

  private Sections() {}

  /** What the gradient norm is of: under a projection or L1, the gradient mapping. */
  static String gradientName(TrainOptions options) {
    return options.objective().hasProx() ? "Gradient mapping" : "Gradient norm";
  }

  /** The resolved value of every option that bears on the run. A flag that is off is left out. */
  static void settings(Page page, RunSummary run) {
    List<List<String>> rows = new ArrayList<>();
    run.identity()
        .options()
        .forEach(
            (key, value) -> {
              if (!ABOUT_THE_FOLDER.contains(key) && !value.equals(false)) {
                rows.add(
                    List.of(
                        key, value instanceof Double number ? figure(number) : value.toString()));
              }
            });
    rows.add(List.of("engine and kernels", run.engine() + ", " + run.kernels()));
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
