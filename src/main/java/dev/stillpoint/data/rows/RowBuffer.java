package dev.stillpoint.data.rows;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.SparseRows;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Collects rows entry by entry, and packs them into blocks of exact size. */
public final class RowBuffer {
  /** Keeps a block's arrays just under 2 and 4 MiB, where they fill whole regions of G1. */
  private static final int BLOCK_ENTRIES = 510_000;

  private static final int BLOCK_ROWS = 60_000;
  private static final int SHORT_ROW = 64;

  private final Map<Extra, double[]> extras = new EnumMap<>(Extra.class);
  private int[] start = new int[65];
  private double[] labels = new double[64];
  private double[] weights = new double[64];
  private int[] column = new int[1024];
  private double[] value = new double[1024];
  private int rows;
  private int size;
  private int width;
  private boolean allOnes = true;

  public boolean isEmpty() {
    return rows == 0;
  }

  public boolean isFull() {
    return start[rows] >= BLOCK_ENTRIES || rows >= BLOCK_ROWS;
  }

  /** Adds an entry to the open row. */
  public void add(int index, double entry) {
    if (size == column.length) {
      column = Arrays.copyOf(column, 2 * size);
      value = Arrays.copyOf(value, 2 * size);
    }
    column[size] = index;
    value[size++] = entry;
  }

