package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.EPSILON;
import static dev.stillpoint.Setting.LOWER_BOUND;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.STEPS;
import static dev.stillpoint.Setting.STEP_SIZE;
import static dev.stillpoint.Setting.TOLERANCE;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.SgdDefaults;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.run.options.BatchSize;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.SgdOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.PlBound;
import dev.stillpoint.stats.stationarity.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies KR23 to a loaded problem and the options of an sgd run. */
public final class Planning {
  /** Each is hours of work on one machine. */
  private static final double MOST_STEPS = 1e8;

  private static final double MOST_ROWS_DRAWN = 1e11;

  private Planning() {}

  /** The hypothesis that the problem or the schedule breaks, if any. */
  public static Optional<String> failedHypothesis(LoadedProblem loaded, TrainOptions options) {
    return failedWhateverTheSchedule(loaded, options)
        .or(
            () ->
                Optional.ofNullable(options.sgd().schedule())
                    .filter(schedule -> schedule != Schedule.CONSTANT)
                    .map(schedule -> "the step size is not constant"));
  }

  /** The same, apart from the schedule. */
  public static Optional<String> failedWhateverTheSchedule(
      LoadedProblem loaded, TrainOptions options) {
    return Constants.failedHypothesis(loaded.problem()).or(() -> otherThanPlainSgd(options));
  }

  /**
   * How the run differs from plain steps along unbiased batch gradients, which every bound is
   * about.
   */
  public static Optional<String> otherThanPlainSgd(TrainOptions options) {
    SgdOptions sgd = options.sgd();
    if (sgd.stepRule() != null) {
      return Optional.of("the theory covers plain sgd, not a step rule of your own");
    } else if (options.method().isSgd() && options.method() != Method.SGD) {
      return Optional.of("the theory covers plain sgd, not " + OptionText.of(options.method()));
    } else if (sgd.momentumOrDefault() > 0) {
      return Optional.of("the theory covers plain sgd, not momentum");
    } else if (sgd.clip() != null) {
      return Optional.of("a clipped gradient is not unbiased");
    } else if (sgd.localStepsOrOne() > 1) {
      return Optional.of("the theory covers plain sgd, not local steps");
    } else if (options.network().rescales()) {
      return Optional.of("the steps are rescaled");
    }
    return Optional.of("a reshuffled batch is not unbiased, given the epoch's earlier ones")
        .filter(reason -> sgd.sampling() == Sampling.RESHUFFLE);
  }

  /** The PL constant that is given or known; 0 if there is none. */
  public static double plConstant(LoadedProblem loaded, TrainOptions options) {
    Double given = options.sgd().plConstant();
    if (given != null
        && Constants.failedHypothesis(loaded.problem()).isEmpty()
        && given > loaded.smoothness().beta(loaded.problem())) {
      throw new InputException(
          "%s %s is impossible: it cannot exceed beta, which is %s."
              .formatted(Setting.PL_CONSTANT, given, loaded.smoothness().beta(loaded.problem())));
    }
    return given != null ? given : PlBound.knownConstant(loaded.problem());
  }

  /** Why no bound under the PL condition applies, whatever the schedule. */
  public static Optional<String> failedPlHypothesis(LoadedProblem loaded, TrainOptions options) {
    String unknown =
        "no PL constant is known. Give one as "
            + Setting.PL_CONSTANT
            + (loaded.problem().architecture().loss().isConvex()
                ? ", or use %s with %s".formatted(Setting.L2, Setting.NO_INTERCEPT)
                : "");
    return failedWhateverTheSchedule(loaded, options)
        .or(() -> Optional.of(unknown).filter(reason -> plConstant(loaded, options) == 0));
  }

  /**
   * The step sizes of the pl schedule. By default they start at the size whose bound is the lowest.
   */
  static StepSizes plStepSizes(LoadedProblem loaded, TrainOptions options, long steps) {
    Double size = options.sgd().stepSize();
    double m = plConstant(loaded, options);
    Optional<String> failed = failedPlHypothesis(loaded, options);
    if (failed.isPresent() && (size == null || m == 0)) {
      throw new InputException(
          "%s pl cannot be worked out, since %s.".formatted(Setting.SCHEDULE, failed.get()));
    }
    return StepSizes.pl(
        size != null
            ? size
            : PlBound.candidates(constants(loaded, options), m)
                .min(
                    Comparator.comparingDouble(
                        bound -> bound.value(Schedule.PL, bound.largestStepSize(), (double) steps)))
                .orElseThrow()
                .largestStepSize(),
        m);
  }

