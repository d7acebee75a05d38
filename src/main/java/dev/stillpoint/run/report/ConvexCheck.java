package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.Setting;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Planning;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.stats.stationarity.ConvexPlanner;
import dev.stillpoint.stats.stationarity.ConvexPlanner.ConvexPlan.Rule;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import dev.stillpoint.stats.stationarity.PlBound;
import dev.stillpoint.stats.stationarity.Verdict;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * E f - f* at the point that a study's replicas return, beside the bound for a convex f.
 *
 * @param gap its limits also allow for what is not known of f*
 * @param startGap the same at the start
 * @param failedHypothesis why there is no bound
 */
public record ConvexCheck(
    @Nullable Rule rule,
    double bound,
    Interval gap,
    double startGap,
    @Nullable Verdict verdict,
    @Nullable String failedHypothesis) {

  /** For an average, and for a last iterate if a bound covers that; else null. */
  static @Nullable ConvexCheck of(Study study, Combination one, PlBound.Optimum optimum) {
    SgdSettings settings = one.settings();
    if (settings == null
        || settings.steps() == 0
        || (settings.iterate() == Averaging.LAST && !settings.isGradientDescent())) {
      return null;
    }
    ConvexCheck check = check(study, one, settings, optimum);
    return check.verdict == null && settings.iterate() == Averaging.LAST ? null : check;
  }

  private static ConvexCheck check(
      Study study, Combination one, SgdSettings settings, PlBound.Optimum optimum) {
    Optional<String> failed =
        ConvexPlanner.failedHypothesis(study.loaded().problem())
            .or(() -> Planning.otherThanPlainSgd(one.options()));
    if (failed.isPresent() || !settings.sampler().compression().isNone()) {
      return none(failed.orElse("the gradients are compressed"));
    }
    ConvexPlanner planner = study.convexPlanner(one);
    if (optimum.high() < planner.lowerBound() * (1 - 1e-12)) {
      return none("f fell below " + Setting.LOWER_BOUND);
    }
    Interval gap = optimum.gap(Interval.of(one.observations().returned(Quantity.OBJECTIVE)));
    double startGap = one.observations().mean(Quantity.OBJECTIVE, 0) - optimum.high();
    return planner.bounds(settings).entrySet().stream()
        .min(Map.Entry.comparingByValue())
        .map(
            best -> {
              Verdict verdict = optimum.verdict(gap, best.getValue());
              return new ConvexCheck(best.getKey(), best.getValue(), gap, startGap, verdict, null);
            })
        .orElseGet(
            () ->
                none(
                    planner.plans(1).isEmpty()
                        ? planner.obstacle()
                        : "no theorem covers this average with this schedule and step size. A plan gives options that one does cover"));
  }

  private static ConvexCheck none(String reason) {
    return new ConvexCheck(null, Double.NaN, Interval.NONE, Double.NaN, null, reason);
  }

  /** The verdict, if there is one, as a clause. */
  String state() {
    return "the convex bound " + predicate(verdict, bound >= startGap);
  }

  /** What to say of a bound. One that the start already meets is vacuous. */
  static String predicate(@Nullable Verdict verdict, boolean metAtStart) {
    return verdict != Verdict.HOLDS ? text("is {}", verdict) : metAtStart ? "is vacuous" : "holds";
  }

  String inWords() {
    return verdict == null
        ? "there is no convex bound, since " + failedHypothesis
        : text(
            "{}: E f - f* goes from {} to {}, and the {} rule's bound is {}",
            state(),
            startGap,
            gap,
            rule,
            bound);
  }
}
