package dev.stillpoint.data;

import dev.stillpoint.model.Cells;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses the totals that a spreadsheet has under its rows, which would pass for an example. */
final class TotalRows {
  private static final int TAIL_BYTES = 1 << 16;
  private static final Pattern EMPTY = Pattern.compile("[\\s,;|\"]*+");
  private static final Pattern TOTAL =
      Pattern.compile("(?i)[\\s,;|\"]*+((?:grand |sub)?totals?|sums?|average|mean)[ :\"]*+[\t,;|]");

  private TotalRows() {}

  /** Looks at the file's last row. A word that starts other rows too is a value like any other. */
  static void refuse(TextFiles files, int file, CsvLayout layout) {
    Piece whole = files.input().whole(file);
    if (layout.dataStart() == Piece.END || files.storage().codec(whole.path()) != null) {
      return; // No spreadsheet compresses, and the end could only be reached through all the rest.
    }
    long start = files.input().files().get(file).getLen() - TAIL_BYTES;
    Piece tail = whole.between(Math.max(layout.dataStart(), start), Piece.END);
    Set<String> seen = new HashSet<>();
    String word = null;
    long offset = 0;
    try (Lines lines = files.storage().lines(List.of(tail))) {
      while (lines.advance()) {
        String line =
            new String(
                lines.bytes(), lines.from(), lines.to() - lines.from(), StandardCharsets.UTF_8);
        if (!EMPTY.matcher(line).matches()) {
          Matcher total = TOTAL.matcher(line);
          word = total.lookingAt() && seen.add(total.group(1)) ? total.group(1) : null;
          offset = lines.offset();
        }
      }
    }
    if (word != null) {
      throw files.error(
          new Position(file, offset),
          "the last row starts with %s, as if it summed up the others. Delete it, or if it is an"
                  .formatted(Cells.quote(word))
              + " example, move it up.");
    }
  }
}
