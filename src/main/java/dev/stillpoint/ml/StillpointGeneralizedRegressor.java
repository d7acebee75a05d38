package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.stage.FrameProblem;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.stats.inference.Deviances;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * Takes the place of MLlib's {@code GeneralizedLinearRegression}, and has the same optimum and
 * summary.
 */
public final class StillpointGeneralizedRegressor
    extends BaseRegressor<StillpointGeneralizedRegressor, StillpointGeneralizedRegressionModel>
    implements GeneralizedParams<StillpointGeneralizedRegressor>,
        GeneratedParams.OfGeneralized<StillpointGeneralizedRegressor>,
        FrameEstimator<StillpointGeneralizedRegressor> {
  private static final long serialVersionUID = 1L;

  /** Up to MLlib's own limit, a fit has standard errors unless they are turned off. */
  private static final int MOST_FEATURES_BY_DEFAULT = 4096;

  private static final int MOST_REFITS = 30;

  public StillpointGeneralizedRegressor() {
    this(Identifiable.randomUID("stillpointGeneralizedRegressor"));
  }

  public StillpointGeneralizedRegressor(String uid) {
    super(Uids.announce(uid), Stages.GENERALIZED);
  }

  public static MLReader<StillpointGeneralizedRegressor> read() {
    return StageFiles.reader(
        StillpointGeneralizedRegressor.class, StillpointGeneralizedRegressor::new);
  }

  public static StillpointGeneralizedRegressor load(String path) {
    return read().load(path);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    GeneralizedParams.lossOf(this);
    return StillpointGeneralizedRegressionModel.withOutputs(this, getPredictionCol(), schema);
  }

  @Override
  public StillpointGeneralizedRegressionModel train(Dataset<?> rows) {
    return modelOf(Fitting.fit(this, rows), rows);
  }

  StillpointGeneralizedRegressionModel modelOf(FrameRun.Fitted fitted, Dataset<?> rows) {
    var model = new StillpointGeneralizedRegressionModel(uid(), fitted.model());
    return Fitting.completed(copyValues(model, ParamMap.empty()), fitted.record(), rows);
  }

  @Override
  public FrameProblem problem(Dataset<?> rows, TrainOptions given) {
    Loss loss = GeneralizedParams.lossOf(this);
    TrainOptions plain =
        StageOptions.withOwnPenalty(this, given).with(Setting.DROP_CONSTANTS, false);
    boolean ofDefault = !isSet(standardErrors());
    if (ofDefault) {
      plain = plain.with(Setting.STANDARD_ERRORS, "model");
    } else if (getStandardErrors().equals("none") && !isSet(prior())) {
      plain = plain.with(Setting.L2, 0.0); // Otherwise the standard errors lift the penalty of 1/n.
    }
    TrainOptions options = StageOptions.withObjective(this, plain, loss, 1, 1);
    boolean scaled = getRegParam() > 0 && !readsColumns(rows.schema());
    return FrameProblem.of(
        Fitting.load(this, rows, options, loss, 0),
        data -> {
          TrainOptions settled = scaled ? asMllib(options, data) : options;
          return ofDefault
                  && settled.infers()
                  && data.training().features() > MOST_FEATURES_BY_DEFAULT
              ? settled.with(Setting.L2, 0.0).with(Setting.STANDARD_ERRORS, null)
              : settled;
        });
  }

  /**
   * MLlib fits the gaussian family as LinearRegression does. For the others, it adds the penalty to
   * a least-squares problem whose weights it scales to a mean of 1. So its penalty is regParam
   * times the mean information at its own optimum, which is a fixed point.
   */
  private TrainOptions asMllib(TrainOptions given, TrainingData data) {
    Loss loss = given.objective().loss();
    if (loss.isQuadratic()) {
      return StillpointRegressor.asMllib(
          this,
          "normal",
          given.with(Setting.STANDARDIZE, !isSet(standardization()) || getStandardization()),
          data);
    }
    double factor = 1;
    for (int refit = 0; refit < MOST_REFITS && !loss.equals(Losses.GAMMA); refit++) {
      double before = factor;
      TrainOptions trial =
          StageOptions.withObjective(this, given, loss, factor, factor)
              .with(Setting.STANDARD_ERRORS, null);
      try (LoadedProblem loaded = LoadedProblem.of(data, trial, note -> {})) {
        factor =
            Deviances.meanInformation(loaded.problem().data(), new Fit(loaded).run().parameters());
      }
      // With an intercept, Poisson's mean information is the mean label under any penalty.
      if (!(Math.abs(factor / before - 1) > 10 * getTol() + 1e-5)
          || (loss.equals(Losses.POISSON) && getFitIntercept())) {
        break;
      }
    }
    return StageOptions.withObjective(this, given, loss, factor, factor);
  }
}
