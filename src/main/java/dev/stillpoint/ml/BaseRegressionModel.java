package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StageParam;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.model.Model;
import java.util.function.BiFunction;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.regression.RegressionModel;
import org.apache.spark.ml.util.HasTrainingSummary;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * What the regressors' models share.
 *
 * @param <M> the stage itself
 * @param <T> its training summary
 */
public abstract class BaseRegressionModel<
        M extends BaseRegressionModel<M, T>, T extends TrainingSummary>
    extends RegressionModel<Vector, M>
    implements FittedStage<M, T>,
        StillpointParams<M>,
        GeneratedParams<M>,
        HasWeightCol,
        HasTrainingSummary<T>,
        Attributes,
        MLWritable {
  private static final long serialVersionUID = 1L;

  final VectorModel fitted;
  private final String uid;
  private transient @Nullable T summary;

  BaseRegressionModel(Uids.Announced announced, Model model, Stages kind) {
    uid = announced.take();
    fitted = new VectorModel(model);
    StageParam.setDefaults(this, kind);
  }

  static <M extends FittedStage<M, ?>> MLReader<M> reader(
      Class<M> type, BiFunction<String, Model, M> create) {
    return StageFiles.reader(
        type,
        create,
        stage -> RunModels.adopt(stage, stage.model()),
        stage -> StageOptions.asFitted(stage, stage.model()));
  }

  /** A new stage of the same class, uid and coefficients. */
  abstract M withoutParams();

  @Override
  public M copy(ParamMap extra) {
    M copy = withoutParams();
    copy.setSummary(trainingSummary());
    return copyValues(copy, extra).setParent(parent());
  }

  /** The rows with the stage's predictions. Its featuresCol holds their vectors. */
  abstract Dataset<Row> withPredictions(Dataset<Row> rows);

  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    return fitted.needsVectors(this, rows.schema())
        ? onVectors().transform(fitted.withVectors(this, rows)).drop(FeatureVectors.COLUMN)
        : fitted.withReasons(this, withPredictions(rows.toDF()), functions.lit(0.0));
  }

  M onVectors() {
    return copy(ParamMap.empty()).setFeaturesCol(FeatureVectors.COLUMN);
  }

  /** A copy that gives every row a prediction. */
  M forSummary() {
    M complete = copy(ParamMap.empty()).setHandleInvalid("keep").setReasonsCol("");
    return getPredictionCol().isEmpty()
        ? complete.setPredictionCol(Identifiable.randomUID("prediction"))
        : complete;
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public Model model() {
    return fitted.model;
  }

  /** What a Connect server asks from 4.1 on. Spark's own would measure the summary's session. */
  public long estimatedSize() {
    return SizeEstimator.estimate(model());
  }

  @Override
  public int numFeatures() {
    return model().architecture().features();
  }

  @Override
  public Option<T> trainingSummary() {
    return Option.apply(summary);
  }

  @Override
  @SuppressWarnings("checkstyle:MethodName")
  public void trainingSummary_$eq(Option<T> value) {
    summary = value.isDefined() ? value.get() : null;
  }
}
