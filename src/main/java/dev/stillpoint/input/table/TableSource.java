package dev.stillpoint.input.table;

import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.input.ChunkIterator;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.ReadTarget;
import dev.stillpoint.input.RowChunk;
import dev.stillpoint.input.RowSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** A table as a source. If its mapping is not given, learning it takes a read of its own. */
public final class TableSource {
  private TableSource() {}

  public static RowSource open(
      JavaSparkContext spark, InputTable table, ReadOptions options, ReadTarget target) {
    List<String> notes = new ArrayList<>(table.notes());
    ColumnChoice choice = new ColumnChoice(table, options);
    ColumnRoles roles = choice.roles(target, notes);
    List<String> names = roles.names();
    List<Integer> features = roles.features();
    WeightedTable rows =
        new WeightedTable(table, options.formatOne() ? ColumnRoles.NONE : roles.weight());
    FeatureMapping mapping = target.mapping();
    if (mapping == null && table.vectorColumns().stream().anyMatch(features::contains)) {
      mapping = vectorMapping(rows, features.get(0));
    } else if (mapping == null) {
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
            table.name(), chunks, table.layout(), mapping, label, types, notes, table::locate)
        .withFindings(table::findings);
  }

  private static FeatureMapping vectorMapping(WeightedTable rows, int column) {
    return VectorCells.mapping(
        rows.table().name(),
        rows.cursors(Set.of(column))
            .filter(CellCursor::advance)
            .map(cursor -> VectorCells.sizeOf(cursor.cell(column))));
  }

  private static JavaRDD<RowChunk> chunks(
      WeightedTable rows,
      ColumnRoles roles,
      Broadcast<ReadTarget> target,
      ReadOptions options,
      boolean learning) {
    return rows.cursors(roles.used())
        .flatMap(
            cells ->
                new ChunkIterator(
                    new TableCursor(cells, roles, target.value(), options, learning),
                    target.value()));
  }
}
