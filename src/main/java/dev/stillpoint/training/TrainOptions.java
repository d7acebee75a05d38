package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.engine.Engine;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Constraint;
import dev.stillpoint.optim.Iterate;
import dev.stillpoint.optim.Schedule;
import dev.stillpoint.optim.Stopping;
import dev.stillpoint.sampling.Sampling;
import java.time.Duration;
import java.util.List;

/**
 * The options of a training run. The command line, configuration files, the summary, the check
 * before a run resumes and the spark.ml stages all go by these definitions.
 */
public final class TrainOptions {
  /** The value of {@link #BATCH_SIZE} that stands for every row. */
  public static final String ALL_ROWS = "all";

  public static final Option<Loss> LOSS =
      Option.of(
              "loss",
              "NAME",
              Loss::parse,
              "logistic, softmax, squared, hinge, squared-hinge or huber:WIDTH.")
          .byDefault("logistic");
  public static final Option<Double> L2 =
      Option.of(
          "l2",
          "LAMBDA",
          Values::nonNegative,
          "Add (LAMBDA/2) sum x^2 to the mean loss. Default: 1/n for a linear model with no other penalty.");
  public static final Option<Double> L1 =
      Option.of("l1", "LAMBDA", Values::nonNegative, "Add LAMBDA sum |x|.");
  public static final Option<Double> NONCONVEX =
      Option.of("nonconvex", "LAMBDA", Values::nonNegative, "Add LAMBDA sum x^2/(1 + x^2).");
  public static final Option<Boolean> NO_INTERCEPT =
      Option.flag("no-intercept", "Fit no intercept. The intercept is never penalised.");
  public static final Option<Boolean> STANDARDIZE =
      Option.flag(
          "standardize",
          "Put the penalty on unit-variance features. Coefficients stay in the original scale.");

  /** For the spark.ml stages, which follow MLlib in this. The command line does not offer it. */
  public static final Option<Boolean> DROP_CONSTANTS =
      Option.flag("drop-constants", "Give a constant feature the coefficient 0.");

  public static final Option<Constraint> PROJECT =
      Option.of(
          "project",
          "SET",
          Constraint::parse,
          "Keep the weights in l2-ball:R, l1-ball:R, box:LOW:HIGH or simplex:R.");

  public static final Option<Method> METHOD =
      Option.of(
          "method",
          "NAME",
          Values.choice(Method.class),
          "svrg or sgd. Default: svrg, unless the objective is not convex or an option of sgd is given.");
  public static final Option<String> BATCH_SIZE =
      Option.of(
          "batch-size",
          "N|all",
          TrainOptions::batchSize,
          "Rows per step; all is gradient descent. Default: from the data.");
  public static final Option<Start> INIT =
      Option.of(
          "init",
          "START",
          Start::parse,
          "zero, normal:SIGMA, constant:V or an earlier run's DIR. Default: zero for a linear model, random for a network.");
  public static final Option<Long> SEED =
      Option.of(
              "seed", "N", Values.whole(Long.MIN_VALUE, Long.MAX_VALUE), "Fixes every random draw.")
          .byDefault("0");

  public static final Option<Double> STEP_SIZE =
      Option.of("step-size", "ETA", Values::positive, "Default: from the data's constants.");
  public static final Option<Schedule> SCHEDULE =
      Option.of(
          "schedule",
          "NAME",
          Values.choice(Schedule.class),
          "constant (the default, but linear for a network with no --step-size), linear, inverse-sqrt, inverse-time, slow-inverse-time, or backtracking with --batch-size all.");
  public static final Option<Sampling> SAMPLING =
      Option.of(
          "sampling",
          "NAME",
          Values.choice(Sampling.class),
          "with-replacement (the default), without-replacement, bernoulli or importance.");
  public static final Option<Iterate> ITERATE =
      Option.of(
          "iterate",
          "NAME",
          Values.choice(Iterate.class),
          "What to return: last, average, tail-average, weighted-average, best or best-validation. Default: tail-average for a convex objective with noisy steps, else last.");

  public static final Option<Double> EPSILON =
      Option.of(
          "epsilon",
          "E",
          Values::positive,
          "The target for min E|grad f|. KR23's plan for it sets the step size and the steps, unless those are given.");
  public static final Option<Double> LOWER_BOUND =
      Option.of(
          "lower-bound",
          "F",
          Values::nonNegative,
          "Your own lower bound on f, which tightens KR23's bound. It is taken on trust. Default: 0.");

