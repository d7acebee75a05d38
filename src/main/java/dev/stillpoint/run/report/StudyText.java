package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.cell;
import static dev.stillpoint.run.report.Figures.count;
import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.margin;
import static dev.stillpoint.run.report.Figures.rough;
import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.run.report.StudySummary.Best;
import dev.stillpoint.run.report.StudySummary.Check;
import dev.stillpoint.run.report.StudySummary.Finding;
import dev.stillpoint.run.report.StudySummary.Growth;
import dev.stillpoint.run.report.StudySummary.SecondMoment;
import dev.stillpoint.run.report.StudySummary.Target;
import dev.stillpoint.stats.stationarity.Crossing;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.SecondMoments;
import dev.stillpoint.stats.stationarity.Triple;
import dev.stillpoint.stats.stationarity.Verdict;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A study's findings in words. */
public record StudyText(StudySummary summary, TrainOptions options) {
  static final String DETAIL = "In detail";

  private static final String THEOREM =
      "For Theorem 2 of Khaled and Richtárik (2023), KR23. It bounds a weighted mean over the steps, in expectation: not the last point, nor any single run.";

  /** The text for the terminal. */
  public List<String> lines() {
    Document document = new Document();
    describe(document, summary.detailed());
    return document.lines(Figures::ascii);
  }

  /** With a row for each of the listed combinations, if the study has several. */
  void describe(Document document, List<Finding> listed) {
    document.headline = headline();
    Part part = document.part(DETAIL);
    if (summary.comparison() != null) {
      summary.comparison().describe(document);
    }
    if (summary.heterogeneity() != null) {
      document.remark(summary.heterogeneity().sentence());
    }
    summary.scaling().forEach(family -> document.remark(scaling(family)));
    if (summary.isOneRun()) {
      Finding one = summary.first();
      document.remark(replicas(one));
      summary.combinations().stream()
          .flatMap(any -> details(any).stream())
          .distinct()
          .forEach(clause -> document.remark(StringUtils.capitalize(clause) + "."));
      addFacts(part, one);
      if (Double.isFinite(one.bound())) {
        one.guarantee().constants().describe(part.section("KR23's constants", THEOREM));
      }
    } else {
      addTable(part, listed);
      addDetails(part.section("Targets and guarantees", ""));
    }
    addSecondMoments(part);
  }

  /** What is measured: the gradient's norm, or under a projection or L1 the gradient mapping's. */
  String norm() {
    return options.objective().hasProx() ? "E‖mapping‖" : "E‖∇f‖";
  }

  private String replicas(Finding one) {
    String each =
        one.batchSize() == null
            ? "at its last exact pass within {} steps"
            : "of {} steps of size {}, batch size {}";
    return text(
        "Replicas (independent runs): {}, each " + each + ".",
        summary.replicas(),
        one.steps(),
        one.stepSize(),
        one.batchSize());
  }

  /** How the replicas stand to the target and to the bounds on f - f*, as clauses. */
  private static List<String> details(Finding one) {
    List<String> said = new ArrayList<>();
    if (one.target() != null) {
      said.add(target(one.target()));
    }
    if (one.convex() != null) {
      said.add(one.convex().inWords());
    }
    if (one.pl() != null) {
      said.add(one.pl().inWords());
    }
    return said;
  }

  /** Says each thing once, with the combinations of which it is true. */
  private void addDetails(Section section) {
    Map<String, List<String>> names = new LinkedHashMap<>();
    for (Finding one : summary.detailed()) {
      List<String> clauses = details(one);
      if (one.guarantee().failedHypothesis() != null) {
        clauses.add("KR23's bound does not apply, since " + one.guarantee().failedHypothesis());
      }
      clauses.forEach(
          clause -> names.computeIfAbsent(clause, key -> new ArrayList<>()).add(one.name()));
    }
    names.forEach(
        (clause, some) ->
            section.say(
                "{}: {}.",
                some.size() == summary.detailed().size()
                    ? "In all"
                    : "With " + String.join("; ", some),
                clause));
    Double lowerBound = options.sgd().lowerBound();
    if (lowerBound != null && lowerBound > 0) {
      section.say(ConstantsSummary.trust(lowerBound));
    }
  }

