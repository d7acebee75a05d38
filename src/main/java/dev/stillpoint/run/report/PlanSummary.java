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
    @Nullable Sampling sampling,
    @Nullable String failedHypothesis,
    List<Candidate> candidates,
    @Nullable Cost bestBatch,
    @Nullable Importance importance) {
  /** The run that a plan asks for. */
  public record Cost(
      @Nullable Number steps,
      double stepSize,
      double passes,
      @Nullable Long batchSize,
      Plan.@Nullable Term binding,
      boolean allRows) {
    static final Cost NONE = new Cost(null, Double.NaN, Double.NaN, null, null, false);

    static Cost of(Plan plan) {
      return new Cost(
          Figures.whole(plan.steps()),
          plan.stepSize(),
          plan.passes(),
          plan.constants().sampler().batchSize(),
          plan.binding(),
          plan.constants().sampler().takesEveryRow());
    }

    String inWords() {
      return text("{} steps of size {} ({} passes)", steps, Figures.stepSize(stepSize), passes);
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
        sampler.scheme(),
        null,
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
        new Cost(bound.steps(), bound.stepSize(), Double.NaN, null, null, false),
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
        ConstantsSummary.NONE, epsilon, Cost.NONE, null, reason, List.of(), null, null);
  }

  void describe(Part part) {
    Section section = part.section("", "");
    Plan.Term binding = cost.binding();
    if (binding == null || bestBatch == null || importance == null) {
      section.say("No guarantee applies to the gradient norm, since {}.", failedHypothesis);
      return;
    }
    section.say("For min E‖∇f‖ <= {}, take {}.", epsilon, cost.inWords());
    section.row("Batches", text("of size {}, {}", cost.batchSize(), sampling));
    constants.describe(section);
    String term =
        switch (binding) {
          case A -> "12 δ₀ A/ε²: noise that grows with f";
          case B -> "B: the gradient itself, so a larger batch would not help";
          case C -> "2C/ε²: the floor of the noise";
        };
    section.row("Binding term", term);
    section.row(
        "Best batch size",
        text("{}: {}", bestBatch.allRows() ? "all" : bestBatch.batchSize(), bestBatch.inWords()));
    String saving = importance.saving() > 0 ? figure(100 * importance.saving()) + "%" : "nothing";
    section.row(
        "By importance", text("{} steps, which saves {}", importance.cost().steps(), saving));
    Section triples = part.section("", "").columns("Every valid triple", "A", "B", "C", "Plan");
    for (Candidate one : candidates) {
      Triple triple = one.triple();
      triples.row(
          Figures.cell(triple.source()), triple.a(), triple.b(), triple.c(), one.cost().inWords());
    }
  }
}
