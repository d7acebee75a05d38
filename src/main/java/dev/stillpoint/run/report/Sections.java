package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.figure;

import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.metrics.Effects;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.stats.inference.Inference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts that several pages have in common. */
final class Sections {
  private static final int VALUES = 5;

  private static final Set<String> ABOUT_THE_FOLDER =
      FolderOptions.DEFAULTS.describe(setting -> true).keySet();

  private Sections() {}

  /** What the gradient norm is of: under a projection or L1, the gradient mapping. */
  static String gradientName(TrainOptions options) {
    return options.objective().hasProx() ? "Gradient mapping" : "Gradient norm";
  }

  /** The resolved value of every option that bears on the run. A flag that is off is left out. */
  static void settings(Part part, RunSummary run) {
    Section table = part.section("Settings", "");
    for (Map.Entry<String, Object> option : run.identity().options().entrySet()) {
      Object value = option.getValue();
      if (!ABOUT_THE_FOLDER.contains(option.getKey()) && !value.equals(false)) {
        table.row(option.getKey(), value instanceof Double ? value : value.toString());
      }
    }
    table.row("engine and kernels", run.engine() + ", " + run.kernels());
  }

  /** The weights of the first layer that move a margin most over the data. */
  static void effects(Part part, Model model, double[] deviations, String whose) {
    int k = model.architecture().margins();
    Effects effects = new Effects(model, deviations);
    List<String> names = model.mapping().names();
    List<String> columns = Coefficients.valueColumns(model);
    Section table = part.section("Features with the largest effect", "").say(whose);
    for (int at : effects.largest(0)) {
      String margin = k == 1 ? "" : " (" + columns.get(at % k) + ")";
      table.row(names.get(at / k) + margin, model.parameters()[at], effects.of(at));
    }
    if (table.rows.isEmpty()) {
      table.say("No feature has any.");
    } else {
      table.note = "The effect is the coefficient's size times the feature's standard deviation.";
      table.columns("Feature", "Coefficient", "Effect");
    }
  }

  /** A fit's rating table if it has one, and else its largest effects. */
  static void model(Part part, Assessment fit, @Nullable Inference inference, String whose) {
    Rating rating = Rating.of(fit.model(), fit.training(), inference);
    if (rating != null) {
      rating.addTo(part);
    }
    if (rating == null || fit.model().mapping().hashBits() > 0) {
      effects(part, fit, whose);
    }
  }

  /** The effects of a fit's model, with what its strongest hashed features stand for. */
  static void effects(Part part, Assessment fit, String whose) {
    effects(part, fit.model(), fit.deviations(), whose + "; coefficients.csv has the others.");
    List<String> names = fit.model().mapping().names();
    String note =
        "The values of the training data that fell on each, the most frequent first. They share its coefficient.";
    Section table =
        part.section("The strongest hashed features", note).columns("Feature", "Values");
    fit.hashedValues().forEach((j, values) -> table.row(names.get(j), Cells.quote(values, VALUES)));
  }

  /** Adds the objective and how near it is to the optimum. */
  static void closeness(Part part, double objective, double gap, boolean proven) {
    part.fact("Objective", figure(objective, Double.NaN, 12), "exact, at the returned model");
    part.fact("Relative gap", Measurements.claimed(gap), gapKind(proven));
  }

  static String gapKind(boolean proven) {
    return proven ? "a proven bound" : "an estimate";
  }
}
