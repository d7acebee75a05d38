package dev.stillpoint.ml;

import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import dev.stillpoint.objective.Loss;
import java.util.List;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummary;
import org.apache.spark.ml.classification.LinearSVCModel;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.LogisticRegressionSummary;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Tuple3;

/** What {@link StillpointClassifier} fits. With a hinge loss it writes no probability column. */
public final class StillpointClassificationModel
    extends ProbabilisticClassificationModel<Vector, StillpointClassificationModel>
    implements ClassifierParams<StillpointClassificationModel>,
        StillpointParams<StillpointClassificationModel>,
        MllibParams<StillpointClassificationModel>,
        HasWeightCol,
        MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;
  private final VectorModel fitted;
  private transient @Nullable ClassifierSummary summary;

  /** The threshold as a margin: parameters are too slow to look up for each row. */
  private transient @Nullable Double margin;

  StillpointClassificationModel(String uid, Model model) {
    this(Uids.announce(uid), new VectorModel(model));
  }

  private StillpointClassificationModel(Uids.Announced announced, VectorModel fitted) {
    uid = announced.take();
    this.fitted = fitted;
    StillpointClassifier.setDefaults(this);
  }

  public static MLReader<StillpointClassificationModel> read() {
    return StageFiles.reader(
        StillpointClassificationModel.class,
        StillpointClassificationModel::new,
        StillpointClassificationModel::withDefaultThreshold);
  }

  public static StillpointClassificationModel load(String path) {
    return read().load(path);
  }

  @Override
  public MLWriter write() {
    return StageFiles.writer(this, model());
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public StillpointClassificationModel copy(ParamMap extra) {
    StillpointClassificationModel copy = new StillpointClassificationModel(uid, model());
    copy.summary = summary;
    return copyValues(copy, extra).setParent(parent());
  }

  /** The model as the command line and plain Java know it. */
  public Model model() {
    return fitted.model;
  }

  private Loss fittedLoss() {
    return model().architecture().loss();
  }

  /** The default follows the fitted loss, whatever was copied or loaded. */
  StillpointClassificationModel withDefaultThreshold() {
    setDefault(threshold(), Thresholds.byDefault(fittedLoss()));
    return this;
  }

  @Override
  public int numClasses() {
    return model().labels().classes().size();
  }

  @Override
  public int numFeatures() {
    return model().architecture().features();
  }

  public Vector coefficients() {
    return fitted.coefficients();
  }

  public double intercept() {
    return fitted.intercept();
  }

  public Matrix coefficientMatrix() {
    return fitted.coefficientMatrix();
  }

  public Vector interceptVector() {
    return fitted.interceptVector();
  }

  @Override
  public StillpointClassificationModel setThresholds(double[] value) {
    clear(threshold());
    return super.setThresholds(value);
  }

  @Override
  public double[] getThresholds() {
    return Thresholds.perClass(this);
  }

  @Override
  public void onParamChange(Param<?> param) {
    margin = null;
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return lacksProbabilities()
        ? withoutThem().transformSchema(schema)
        : super.transformSchema(schema);
  }

  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    Thresholds.check(this, fittedLoss(), numClasses());
    return lacksProbabilities() ? withoutThem().transform(rows) : super.transform(rows);
  }

  private boolean lacksProbabilities() {
    return !fittedLoss().isProbabilistic() && !getProbabilityCol().isEmpty();
  }

  private StillpointClassificationModel withoutThem() {
    return copy(ParamMap.empty()).setProbabilityCol("");
  }

  @Override
  public Vector predictRaw(Vector features) {
    double[] outputs = fitted.score(features).outputs();
    return Vectors.dense(outputs.length == 1 ? new double[] {-outputs[0], outputs[0]} : outputs);
  }

  @Override
  public Vector raw2probabilityInPlace(Vector raw) {
    if (!fittedLoss().isProbabilistic()) {
      throw new IllegalStateException("A hinge gives no probabilities.");
    }
    double[] outputs = fittedLoss().isBinary() ? new double[] {raw.apply(1)} : raw.toArray();
    return Vectors.dense(Prediction.probabilities(outputs));
  }

  @Override
  public double raw2prediction(Vector raw) {
    if (!fittedLoss().isBinary()) {
      return super.raw2prediction(raw);
    }
    Double above = margin;
    if (above == null) {
      above = Thresholds.margin(this, fittedLoss());
      margin = above;
    }
    return raw.apply(1) > above ? 1 : 0;
  }

  @Override
  public double probability2prediction(Vector probability) {
    if (!fittedLoss().isBinary()) {
      return super.probability2prediction(probability);
    }
    return probability.apply(1) > getThreshold() ? 1 : 0;
  }

  /** Spark's own, but javac cannot inherit it: the base classes disagree on its return type. */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"})
  public Tuple3 findSummaryModel() {
    return super.findSummaryModel();
  }

  StillpointClassificationModel withSummary(Fitting.Fitted run, Dataset<?> rows) {
    StillpointClassificationModel complete = copy(ParamMap.empty());
    for (Param<String> column : List.of(rawPredictionCol(), probabilityCol(), predictionCol())) {
      if (getOrDefault(column).isEmpty()) {
        complete.set(column, Identifiable.randomUID(column.name()));
      }
    }
    summary = new ClassifierSummary(run, complete, complete.transform(rows));
    return this;
  }

  /** False once the model has been saved and loaded. */
  public boolean hasSummary() {
    return summary != null;
  }

  public ClassifierSummary summary() {
    if (summary == null) {
      throw new IllegalStateException("A model that was loaded has no training summary.");
    }
    return summary;
  }

  public BinaryLogisticRegressionTrainingSummary binarySummary() {
    return summary().asBinary();
  }

  /** MLlib's metrics of a linear logistic or softmax model on other rows. */
  public LogisticRegressionSummary evaluate(Dataset<?> rows) {
    return toLogisticRegressionModel().evaluate(rows);
  }

  /** The same linear logistic or softmax model, in a class that loads without Stillpoint. */
  public LogisticRegressionModel toLogisticRegressionModel() {
    if (!fittedLoss().isProbabilistic()) {
      throw new IllegalStateException("A hinge gives no probabilities: use toLinearSvcModel().");
    }
    boolean multinomial = !fittedLoss().isBinary();
    return VectorModel.withParamsOf(
        this,
        new LogisticRegressionModel(
            uid, coefficientMatrix(), interceptVector(), numClasses(), multinomial));
  }

  /** The same linear hinge model, in a class that loads without Stillpoint. */
  public LinearSVCModel toLinearSvcModel() {
    if (fittedLoss().isProbabilistic()) {
      throw new IllegalStateException("The loss is no hinge: use toLogisticRegressionModel().");
    }
    return VectorModel.withParamsOf(this, new LinearSVCModel(uid, coefficients(), intercept()));
  }
}
