package dev.stillpoint.input.csv;

import dev.stillpoint.InputException;
import dev.stillpoint.input.RowPosition;
import dev.stillpoint.input.files.ByteRange;
import dev.stillpoint.input.text.FileOpener;
import dev.stillpoint.input.text.Lines;
import dev.stillpoint.input.text.TextFiles;
import dev.stillpoint.spark.Jobs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.broadcast.Broadcast;

/**
 * Only a task that reads all of a file can tell its totals. So tasks glance at the end of each file
 * that would be cut, and the few that may have totals are left whole.
 */
final class FileEnds {
  private static final int TAIL_BYTES = 1 << 16;
  private static final int TAIL_BYTES_PER_COLUMN = 1 << 10;

  private FileEnds() {}

  /** The same plan, but the first piece of a file that may end in totals takes all of it. */
  static List<List<ByteRange>> keepTotalsWhole(
      TextFiles files, List<List<ByteRange>> plan, Broadcast<CsvLayout[]> layouts) {
    List<ByteRange> tails = new ArrayList<>();
    for (int file : cutFiles(plan)) {
      CsvLayout layout = layouts.value()[file];
      long bytes = TAIL_BYTES + (long) TAIL_BYTES_PER_COLUMN * layout.columns().size();
      long start = Math.max(layout.dataStart(), files.input().files().get(file).getLen() - bytes);
      if (start != ByteRange.END) {
        tails.add(files.input().whole(file).between(start, ByteRange.END));
      }
    }
    if (tails.isEmpty()) {
      return plan;
    }
    FileOpener storage = files.storage();
    Set<Integer> whole =
        Set.copyOf(
            Jobs.run(
                files.spark().sc(),
                () ->
                    files
                        .tasks(tails)
                        .filter(tail -> mayHoldTotals(storage, tail, layouts.value()[tail.file()]))
                        .map(ByteRange::file)
                        .collect()));
    List<List<ByteRange>> joined = new ArrayList<>();
    for (List<ByteRange> task : plan) {
      List<ByteRange> pieces = new ArrayList<>(task);
      pieces.removeIf(piece -> whole.contains(piece.file()) && piece.start() > 0);
      pieces.replaceAll(
          piece -> whole.contains(piece.file()) ? piece.between(0, ByteRange.END) : piece);
      joined.add(pieces);
    }
    return joined;
  }

  /** The files that no one task reads from start to end. */
  static Set<Integer> cutFiles(List<List<ByteRange>> plan) {
    Set<Integer> cut = new HashSet<>();
    plan.stream().flatMap(List::stream).filter(p -> p.start() > 0).forEach(p -> cut.add(p.file()));
    return cut;
  }

  /** The tail may start inside quotes, so each line is taken for a record of its own. */
  private static boolean mayHoldTotals(FileOpener storage, ByteRange tail, CsvLayout layout) {
    TotalRows totals = new TotalRows(layout, row -> {});
    CsvRecords records = new CsvRecords(layout.separator());
    try (Lines lines = storage.lines(List.of(tail))) {
      while (lines.advance()) {
        String[] fields = fieldsOfLine(records, lines, layout.separator());
        if (!CsvRecords.isEmpty(fields)) {
          totals.add(new RowPosition(tail.file(), lines.offset()), lines.count(), fields);
        }
      }
    } catch (InputException e) {
      return false; // The read that follows meets the same fault, and reports it in its turn.
    }
    return totals.mayEndInTotals();
  }

  /** None if the line is no whole record. */
  private static String[] fieldsOfLine(CsvRecords records, Lines line, char separator) {
    try {
      return CsvRecords.endsInQuotes(line, separator, false) ? new String[0] : records.read(line);
    } catch (InputException e) {
      return new String[0];
    }
  }
}
