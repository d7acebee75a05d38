package dev.stillpoint.run.report;

import static dev.stillpoint.math.linalg.Vectors.plus;
import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.percent;
import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.Setting;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.metrics.Bins;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.model.metrics.ScoreCounts.Totals;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.stats.inference.Inference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The charts and tables that show whether a model is good. */
public final class QualityPage {
  /** A point of a chart stands for at least this share of the rows, and this many. */
  private static final double LEAST_SHARE = 0.02;

  private static final double LEAST_ROWS = 15;

  private QualityPage() {}

  /**
   * A whole page of a model on some rows.
   *
   * @param inference the fit's, for the intervals of a rating table
   */
  public static void fill(
      Page page, Model model, Quality quality, double[] deviations, @Nullable Inference inference) {
    Part part = QualitySummary.of(quality).describe(page.document, model);
    add(part, model, quality);
    Rating rating = Rating.of(model, quality, inference);
    if (rating != null) {
      rating.addTo(part);
      part.sections.get(part.sections.size() - 1).say("The exposure is that of these rows.");
    }
    Sections.effects(part, model, deviations, "Over these rows.");
  }

  /** Adds all that is known of a fit's model on rows that it did not see. */
  static void add(Part part, Model model, Quality quality) {
    boolean logLink = model.architecture().loss().hasLogLink();
    if (quality.lift() != null) {
      addLift(part, quality.lift(), logLink);
    }
    if (!logLink) {
      addCurves(part, model, quality);
    }
    QualitySummary.of(quality).addTables(part, model, ClassTables.PAGE, LiftTables.PAGE);
  }

  private static void addLift(Part part, Lift lift, boolean logLink) {
    List<Lift.Decile> deciles = lift.deciles();
    double[] numbers = values(deciles, Lift.Decile::decile);
    String order = logLink ? "predicted rate" : "prediction";
    String mass = logLink ? "exposure" : "rows";
    String note = "A steep rise separates the rows well. Where the lines part, the model is off.";
    part.chart("Lift by decile", logLink ? "label per unit of exposure" : "mean label", note)
        .along(text("tenth of the {}, by {}", mass, order))
        .line("actual", numbers, values(deciles, one -> one.actual() / one.exposure()))
        .line("expected", numbers, values(deciles, one -> one.expected() / one.exposure()));
    if (lift.lorenz() != null) {
      double[] shares =
          IntStream.rangeClosed(0, Lift.SLICES)
              .mapToDouble(i -> (double) i / Lift.SLICES)
              .toArray();
      double[] ends = {0, 1};
      note = "The Gini index is twice the area between the curve and the dashed line.";
      part.chart("Lorenz curve", "share of the labels' sum", note)
          .along(text("share of the {}, by {}", mass, order))
          .line("model", shares, values(lift.lorenz(), share -> share))
          .reference("constant", ends, ends);
    }
  }

  private static void addCurves(Part part, Model model, Quality quality) {
    List<Bins.Bin> bins = pooled(quality.byPrediction(), quality.metrics().rows());
    double[] predicted = values(bins, bin -> bin.x().mean());
    double[] means = values(bins, bin -> bin.y().mean());
    if (model.labels().classes().isEmpty()) {
      double[] spread = values(bins, bin -> Math.sqrt(bin.y().variance()));
      part.chart(
              "Residuals by prediction",
              "label − prediction",
              "The mean, and one standard deviation to either side. A curve in it is something that the model misses.")
          .along("prediction")
          .band("mean", predicted, means, plus(means, -1, spread), plus(means, 1, spread))
          .reference("zero", predicted, new double[predicted.length]);
      addHistogram(part, quality.byResidual());
      return;
    } else if (!quality.curve().isEmpty()) {
      Totals all = quality.curve().get(quality.curve().size() - 1);
      addRanking(part, quality.curve(), all);
      addThresholds(part, model, quality, all);
    }
    double[] ends = {0, Math.min(1, 1.2 * Arrays.stream(predicted).max().orElse(0))};
    boolean two = model.labels().classes().size() == 2;
    String note =
        "Rows with a similar probability{}. On the dashed line, the probabilities mean what they say.";
    part.chart(
            "Calibration",
            two ? "share of positive rows" : "share of right predictions",
            text(note, two ? "" : " of their predicted class"))
        .along("predicted probability")
        .line("model", predicted, means)
        .reference("calibrated", ends, ends);
  }

