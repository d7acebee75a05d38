package dev.stillpoint.data.parquet;

import dev.stillpoint.data.cells.BatchReader;
import dev.stillpoint.data.files.ByteRange;
import dev.stillpoint.data.files.TableColumns;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.data.table.InputColumn;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.features.Cells;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.ml.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/** Reads ranges of rows from Parquet files, a column at a time. */
final class ParquetBatches extends BatchReader implements Closeable {
  /** A file's length in bytes, and its own columns. */
  record StoredFile(long length, List<InputColumn> columns) implements Serializable {}

  /** Where the files have the columns of the table. */
  record Layout(TableColumns table, List<StoredFile> files) implements Serializable {
    Optional<InputColumn> columnIn(int file, int column) {
      int field = table.field(file, column);
      return field < 0 ? Optional.empty() : Optional.of(files.get(file).columns.get(field));
    }
  }

  /** Writes the codes of a column's next cells to every stride-th place of a range. */
  private interface Codes {
    void read(int[] codes, int from, int to, int stride);
  }

  /** The most bytes that a task's columns read ahead, since a remote store is slow to answer. */
  private static final int READ_AHEAD = 16 << 20;

  /** The tasks of this JVM that have a file open. They share a 64th of the heap to read ahead. */
  private static final AtomicInteger READING = new AtomicInteger();

  private static final int LEAST_READ = 16 << 10;

  private final ParquetFiles storage;
  private final Layout layout;
  private final Iterator<ByteRange> ranges;
  private final int[] places;
  private final Codes[] columns;
  private ByteRange range = new ByteRange(0, "", 0, 0);
  private @Nullable PagedFile file;
  private int nextGroup;
  private long row;
  private long groupEnd;
  private long valuesPerRow;

  /** Takes ranges of rows, counted from 0, and the places in the table of the columns to read. */
  ParquetBatches(ParquetFiles storage, Layout layout, List<ByteRange> ranges, int[] places) {
    super(places.length);
    this.storage = storage;
    this.layout = layout;
    this.ranges = ranges.iterator();
    this.places = places;
    columns = new Codes[places.length];
  }

  @Override
  protected RowPosition position() {
    return new RowPosition(range.file(), row);
  }

  @Override
  protected boolean read() {
    try {
      if (file == null || row == range.end()) {
        close();
        if (!ranges.hasNext()) {
          return false;
        }
        file = open(ranges.next());
        READING.incrementAndGet();
      }
      if (row >= groupEnd) {
        openGroup(file);
      }
      int rows = (int) Math.min(room(valuesPerRow), Math.min(groupEnd, range.end()) - row);
      coder.expect(rows);
      int width = columns.length;
      for (int c = 0; c < width; c++) {
        columns[c].read(codes, nextRow() + c, nextRow() + rows * width, width);
      }
      for (int i = 0; i < rows; i++) {
        endRow(range.file(), row++, valuesPerRow);
      }
      return true;
    } catch (IOException | RuntimeException e) {
      throw ParquetFiles.fault(e, file);
    }
  }

  private PagedFile open(ByteRange next) throws IOException {
    range = next;
    row = range.start();
    nextGroup = 0;
    groupEnd = 0;
    PagedFile opened = storage.open(range.path(), layout.files.get(range.file()).length);
    MessageType schema = opened.getFileMetaData().getSchema();
    Set<String> wanted =
        Arrays.stream(places)
            .boxed()
            .flatMap(place -> layout.columnIn(range.file(), place).stream())
            .map(column -> column.path().get(0))
            .collect(Collectors.toSet());
    opened.setRequestedSchema(
        new MessageType(
            schema.getName(),
            schema.getFields().stream().filter(f -> wanted.contains(f.getName())).toList()));
    return opened;
  }

