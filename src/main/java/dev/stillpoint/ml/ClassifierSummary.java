package dev.stillpoint.ml;

import dev.stillpoint.solver.Result;
import dev.stillpoint.training.Measurements;
import dev.stillpoint.training.Trace;
import java.util.Objects;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummary;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummaryImpl;
import org.apache.spark.ml.classification.LogisticRegressionTrainingSummaryImpl;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A classifier's trace, with the metrics of MLlib's summary. Those are computed on first use. */
@SuppressWarnings("serial") // It holds a DataFrame, and never leaves the driver.
public final class ClassifierSummary extends LogisticRegressionTrainingSummaryImpl
    implements TrainingSummary {
  private final Result result;
  private final Trace trace;
  private final BinaryLogisticRegressionTrainingSummary binary;
  private final int classes;

  /** Over the predictions of a model that has all its output columns. */
  ClassifierSummary(
      Fitting.Fitted fitted, StillpointClassificationModel model, Dataset<Row> predictions) {
    super(
        predictions,
        scoreColumn(model),
        model.getPredictionCol(),
        model.getLabelCol(),
        model.getFeaturesCol(),
        Objects.toString(Fitting.weightColumn(model), ""),
        fitted.trace().column(Measurements.OBJECTIVE));
    result = fitted.result();
    trace = fitted.trace();
    classes = model.numClasses();
    binary =
        new BinaryLogisticRegressionTrainingSummaryImpl(
            predictions,
            probabilityCol(),
            predictionCol(),
            labelCol(),
            featuresCol(),
            weightCol(),
            objectiveHistory());
  }

  private static String scoreColumn(StillpointClassificationModel model) {
    boolean probabilistic = model.model().architecture().loss().isProbabilistic();
    return probabilistic ? model.getProbabilityCol() : model.getRawPredictionCol();
  }

  @Override
  public Result result() {
    return result;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  @Override
  public BinaryLogisticRegressionTrainingSummary asBinary() {
    if (classes != 2) {
      throw new IllegalStateException("A model of " + classes + " classes has no binary summary.");
    }
    return binary;
  }
}