  /** The sampler that the options describe. */
  public static Sampler sampler(LoadedProblem loaded, TrainOptions options) {
    long rows = loaded.data().rows();
    BatchSize batchSize = options.solver().batchSize();
    Compression compression =
        Objects.requireNonNullElse(options.sgd().compress(), Compression.NONE);
    if (options.solver().takesAllRows()) {
      return Sampler.all(rows, options.solver().seed()).with(compression);
    }
    return new Sampler(
        Objects.requireNonNullElse(options.sgd().sampling(), Sampling.WITH_REPLACEMENT),
        rows,
        batchSize == null ? SgdDefaults.batchSize(rows) : batchSize.rows(),
        options.solver().seed(),
        compression);
  }

  /** The constants of a linear model. The first call takes a few passes. */
  public static Constants constants(LoadedProblem loaded, TrainOptions options) {
    return new Constants(
        loaded.problem(),
        loaded.smoothness(),
        sampler(loaded, options),
        loaded.startObjective(),
        Objects.requireNonNullElse(options.sgd().lowerBound(), 0.0));
  }

  /**
   * The plan for epsilon, if that is given.
   *
   * @throws InputException if no guarantee applies
   */
  static @Nullable Plan plan(LoadedProblem loaded, TrainOptions options) {
    Double epsilon = options.sgd().epsilon();
    if (epsilon == null) {
      return null;
    }
    Optional<String> failed = failedHypothesis(loaded, options);
    if (failed.isPresent()) {
      throw new InputException(
          "There is no plan for %s, since %s. Set %s or %s instead."
              .formatted(EPSILON, failed.get(), STEPS, TOLERANCE));
    }
    Constants constants = constants(loaded, options);
    return loaded.inputs().earlierRelease()
        ? Plan.byCorollary(constants, epsilon)
        : Plan.best(constants, epsilon);
  }

  /**
   * Fills in the plan's step size and steps, as far as the options leave them open.
   *
   * @throws InputException if that makes the run impractically long
   */
  static TrainOptions follow(Plan plan, TrainOptions options, int replicas) {
    boolean planned = !options.stopping().hasBudget();
    if (planned && !isPractical(plan, replicas)) {
      throw new InputException(tooLong(plan, replicas));
    }
    TrainOptions sized =
        options.sgd().stepSize() != null ? options : options.with(STEP_SIZE, plan.stepSize());
    return planned ? sized.with(STEPS, (long) plan.steps()) : sized;
  }

  /** What Theorem 2 says of a run whose options are resolved. */
  static Guarantee guarantee(
      LoadedProblem loaded,
      TrainOptions options,
      @Nullable Plan plan,
      double stepSize,
      long steps) {
    Optional<String> failed = failedHypothesis(loaded, options);
    if (failed.isPresent()) {
      return new Guarantee.None(failed.get());
    } else if (!Double.isFinite(loaded.startObjective())) {
      return new Guarantee.None("f is not finite at the start");
    }

    return plan != null && stepSize == plan.stepSize() && (double) steps == plan.steps()
        ? plan.guarantee()
        : Guarantee.of(constants(loaded, options), stepSize, steps);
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
            "The plan for %s %s is too long to run: %.3g steps and %.3g passes%s. The limits are %.0e steps and %.0e rows drawn. To shorten it:",
            EPSILON,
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
    addRemedy(lines, EPSILON + " " + looser.epsilon(), looser, plan);
    Sampler sampler = plan.constants().sampler();
    Plan batched = plan.withBestBatch();
    Sampler best = batched.constants().sampler();
    if (!best.takesEveryRow()) {
      addRemedy(lines, BATCH_SIZE + " " + best.batchSize(), batched, plan);
    }
    addRemedy(
        lines, BATCH_SIZE + " all", plan.with(Sampling.WITHOUT_REPLACEMENT, sampler.rows()), plan);
    addRemedy(
        lines, SAMPLING + " importance", plan.with(Sampling.IMPORTANCE, sampler.batchSize()), plan);
    lines.add("  " + LOWER_BOUND + " F helps if you know that f is never below F");
    lines.add(
        "  "
            + STEPS
            + " N runs the plan's step size for any N steps, and gives the bound for those");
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
