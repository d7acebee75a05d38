package dev.stillpoint.data.sql;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.data.cells.BatchReader;
import dev.stillpoint.data.cells.CellCoder;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.model.features.Cells;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** Takes the cells out of Spark's rows as it stores them, which spares an object for each. */
public final class SqlBatches extends BatchReader {
  private final Iterator<InternalRow> rows;
  private final DataType[] types;
  private final Getter[] getters;
  private final Function<InternalRow, RowPosition> places;
  private final Absent absent;
  private RowPosition position = new RowPosition(0, 0);

  /** Reads a field, or an array's element, that is not null. */
  private interface Getter {
    Object get(SpecializedGetters row, int field);
  }

  /** Gives the cell that stands in for a null. */
  interface Absent extends Serializable {
    @Nullable String cell(int file, int field);
  }

  /** Takes the types of the rows' first fields, and is asked for each row's place in turn. */
  SqlBatches(
      Iterator<InternalRow> rows,
      DataType[] types,
      Function<InternalRow, RowPosition> places,
      Absent absent) {
    super(types.length);
    this.rows = rows;
    this.types = types;
    this.places = places;
    this.absent = absent;
    getters = Arrays.stream(types).map(SqlBatches::getter).toArray(Getter[]::new);
  }

  private static Getter getter(DataType type) {
    return type instanceof ArrayType array ? array(array) : of(type);
  }

  /** Makes the same cells of the values that a {@code Row} holds, none of them null. */
  public static UnaryOperator<Object> cellsOf(DataType type) {
    if (type instanceof StringType || type instanceof DoubleType || type instanceof LongType) {
      return value -> value;
    } else if (type instanceof IntegerType) {
      return value -> ((Integer) value).longValue();
    }
    Getter getter = getter(type);
    Function1<Object, Object> stored = CatalystTypeConverters.createToCatalystConverter(type);
    return value -> getter.get(new GenericInternalRow(new Object[] {stored.apply(value)}), 0);
  }

  private static Getter of(DataType type) {
    if (type instanceof UserDefinedType<?> vector) {
      DataType stored = vector.sqlType();
      return (row, i) -> {
        Object read = vector.deserialize(row.get(i, stored));
        return read instanceof org.apache.spark.mllib.linalg.Vector old ? old.asML() : read;
      };
    } else if (type instanceof DecimalType decimal) {
      return (row, i) -> row.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal();
    }
    return switch (type.typeName()) {
      case "byte" -> (row, i) -> (long) row.getByte(i);
      case "short" -> (row, i) -> (long) row.getShort(i);
      case "integer" -> (row, i) -> (long) row.getInt(i);
      case "long" -> SpecializedGetters::getLong;
      case "float" -> SpecializedGetters::getFloat;
      case "double" -> SpecializedGetters::getDouble;
      case "boolean" -> (row, i) -> Boolean.toString(row.getBoolean(i));
      case "binary" -> (row, i) -> CellCoder.textOf(row.getBinary(i));
      case "date" -> (row, i) -> LocalDate.ofEpochDay(row.getInt(i));
      case "timestamp" -> (row, i) -> DateTimeUtils.microsToInstant(row.getLong(i));
      case "timestamp_ntz" -> (row, i) -> DateTimeUtils.microsToLocalDateTime(row.getLong(i));
      default -> (row, i) -> row.getUTF8String(i).toString();
    };
  }

  private static Getter array(ArrayType type) {
    Getter getter =
        type.elementType() instanceof BooleanType
            ? (row, i) -> row.getBoolean(i) ? 1 : 0
            : of(type.elementType());
    boolean numbers = SqlColumn.holdsNumbers(type);
    return (row, field) -> {
      ArrayData array = row.getArray(field);
      IntStream places = IntStream.range(0, array.numElements());
      return numbers
          ? places
              .mapToDouble(
                  i ->
                      array.isNullAt(i)
                          ? Double.NaN
                          : ((Number) getter.get(array, i)).doubleValue())
              .toArray()
          : places
              .mapToObj(
                  i -> Cells.text(array.isNullAt(i) ? null : Cells.inUtc(getter.get(array, i))))
              .toList();
    };
  }

  @Override
  protected RowPosition position() {
    return position;
  }

  @Override
  protected boolean read() {
    if (!hasNext(rows)) {
      return false;
    }
    InternalRow row = rows.next();
    position = places.apply(row);
    coder.expect(1);
    long values = types.length;
    for (int c = 0; c < types.length; c++) {
      if (types[c] instanceof StringType && !row.isNullAt(c)) {
        coder.text(nextRow() + c, c, row.getUTF8String(c).getByteBuffer());
      } else {
        Object cell = row.isNullAt(c) ? absent.cell(position.file(), c) : getters[c].get(row, c);
        coder.cell(nextRow() + c, c, cell);
        values += cell instanceof double[] array ? array.length : 0;
        values += cell instanceof Vector vector ? vector.numActives() : 0;
      }
    }
    endRow(position.file(), position.offset(), values);
    return true;
  }

  /** Tells a record that the source cannot parse from a failure of the cluster. */
  static boolean hasNext(Iterator<InternalRow> rows) {
    try {
      return rows.hasNext();
    } catch (Exception e) { // Scala throws checked ones undeclared.
      for (Throwable cause : ExceptionUtils.getThrowableList(e)) {
        if (cause instanceof SparkThrowable error
            && String.valueOf(error.getCondition()).startsWith("MALFORMED")) {
          throw new InputException(
              "a record that follows cannot be parsed (%s). Correct it, or check %s."
                  .formatted(Jobs.rootCause(e), Setting.READ_OPTION),
              e);
        }
      }
      throw e;
    }
  }
}
