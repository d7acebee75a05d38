package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.figure;
import static dev.stillpoint.run.report.Figures.text;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Plan;
import dev.stillpoint.stats.stationarity.Triple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** KR23's plan, the other candidates, and what another batch size or sampler would do. */
public record PlanSummary(
    @JsonUnwrapped ConstantsSummary constants,
    double epsilon,
    @JsonUnwrapped Cost cost,
    @Nullable String failedHypothesis,
    @Nullable Corollary corollary,
    List<Candidate> candidates,
    @Nullable Cost bestBatch,
    @Nullable Importance importance) {
  /** The run that a plan asks for. */
  public record Cost(
      @Nullable Number steps,
      double stepSize,
      double passes,
      @Nullable Long batchSize,
      @Nullable Sampling sampling,
      Plan.@Nullable Term binding,
      boolean allRows) {
    static final Cost NONE = new Cost(null, Double.NaN, Double.NaN, null, null, null, false);

    static Cost of(Plan plan) {
      return new Cost(
          Figures.whole(plan.steps()),
          plan.stepSize(),
          plan.passes(),
          plan.constants().sampler().batchSize(),
          plan.constants().sampler().scheme(),
          plan.binding(),
          plan.constants().sampler().takesEveryRow());
    }

    String inWords() {
      // With fewer digits, the steps would not be enough.
      String size = figure(stepSize, Double.NaN, 15);
      return text("{} of size {} ({} passes)", counted(steps), size, passes);
    }

    String batches() {
      return allRows ? "all" : text("{}, {}", batchSize, sampling);
    }
  }

  /** What KR23's Corollary 1 asks for. */
  public record Corollary(Number steps, double stepSize, Triple.Source source) {
    static Corollary of(Plan plan) {
      return new Corollary(Figures.whole(plan.steps()), plan.stepSize(), plan.triple().source());
    }
  }

  /** A valid triple, and the plan that it gives. */
  public record Candidate(@JsonUnwrapped Triple triple, @JsonUnwrapped Cost cost) {}

  /** The plan under importance sampling, and the share of the steps that it saves. */
  public record Importance(@JsonUnwrapped Cost cost, double saving) {}

  public static PlanSummary of(Plan plan) {
    Sampler sampler = plan.constants().sampler();
    Plan weighted = plan.with(Sampling.IMPORTANCE, sampler.batchSize());
    return new PlanSummary(
        ConstantsSummary.of(plan.constants(), plan.triple()),
        plan.epsilon(),
        Cost.of(plan),
        null,
        Corollary.of(Plan.byCorollary(plan.constants(), plan.epsilon())),
        Plan.candidates(plan.constants(), plan.epsilon()).stream()
            .map(other -> new Candidate(other.triple(), Cost.of(other)))
            .toList(),
        Cost.of(plan.withBestBatch()),
        new Importance(Cost.of(weighted), 1 - weighted.steps() / plan.steps()));
  }

  /** For a run that was not planned: its constants, steps and step size. */
  static PlanSummary of(Guarantee.Bound bound) {
    return new PlanSummary(
        ConstantsSummary.of(bound.constants(), bound.triple()),
        Double.NaN,
        new Cost(bound.steps(), bound.stepSize(), Double.NaN, null, null, null, false),
        null,
        null,
        bound.constants().triples().stream()
            .map(triple -> new Candidate(triple, Cost.NONE))
            .toList(),
        null,
        null);
  }

  /** Where a hypothesis fails. */
  public static PlanSummary none(String reason, double epsilon) {
    return new PlanSummary(
        ConstantsSummary.NONE, epsilon, Cost.NONE, reason, null, List.of(), null, null);
  }

  private static String counted(@Nullable Number steps) {
    return steps != null && steps.doubleValue() == 1 ? "1 step" : text("{} steps", steps);
  }

  void describe(Part part) {
    Section section = part.section("", "");
    Plan.Term binding = cost.binding();
    if (binding == null || corollary == null || bestBatch == null || importance == null) {
      section.say("No guarantee applies to the gradient norm, since {}.", failedHypothesis);
      return;
    }
    String aim = text("To bring the expected gradient norm down to {} at some step", epsilon);
    section.say("{}, take {}.", aim, cost.inWords());
    section.row(
        "By KR23's corollary",
        text("{} of size {}", counted(corollary.steps()), Figures.stepSize(corollary.stepSize())));
    section.row("Batch size", cost.batches());
    constants.describe(section);
    String term =
        switch (binding) {
          case A -> "A: the step size is limited by noise that grows with f";
          case B -> "B: the step size is at its limit, 1/(β B)";
          case C -> "C: the step size is limited by noise that stays as f falls";
        };
    section.row("Binding term", term);
    section.row("Best batch size", text("{}: {}", bestBatch.batches(), bestBatch.inWords()));
    String saving =
        importance.saving() > 0 ? figure(100 * importance.saving()) + "% of the steps" : "nothing";
    section.row(
        "With importance sampling",
        text("{}, which saves {}", counted(importance.cost().steps()), saving));
    Section triples = part.section("", "").columns("Noise constants", "A", "B", "C", "Plan");
    for (Candidate one : candidates) {
      Triple triple = one.triple();
      triples.row(
          Figures.cell(triple.source()), triple.a(), triple.b(), triple.c(), one.cost().inWords());
    }
  }
}