  private void openGroup(PagedFile reader) throws IOException {
    long groupStart = groupEnd;
    while (groupEnd <= row) {
      groupStart = groupEnd;
      groupEnd += reader.getRowGroups().get(nextGroup++).getRowCount();
    }
    Map<ColumnPath, ColumnChunkMetaData> chunks = new HashMap<>();
    reader.getRowGroups().get(nextGroup - 1).getColumns().forEach(c -> chunks.put(c.getPath(), c));
    // Only the library decrypts.
    boolean encrypted = chunks.values().stream().anyMatch(ColumnChunkMetaData::isEncrypted);
    PageReadStore whole = encrypted ? reader.readRowGroup(nextGroup - 1) : null;
    long share = Math.min(READ_AHEAD, Runtime.getRuntime().maxMemory() / 64 / READING.get());
    int readAhead = (int) Math.max(LEAST_READ, share / Math.max(1, columns.length));
    MessageType schema = reader.getFileMetaData().getSchema();
    Map<String, List<ColumnDescriptor>> byField =
        schema.getColumns().stream().collect(Collectors.groupingBy(leaf -> leaf.getPath()[0]));

    long values = 0;
    for (int c = 0; c < columns.length; c++) {
      InputColumn column = layout.columnIn(range.file(), places[c]).orElse(null);
      if (column == null) {
        Object constant = layout.table.fromFolder(range.file(), places[c]);
        columns[c] = oneByOne(c, () -> constant);
        continue;
      }
      List<ParquetValues> leaves = new ArrayList<>();
      for (ColumnDescriptor leaf : byField.getOrDefault(column.path().get(0), List.of())) {
        if (Arrays.asList(Arrays.copyOf(leaf.getPath(), column.path().size()))
            .equals(column.path())) {
          ColumnChunkMetaData chunk =
              Objects.requireNonNull(chunks.get(ColumnPath.get(leaf.getPath())));
          // Where a row has several values, a page does not say which rows it holds.
          long firstValue = leaf.getMaxRepetitionLevel() > 0 ? 0 : row - groupStart;
          PageReader pages =
              whole != null
                  ? whole.getPageReader(leaf)
                  : reader.new Pages(leaf, chunk, firstValue, readAhead);
          long passed = chunk.getValueCount() - pages.getTotalValueCount();
          values += chunk.getValueCount();
          leaves.add(
              new ParquetValues(reader.getFileMetaData(), leaf, pages, row - groupStart - passed));
        }
      }
      columns[c] = codesOf(c, column.shape(), leaves);
    }
    valuesPerRow = Math.max(columns.length, values / (groupEnd - groupStart));
  }

  private Codes codesOf(int c, Shape shape, List<ParquetValues> leaves) {
    List<ParquetArrays> arrays = leaves.stream().map(ParquetArrays::new).toList();
    return switch (shape) {
      case CELL -> new ParquetCodes(leaves.get(0), coder, c)::read;
      case NUMBERS -> oneByOne(c, arrays.get(0)::readNumbers);
      case TEXTS -> oneByOne(c, () -> texts(arrays.get(0).readRow()));
      case VECTOR -> oneByOne(c, () -> vector(arrays));
    };
  }

  private Codes oneByOne(int column, Supplier<@Nullable Object> cells) {
    return (to, first, end, stride) -> {
      for (int at = first; at < end; at += stride) {
        coder.cell(at, column, cells.get());
      }
    };
  }

  private static @Nullable List<String> texts(@Nullable List<@Nullable Object> values) {
    return values == null ? null : values.stream().map(Cells::inUtc).map(Cells::text).toList();
  }

  /** MLlib stores a vector's type, which is 1 if it is dense, its size, indices and values. */
  private static @Nullable Object vector(List<ParquetArrays> leaves) {
    double[] type = leaves.get(0).readNumbers();
    double[] size = leaves.get(1).readNumbers();
    double[] indices = leaves.get(2).readNumbers();
    double[] values = leaves.get(3).readNumbers();
    if (type == null || values == null) {
      return null;
    }
    return type[0] == 1 || size == null || indices == null
        ? Vectors.dense(values)
        : Vectors.sparse(
            (int) size[0], Arrays.stream(indices).mapToInt(i -> (int) i).toArray(), values);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      READING.decrementAndGet();
      PagedFile open = file;
      file = null;
      open.close();
    }
  }
}