  public static final Option<Long> STEPS =
      Option.of("steps", "N", Values.whole(0, Long.MAX_VALUE), "The budget in steps.");
  public static final Option<Double> EPOCHS =
      Option.of(
          "epochs",
          "N",
          Values::positive,
          "The budget in passes over the data. With no budget, sgd picks one from the data.");
  public static final Option<Double> TOLERANCE =
      Option.of(
          "tolerance",
          "T",
          Values::positive,
          "Stop when the exact gradient norm (or gradient mapping) is at most T.");
  public static final Option<Double> GAP =
      Option.of(
          "gap",
          "G",
          Values::positive,
          "Stop when the bound on (f - f*)/f is at most G. Default for svrg with no other stop: 1e-6, and 1e-3 for hinge.");
  public static final Option<Integer> PATIENCE =
      Option.of(
          "patience",
          "N",
          Values.count(1, Integer.MAX_VALUE),
          "Stop after N measurements without a lower validation loss.");
  public static final Option<Long> MEASURE_EVERY =
      Option.of(
          "measure-every",
          "STEPS",
          Values.whole(1, Long.MAX_VALUE),
          "Steps between exact measurements. Default: spaced by the work done.");

  public static final Option<Boolean> CURVATURE =
      Option.flag(
          "curvature",
          "Estimate the Hessian's extreme eigenvalues at each measurement, and say whether the end is a minimum or a saddle.");

  public static final Option<Integer> PARTITIONS =
      Option.of(
          "partitions",
          "N",
          Values.count(1, 100_000),
          "Cached partitions. Default: about one for each task slot.");
  public static final Option<Engine.Choice> ENGINE =
      Option.of(
              "engine",
              "NAME",
              Values.choice(Engine.Choice.class),
              "resident, jobs, or auto: resident where it can run. The result is the same.")
          .byDefault("auto");

  public static final Option<String> OUT =
      Option.of("out", "DIR", Values::nonEmpty, "The folder for the results. Required.");
  public static final Option<Boolean> OVERWRITE =
      Option.flag(
          "overwrite",
          "Replace a finished run in DIR once this one has succeeded, an unfinished one at once.");
  public static final Option<Duration> CHECKPOINT_EVERY =
      Option.of(
              "checkpoint-every",
              "DURATION",
              Values::duration,
              "Time between checkpoints. The same command again resumes from the last.")
          .byDefault("30s");

  public static final OptionGroup OUTPUT =
      OptionGroup.of("Output", OUT, OVERWRITE, CHECKPOINT_EVERY);
  public static final OptionGroup OBJECTIVE =
      OptionGroup.of("Objective", LOSS, L2, L1, NONCONVEX, NO_INTERCEPT, STANDARDIZE, PROJECT);
  public static final OptionGroup SOLVER = OptionGroup.of("Method", METHOD, BATCH_SIZE, INIT, SEED);
  public static final OptionGroup SGD_ONLY =
      OptionGroup.of(
          "Options of sgd, which select it",
          STEP_SIZE,
          SCHEDULE,
          SAMPLING,
          ITERATE,
          EPSILON,
          LOWER_BOUND);
  public static final OptionGroup STOPPING =
      OptionGroup.of("Stopping", STEPS, EPOCHS, TOLERANCE, GAP, PATIENCE, MEASURE_EVERY);
  public static final OptionGroup DIAGNOSTICS = OptionGroup.of("Diagnostics", CURVATURE);
  public static final OptionGroup EXECUTION = OptionGroup.of("Execution", PARTITIONS, ENGINE);

  public static final List<OptionGroup> GROUPS =
      List.of(
          OUTPUT,
          DataOptions.ALL,
          OBJECTIVE,
          NetworkOptions.ALL,
          SOLVER,
          SGD_ONLY,
          STOPPING,
          DIAGNOSTICS,
          EXECUTION);

  private TrainOptions() {}

  /** Refuses options that cannot work together, as far as that is known without the data. */
  public static void check(Options options) {
    Method.of(options);
    NetworkOptions.check(options);
    refuseIf(
        options.get(CURVATURE) && !options.get(LOSS).isSmooth(),
        "--curvature needs second derivatives, and the hinge loss has none. Try --loss squared-hinge.");
    DataOptions.reading(options);
    DataOptions.validation(options);
    boolean allRows = options.find(BATCH_SIZE).orElse("").equals(ALL_ROWS);
    refuseIf(
        options.get(STANDARDIZE) && options.has(PROJECT),
        "--standardize does not go with --project: the coefficients would leave the set when they return to the original scale.");
    refuseIf(
        allRows && options.has(SAMPLING),
        "--batch-size all takes every row, so it does not go with --sampling.");
    refuseIf(
        !allRows && options.find(SCHEDULE).orElse(null) == Schedule.BACKTRACKING,
        "--schedule backtracking needs --batch-size all.");
  }

  /** The rules for stopping that the options spell out. */
  public static Stopping stopping(Options options) {
    return new Stopping(
        options.find(TOLERANCE).orElse(0.0),
        options.find(GAP).orElse(0.0),
        options.find(PATIENCE).orElse(0));
  }

  public static boolean hasBudget(Options options) {
    return options.has(STEPS) || options.has(EPOCHS);
  }

  private static void refuseIf(boolean condition, String message) {
    if (condition) {
      throw new InputException(message);
    }
  }

  private static String batchSize(String text) {
    return text.strip().equalsIgnoreCase(ALL_ROWS)
        ? ALL_ROWS
        : Values.count(1, Integer.MAX_VALUE).apply(text).toString();
  }
}
