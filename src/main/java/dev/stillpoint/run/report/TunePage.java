package dev.stillpoint.run.report;

import static dev.stillpoint.math.linalg.Vectors.plus;
import static dev.stillpoint.run.report.Figures.count;
import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.rough;

import dev.stillpoint.model.Model;
import dev.stillpoint.model.metrics.Effects;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.tuning.PathPoint;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.apache.commons.lang3.StringUtils;

/** The page of a search for the penalty: its summary in words, with charts of the path. */
public record TunePage(Page page, TuneSummary summary, List<PathPoint> points) {
  private static final int COEFFICIENT_PATHS = 7;

  public void fill(RunSummary run, Assessment assessment) {
    Document document = page.document;
    summary.describe(document, run);
    document.remark(run.advice());
    addCharts(document.part(TuneSummary.CHOICE), assessment);
    Part heldOut = document.part(TuneSummary.HELD_OUT);
    QualityPage.add(heldOut, assessment.model(), Objects.requireNonNull(assessment.quality()));
    Sections.model(document.part(TrainSummary.MODEL), assessment, null, "Of the model on all rows");
    Part search = document.part("The search");
    addTable(search);
    Sections.settings(search, run);
  }

  private void addCharts(Part part, Assessment assessment) {
    String metric = summary.metric().words();
    Chart scores =
        part.chart("Held-out " + metric, metric, "The band is one standard error each way.");
    String note = "On all rows, for the features with the largest effect in the chosen model.";
    Chart paths = part.chart("Coefficient paths", "coefficient × standard deviation", note);
    Chart nonzeros = part.chart("Non-zero weights", "count", "Of the fit on all rows.");
    part.charts.forEach(chart -> chart.linear().against("λ"));
    List<Double> ratios = points.stream().map(PathPoint::l1Ratio).distinct().toList();
    for (double ratio : ratios) {
      String label = ratios.size() == 1 ? null : "L1 ratio " + figure(ratio);
      double[] lambdas = column(ratio, PathPoint::lambda);
      double[] means = column(ratio, p -> p.metric().mean());
      double[] errors = column(ratio, p -> p.metric().standardError());
      scores.band(
          Objects.toString(label, metric),
          lambdas,
          means,
          plus(means, -1, errors),
          plus(means, 1, errors));
      nonzeros.line(
          Objects.toString(label, "non-zeros"), lambdas, column(ratio, PathPoint::nonzeros));
    }
    // A model with references has other features than the paths.
    if (assessment.model().mapping().references().isEmpty()) {
      addPaths(paths, assessment.model(), assessment.deviations());
    }
    if (summary.selected().lambda() > 0) {
      part.charts.forEach(chart -> chart.mark("chosen", summary.selected().lambda()));
    }
  }

  private void addPaths(Chart chart, Model model, double[] deviations) {
    int k = model.architecture().margins();
    double ratio = summary.selected().l1Ratio();
    List<String> names = model.mapping().names();
    List<Integer> largest = new Effects(model, deviations).largest(0);
    for (int at : largest.subList(0, Math.min(COEFFICIENT_PATHS, largest.size()))) {
      String margin = k == 1 ? "" : " (" + model.labels().classes().get(at % k) + ")";
      String name = StringUtils.abbreviate(names.get(at / k), 40) + margin;
      double[] effects = column(ratio, p -> weight(p, at) * deviations[at / k]);
      chart.line(name, column(ratio, PathPoint::lambda), effects);
    }
  }

  /** NaN where the path did not track it. */
  private static double weight(PathPoint point, int at) {
    int place = Collections.binarySearch(point.tracked().places(), at);
    return place < 0 ? Double.NaN : point.tracked().values()[place];
  }

  private void addTable(Part part) {
    String note =
        "The last two columns are of the fit on all rows. folds.csv has each fold's figure.";
    String metric = "Held-out " + summary.metric().words();
    Section table = part.section("The path", note);
    table.columns("", "L1 ratio", "Lambda", metric, "Standard error", "Non-zeros", "Gap");
    for (PathPoint point : points) {
      TuneSummary.Candidate one = TuneSummary.Candidate.of(point);
      String mark =
          one.equals(summary.selected()) ? "chosen" : one.equals(summary.best()) ? "best" : "";
      table.row(
          mark,
          one.l1Ratio(),
          one.lambda(),
          one.score(),
          rough(one.standardError()),
          count(point.nonzeros()),
          rough(point.gap()));
    }
  }

  /** By ascending lambda, without the 0 that a logarithmic axis lacks. */
  private double[] column(double ratio, ToDoubleFunction<PathPoint> value) {
    return points.stream()
        .filter(point -> point.l1Ratio() == ratio && point.lambda() > 0)
        .sorted(Comparator.comparingDouble(PathPoint::lambda))
        .mapToDouble(value)
        .toArray();
  }
}