  private void addFacts(Part part, Finding one) {
    addFact(part, "Weighted mean of " + norm(), one.weighted(), "");
    part.fact("KR23 bound", one.bound(), "{} times the weighted mean", rough(one.ratio()));
    addFact(
        part,
        "At the best step, " + count(one.best().step()),
        one.best().norm(),
        ", from replicas that did not choose this step");
    addFact(part, "At the last step, " + count(one.steps()), one.last(), "");
    addFact(part, "E f at the last step", one.lastObjective(), "");
    if (one.average() != null) {
      String where = " at the " + cell(one.average().iterate()).replace('-', ' ');
      addFact(part, norm() + where, one.average().norm(), "");
      addFact(part, "E f" + where, one.average().objective(), "");
    }
  }

  private static void addFact(Part part, String name, Interval interval, String more) {
    double margin = interval.high() - interval.mean();
    String detail = Double.isFinite(margin) ? "95% limits {} to {}" : "too few replicas for limits";
    part.fact(
        name,
        figure(interval.mean(), margin),
        detail + more,
        figure(interval.low(), margin),
        figure(interval.high(), margin));
  }

  private void addTable(Part part, List<Finding> listed) {
    String note =
        "Estimates of {} with 95% limits. The best step is chosen on half the replicas and measured on the others.";
    Section table = part.section("Over the whole run", text(note, norm()));
    table.columns(
        "Combination",
        "Steps",
        "Step size",
        "Epochs",
        "Weighted " + norm(),
        "At the best step",
        "At the last step",
        "Last E f",
        "Bound",
        "Bound / weighted",
        "Verdict");
    for (Finding one : listed) {
      Best best = one.best();
      table.row(
          one.name(),
          one.steps(),
          one.stepSize(),
          one.epochs(),
          margin(one.weighted()),
          best.step() == null ? null : text("{} at {}", margin(best.norm()), best.step()),
          margin(one.last()),
          margin(one.lastObjective()),
          one.bound(),
          rough(one.ratio()),
          one.diverged() ? "diverged" : one.isVacuous() ? "vacuous" : one.verdict());
      if (listed.stream().anyMatch(any -> any.average() != null)) {
        String average = one.average() == null ? null : margin(one.average().objective());
        table.extend(table.rows.size() - 1, "E f at the average", average);
      }
    }
  }

  private void addSecondMoments(Part part) {
    String note =
        "E‖g‖² ≤ 2A(f − lower bound) + B‖∇f‖² + C for a batch gradient g, with both sides exact at every measured point. A fit measures f from the lowest value seen, and only describes these points: it is not a bound.";
    Section table = part.section("Expected smoothness", note);
    table.columns("Noise constants", "A", "B", "C", "On the measured points");
    for (Finding one : summary.detailed()) {
      SecondMoment moment = one.secondMoment();
      if (moment == null) {
        continue;
      }
      String prefix = summary.isOneRun() ? "" : one.name() + ": ";
      for (Check check : moment.checks()) {
        Triple triple = check.triple();
        long violations = check.found().violations();
        String state = violations == 0 ? "holds at all" : text("fails at {} of", violations);
        double percent = 100 * check.found().largestRatio();
        String found =
            text("{} {} points; E‖g‖² reaches {}% of the bound", state, moment.points(), percent);
        table.row(prefix + cell(triple.source()), triple.a(), triple.b(), triple.c(), found);
      }
      addFit(table, prefix + "fit", moment.fit());
      addFit(table, prefix + "relaxed-growth fit", moment.relaxedGrowthFit());
    }
  }

  private static void addFit(Section table, String name, SecondMoments.Fit fit) {
    String found = text("not a bound; mean squared residual {}", fit.meanSquaredResidual());
    table.row(name, fit.a(), fit.b(), fit.c(), found);
  }

  /** The whole study in brief. */
  private String headline() {
    List<Finding> all = summary.combinations();
    if (summary.isOneRun()) {
      return verdict(summary.first());
    }
    Map<String, Long> tally =
        all.stream()
            .collect(Collectors.groupingBy(StudyText::state, TreeMap::new, Collectors.counting()));
    if (tally.size() == 1) {
      return "In %s combinations, %s."
          .formatted(all.size() == 2 ? "both" : "all " + all.size(), state(summary.first()));
    }
    return tally.entrySet().stream()
        .map(kind -> "In " + kind.getValue() + ", " + kind.getKey() + ".")
        .collect(Collectors.joining(" ", "The study has " + all.size() + " combinations. ", ""));
  }

