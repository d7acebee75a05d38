package dev.stillpoint.input.table;

import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.input.ChunkIterator;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.ReadTarget;
import dev.stillpoint.input.RowChunk;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.input.cells.CellBatch;
import dev.stillpoint.spark.Jobs;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;

/** A table as a source. If its mapping is not given, it is learnt from the cached cells. */
public final class TableSource {
  private TableSource() {}

  public static RowSource open(
      JavaSparkContext spark, InputTable table, ReadOptions options, ReadTarget target) {
    List<String> notes = new ArrayList<>(table.notes());
    ColumnChoice choice = new ColumnChoice(table, options);
    ColumnRoles roles = choice.roles(target, notes);
    int[] read = roles.used().stream().mapToInt(Integer::intValue).sorted().toArray();
    for (int column : read) {
      if (table.shapeOf(column).compareTo(InputTable.Shape.VECTOR) > 0) {
        throw table.unreadable(column, "arrays");
      }
    }
    JavaRDD<CellBatch> batches = table.batches(read);
    int weight = options.formatOne() ? ColumnRoles.NONE : roles.weight();
    try {
      WeightedTable rows = new WeightedTable(table, weight, read, batches);
      return source(spark, rows, choice, roles, options, target, notes);
    } catch (RuntimeException e) {
      Jobs.release(batches);
      throw e;
    }
  }

  private static RowSource source(
      JavaSparkContext spark,
      WeightedTable rows,
      ColumnChoice choice,
      ColumnRoles candidates,
      ReadOptions options,
      ReadTarget target,
      List<String> notes) {
    InputTable table = rows.table();
    ColumnRoles roles = candidates;
    List<String> names = roles.names();
    List<Integer> features = roles.features();
    FeatureMapping mapping = target.mapping();
    if (mapping == null && table.vectorColumns().stream().anyMatch(features::contains)) {
      mapping = vectorMapping(rows, features.get(0));
    } else if (mapping == null) {
      rows.batches().persist(StorageLevel.MEMORY_AND_DISK());
      mapping = new MappingLearner(rows, options, choice.categorical()).learn(roles, notes);
      roles = roles.withFeatures(choice.featuresOf(mapping));
    }
    JavaRDD<RowChunk> chunks =
        chunks(
            rows,
            roles,
            spark.broadcast(target.withMapping(mapping)),
            options,
            target.mapping() == null);
    String label = roles.label() == ColumnRoles.NONE ? null : names.get(roles.label());
    List<String> types = roles.keep().stream().map(table::typeOf).toList();
    return new RowSource(
        table.name(),
        chunks,
        table.layout(),
        mapping,
        label,
        types,
        notes,
        table::locate,
        () -> Jobs.release(rows.batches()));
  }

  private static FeatureMapping vectorMapping(WeightedTable rows, int column) {
    return VectorCells.mapping(
        rows.table().name(),
        rows.cursors()
            .filter(CellCursor::advance)
            .map(cursor -> VectorCells.sizeOf(cursor.cell(column))));
  }

  private static JavaRDD<RowChunk> chunks(
      WeightedTable rows,
      ColumnRoles roles,
      Broadcast<ReadTarget> target,
      ReadOptions options,
      boolean learning) {
    return rows.cursors()
        .flatMap(
            cells ->
                new ChunkIterator(
                    new TableCursor(cells, roles, target.value(), options, learning),
                    target.value()));
  }
}
