package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.fixed;
import static dev.stillpoint.run.report.Figures.text;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.metrics.ClassScore;
import dev.stillpoint.model.metrics.Confusion;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Metrics;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.stats.folds.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A model's metrics beside those of the best constant.
 *
 * @param worseThanConstant the JSON names of the metrics in which the model is the worse one
 * @param macroF1 the plain mean of the classes' F1; like the next two, null for a regression
 * @param lift null for classes
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record QualitySummary(
    @JsonUnwrapped Metrics metrics,
    Metrics constant,
    List<String> worseThanConstant,
    @Nullable Double macroF1,
    @Nullable List<ClassScore> perClass,
    @Nullable List<Confusion> confusions,
    @JsonUnwrapped @Nullable Lift lift) {
  private static final int DIGITS = 6;

  /** One metric of the model and of the constant. */
  private record Pair(Metric metric, double model, double constant) {
    /** How much worse the model is; 0 for a rounding error. */
    double difference() {
      double worse = metric.cost(model) - metric.cost(constant);
      return Math.abs(worse) > 1e-9 * Math.abs(constant) + (metric == Metric.R2 ? 1e-9 : 0)
          ? worse
          : 0;
    }
  }

  public static QualitySummary of(Quality quality) {
    Stream<String> names = worse(pairs(quality.metrics(), quality.constant())).map(Metric::field);
    var confusion = quality.metrics().confusion();
    List<ClassScore> scores = confusion == null ? null : ClassScore.of(confusion);
    return new QualitySummary(
        quality.metrics(),
        quality.constant(),
        names.toList(),
        scores == null ? null : scores.stream().mapToDouble(ClassScore::f1).sum() / scores.size(),
        scores,
        confusion == null ? null : Confusion.commonest(confusion),
        quality.lift());
  }

  /** The metrics that apply. */
  private static List<Pair> pairs(Metrics ofModel, Metrics ofConstant) {
    List<Pair> pairs = new ArrayList<>();
    for (Metric metric : Metric.values()) {
      Double model = metric.in(ofModel);
      // The constant of least absolute error is the median, which no sum gives.
      Double constant = metric == Metric.MAE ? Double.valueOf(Double.NaN) : metric.in(ofConstant);
      if (model != null && constant != null) {
        pairs.add(new Pair(metric, model, constant));
      }
    }
    return pairs;
  }

  /** Under a log link the errors grow with the mean, so their squares and sizes say little. */
  private List<Pair> shown() {
    return pairs(metrics, constant).stream()
        .filter(pair -> !hasLogLink() || pair.metric == Metric.DEVIANCE)
        .toList();
  }

  private boolean hasLogLink() {
    return metrics.deviance() != null;
  }

  private static Stream<Metric> worse(List<Pair> pairs) {
    return pairs.stream().filter(pair -> pair.difference() > 0).map(Pair::metric);
  }

  /** The one figure that says most, such as "AUC 0.858". */
  String lead() {
    if (hasLogLink() && lift != null && lift.gini() != null) {
      return "Gini index " + fixed(lift.gini(), 3);
    }
    Pair first =
        Stream.of(Metric.AUC, Metric.ACCURACY, Metric.R2)
            .flatMap(metric -> shown().stream().filter(pair -> pair.metric == metric))
            .findFirst()
            .orElse(shown().get(0));
    return first.metric.words() + " " + figure(first.model, Double.NaN, 3);
  }

  /** The comparison in a sentence, for rows such as "validation rows". */
  String verdict(String rows) {
    String worse = worse(shown()).map(Metric::words).collect(Collectors.joining(", "));
    Pair first = shown().get(0);
    boolean level = Math.abs(first.model - first.constant) <= 1e-3 * first.constant;
    return text("On {} {}, the model is ", metrics.rows(), rows)
        + (worse.isEmpty()
            ? text("{} than the best constant prediction.", level ? "no better" : "better")
            : text(
                "worse than the best constant prediction in {}.",
                worse.replaceFirst(", ([^,]*)$", " and $1")));
  }

  /** Adds each metric as a fact. */
  void describe(Part part) {
    for (Pair pair : shown()) {
      double difference = pair.difference();
      String detail = difference > 0 ? "worse than the best constant's {}" : "best constant {}";
      part.fact(
          StringUtils.capitalize(pair.metric.words()),
          figure(pair.model, difference, DIGITS),
          Double.isNaN(pair.constant) ? "" : detail,
          figure(pair.constant, difference, DIGITS));
    }
    if (perClass != null && perClass.size() > 2) {
      part.fact("Macro F1", macroF1, "the mean over {} classes", perClass.size());
    }
    if (lift != null && lift.gini() != null) {
      part.fact("Gini index", fixed(lift.gini(), 4), "best constant 0");
      DoubleFunction<String> sum = Figures.column(DoubleStream.of(lift.actual(), lift.expected()));
      double margin = LiftTables.Z * lift.stdError() / lift.expected();
      part.fact(
          "Actual / expected",
          fixed(lift.actualToExpected(), 3),
          "{} against {}; chance allows {} to {}",
          sum.apply(lift.actual()),
          sum.apply(lift.expected()),
          fixed(Math.max(0, 1 - margin), 3),
          fixed(1 + margin, 3));
    }
  }

  /** Words a model's evaluation on some rows, and returns its one part. */
  Part describe(Document document, Model model) {
    ModelSummary summary = ModelSummary.of(model);
    document.headline = summary.headline(text("{} on {} rows", lead(), metrics.rows()));
    document.remark(verdict("rows"));
    document.remark(summary.sentence());
    Part part = document.part("");
    describe(part);
    return part;
  }

  /** That evaluation, for the terminal. */
  public String inWords(Model model) {
    Document document = new Document();
    addTables(describe(document, model), model, ClassTables.TERMINAL, LiftTables.TERMINAL);
    return String.join("\n", document.lines());
  }

  void addTables(Part part, Model model, ClassTables ofClasses, LiftTables ofNumbers) {
    if (metrics.confusion() != null) {
      ofClasses.add(part, metrics.confusion(), model.labels().classes());
    }
    if (lift != null) {
      ofNumbers.add(part, lift, hasLogLink());
    }
  }
}
