package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.BinaryOutputs;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.Reasons;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Offsets;
import dev.stillpoint.model.Prediction;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A {@link Model} in terms of MLlib's vectors and matrices. */
final class VectorModel implements Serializable {
  private static final long serialVersionUID = 1L;

  final Model model;
  private transient @Nullable Scorer scorer;

  VectorModel(Model model) {
    this.model = model;
  }

  /** Executors only score. */
  private Object writeReplace() {
    FeatureMapping mapping = model.mapping();
    return new VectorModel(
        new Model(
            model.architecture(),
            model.parameters(),
            mapping.vectorNames().isEmpty() ? mapping : FeatureMapping.vector(mapping.size()),
            model.labels(),
            model.provenance(),
            model.offsets(),
            null));
  }

  /** A model of no features. */
  static Model empty(Loss loss) {
    var shape = new Architecture(loss, 0, 1, List.of(), Activation.IDENTITY, false);
    Labels labels =
        loss.isRegression()
            ? Labels.numeric()
            : new Labels(Labels.Kind.BINARY, null, List.of("0", "1"));
    return new Model(shape, new double[0], FeatureMapping.vector(0), labels, Map.of());
  }

  /** Whether a stage has yet to make its vectors from this schema's columns, or to check them. */
  boolean needsVectors(StillpointParams<?> stage, StructType schema) {
    return !stage.getFeaturesCol().equals(FeatureVectors.COLUMN)
        && (model.mapping().kind() == FeatureMapping.Kind.TABLE
            || FeatureVectors.isArray(schema, stage.getFeaturesCol())
            || StageOptions.guards(stage).strict());
  }

  /** The rows that a stage lets through, with their vectors in {@link FeatureVectors#COLUMN}. */
  Dataset<Row> withVectors(StillpointParams<?> stage, Dataset<?> rows) {
    return FeatureVectors.add(
        rows, model.mapping(), stage.getFeaturesCol(), StageOptions.guards(stage));
  }

  /** The rows with their labels and weights as the fit read them. */
  LabelledRows labelled(StillpointParams<?> stage, Dataset<?> rows) {
    return LabelledRows.of(rows, model, stage.getLabelCol(), StageOptions.weightColumn(stage));
  }

  Prediction score(Vector features) {
    return scorer().score(row(features), 0);
  }

  /** The columns that a stage adds to the output. */
  static Offsets offsetsOf(StillpointParams<?> stage) {
    return new Offsets(
        StageOptions.column(stage, stage.offsetCol()),
        stage instanceof GeneralizedParams<?> glm
            ? StageOptions.column(glm, glm.exposureCol())
            : null);
  }

  /**
   * The rows with their one output, offsets included, in {@link BinaryOutputs#MARGIN}. The stage's
   * featuresCol holds their vectors.
   */
  Dataset<Row> withMargins(StillpointParams<?> stage, Dataset<Row> rows) {
    Offsets offsets = offsetsOf(stage);
    boolean skips = StageOptions.guards(stage).skips();
    List<String> names = offsets.names();
    UDF1<Row, @Nullable Double> sum =
        row -> {
          try {
            return offsets.sum(name -> row.get(names.indexOf(name)));
          } catch (InputException e) {
            if (skips) {
              return null;
            }
            throw e;
          }
        };
    Column[] cells =
        names.stream()
            .map(name -> SqlColumn.find(rows.schema(), name).in(rows))
            .toArray(Column[]::new);
    Column offset =
        names.isEmpty()
            ? functions.lit(0.0)
            : functions.udf(sum, DataTypes.DoubleType).apply(functions.struct(cells));
    UDF2<@Nullable Vector, Double, Double> margin =
        (features, added) -> {
          if (features == null) {
            throw new IllegalArgumentException("A feature vector is null. Filter such rows out.");
          }
          return scorer().score(row(features), 0, added).outputs()[0];
        };
    return (skips ? rows.filter(offset.isNotNull()) : rows)
        .withColumn(
            BinaryOutputs.MARGIN,
            functions
                .udf(margin, DataTypes.DoubleType)
                .apply(functions.col(stage.getFeaturesCol()), offset));
  }

  /** The schema with a stage's column of reasons, if it has one. */
  static StructType withReasons(StillpointParams<?> stage, StructType schema) {
    String name = StageOptions.column(stage, stage.reasonsCol());
    if (name != null && stage.isSet(stage.hidden()) && stage.getHidden().length > 0) {
      throw new InputException(
          "reasonsCol needs a linear model: a network's output is no sum over its columns.");
    }
    return name == null ? schema : FeatureVectors.append(schema, name, Reasons.TYPE);
  }

  /**
   * The same for rows, whose vectors are in the stage's featuresCol.
   *
   * @param predicted the number of the class to explain under softmax
   */
  Dataset<Row> withReasons(StillpointParams<?> stage, Dataset<Row> rows, Column predicted) {
    String name = StageOptions.column(stage, stage.reasonsCol());
    if (name == null) {
      return rows;
    }
    withReasons(stage, rows.schema());
    Column vectors = functions.col(stage.getFeaturesCol());
    return rows.withColumn(
        name,
        Reasons.of(
            rows, model, vectors, predicted, stage.getNumReasons(), StageOptions.guards(stage)));
  }

  /** MLlib's models add nothing to their output. */
  void refuseOffsets() {
    if (!model.offsets().isNone()) {
      throw new IllegalStateException("MLlib's model would leave out the offset.");
    }
  }

  private Rows row(Vector features) {
    if (features.size() != model.architecture().features()) {
      throw new IllegalArgumentException(
          "The model has %s features, but a row has %s."
              .formatted(model.architecture().features(), features.size()));
    }
    return features instanceof SparseVector sparse
        ? new SparseRows(new int[] {0, sparse.indices().length}, sparse.indices(), sparse.values())
        : new DenseRows(1, features.size(), features.toArray());
  }

  /** Threads may each make one: a scorer is immutable. */
  private Scorer scorer() {
    Scorer ready = scorer;
    if (ready == null) {
      ready = model.scorer();
      scorer = ready;
    }
    return ready;
  }

  /** Gives one of MLlib's models the stage's settings of the parameters that they share. */
  static <M extends Params> M withParamsOf(StillpointParams<?> stage, M target) {
    for (Param<?> param : stage.params()) {
      // MLlib's regression has a loss too, with other values.
      if (stage.isSet(param) && target.hasParam(param.name()) && !param.equals(stage.loss())) {
        target.set(param.name(), stage.getOrDefault(param));
      }
    }
    return target;
  }
}
