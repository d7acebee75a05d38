package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.ALL_ROWS;
import static dev.stillpoint.training.TrainOptions.BATCH_SIZE;
import static dev.stillpoint.training.TrainOptions.EPOCHS;
import static dev.stillpoint.training.TrainOptions.ITERATE;
import static dev.stillpoint.training.TrainOptions.MEASURE_EVERY;
import static dev.stillpoint.training.TrainOptions.SAMPLING;
import static dev.stillpoint.training.TrainOptions.SCHEDULE;
import static dev.stillpoint.training.TrainOptions.SEED;
import static dev.stillpoint.training.TrainOptions.STEPS;
import static dev.stillpoint.training.TrainOptions.STEP_SIZE;

import dev.stillpoint.optim.Iterate;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.optim.Schedule;
import dev.stillpoint.optim.SgdDefaults;
import dev.stillpoint.optim.SgdSettings;
import dev.stillpoint.optim.StepSizes;
import dev.stillpoint.optim.Stopping;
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
 * @param plan the one for {@code --epsilon}, if that was given
 * @param guarantee what KR23 says of the whole budget
 */
public record SgdSetup(
    SgdSettings settings, Options options, @Nullable Plan plan, Guarantee guarantee) {

  /**
   * Resolves the defaults.
   *
   * @param given the prepared problem's options, or a variant with other options of sgd
   * @param replicas how many runs will share these settings
   */
  public static SgdSetup of(Prepared prepared, Options given, int replicas) {
    Plan plan = Planning.plan(prepared, given);
    Options options = plan == null ? given : Planning.follow(plan, given, replicas);
    Problem problem = prepared.problem();
    Sampler sampler = sampler(prepared, options);
    Schedule schedule =
        options
            .find(SCHEDULE)
            .orElse(
                options.has(STEP_SIZE)
                    ? Schedule.CONSTANT
                    : SgdDefaults.schedule(problem, sampler));
    StepSizes sizes =
        options
            .find(STEP_SIZE)
            .map(size -> new StepSizes(schedule, size))
            .orElseGet(
                () -> SgdDefaults.stepSizes(problem, prepared.smoothness(), sampler, schedule));
    if (problem.hasProx()) {
      Sampler all = Sampler.all(sampler.rows(), sampler.seed());
      sizes =
          sizes.withMappingCeiling(SgdDefaults.safeStepSize(problem, prepared.smoothness(), all));
    }
    long steps = budget(problem, sampler, options);
    Stopping stopping = TrainOptions.stopping(options);
    Iterate iterate = options.find(ITERATE).orElse(SgdDefaults.iterate(problem, sampler, stopping));
    long every =
        options.find(MEASURE_EVERY).orElse(SgdDefaults.measureEvery(problem, sampler, steps));
    Options resolved =
        options
            .withDefault(BATCH_SIZE, sampler.batchSize())
            .with(SCHEDULE, schedule)
            .with(STEP_SIZE, sizes.size())
            .with(STEPS, steps)
            .with(ITERATE, iterate)
            .with(MEASURE_EVERY, every);
    Guarantee guarantee = Planning.guarantee(prepared, resolved, plan);
    return new SgdSetup(
        new SgdSettings(
            sampler, sizes, steps, iterate, stopping, step -> step % every == 0, guarantee.kappa()),
        takesAll(options) ? resolved : resolved.with(SAMPLING, sampler.scheme()),
        plan,
        guarantee);
  }

  /** The sampler that the options describe. */
  public static Sampler sampler(Prepared prepared, Options options) {
    long rows = prepared.data().rows();
    if (takesAll(options)) {
      return Sampler.all(rows, options.get(SEED));
    }
    return new Sampler(
        options.find(SAMPLING).orElse(Sampling.WITH_REPLACEMENT),
        rows,
        options.find(BATCH_SIZE).map(Long::parseLong).orElse(SgdDefaults.batchSize(rows)),
        options.get(SEED));
  }

  /** The settings in a sentence. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "sgd: %,d steps, batch size %s, step size %.4g (%s), iterate %s.",
        settings.steps(),
        options.get(BATCH_SIZE),
        options.get(STEP_SIZE),
        Values.text(options.get(SCHEDULE)),
        Values.text(settings.iterate()));
  }

  static boolean takesAll(Options options) {
    return options.find(BATCH_SIZE).orElse("").equals(ALL_ROWS);
  }

  /** Of two budgets, the one that is spent first. */
  private static long budget(Problem problem, Sampler sampler, Options options) {
    if (!TrainOptions.hasBudget(options)) {
      return SgdDefaults.steps(problem, sampler);
    }
    return Math.min(
        options.find(STEPS).orElse(Long.MAX_VALUE),
        options
            .find(EPOCHS)
            .map(epochs -> SgdDefaults.steps(sampler, epochs))
            .orElse(Long.MAX_VALUE));
  }
}
