package dev.stillpoint.training;

import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.ITERATE;
import static dev.stillpoint.Setting.MEASURE_EVERY;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.SCHEDULE;
import static dev.stillpoint.Setting.STEPS;
import static dev.stillpoint.Setting.STEP_SIZE;
import static java.util.Objects.requireNonNullElse;

import dev.stillpoint.optim.Iterate;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.optim.Schedule;
import dev.stillpoint.optim.SgdDefaults;
import dev.stillpoint.optim.SgdSettings;
import dev.stillpoint.optim.StepSizes;
import dev.stillpoint.optim.Stopping;
import dev.stillpoint.options.BatchSize;
import dev.stillpoint.options.OptionText;
import dev.stillpoint.options.SgdOptions;
import dev.stillpoint.options.StoppingOptions;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Plan;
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
    Sampler sampler = sampler(loaded, options);
    SgdOptions sgd = options.sgd();
    Double size = sgd.stepSize();
    Schedule schedule =
        requireNonNullElse(
            sgd.schedule(),
            size != null ? Schedule.CONSTANT : SgdDefaults.schedule(problem, sampler));
    StepSizes sizes =
        size != null
            ? new StepSizes(schedule, size)
            : SgdDefaults.stepSizes(problem, loaded.smoothness(), sampler, schedule);
    if (problem.hasProx()) {
      Sampler all = Sampler.all(sampler.rows(), sampler.seed());
      sizes = sizes.withMappingCeiling(SgdDefaults.safeStepSize(problem, loaded.smoothness(), all));
    }
    long steps = budget(problem, sampler, options.stopping());
    Stopping stopping = options.stopping().rules();
    Iterate iterate =
        requireNonNullElse(sgd.iterate(), SgdDefaults.iterate(problem, sampler, stopping));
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
            sampler, sizes, steps, iterate, stopping, step -> step % every == 0, guarantee.kappa()),
        options.solver().takesAllRows() ? resolved : resolved.with(SAMPLING, sampler.scheme()),
        plan,
        guarantee);
  }

  /** The sampler that the options describe. */
  public static Sampler sampler(LoadedProblem loaded, TrainOptions options) {
    long rows = loaded.data().rows();
    BatchSize batchSize = options.solver().batchSize();
    if (options.solver().takesAllRows()) {
      return Sampler.all(rows, options.solver().seed());
    }
    return new Sampler(
        requireNonNullElse(options.sgd().sampling(), Sampling.WITH_REPLACEMENT),
        rows,
        batchSize == null ? SgdDefaults.batchSize(rows) : batchSize.rows(),
        options.solver().seed());
  }

  /** The settings in a sentence. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "sgd: %,d steps, batch size %s, step size %.4g (%s), iterate %s.",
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
