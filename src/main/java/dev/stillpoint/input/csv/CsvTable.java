package dev.stillpoint.input.csv;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.input.Format;
import dev.stillpoint.input.InputFault;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.input.files.ByteRange;
import dev.stillpoint.input.table.CellCursor;
import dev.stillpoint.input.table.InputTable;
import dev.stillpoint.input.text.FileOpener;
import dev.stillpoint.input.text.Lines;
import dev.stillpoint.input.text.TextFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;

/** Delimited files as a table. Each has its own header, and the first names the columns. */
public final class CsvTable implements InputTable {
  /** Of separators that fit equally well, the first wins: a comma may also be a decimal mark. */
  private static final String SEPARATORS = ";\t|,";

  private static final CsvLayout BLANK = new CsvLayout(',', false, List.of(), 0, 0, ByteRange.END);

  private final TextFiles files;
  private final Broadcast<CsvLayout[]> layouts;
  private final boolean skipsTotals;
  private final int firstFile;
  private final List<List<ByteRange>> plan;
  private final RowSource.Layout order;
  private final CollectionAccumulator<CsvRows.Remark> remarks;

  public CsvTable(TextFiles files, Format format, int partitions, boolean skipsTotals) {
    this.files = files;
    this.skipsTotals = skipsTotals;
    CsvLayout[] found = layouts(files, format == Format.TSV ? "\t" : SEPARATORS);
    firstFile =
        IntStream.range(0, found.length)
            .filter(file -> !found[file].equals(BLANK))
            .findFirst()
            .orElseThrow(() -> RowSource.noRows(files.input().name()));
    layouts = files.spark().broadcast(found);
    List<List<ByteRange>> even = files.plan(partitions);
    List<List<ByteRange>> joined =
        skipsTotals ? FileEnds.keepTotalsWhole(files, even, layouts) : even;
    order = joined.equals(even) ? files.layout() : RowSource.Layout.ORDERED;
    plan = RecordBoundaries.align(files, joined, layouts);
    remarks = files.spark().sc().collectionAccumulator();
  }

  private static CsvLayout[] layouts(TextFiles files, String separators) {
    CsvLayout[] layouts = new CsvLayout[files.input().files().size()];
    for (int file = 0; file < layouts.length; file++) {
      boolean asBefore = file > 0 && hasHeader(files, file, layouts[file - 1]);
      layouts[file] = asBefore ? layouts[file - 1] : detect(files, file, separators);
    }
    return layouts;
  }

  /** Whether the file starts with this layout's header, which spares part files a detection. */
  private static boolean hasHeader(TextFiles files, int file, CsvLayout layout) {
    try (Lines lines = files.storage().lines(List.of(files.input().whole(file)))) {
      return lines.advance()
          && lines.nextOffset() == layout.dataStart()
          && CsvLayout.names(Arrays.asList(new CsvRecords(layout.separator()).read(lines)))
              .equals(layout.columns());
    } catch (InputException e) {
      return false;
    }
  }

  private static CsvLayout detect(TextFiles files, int file, String separators) {
    CsvSample sample = CsvSample.best(files.storage(), files.input().whole(file), separators);
    InputFault fault = sample.earlyFault();
    if (fault != null) {
      throw files.error(fault.position(), fault.cause());
    }
    CsvLayout layout = sample.layout();
    if (layout == null) {
      return BLANK;
    }
    Set<String> seen = new HashSet<>();
    for (String column : layout.columns()) {
      if (!seen.add(column)) {
        throw files.error(
            new RowPosition(file, layout.titleEnd()),
            "the header has %s twice. It must give each column a name of its own."
                .formatted(Cells.quote(column)));
      }
    }
    return layout;
  }

  @Override
  public String name() {
    return files.input().name();
  }

  @Override
  public List<String> columns() {
    return layouts.value()[firstFile].columns();
  }

  @Override
  public List<Integer> vectorColumns() {
    return List.of();
  }

  @Override
  public JavaRDD<CellCursor> cursors(Set<Integer> used) {
    FileOpener storage = files.storage();
    Broadcast<CsvLayout[]> all = layouts;
    int first = firstFile;
    Broadcast<Set<Integer>> cut = files.spark().broadcast(FileEnds.cutFiles(plan));
    boolean totals = skipsTotals;
    CollectionAccumulator<CsvRows.Remark> found = remarks;
    return files
        .tasks(plan)
        .map(
            part ->
                new CsvCursor(
                    new CsvRows(
                        storage.lines(part),
                        all.value(),
                        file -> totals && !cut.value().contains(file),
                        found::add),
                    all.value()[first].columns(),
                    all.value()));
  }

  @Override
  public RowSource.Layout layout() {
    return order;
  }

  @Override
  public List<String> notes() {
    CsvLayout layout = layouts.value()[firstFile];
    List<String> notes = new ArrayList<>();
    if (layout.columns().size() > 1 && (layout.separator() != ',' || layout.decimalComma())) {
      notes.add(
          "%s has %s between fields, and a decimal %s."
              .formatted(
                  name(),
                  layout.separator() == '\t' ? "tabs" : "'" + layout.separator() + "'",
                  layout.decimalComma() ? "comma" : "point"));
    }
    if (layout.titleEnd() > 0) {
      long skipped = files.linesBefore(new RowPosition(firstFile, layout.titleEnd()));
      notes.add(
          "%s: skipped %s above the header."
              .formatted(
                  files.input().nameOf(firstFile),
                  skipped == 1 ? "line 1" : "lines 1 to " + skipped));
    }
    List<String> extra =
        Arrays.stream(layouts.value())
            .map(CsvLayout::columns)
            .filter(own -> !own.equals(layout.columns()))
            .flatMap(List::stream)
            .distinct()
            .filter(column -> Cells.find(layout.columns(), column) < 0)
            .toList();
    if (!extra.isEmpty()) {
      notes.add(
          "Left out as absent from the first file, %s: %s."
              .formatted(files.input().nameOf(firstFile), Phrases.list(extra)));
    }
    return notes;
  }

  @Override
  public List<String> findings() {
    List<String> notes = new ArrayList<>();
    List<String> skipped = remarked(true);
    if (!skipped.isEmpty()) {
      notes.add(
          "Totals of the rows above are skipped in the last line or lines: %s."
              .formatted(Phrases.join(skipped)));
    }
    List<String> kept = remarked(false);
    if (!kept.isEmpty()) {
      notes.add(
          "Named like totals, but not the sums of the rows above, so read as data: %s. If that is"
                  .formatted(Phrases.join(kept))
              + " wrong, delete the row.");
    }
    return notes;
  }

  private List<String> remarked(boolean skipped) {
    return remarks.value().stream()
        .filter(remark -> remark.skipped() == skipped)
        .distinct() // Each read of the rows reports them.
        .sorted(Comparator.comparingInt(CsvRows.Remark::file))
        .map(
            remark ->
                files.input().nameOf(remark.file())
                    + (remark.firstLine() == remark.lastLine()
                        ? ", line " + remark.firstLine()
                        : ", lines " + remark.firstLine() + " to " + remark.lastLine()))
        .toList();
  }

  @Override
  public String locate(RowPosition position) {
    return files.locate(position);
  }
}
