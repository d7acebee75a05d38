package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;
import static dev.stillpoint.run.training.StudyTables.MEAN;
import static dev.stillpoint.run.training.StudyTables.OBJECTIVE;

import dev.stillpoint.Setting;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.StudySummary.Check;
import dev.stillpoint.run.report.StudySummary.Finding;
import dev.stillpoint.run.report.StudySummary.Growth;
import dev.stillpoint.run.report.StudySummary.Optimum;
import dev.stillpoint.run.report.StudySummary.SecondMoment;
import dev.stillpoint.run.report.StudySummary.Target;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Crossing;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import dev.stillpoint.stats.stationarity.Observations.Standing;
import dev.stillpoint.stats.stationarity.Score;
import dev.stillpoint.stats.stationarity.SecondMoments.Fit;
import dev.stillpoint.stats.stationarity.Triple;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The page of a study: its findings in words, with charts of its trace. */
public record StudyPage(Page page, StudySummary summary, Study study) {
  /** More curves than this cannot be read in one chart. The tables list all. */
  private static final int MOST_CURVES = 12;

  /** The second moment takes a chart for each combination, so only the leaders get one. */
  private static final int MOST_SECOND_MOMENTS = 2;

  /** The model is the point at which one replica ended. */
  public void fill(RunSummary run, @Nullable Assessment assessment) {
    Document document = page.document;
    document.remark(run.advice());
    Comparison comparison = summary.comparison();
    List<StudyCurve> curves =
        IntStream.range(0, Math.min(MOST_CURVES, summary.detailed().size()))
            .mapToObj(index -> new StudyCurve(study, index, index, Trace.STEP))
            .toList();
    if (comparison != null) {
      curves = leaders(comparison, comparison.rankings().get(0), Trace.STEP);
      addRankings(document.part(Comparison.HEADING), comparison);
      addStepSizes(document.part(Comparison.HEADING), comparison);
    }
    StudyText words = new StudyText(summary, options());
    words.describe(document, summary.combinations());
    Part part = document.part(StudyText.DETAIL);
    addCharts(part, words.norm(), byPen(curves));
    curves.stream()
        .filter(curve -> finding(curve).secondMoment() != null)
        .limit(MOST_SECOND_MOMENTS)
        .forEach(curve -> addSecondMoment(part, curve));
    addScaling(part);
    if (study.combinations().stream().anyMatch(Combination::takesLocalSteps)) {
      document.prune().forEach(any -> any.charts.forEach(Chart::countRounds));
    }
    if (assessment != null) {
      String whose = summary.combinations().size() == 1 ? "" : " of the last combination";
      String note = "Where the first replica" + whose + " ended.";
      Sections.effects(part, assessment.model(), assessment.deviations(), note);
    }
    Sections.settings(part, run);
  }

  private TrainOptions options() {
    return study.options().train();
  }

  private Finding finding(StudyCurve curve) {
    return summary.combinations().get(curve.index());
  }

  /** A combination's settings other than the step size. */
  private String rule(int index) {
    Map<Setting, Object> rule = new LinkedHashMap<>(study.combinations().get(index).varied());
    rule.remove(Setting.STEP_SIZE);
    return Comparison.name(rule);
  }

  /** The first places of a ranking. A rule has one pen, whichever step size was chosen for it. */
  private List<StudyCurve> leaders(Comparison comparison, Comparison.Table table, String axis) {
    Function<Integer, Object> key =
        index -> comparison.choosingReplicas() > 0 ? rule(index) : index;
    List<Object> pens =
        comparison.rankings().stream()
            .flatMap(one -> leading(one).sorted())
            .map(key)
            .distinct()
            .toList();
    return leading(table)
        .map(index -> new StudyCurve(study, index, pens.indexOf(key.apply(index)), axis))
        .toList();
  }

  private static Stream<Integer> leading(Comparison.Table table) {
    return table.entries().stream().limit(MOST_CURVES).map(one -> one.combination() - 1);
  }

  private static List<StudyCurve> byPen(List<StudyCurve> curves) {
    return curves.stream().sorted(Comparator.comparingInt(StudyCurve::pen)).toList();
  }

  private String name(StudyCurve curve, String alone) {
    return summary.isOneRun() ? alone : label(finding(curve).name(), alone);
  }

