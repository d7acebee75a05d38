package dev.stillpoint.data.sql;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.FrameRows;
import dev.stillpoint.data.input.ExtraColumn;
import dev.stillpoint.data.input.InputCursor;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.data.rows.ChunkBuilder;
import dev.stillpoint.data.rows.ChunkIterator;
import dev.stillpoint.data.rows.ClassCounts;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowChunk;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.data.table.VectorCells;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** A DataFrame with a vector column as a source. Rows are numbered by partition. */
public final class FrameSource {
  /** What messages call any DataFrame. */
  public static final String NAME = "The DataFrame";

  private static final VectorUDT VECTORS = new VectorUDT();

  // The fields of a row, after the vector. The extras follow them.
  private static final int LABEL = 1;
  private static final int WEIGHT = 2;

  private FrameSource() {}

  public static RowSource open(
      Dataset<Row> frame, FrameColumns columns, Labels.Kind labelKind, ReadOptions options) {
    Column weight = columns.weight() == null ? functions.lit(1) : frame.col(columns.weight());
    List<Column> read = new ArrayList<>();
    read.add(frame.col(columns.features()).as("features"));
    read.add(frame.col(columns.label()).cast(DataTypes.DoubleType).as("label"));
    read.add(weight.cast(DataTypes.DoubleType).as("weight"));
    List<ExtraColumn> extras = options.extras();
    for (ExtraColumn extra : extras) {
      read.add(frame.col(extra.name()).cast(typeOf(extra)).as("extra" + read.size()));
    }
    var selected = frame.select(read.toArray(Column[]::new));
    if (!selected.schema().fields()[0].dataType().equals(SQLDataTypes.VectorType())) {
      throw new InputException(
          "Column %s must hold MLlib vectors. Make them with VectorAssembler."
              .formatted(Cells.quote(columns.features())));
    }
    FrameRows rows = FrameRows.of(selected);
    JavaRDD<InternalRow> counted = rows.asComputed().filter(row -> counts(row, extras));
    FeatureMapping mapping =
        VectorCells.mapping(NAME, counted.map(row -> VectorCells.sizeOf(vector(row))), List.of());
    ReadTarget target =
        ReadTarget.learning(labelKind, options.needs().labelRange()).withMapping(mapping);
    Function2<Integer, Iterator<InternalRow>, Iterator<RowChunk>> chunks =
        (partition, part) -> {
          FrameCursor cursor = new FrameCursor(partition, part, extras);
          return new ChunkIterator(
              cursor,
              builder -> read(cursor.row, labelKind, extras, mapping.size(), builder),
              target);
        };
    return new RowSource(
        NAME,
        rows.ordered().mapPartitionsWithIndex(chunks, false),
        rows.shuffled() ? RowSource.Layout.SHUFFLED : RowSource.Layout.ORDERED,
        FeatureMapping.vector(mapping.size(), names(frame, columns.features())),
        columns.label(),
        List.of(),
        List.of(),
        at -> RowPlaces.BY_PARTITION.locate(NAME, at),
        null);
  }

  /**
   * The names in the vectors' metadata; none if one is there twice. A bound may name a feature by
   * its position, so if one is a whole number, as OneHotEncoder's may be, all follow the column's.
   */
  public static List<String> names(Dataset<?> frame, String features) {
    StructField field = frame.select(frame.col(features)).schema().fields()[0];
    List<String> names = new SqlColumn(List.of(field.name()), field).positionNames();
    if (Set.copyOf(names).size() < names.size()) {
      return List.of();
    }
    return names.stream().anyMatch(StringUtils::isNumeric)
        ? names.stream().map(name -> field.name() + "_" + name).toList()
        : names;
  }

