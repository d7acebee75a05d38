package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.EPSILON;
import static dev.stillpoint.training.TrainOptions.LOWER_BOUND;
import static dev.stillpoint.training.TrainOptions.SCHEDULE;
import static dev.stillpoint.training.TrainOptions.STEPS;
import static dev.stillpoint.training.TrainOptions.STEP_SIZE;

import dev.stillpoint.InputException;
import dev.stillpoint.optim.Schedule;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies KR23 to a prepared problem and the options of an sgd run. */
public final class Planning {
  /** Each is hours of work on one machine. */
  private static final double MOST_STEPS = 1e8;

  private static final double MOST_ROWS_DRAWN = 1e11;

  private Planning() {}

  /** The hypothesis that the problem or the schedule breaks, if any. */
  public static Optional<String> failedHypothesis(Prepared prepared, Options options) {
    return Constants.failedHypothesis(prepared.problem())
        .or(
            () ->
                options
                    .find(SCHEDULE)
                    .filter(schedule -> schedule != Schedule.CONSTANT)
                    .map(schedule -> "the step size is not constant"));
  }

  /** The constants of a linear model. The first call takes a few passes. */
  public static Constants constants(Prepared prepared, Options options) {
    return new Constants(
        prepared.problem(),
        prepared.smoothness(),
        SgdSetup.sampler(prepared, options),
        prepared.startObjective(),
        options.find(LOWER_BOUND).orElse(0.0));
  }

  /**
   * The plan for {@code --epsilon}, if that is given.
   *
   * @throws InputException if no guarantee applies
   */
  static @Nullable Plan plan(Prepared prepared, Options options) {
    if (!options.has(EPSILON)) {
      return null;
    }
    Optional<String> failed = failedHypothesis(prepared, options);
    if (failed.isPresent()) {
      throw new InputException(
          "There is no plan for --epsilon, since %s. Set --steps or --tolerance instead."
              .formatted(failed.get()));
    }
    return Plan.best(constants(prepared, options), options.get(EPSILON));
  }

  /**
   * Fills in the plan's step size and steps, as far as the options leave them open.
   *
   * @throws InputException if that makes the run impractically long
   */
  static Options follow(Plan plan, Options options, int replicas) {
    boolean planned = !TrainOptions.hasBudget(options);
    if (planned && !isPractical(plan, replicas)) {
      throw new InputException(tooLong(plan, replicas));
    }
    Options sized = options.has(STEP_SIZE) ? options : options.with(STEP_SIZE, plan.stepSize());
    return planned ? sized.with(STEPS, (long) plan.steps()) : sized;
  }

  /** What Theorem 2 says of a run whose options are resolved. */
  static Guarantee guarantee(Prepared prepared, Options options, @Nullable Plan plan) {
    Optional<String> failed = failedHypothesis(prepared, options);
    if (failed.isPresent()) {
      return new Guarantee.None(failed.get());
    } else if (!Double.isFinite(prepared.startObjective())) {
      return new Guarantee.None("f is not finite at the start");
    }
    double stepSize = options.get(STEP_SIZE);
    long steps = options.get(STEPS);
    return plan != null && stepSize == plan.stepSize() && (double) steps == plan.steps()
        ? plan.guarantee()
        : Guarantee.of(constants(prepared, options), stepSize, steps);
  }

  private static boolean isPractical(Plan plan, int replicas) {
    double rows = plan.steps() * plan.constants().sampler().batchSize() * replicas;
    return plan.steps() <= MOST_STEPS && rows <= MOST_ROWS_DRAWN;
  }

  private static String tooLong(Plan plan, int replicas) {
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "The plan for --epsilon %s is too long to run: %.3g steps and %.3g passes%s. The limits are %.0e steps and %.0e rows drawn. To shorten it:",
            plan.epsilon(),
            plan.steps(),
            plan.passes(),
            replicas > 1 ? " for each of " + replicas + " replicas" : "",
            MOST_STEPS,
            MOST_ROWS_DRAWN));
    Plan looser = plan;
    while (looser.steps() > 1 && !isPractical(looser, replicas)) {
      looser = Plan.best(plan.constants(), 2 * looser.epsilon());
    }
    addRemedy(lines, "--epsilon " + looser.epsilon(), looser, plan);
    Sampler sampler = plan.constants().sampler();
    long batchSize = plan.bestBatchSize();
    addRemedy(lines, "--batch-size " + batchSize, plan.with(sampler.scheme(), batchSize), plan);
    addRemedy(
        lines, "--batch-size all", plan.with(Sampling.WITHOUT_REPLACEMENT, sampler.rows()), plan);
    addRemedy(
        lines, "--sampling importance", plan.with(Sampling.IMPORTANCE, sampler.batchSize()), plan);
    lines.add("  --lower-bound F helps if you know that f is never below F");
    lines.add(
        "  --steps N runs the plan's step size for any N steps, and gives the bound for those");
    return String.join("\n", lines);
  }

  private static void addRemedy(List<String> lines, String option, Plan other, Plan plan) {
    if (other.steps() < 0.9 * plan.steps()) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  %s takes %.3g steps and %.3g passes",
              option,
              other.steps(),
              other.passes()));
    }
  }
}