  /** Over all replicas, also those that chose the step size. */
  private Interval score(int index, Cost.Unit unit) {
    return Interval.of(study.ranked(index, unit).standings(Standing.SCORE, unit));
  }

  private void addRankings(Part part, Comparison comparison) {
    for (Comparison.Table table : comparison.distinct()) {
      String note =
          table.entries().size() > MOST_CURVES ? text("The first {} places. ", MOST_CURVES) : "";
      if (part.charts.isEmpty()) {
        note += comparison.choosingReplicas() > 0 ? "Each rule at its chosen step size. " : "";
        note += "Means of all replicas at each iterate; bands are 95% limits.";
      }
      String unit = comparison.unit(table);
      Chart chart = part.chart("By " + unit, comparison.formula(), note);
      boolean bySteps = table.unit() == Cost.Unit.STEPS;
      if (!bySteps) {
        chart.against(table.unit() == Cost.Unit.BYTES ? "bytes sent by the partitions" : unit);
      }
      for (StudyCurve curve : byPen(leaders(comparison, table, bySteps ? Trace.STEP : unit))) {
        curve.draw(chart, finding(curve).name(), comparison.score());
        // What is ranked need not lie on the curve.
        double ranked = score(curve.index(), table.unit()).mean();
        if (finding(curve).average() != null && comparison.score() != Score.WEIGHTED) {
          chart.point("its average", table.budget(), ranked);
        } else if (!study
            .ranked(curve.index(), table.unit())
            .equals(curve.combination().observations())) {
          chart.point("its run of that length", table.budget(), ranked);
        }
      }
      chart.mark("ranked here", table.budget());
    }
  }

  /** Each rule's score in the first ranking, at every step size that was tried. */
  private void addStepSizes(Part part, Comparison comparison) {
    Comparison.Table table = comparison.rankings().get(0);
    String note =
        "At equal {}, over all replicas. Runs that diverged, died or stalled are left out.";
    Chart chart =
        part.chart("By step size", comparison.formula(), text(note, comparison.unit(table)));
    chart.against("step size");
    Map<String, Integer> pens = new LinkedHashMap<>();
    byPen(leaders(comparison, table, Trace.STEP))
        .forEach(curve -> pens.putIfAbsent(rule(curve.index()), curve.pen()));
    pens.forEach(
        (rule, pen) -> {
          Map<Double, Interval> scores = new TreeMap<>();
          for (int index = 0; index < study.combinations().size(); index++) {
            if (study.combinations().get(index).varied().get(Setting.STEP_SIZE)
                    instanceof Double size
                && rule(index).equals(rule)
                && !table.idle().contains(index + 1)) {
              scores.put(size, score(index, table.unit()));
            }
          }
          double[] sizes = scores.keySet().stream().mapToDouble(size -> size).toArray();
          chart.pen(pen).band(label(rule, comparison.formula()), sizes, scores.values());
        });
  }

  private void addCharts(Part part, String norm, List<StudyCurve> curves) {
    String note = text("The mean of {} replicas, with 95% limits.", summary.replicas());
    // A ranking by the gradient norm has drawn it already.
    if (summary.comparison() == null || summary.comparison().score() != Score.GRADIENT_NORM) {
      String title = "Expected " + Sections.gradientName(options()).toLowerCase(Locale.ROOT);
      Chart norms = part.chart(title, norm, note);
      curves.forEach(curve -> curve.draw(norms, name(curve, norm), MEAN, 0));
    }
    note =
        "The weighted mean over the first T steps, interpolated. Thin dashes: KR23's bound for T steps.";
    Chart bounds = part.chart("The bound and what it bounds", "weighted mean of " + norm, note);
    curves.forEach(curve -> addBound(bounds.against("T"), curve));
    addGaps(part, curves);
    if (curves.stream()
        .map(curve -> Arrays.stream(curve.column(Measurements.STEP_SIZE)))
        .anyMatch(sizes -> sizes.filter(Double::isFinite).distinct().count() > 1)) {
      Chart sizes = part.chart("Step size", "η", "Of the step that follows each measurement.");
      curves.forEach(curve -> curve.draw(sizes, name(curve, "η"), Measurements.STEP_SIZE, 0));
    }
    note = "Means without the penalty. Thin dashes: validation.";
    Chart losses = part.chart("Training and validation loss", "mean loss", note);
    for (StudyCurve curve : options().validates() ? curves : List.<StudyCurve>of()) {
      curve.draw(losses, name(curve, "training"), Measurements.LOSS, 0);
      losses.guide(
          "validation", curve.column(Trace.STEP), curve.column(Measurements.VALIDATION_LOSS));
    }
  }

