package dev.stillpoint.ml.stage;

import dev.stillpoint.model.Prediction;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The output columns of a model of two classes, each made from one number. MLlib's base class makes
 * each from the vector before it, and so unpacks two more vectors for every row.
 *
 * @param raw the name of the column of margins; like the others, empty for none
 * @param threshold the margin above which the prediction is 1
 */
public record BinaryOutputs(String raw, String probability, String prediction, double threshold) {
  /** The column that holds each row's one number while a model needs it. */
  public static final String MARGIN = "_stillpoint_margin";

  /**
   * Puts the columns in place of {@link #MARGIN}, with the metadata that they have in the schema.
   */
  public Dataset<Row> addTo(Dataset<Row> rows, StructType schema) {
    Column margin = functions.col(MARGIN);
    UDF1<Double, Vector> both = z -> Vectors.dense(new double[] {-z, z});
    UDF1<Double, Vector> chances = z -> Vectors.dense(Prediction.probabilities(new double[] {z}));
    Dataset<Row> scored = add(rows, raw, vectors(both, margin), schema);
    scored = add(scored, probability, vectors(chances, margin), schema);
    // SQL takes NaN for the greatest number.
    Column positive = margin.gt(threshold).and(functions.not(margin.isNaN()));
    return add(scored, prediction, positive.cast(DataTypes.DoubleType), schema).drop(MARGIN);
  }

  private static Column vectors(UDF1<Double, Vector> function, Column margin) {
    return functions.udf(function, SQLDataTypes.VectorType()).apply(margin);
  }

  private static Dataset<Row> add(Dataset<Row> rows, String name, Column value, StructType schema) {
    return name.isEmpty()
        ? rows
        : rows.withColumn(name, value.as(name, schema.apply(name).metadata()));
  }
}
