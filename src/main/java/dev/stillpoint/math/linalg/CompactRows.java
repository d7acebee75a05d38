package dev.stillpoint.math.linalg;

import java.util.Arrays;

/**
 * Copies of a few sparse rows, renumbered to the columns that they use. Products with them touch
 * only arrays of that size, however wide the data is. The arrays are reused.
 */
public final class CompactRows {
  private final boolean allOnes;
  private int[] start = new int[2];
  private int[] column = new int[0];
  private double[] value = new double[0];
  private int[] used = new int[0];
  private int count;
  private int usedCount;

  /** Keeps the compiler from dropping a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  private SparseRows rows = new SparseRows(start, column, null);

  /** With allOnes, every row that will be added must have no values. */
  public CompactRows(boolean allOnes) {
    this.allOnes = allOnes;
  }

  public void clear() {
    count = 0;
  }

  /** Appends the listed rows, which are sparse. */
  public void add(Rows source, int[] listed, int listedCount) {
    SparseRows sparse = (SparseRows) source.inMemory(listed, listedCount);
    int[] places = source.placesInMemory(listed);
    fetched = sparse.fetch(places, listedCount);
    for (int i = 0; i < listedCount; i++) {
      add(sparse, places[i]);
    }
  }

  private void add(SparseRows source, int row) {
    int from = source.start[row];
    int length = source.start[row + 1] - from;
    int at = start[count];
    if (count + 2 > start.length || at + length > column.length) {
      grow(at + length);
    }
    System.arraycopy(source.column, from, column, at, length);
    if (!allOnes) {
      source.copyValues(row, value, at);
    }
    start[++count] = at + length;
  }

  private void grow(int entries) {
    if (count + 2 > start.length) {
      start = Arrays.copyOf(start, 2 * start.length);
    }
    if (entries > column.length) {
      column = Arrays.copyOf(column, entries + entries / 2);
      value = Arrays.copyOf(value, allOnes ? 0 : column.length);
      used = new int[column.length];
    }
    rows = new SparseRows(start, column, allOnes ? null : value);
  }

  /** Renumbers the columns of the rows added since the last {@link #clear}. */
  public void renumber(ColumnSet scratch) {
    usedCount = scratch.renumber(column, start[count], used);
  }

  /** The rows in the order added; those past them are left over from earlier use. */
  public Rows rows() {
    return rows;
  }

  /** The original column for each new one, ascending, in its first {@link #width} places. */
  public int[] columns() {
    return used;
  }

  public int width() {
    return usedCount;
  }
}
