package dev.stillpoint.ml;

import dev.stillpoint.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Small seeded DataFrames: few rows, so that n and n - 1 in a variance give different optima. */
final class Frames {
  private static final StructType SCHEMA =
      new StructType()
          .add("features", SQLDataTypes.VectorType())
          .add("label", DataTypes.DoubleType)
          .add("weight", DataTypes.DoubleType);

  private Frames() {}

  /**
   * Features of unlike scales and means, one sparse, one constant and one always zero.
   *
   * @param classes 0 for a numeric label
   */
  static Dataset<Row> of(int classes) {
    Random random = new Random(classes);
    // MLlib's normal equations find the variance of a constant to be 0 only if nothing rounds.
    double constant = classes == 0 ? 2 : 1.7;
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < 120; i++) {
      double[] z = {random.nextGaussian(), random.nextGaussian(), random.nextGaussian()};
      double rare = random.nextInt(4) == 0 ? 1 : 0;
      double[] x = {z[0], 3 * z[1] + 2, 0.4 * z[2], rare, constant, 0, random.nextGaussian()};
      double signal = z[0] - 0.7 * z[1] + 0.5 * z[2] + rare + random.nextGaussian();
      double label =
          classes == 0
              ? 5 * signal + 3
              : Math.max(0, Math.min(classes - 1, Math.floor(0.7 * signal + classes / 2.0)));
      double weight = i % 17 == 0 ? 0 : 0.1 + 3 * random.nextDouble();
      rows.add(
          RowFactory.create(
              i % 2 == 0 ? Vectors.dense(x) : Vectors.dense(x).toSparse(), label, weight));
    }
    return TestSpark.session().createDataFrame(TestSpark.context().parallelize(rows, 1), SCHEMA);
  }
}
