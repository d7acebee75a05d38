package dev.stillpoint.data.cells;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.RowPosition;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Makes the batches of one task from a format's rows. A batch with a fault is the last. */
public abstract class BatchReader implements Iterator<CellBatch> {
  private static final int MOST_ROWS = 4096;

  /**
   * Spark's cache weighs a partition only after every 16th element, and its disk streams hold on to
   * the last 100. Neither counts against its share of the heap, so batches must be small.
   */
  private static final int MOST_VALUES = 1 << 14;

  private static final int MOST_BYTES = 256 << 10;

  /** A wide table's batch is larger, since turning to the next column costs more than a cell. */
  private static final int LEAST_ROWS = 16;

  protected final CellCoder coder;

  /** The cells of the open batch, row by row. */
  protected final int[] codes;

  private final int width;
  private final int mostValues;
  private final int[] files;
  private final long[] offsets;
  private int rows;
  private long values;
  private boolean ended;

  protected BatchReader(int width) {
    this.width = width;

    mostValues = Math.max(MOST_VALUES, LEAST_ROWS * width);
    files = new int[Math.min(MOST_ROWS, mostValues / Math.max(1, width))];
    offsets = new long[files.length];
    codes = new int[files.length * width];
    coder = new CellCoder(width, codes);
  }

  /** Adds some rows, unless none are left. Throws an {@link InputException} at a fault. */
  protected abstract boolean read();

  /** Where the last read was. */
  protected abstract RowPosition position();

  /** How many more rows of so many values the open batch takes; at least 1. */
  protected final int room(long valuesPerRow) {
    long fitting = (mostValues - values) / Math.max(1, valuesPerRow);
    return (int) Math.max(1, Math.min(files.length - rows, fitting));
  }

  /** The place in {@link #codes} of the next row. */
  protected final int nextRow() {
    return rows * width;
  }

  /** Closes the next row, whose cells the coder has. An array counts as all its values. */
  protected final void endRow(int file, long offset, long valueCount) {
    files[rows] = file;
    offsets[rows++] = offset;
    values += valueCount;
  }

  @Override
  public final boolean hasNext() {
    return !ended;
  }

  @Override
  public final CellBatch next() {
    if (ended) {
      throw new NoSuchElementException();
    }
    InputFault fault = null;
    rows = 0;
    values = 0;
    try {
      while (!ended
          && rows < files.length
          && values < mostValues
          && coder.literalBytes() < MOST_BYTES) {
        ended = !read();
      }
    } catch (InputException e) {
      ended = true;
      fault = new InputFault(position(), e);
    }
    return coder.batch(
        rows * width, Arrays.copyOf(files, rows), Arrays.copyOf(offsets, rows), fault);
  }
}
