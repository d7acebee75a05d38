package dev.stillpoint.input.csv;

import dev.stillpoint.Setting;
import dev.stillpoint.features.Cells;
import dev.stillpoint.input.Format;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.cells.CellBatch;
import dev.stillpoint.input.files.ByteRange;
import dev.stillpoint.input.rows.RowSource;
import dev.stillpoint.input.table.InputTable;
import dev.stillpoint.input.text.FileOpener;
import dev.stillpoint.input.text.TextFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongToIntFunction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;

/** Delimited files as a table. Each has its own header, and the first names the columns. */
public final class CsvTable implements InputTable {
  /** Of separators that fit equally well, the first wins: a comma may also be a decimal mark. */
  private static final String SEPARATORS = ";\t|,";

  private final TextFiles files;
  private final List<CsvSurvey> surveys;
  private final Broadcast<CsvLayout[]> layouts;
  private final int firstFile;
  private final List<List<ByteRange>> plan;

  /** Takes the number of partitions for so many bytes of packed rows. */
  public CsvTable(
      TextFiles files, Format format, LongToIntFunction partitionsFor, ReadOptions options) {
    this.files = files;
    String separators = format.equals(Format.TSV) ? "\t" : SEPARATORS;
    FileOpener storage = files.storage();
    CsvLayout layout = CsvSurvey.BLANK;
    int file = -1;
    while (layout.equals(CsvSurvey.BLANK)) {
      if (++file == files.input().files().size()) {
        throw RowSource.noRows(name());
      }
      layout =
          checked(
              CsvSurvey.ofStart(storage, files.input().whole(file), separators, layout, options));
    }
    firstFile = file;
    int first = file;
    CsvLayout usual = layout;
    boolean skipsTotals = !options.formatOne();
    surveys =
        files.survey(
            (whole, length) -> {
              CsvSurvey start =
                  whole.file() == first
                      ? new CsvSurvey(usual, TotalRows.End.PLAIN, null)
                      : CsvSurvey.ofStart(storage, whole, separators, usual, options);
              return skipsTotals ? start.withEnd(storage, whole, length) : start;
            });
    layouts =
        files.spark().broadcast(surveys.stream().map(this::checked).toArray(CsvLayout[]::new));
    double growth = Math.max(1, Double.BYTES / usual.bytesPerCell());
    int partitions = partitionsFor.applyAsInt((long) (growth * files.input().bytes()));
    plan = RecordBoundaries.align(files, files.plan(partitions), layouts);
  }

  private CsvLayout checked(CsvSurvey survey) {
    if (survey.fault() != null) {
      throw files.error(survey.fault().position(), survey.fault().cause());
    }
    return survey.layout();
  }

  @Override
  public String name() {
    return files.input().name();
  }

  @Override
  public List<String> columns() {
    return surveys.get(firstFile).layout().columns();
  }

  @Override
  public JavaRDD<CellBatch> batches(int[] columns) {
    FileOpener storage = files.storage();
    Broadcast<CsvLayout[]> all = layouts;
    int first = firstFile;
    return files
        .tasks(plan)
        .flatMap(
            part ->
                new CsvBatches(
                    storage.linesOfTask(part), all.value(), all.value()[first].columns(), columns));
  }

  @Override
  public RowSource.Layout layout() {
    return files.layout();
  }

  @Override
  public List<String> notes() {
    CsvLayout layout = surveys.get(firstFile).layout();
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
              .formatted(files.input().nameOf(firstFile), lines(1, skipped)));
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
    String folder = files.input().folder();
    String file = files.input().whole(firstFile).path();
    if (folder != null && file.substring(folder.length()).matches(".*=.*/.*")) {
      notes.add(
          "Folders named COLUMN=VALUE add no columns to CSV files. To have them, let Spark read %s: add %s header=%s."
              .formatted(name(), Setting.READ_OPTION, layout.dataStart() > 0));
    }
    noteTotals(notes);
    return notes;
  }

  private void noteTotals(List<String> notes) {
    List<String> skipped = new ArrayList<>();
    List<String> kept = new ArrayList<>();
    for (int file = 0; file < surveys.size(); file++) {
      TotalRows.End end = surveys.get(file).end();
      List<TotalRows.Place> totals = end.totals();
      if (!totals.isEmpty()) {
        long last = totals.get(totals.size() - 1).line();
        skipped.add(files.input().nameOf(file) + ", " + lines(totals.get(0).line(), last));
      }
      if (end.doubtful() != null) {
        kept.add(files.input().nameOf(file) + ", line " + end.doubtful().line());
      }
    }
    if (!skipped.isEmpty()) {
      notes.add(
          "Totals of the rows above are skipped in the last line or lines: %s."
              .formatted(Phrases.join(skipped)));
    }
    if (!kept.isEmpty()) {
      notes.add(
          "Named like totals, but not the sums of the rows above, so read as data: %s. If that is wrong, delete the row."
              .formatted(Phrases.join(kept)));
    }
  }

  private static String lines(long first, long last) {
    return first == last ? "line " + first : "lines " + first + " to " + last;
  }

  @Override
  public String locate(RowPosition position) {
    return files.locate(position);
  }
}
