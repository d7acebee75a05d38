package dev.stillpoint.data.table;

import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.cells.CellBatch;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.Notation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;

/**
 * A table without its rows of weight 0, and without those that have neither exposure nor events.
 * Cells are read by their columns' rules.
 *
 * @param batches of the table's columns that are read
 * @param notations of the columns whose numbers are not plain
 */
@SuppressWarnings("ArrayRecordComponent")
record WeightedTable(
    InputTable table,
    ColumnRoles roles,
    int[] read,
    InputTable.Batches batches,
    Map<Integer, Notation> notations,
    ColumnRules rules) {
  Notation notationOf(int place) {
    return notations.getOrDefault(
        place, rules.of(place).dateFormat() == null ? Notation.PLAIN : Notation.DATE);
  }

  WeightedTable from(JavaRDD<CellBatch> same) {
    return new WeightedTable(
        table, roles, read, new InputTable.Batches(same, batches.layout()), notations, rules);
  }

  WeightedTable writtenIn(Map<Integer, Notation> others) {
    return new WeightedTable(table, roles, read, batches, others, rules);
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
    int[] columns = read;
    ColumnRoles uses = roles;
    boolean scattered = batches.layout() == RowSource.Layout.SCATTERED;
    CellRules[] ruled = rules.all();
    Notation[] written = new Notation[ruled.length];
    Arrays.setAll(written, this::notationOf);
    boolean asParsed =
        roles.weight() == ColumnRoles.NONE
            && roles.exposure() == ColumnRoles.NONE
            && Arrays.stream(read).allMatch(c -> ruled[c].missingValues().isEmpty())
            && Arrays.stream(read).allMatch(c -> WeightedCursor.isPlain(written[c], ruled[c]));
    return Rdds.perPartition(
        batches.rdd(),
        (p, part) ->
            asParsed
                ? new BatchCursor(part, columns, scattered)
                : new WeightedCursor(part, columns, scattered, uses, written, ruled));
  }
}
