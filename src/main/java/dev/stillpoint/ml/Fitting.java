package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.dataset.DataLoader;
import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.input.sql.FrameColumns;
import dev.stillpoint.model.Model;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.Losses;
import dev.stillpoint.options.Method;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.solver.Outcome;
import dev.stillpoint.solver.Result;
import dev.stillpoint.training.Fit;
import dev.stillpoint.training.LoadedProblem;
import dev.stillpoint.training.Trace;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a stage's parameters into the options of a training run, and runs it. */
final class Fitting {
  private static final Logger LOG = LoggerFactory.getLogger(Fitting.class);

  /** The settings that a parameter stands for with no change of meaning. */
  private static final List<Setting> AS_THEY_ARE =
      List.of(
          Setting.NONCONVEX,
          Setting.PROJECT,
          Setting.HIDDEN,
          Setting.ACTIVATION,
          Setting.CLASS_WEIGHT,
          Setting.METHOD,
          Setting.BATCH_SIZE,
          Setting.STEP_SIZE,
          Setting.SCHEDULE,
          Setting.SAMPLING,
          Setting.ITERATE,
          Setting.STEPS,
          Setting.VALIDATION,
          Setting.PATIENCE,
          Setting.SEED,
          Setting.PARTITIONS,
          Setting.ENGINE);

  private final StillpointParams<?> stage;
  private final TrainOptions options;

  /** A model, and how the run that made it went. */
  record Fitted(Model model, Result result, Trace trace) {}

  Fitting(StillpointParams<?> stage) {
    this.stage = stage;
    options = withBudget(stage, given(stage));
  }

  /** Gives a stage the defaults that MLlib's have. */
  static void setDefaults(StillpointParams<?> stage) {
    stage.setDefault(stage.regParam(), 0.0);
    stage.setDefault(stage.elasticNetParam(), 0.0);
    stage.setDefault(stage.fitIntercept(), true);
    stage.setDefault(stage.standardization(), true);
    stage.setDefault(stage.maxIter(), 100);
    stage.setDefault(stage.tol(), 1e-6);
    stage.setDefault(stage.aggregationDepth(), 2);
    stage.setDefault(stage.maxBlockSizeInMB(), 0.0);
    stage.setDefault(stage.seed(), 0L);
  }

  private static TrainOptions given(StillpointParams<?> stage) {
    TrainOptions options = TrainOptions.DEFAULTS;
    for (Setting setting : AS_THEY_ARE) {
      Param<Object> param = stage.getParam(ParamNames.of(setting));
      if (stage.isSet(param)) {
        Object value = stage.getOrDefault(param);
        options =
            options.with(
                setting,
                value instanceof int[] widths ? Arrays.stream(widths).boxed().toList() : value);
      }
    }
    // MLlib gives a constant column no weight. An intercept and a penalty see to that anyway.
    // Under a projection, taking its weight away could leave the set.
    boolean constantsCount =
        (!stage.getFitIntercept() || stage.getRegParam() == 0)
            && options.objective().project() == null;
    return options
        .with(Setting.NO_INTERCEPT, !stage.getFitIntercept())
        .with(Setting.STANDARDIZE, stage.getStandardization())
        .with(Setting.RELIABILITY_WEIGHTS, true)
        .with(Setting.DROP_CONSTANTS, constantsCount);
  }

  /**
   * The defaults of maxIter and tol suit the default method; sgd has its own unless they are set.
   */
  private static TrainOptions withBudget(StillpointParams<?> stage, TrainOptions given) {
    boolean sgd = given.method() == Method.SGD;
    TrainOptions options = sgd ? given : given.with(Setting.MAX_ITER, stage.getMaxIter());
    if (stage.isSet(stage.tol())) {
      double target = Math.max(stage.getTol(), Double.MIN_NORMAL);
      options = options.with(sgd ? Setting.TOLERANCE : Setting.GAP, target);
    }
    if (sgd && stage.isSet(stage.maxIter()) && given.stopping().steps() == null) {
      int passes = stage.getMaxIter();
      options = options.with(passes == 0 ? Setting.STEPS : Setting.EPOCHS, passes);
    }
    return options;
  }

  /** The name of the weight column, if there is one. */
  static @Nullable String weightColumn(MllibParams<?> stage) {
    return stage.isDefined(stage.weightCol()) && !stage.getWeightCol().isEmpty()
        ? stage.getWeightCol()
        : null;
  }

  /**
   * Checks the parameters, and then caches the rows until the result is closed. A null loss lets
   * the labels choose.
   */
  TrainingData load(Dataset<?> frame, FrameColumns columns, @Nullable Loss loss) {
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(frame.sparkSession().sparkContext());
    options.with(Setting.LOSS, loss == null ? Losses.LOGISTIC : loss).check();
    return new DataLoader(spark, options.reading())
        .load(frame.toDF(), columns, loss, options.validation());
  }

  /** Trains with the stage's penalty, whose two parts are multiplied by these factors. */
  Fitted run(TrainingData data, Loss loss, double l2Factor, double l1Factor) {
    double l1 = stage.getRegParam() * stage.getElasticNetParam();
    double l2 = stage.getRegParam() * (1 - stage.getElasticNetParam());
    TrainOptions whole =
        options
            .with(Setting.LOSS, loss)
            .with(Setting.L2, l2Factor * l2)
            .with(Setting.L1, l1Factor * l1);
    try (LoadedProblem loaded =
        LoadedProblem.of(data, whole, note -> LOG.info("{}: {}", stage, ParamNames.spell(note)))) {
      Fit fit = new Fit(loaded);

      Result result = fit.run();
      if (result.outcome() == Outcome.DIVERGED) {
        throw new InputException(fit.advice());
      } else if (fit.missedTarget()
          && result.outcome() != Outcome.NO_OPTIMUM
          && result.unsettled().isEmpty()) {
        LOG.warn(
            "{} did not converge, and returns its last model. Raise maxIter, tol or regParam.",
            stage);
      } else if (!fit.advice().isEmpty()) {
        LOG.warn("{}: {}", stage, ParamNames.spell(fit.advice()));
      }
      return new Fitted(fit.model(), result, fit.trace());
    }
  }
}
