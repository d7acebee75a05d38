package dev.stillpoint.stats.stationarity;

import static dev.stillpoint.stats.stationarity.Guarantee.ROUNDING;

import dev.stillpoint.Setting;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.rounds.question.RowNorms;
import dev.stillpoint.stats.stationarity.ConvexPlanner.ConvexPlan.Rule;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the {@link ConvexPlan}s whose hypotheses hold, and their bounds for a given run. */
public final class ConvexPlanner {
  private final Constants constants;
  private final Problem problem;
  private final Loss loss;
  private final double startNorm;
  private final double radius;

  /**
   * For a problem that has no {@link #failedHypothesis}.
   *
   * @param start x_0, within the constraint
   * @param givenRadius the user's bound on |x* - x_0|; infinite if there is none
   */
  public ConvexPlanner(Constants constants, double[] start, double givenRadius) {
    this.constants = constants;
    problem = constants.problem();
    loss = problem.architecture().loss();
    startNorm = Vectors.norm(start);
    double bySet =
        problem.architecture().intercept() ? Double.POSITIVE_INFINITY : largestNorm() + startNorm;
    double byPenalty =
        convexity() > 0
            ? Math.sqrt(2 * constants.delta0() / convexity())
            : Double.POSITIVE_INFINITY;
    radius = Math.min(givenRadius, Math.min(bySet, byPenalty));
  }

  /** The hypothesis common to all the rules that the problem breaks, if any. */
  public static Optional<String> failedHypothesis(Problem problem) {
    Loss loss = problem.architecture().loss();
    if (!problem.isConvex()) {
      return Optional.of(
          loss.isConvex()
              ? "the objective is not convex"
              : "the loss does not declare that it is convex and never negative");
    } else if (loss.hasLogLink()) {
      return Optional.of("under a log link neither the slope nor the curvature is bounded");
    } else if (Double.isInfinite(loss.slopeBound()) && Double.isInfinite(loss.curvatureBound())) {
      return Optional.of("the loss declares no bound on its slope or its curvature");
    }
    return problem.penalty().l1() > 0
        ? Optional.of("the prox of the L1 penalty is not a projection")
        : Optional.empty();
  }

  /** R, a bound on |x* - x_0|; infinite if none is known. */
  public double radius() {
    return radius;
  }

  /** The lower bound on f that the plans assume. */
  public double lowerBound() {
    return constants.lowerBound();
  }

  /** The plans for this absolute gap, the shortest first. */
  public List<ConvexPlan> plans(double gap) {
    return rules()
        .map(rule -> plan(rule, gap))
        .sorted(Comparator.comparingDouble(ConvexPlan::steps))
        .toList();
  }

  /** The bound on E f - f* of each rule that covers this run of plain steps. */
  public Map<Rule, Double> bounds(SgdSettings run) {
    Map<Rule, Double> bounds = new EnumMap<>(Rule.class);
    StepSizes sizes = run.stepSizes();
    rules()
        .map(rule -> plan(rule, 1))
        .filter(plan -> plan.schedule() == sizes.schedule() && plan.iterate() == run.iterate())
        .filter(plan -> sizes.size() <= sizes.ceiling())
        .forEach(
            plan ->
                bounds.put(plan.rule(), bound(plan.rule(), sizes.size(), (double) run.steps())));
    bounds.values().removeIf(bound -> !Double.isFinite(bound));
    return bounds;
  }

  /** Those whose hypotheses the problem and the sampler meet. */
  private Stream<Rule> rules() {
    boolean lipschitz = Double.isFinite(gradientBound());
    boolean smooth = Double.isFinite(loss.curvatureBound());
    boolean bounded = Double.isFinite(radius);
    return Stream.of(Rule.values())
        .filter(
            rule ->
                switch (rule) {
                  case LIPSCHITZ -> lipschitz && bounded;
                  case STRONGLY_CONVEX -> lipschitz && convexity() > 0;
                  case PEGASOS ->
                      Double.isFinite(loss.slopeBound())
                          && convexity() > 0
                          && startNorm == 0
                          && !problem.hasProx()
                          && constants.weightsSumToOne();
                  case SMOOTH -> smooth && bounded && constants.weightsSumToOne();
                  case GRADIENT_DESCENT ->
                      smooth
                          && bounded
                          && constants.sampler().takesEveryRow()
                          && !problem.hasProx();
                });
  }

  private ConvexPlan plan(Rule rule, double gap) {
    double rho = gradientBound();
    return switch (rule) {
      case LIPSCHITZ -> {
        double steps = whole(Math.pow(radius * rho / gap, 2));
        yield constant(rule, steps, radius / (rho * Math.sqrt(steps)), Averaging.AVERAGE);
      }
      case STRONGLY_CONVEX ->
          new ConvexPlan(
              rule,
              whole(2 * rho * rho / (convexity() * gap) - 1),
              1 / convexity(),
              Schedule.SLOW_INVERSE_TIME,
              Averaging.WEIGHTED_AVERAGE);
      case PEGASOS -> pegasos(gap);
      case SMOOTH -> smooth(gap);
      case GRADIENT_DESCENT -> {
        double steps = whole(constants.beta() * radius * radius / (2 * gap));
        yield constant(rule, steps, 1 / constants.beta(), Averaging.LAST);
      }
    };
  }

