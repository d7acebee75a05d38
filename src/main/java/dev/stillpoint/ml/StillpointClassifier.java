package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FrameProblem;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.run.options.TrainOptions;
import java.util.List;
import java.util.Locale;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Takes the place of MLlib's {@code LogisticRegression}, and has the same optimum. */
public final class StillpointClassifier extends BaseClassifier<StillpointClassifier>
    implements FrameEstimator<StillpointClassifier> {
  private static final long serialVersionUID = 1L;

  /** The limit of MLlib's {@code Classifier} on the classes that it infers from numbers. */
  private static final int MOST_IMPLIED_CLASSES = 100;

  public StillpointClassifier() {
    this(Identifiable.randomUID("stillpointClassifier"));
  }

  public StillpointClassifier(String uid) {
    super(Uids.announce(uid));
  }

  public static MLReader<StillpointClassifier> read() {
    return StageFiles.reader(StillpointClassifier.class, StillpointClassifier::new);
  }

  public static StillpointClassifier load(String path) {
    return read().load(path);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    if (FeatureVectors.isArray(schema, getFeaturesCol()) && !readsColumns(schema)) {
      return FeatureVectors.around(
          schema, copy(ParamMap.empty()).setFeaturesCol(FeatureVectors.COLUMN)::transformSchema);
    }
    Loss loss = chosenLoss();
    if (loss != null && !loss.isProbabilistic() && !getProbabilityCol().isEmpty()) {
      return copy(ParamMap.empty()).setProbabilityCol("").transformSchema(schema);
    }
    if (!readsColumns(schema)) {
      return VectorModel.withReasons(this, super.transformSchema(schema));
    }
    DataType label = FeatureVectors.find(schema, getLabelCol()).field().dataType();
    StructType made =
        FeatureVectors.append(schema, getRawPredictionCol(), SQLDataTypes.VectorType());
    made = FeatureVectors.append(made, getProbabilityCol(), SQLDataTypes.VectorType());
    boolean numbers = label instanceof NumericType || ClassColumns.areIndexed(this);
    DataType predicted = numbers ? DataTypes.DoubleType : DataTypes.StringType;
    return VectorModel.withReasons(
        this, FeatureVectors.append(made, getPredictionCol(), predicted));
  }

  @Override
  public StillpointClassificationModel train(Dataset<?> rows) {
    return modelOf(Fitting.fit(this, rows), rows);
  }

  /** Maps that differ only in the penalty share one cached copy of the rows, and a path. */
  @Override
  public Seq<StillpointClassificationModel> fit(Dataset<?> rows, Seq<ParamMap> maps) {
    return PathFitting.fitEach(
        CollectionConverters.asJava(maps).stream().map(this::copy).toList(),
        rows,
        (stage, fitted) -> stage.modelOf(fitted, rows));
  }

  StillpointClassificationModel modelOf(FrameRun.Fitted fitted, Dataset<?> rows) {
    StillpointClassificationModel model =
        new StillpointClassificationModel(
            uid(), new MllibBounds(this).restore(fitted.model(), rows));
    copyValues(model, ParamMap.empty()).withDefaultThreshold();
    return Fitting.completed(model, fitted.record(), rows);
  }

  @Override
  public FrameProblem problem(Dataset<?> rows, TrainOptions given) {
    Loss chosen = chosenLoss();
    TrainOptions options =
        StageOptions.withObjective(this, given, chosen == null ? Losses.LOGISTIC : chosen, 1, 1);
    int declared = readsColumns(rows.schema()) ? 0 : declaredClasses(rows);
    return FrameProblem.of(
        Fitting.load(this, new MllibBounds(this).rows(rows), options, chosen, declared),
        data -> {
          Labels labels = data.training().labels();
          Loss implied = labels.kind() == Labels.Kind.BINARY ? Losses.LOGISTIC : Losses.SOFTMAX;
          Loss loss = chosen == null ? implied : chosen;
          if (chosen == null && options.data().label() != null) {
            refuseQuantity(labels.classes());
          }
          ClassifierParams.checkThresholds(this, loss, labels.classes().size());
          return new MllibBounds(this).addTo(options.with(Setting.LOSS, loss), data.training());
        });
  }

  /** Many numbers, or fractions, are classes only if the user says so. */
  private void refuseQuantity(List<String> classes) {
    boolean quantity =
        classes.size() > 2
            && classes.stream().allMatch(Notation::isAnyAmount)
            && (classes.size() > MOST_IMPLIED_CLASSES
                || classes.stream().anyMatch(label -> Cells.number(label) % 1 != 0));
    if (quantity) {
      throw new InputException(
          "The label %s holds %d different numbers, such as %s. Use StillpointRegressor to predict a number, or if they are classes, set family=\"multinomial\"."
              .formatted(
                  Cells.quote(getLabelCol()), classes.size(), Phrases.list(classes.subList(0, 3))));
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
                  "family is \"auto\", \"binomial\" or \"multinomial\", not \"%s\". Counts and amounts need StillpointGeneralizedRegressor."
                      .formatted(getFamily()));
        };
    if (!isSet(loss())) {
      return byFamily;
    }
    Loss loss = StageOptions.loss(this);
    if (loss.isRegression()) {
      throw StageOptions.ofAnotherStage(loss);
    }
    if (byFamily != null && byFamily.isBinary() != loss.isBinary()) {
      throw new IllegalArgumentException(
          "loss=\"%s\" does not go with family=\"%s\".".formatted(loss, getFamily()));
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
