package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FrameProblem;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.ml.stage.LabelStatistics;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.run.options.TrainOptions;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Takes the place of MLlib's {@code LinearRegression}, and has the same optimum. */
public final class StillpointRegressor
    extends BaseRegressor<StillpointRegressor, StillpointRegressionModel>
    implements GeneratedParams.OfRegressor<StillpointRegressor>,
        FrameEstimator<StillpointRegressor> {
  private static final long serialVersionUID = 1L;

  public StillpointRegressor() {
    this(Identifiable.randomUID("stillpointRegressor"));
  }

  public StillpointRegressor(String uid) {
    super(Uids.announce(uid), Stages.REGRESSOR);
  }

  public static MLReader<StillpointRegressor> read() {
    return StageFiles.reader(StillpointRegressor.class, StillpointRegressor::new);
  }

  public static StillpointRegressor load(String path) {
    return read().load(path);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    if (readsColumns(schema)) {
      return VectorModel.withReasons(
          this, FeatureVectors.append(schema, getPredictionCol(), DataTypes.DoubleType));
    }
    return FeatureVectors.isArray(schema, getFeaturesCol())
        ? FeatureVectors.around(
            schema, copy(ParamMap.empty()).setFeaturesCol(FeatureVectors.COLUMN)::transformSchema)
        : VectorModel.withReasons(this, super.transformSchema(schema));
  }

  @Override
  public StillpointRegressionModel train(Dataset<?> rows) {
    return modelOf(Fitting.fit(this, rows), rows);
  }

  /** Maps that differ only in the penalty share one cached copy of the rows, and a path. */
  @Override
  public Seq<StillpointRegressionModel> fit(Dataset<?> rows, Seq<ParamMap> maps) {
    return PathFitting.fitEach(
        CollectionConverters.asJava(maps).stream().map(this::copy).toList(),
        rows,
        (stage, fitted) -> stage.modelOf(fitted, rows));
  }

  StillpointRegressionModel modelOf(FrameRun.Fitted fitted, Dataset<?> rows) {
    var model = new StillpointRegressionModel(uid(), fitted.model());
    return Fitting.completed(copyValues(model, ParamMap.empty()), fitted.record(), rows);
  }

  @Override
  public FrameProblem problem(Dataset<?> rows, TrainOptions given) {
    Loss loss = chosenLoss();
    TrainOptions options = StageOptions.withObjective(this, given, loss, 1, 1);
    boolean scaled =
        loss.equals(Losses.SQUARED) && getRegParam() > 0 && !readsColumns(rows.schema());
    return FrameProblem.of(
        Fitting.load(this, rows, options, loss, 0),
        data -> scaled ? asMllib(this, getSolver(), given, data) : options);
  }

  /**
   * MLlib scales the label to unit variance and divides regParam by its deviation, which comes to
   * dividing the L2 part alone. Its normal equations take population variances, of the features
   * too, where its L-BFGS and our standardisation take unbiased ones.
   */
  static TrainOptions asMllib(
      StillpointParams<?> stage, String solver, TrainOptions given, TrainingData data) {
    DataStatistics.LabelMoments labels = LabelStatistics.moments(data.training());
    boolean narrow =
        data.training().features() <= LinearRegression.MAX_FEATURES_FOR_NORMAL_SOLVER();
    boolean normal = solver.equals("normal") || (solver.equals("auto") && narrow);
    double variance = labels.deviation() * labels.deviation() / (normal ? 1 : labels.bias());
    double deviation = variance > 0 ? Math.sqrt(variance) : 1;
    double bias = normal && given.objective().standardize() ? labels.bias() : 1;
    return StageOptions.withObjective(
        stage, given, Losses.SQUARED, bias / deviation, Math.sqrt(bias));
  }

  private Loss chosenLoss() {
    if (getLoss().equalsIgnoreCase("huber")) {
      throw new IllegalArgumentException(
          "MLlib's huber also estimates a scale, and this one does not. Set loss=\"huber:WIDTH\", with a width in the label's units.");
    }
    Loss loss = StageOptions.loss(this);
    if (loss.hasLogLink() || !loss.isRegression()) {
      throw StageOptions.ofAnotherStage(loss);
    }
    return loss;
  }
}
