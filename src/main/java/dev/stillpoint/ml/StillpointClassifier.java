package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.input.sql.FrameColumns;
import dev.stillpoint.model.Labels;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.Losses;
import java.util.Locale;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.classification.ProbabilisticClassifier;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes the place of MLlib's {@code LogisticRegression}, and has the same optimum. */
public final class StillpointClassifier
    extends ProbabilisticClassifier<Vector, StillpointClassifier, StillpointClassificationModel>
    implements ClassifierParams<StillpointClassifier>,
        StillpointParams<StillpointClassifier>,
        MllibParams<StillpointClassifier>,
        HasWeightCol,
        DefaultParamsWritable,
        MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  public StillpointClassifier() {
    this(Identifiable.randomUID("stillpointClassifier"));
  }

  public StillpointClassifier(String uid) {
    this(Uids.announce(uid));
  }

  private StillpointClassifier(Uids.Announced announced) {
    uid = announced.take();
    setDefaults(this);
  }

  static void setDefaults(ClassifierParams<?> stage) {
    Fitting.setDefaults(stage);
    stage.setDefault(stage.family(), "auto");
    stage.setDefault(stage.threshold(), 0.5);
  }

  public static MLReader<StillpointClassifier> read() {
    return new DefaultParamsReader<>();
  }

  public static StillpointClassifier load(String path) {
    return read().load(path);
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public StillpointClassifier copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  @Override
  public StillpointClassifier setThresholds(double[] value) {
    clear(threshold());
    return with(thresholds(), value);
  }

  @Override
  public double getThreshold() {
    return isSet(threshold()) || isSet(thresholds())
        ? ClassifierParams.super.getThreshold()
        : defaultThreshold();
  }

  /** Keeps what explainParams and a saved stage say in step with the loss. */
  @Override
  public void onParamChange(Param<?> param) {
    if (param.equals(loss())) {
      setDefault(threshold(), defaultThreshold());
    }
  }

  private double defaultThreshold() {
    try {
      return Thresholds.byDefault(isSet(loss()) ? Losses.parse(getLoss()) : Losses.LOGISTIC);
    } catch (InputException refusedByFit) {
      return Thresholds.byDefault(Losses.LOGISTIC);
    }
  }

  @Override
  public double[] getThresholds() {
    return Thresholds.perClass(this);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    Loss loss = chosenLoss();
    if (loss != null && !loss.isProbabilistic() && !getProbabilityCol().isEmpty()) {
      return copy(ParamMap.empty()).setProbabilityCol("").transformSchema(schema);
    }
    return super.transformSchema(schema);
  }

  @Override
  public StillpointClassificationModel train(Dataset<?> rows) {
    return ParamNames.inRefusals(() -> fitted(rows));
  }

  private StillpointClassificationModel fitted(Dataset<?> rows) {
    Fitting fitting = new Fitting(this);
    FrameColumns columns =
        new FrameColumns(
            getFeaturesCol(), getLabelCol(), Fitting.weightColumn(this), declaredClasses(rows));
    Loss chosen = chosenLoss();
    try (TrainingData data = fitting.load(rows, columns, chosen)) {
      Labels labels = data.training().labels();
      Loss implied = labels.kind() == Labels.Kind.BINARY ? Losses.LOGISTIC : Losses.SOFTMAX;
      Loss loss = chosen == null ? implied : chosen;
      Thresholds.check(this, loss, labels.classes().size());
      Fitting.Fitted fitted = fitting.run(data, loss, 1, 1);
      StillpointClassificationModel model = new StillpointClassificationModel(uid, fitted.model());
      return copyValues(model, ParamMap.empty()).withDefaultThreshold().withSummary(fitted, rows);
    }
  }

  /** The loss that the parameters name, or null if the labels are to choose. */
  private @Nullable Loss chosenLoss() {
    Loss byFamily =
        switch (getFamily().toLowerCase(Locale.ROOT)) {
          case "auto" -> null;
          case "binomial" -> Losses.LOGISTIC;
          case "multinomial" -> Losses.SOFTMAX;
          default ->
              throw new IllegalArgumentException(
                  "family is auto, binomial or multinomial, not " + getFamily() + ".");
        };
    if (!isSet(loss())) {
      return byFamily;
    }
    Loss loss = Losses.parse(getLoss());
    if (loss.isRegression()) {
      throw new IllegalArgumentException("The loss " + loss + " needs StillpointRegressor.");
    }
    if (byFamily != null && byFamily.isBinary() != loss.isBinary()) {
      throw new IllegalArgumentException(
          "The loss " + loss + " does not go with the family " + getFamily() + ".");
    }
    return loss;
  }

  /** The class count that StringIndexer leaves on the label column, or 0. */
  private int declaredClasses(Dataset<?> rows) {
    Attribute label = Attribute.fromStructField(rows.select(getLabelCol()).schema().fields()[0]);
    return label instanceof NominalAttribute nominal && nominal.getNumValues().isDefined()
        ? (int) nominal.getNumValues().get()
        : 0;
  }
}
