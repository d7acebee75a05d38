package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.ITERATE;
import static dev.stillpoint.Setting.MEASURE_EVERY;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.SCHEDULE;
import static dev.stillpoint.Setting.STEPS;
import static dev.stillpoint.Setting.STEP_SIZE;
import static java.util.Objects.requireNonNullElse;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.PlainStep;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.SgdDefaults;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.sgd.StepRule;
import dev.stillpoint.optim.sgd.StepSizes;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.run.options.BatchSize;
import dev.stillpoint.run.options.SgdOptions;
import dev.stillpoint.run.options.StoppingOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Plan;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an sgd run.
 *
 * @param options those that they came from, with every default filled in
 * @param plan the one for epsilon, if that was given
 * @param guarantee what KR23 says of the whole budget
 */
public record SgdSetup(
    SgdSettings settings, TrainOptions options, @Nullable Plan plan, Guarantee guarantee) {

  /**
   * Resolves the defaults.
   *
   * @param given the loaded problem's options, or a variant with other options of sgd
   * @param replicas how many runs will share these settings
   */
  public static SgdSetup of(LoadedProblem loaded, TrainOptions given, int replicas) {
    Plan plan = Planning.plan(loaded, given);
    TrainOptions options = plan == null ? given : Planning.follow(plan, given, replicas);
    Problem problem = loaded.problem();
    SgdOptions sgd = options.sgd();
    Sampler sampler = Planning.sampler(loaded, options).withLocalSteps(sgd.localStepsOrOne());
    Double size = sgd.stepSize();
    Scaling rescaling =
        problem.architecture().isLinear() && options.network().rescales()
            ? loaded.scales().scaling(problem.penalty())
            : null;
    // Steps must shrink if they were enlarged for small slopes, or if no average takes their noise
    // out.
    boolean falling =
        rescaling != null
            && (SgdDefaults.bentShare(problem) < 1
                || !(problem.isConvex() || sampler.takesEveryRow()));
    StepRule rule = sgd.rule(options.method());
    Schedule schedule =
        requireNonNullElse(
            sgd.schedule(),
            size != null
                ? Schedule.CONSTANT
                : rule.schedule(
                    falling ? Schedule.LINEAR : SgdDefaults.schedule(problem, sampler)));
    long steps = budget(problem, sampler, options.stopping());
    StepSizes sizes =
        schedule == Schedule.PL
            ? Planning.plStepSizes(loaded, options, steps)
            : size != null
                ? new StepSizes(schedule, size)
                : defaultSizes(loaded, sampler, rule, schedule, rescaling);
    if (problem.hasProx()) {
      Sampler all = Sampler.all(sampler.rows(), sampler.seed());
      sizes = sizes.withMappingCeiling(SgdDefaults.safeStepSize(problem, loaded.smoothness(), all));
    }
    Stopping stopping = options.stopping().rules();
    Averaging iterate =
        requireNonNullElse(
            sgd.iterate(),
            (falling || rule.schedule(Schedule.CONSTANT) == Schedule.LINEAR)
                    && schedule == Schedule.LINEAR
                    && stopping.patience() == 0
                ? Averaging.LAST
                : SgdDefaults.iterate(problem, sampler, stopping));
    long every =
        requireNonNullElse(
            options.stopping().measureEvery(), SgdDefaults.measureEvery(problem, sampler, steps));
    TrainOptions resolved =
        options
            .with(
                BATCH_SIZE,
                requireNonNullElse(
                    options.solver().batchSize(), new BatchSize(sampler.batchSize())))
            .with(SCHEDULE, schedule)
            .with(STEP_SIZE, sizes.size())
            .with(STEPS, steps)
            .with(ITERATE, iterate)
            .with(MEASURE_EVERY, every);
    Guarantee guarantee = Planning.guarantee(loaded, resolved, plan, sizes.size(), steps);
    return new SgdSetup(
        new SgdSettings(
            sampler,
            sizes,
            steps,
            iterate,
            stopping,
            step -> step % every == 0,
            guarantee.kappa(),
            rule,
            rescaling,
            requireNonNullElse(sgd.clip(), Double.POSITIVE_INFINITY)),
        options.solver().takesAllRows() ? resolved : resolved.with(SAMPLING, sampler.scheme()),
        plan,
        guarantee);
  }

  /** For one run of the loaded problem, which checks no bound under the PL condition. */
  static SgdSetup ofFit(LoadedProblem loaded) {
    SgdOptions sgd = loaded.options().sgd();
    if (sgd.plConstant() != null && sgd.schedule() != Schedule.PL) {
      throw new InputException(
          "In a single run, %s needs %s pl.".formatted(Setting.PL_CONSTANT, SCHEDULE));
    }
    return of(loaded, withRescaling(loaded), 1);
  }

  /**
   * The loaded problem's options, with a linear model's steps rescaled if the data needs it and
   * they are not prescribed.
   */
  private static TrainOptions withRescaling(LoadedProblem loaded) {
    TrainOptions options = loaded.options();
    SgdOptions sgd = options.sgd();
    boolean free =
        sgd.stepSize() == null
            && sgd.epsilon() == null
            && sgd.stepRule() == null
            && (sgd.compress() == null || sgd.compress().isNone())
            && (sgd.schedule() == null || sgd.schedule().allowsRescaling())
            && options.network().rescale() == null
            && options.network().isLinear();
    if (!free || (!loaded.hasUnevenScales() && SgdDefaults.bentShare(loaded.problem()) == 1)) {
      return options;
    }
    loaded.note(
        "The features or labels are far from size 1, so "
            + Setting.RESCALE
            + " is on. The objective and the model are those of the data as given.");
    return options.with(Setting.RESCALE, true);
  }

  private static StepSizes defaultSizes(
      LoadedProblem loaded,
      Sampler sampler,
      StepRule rule,
      Schedule schedule,
      @Nullable Scaling rescaling) {
    return rescaling == null && rule instanceof PlainStep
        ? SgdDefaults.stepSizes(loaded.problem(), loaded.smoothness(), sampler, schedule)
        : new StepSizes(schedule, defaultStepSize(loaded, sampler, rule, rescaling));
  }

  /** In a linear model's rescaled coordinates, if there are such. */
  static double defaultStepSize(
      LoadedProblem loaded, Sampler sampler, StepRule rule, @Nullable Scaling rescaling) {
    double plain =
        rescaling == null
            ? SgdDefaults.safeStepSize(loaded.problem(), loaded.smoothness(), sampler)
            : SgdDefaults.rescaledStepSize(loaded.problem(), rescaling, sampler);
    if (rule instanceof PlainStep) {
      return plain;
    }
    double reach = Math.sqrt(plain * loaded.startObjective());
    return rule.stepSize(plain, reach > 0 && Double.isFinite(reach) ? reach : plain, sampler);
  }

  /** The settings in a sentence. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "Training by %s: %,d steps, with batch size %s and step size %.4g (%s). The model is the %s iterate.",
        settings.rule().method()
            + (options.sgd().momentumOrDefault() > 0
                ? " with momentum " + options.sgd().momentumOrDefault()
                : "")
            + (settings.localSteps() > 1
                ? " with " + settings.localSteps() + " local steps a round"
                : "")
            + (options.sgd().clip() == null
                ? ""
                : ", clipped at " + OptionText.of(options.sgd().clip())),
        settings.steps(),
        options.solver().batchSize(),
        settings.stepSizes().size(),
        OptionText.of(settings.stepSizes().schedule()),
        OptionText.of(settings.iterate()));
  }

  /** Of two budgets, the one that is spent first. */
  private static long budget(Problem problem, Sampler sampler, StoppingOptions stopping) {
    if (!stopping.hasBudget()) {
      return SgdDefaults.steps(problem, sampler);
    }
    Double epochs = stopping.epochs();
    return Math.min(
        requireNonNullElse(stopping.steps(), Long.MAX_VALUE),
        epochs == null ? Long.MAX_VALUE : SgdDefaults.steps(sampler, epochs));
  }
}