  private static String state(Finding one) {
    if (one.diverged()) {
      return "a replica diverged";
    } else if (one.verdict() == null) {
      return Objects.requireNonNullElse(stateOfGap(one), "no guarantee applies");
    }
    return switch (one.verdict()) {
      case HOLDS ->
          one.isVacuous()
              ? "KR23's bound is vacuous: the gradient norm meets it before the first step"
              : "KR23's bound holds";
      case VIOLATED -> "KR23's bound is violated";
      case INCONCLUSIVE -> "the verdict is inconclusive";
    };
  }

  /** The verdict on a bound on f - f*; null if there is none. */
  private static @Nullable String stateOfGap(Finding one) {
    if (one.convex() != null && one.convex().verdict() != null) {
      return one.convex().state();
    }
    return one.pl() != null && one.pl().verdict() != null ? one.pl().state() : null;
  }

  private String verdict(Finding one) {
    String failed = one.guarantee().failedHypothesis();
    if (one.diverged()) {
      return "At least one replica diverged"
          + (failed == null ? "." : "; no guarantee applies, since " + failed + ".");
    } else if (failed != null && stateOfGap(one) != null) {
      return text("KR23's bound on the gradient does not apply, since {}; {}.", failed, state(one));
    } else if (failed != null) {
      String found =
          Double.isFinite(one.weighted().mean())
              ? text("the mean of {} over the run is {}", norm(), one.weighted())
              : text("E f ends at {}", one.lastObjective());
      return text("No guarantee applies, since {}; {}.", failed, found);
    }
    if (one.isVacuous()) {
      return text(
          "KR23's bound is vacuous: at {} it is no less than the norm at the start, {}. The weighted mean of E‖∇f‖ is {}.",
          one.bound(),
          one.startNorm(),
          one.weighted());
    }
    String pattern =
        switch (Objects.requireNonNullElse(one.verdict(), Verdict.INCONCLUSIVE)) {
          case HOLDS -> "KR23's bound holds: {}, and the bound of {} is {} times that.";
          case VIOLATED -> "KR23's bound is violated: {}, above the bound of {}.";
          case INCONCLUSIVE ->
              "The study is inconclusive: {} and the bound is {}; more replicas can tell them apart.";
        };
    String measured = text("the weighted mean of E‖∇f‖ is {}", one.weighted());
    return text(pattern, measured, one.bound(), rough(one.ratio()));
  }

  private static String target(Target target) {
    String state =
        switch (target.verdict()) {
          case HOLDS -> "is met";
          case VIOLATED -> "is missed, on the whole and at the best measured step";
          case INCONCLUSIVE -> "is neither clearly met nor clearly missed";
        };
    if (target.reachedAt() != null) {
      state += text("; the mean norm is first seen at or below ε at step {}", target.reachedAt());
    }
    if (Double.isFinite(target.plannedSteps())) {
      state += text(" (the plan takes {} steps)", count(target.plannedSteps()));
    }
    return text("the target ε = {} {}", target.epsilon(), state);
  }

  private static String scaling(Growth family) {
    DoubleSummaryStatistics range =
        Stream.ofNullable(family.crossings())
            .flatMap(List::stream)
            .mapToDouble(Crossing::epsilon)
            .summaryStatistics();
    String measured =
        range.getCount() > 1
            ? text(
                "noise sets the time from ε = {} to {}, and there the measured steps grow as 1/ε^{} (95% limits {} to {})",
                range.getMax(),
                range.getMin(),
                rough(family.measuredExponent()),
                rough(family.measuredLow()),
                rough(family.measuredHigh()))
            : "no exponent is measured, since noise is not seen to set the time to reach two of the targets";
    String planned =
        Double.isFinite(family.plannedExponent())
            ? "the planned ones grow as 1/ε^" + rough(family.plannedExponent()) + ", and "
            : "";
    String start = family.name().isEmpty() ? "As ε falls" : "With " + family.name();
    return text("{}, {}; {}the theory's worst rate is 1/ε^4.", start, measured, planned);
  }
}
