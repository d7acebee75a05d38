package dev.stillpoint.data.csv;

import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.text.EightBytes;
import dev.stillpoint.data.text.Lines;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The fields of a record as ranges of bytes. A plain line is cut where it lies, and any other goes
 * through {@link CsvRecords}.
 */
final class CsvFields {
  private final char separator;
  private final boolean standard;
  private final CsvRecords records;
  private byte[] bytes = {};
  private int[] bounds = new int[64];
  private int count;

  CsvFields(CsvDialect dialect) {
    separator = dialect.separator().charAt(0);
    standard = dialect.isStandard();
    records = new CsvRecords(dialect);
  }

  /** Holds eight bytes after the end of each field. */
  byte[] bytes() {
    return bytes;
  }

  int count() {
    return count;
  }

  int from(int field) {
    return bounds[2 * field];
  }

  int to(int field) {
    return bounds[2 * field + 1];
  }

  String text(int field) {
    return new String(bytes, from(field), to(field) - from(field), StandardCharsets.UTF_8);
  }

  /** Whether this field and all after it are blank. */
  boolean isBlankFrom(int first) {
    for (int field = first; field < count; field++) {
      if (from(field) < to(field) && (bytes[from(field)] > ' ' || !text(field).isBlank())) {
        return false;
      }
    }
    return true;
  }

  /** Reads the record that starts on the current line, and moves to its last line. */
  void read(Lines lines) {
    bytes = lines.bytes();
    if (!standard || !cut(lines.from(), lines.to())) {
      copy(records.read(lines));
    } else if (!EightBytes.isAscii(bytes, lines.from(), lines.to())) {
      CsvRecords.decode(lines);
    }
  }

  /** Gives up at a quoted field that holds a quote or is not closed right before its end. */
  private boolean cut(int from, int to) {
    byte[] line = bytes;
    count = 0;
    for (int at = from; at <= to; at++) {
      while (at < to && isSpace(line[at])) {
        at++;
      }
      int start = at;
      int end;
      if (line[at] == '"') {
        end = EightBytes.find(line, ++start, to, '"');
        at = end + 1;
        if (end == to || (at < to && line[at] != separator)) {
          return false;
        }
      } else {
        at = EightBytes.find(line, start, to, separator);
        end = at;
        while (end > start && isSpace(line[end - 1])) {
          end--;
        }
      }
      add(start, end);
    }
    return count < InputLimits.COLUMNS;
  }

  private boolean isSpace(byte next) {
    return (next & 0xFF) <= ' ' && next != separator;
  }

  private void copy(String[] fields) {
    bytes = new byte[3 * Arrays.stream(fields).mapToInt(String::length).sum() + Long.BYTES];
    count = 0;
    int at = 0;
    for (String field : fields) {
      byte[] encoded = field.getBytes(StandardCharsets.UTF_8);
      System.arraycopy(encoded, 0, bytes, at, encoded.length);
      add(at, at + encoded.length);
      at += encoded.length;
    }
  }

  private void add(int from, int to) {
    if (2 * count == bounds.length) {
      bounds = Arrays.copyOf(bounds, 4 * count);
    }
    bounds[2 * count] = from;
    bounds[2 * count++ + 1] = to;
  }
}
