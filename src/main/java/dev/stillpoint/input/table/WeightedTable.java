package dev.stillpoint.input.table;

import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.input.cells.CellBatch;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as their weights have them: one of weight 0 is not there.
 *
 * @param column holds the weights; with {@link ColumnRoles#NONE} every row counts once
 * @param batches of the table's columns that are read
 */
@SuppressWarnings("ArrayRecordComponent")
record WeightedTable(InputTable table, int column, int[] read, JavaRDD<CellBatch> batches) {
  /** One cursor in each partition. */
  JavaRDD<CellCursor> cursors() {
    int weights = column;
    int[] columns = read;
    boolean scattered = table.layout() == RowSource.Layout.SCATTERED;
    return batches.mapPartitions(
        part -> {
          CellCursor rows = new BatchCursor(part, columns, scattered);
          return List.of(weights == ColumnRoles.NONE ? rows : new WeightedRows(rows, weights))
              .iterator();
        });
  }

  private static final class WeightedRows implements CellCursor {
    private final CellCursor rows;
    private final int column;
    private double weight;
    private boolean follows;

    WeightedRows(CellCursor rows, int column) {
      this.rows = rows;
      this.column = column;
    }

    @Override
    public boolean advance() {
      follows = true;
      return rows.advance() && skipWeightless();
    }

    @Override
    public boolean skipRun() {
      return rows.skipRun() && skipWeightless();
    }

    private boolean skipWeightless() {
      do {
        // A run may start with a row that is skipped.
        follows &= rows.follows();
        weight = rows.number(column);
      } while (weight == 0 && rows.advance());
      return weight != 0;
    }

    @Override
    public boolean follows() {
      return follows;
    }

    @Override
    public RowPosition position() {
      return rows.position();
    }

    @Override
    public @Nullable Object cell(int column) {
      return rows.cell(column);
    }

    @Override
    public double number(int column) {
      return rows.number(column);
    }

    @Override
    public int code(int column) {
      return rows.code(column);
    }

    /** A weight that is not valid is reported when its row is packed. */
    @Override
    public double weight() {
      return weight > 0 ? weight : 1;
    }
  }
}
