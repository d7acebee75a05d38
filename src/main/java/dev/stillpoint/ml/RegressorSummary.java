package dev.stillpoint.ml;

import dev.stillpoint.solver.Result;
import dev.stillpoint.training.Trace;
import java.util.Objects;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.mllib.evaluation.RegressionMetrics;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** A regressor's trace, with its errors on the training rows. Those are computed on first use. */
public final class RegressorSummary implements TrainingSummary {
  private final Result result;
  private final Trace trace;
  private final Dataset<Row> predictions;
  private final RegressionEvaluator columns;
  private @Nullable RegressionMetrics metrics;

  /** Over the predictions of a model that has a prediction column. */
  RegressorSummary(Fitting.Fitted fitted, StillpointRegressionModel model, Dataset<?> rows) {
    result = fitted.result();
    trace = fitted.trace();
    predictions = model.transform(rows);
    columns =
        new RegressionEvaluator()
            .setLabelCol(model.getLabelCol())
            .setPredictionCol(model.getPredictionCol())
            .setWeightCol(Objects.toString(Fitting.weightColumn(model), ""))
            .setThroughOrigin(!model.getFitIntercept());
  }

  @Override
  public Result result() {
    return result;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  public Dataset<Row> predictions() {
    return predictions;
  }

  /** Label minus prediction, in the column {@code residuals}. */
  public Dataset<Row> residuals() {
    Column label = predictions.col(columns.getLabelCol());
    return predictions.select(
        label.minus(predictions.col(columns.getPredictionCol())).as("residuals"));
  }

  public double meanSquaredError() {
    return metrics().meanSquaredError();
  }

  public double rootMeanSquaredError() {
    return metrics().rootMeanSquaredError();
  }

  public double meanAbsoluteError() {
    return metrics().meanAbsoluteError();
  }

  public double explainedVariance() {
    return metrics().explainedVariance();
  }

  public double r2() {
    return metrics().r2();
  }

  private synchronized RegressionMetrics metrics() {
    if (metrics == null) {
      metrics = columns.getMetrics(predictions);
    }
    return metrics;
  }
}
