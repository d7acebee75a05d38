package dev.stillpoint.ml;

import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitRecord;
import org.apache.spark.ml.classification.BinaryLogisticRegressionSummaryImpl;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummary;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummaryImpl;
import org.apache.spark.ml.classification.LogisticRegressionSummary;
import org.apache.spark.ml.classification.LogisticRegressionSummaryImpl;
import org.apache.spark.ml.classification.LogisticRegressionTrainingSummary;
import org.apache.spark.ml.classification.LogisticRegressionTrainingSummaryImpl;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A classifier's trace, with the metrics of MLlib's summary. Those are computed on first use. */
public interface ClassifierSummary extends TrainingSummary, LogisticRegressionTrainingSummary {
  @Override
  double[] objectiveHistory();

  @Override
  int totalIterations();

  @Override
  BinaryLogisticRegressionTrainingSummary asBinary();

  /** Predictions, with labels as class numbers, and the names of their columns. */
  record Scored(
      Dataset<Row> rows,
      int classes,
      String score,
      String prediction,
      String label,
      String features,
      String weight) {
    LogisticRegressionSummary metrics() {
      return classes == 2
          ? new BinaryLogisticRegressionSummaryImpl(
              rows, score, prediction, label, features, weight)
          : new LogisticRegressionSummaryImpl(rows, score, prediction, label, features, weight);
    }

    ClassifierSummary summary(FitRecord fit, Review review) {
      return classes == 2 ? new OfTwo(this, fit, review) : new OfMany(this, fit, review);
    }
  }

  /** Of two classes. */
  @SuppressWarnings("serial") // It holds a DataFrame, and never leaves the driver.
  final class OfTwo extends BinaryLogisticRegressionTrainingSummaryImpl
      implements ClassifierSummary, TrainingSummary, Attributes {
    private final FitRecord fit;
    private final Review review;

    private OfTwo(Scored s, FitRecord fit, Review review) {
      super(s.rows, s.score, s.prediction, s.label, s.features, s.weight, fit.objectives());
      this.fit = fit;
      this.review = review;
    }

    @Override
    public FitRecord record() {
      return fit;
    }

    @Override
    public Review review() {
      return review;
    }

    @Override
    public BinaryLogisticRegressionTrainingSummary asBinary() {
      return this;
    }
  }

  /** Of more than two classes. */
  @SuppressWarnings("serial")
  final class OfMany extends LogisticRegressionTrainingSummaryImpl
      implements ClassifierSummary, TrainingSummary, Attributes {
    private final FitRecord fit;
    private final Review review;

    private OfMany(Scored s, FitRecord fit, Review review) {
      super(s.rows, s.score, s.prediction, s.label, s.features, s.weight, fit.objectives());
      this.fit = fit;
      this.review = review;
    }

    @Override
    public FitRecord record() {
      return fit;
    }

    @Override
    public Review review() {
      return review;
    }

    @Override
    public BinaryLogisticRegressionTrainingSummary asBinary() {
      throw new IllegalStateException("A model of more than two classes has no binary summary.");
    }
  }
}
