package dev.stillpoint.data.parquet;

import dev.stillpoint.data.cells.CellCoder;
import dev.stillpoint.data.table.InputColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** The cells that the stored values of a primitive type stand for, as Parquet's format has it. */
record ParquetType(PrimitiveTypeName stored, @Nullable LogicalTypeAnnotation logical) {
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  ParquetType(PrimitiveType type) {
    this(type.getPrimitiveTypeName(), type.getLogicalTypeAnnotation());
  }

  /** What it holds, if that is no cell. */
  @Nullable String unreadable() {
    if (logical instanceof TimeLogicalTypeAnnotation) {
      return "times of day";
    }
    return logical instanceof IntervalLogicalTypeAnnotation ? "intervals" : null;
  }

  boolean isText() {
    return logical instanceof StringLogicalTypeAnnotation;
  }

  /** Whether an array of it is one of numbers. Booleans are 0 and 1 there. */
  boolean isNumber() {
    return !sql().matches("string|DATE|TIMESTAMP.*|INT96");
  }

  /** As {@link InputColumn#sqlType}. */
  String sql() {
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return "DECIMAL(" + decimal.getPrecision() + "," + decimal.getScale() + ")";
    } else if (logical instanceof IntLogicalTypeAnnotation whole) {
      return switch (whole.getBitWidth() * (whole.isSigned() ? 1 : 2)) {
        case 8 -> "TINYINT";
        case 16 -> "SMALLINT";
        case 32 -> "INT";
        case 64 -> "BIGINT";
        default -> "DECIMAL(20,0)";
      };
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return "DATE";
    } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
      return (time.isAdjustedToUTC() ? "TIMESTAMP" : "TIMESTAMP_NTZ")
          + (time.getUnit() == TimeUnit.MICROS ? "" : "(" + time.getUnit() + ")");
    } else if (logical != null) {
      return logical instanceof Float16LogicalTypeAnnotation ? "FLOAT" : "string";
    }
    return switch (stored) {
      case INT32 -> "INT";
      case INT64 -> "BIGINT";
      case BOOLEAN, FLOAT, DOUBLE, INT96 -> stored.name();
      default -> "string";
    };
  }

  /** Takes the function of {@link #rebase}. */
  Object of(long value, LongUnaryOperator rebase) {
    if (logical instanceof IntLogicalTypeAnnotation whole && !whole.isSigned() && value < 0) {
      return stored == PrimitiveTypeName.INT32
          ? Long.valueOf(Integer.toUnsignedLong((int) value))
          : new BigDecimal(Long.toUnsignedString(value));
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return BigDecimal.valueOf(value, decimal.getScale());
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return LocalDate.ofEpochDay(rebase.applyAsLong(value));
    } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
      Instant instant =
          switch (time.getUnit()) {
            case NANOS -> Instant.EPOCH.plusNanos(value);
            case MICROS -> instant(value, rebase);
            // Only other writers than Spark go beyond the range of microseconds.
            case MILLIS ->
                value * 1000 / 1000 == value
                    ? instant(value * 1000, rebase)
                    : Instant.ofEpochMilli(value);
          };
      return time.isAdjustedToUTC() ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    }
    return value;
  }

  Object of(Binary value, LongUnaryOperator rebase) {
    ByteBuffer bytes = value.toByteBuffer();
    if (stored == PrimitiveTypeName.INT96) {
      long nanos = bytes.order(ByteOrder.LITTLE_ENDIAN).getLong();
      // Spark's own writer lets far dates overflow, and this sum undoes that.
      long micros = (bytes.getInt() - JULIAN_DAY_OF_1970) * MICROS_PER_DAY + nanos / 1000;
      return instant(micros, rebase).plusNanos(nanos % 1000);
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(new BigInteger(rest(bytes)), decimal.getScale());
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return new UUID(bytes.order(ByteOrder.BIG_ENDIAN).getLong(), bytes.getLong()).toString();
    } else if (logical instanceof Float16LogicalTypeAnnotation) {
      return halfFloat(bytes.order(ByteOrder.LITTLE_ENDIAN).getShort());
    }
    return CellCoder.textOf(rest(bytes));
  }

  /** Binary's own getBytes moves the position of a dictionary's buffer, which tasks share. */
  private static byte[] rest(ByteBuffer own) {
    byte[] bytes = new byte[own.remaining()];
    own.get(bytes);
    return bytes;
  }

  private static Instant instant(long micros, LongUnaryOperator rebase) {
    return Instant.EPOCH.plus(rebase.applyAsLong(micros), ChronoUnit.MICROS);
  }

  /** IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. */
  private static float halfFloat(short bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 31 -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb(1024f + fraction, exponent - 25);
        };
    return bits < 0 ? -size : size;
  }

  /**
   * Takes a file's days or microseconds since 1970 to those of {@code java.time}. Spark 2, and
   * later ones in legacy mode, count days before 1582 in the Julian calendar, and times before 1900
   * by other rules for zones. Spark's own functions tell such files and convert them.
   */
  LongUnaryOperator rebase(Map<String, String> footer) {
    Function1<Object, Object> rebase;
    if (logical instanceof DateLogicalTypeAnnotation) {
      var spec = DataSourceUtils.datetimeRebaseSpec(footer::get, mode("datetime"));
      rebase = DataSourceUtils.createDateRebaseFuncInRead(spec.mode(), "Parquet");
      return days -> (int) rebase.apply((int) days);
    } else if (stored == PrimitiveTypeName.INT96) {
      var spec = DataSourceUtils.int96RebaseSpec(footer::get, mode("int96"));
      rebase = DataSourceUtils.createTimestampRebaseFuncInRead(spec, "Parquet INT96");
    } else if (logical instanceof TimestampLogicalTypeAnnotation time
        && time.isAdjustedToUTC()
        && time.getUnit() != TimeUnit.NANOS) {
      var spec = DataSourceUtils.datetimeRebaseSpec(footer::get, mode("datetime"));
      rebase = DataSourceUtils.createTimestampRebaseFuncInRead(spec, "Parquet");
    } else {
      return LongUnaryOperator.identity();
    }
    return micros -> (long) rebase.apply(micros);
  }

  /** Spark's setting for files that name no version of Spark. */
  private static String mode(String kind) {
    String key = "spark.sql.parquet." + kind + "RebaseModeInRead";
    return SparkEnv.get().conf().get(key, "CORRECTED").toUpperCase(Locale.ROOT);
  }
}
