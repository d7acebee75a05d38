package dev.stillpoint.ml;

import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitRecord;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.mllib.evaluation.RegressionMetrics;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** A regressor's trace, with its errors on the training rows. Those are computed on first use. */
public final class RegressorSummary implements TrainingSummary, Attributes {
  private final FitRecord fit;
  private final Review review;
  private final Dataset<Row> predictions;
  private final RegressionEvaluator columns;
  private final String featuresCol;
  private final int parameters;
  private @Nullable RegressionMetrics metrics;
  private long instances = -1;

  /** Over predictions whose columns the evaluator names, of a model with so many parameters. */
  RegressorSummary(
      FitRecord fit,
      Review review,
      Dataset<Row> predictions,
      RegressionEvaluator columns,
      String featuresCol,
      int parameters) {
    this.fit = fit;
    this.review = review;
    this.predictions = predictions;
    this.columns = columns;
    this.featuresCol = featuresCol;
    this.parameters = parameters;
  }

  @Override
  public FitRecord record() {
    return fit;
  }

  @Override
  public Review review() {
    return review;
  }

  @Attribute
  public Dataset<Row> predictions() {
    return predictions;
  }

  @Attribute
  public String predictionCol() {
    return columns.getPredictionCol();
  }

  @Attribute
  public String labelCol() {
    return columns.getLabelCol();
  }

  @Attribute
  public String featuresCol() {
    return featuresCol;
  }

  /** Label minus prediction, in the column {@code residuals}. */
  @Attribute
  public Dataset<Row> residuals() {
    return predictions.select(residual().as("residuals"));
  }

  /** The least and the greatest residual, each times the root of its weight. */
  @Attribute
  public double[] devianceResiduals() {
    String weight = columns.getWeightCol();
    Column weighted = weight.isEmpty() ? residual() : residual().multiply(functions.sqrt(weight));
    Row ends = predictions.select(functions.min(weighted), functions.max(weighted)).first();
    return new double[] {ends.getDouble(0), ends.getDouble(1)};
  }

  @Attribute
  public double meanSquaredError() {
    return metrics().meanSquaredError();
  }

  @Attribute
  public double rootMeanSquaredError() {
    return metrics().rootMeanSquaredError();
  }

  @Attribute
  public double meanAbsoluteError() {
    return metrics().meanAbsoluteError();
  }

  @Attribute
  public double explainedVariance() {
    return metrics().explainedVariance();
  }

  @Attribute
  public double r2() {
    return metrics().r2();
  }

  @Attribute
  public double r2adj() {
    int intercepts = columns.getThroughOrigin() ? 0 : 1;
    return 1 - (1 - r2()) * (numInstances() - intercepts) / degreesOfFreedom();
  }

  @Attribute
  public synchronized long numInstances() {
    if (instances < 0) {
      instances = predictions.count();
    }
    return instances;
  }

  @Attribute
  public long degreesOfFreedom() {
    return numInstances() - parameters;
  }

  private Column residual() {
    return predictions.col(labelCol()).minus(predictions.col(predictionCol()));
  }

  private synchronized RegressionMetrics metrics() {
    if (metrics == null) {
      metrics = columns.getMetrics(predictions);
    }
    return metrics;
  }
}
