package dev.stillpoint.data.csv;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.files.ByteRange;
import dev.stillpoint.data.text.FileOpener;
import dev.stillpoint.data.text.Lines;
import dev.stillpoint.data.text.TextFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.Function;

/**
 * Moves the cuts in delimited files out of quoted fields. A task cannot know whether its piece
 * starts inside one, so it follows the quotes for both cases, and the driver chains the answers.
 */
final class RecordBoundaries {
  /**
   * Whether a piece ends inside quotes, if it starts outside of them and if it starts inside.
   *
   * @param firstRecord where its first record starts, if the piece starts inside quotes
   */
  private record Quotes(boolean fromOutside, boolean fromInside, long firstRecord)
      implements Serializable {}

  private static final Quotes NO_QUOTES = new Quotes(false, false, ByteRange.END);

  private RecordBoundaries() {}

  /** The same plan, with every piece starting at a record. Some pieces may become empty. */
  static List<List<ByteRange>> align(
      TextFiles files, List<List<ByteRange>> plan, Shared<List<CsvLayout>> layouts) {
    List<ByteRange> pieces = new ArrayList<>(plan.stream().flatMap(List::stream).toList());
    if (pieces.stream().allMatch(piece -> piece.start() == 0)) {
      return plan;
    }
    FileOpener storage = files.storage();
    Set<Integer> cutFiles =
        pieces.stream().filter(p -> p.start() > 0).map(ByteRange::file).collect(Collectors.toSet());
    Function<ByteRange, Quotes> follow =
        piece ->
            cutFiles.contains(piece.file())
                ? follow(storage, piece, layouts.value().get(piece.file()))
                : NO_QUOTES;
    moveCuts(pieces, Rdds.collect(files.tasks(plan).flatMap(List::iterator).map(follow)));
    List<List<ByteRange>> aligned = new ArrayList<>();
    int next = 0;
    for (List<ByteRange> task : plan) {
      aligned.add(new ArrayList<>(pieces.subList(next, next + task.size())));
      next += task.size();
    }
    return aligned;
  }

  private static void moveCuts(List<ByteRange> pieces, List<Quotes> answers) {
    boolean[] inside = new boolean[pieces.size()];
    for (int i = 1; i < inside.length; i++) {
      Quotes before = answers.get(i - 1);
      inside[i] =
          pieces.get(i).start() > 0 && (inside[i - 1] ? before.fromInside : before.fromOutside);
    }
    for (int i = inside.length - 1; i > 0; i--) {
      if (inside[i]) {
        ByteRange piece = pieces.get(i);
        long cut = Math.min(answers.get(i).firstRecord, piece.end());
        pieces.set(i, piece.between(cut, piece.end()));
        pieces.set(i - 1, pieces.get(i - 1).between(pieces.get(i - 1).start(), cut));
      }
    }
  }

  private static Quotes follow(FileOpener storage, ByteRange piece, CsvLayout layout) {
    CsvRecords records = new CsvRecords(layout.dialect());
    boolean fromOutside = false;
    boolean fromInside = true;
    long firstRecord = ByteRange.END;
    try (Lines lines = storage.lines(List.of(piece))) {
      while (lines.advance()) {
        if (lines.offset() >= layout.dataStart()) {
          boolean agreed = fromOutside == fromInside;
          fromOutside = records.endsInQuotes(lines, fromOutside);
          fromInside = agreed ? fromOutside : records.endsInQuotes(lines, fromInside);
          firstRecord = fromInside ? firstRecord : Math.min(firstRecord, lines.nextOffset());
          lines.skipLinesWithout(layout.dialect().quote());
        }
      }
    } catch (InputException e) {
      // The full read finds the same fault, and reports it.
      return NO_QUOTES;
    }
    return new Quotes(fromOutside, fromInside, firstRecord);
  }
}
