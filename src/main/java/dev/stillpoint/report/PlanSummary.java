package dev.stillpoint.report;

import static dev.stillpoint.report.GuaranteeSummary.FAILED;
import static dev.stillpoint.report.Summary.line;
import static dev.stillpoint.report.Words.count;
import static dev.stillpoint.report.Words.figure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.stationarity.ConvexPlan;
import dev.stillpoint.stationarity.ConvexPlanner;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Plan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans as JSON, and that again in words. */
public final class PlanSummary {
  /** The field that holds the plans for a convex objective. */
  public static final String CONVEX = "convex";

  private static final String CANDIDATES = "candidates";

  private PlanSummary() {}

  /** The plan, the other candidates, and what another batch size or sampler would do. */
  public static ObjectNode of(Plan plan) {
    Sampler sampler = plan.constants().sampler();
    ObjectNode json =
        GuaranteeSummary.constants(plan.constants(), plan.triple()).put("epsilon", plan.epsilon());
    json.setAll(cost(plan));
    json.put("sampling", Words.name(sampler.scheme())).putNull(FAILED);
    ArrayNode candidates = json.putArray(CANDIDATES);
    for (Plan candidate : Plan.candidates(plan.constants(), plan.epsilon())) {
      candidates.add(
          GuaranteeSummary.triple(candidate.triple()).<ObjectNode>setAll(cost(candidate)));
    }
    Sampling scheme = sampler.takesEveryRow() ? Sampling.WITHOUT_REPLACEMENT : sampler.scheme();
    json.set("bestBatch", cost(plan.with(scheme, plan.bestBatchSize())));
    Plan weighted = plan.with(Sampling.IMPORTANCE, sampler.batchSize());
    return json.set(
        "importance", cost(weighted).put("saving", 1 - weighted.steps() / plan.steps()));
  }

  /** The same fields for a run that was not planned: its constants, steps and step size. */
  static ObjectNode of(Guarantee.Bound bound) {
    ObjectNode json = GuaranteeSummary.constants(bound.constants(), bound.triple());
    json.putNull("epsilon").put("steps", bound.steps()).put("stepSize", bound.stepSize());
    ArrayNode candidates = json.putArray(CANDIDATES);
    bound.constants().triples().forEach(triple -> candidates.add(GuaranteeSummary.triple(triple)));
    return json;
  }

  /** The same fields, empty, where a hypothesis fails. */
  public static ObjectNode none(String reason, double epsilon) {
    ObjectNode json =
        GuaranteeSummary.none(reason).put("epsilon", epsilon).putNull("steps").putNull("stepSize");
    json.putArray(CANDIDATES);
    return json;
  }

  /** The plans for a target gap, the shortest first. */
  public static ObjectNode convex(ConvexPlanner planner, double gap) {
    List<ConvexPlan> plans = planner.plans(gap);
    ObjectNode json =
        noConvex(plans.isEmpty() ? planner.obstacle() : null, gap)
            .put("radius", planner.radius())
            .put("lowerBound", planner.lowerBound());
    for (ConvexPlan plan : plans) {
      json.withArray(CANDIDATES)
          .add(
              steps(plan.steps())
                  .put("stepSize", plan.stepSize())
                  .put("schedule", Words.name(plan.schedule()))
                  .put("iterate", Words.name(plan.iterate()))
                  .put("rule", Words.name(plan.rule())));
    }
    return json;
  }

  /** No plans for a target gap, and why. */
  public static ObjectNode noConvex(@Nullable String reason, double gap) {
    ObjectNode json = Json.object().put("gap", gap).put(FAILED, reason);
    json.putArray(CANDIDATES);
    return json;
  }

  private static ObjectNode cost(Plan plan) {
    return steps(plan.steps())
        .put("stepSize", plan.stepSize())
        .put("passes", plan.passes())
        .put("batchSize", plan.constants().sampler().batchSize())
        .put("binding", plan.binding().name());
  }

  private static ObjectNode steps(double steps) {
    return steps < 0x1p63
        ? Json.object().put("steps", (long) steps)
        : Json.object().put("steps", steps);
  }

  /** Lines for the terminal. */
  public static List<String> lines(JsonNode plan) {
    List<String> lines = new ArrayList<>();
    if (plan.hasNonNull(FAILED)) {
      lines.add(
          "No guarantee applies to the gradient norm, since " + plan.path(FAILED).asText() + ".");
    } else {
      addStationary(lines, plan);
    }
    lines.add("");
    addConvex(lines, plan.path(CONVEX));
    return lines;
  }

  private static void addStationary(List<String> lines, JsonNode plan) {
    lines.add(
        "For min E|grad f| <= %s, take %s steps of size %s (%s passes)."
            .formatted(
                figure(plan, "epsilon"),
                count(plan, "steps"),
                Words.stepSize(plan),
                figure(plan, "passes")));
    lines.add(
        line(
            "batches",
            "of size %s, %s".formatted(count(plan, "batchSize"), plan.path("sampling").asText())));
    lines.addAll(GuaranteeSummary.constantLines(plan));
    lines.add(
        line(
            "binding term",
            switch (plan.path("binding").asText()) {
              case "A" -> "12 delta0 A/eps^2: noise that grows with f";
              case "C" -> "2C/eps^2: the floor of the noise";
              default -> "B: the gradient itself, so a larger batch would not help";
            }));
    JsonNode batch = plan.path("bestBatch");
    lines.add(
        line(
            "best batch size",
            "%s: %s steps, %s passes"
                .formatted(
                    count(batch, "batchSize"), count(batch, "steps"), figure(batch, "passes"))));
    JsonNode importance = plan.path("importance");
    double saving = Json.number(importance, "saving");
    lines.add(
        line(
            "by importance",
            "%s steps, %s"
                .formatted(
                    count(importance, "steps"),
                    saving > 0
                        ? "which saves " + figure(100 * saving) + "%"
                        : "which saves nothing")));
    lines.add("Every valid triple:");
    for (JsonNode candidate : plan.path(CANDIDATES)) {
      lines.add(
          line(
              candidate.path("source").asText(),
              "%s: %s steps of size %s"
                  .formatted(
                      Words.triple(candidate),
                      count(candidate, "steps"),
                      Words.stepSize(candidate))));
    }
  }

  private static void addConvex(List<String> lines, JsonNode convex) {
    if (convex.hasNonNull(FAILED)) {
      lines.add("No guarantee applies to f - f*, since " + convex.path(FAILED).asText() + ".");
      return;
    }
    lines.add(
        "For E f - f* <= %s, with the optimum within %s of the start:"
            .formatted(figure(convex, "gap"), figure(convex, "radius")));
    GuaranteeSummary.caveats(convex).forEach(caveat -> lines.add(line("", caveat)));
    for (JsonNode plan : convex.path(CANDIDATES)) {
      lines.add(
          line(
              plan.path("rule").asText(),
              "--steps %s --step-size %s --schedule %s --iterate %s"
                  .formatted(
                      plan.path("steps").asText(),
                      plan.path("stepSize").asText(),
                      plan.path("schedule").asText(),
                      plan.path("iterate").asText())));
    }
  }
}
