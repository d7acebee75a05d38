package dev.stillpoint.training;

import dev.stillpoint.objective.Loss;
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
  public static final Option<String> PROJECT =
      Option.of(
          "project",
          "SET",
          Values::nonEmpty,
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
          "zero, normal:SIGMA, constant:V or an earlier run's DIR. Default: zero for a linear model.");
  public static final Option<Long> SEED =
      Option.of(
              "seed", "N", Values.whole(Long.MIN_VALUE, Long.MAX_VALUE), "Fixes every random draw.")
          .byDefault("0");

  public static final Option<Double> STEP_SIZE =
      Option.of("step-size", "ETA", Values::positive, "Default: from the data's constants.");
  public static final Option<String> SCHEDULE =
      Option.of(
          "schedule",
          "NAME",
          Values::nonEmpty,
          "constant, inverse-sqrt, inverse-time, or backtracking with --batch-size all. Default: constant if a step size is given, else from the data.");
  public static final Option<String> SAMPLING =
      Option.of(
          "sampling",
          "NAME",
          Values::nonEmpty,
          "with-replacement (the default), without-replacement, bernoulli or importance.");
  public static final Option<String> ITERATE =
      Option.of(
          "iterate",
          "NAME",
          Values::nonEmpty,
          "What to return: last, average, tail-average, weighted-average, best or best-validation. Default: by objective and schedule.");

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

  public static final Option<String> VALIDATION =
      Option.of(
          "validation",
          "PATH|FRACTION",
          Values::nonEmpty,
          "Rows on which to measure the loss: a path, or a fraction of DATA to hold out.");
  public static final Option<Integer> PARTITIONS =
      Option.of(
          "partitions",
          "N",
          Values.count(1, 100_000),
          "Cached partitions. Default: about one for each task slot.");
  public static final Option<String> ENGINE =
      Option.of(
          "engine",
          "NAME",
          Values::nonEmpty,
          "resident or jobs; the result is the same. Default: resident where it can run.");

  public static final Option<String> OUT =
      Option.of("out", "DIR", Values::nonEmpty, "The folder for the results. Required.");
  public static final Option<Boolean> OVERWRITE =
      Option.flag("overwrite", "Replace the run in DIR, once this one has succeeded.");
  public static final Option<Duration> CHECKPOINT_EVERY =
      Option.of(
              "checkpoint-every",
              "DURATION",
              Values::duration,
              "Time between checkpoints. The same command again resumes from the last.")
          .byDefault("30s");

  public static final OptionGroup OUTPUT =
      OptionGroup.of("Output", OUT, OVERWRITE, CHECKPOINT_EVERY);
  public static final OptionGroup DATA = OptionGroup.of("Data", VALIDATION);
  public static final OptionGroup OBJECTIVE =
      OptionGroup.of("Objective", LOSS, L2, L1, NONCONVEX, NO_INTERCEPT, STANDARDIZE, PROJECT);
  public static final OptionGroup SOLVER = OptionGroup.of("Method", METHOD, BATCH_SIZE, INIT, SEED);
  public static final OptionGroup SGD_ONLY =
      OptionGroup.of("Options of sgd, which select it", STEP_SIZE, SCHEDULE, SAMPLING, ITERATE);
  public static final OptionGroup STOPPING =
      OptionGroup.of("Stopping", STEPS, EPOCHS, TOLERANCE, GAP, PATIENCE, MEASURE_EVERY);
  public static final OptionGroup EXECUTION = OptionGroup.of("Execution", PARTITIONS, ENGINE);

  public static final List<OptionGroup> GROUPS =
      List.of(OUTPUT, DATA, OBJECTIVE, SOLVER, SGD_ONLY, STOPPING, EXECUTION);

  private TrainOptions() {}

  private static String batchSize(String text) {
    return text.strip().equalsIgnoreCase(ALL_ROWS)
        ? ALL_ROWS
        : Values.count(1, Integer.MAX_VALUE).apply(text).toString();
  }
}
