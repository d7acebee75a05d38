package dev.stillpoint.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.SgdSettings;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Estimates;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Interval;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Plan;
import dev.stillpoint.stationarity.SecondMoments;
import dev.stillpoint.stationarity.Triple;
import dev.stillpoint.stationarity.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/** The findings of a study as fields of summary.json. {@link StudyWords} reads them out. */
public final class StudySummary {
  static final String COMBINATIONS = "combinations";
  static final String EPSILON = "epsilon";

  private StudySummary() {}

  /**
   * Adds every combination, and repeats the first at the top level.
   *
   * @param diverged whether a replica of the combination with an index did
   */
  public static void add(
      ObjectNode summary, List<Combination> combinations, IntPredicate diverged) {
    List<ObjectNode> all = new ArrayList<>();
    for (int index = 0; index < combinations.size(); index++) {
      all.add(of(combinations.get(index), diverged.test(index)));
    }
    summary.setAll(all.get(0));
    summary.put("method", "sgd").put("replicas", combinations.get(0).observations().replicas());
    summary.putArray(COMBINATIONS).addAll(all);
    summary.set("scaling", scaling(combinations, all));
  }

  private static ObjectNode of(Combination combination, boolean diverged) {
    SgdSettings settings = combination.settings();
    Sampler sampler = settings.sampler();
    Observations observations = combination.observations();
    Guarantee guarantee =
        combination.guarantee().after(settings.steps(), observations.lowestObjective());
    Estimates estimates = new Estimates(observations);
    Interval weighted = diverged ? Interval.NONE : estimates.weighted();
    Interval best = estimates.best();
    double bound = guarantee instanceof Guarantee.Bound holds ? holds.value() : Double.NaN;
    ObjectNode json =
        Json.object()
            .put("name", name(combination.varied()))
            .put("outcome", Words.name(diverged ? Outcome.DIVERGED : Outcome.BUDGET_SPENT))
            .put(
                "verdict",
                Double.isNaN(bound + weighted.mean())
                    ? null
                    : Words.name(Verdict.of(weighted, bound)))
            .put("bound", bound)
            .put("ratio", bound / weighted.mean());
    json.set("weighted", interval(weighted));
    json.set(
        "best",
        interval(best)
            .put("step", Double.isNaN(best.mean()) ? null : Long.valueOf(estimates.bestStep())));
    json.set("last", interval(estimates.last()));
    json.set(
        "lastObjective",
        interval(Interval.of(observations.at(Observations.Quantity.OBJECTIVE, settings.steps()))));
    json.put("steps", settings.steps())
        .put("stepSize", settings.stepSizes().size())
        .put("batchSize", sampler.batchSize())
        .put("sampling", Words.name(sampler.scheme()))
        .put("epochs", (double) settings.steps() * sampler.batchSize() / sampler.rows());
    json.set("target", target(combination, estimates));
    json.set(GuaranteeSummary.FIELD, GuaranteeSummary.of(guarantee));
    json.set(
        "plan",
        guarantee instanceof Guarantee.Bound holds ? plan(combination.plan(), holds) : null);
    return json.set("secondMoment", secondMoment(combination));
  }

  private static ObjectNode plan(@Nullable Plan plan, Guarantee.Bound bound) {
    return plan == null ? PlanSummary.of(bound) : PlanSummary.of(plan);
  }

  private static String name(Map<String, Object> varied) {
    return varied.entrySet().stream()
        .map(option -> option.getKey() + " " + option.getValue())
        .collect(Collectors.joining(", "));
  }

  private static ObjectNode interval(Interval interval) {
    return Json.object()
        .put("mean", interval.mean())
        .put("low", interval.low())
        .put("high", interval.high());
  }

  private static @Nullable ObjectNode target(Combination combination, Estimates estimates) {
    double epsilon = combination.epsilon();
    if (Double.isNaN(epsilon)) {
      return null;
    }
    Plan plan = combination.plan();
    return Json.object()
        .put(EPSILON, epsilon)
        .put("verdict", Words.name(estimates.reaches(epsilon)))
        .put("plannedSteps", plan == null ? Double.NaN : plan.steps())
        .put("reachedAt", orNull(estimates.firstWithin(epsilon, Interval::mean)))
        .put("upperLimitReachedAt", orNull(estimates.firstWithin(epsilon, Interval::high)));
  }

  private static @Nullable Long orNull(OptionalLong step) {
    return step.isPresent() ? step.getAsLong() : null;
  }

  private static @Nullable ObjectNode secondMoment(Combination combination) {
    SecondMoments moments = new SecondMoments(combination.observations());
    if (moments.points() == 0 || combination.mapped()) {
      return null;
    }
    ObjectNode json = Json.object().put("points", moments.points());
    ArrayNode checks = json.putArray("checks");
    Constants constants = combination.constants();
    if (constants != null) {
      for (Triple triple : constants.triples()) {
        SecondMoments.Check check = moments.check(triple, constants.lowerBound());
        checks.add(
            GuaranteeSummary.triple(triple)
                .put("violations", check.violations())
                .put("largestRatio", check.largestRatio()));
      }
    }
    json.set("fit", fit(moments.fit()));
    return json.set("relaxedGrowthFit", fit(moments.relaxedGrowthFit()));
  }

  private static ObjectNode fit(SecondMoments.Fit fit) {
    return Json.object()
        .put("A", fit.a())
        .put("B", fit.b())
        .put("C", fit.c())
        .put("meanSquaredResidual", fit.meanSquaredResidual());
  }

  /** For each set of combinations that differ only in epsilon, how the steps grow as it falls. */
  private static ArrayNode scaling(List<Combination> combinations, List<ObjectNode> found) {
    Map<String, List<JsonNode>> families = new LinkedHashMap<>();
    for (int index = 0; index < combinations.size(); index++) {
      Map<String, Object> others = new LinkedHashMap<>(combinations.get(index).varied());
      if (others.remove(EPSILON) != null) {
        families
            .computeIfAbsent(name(others), key -> new ArrayList<>())
            .add(found.get(index).path("target"));
      }
    }
    ArrayNode json = Json.object().arrayNode();
    families.forEach(
        (name, targets) ->
            json.addObject()
                .put("name", name)
                .put("measuredExponent", exponent(targets, "reachedAt"))
                .put("plannedExponent", exponent(targets, "plannedSteps"))
                .putArray("targets")
                .addAll(targets));
    return json;
  }

  /** The p of the least-squares line through steps = (1 / epsilon)^p, on logarithmic axes. */
  private static double exponent(List<JsonNode> targets, String steps) {
    SimpleRegression line = new SimpleRegression();
    targets.stream()
        .filter(target -> Json.number(target, steps) > 0)
        .forEach(
            target ->
                line.addData(
                    -Math.log(Json.number(target, EPSILON)), Math.log(Json.number(target, steps))));
    return line.getSlope();
  }
}
