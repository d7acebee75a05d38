package dev.stillpoint.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.features.RowEncoder;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.sql.SqlBatches;
import dev.stillpoint.input.sql.SqlColumn;
import dev.stillpoint.linalg.SparseRows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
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

  /** Whether the features have yet to be made from this schema's columns. */
  public static boolean areNeeded(FeatureMapping mapping, StructType schema, String featuresCol) {
    return !featuresCol.equals(COLUMN)
        && (mapping.kind() == FeatureMapping.Kind.TABLE || isArray(schema, featuresCol));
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

  /** The rows with {@link #COLUMN}, made as in training. */
  public static Dataset<Row> add(Dataset<?> rows, FeatureMapping mapping, String featuresCol) {
    if (mapping.kind() != FeatureMapping.Kind.TABLE) {
      return add(rows, featuresCol);
    }
    List<SqlColumn> used =
        mapping.columns().stream().map(column -> find(rows.schema(), column.name())).toList();
    Dataset<Row> frame = rows.toDF();
    Column[] cells =
        IntStream.range(0, used.size())
            .mapToObj(c -> used.get(c).in(frame).as("cell" + c))
            .toArray(Column[]::new);
    DataType[] types = used.stream().map(one -> one.field().dataType()).toArray(DataType[]::new);
    return frame.withColumn(
        COLUMN,
        functions
            .udf(new Encoding(mapping, types), SQLDataTypes.VectorType())
            .apply(functions.struct(cells)));
  }

  /** The rows with a column as doubles, as MLlib's metrics need it. */
  public static Dataset<Row> withNumbers(Dataset<?> rows, String name) {
    Dataset<Row> frame = rows.toDF();
    return frame.withColumn(name, find(rows.schema(), name).in(frame).cast(DataTypes.DoubleType));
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
    List<SqlColumn> all = SqlColumn.of(schema);
    List<String> names = all.stream().map(SqlColumn::name).toList();
    int found = Cells.find(names, name);
    if (found < 0) {
      throw new InputException(
          "The DataFrame has no column %s. Its columns are %s."
              .formatted(Cells.quote(name), Phrases.list(names)));
    }
    return all.get(found);
  }

  private static final class Encoding implements UDF1<Row, Vector> {
    private static final long serialVersionUID = 1L;

    private final FeatureMapping mapping;
    private final DataType[] types;
    private transient @Nullable Ready ready;

    private record Ready(RowEncoder encoder, List<UnaryOperator<Object>> cells) {}

    Encoding(FeatureMapping mapping, DataType[] types) {
      this.mapping = mapping;
      this.types = types;
    }

    @Override
    public Vector call(Row row) {
      if (ready == null) {
        ready =
            new Ready(
                new RowEncoder(mapping), Arrays.stream(types).map(SqlBatches::cellsOf).toList());
      }
      Map<String, @Nullable Object> cells = new HashMap<>();
      for (int c = 0; c < types.length; c++) {
        Object cell = row.isNullAt(c) ? null : ready.cells.get(c).apply(row.get(c));
        cells.put(mapping.columns().get(c).name(), cell);
      }
      SparseRows encoded = ready.encoder.encode(cells);
      int[] indices = new int[(int) encoded.entries()];
      double[] values = new double[indices.length];
      int[] next = {0};
      encoded.forEach(
          0,
          (feature, value) -> {
            indices[next[0]] = feature;
            values[next[0]++] = value;
          });
      return Vectors.sparse(mapping.size(), indices, values);
    }
  }
}
