package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.stage.BinaryOutputs;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.model.Model;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * What {@code StillpointGeneralizedRegressor} fits. It predicts the mean: for the binomial family,
 * a probability.
 */
public final class StillpointGeneralizedRegressionModel
    extends BaseRegressionModel<StillpointGeneralizedRegressionModel, GeneralizedSummary>
    implements GeneralizedParams<StillpointGeneralizedRegressionModel>,
        GeneratedParams.OfGeneralized<StillpointGeneralizedRegressionModel> {
  private static final long serialVersionUID = 1L;
  private static final String MARGIN = BinaryOutputs.MARGIN;

  /** An empty model. Spark Connect finds only classes that have such a constructor. */
  public StillpointGeneralizedRegressionModel() {
    this("", VectorModel.empty(Losses.SQUARED));
  }

  StillpointGeneralizedRegressionModel(String uid, Model model) {
    super(Uids.announce(uid), model, Stages.GENERALIZED);
  }

  public static MLReader<StillpointGeneralizedRegressionModel> read() {
    return reader(
        StillpointGeneralizedRegressionModel.class, StillpointGeneralizedRegressionModel::new);
  }

  public static StillpointGeneralizedRegressionModel load(String path) {
    return read().load(path);
  }

  @Override
  StillpointGeneralizedRegressionModel withoutParams() {
    return new StillpointGeneralizedRegressionModel(uid(), model());
  }

  private Family fittedFamily() {
    return (Family) model().architecture().loss();
  }

  /** A model with an offset or an exposure refuses this, since it needs the whole row. */
  @Override
  public double predict(Vector features) {
    return fittedFamily().mean(fitted.score(features).outputs()[0]);
  }

  static StructType withOutputs(GeneralizedParams<?> stage, String prediction, StructType schema) {
    StructType made = FeatureVectors.append(schema, linkColumn(stage), DataTypes.DoubleType);
    return VectorModel.withReasons(
        stage, FeatureVectors.append(made, prediction, DataTypes.DoubleType));
  }

  private static String linkColumn(GeneralizedParams<?> stage) {
    return stage.isSet(stage.linkPredictionCol()) ? stage.getLinkPredictionCol() : "";
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return withOutputs(this, getPredictionCol(), schema);
  }

  @Override
  Dataset<Row> withPredictions(Dataset<Row> rows) {
    transformSchema(rows.schema());
    Dataset<Row> scored = fitted.withMargins(this, rows);
    UDF1<Double, Double> mean = fittedFamily()::mean;
    if (!linkColumn(this).isEmpty()) {
      scored = scored.withColumn(linkColumn(this), scored.col(MARGIN));
    }
    if (!getPredictionCol().isEmpty()) {
      scored =
          scored.withColumn(
              getPredictionCol(),
              functions.udf(mean, DataTypes.DoubleType).apply(scored.col(MARGIN)));
    }
    return scored.drop(MARGIN);
  }

  @Override
  public GeneralizedSummary summaryOf(FitRecord fit, Dataset<?> rows) {
    return new GeneralizedSummary(fit, forSummary().evaluate(rows));
  }

  /** The predictions, residuals and deviance of labelled rows, and their {@link Review}. */
  @Override
  public GeneralizedEvaluation evaluate(Dataset<?> rows) {
    StillpointGeneralizedRegressionModel complete =
        forSummary().setHandleInvalid(getHandleInvalid());
    LabelledRows labelled = fitted.labelled(this, rows);

    Dataset<Row> scored = complete.transform(labelled.rows());
    // The fit left out the rows of no exposure, which are those that predict 0.
    if (model().offsets().exposure() != null) {
      scored = scored.filter(scored.col(complete.getPredictionCol()).notEqual(0));
    }
    return new GeneralizedEvaluation(
        model(),
        scored,
        complete.getPredictionCol(),
        labelled.label(),
        labelled.weight(),
        review(rows));
  }
}
