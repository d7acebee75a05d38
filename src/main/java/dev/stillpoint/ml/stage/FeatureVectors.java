package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.util.SchemaUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/** Makes the column of MLlib vectors that a model scores, out of an array or of named columns. */
public final class FeatureVectors {
  /** The column that holds them while a model needs them. */
  public static final String COLUMN = "_stillpoint_features";

  private FeatureVectors() {}

  /** Whether a column holds arrays of numbers. */
  public static boolean isArray(StructType schema, String column) {
    return schema.getFieldIndex(column).isDefined()
        && schema.apply(column).dataType() instanceof ArrayType array
        && array.elementType() instanceof NumericType;
  }

  /** What a stage makes of a schema once that has {@link #COLUMN}, without that column. */
  public static StructType around(StructType schema, UnaryOperator<StructType> stage) {
    return without(stage.apply(schema.add(COLUMN, SQLDataTypes.VectorType())), COLUMN);
  }

  public static StructType without(StructType schema, String column) {
    return new StructType(
        Arrays.stream(schema.fields())
            .filter(field -> !field.name().equals(column))
            .toArray(StructField[]::new));
  }

  /** The schema with an output column, unless its name is empty. */
  public static StructType append(StructType schema, String column, DataType type) {
    return column.isEmpty() ? schema : SchemaUtils.appendColumn(schema, column, type, false);
  }

  /** The rows with {@link #COLUMN}, made from a column of arrays. */
  public static Dataset<Row> add(Dataset<?> rows, String arrays) {
    Column numbers = rows.col(arrays).cast("array<double>");
    return rows.withColumn(COLUMN, org.apache.spark.ml.functions.array_to_vector(numbers));
  }

  /** The rows that the guards let through, with {@link #COLUMN}, made as in training. */
  public static Dataset<Row> add(
      Dataset<?> rows, FeatureMapping mapping, String featuresCol, Guards guards) {
    Dataset<Row> frame = rows.toDF();
    if (mapping.kind() == FeatureMapping.Kind.TABLE) {
      frame = frame.withColumn(COLUMN, TableVectors.of(frame, mapping, guards));
      return guards.skips() ? frame.filter(frame.col(COLUMN).isNotNull()) : frame;
    }
    Column given = frame.col(featuresCol);
    boolean arrays = isArray(frame.schema(), featuresCol);
    if (guards.strict()) {
      frame =
          frame.filter(valid(arrays ? given.cast("array<double>") : given, mapping.size(), guards));
    }
    return arrays ? add(frame, featuresCol) : frame.withColumn(COLUMN, given);
  }

  private static Column valid(Column vectors, int size, Guards guards) {
    UDF1<@Nullable Object, Boolean> valid =
        cell -> {
          boolean fits =
              cell instanceof Vector vector
                  ? vector.size() == size
                      && Arrays.stream(vector.toSparse().values()).allMatch(Double::isFinite)
                  : cell instanceof Seq<?> items
                      && items.size() == size
                      && items.forall(
                          item -> item instanceof Double value && Double.isFinite(value));
          if (!fits && !guards.skips()) {
            throw new InputException(
                "A row's features are not %d finite numbers. To drop such rows, set handleInvalid to skip."
                    .formatted(size));
          }
          return fits;
        };
    return functions.udf(valid, DataTypes.BooleanType).apply(vectors);
  }

  /** The column of vectors that is among some, if any are named, and not among others. */
  public static String loneVector(StructType schema, List<String> only, List<String> never) {
    return SqlColumn.of(schema).stream()
        .filter(column -> column.field().dataType().equals(SQLDataTypes.VectorType()))
        .map(SqlColumn::name)
        .filter(name -> (only.isEmpty() || isAmong(name, only)) && !isAmong(name, never))
        .findFirst()
        .orElseThrow();
  }

  /** A struct's name stands for its fields. */
  private static boolean isAmong(String column, List<String> names) {
    return names.stream()
        .anyMatch(name -> StringUtils.startsWithIgnoreCase(column + ".", name + "."));
  }

  /** The column of a name, in any letter case if none has it exactly. */
  public static SqlColumn find(StructType schema, String name) {
    return SqlColumn.find(schema, name);
  }
}
