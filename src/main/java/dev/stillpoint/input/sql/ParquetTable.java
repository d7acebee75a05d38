package dev.stillpoint.input.sql;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.features.Cells;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.input.files.InputFiles;
import dev.stillpoint.input.files.LocalFiles;
import dev.stillpoint.input.table.CellCursor;
import dev.stillpoint.input.table.InputTable;
import dev.stillpoint.spark.Jobs;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Parquet files as a table. Spark reads them in any order, so each row comes with its place. */
public final class ParquetTable implements InputTable {
  private final InputFiles input;
  private final Dataset<Row> frame;

  public ParquetTable(InputFiles input) {
    this.input = input;
    SparkSession spark = SparkSession.builder().getOrCreate();
    // The paths are already expanded, and must not be taken for patterns again.
    DataFrameReader reader = spark.read().option("__globPaths__", false);
    // Otherwise one file of Spark's choosing would name the columns for all.
    reader.option("mergeSchema", true);
    reader.options(LocalFiles.settings(spark.sparkContext().hadoopConfiguration()));
    if (input.folder() != null) {
      reader.option("basePath", input.folder());
    }
    frame = Jobs.run(spark.sparkContext(), () -> open(reader, input));
  }

  private static Dataset<Row> open(DataFrameReader reader, InputFiles input) {
    try {
      return reader.parquet(input.paths().toArray(String[]::new));
    } catch (Exception e) {
      throw new InputException(
          "%s cannot be read as Parquet: %s. Check %s, and that the files are complete."
              .formatted(input.name(), Phrases.rootCause(e), Setting.FORMAT),
          e);
    }
  }

  @Override
  public String name() {
    return input.name();
  }

  @Override
  public List<String> columns() {
    return List.of(frame.columns());
  }

  @Override
  public List<Integer> vectorColumns() {
    StructField[] fields = frame.schema().fields();
    return IntStream.range(0, fields.length).filter(c -> isVector(fields[c])).boxed().toList();
  }

  private static boolean isVector(StructField field) {
    return field.dataType().equals(SQLDataTypes.VectorType());
  }

  @Override
  public String typeOf(int column) {
    DataType type = frame.schema().fields()[column].dataType();
    boolean exact =
        type instanceof NumericType || type instanceof BooleanType || type instanceof DateType;
    return exact ? type.sql() : InputTable.super.typeOf(column);
  }

  @Override
  public JavaRDD<CellCursor> cursors(Set<Integer> used) {
    Column metadata = frame.metadataColumn("_metadata");
    List<Column> selected =
        new ArrayList<>(List.of(metadata.getField("file_path"), metadata.getField("row_index")));
    StructField[] fields = frame.schema().fields();
    int[] fieldOf = new int[fields.length];
    for (int c = 0; c < fields.length; c++) {
      if (used.contains(c)) {
        fieldOf[c] = selected.size();
        selected.add(readable(fields[c]));
      }
    }
    Map<String, Integer> files = new HashMap<>();
    input.files().forEach(file -> files.put(file.getPath().toUri().getPath(), files.size()));
    return frame
        .select(selected.toArray(Column[]::new))
        .javaRDD()
        .mapPartitions(
            rows -> List.<CellCursor>of(new PlacedRows(rows, fieldOf, files)).iterator());
  }

  private Column readable(StructField field) {
    Column column = frame.col("`" + field.name().replace("`", "``") + "`");
    if (isVector(field) || field.dataType() instanceof NumericType) {
      return column;
    }
    if (field.dataType() instanceof AtomicType || field.dataType().equals(DataTypes.NullType)) {
      return column.cast(DataTypes.StringType);
    }
    throw new InputException(
        "%s: column %s holds %s, not numbers, text or MLlib vectors. Convert it, or %s it."
            .formatted(
                name(),
                Cells.quote(field.name()),
                field.dataType().simpleString(),
                Setting.EXCLUDE));
  }

  @Override
  public RowSource.Layout layout() {
    return RowSource.Layout.SCATTERED;
  }

  @Override
  public List<String> notes() {
    return List.of();
  }

  @Override
  public String locate(RowPosition position) {
    return input.nameOf(position.file()) + ", row " + (position.offset() + 1);
  }

  /** Over rows that start with their file's path and their number in it. */
  private static final class PlacedRows implements CellCursor {
    private final Iterator<Row> rows;
    private final int[] fieldOf;
    private final Map<String, Integer> files;
    private Row row = RowFactory.create("", -1L);
    private int file;
    private boolean follows;

    PlacedRows(Iterator<Row> rows, int[] fieldOf, Map<String, Integer> files) {
      this.rows = rows;
      this.fieldOf = fieldOf;
      this.files = files;
    }

    @Override
    public boolean advance() {
      if (!rows.hasNext()) {
        return false;
      }
      Row last = row;
      row = rows.next();
      follows = row.getString(0).equals(last.getString(0)) && row.getLong(1) == last.getLong(1) + 1;
      if (!follows) {
        file = Objects.requireNonNull(files.get(URI.create(row.getString(0)).getPath()));
      }
      return true;
    }

    @Override
    public RowPosition position() {
      return new RowPosition(file, row.getLong(1));
    }

    @Override
    public boolean follows() {
      return follows;
    }

    @Override
    public boolean skipRun() {
      while (advance()) {
        if (!follows) {
          return true;
        }
      }
      return false;
    }

    @Override
    public @Nullable Object cell(int column) {
      return row.get(fieldOf[column]);
    }
  }
}
