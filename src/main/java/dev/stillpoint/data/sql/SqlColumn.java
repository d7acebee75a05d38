package dev.stillpoint.data.sql;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.table.InputColumn;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.features.Cells;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.mllib.linalg.VectorUDT;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.OptionConverters;

/**
 * A column under one of Spark's schemas. A struct is not one, but its fields are.
 *
 * @param path the names from the schema's root down to the column
 */
public record SqlColumn(List<String> path, StructField field) {
  public static List<SqlColumn> of(StructType schema) {
    List<SqlColumn> columns = new ArrayList<>();
    addFields(schema, List.of(), columns);
    return columns;
  }

  /** The column of a name, in any letter case if none has it exactly. */
  public static SqlColumn find(StructType schema, String name) {
    List<SqlColumn> all = of(schema);
    List<String> names = all.stream().map(SqlColumn::name).toList();
    int found = Cells.find(names, name);
    if (found < 0) {
      throw new InputException(
          "The DataFrame has no column %s. Its columns are %s."
              .formatted(Cells.quote(name), Phrases.list(names)));
    }
    return all.get(found);
  }

  private static void addFields(StructType struct, List<String> above, List<SqlColumn> columns) {
    for (StructField field : struct.fields()) {
      List<String> path = Stream.concat(above.stream(), Stream.of(field.name())).toList();
      if (field.dataType() instanceof StructType inner) {
        addFields(inner, path, columns);
      } else {
        columns.add(new SqlColumn(path, field));
      }
    }
  }

  public String name() {
    return String.join(".", path);
  }

  /** The expression that selects it. */
  public Column in(Dataset<Row> frame) {
    return frame.col(quoted(path));
  }

  /** The frame with other values in this column. */
  public Dataset<Row> replacedIn(Dataset<Row> frame, Column values) {
    List<String> below = path.subList(1, path.size());
    Column top = frame.col(quoted(path.subList(0, 1)));
    return frame.withColumn(
        path.get(0), below.isEmpty() ? values : top.withField(quoted(below), values));
  }

  private static String quoted(List<String> names) {
    return names.stream()
        .map(name -> "`" + name.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  static boolean isVector(DataType type) {
    return type.equals(SQLDataTypes.VectorType()) || type instanceof VectorUDT;
  }

  /** Booleans are 0 and 1 in an array. */
  static boolean holdsNumbers(ArrayType array) {
    return array.elementType() instanceof NumericType || array.elementType() instanceof BooleanType;
  }

  /** The column as a table describes it. */
  InputColumn describe() {
    DataType type = field.dataType();
    DataType value = type instanceof ArrayType array ? array.elementType() : type;
    Shape shape = isVector(type) ? Shape.VECTOR : Shape.CELL;
    if (type instanceof ArrayType array) {
      shape = holdsNumbers(array) ? Shape.NUMBERS : Shape.TEXTS;
    }
    boolean typed =
        value instanceof NumericType || value.typeName().matches("boolean|date|timestamp(_ntz)?");
    boolean text = value instanceof StringType || value.typeName().matches("binary|void");
    String sqlType = typed && shape == Shape.CELL ? type.sql() : InputColumn.TEXT;
    String unreadable = typed || text || shape == Shape.VECTOR ? null : type.simpleString();
    return new InputColumn(path, shape, sqlType, positionNames(), unreadable);
  }

  /** The names that MLlib's metadata gives a vector's positions; none unless all have one. */
  public List<String> positionNames() {
    if (!field.dataType().equals(SQLDataTypes.VectorType())) {
      return List.of();
    }
    Attribute[] all =
        OptionConverters.toJava(AttributeGroup.fromStructField(field).attributes())
            .orElse(new Attribute[0]);
    List<String> names =
        Arrays.stream(all).flatMap(each -> OptionConverters.toJava(each.name()).stream()).toList();
    return names.size() == all.length ? names : List.of();
  }
}
