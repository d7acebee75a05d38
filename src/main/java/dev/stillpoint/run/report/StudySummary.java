package dev.stillpoint.run.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Planning;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Crossing;
import dev.stillpoint.stats.stationarity.Estimates;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Heterogeneity;
import dev.stillpoint.stats.stationarity.Interval;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.PlBound;
import dev.stillpoint.stats.stationarity.Plan;
import dev.stillpoint.stats.stationarity.Replicas;
import dev.stillpoint.stats.stationarity.SecondMoments;
import dev.stillpoint.stats.stationarity.Triple;
import dev.stillpoint.stats.stationarity.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.commons.math3.stat.regression.SimpleRegression;
import org.jspecify.annotations.Nullable;

/**
 * The findings of a study. {@code StudyText} puts them into words.
 *
 * @param first repeats the first combination at the top level
 */
public record StudySummary(
    @JsonUnwrapped Finding first,
    int replicas,
    List<Finding> combinations,
    List<Growth> scaling,
    @Nullable Comparison comparison,
    @Nullable Optimum optimum,
    @Nullable Heterogeneity heterogeneity) {
  /**
   * Limits on f*.
   *
   * @param high the lowest f found, by a solver if f is convex
   * @param proven whether the limits agree to six digits
   */
  public record Optimum(double low, double high, boolean proven) {}

  /** The gradient norm and f at the average that each replica returns. */
  public record Average(Averaging iterate, Interval norm, Interval objective) {}

  /** What the replicas of one combination showed. The intervals are of the gradient norm. */
  public record Finding(
      String name,
      @Nullable Method method,
      Outcome outcome,
      @Nullable Verdict verdict,
      double bound,
      double ratio,
      @Nullable Double startNorm,
      Interval weighted,
      Best best,
      Interval last,
      Interval lastObjective,
      long steps,
      double stepSize,
      @Nullable Long batchSize,
      @Nullable Sampling sampling,
      double epochs,
      double bytes,
      @Nullable Target target,
      GuaranteeSummary guarantee,
      @Nullable PlanSummary plan,
      @Nullable SecondMoment secondMoment,
      PlSummary.@Nullable Check pl,
      @Nullable Average average,
      @Nullable ConvexCheck convex) {
    /**
     * Whether the bound is no less than the norm at the start, which the least norm never exceeds.
     */
    boolean isVacuous() {
      return verdict == Verdict.HOLDS && startNorm != null && bound >= startNorm;
    }

    public boolean diverged() {
      return outcome == Outcome.DIVERGED;
    }
  }

  /** The measured step with the least mean. */
  public record Best(@JsonUnwrapped Interval norm, @Nullable Long step) {}

  /** The first measured steps at which the mean, and its upper limit, are within epsilon. */
  public record Target(
      double epsilon,
      Verdict verdict,
      double plannedSteps,
      @Nullable Long reachedAt,
      @Nullable Long upperLimitReachedAt) {
    double measuredSteps() {
      return reachedAt == null ? Double.NaN : reachedAt;
    }
  }

  /** Expected smoothness, tested and fitted at the measured points. */
  public record SecondMoment(
      int points, List<Check> checks, SecondMoments.Fit fit, SecondMoments.Fit relaxedGrowthFit) {}

  /** How one triple's inequality fared. */
  public record Check(@JsonUnwrapped Triple triple, @JsonUnwrapped SecondMoments.Check found) {}

  /**
   * For combinations that differ only in epsilon, the p in steps = (1 / epsilon)^p.
   *
   * @param measuredExponent from the crossings, with its limits after it
   * @param crossings the targets whose time noise sets
   */
  public record Growth(
      String name,
      double measuredExponent,
      double measuredLow,
      double measuredHigh,
      double plannedExponent,
      List<Target> targets,
      @Nullable List<Crossing> crossings) {}

  /**
   * Whether there is one combination, or several that only measure the same run against other
   * targets.
   */
  boolean isOneRun() {
    return combinations.size() == 1
        || (comparison == null
            && scaling.size() == 1
            && Double.isNaN(scaling.get(0).plannedExponent()));
  }

  /** The combinations to show in detail: all but the step sizes that were not chosen. */
  List<Finding> detailed() {
    if (comparison == null) {
      return isOneRun() ? List.of(first) : combinations;
    }
    var ranked = comparison.entries().map(Comparison.Entry::combination).distinct().sorted();
    return ranked.map(number -> combinations.get(number - 1)).toList();
  }

  /** Of a study that has ended. */
  public static StudySummary of(Study study) {
    List<Finding> all = new ArrayList<>();
    Map<String, List<Integer>> families = new LinkedHashMap<>();
    List<PlSummary.@Nullable Check> checks = PlSummary.checks(study);
    PlBound.Optimum limits = study.limitsOfOptimum();
    for (Combination combination : study.combinations()) {
      int index = all.size();
      boolean diverged = study.solver().diverged(index);
      ConvexCheck convex = diverged ? null : ConvexCheck.of(study, combination, limits);
      all.add(finding(combination, diverged, checks.get(index), convex));
      Map<Setting, Object> others = new LinkedHashMap<>(combination.varied());
      if (others.remove(Setting.EPSILON) != null) {
        families.computeIfAbsent(Comparison.name(others), key -> new ArrayList<>()).add(index);
      }
    }
    List<Growth> scaling = new ArrayList<>();
    families.forEach((name, members) -> scaling.add(growth(name, members, study, all)));
    Optimum optimum =
        new Optimum(
            limits.low(), limits.high(), limits.high() - limits.low() <= 1e-6 * limits.high());
    return new StudySummary(
        all.get(0),
        study.options().replicas(),
        all,
        scaling,
        Comparison.of(study),
        Double.isNaN(limits.high()) ? null : optimum,
        study.heterogeneity().orElse(null));
  }

  private static Finding finding(
      Combination combination,
      boolean diverged,
      PlSummary.@Nullable Check pl,
      @Nullable ConvexCheck convex) {
    SgdSettings settings = combination.settings();
    Observations observations = combination.observations();
    long steps = observations.timetable().steps();
    Cost spent =
        combination.run() instanceof Replicas.SgdRun sgd
            ? sgd.step().times(steps)
            : new Cost(
                (double) steps,
                observations.mean(Observations.Quantity.PASSES, steps),
                observations.mean(Observations.Quantity.BYTES, steps));
    Guarantee guarantee = combination.guarantee().after(steps, observations.lowestObjective());
    Estimates estimates = new Estimates(observations);
    Interval weighted = diverged ? Interval.NONE : estimates.weighted();
    Interval best = estimates.best();
    double bound = guarantee instanceof Guarantee.Bound holds ? holds.value() : Double.NaN;
    Plan plan = combination.plan();
    double startNorm = observations.mean(Observations.Quantity.GRADIENT_NORM, 0);
    return new Finding(
        Comparison.name(combination.varied()),
        combination.options().method(),
        diverged ? Outcome.DIVERGED : Outcome.BUDGET_SPENT,
        Double.isNaN(bound + weighted.mean()) ? null : Verdict.of(weighted, bound),
        bound,
        bound / weighted.mean(),
        Double.isFinite(startNorm) ? startNorm : null,
        weighted,
        new Best(best, Double.isNaN(best.mean()) ? null : Long.valueOf(estimates.bestStep())),
        estimates.last(),
        Interval.of(observations.at(Observations.Quantity.OBJECTIVE, steps)),
        steps,
        settings == null ? Double.NaN : settings.stepSizes().size(),
        settings == null ? null : Long.valueOf(settings.sampler().batchSize()),
        settings == null ? null : settings.sampler().scheme(),
        spent.passes(),
        spent.bytes(),
        target(combination.epsilon(), plan, estimates),
        GuaranteeSummary.of(guarantee, Double.NaN),
        guarantee instanceof Guarantee.Bound holds
            ? (plan == null ? PlanSummary.of(holds) : PlanSummary.of(plan))
            : null,
        secondMoment(combination),
        pl,
        settings == null || settings.iterate() == Averaging.LAST || diverged
            ? null
            : new Average(
                settings.iterate(),
                Interval.of(observations.returned(Observations.Quantity.GRADIENT_NORM)),
                Interval.of(observations.returned(Observations.Quantity.OBJECTIVE))),
        convex);
  }

  private static @Nullable Target target(double epsilon, @Nullable Plan plan, Estimates estimates) {
    return Double.isNaN(epsilon)
        ? null
        : new Target(
            epsilon,
            estimates.reaches(epsilon),
            plan == null ? Double.NaN : plan.steps(),
            orNull(estimates.firstWithin(epsilon, Interval::mean)),
            orNull(estimates.firstWithin(epsilon, Interval::high)));
  }

  private static @Nullable Long orNull(OptionalLong step) {
    return step.isPresent() ? step.getAsLong() : null;
  }

  private static @Nullable SecondMoment secondMoment(Combination combination) {
    SecondMoments moments = new SecondMoments(combination.observations());
    if (moments.points() == 0 || combination.mapped() || combination.takesLocalSteps()) {
      return null;
    }
    Constants constants = combination.constants();
    List<Check> checks =
        constants == null
            ? List.of()
            : constants.triples().stream()
                .map(triple -> new Check(triple, moments.check(triple, constants.lowerBound())))
                .toList();
    return new SecondMoment(moments.points(), checks, moments.fit(), moments.relaxedGrowthFit());
  }

  private static Growth growth(String name, List<Integer> members, Study study, List<Finding> all) {
    List<Target> targets =
        members.stream().map(all::get).map(Finding::target).map(Objects::requireNonNull).toList();
    List<Crossing> crossings =
        members.stream()
            .map(study.combinations()::get)
            .filter(StudySummary::takesPlainNoisySteps)
            .flatMap(one -> Crossing.of(one.observations(), one.epsilon()).stream())
            .toList();
    SimpleRegression planned = new SimpleRegression();
    targets.forEach(one -> planned.addData(-Math.log(one.epsilon()), Math.log(one.plannedSteps())));
    Interval measured = Crossing.exponent(crossings);
    return new Growth(
        name,
        measured.mean(),
        measured.low(),
        measured.high(),
        planned.getSlope(),
        targets,
        crossings);
  }

  private static boolean takesPlainNoisySteps(Combination one) {
    SgdSettings settings = one.settings();
    return settings != null
        && !settings.sampler().isExact()
        && !one.mapped()
        && Planning.otherThanPlainSgd(one.options()).isEmpty();
  }
}
