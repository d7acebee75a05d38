package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.model.Explainer;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.HashedShares;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The column of each row's largest contributions, as {@code predict} explains them. */
public final class Reasons implements Serializable {
  public static final DataType TYPE =
      DataTypes.createArrayType(
          new StructType()
              .add("column", DataTypes.StringType, false)
              .add("contribution", DataTypes.DoubleType, false),
          false);

  private static final long serialVersionUID = 1L;

  private final Shared<Model> model;
  private final int size;
  private final int count;
  private transient @Nullable Explainer explainer;

  private Reasons(Shared<Model> model, int count) {
    this.model = model;
    size = model.value().mapping().size();
    this.count = count;
  }

  /**
   * Of a frame that has the model's vectors, and still the columns that they were made from.
   *
   * @param predicted the number of the class to explain under softmax
   */
  public static Column of(
      Dataset<Row> frame, Model model, Column vectors, Column predicted, int count, Guards guards) {
    HashedShares hashed = ParamNames.inRefusals(() -> new Explainer(model)).shares();
    Reasons reasons = new Reasons(Shared.of(frame.sparkSession().sparkContext(), model), count);
    UDF3<@Nullable Vector, @Nullable Vector, Double, List<Row>> explain = reasons::explain;
    Column shares =
        hashed == null ? functions.lit(null) : TableVectors.sharesOf(frame, hashed, guards);
    return functions.udf(explain, TYPE).apply(vectors, shares, predicted);
  }

  /** Threads may each make an explainer. */
  private List<Row> explain(@Nullable Vector features, @Nullable Vector shares, Double predicted) {
    Explainer ready = explainer;
    if (ready == null) {
      ready = new Explainer(model.value());
      explainer = ready;
    }
    if (features == null || features.size() != size) {
      throw new InputException("A row's features are no vector of size %d.".formatted(size));
    }
    SparseVector sparse = features.toSparse();
    var row = new SparseRows(new int[] {0, sparse.numActives()}, sparse.indices(), sparse.values());
    double[] ofHashed = shares == null ? new double[0] : shares.toArray();
    return ready.reasons(row, 0, ofHashed, predicted.intValue(), count).stream()
        .map(reason -> RowFactory.create(reason.name(), reason.contribution()))
        .toList();
  }
}
