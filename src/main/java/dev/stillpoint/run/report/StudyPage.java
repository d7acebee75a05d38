package dev.stillpoint.run.report;

import static dev.stillpoint.run.training.StudyTables.HIGH;
import static dev.stillpoint.run.training.StudyTables.LOW;
import static dev.stillpoint.run.training.StudyTables.OBJECTIVE;

import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.StudySummary.Finding;
import dev.stillpoint.run.report.StudySummary.Growth;
import dev.stillpoint.run.report.StudySummary.Target;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.StudyTables;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Triple;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The page of a study: its findings in words, with charts of its trace. */
public record StudyPage(Page page, StudySummary summary, TrainOptions options) {

  /** The model is the point at which one replica ended. */
  public void fill(RunSummary run, Trace trace, @Nullable Assessment assessment) {
    Document document = page.document;
    document.remark(run.advice());
    if (summary.comparison() != null) {
      addRankings(document.part(Comparison.HEADING), summary.comparison(), trace);
    }
    StudyText words = new StudyText(summary, options);
    words.describe(document, summary.combinations());
    Part part = document.part(StudyText.DETAIL);
    addCharts(part, words.norm(), trace);
    addScaling(part);
    if (assessment != null) {
      String whose = summary.combinations().size() == 1 ? "" : " of the last combination";
      String note = "Where the first replica" + whose + " ended.";
      Sections.effects(part, assessment.model(), assessment.deviations(), note);
    }
    Sections.settings(part, run);
  }

  private static void addRankings(Part part, Comparison comparison, Trace trace) {
    String note = comparison.choosingReplicas() > 0 ? "Each rule at its chosen step size. " : "";
    note +=
        "The mean of all replicas, with 95% limits. A falling schedule is ranked by a run that ends at the dashed line.";
    for (Comparison.Table table : comparison.rankings()) {
      String unit = Figures.cell(table.unit());
      Chart chart = part.chart("By " + unit, comparison.formula(), note);
      boolean bySteps = table.unit() == Cost.Unit.STEPS;
      if (!bySteps) {
        chart.against(table.unit() == Cost.Unit.BYTES ? "bytes sent by the partitions" : unit);
      }
      // In the order of the combinations, so that a rule has one colour in all three plots.
      List<Comparison.Entry> entries = new ArrayList<>(table.entries());
      entries.sort(Comparator.comparingInt(Comparison.Entry::combination));
      for (Comparison.Entry one : entries) {
        Curve curve = new Curve(trace, one.combination(), bySteps ? Trace.STEP : unit);
        curve.addBand(chart, one.name(), comparison.measure().equals("E f"));
      }
      chart.mark("ranked here", table.budget());
    }
  }

  /** A combination's rows of the trace: those at which the column of the horizontal axis rises. */
  private record Curve(Trace trace, int combination, String axis) {
    double[] column(String name) {
      DoubleStream.Builder values = DoubleStream.builder();
      // The axis of a cost is logarithmic, and has no 0.
      double next = axis.equals(Trace.STEP) ? 0 : Double.MIN_VALUE;
      for (int row = 0; row < trace.size(); row++) {
        if (trace.get(row, Trace.COMBINATION) == combination && trace.get(row, axis) >= next) {
          values.add(trace.get(row, name));
          next = Math.nextUp(trace.get(row, axis));
        }
      }
      return values.build().toArray();
    }

    /** Draws the mean of the objective, or else of the gradient norm, with its limits. */
    void addBand(Chart chart, String label, boolean objective) {
      String prefix = objective ? OBJECTIVE + "_" : "";
      double[] means = column(objective ? OBJECTIVE : StudyTables.MEAN);
      chart.band(label, column(axis), means, column(prefix + LOW), column(prefix + HIGH));
    }
  }

