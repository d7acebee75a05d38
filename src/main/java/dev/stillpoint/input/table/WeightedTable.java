package dev.stillpoint.input.table;

import dev.stillpoint.features.ColumnMapping;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.features.Notation;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.cells.CellBatch;
import dev.stillpoint.input.rows.RowSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as their weights have them: one of weight 0 is not there.
 *
 * @param column holds the weights; with {@link ColumnRoles#NONE} every row counts once
 * @param batches of the table's columns that are read
 * @param notations of the columns whose numbers are not plain
 */
@SuppressWarnings("ArrayRecordComponent")
record WeightedTable(
    InputTable table,
    int column,
    int[] read,
    JavaRDD<CellBatch> batches,
    Map<Integer, Notation> notations) {
  Notation notationOf(int place) {
    return notations.getOrDefault(place, Notation.PLAIN);
  }

  WeightedTable writtenIn(Map<Integer, Notation> others) {
    return new WeightedTable(table, column, read, batches, others);
  }

  /** With the mapping's columns of dates, at these places, read as dates. */
  WeightedTable under(FeatureMapping mapping, List<Integer> places) {
    Map<Integer, Notation> all = new HashMap<>(notations);
    for (int c = 0; c < mapping.columns().size(); c++) {
      ColumnMapping mapped = mapping.columns().get(c);
      if (mapped.readsNumbers()
          && mapped.notation().isDate()
          && !notationOf(places.get(c)).isDate()) {
        all.put(places.get(c), Notation.DATE);
      }
    }
    return writtenIn(all);
  }

  /** One cursor in each partition. */
  JavaRDD<CellCursor> cursors() {
    int weights = column;
    int[] columns = read;
    boolean scattered = table.layout() == RowSource.Layout.SCATTERED;
    boolean plain = weights == ColumnRoles.NONE && notations.isEmpty();
    Notation[] written = new Notation[table.columns().size()];
    Arrays.setAll(written, this::notationOf);
    return batches.mapPartitions(
        part -> {
          CellCursor rows = new BatchCursor(part, columns, scattered);
          return List.of(plain ? rows : new WeightedRows(rows, weights, written)).iterator();
        });
  }

  private static final class WeightedRows implements CellCursor {
    private final CellCursor rows;
    private final int column;
    private final Notation[] notations;
    private double weight;
    private boolean follows;

    WeightedRows(CellCursor rows, int column, Notation[] notations) {
      this.notations = notations;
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
        weight = column == ColumnRoles.NONE ? 1 : number(column);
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
      Notation notation = notations[column];
      return notation == Notation.PLAIN ? rows.number(column) : notation.read(rows.cell(column));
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