  /** Class c is label c, as MLlib has it. An open kind is binary if two classes suffice. */
  public static Labels labels(ClassCounts seen, FrameColumns columns, Labels.@Nullable Kind kind) {
    if (kind == Labels.Kind.NUMERIC) {
      return new Labels(kind, columns.label(), List.of());
    }
    int largest = seen.spellings().stream().mapToInt(Integer::parseInt).max().orElseThrow();
    int count = Math.max(Math.max(2, columns.classes()), largest + 1);
    if (kind == Labels.Kind.BINARY && count > 2) {
      throw new InputException(
          "Column %s has %s classes, but this loss takes only the labels 0 and 1. Use softmax."
              .formatted(Cells.quote(columns.label()), count));
    }
    boolean binary = kind != Labels.Kind.MULTICLASS && count == 2;
    return new Labels(
        binary ? Labels.Kind.BINARY : Labels.Kind.MULTICLASS,
        columns.label(),
        IntStream.range(0, count).mapToObj(Integer::toString).toList());
  }

  private static DataType typeOf(ExtraColumn extra) {
    return extra.reading() == ExtraColumn.Reading.KEY ? DataTypes.StringType : DataTypes.DoubleType;
  }

  private static @Nullable Double number(InternalRow row, int field) {
    return row.isNullAt(field) ? null : row.getDouble(field);
  }

  private static @Nullable Vector vector(InternalRow row) {
    return row.isNullAt(0) ? null : VECTORS.deserialize(row.get(0, VECTORS.sqlType()));
  }

  private static boolean isZero(InternalRow row, int field) {
    return !row.isNullAt(field) && row.getDouble(field) == 0;
  }

  /** A row of weight 0 is not there, nor is one with neither exposure nor events. */
  private static boolean counts(InternalRow row, List<ExtraColumn> extras) {
    for (int e = 0; e < extras.size(); e++) {
      boolean exposure = extras.get(e).reading() == ExtraColumn.Reading.LOGARITHM;
      if (exposure && isZero(row, WEIGHT + 1 + e) && isZero(row, LABEL)) {
        return false;
      }
    }
    return !isZero(row, WEIGHT);
  }

  private static void read(
      InternalRow row,
      Labels.Kind labelKind,
      List<ExtraColumn> extras,
      int size,
      ChunkBuilder builder) {
    double label = Cells.number(number(row, LABEL));
    if (Double.isNaN(label)) {
      throw new InputException("the label is " + number(row, LABEL) + ". Filter such rows out.");
    } else if (labelKind == Labels.Kind.NUMERIC) {
      builder.label(label);
    } else if (label >= 0 && label < InputLimits.CLASSES && label == Math.rint(label)) {
      builder.label(Integer.toString((int) label));
    } else if (label > 0 && label < 1) {
      throw new InputException(
          "the label %s is not a class number. For rates, name the features' column in %s."
              .formatted(label, Setting.FEATURES));
    } else {
      throw new InputException(
          "the label %s is not a class number from 0 to %s. Number them with StringIndexer."
              .formatted(label, InputLimits.CLASSES - 1));
    }
    builder.weight(number(row, WEIGHT));
    for (int e = 0; e < extras.size(); e++) {
      int field = WEIGHT + 1 + e;
      Object cell =
          typeOf(extras.get(e)).equals(DataTypes.StringType) && !row.isNullAt(field)
              ? row.getString(field)
              : number(row, field);
      builder.extra(extras.get(e).extra(), extras.get(e).read(Cells.number(cell), () -> cell));
    }
    VectorCells.add(vector(row), 0, size, builder);
  }

  private static final class FrameCursor implements InputCursor {
    private final int partition;
    private final Iterator<InternalRow> rows;
    private final List<ExtraColumn> extras;
    private InternalRow row = InternalRow.empty();
    private long number = -1;

    FrameCursor(int partition, Iterator<InternalRow> rows, List<ExtraColumn> extras) {
      this.partition = partition;
      this.rows = rows;
      this.extras = extras;
    }

    @Override
    public boolean advance() {
      while (rows.hasNext()) {
        row = rows.next();
        number++;
        if (counts(row, extras)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public RowPosition position() {
      return new RowPosition(partition, number);
    }
  }
}
