package dev.stillpoint.input.parquet;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.cells.CellBatch;
import dev.stillpoint.input.rows.RowSource;
import dev.stillpoint.input.sql.SqlColumn;
import dev.stillpoint.input.table.InputTable;
import dev.stillpoint.input.text.TextFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Parquet files as a table. It has every column of any file, and those of its folders. */
public final class ParquetTable implements InputTable {
  private final TextFiles files;
  private final List<ParquetFooter> footers;
  private final List<String> names = new ArrayList<>();

  /** For each schema, its columns by their places in the table. */
  private final Map<ParquetFooter.Schema, Map<Integer, ParquetColumn>> schemas =
      new LinkedHashMap<>();

  private final Map<Integer, FolderColumns.Column> ofFolders = new HashMap<>();
  private final int partitions;

  /** Takes the number of partitions for so many bytes of packed rows. */
  public ParquetTable(TextFiles files, LongToIntFunction partitionsFor) {
    this.files = files;
    footers = files.survey(new ParquetFooter.Reader(new ParquetFiles(files.storage())));
    Map<String, Integer> places = new HashMap<>();
    for (int file = 0; file < footers.size(); file++) {
      ParquetFooter footer = footers.get(file);
      if (footer.fault() != null) {
        throw new InputException(files.input().nameOf(file) + ": " + footer.fault());
      }
      schemas.computeIfAbsent(footer.schema(), schema -> place(schema, places));
    }
    for (FolderColumns.Column column : FolderColumns.of(files.input())) {
      ofFolders.put(place(column.name(), places), column);
    }
    long values = footers.stream().mapToLong(ParquetFooter::values).sum();
    partitions = partitionsFor.applyAsInt(Double.BYTES * values);
  }

  private Map<Integer, ParquetColumn> place(
      ParquetFooter.Schema schema, Map<String, Integer> places) {
    Map<Integer, ParquetColumn> placed = new HashMap<>();
    for (ParquetColumn column : schema.columns()) {
      if (placed.put(place(column.name(), places), column) != null) {
        throw new InputException(
            "%s has two columns named %s, but for letter case. Give each a name of its own."
                .formatted(name(), Cells.quote(column.name())));
      }
    }
    return placed;
  }

  private int place(String name, Map<String, Integer> places) {
    int place = places.computeIfAbsent(Cells.caseless(name), key -> names.size());
    if (place == names.size()) {
      names.add(name);
    }
    return place;
  }

  /** A column as each of the schemas has it; none if the folders give it. */
  private List<ParquetColumn> versions(int column) {
    return ofFolders.containsKey(column)
        ? List.of()
        : schemas.values().stream().map(own -> own.get(column)).filter(Objects::nonNull).toList();
  }

  @Override
  public String name() {
    return files.input().name();
  }

  @Override
  public List<String> columns() {
    return names;
  }

  @Override
  public Shape shapeOf(int column) {
    return versions(column).stream().map(ParquetColumn::shape).findFirst().orElse(Shape.CELL);
  }

  @Override
  public List<String> namesOf(int column) {
    for (var schema : schemas.entrySet()) {
      ParquetColumn own = schema.getValue().get(column);
      String json = schema.getKey().ofSpark();
      if (own != null && json != null && json.contains("ml_attr")) {
        return SqlColumn.of((StructType) DataType.fromJson(json)).stream()
            .filter(field -> field.path().equals(own.path()))
            .flatMap(field -> field.positionNames().stream())
            .toList();
      }
    }
    return List.of();
  }

  @Override
  public String typeOf(int column) {
    List<String> types = versions(column).stream().map(ParquetColumn::sql).distinct().toList();
    FolderColumns.Column ofFolder = ofFolders.get(column);
    return ofFolder != null ? ofFolder.sql() : types.size() == 1 ? types.get(0) : "string";
  }

  @Override
  public JavaRDD<CellBatch> batches(int[] columns) {
    Arrays.stream(columns).forEach(this::checkReadable);
    ParquetFiles storage = new ParquetFiles(files.storage());
    return files
        .tasks(plan(columns))
        .flatMap(
            task -> {
              var batches = new ParquetBatches(storage, task.ranges(), columns.length);
              TaskContext.get()
                  .addTaskCompletionListener((TaskCompletionListener) ended -> batches.close());
              return batches;
            });
  }

  private void checkReadable(int column) {
    for (ParquetColumn version : versions(column)) {
      if (version.unreadable() != null) {
        throw unreadable(column, version.unreadable());
      }
      if (version.shape() != shapeOf(column)) {
        throw unreadable(column, "another kind of value in some files");
      }
    }
  }

  /** Cuts the rows evenly, so that they need no shuffle. */
  private List<ParquetBatches.Task> plan(int[] columns) {
    long total = footers.stream().mapToLong(ParquetFooter::rows).sum();
    List<ParquetBatches.Task> tasks =
        IntStream.range(0, partitions)
            .mapToObj(p -> new ParquetBatches.Task(new ArrayList<>()))
            .toList();
    Map<ParquetFooter.Schema, List<@Nullable ParquetColumn>> read = new HashMap<>();
    schemas.forEach((schema, own) -> read.put(schema, ownColumns(own, columns)));
    int task = 0;
    long before = 0;
    for (int file = 0; file < footers.size(); file++) {
      ParquetFooter footer = footers.get(file);
      for (long start = 0; start < footer.rows(); ) {
        while (total * (task + 1) / partitions <= before + start) {
          task++;
        }
        long end = Math.min(footer.rows(), total * (task + 1) / partitions - before);
        tasks
            .get(task)
            .ranges()
            .add(
                new ParquetBatches.Range(
                    files.input().whole(file).between(start, end),
                    files.input().files().get(file).getLen(),
                    Objects.requireNonNull(read.get(footer.schema())),
                    constants(file, columns)));
        start = end;
      }
      before += footer.rows();
    }
    return tasks;
  }

  private List<@Nullable ParquetColumn> ownColumns(Map<Integer, ParquetColumn> own, int[] columns) {
    return Arrays.stream(columns)
        .mapToObj(c -> ofFolders.containsKey(c) ? null : own.get(c))
        .toList();
  }

  private Map<Integer, @Nullable Object> constants(int file, int[] columns) {
    Map<Integer, @Nullable Object> cells = new HashMap<>();
    ofFolders.forEach(
        (column, ofFolder) ->
            cells.put(Arrays.binarySearch(columns, column), ofFolder.cells().get(file)));
    return cells;
  }

  @Override
  public RowSource.Layout layout() {
    return RowSource.Layout.FINAL;
  }

  @Override
  public List<String> notes() {
    return List.of();
  }

  @Override
  public String locate(RowPosition position) {
    return files.input().nameOf(position.file()) + ", row " + (position.offset() + 1);
  }
}