  private void addCharts(Part part, String norm, Trace trace) {
    List<Finding> all = summary.detailed();
    String note = Figures.text("The mean of {} replicas, with 95% limits.", summary.replicas());
    boolean bounded = all.stream().anyMatch(one -> Double.isFinite(one.bound()));
    String title = "Expected " + Sections.gradientName(options).toLowerCase(Locale.ROOT);
    Chart norms = part.chart(title, norm, note + (bounded ? " Dashed: KR23's bound." : ""));
    String running =
        "The weighted mean over the first T steps, from the measured ones. Dashed: KR23's bound for T steps.";
    Chart bounds =
        part.chart("The bound and what it bounds", "weighted mean of " + norm, running)
            .against("T");
    Chart objectives = part.chart("Expected objective", "E f", note);
    Chart sizes = part.chart("Step size", "η", "Of the step that follows each measurement.");
    note = "Means without the penalty. Dashed: validation.";
    Chart losses = part.chart("Training and validation loss", "mean loss", note);
    for (Finding one : all) {
      Curve curve = new Curve(trace, summary.combinations().indexOf(one) + 1, Trace.STEP);
      double[] steps = curve.column(Trace.STEP);
      curve.addBand(norms, label(one.name(), norm), false);
      norms.level("bound", one.steps(), one.bound(), all.size() == 1);
      addBound(bounds, one, steps, curve.column(StudyTables.MEAN));
      curve.addBand(objectives, label(one.name(), "E f"), true);
      sizes.line(label(one.name(), "η"), steps, curve.column(Measurements.STEP_SIZE));
      if (options.validates()) {
        losses.line(label(one.name(), "training"), steps, curve.column(Measurements.LOSS));
        losses.guide("validation", steps, curve.column(Measurements.VALIDATION_LOSS));
      }
    }
  }

  private static void addBound(Chart chart, Finding one, double[] steps, double[] norms) {
    ConstantsSummary known = one.guarantee().constants();
    Triple.Source source = known.source();
    if (source == null || steps.length < 2) {
      return;
    }
    Triple triple = new Triple(source, known.a(), known.b(), known.c());
    double decay = Math.log1p(known.beta() * one.stepSize() * one.stepSize() * known.a());
    double[] lengths = Arrays.copyOfRange(steps, 1, steps.length);
    double[] means = new double[lengths.length];
    double sum = 0;
    double weights = 0;
    for (int i = 0; i < means.length; i++) {
      double length = steps[i + 1] - steps[i];
      double weight =
          Math.exp(-decay * steps[i]) * (decay == 0 ? length : -Math.expm1(-decay * length));
      // The steps from one measurement up to the next, which is not among them.
      sum += weight * (norms[i] + (norms[i + 1] - norms[i]) * (length - 1) / (2 * length));
      weights += weight;
      means[i] = sum / weights;
    }
    chart.line(label(one.name(), "weighted mean"), lengths, means);
    chart.guide(
        "bound",
        lengths,
        Arrays.stream(lengths)
            .map(
                t -> Guarantee.Bound.value(known.beta(), triple, known.delta0(), one.stepSize(), t))
            .toArray());
  }

  private static String label(String name, String alone) {
    return name.isEmpty() ? alone : name;
  }

  private void addScaling(Part part) {
    String note = "The first measured step with a mean within ε. Dashed: the plan.";
    Chart chart = part.chart("Steps to reach ε", "steps", note).against("1/ε");
    for (Growth family : summary.scaling()) {
      List<Target> targets = new ArrayList<>(family.targets());
      targets.sort(Comparator.comparingDouble(target -> -target.epsilon()));
      double[] inverse = targets.stream().mapToDouble(target -> 1 / target.epsilon()).toArray();
      double[] measured = targets.stream().mapToDouble(Target::measuredSteps).toArray();
      chart.line(label(family.name(), "measured"), inverse, measured);
      chart.guide("planned", inverse, targets.stream().mapToDouble(Target::plannedSteps).toArray());
    }
  }
}
