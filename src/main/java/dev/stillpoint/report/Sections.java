package dev.stillpoint.report;

import static dev.stillpoint.report.Figures.figure;

import dev.stillpoint.model.Model;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.run.FolderOptions;
import dev.stillpoint.run.RunSummary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.IntToDoubleFunction;

/** The parts that several pages have in common. */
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

  /** The weights of the first layer that move a margin most over the data. */
  static void effects(Page page, Model model, double[] deviations, String whose) {
    int k = model.architecture().margins();
    IntToDoubleFunction effect = at -> Math.abs(model.parameters()[at]) * deviations[at / k];
    List<String> names = model.mapping().names();
    List<String> columns = Coefficients.valueColumns(model);
    List<List<String>> rows = new ArrayList<>();
    for (int at : largest(effect, model.architecture().firstLayerSize())) {
      String margin = k == 1 ? "" : " (" + columns.get(at % k) + ")";
      rows.add(
          List.of(
              names.get(at / k) + margin,
              figure(model.parameters()[at]),
              figure(effect.applyAsDouble(at))));
    }
    String text =
        whose
            + (rows.isEmpty()
                ? " No feature has any."
                : " The effect is the coefficient's size times the feature's standard deviation.");
    page.section(
        "Features with the largest effect",
        List.of(text),
        rows.isEmpty() ? List.of() : List.of("Feature", "Coefficient", "Effect"),
        rows);
  }

  private static List<Integer> largest(IntToDoubleFunction size, int count) {
    Comparator<Integer> bySize = Comparator.comparingDouble(size::applyAsDouble);
    PriorityQueue<Integer> kept = new PriorityQueue<>(bySize);
    double least = 0;
    for (int at = 0; at < count; at++) {
      if (size.applyAsDouble(at) > least) {
        kept.add(at);
        least = kept.size() > COEFFICIENTS ? size.applyAsDouble(kept.remove()) : least;
      }
    }
    return kept.stream().sorted(bySize.reversed()).toList();
  }
}
