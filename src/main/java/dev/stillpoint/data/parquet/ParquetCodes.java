package dev.stillpoint.data.parquet;

import dev.stillpoint.data.cells.CellCoder;
import java.util.Arrays;

/** Codes a column that has one cell in a row. An entry of its dictionary is coded only once. */
final class ParquetCodes {
  /** Numbers are quick to code again, and their dictionaries are the long ones. */
  private static final int KNOWN_NUMBERS = 1 << 14;

  private final ParquetValues values;
  private final CellCoder coder;
  private final int column;

  /** Below 0 while it is unknown. */
  private final int[] codeOfEntry;

  /** Entries that the coder was just given, each followed by its place in the batch. */
  private int[] given = new int[16];

  private int givenCount;

  ParquetCodes(ParquetValues values, CellCoder coder, int column) {
    this.values = values;
    this.coder = coder;
    this.column = column;
    int size = values.dictionary == null ? 0 : values.dictionary.getMaxId() + 1;
    codeOfEntry = new int[values.type.isText() ? size : Math.min(size, KNOWN_NUMBERS)];
    Arrays.fill(codeOfEntry, -1);
  }

  /** Writes the codes of the next rows' cells to every stride-th place of a range. */
  void read(int[] codes, int from, int to, int stride) {
    for (int at = from; at < to; at += stride) {
      if (values.isPresent()) {
        int entry = values.readEntry();
        codes[at] = entry >= 0 && entry < codeOfEntry.length ? codeOfEntry[entry] : -1;
        if (codes[at] < 0) {
          code(at, entry);
        }
      } else {
        coder.cell(at, column, null);
      }
      values.advance();
    }
    coder.settle();
    for (int i = 0; i < givenCount; i += 2) {
      codeOfEntry[given[i]] = codes[given[i + 1]];
    }
    givenCount = 0;
  }

  private void code(int at, int entry) {
    if (values.type.isText()) {
      coder.text(at, column, values.bytes(entry).toByteBuffer());
    } else {
      Object cell = values.cell(entry);
      coder.cell(at, column, cell instanceof Boolean ? cell.toString() : cell);
    }
    if (entry >= 0 && entry < codeOfEntry.length) {
      given = givenCount == given.length ? Arrays.copyOf(given, 2 * givenCount) : given;
      given[givenCount++] = entry;
      given[givenCount++] = at;
    }
  }
}