  /** Infinite if the rule does not allow this step size. In SMOOTH, f(x_0) stands in for f*. */
  private double bound(Rule rule, double size, double steps) {
    double ofDistance = radius * radius / (2 * size * steps);
    double rho = rule == Rule.PEGASOS ? longestSlope() : gradientBound();
    double none = Double.POSITIVE_INFINITY;
    return switch (rule) {
      case LIPSCHITZ -> ofDistance + size * rho * rho / 2;
      // A larger size is that for a smaller lambda, which f also has.
      case STRONGLY_CONVEX ->
          size * convexity() >= 1 - ROUNDING ? 2 * rho * rho * size / (steps + 1) : none;
      case PEGASOS ->
          Math.abs(size * convexity() - 1) <= ROUNDING
              ? 2 * rho * rho * size * (1 + Math.log(steps)) / steps
              : none;
      case SMOOTH -> {
        double share = size * rowSmoothness();
        yield share < 1 ? (share * constants.startObjective() + ofDistance) / (1 - share) : none;
      }
      case GRADIENT_DESCENT -> size * constants.beta() <= 1 + ROUNDING ? ofDistance : none;
    };
  }

  /** Why there are no plans, if there are none. */
  public String obstacle() {
    if (!Double.isFinite(radius)) {
      return "nothing bounds the distance from the start to the optimum. Give it as %s, or use %s with %s or a bounded %s"
          .formatted(Setting.RADIUS, Setting.NO_INTERCEPT, Setting.L2, Setting.PROJECT);
    }
    return constants.weightsSumToOne()
        ? "the L2 penalty has a bounded gradient only under a bounded " + Setting.PROJECT
        : "the gradients are unbounded, and then the batches must be uniform and of a fixed size";
  }

  private ConvexPlan pegasos(double gap) {
    double rho = longestSlope();
    double factor = 2 * rho * rho / (convexity() * gap);
    double steps = 1;
    while (steps < factor * (1 + Math.log(steps))) {
      steps = whole(factor * (1 + Math.log(steps)));
    }
    return new ConvexPlan(
        Rule.PEGASOS, steps, 1 / convexity(), Schedule.INVERSE_TIME, Averaging.AVERAGE);
  }

  /** Half the gap goes to the noise, with f(x_0) standing in for f*, and half to the distance. */
  private ConvexPlan smooth(double gap) {
    double largest = rowSmoothness();
    double share = Math.min(0.5, gap / (2 * constants.startObjective() + gap));
    double steps = whole(radius * radius * largest / (share * (1 - share) * gap));
    return constant(Rule.SMOOTH, steps, share / largest, Averaging.AVERAGE);
  }

  /** The greatest length of one row's gradient, without the penalty. */
  private double longestSlope() {
    return loss.slopeBound() * constants.smoothness().norms().max();
  }

  /** L_max. */
  private double rowSmoothness() {
    return loss.curvatureBound() * constants.smoothness().norms().maxSquare()
        + problem.penalty().smoothness();
  }

  /** Rho, with E|g|^2 at most rho^2 all over the feasible set; may be infinite. */
  private double gradientBound() {
    double slope = loss.slopeBound();
    if (!Double.isFinite(slope)) {
      return slope;
    }
    RowNorms norms = constants.smoothness().norms();
    double l2 = problem.penalty().l2();
    double ofPenalty = l2 == 0 ? 0 : l2 * largestNorm();
    double any =
        Math.sqrt(Math.pow(slope * norms.mean() + ofPenalty, 2) + constants.slopeVariance());
    return constants.weightsSumToOne()
        ? Math.min(any, slope * Math.sqrt(norms.meanOfSquared()) + ofPenalty)
        : any;
  }

  /** Lambda, the strong convexity of f, which an unpenalised intercept takes away. */
  private double convexity() {
    return problem.architecture().intercept() ? 0 : problem.penalty().l2();
  }

  private double largestNorm() {
    return problem.constraint().reach(problem.architecture().weights());
  }

  private static ConvexPlan constant(Rule rule, double steps, double stepSize, Averaging iterate) {
    return new ConvexPlan(rule, steps, stepSize, Schedule.CONSTANT, iterate);
  }

  private static double whole(double steps) {
    return Math.max(1, Math.ceil(steps));
  }

  /**
   * A run of sgd whose returned point x has E f(x) - f* at most a target gap.
   *
   * @param steps a whole number, which may be beyond a long
   */
  public record ConvexPlan(
      Rule rule, double steps, double stepSize, Schedule schedule, Averaging iterate) {
    /** The theorems. SB14 is Shalev-Shwartz and Ben-David, "Understanding Machine Learning". */
    public enum Rule {
      /** SB14 Theorem 14.8: the gap is at most R rho / sqrt(T). */
      LIPSCHITZ,
      /** After Lacoste-Julien, Schmidt and Bach: at most 2 rho^2 / (lambda (T + 1)). */
      STRONGLY_CONVEX,
      /** SB14 section 14.5.3: at most 2 rho^2 (1 + ln T) / (lambda T). */
      PEGASOS,
      /** SB14 Theorem 14.13: E f is at most (f* + R^2 / (2 eta T)) / (1 - eta L_max). */
      SMOOTH,
      /** With eta = 1 / beta, the gap is at most beta R^2 / (2 T). */
      GRADIENT_DESCENT
    }
  }
}
