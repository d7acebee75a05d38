package dev.stillpoint.data;

import dev.stillpoint.model.FeatureMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** A table as a source. If its mapping is not given, learning it takes a read of its own. */
final class TableSource {
  private TableSource() {}

  static Source open(JavaSparkContext spark, Table table, ReadOptions options, Target target) {
    List<String> notes = new ArrayList<>(table.notes());
    ColumnChoice choice = new ColumnChoice(table, options);
    ColumnRoles roles = choice.roles(target, notes);
    List<String> names = roles.names();
    List<Integer> features = roles.features();
    Weighing rows = new Weighing(table, options.formatOne() ? ColumnRoles.NONE : roles.weight());
    FeatureMapping mapping = target.mapping();
    if (mapping == null && table.vectorColumns().stream().anyMatch(features::contains)) {
      mapping = vectorMapping(rows, features.get(0));
    } else if (mapping == null) {
      mapping = new MappingLearner(rows, options, choice.categorical()).learn(roles, notes);
      roles = roles.withFeatures(choice.featuresOf(mapping));
    }
    JavaRDD<Chunk> chunks =
        chunks(
            rows,
            roles,
            spark.broadcast(target.withMapping(mapping)),
            options,
            target.mapping() == null);
    String label = roles.label() == ColumnRoles.NONE ? null : names.get(roles.label());
    List<String> types = roles.keep().stream().map(table::typeOf).toList();
    return new Source(
            table.name(), chunks, table.layout(), mapping, label, types, notes, table::locate)
        .withFindings(table::findings);
  }

  private static FeatureMapping vectorMapping(Weighing rows, int column) {
    return VectorCells.mapping(
        rows.table().name(),
        rows.cursors(Set.of(column))
            .filter(CellCursor::advance)
            .map(cursor -> VectorCells.sizeOf(cursor.cell(column))));
  }

  private static JavaRDD<Chunk> chunks(
      Weighing rows,
      ColumnRoles roles,
      Broadcast<Target> target,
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
