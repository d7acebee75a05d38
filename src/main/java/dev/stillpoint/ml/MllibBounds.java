package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.sql.FrameSource;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.run.options.Bound;
import dev.stillpoint.run.options.TrainOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * MLlib's four parameters of bounds. A solver's intercepts are free, so bounded ones are fitted as
 * the weights of one more feature. That is a constant so large that the penalty hardly sees its
 * weights.
 */
record MllibBounds(ClassifierParams<?> stage) {
  private static final double CONSTANT = 1024;

  boolean areSet() {
    return Stream.of(
            stage.lowerBoundsOnCoefficients(),
            stage.upperBoundsOnCoefficients(),
            stage.lowerBoundsOnIntercepts(),
            stage.upperBoundsOnIntercepts())
        .anyMatch(stage::isSet);
  }

  /** Infinite limits hold nothing. */
  boolean holdIntercepts() {
    return Stream.of(stage.lowerBoundsOnIntercepts(), stage.upperBoundsOnIntercepts())
        .filter(stage::isSet)
        .flatMapToDouble(side -> Arrays.stream(stage.getOrDefault(side).toArray()))
        .anyMatch(Double::isFinite);
  }

  /** The rows to fit. */
  Dataset<?> rows(Dataset<?> given) {
    if (areSet() && stage.readsColumns(given.schema())) {
      throw new InputException(
          "MLlib's bounds go by position in a vector. With named columns, set "
              + Setting.BOUND
              + ".");
    } else if (!holdIntercepts()) {
      return given;
    } else if (!stage.getFitIntercept()) {
      throw new InputException("Bounds on intercepts need fitIntercept.");
    }
    // These would take the constant for a feature like any other.
    for (Param<?> other :
        List.of(
            stage.standardErrors(),
            stage.bounds(),
            stage.project(),
            stage.prior(),
            stage.checkpointDir())) {
      if (stage.isSet(other)) {
        throw new InputException("Bounds on intercepts do not go with " + other.name() + ".");
      }
    }
    String features = stage.getFeaturesCol();
    Dataset<?> vectors =
        FeatureVectors.isArray(given.schema(), features)
            ? FeatureVectors.add(given, features)
                .withColumn(features, functions.col(FeatureVectors.COLUMN))
            : given;
    UDF1<@Nullable Vector, @Nullable Vector> append =
        vector -> vector == null ? null : withConstant(vector.toSparse());
    return vectors.withColumn(
        features, functions.udf(append, SQLDataTypes.VectorType()).apply(vectors.col(features)));
  }

  private static Vector withConstant(SparseVector vector) {
    return Vectors.sparse(
        vector.size() + 1,
        ArrayUtils.add(vector.indices(), vector.size()),
        ArrayUtils.add(vector.values(), CONSTANT));
  }

  /** The options with these bounds, for the {@link #rows} as loaded. */
  TrainOptions addTo(TrainOptions options, PackedDataset data) {
    if (!areSet()) {
      return options;
    }
    int k = data.labels().outputs();
    int features = data.features() - (holdIntercepts() ? 1 : 0);
    double[] lows =
        side(
            stage.lowerBoundsOnCoefficients(),
            stage.lowerBoundsOnIntercepts(),
            k,
            features,
            Double.NEGATIVE_INFINITY);
    double[] highs =
        side(
            stage.upperBoundsOnCoefficients(),
            stage.upperBoundsOnIntercepts(),
            k,
            features,
            Double.POSITIVE_INFINITY);
    List<Bound> bounds = new ArrayList<>(options.objective().bound());
    for (int j = 0; j < lows.length; j++) {
      if (Double.isFinite(lows[j]) || Double.isFinite(highs[j])) {
        bounds.add(new Bound(j / k + (k == 1 ? "" : "@" + j % k), lows[j], highs[j]));
      }
    }
    return options
        .with(Setting.BOUND, bounds)
        .with(Setting.NO_INTERCEPT, options.objective().noIntercept() || holdIntercepts());
  }

  /** Laid out as the parameters. */
  private double[] side(
      Param<Matrix> coefficients, Param<Vector> intercepts, int k, int features, double open) {
    double[] limits = new double[(features + 1) * k];
    Arrays.fill(limits, open);
    if (stage.isSet(coefficients)) {
      Matrix given = stage.getOrDefault(coefficients);
      if (given.numRows() != k || given.numCols() != features) {
        throw new InputException(
            "%s must be %d by %d, not %d by %d."
                .formatted(coefficients.name(), k, features, given.numRows(), given.numCols()));
      }
      System.arraycopy(given.toArray(), 0, limits, 0, features * k);
    }
    if (stage.isSet(intercepts)) {
      Vector given = stage.getOrDefault(intercepts);
      if (given.size() != k) {
        throw new InputException(
            "%s must have the size %d, not %d.".formatted(intercepts.name(), k, given.size()));
      }
      for (int c = 0; c < k; c++) {
        limits[features * k + c] = given.apply(c) / CONSTANT;
      }
    }
    return limits;
  }

  /** The model of the rows as given, from that of the {@link #rows}. */
  Model restore(Model fitted, Dataset<?> given) {
    if (!holdIntercepts()) {
      return fitted;
    }
    Architecture wide = fitted.architecture();
    Architecture shape =
        Architecture.linear(wide.loss(), wide.features() - 1, wide.outputs(), true);
    double[] parameters = fitted.parameters().clone();
    for (int j = shape.weights(); j < parameters.length; j++) {
      parameters[j] *= CONSTANT;
    }
    TrainingMoments moments = Objects.requireNonNull(fitted.moments());
    return new Model(
            shape,
            parameters,
            FeatureMapping.vector(
                shape.features(), FrameSource.names(given, stage.getFeaturesCol())),
            fitted.labels(),
            fitted.provenance())
        .with(
            new TrainingMoments(
                Arrays.copyOf(moments.means(), shape.features()),
                Arrays.copyOf(moments.curvatures(), shape.weights()),
                moments.ridge()));
  }
}
