package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.rough;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.stats.inference.Inference;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The page's table of coefficients, with each interval drawn beside its row. */
final class InferencePage {
  /** The axis covers this share of the intervals, so that a wide one does not flatten the rest. */
  private static final double SHOWN = 0.9;

  private InferencePage() {}

  static void add(Document document, Inference inference, Assessment assessment) {
    Document.Section table = InferenceText.describe(document, inference, true);

    List<Inference.Coefficient> all = inference.coefficients();
    double[] units = IntStream.range(0, all.size()).mapToDouble(j -> unit(assessment, j)).toArray();
    double reach = reach(all, units);
    Loss loss = assessment.model().architecture().loss();
    String ratio = loss.isBinary() ? "Odds ratio" : loss.hasLogLink() ? "Rate ratio" : "";
    for (int j = 0; j < all.size(); j++) {
      Inference.Coefficient one = all.get(j);
      Document.Row row = table.rows.get(j);
      if (!Double.isNaN(units[j] * one.stdError())) {
        double scale = units[j] / (2 * reach);
        table.plot(
            j,
            0.5 + scale * one.low(),
            0.5 + scale * one.value(),
            0.5 + scale * one.high(),
            one.pValue() < 0.05);
      }
      if (!ratio.isEmpty()) {
        table.extend(j, ratio, row.bar == null ? null : exponential(one));
      }
    }
    table.note =
        "The plot shows the effect of a value against its reference, or of one standard deviation of a number; it is blue where the interval excludes a coefficient of 0. An arrow points to an effect beyond the axis.";
    table.ticks =
        Stream.of(-reach, 0.0, reach)
            .map(at -> ratio.isEmpty() ? rough(at) : "×" + rough(Math.exp(at)))
            .toList();
    if (!ratio.isEmpty() && !all.isEmpty()) {
      table.say("The {} is the exponential of the coefficient.", ratio.toLowerCase(Locale.ROOT));
    }
  }

  /** How far the axis goes to either side of 0. */
  private static double reach(List<Inference.Coefficient> all, double[] units) {
    double[] ends =
        IntStream.range(0, all.size())
            .mapToDouble(j -> units[j] * Math.max(-all.get(j).low(), all.get(j).high()))
            .filter(end -> end > 0)
            .sorted()
            .toArray();
    int last = ends.length - 1;
    return last < 0 ? 1 : Math.min(1.05 * ends[last], 2 * ends[(int) (SHOWN * last)]);
  }

  private static String exponential(Inference.Coefficient one) {
    double spread = Math.exp(one.value()) * one.stdError();
    Stream<Double> values = Stream.of(one.value(), one.low(), one.high());
    return Figures.text("{} ({} to {})", values.map(v -> figure(Math.exp(v), spread)).toArray());
  }

  /** 1 for a feature of zeros and ones, else its standard deviation; NaN for the intercept. */
  private static double unit(Assessment assessment, int j) {
    TrainingMoments moments = assessment.model().moments();
    if (moments == null || j >= moments.means().length) {
      return Double.NaN;
    }
    double mean = moments.means()[j];
    double deviation = assessment.deviations()[j];
    return Math.abs(deviation * deviation - mean * (1 - mean)) < 1e-9 * mean ? 1 : deviation;
  }
}