  private void addGaps(Part part, List<StudyCurve> curves) {
    Optimum optimum = summary.optimum();
    if (optimum == null) {
      return;
    }
    String note =
        optimum.proven()
            ? "From f* = {}, which is proven."
            : "The lowest f found, {}, stands in for f*. The true distance may be larger.";
    note = text(note, Figures.figure(optimum.high(), Double.NaN, 6));
    Chart chart = part.chart("Distance from the optimum", "E f − f*", note);
    for (StudyCurve curve : curves) {
      Finding one = finding(curve);
      double end = (double) one.steps();
      curve.draw(chart, name(curve, "E f − f*"), OBJECTIVE, optimum.high());
      if (one.average() != null) {
        chart.point("its average", end, one.average().objective().mean() - optimum.high());
      }
      if (summary.isOneRun() && one.convex() != null) {
        chart.level("convex bound for the end", one.steps(), one.convex().bound());
      }
    }
  }

  private void addBound(Chart chart, StudyCurve curve) {
    if (Double.isFinite(finding(curve).bound())
        && curve.combination().guarantee() instanceof Guarantee.Bound bound) {
      double[] steps = curve.column(Trace.STEP);
      double[] bounds =
          Arrays.stream(steps)
              .map(t -> t == 0 ? Double.NaN : bound.over((long) t).value())
              .toArray();
      chart
          .pen(curve.pen())
          .line(name(curve, "weighted mean"), steps, curve.weightedMeans())
          .guide("bound", steps, bounds);
    }
  }

  private void addSecondMoment(Part part, StudyCurve curve) {
    SecondMoment moment = Objects.requireNonNull(finding(curve).secondMoment());
    String name = name(curve, "");
    String note = "Of a batch gradient g, as means over the replicas. Relaxed growth has A = 0.";
    Chart chart = part.chart("Second moment" + (name.isEmpty() ? "" : ": " + name), "E‖g‖²", note);
    double[] steps = curve.column(Trace.STEP);
    double lowest = curve.combination().observations().lowestObjective();
    chart.line("measured", steps, curve.means(Quantity.BATCH_SECOND_MOMENT));
    Fit fit = moment.fit();
    chart.line("fit", steps, curve.secondMoments(fit.a(), fit.b(), fit.c(), lowest));
    fit = moment.relaxedGrowthFit();
    chart.line("relaxed-growth fit", steps, curve.secondMoments(fit.a(), fit.b(), fit.c(), lowest));
    Constants constants = curve.combination().constants();
    if (constants != null) {
      Comparator<Check> tightness = Comparator.comparingDouble(one -> one.found().largestRatio());
      Triple triple = Collections.max(moment.checks(), tightness).triple();
      double[] limits =
          curve.secondMoments(triple.a(), triple.b(), triple.c(), constants.lowerBound());
      chart.reference(text("bound ({})", triple.source()), steps, limits);
    }
  }

  private static String label(String name, String alone) {
    return name.isEmpty() ? alone : name;
  }

  private void addScaling(Part part) {
    String note =
        "The first measured step with a mean within ε. Thin dashes: the plan. The exponent rests on the times that noise sets.";
    Chart chart = part.chart("Steps to reach ε", "steps", note).against("1/ε");
    for (Growth family : summary.scaling()) {
      List<Target> targets = new ArrayList<>(family.targets());
      targets.sort(Comparator.comparingDouble(target -> -target.epsilon()));
      double[] inverse = targets.stream().mapToDouble(target -> 1 / target.epsilon()).toArray();
      double[] measured = targets.stream().mapToDouble(Target::measuredSteps).toArray();
      chart.line(label(family.name(), "measured"), inverse, measured);
      chart.guide("planned", inverse, targets.stream().mapToDouble(Target::plannedSteps).toArray());
      List<Crossing> noisy =
          new ArrayList<>(Objects.requireNonNullElse(family.crossings(), List.of()));
      noisy.sort(Comparator.comparingDouble(one -> -one.epsilon()));
      inverse = noisy.stream().mapToDouble(one -> 1 / one.epsilon()).toArray();
      chart.band("set by noise", inverse, noisy.stream().map(Crossing::steps).toList());
    }
  }
}
