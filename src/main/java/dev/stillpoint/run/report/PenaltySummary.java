package dev.stillpoint.run.report;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Model;
import dev.stillpoint.run.options.Strength;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.stats.penalty.Groups;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The strength of the penalty on a column, and what it has left of the column.
 *
 * @param spread the root of the summed variances of its features' parts of a margin
 */
public record PenaltySummary(
    String column, int features, double strength, double spread, boolean shrunkToNothing) {
  /** In log-odds, logarithms, or the labels' standard deviations. */
  private static final double NOTHING = 0.01;

  /** Null unless the penalty has strengths. */
  static @Nullable List<PenaltySummary> of(LoadedProblem loaded, Assessment assessment) {
    List<Strength> strengths = loaded.options().objective().strength();
    if (strengths.isEmpty()) {
      return null;
    }
    Groups groups = loaded.groups();
    Model model = assessment.model();

    int k = model.architecture().margins();
    double[] x = model.parameters();
    double[] sizes = groups.sums(1, j -> 1);
    double[] variances =
        groups.sums(k, j -> Math.pow(x[j] * assessment.deviations()[j / k], 2) / k);
    Loss loss = model.architecture().loss();
    // Under Huber's loss, outliers must not set the scale.
    double robust =
        loss.isRegression() ? loss.slopeBound() + Math.sqrt(Arrays.stream(variances).sum()) : 1;
    double nothing = NOTHING * Math.min(robust, loaded.problem().statistics().labelSize());
    return IntStream.range(0, groups.count())
        .mapToObj(
            g -> {
              double spread = Math.sqrt(variances[g]);
              Strength strength = strengths.get(g);
              return new PenaltySummary(
                  strength.column(), (int) sizes[g], strength.value(), spread, spread < nothing);
            })
        .toList();
  }

  static void describe(Document.Part part, List<PenaltySummary> columns) {
    Document.Section section =
        part.section("The penalty, by column", "The strength is lambda times the rows.")
            .say("The spread is the usual size of a column's effect on a row's raw score.")
            .say("A greater strength pulls the column's coefficients harder towards 0.")
            .columns("column", "features", "spread", "strength", "");
    for (PenaltySummary one : columns) {
      section.row(
          one.column,
          one.features,
          Figures.rough(one.spread),
          Figures.rough(one.strength),
          one.shrunkToNothing ? "negligible effect" : "");
    }
  }
}
