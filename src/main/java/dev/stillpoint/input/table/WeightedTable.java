package dev.stillpoint.input.table;

import dev.stillpoint.input.RowPosition;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as their weights have them: one of weight 0 is not there.
 *
 * @param column holds the weights; with {@link ColumnRoles#NONE} every row counts once
 */
public record WeightedTable(InputTable table, int column) {
  /** As {@link InputTable#cursors}. */
  JavaRDD<CellCursor> cursors(Set<Integer> used) {
    int weights = column;
    if (weights == ColumnRoles.NONE) {
      return table.cursors(used);
    }
    Set<Integer> read = new HashSet<>(used);
    read.add(weights);
    return table.cursors(read).map(rows -> new WeightedRows(rows, weights));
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

    /** A weight that is not valid is reported when its row is packed. */
    @Override
    public double weight() {
      return weight > 0 ? weight : 1;
    }
  }
}
