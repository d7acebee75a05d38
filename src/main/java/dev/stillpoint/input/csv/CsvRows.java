package dev.stillpoint.input.csv;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.stillpoint.InputException;
import dev.stillpoint.input.InputFault;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.text.Lines;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The records of delimited files that are data: no header, no empty row and no totals. */
final class CsvRows {
  private static final double[] NO_NUMBERS = {};

  private final Lines lines;
  private final CsvLayout[] layouts;
  private final IntPredicate mayHaveTotals;
  private final Consumer<Remark> remarks;
  private final Map<Character, CsvRecords> records = new HashMap<>();
  private final Queue<CsvRow> ready = new ArrayDeque<>();
  private int file = -1;
  private @Nullable TotalRows totals;
  private @Nullable InputFault fault;
  private boolean ended;

  /** Lines at a file's end that were skipped as totals, or kept though they look like them. */
  @DefaultSerializer(JavaSerializer.class)
  record Remark(int file, long firstLine, long lastLine, boolean skipped) implements Serializable {}

  /**
   * Takes each file's layout, and pieces that start and end between records.
   *
   * @param mayHaveTotals by file; false if other tasks read a part of it
   */
  CsvRows(Lines lines, CsvLayout[] layouts, IntPredicate mayHaveTotals, Consumer<Remark> remarks) {
    this.lines = lines;
    this.layouts = layouts;
    this.mayHaveTotals = mayHaveTotals;
    this.remarks = remarks;
  }

  /** The next row; null after the last one, or after the last one before a {@link #fault}. */
  @Nullable CsvRow next() {
    while (ready.isEmpty() && !ended) {
      readRecord();
    }
    return ready.poll();
  }

  @Nullable InputFault fault() {
    return fault;
  }

  private void readRecord() {
    RowPosition start = null;
    try {
      ended = !lines.advance();
      if (ended || lines.file() != file) {
        changeFile();
      }
      if (!ended && lines.offset() >= layouts[file].dataStart()) {
        start = new RowPosition(file, lines.offset());
        add(start, lines.count());
      }
    } catch (InputException e) {
      RowPosition at = start != null ? start : new RowPosition(lines.file(), lines.offset());
      ended = true;
      fault = new InputFault(at, String.valueOf(e.getMessage()));
      if (at.file() != file) {
        changeFile();
      } else if (totals != null) {
        totals.giveUp();
      }
    }
  }

  private void add(RowPosition start, long line) {
    String[] fields =
        records.computeIfAbsent(layouts[file].separator(), CsvRecords::new).read(lines);
    if (CsvRecords.isEmpty(fields)) {
      return;
    }
    if (totals == null) {
      ready.add(new CsvRow(start, line, fields, NO_NUMBERS));
    } else {
      totals.add(start, line, fields);
    }
  }

  private void changeFile() {
    if (totals != null) {
      report(totals.finish());
    }
    file = lines.file();
    totals = ended || !mayHaveTotals.test(file) ? null : new TotalRows(layouts[file], ready::add);
  }

  private void report(TotalRows.End end) {
    List<CsvRow> skipped = end.totals();
    if (end.stray() != null) {
      ended = true;
      fault =
          new InputFault(
              end.stray().position(),
              "the row is below the totals in line %s, but does not sum up the rows above them."
                      .formatted(skipped.get(0).line())
                  + " Delete the totals, and this row too unless it is an example.");
    } else if (!skipped.isEmpty()) {
      long last = skipped.get(skipped.size() - 1).line();
      remarks.accept(new Remark(file, skipped.get(0).line(), last, true));
    }
    if (end.doubtful() != null) {
      remarks.accept(new Remark(file, end.doubtful().line(), end.doubtful().line(), false));
    }
  }
}
