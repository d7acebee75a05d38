package dev.stillpoint.math.linalg;

import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Row r owns the entries from start[r] up to start[r + 1], exclusive. Its first entries have the
 * values from valueStart[r] up to valueStart[r + 1], and the rest are 1. So a table's text columns,
 * after its numbers, are bare indices.
 */
abstract class CompressedRows implements Serializable {
  private static final long serialVersionUID = 1L;

  final int[] start;
  final int[] column;
  final double[] value;

  /** Null if no entry has a value. */
  final int @Nullable [] valueStart;

  CompressedRows(int[] start, int[] column, int @Nullable [] valueStart, double[] value) {
    this.start = start;
    this.column = column;
    this.valueStart = valueStart;
    this.value = value;
  }

  /** The end of a row's entries that have a value. */
  int valuedEnd(int row) {
    return valueStart == null ? start[row] : valueStart[row + 1] - shift(row);
  }

  /** What turns the number of such an entry into the place of its value. */
  int shift(int row) {
    return valueStart == null ? 0 : valueStart[row] - start[row];
  }

  /** Writes the value of each of a row's entries, from a place on. Returns the array. */
  double[] copyValues(int row, double[] into, int at) {
    int valued = valuedEnd(row) - start[row];
    System.arraycopy(value, valued == 0 ? 0 : start[row] + shift(row), into, at, valued);
    Arrays.fill(into, at + valued, at + start[row + 1] - start[row], 1);
    return into;
  }

  /** Reads the ends of some rows, in a loop so small that the waits for memory overlap. */
  long fetch(int[] rows, int count) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      int from = start[rows[i]];
      int to = start[rows[i] + 1];
      bits += from < to ? column[from] + column[to - 1] : 0;
      bits += valuedEnd(rows[i]) > from ? (long) value[from + shift(rows[i])] : 0;
    }
    return bits;
  }

  /** The value of every entry. */
  double[] allValues() {
    double[] all = new double[start[start.length - 1]];
    for (int row = 0; row < start.length - 1; row++) {
      copyValues(row, all, start[row]);
    }
    return all;
  }
}
