package dev.stillpoint.ml;

import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.run.report.InferenceText;
import dev.stillpoint.stats.inference.Inference;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A generalised regressor's trace, with the figures of MLlib's summary. */
public record GeneralizedSummary(FitRecord record, GeneralizedEvaluation training)
    implements TrainingSummary, Attributes {
  @Override
  public Review review() {
    return training.review();
  }

  @Attribute
  public Dataset<Row> predictions() {
    return training.predictions();
  }

  @Attribute
  public String predictionCol() {
    return training.predictionCol();
  }

  @Attribute
  public int numIterations() {
    return totalIterations();
  }

  @Attribute
  public long numInstances() {
    return training.numInstances();
  }

  @Attribute
  public long rank() {
    return deviances().rank();
  }

  @Attribute
  public long degreesOfFreedom() {
    return Math.round(deviances().degreesOfFreedom());
  }

  @Attribute
  public long residualDegreeOfFreedom() {
    return degreesOfFreedom();
  }

  @Attribute
  public long residualDegreeOfFreedomNull() {
    boolean intercept = training.model().architecture().intercept();
    return Math.round(deviances().observations()) - (intercept ? 1 : 0);
  }

  @Attribute
  public Dataset<Row> residuals() {
    return training.residuals();
  }

  /** See {@link GeneralizedEvaluation#residuals(String)}. */
  @Attribute
  public Dataset<Row> residuals(String type) {
    return training.residuals(type);
  }

  /** The table of coefficients, as {@code train} prints it. */
  @Attribute
  @Override
  public String toString() {
    Inference found = record.inference();
    return found == null ? uid() : ParamNames.spell(String.join("\n", InferenceText.lines(found)));
  }
}
