package dev.stillpoint.input.sql;

import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.cells.CellBatch;
import dev.stillpoint.input.rows.RowSource;
import dev.stillpoint.input.table.InputTable;
import dev.stillpoint.spark.FrameRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;

/** Any DataFrame as a table. */
public final class SqlTable implements InputTable {
  private final String name;
  private final Dataset<Row> frame;
  private final List<SqlColumn> columns;
  private final RowPlaces places;
  private boolean shuffled;

  /** A table whose rows are in the order of the frame's partitions. */
  public SqlTable(String name, Dataset<Row> frame) {
    this(name, frame, RowPlaces.BY_PARTITION);
  }

  SqlTable(String name, Dataset<Row> frame, RowPlaces places) {
    this.name = name;
    this.frame = frame;
    this.places = places;
    columns = SqlColumn.of(frame.schema());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<String> columns() {
    return columns.stream().map(SqlColumn::name).toList();
  }

  @Override
  public Shape shapeOf(int column) {
    return columns.get(column).shape();
  }

  @Override
  public List<String> namesOf(int column) {
    return columns.get(column).positionNames();
  }

  @Override
  public String typeOf(int column) {
    DataType type = type(column);
    boolean exact =
        type instanceof NumericType || type instanceof BooleanType || type instanceof DateType;
    return exact ? type.sql() : InputTable.super.typeOf(column);
  }

  private DataType type(int column) {
    return columns.get(column).field().dataType();
  }

  @Override
  public JavaRDD<CellBatch> batches(int[] read) {
    List<Column> selected = new ArrayList<>();
    for (int column : read) {
      if (!SqlBatches.takes(type(column))) {
        throw unreadable(column, type(column).simpleString());
      }
      selected.add(columns.get(column).in(frame).as("column" + column));
    }
    selected.addAll(places.columns());
    FrameRows rows = FrameRows.of(frame.select(selected.toArray(Column[]::new)));
    shuffled = rows.shuffled();
    DataType[] types = Arrays.stream(read).mapToObj(this::type).toArray(DataType[]::new);
    RowPlaces order = places;
    return rows.stored()
        .mapPartitionsWithIndex(
            (partition, part) -> new SqlBatches(part, types, order.finder(partition, types.length)),
            false);
  }

  /** Known once the batches have been asked for. */
  @Override
  public RowSource.Layout layout() {
    if (!places.files().isEmpty()) {
      return RowSource.Layout.SCATTERED;
    }
    return shuffled ? RowSource.Layout.SHUFFLED : RowSource.Layout.ORDERED;
  }

  @Override
  public List<String> notes() {
    return List.of();
  }

  @Override
  public String locate(RowPosition position) {
    return places.locate(name, position);
  }
}
