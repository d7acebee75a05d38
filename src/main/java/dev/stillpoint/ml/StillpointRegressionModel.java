package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.stage.BinaryOutputs;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.model.Model;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.ml.regression.LinearRegressionSummary;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** What {@link StillpointRegressor} fits. */
public final class StillpointRegressionModel
    extends BaseRegressionModel<StillpointRegressionModel, RegressorSummary>
    implements GeneratedParams.OfRegressor<StillpointRegressionModel> {
  private static final long serialVersionUID = 1L;

  /** An empty model. Spark Connect finds only classes that have such a constructor. */
  public StillpointRegressionModel() {
    this("", VectorModel.empty(Losses.SQUARED));
  }

  StillpointRegressionModel(String uid, Model model) {
    super(Uids.announce(uid), model, Stages.REGRESSOR);
  }

  public static MLReader<StillpointRegressionModel> read() {
    return reader(StillpointRegressionModel.class, StillpointRegressionModel::new);
  }

  public static StillpointRegressionModel load(String path) {
    return read().load(path);
  }

  @Override
  StillpointRegressionModel withoutParams() {
    return new StillpointRegressionModel(uid(), model());
  }

  @Override
  public double predict(Vector features) {
    return fitted.score(features).score();
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return fitted.needsVectors(this, schema)
        ? FeatureVectors.around(schema, onVectors()::transformSchema)
        : VectorModel.withReasons(this, super.transformSchema(schema));
  }

  @Override
  Dataset<Row> withPredictions(Dataset<Row> rows) {
    StructType made = transformSchema(rows.schema());
    Dataset<Row> scored = fitted.withMargins(this, rows);
    String name = getPredictionCol();
    if (!name.isEmpty()) {
      Column margin = scored.col(BinaryOutputs.MARGIN);
      Column mean = model().architecture().loss().hasLogLink() ? functions.exp(margin) : margin;
      scored = scored.withColumn(name, mean.as(name, made.apply(name).metadata()));
    }
    return scored.drop(BinaryOutputs.MARGIN);
  }

  @Override
  public RegressorSummary summaryOf(FitRecord fit, Dataset<?> rows) {
    StillpointRegressionModel complete = forSummary();
    LabelledRows labelled = fitted.labelled(this, rows);

    RegressionEvaluator columns =
        new RegressionEvaluator()
            .setLabelCol(labelled.label())
            .setPredictionCol(complete.getPredictionCol())
            .setWeightCol(labelled.weight())
            .setThroughOrigin(!getFitIntercept());
    return new RegressorSummary(
        fit,
        complete.review(rows),
        complete.transform(labelled.rows()),
        columns,
        getFeaturesCol(),
        model().parameters().length);
  }

  /** MLlib's metrics of a linear model on other rows. */
  @Override
  public LinearRegressionSummary evaluate(Dataset<?> rows) {
    LabelledRows labelled = fitted.labelled(this, rows);
    StillpointRegressionModel own = forSummary().setHandleInvalid(getHandleInvalid());
    var scoring =
        new LinearRegressionModel(uid(), coefficients(), intercept()) {
          private static final long serialVersionUID = 1L;

          @Override
          public Dataset<Row> transform(Dataset<?> given) {
            return own.transform(given);
          }
        };
    return VectorModel.withParamsOf(
            own.copy(ParamMap.empty())
                .with(labelCol(), labelled.label())
                .setWeightCol(labelled.weight()),
            scoring)
        .evaluate(labelled.rows());
  }

  /** The same linear model, in a class that loads without Stillpoint. */
  @Attribute
  public LinearRegressionModel toLinearRegressionModel() {
    fitted.refuseOffsets();
    return VectorModel.withParamsOf(
        this, new LinearRegressionModel(uid(), coefficients(), intercept()));
  }
}