  /** Adds to an extra of the open row. One that a row lacks is 0. */
  public void addExtra(Extra extra, double number) {
    double[] numbers = extras.computeIfAbsent(extra, absent -> new double[64]);
    if (rows >= numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * rows);
      extras.put(extra, numbers);
    }
    numbers[rows] += number;
  }

  /** Adds the extras of a block's row to those of the open row. */
  public void addExtras(Block block, int row) {
    block.extras().forEach((extra, numbers) -> addExtra(extra, numbers[row]));
  }

  /**
   * Adds entries to the open row.
   *
   * @param indices null for 0, 1, 2 and so on
   */
  void addAll(int firstIndex, int @Nullable [] indices, double[] entries) {
    int count = entries.length;
    if (size + count > column.length) {
      column = Arrays.copyOf(column, 2 * (size + count));
      value = Arrays.copyOf(value, column.length);
    }
    System.arraycopy(entries, 0, value, size, count);
    int[] columns = column;
    int from = size;
    for (int e = 0; e < count; e++) {
      columns[from + e] = firstIndex + (indices == null ? e : indices[e]);
    }
    size += count;
  }

  /** Takes out the open row, sorted and without zeros. Entries of one index are added up. */
  public <T> T takeRow(BiFunction<int[], double[], T> make) {
    sortRow(true);
    int from = start[rows];
    int end = from;
    for (int e = from; e < size; e++) {
      column[end] = column[e];
      value[end] = value[e];
      end += value[e] == 0 ? 0 : 1;
    }
    dropRow();
    return make.apply(Arrays.copyOfRange(column, from, end), Arrays.copyOfRange(value, from, end));
  }

  /** Forgets the open row's entries. */
  public void dropRow() {
    size = start[rows];
  }

  /** Sorts the open row. An index that it holds twice is added up if that is allowed. */
  void sortRow(boolean addDuplicates) {
    int from = start[rows];
    int gaps = 0;
    for (int e = from + 1; e < size; e++) {
      gaps |= column[e] - column[e - 1] - 1;
    }
    if (gaps < 0) {
      sort(from, addDuplicates);
    }
  }

  private void sort(int from, boolean addDuplicates) {
    if (size - from <= SHORT_ROW) {
      sortShort(from);
    } else {
      sortLong(from);
    }
    int end = size;
    size = from + 1;
    for (int e = size; e < end; e++) {
      if (column[size - 1] != column[e]) {
        column[size] = column[e];
        value[size++] = value[e];
      } else if (addDuplicates) {
        value[size - 1] += value[e];
      } else {
        throw new InputException(
            "duplicate index " + column[e] + ". Give each index once in a row.");
      }
    }
  }

  /** By insertion. */
  private void sortShort(int from) {
    int[] columns = column;
    double[] values = value;
    for (int e = from + 1; e < size; e++) {
      int index = columns[e];
      double entry = values[e];
      int at = e;
      for (; at > from && columns[at - 1] > index; at--) {
        columns[at] = columns[at - 1];
        values[at] = values[at - 1];
      }
      columns[at] = index;
      values[at] = entry;
    }
  }

  private void sortLong(int from) {
    long[] order = new long[size - from];
    double[] values = Arrays.copyOfRange(value, from, size);
    Arrays.setAll(order, e -> (long) column[from + e] << 32 | e);
    Arrays.sort(order);
    for (int e = 0; e < order.length; e++) {
      column[from + e] = (int) (order[e] >> 32);
      value[from + e] = values[(int) order[e]];
    }
  }

  /** Drops the sorted open row's indices outside a range, and counts their values but for zeros. */
  int clipRow(int lowest, int highest) {
    if (lowestIndex() >= lowest && highestIndex() <= highest) {
      return 0;
    }
    int end = size;
    int dropped = 0;
    size = start[rows];
    for (int e = size; e < end; e++) {
      if (column[e] >= lowest && column[e] <= highest) {
        add(column[e], value[e]);
      } else if (value[e] != 0) {
        dropped++;
      }
    }
    return dropped;
  }

  /** The sorted open row's first index, or the largest int if it has none. */
  int lowestIndex() {
    return size == start[rows] ? Integer.MAX_VALUE : column[start[rows]];
  }

  /** The sorted open row's last index, or -1. */
  int highestIndex() {
    return size == start[rows] ? -1 : column[size - 1];
  }

  /** Closes the open row, whose indices ascend, and drops its zeros. Returns its hash. */
  public long endRow(double label, double weight) {
    int[] columns = column;
    double[] values = value;
    int end = size;
    int kept = start[rows];
    long unlikeOne = 0;
    long hash = 0;
    for (int e = kept; e < end; e++) {
      double entry = values[e];
      if (entry != 0) {
        unlikeOne |= Double.doubleToRawLongBits(entry) ^ Double.doubleToRawLongBits(1);
        hash += RowHash.entry(columns[e], entry);
        columns[kept] = columns[e];
        values[kept++] = entry;
      }
    }
    allOnes &= unlikeOne == 0;
    size = kept;
    width = size == 0 ? 0 : Math.max(width, column[size - 1] + 1);
    if (rows == labels.length) {
      start = Arrays.copyOf(start, 2 * rows + 1);
      labels = Arrays.copyOf(labels, 2 * rows);
      weights = Arrays.copyOf(weights, 2 * rows);
    }
    labels[rows] = label;
    weights[rows++] = weight;
    start[rows] = size;
    return hash;
  }

  /**
   * Takes out the closed rows, with firstIndex as column 0. They are dense if that takes no more
   * room than an index and a value for each entry.
   */
  public Block pack(int firstIndex) {
    int columns = width - firstIndex;
    long sparseBytes = (allOnes ? 4L : 12L) * start[rows] + 4L * rows;
    boolean dense = columns > 0 && 8L * rows * columns <= sparseBytes;
    Map<Extra, double[]> taken = new EnumMap<>(Extra.class);
    extras.forEach((extra, numbers) -> taken.put(extra, Arrays.copyOf(numbers, rows)));
    extras.clear();
    Block block =
        new Block(
            dense ? dense(firstIndex, columns) : sparse(firstIndex),
            Arrays.copyOf(labels, rows),
            Arrays.stream(weights, 0, rows).allMatch(weight -> weight == 1)
                ? null
                : Arrays.copyOf(weights, rows),
            taken);
    rows = 0;
    size = 0;
    width = 0;
    allOnes = true;
    return block;
  }

  private Rows dense(int firstIndex, int columns) {
    double[] values = new double[rows * columns];
    for (int row = 0; row < rows; row++) {
      int at = row * columns - firstIndex;
      if (start[row + 1] - start[row] == columns) {
        System.arraycopy(value, start[row], values, row * columns, columns);
        continue;
      }
      for (int e = start[row]; e < start[row + 1]; e++) {
        values[at + column[e]] = value[e];
      }
    }
    DenseRows packed = new DenseRows(rows, columns, values);
    if (isFull()) {
      packed.warmUp();
    }
    return packed;
  }

  private Rows sparse(int firstIndex) {
    int[] columns = new int[start[rows]];
    for (int e = 0; e < columns.length; e++) {
      columns[e] = column[e] - firstIndex;
    }
    return SparseRows.packed(Arrays.copyOf(start, rows + 1), columns, value);
  }
}