  private static void addRanking(Part part, List<Totals> points, Totals all) {
    List<Totals> fromZero = Stream.concat(Stream.of(Totals.ZERO), points.stream()).toList();
    ToDoubleFunction<Totals> recall = point -> point.positives() / all.positives();
    double[] falseRates = values(fromZero, point -> point.negatives() / all.negatives());
    double[] ends = {0, 1};
    String note = "Each point is a threshold. The area under the curve is the AUC.";
    part.chart("ROC curve", "true positive rate", note)
        .along("false positive rate")
        .line("model", falseRates, values(fromZero, recall))
        .reference("chance", ends, ends);
    note =
        "Of the rows above a threshold, the share that is positive, against the share of the positive rows that they hold.";
    part.chart("Precision and recall", "precision", note)
        .along("recall")
        .line("model", values(points, recall), values(points, Totals::precision))
        .reference("chance", ends, new double[] {all.precision(), all.precision()});
  }

  /** Skips a threshold that flags no row, or over nine tenths of the rows of the one before. */
  private static void addThresholds(Part part, Model model, Quality quality, Totals all) {
    String note =
        text(
            "If '{}' is predicted above a {}, as with {}.",
            model.labels().classes().get(1),
            model.architecture().loss().isProbabilistic() ? "probability" : "margin",
            Setting.THRESHOLD);
    Section table = part.section("Thresholds", note);
    table.columns(
        "Threshold", "Rows above it", "Precision", "Recall", "False positive rate", "Accuracy");
    double before = all.weight();
    for (Map.Entry<Double, Totals> entry : quality.thresholds().entrySet()) {
      Totals above = entry.getValue();
      boolean usual = model.threshold(entry.getKey()).score() == 0;
      if (usual || (above.weight() > 0 && above.weight() < 0.9 * before)) {
        before = above.weight();
        table.row(
            figure(entry.getKey()),
            percent(above.weight() / all.weight()),
            percent(above.precision()),
            percent(above.positives() / all.positives()),
            percent(above.negatives() / all.negatives()),
            percent((above.positives() + all.negatives() - above.negatives()) / all.weight()));
      }
    }
  }

  private static void addHistogram(Part part, Bins residuals) {
    DoubleStream.Builder x = DoubleStream.builder();
    DoubleStream.Builder y = DoubleStream.builder();
    for (Map.Entry<Double, Bins.Bin> bin : residuals.byEdge().entrySet()) {
      double edge = bin.getKey();
      double share = bin.getValue().x().weight() / weightOf(residuals);
      x.add(edge).add(edge).add(edge + residuals.width()).add(edge + residuals.width());
      y.add(0).add(share).add(share).add(0);
    }
    String note = "A long tail is a few rows with large errors.";
    part.chart("Distribution of the residuals", "share of the rows", note)
        .along("label − prediction")
        .line("rows", x.build().toArray(), y.build().toArray());
  }

  /** Joins neighbouring bins until each has enough rows for its mean to say something. */
  private static List<Bins.Bin> pooled(Bins bins, long rows) {
    double least = weightOf(bins) * Math.max(LEAST_SHARE, LEAST_ROWS / rows);
    double left = weightOf(bins);
    List<Bins.Bin> pooled = new ArrayList<>();
    for (Bins.Bin bin : bins.byEdge().values()) {
      if (pooled.isEmpty()
          || (pooled.get(pooled.size() - 1).x().weight() >= least && left >= least / 2)) {
        pooled.add(new Bins.Bin());
      }
      pooled.get(pooled.size() - 1).merge(bin);
      left -= bin.x().weight();
    }
    return pooled;
  }

  private static double weightOf(Bins bins) {
    return bins.byEdge().values().stream().mapToDouble(bin -> bin.x().weight()).sum();
  }

  private static <T> double[] values(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).toArray();
  }
}
