package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.dataset.DataLoader;
import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.input.sql.FrameColumns;
import dev.stillpoint.model.Model;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import dev.stillpoint.optim.Svrg;
import dev.stillpoint.report.Trace;
import dev.stillpoint.training.DataOptions;
import dev.stillpoint.training.Fit;
import dev.stillpoint.training.Method;
import dev.stillpoint.training.NetworkOptions;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.TrainOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a stage's parameters into the options of a training run, and runs it. */
final class Fitting {
  private static final Logger LOG = LoggerFactory.getLogger(Fitting.class);

  private final StillpointParams<?> stage;
  private final Options options;

  /** A model, and how the run that made it went. */
  record Fitted(Model model, Result result, Trace trace) {}

  /** Checks the parameters, before any row is read. */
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

  private static Options given(StillpointParams<?> stage) {
    Map<Param<?>, Option<?>> counterparts =
        Map.ofEntries(
            Map.entry(stage.nonconvex(), TrainOptions.NONCONVEX),
            Map.entry(stage.project(), TrainOptions.PROJECT),
            Map.entry(stage.hidden(), NetworkOptions.HIDDEN),
            Map.entry(stage.activation(), NetworkOptions.ACTIVATION),
            Map.entry(stage.classWeight(), DataOptions.CLASS_WEIGHT),
            Map.entry(stage.method(), TrainOptions.METHOD),
            Map.entry(stage.batchSize(), TrainOptions.BATCH_SIZE),
            Map.entry(stage.stepSize(), TrainOptions.STEP_SIZE),
            Map.entry(stage.schedule(), TrainOptions.SCHEDULE),
            Map.entry(stage.sampling(), TrainOptions.SAMPLING),
            Map.entry(stage.iterate(), TrainOptions.ITERATE),
            Map.entry(stage.steps(), TrainOptions.STEPS),
            Map.entry(stage.validationFraction(), DataOptions.VALIDATION),
            Map.entry(stage.patience(), TrainOptions.PATIENCE),
            Map.entry(stage.seed(), TrainOptions.SEED),
            Map.entry(stage.numPartitions(), TrainOptions.PARTITIONS),
            Map.entry(stage.engine(), TrainOptions.ENGINE));
    Options options = Options.NONE;
    for (Map.Entry<Param<?>, Option<?>> pair : counterparts.entrySet()) {
      Object value = stage.isSet(pair.getKey()) ? stage.getOrDefault(pair.getKey()) : List.of();
      value = value instanceof int[] widths ? Arrays.stream(widths).boxed().toList() : value;
      options = value.equals(List.of()) ? options : options.with(pair.getValue(), value);
    }
    // MLlib gives a constant column no weight. An intercept and a penalty see to that anyway.
    // Under a projection, taking its weight away could leave the set.
    boolean constantsCount =
        (!stage.getFitIntercept() || stage.getRegParam() == 0)
            && !options.has(TrainOptions.PROJECT);
    return options
        .with(TrainOptions.NO_INTERCEPT, !stage.getFitIntercept())
        .with(TrainOptions.STANDARDIZE, stage.getStandardization())
        .with(TrainOptions.DROP_CONSTANTS, constantsCount);
  }

  /** The defaults of maxIter and tol suit svrg; sgd has its own unless they are set. */
  private static Options withBudget(StillpointParams<?> stage, Options given) {
    boolean sgd = Method.of(given) == Method.SGD;
    Options options = given;
    if (stage.isSet(stage.tol())) {
      double target = Math.max(stage.getTol(), Double.MIN_NORMAL);
      options = options.with(sgd ? TrainOptions.TOLERANCE : TrainOptions.GAP, target);
    }
    if (sgd && stage.isSet(stage.maxIter()) && !given.has(TrainOptions.STEPS)) {
      int passes = stage.getMaxIter();
      options = options.with(passes == 0 ? TrainOptions.STEPS : TrainOptions.EPOCHS, passes);
    }
    return options;
  }

  /** The name of the weight column, if there is one. */
  static @Nullable String weightColumn(MllibParams<?> stage) {
    return stage.isDefined(stage.weightCol()) && !stage.getWeightCol().isEmpty()
        ? stage.getWeightCol()
        : null;
  }

  /** Caches the rows until the result is closed. A null loss lets the labels choose. */
  TrainingData load(Dataset<?> frame, FrameColumns columns, @Nullable Loss loss) {
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(frame.sparkSession().sparkContext());
    return new DataLoader(spark, DataOptions.reading(options))
        .load(frame.toDF(), columns, loss, DataOptions.validation(options));
  }

  /** Trains with the stage's penalty, whose two parts are multiplied by these factors. */
  Fitted run(TrainingData data, Loss loss, double l2Factor, double l1Factor) {
    double l1 = stage.getRegParam() * stage.getElasticNetParam();
    double l2 = stage.getRegParam() * (1 - stage.getElasticNetParam());
    Options whole =
        options
            .with(TrainOptions.LOSS, loss)
            .with(TrainOptions.L2, l2Factor * l2)
            .with(TrainOptions.L1, l1Factor * l1);
    try (Prepared prepared =
        Prepared.of(data, whole, note -> LOG.info("{}: {}", stage, ParamNames.spell(note)))) {
      Fit fit = new Fit(prepared);
      if (fit.optimizer() instanceof Svrg svrg) {
        svrg.limitEpochs(stage.getMaxIter());
      }
      Result result = fit.run();
      if (result.outcome() == Outcome.DIVERGED) {
        throw new InputException(fit.advice());
      } else if (result.outcome() == Outcome.NO_OPTIMUM) {
        LOG.warn(
            "{}: the classes are separable, so the size of the coefficients is arbitrary. Set regParam above 0.",
            stage);
      } else if (fit.missedTarget()) {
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
