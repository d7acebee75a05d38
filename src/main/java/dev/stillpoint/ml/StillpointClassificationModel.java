package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.InputException;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StageParam;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.BinaryOutputs;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import java.util.List;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.classification.BinaryLogisticRegressionTrainingSummary;
import org.apache.spark.ml.classification.LinearSVCModel;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.LogisticRegressionSummary;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.util.HasTrainingSummary;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple3;

/**
 * What {@link StillpointClassifier} fits. With a hinge or a user's loss it writes no probability
 * column.
 */
public final class StillpointClassificationModel
    extends ProbabilisticClassificationModel<Vector, StillpointClassificationModel>
    implements FittedStage<StillpointClassificationModel, ClassifierSummary>,
        ClassifierParams<StillpointClassificationModel>,
        GeneratedParams.OfClassifier<StillpointClassificationModel>,
        StillpointParams<StillpointClassificationModel>,
        GeneratedParams<StillpointClassificationModel>,
        HasWeightCol,
        HasTrainingSummary<ClassifierSummary>,
        Attributes,
        MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;
  private final VectorModel fitted;
  private transient @Nullable ClassifierSummary summary;

  /** The threshold as a margin: parameters are too slow to look up for each row. */
  private transient @Nullable Double margin;

  /** An empty model. Spark Connect finds only classes that have such a constructor. */
  public StillpointClassificationModel() {
    this("", VectorModel.empty(Losses.LOGISTIC));
  }

  StillpointClassificationModel(String uid, Model model) {
    this(Uids.announce(uid), new VectorModel(model));
  }

  private StillpointClassificationModel(Uids.Announced announced, VectorModel fitted) {
    uid = announced.take();
    this.fitted = fitted;
    StageParam.setDefaults(this, Stages.CLASSIFIER);
  }

  public static MLReader<StillpointClassificationModel> read() {
    return StageFiles.reader(
        StillpointClassificationModel.class,
        StillpointClassificationModel::new,
        stage -> RunModels.adopt(stage, stage.model()),
        stage -> StageOptions.asFitted(stage.withDefaultThreshold(), stage.model()));
  }

  public static StillpointClassificationModel load(String path) {
    return read().load(path);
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

  @Override
  public Model model() {
    return fitted.model;
  }

  /** What a Connect server asks from 4.1 on. Spark's own would measure the summary's session. */
  public long estimatedSize() {
    return SizeEstimator.estimate(model());
  }

  private Loss fittedLoss() {
    return model().architecture().loss();
  }

  /** The default follows the fitted loss, whatever was copied or loaded. */
  StillpointClassificationModel withDefaultThreshold() {
    setDefault(threshold(), ClassifierParams.defaultThreshold(fittedLoss()));
    return this;
  }

  @Override
  public int numClasses() {
    return model().labels().classes().size();
  }

  /** The labels, in the order of the probabilities. */
  @Attribute
  public String[] classes() {
    return model().labels().classes().toArray(String[]::new);
  }

  @Override
  public int numFeatures() {
    return model().architecture().features();
  }

  @Override
  public double[] getThresholds() {
    return ClassifierParams.thresholdsOf(this);
  }

  /** A Connect server sets the client's parameters over those of the fit, and clears none. */
  @Override
  public void onParamChange(Param<?> param) {
    margin = null;
    if (param.name().startsWith("threshold") && isSet(param)) {
      clear(param.equals(threshold()) ? thresholds() : threshold());
    }
  }

  @Override
  public StructType transformSchema(StructType schema) {
    StructType made = ofClassNumbers(schema);
    return VectorModel.withReasons(this, isOfTable() ? classColumns().in(made) : made);
  }

  private ClassColumns classColumns() {
    return new ClassColumns(this, model(), getPredictionCol());
  }

  private StructType ofClassNumbers(StructType schema) {
    if (fitted.needsVectors(this, schema)) {
      return FeatureVectors.around(schema, onVectors()::ofClassNumbers);
    }
    return lacksProbabilities()
        ? withoutThem().ofClassNumbers(schema)
        : super.transformSchema(schema);
  }

  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    Dataset<Row> scored = withClassNumbers(rows);
    return isOfTable() ? classColumns().in(scored) : scored;
  }

  private Dataset<Row> withClassNumbers(Dataset<?> rows) {
    ClassifierParams.checkThresholds(this, fittedLoss(), numClasses());
    if (fitted.needsVectors(this, rows.schema())) {
      return onVectors()
          .withClassNumbers(fitted.withVectors(this, rows))
          .drop(FeatureVectors.COLUMN);
    }
    if (lacksProbabilities()) {
      return withoutThem().withClassNumbers(rows);
    }
    if (!fittedLoss().isBinary()) {
      if (!VectorModel.offsetsOf(this).isNone()) {
        throw new InputException("offsetCol needs one margin, and softmax has one for each class.");
      }
      UDF1<Vector, Double> predict = this::predict;
      Column predicted =
          functions.udf(predict, DataTypes.DoubleType).apply(functions.col(getFeaturesCol()));
      return fitted.withReasons(this, super.transform(rows), predicted);
    }
    StructType schema = ofClassNumbers(rows.schema());
    var outputs =
        new BinaryOutputs(
            getRawPredictionCol(),
            getProbabilityCol(),
            getPredictionCol(),
            ClassifierParams.marginOf(this, fittedLoss()));
    return fitted.withReasons(
        this, outputs.addTo(fitted.withMargins(this, rows.toDF()), schema), functions.lit(0.0));
  }

  private StillpointClassificationModel onVectors() {
    return copy(ParamMap.empty()).setFeaturesCol(FeatureVectors.COLUMN);
  }

  private boolean isOfTable() {
    return LabelledRows.isOfTable(model());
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
      throw new IllegalStateException("The loss " + fittedLoss() + " gives no probabilities.");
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
      above = ClassifierParams.marginOf(this, fittedLoss());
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

  @Override
  public ClassifierSummary summaryOf(FitRecord fit, Dataset<?> rows) {
    StillpointClassificationModel complete = copy(ParamMap.empty()).setHandleInvalid("keep");
    return complete.scored(rows).summary(fit, complete.review(rows));
  }

  private ClassifierSummary.Scored scored(Dataset<?> rows) {
    StillpointClassificationModel complete = copy(ParamMap.empty()).setReasonsCol("");
    for (Param<String> column : List.of(rawPredictionCol(), probabilityCol(), predictionCol())) {
      if (getOrDefault(column).isEmpty()) {
        complete.set(column, Identifiable.randomUID(column.name()));
      }
    }
    LabelledRows labelled = fitted.labelled(this, rows);
    if (isOfTable() && model().labels().admitRates()) {
      DataType type = FeatureVectors.find(rows.schema(), getLabelCol()).field().dataType();
      boolean whole = type instanceof IntegralType || type instanceof BooleanType;
      labelled = whole ? labelled : labelled.inClasses();
    }
    return new ClassifierSummary.Scored(
        complete.withClassNumbers(labelled.rows()),
        numClasses(),
        fittedLoss().isProbabilistic()
            ? complete.getProbabilityCol()
            : complete.getRawPredictionCol(),
        complete.getPredictionCol(),
        labelled.label(),
        getFeaturesCol(),
        labelled.weight());
  }

  @Override
  public Option<ClassifierSummary> trainingSummary() {
    return Option.apply(summary);
  }

  @Override
  @SuppressWarnings("checkstyle:MethodName")
  public void trainingSummary_$eq(Option<ClassifierSummary> value) {
    summary = value.isDefined() ? value.get() : null;
  }

  public BinaryLogisticRegressionTrainingSummary binarySummary() {
    return summary().asBinary();
  }

  /** MLlib's metrics on other rows. */
  @Override
  public LogisticRegressionSummary evaluate(Dataset<?> rows) {
    return scored(rows).metrics();
  }

  /** The same linear logistic or softmax model, in a class that loads without Stillpoint. */
  @Attribute
  public LogisticRegressionModel toLogisticRegressionModel() {
    if (!fittedLoss().isProbabilistic()) {
      throw new IllegalStateException(
          "The loss " + fittedLoss() + " gives no probabilities: use toLinearSvcModel().");
    }
    fitted.refuseOffsets();
    boolean multinomial = !fittedLoss().isBinary();
    return VectorModel.withParamsOf(
        this,
        new LogisticRegressionModel(
            uid, coefficientMatrix(), interceptVector(), numClasses(), multinomial));
  }

  /** The same linear hinge model, in a class that loads without Stillpoint. */
  @Attribute
  public LinearSVCModel toLinearSvcModel() {
    if (fittedLoss().isProbabilistic()) {
      throw new IllegalStateException("The loss is no hinge: use toLogisticRegressionModel().");
    }
    fitted.refuseOffsets();
    return VectorModel.withParamsOf(this, new LinearSVCModel(uid, coefficients(), intercept()));
  }
}
