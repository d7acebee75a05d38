package dev.stillpoint.math.linalg;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps blocks of rows in a file, as their bare arrays, for one thread. A product reads just the
 * rows that it lists into a small window, which stays in the processor's cache, and then runs the
 * same code as in memory. So a batch costs what its rows cost, and no bit changes.
 *
 * <p>The file is read and not mapped, since YARN counts mapped pages against a container. The
 * operating system reads ahead of a pass.
 */
public final class SpillFile {
  /** The rows read at once where they are asked for one after another. */
  private static final int RUN = 64;

  private static final int[] IN_ORDER = IntStream.range(0, RUN).toArray();

  private final FileChannel file;
  private final ByteBuffer buffer =
      ByteBuffer.allocateDirect(1 << 18).order(ByteOrder.nativeOrder());
  private long size;

  /** The window: whose rows it holds, which ones, and their arrays. */
  private @Nullable Spilled owner;

  private final int[] held = new int[RUN];
  private int heldCount;
  private int lastFound;
  private final int[] start = new int[RUN + 1];
  private int[] column = new int[0];
  private double[] value = new double[0];
  private Rows window = new DenseRows(0, 0, value);

  /** Over an empty file, which stays the caller's to close. */
  public SpillFile(FileChannel file) {
    this.file = file;
  }

  /** Writes the rows. The supplier makes a view of them that reads from the file. */
  Supplier<Rows> add(Rows rows) throws IOException {
    int count = rows.count();
    long bytes = rows.bytes();
    int entries = (int) rows.entries();
    if (rows instanceof SparseRows sparse) {
      long starts = write(sparse.start, count + 1);
      long columns = write(sparse.column, entries);
      long values = sparse.allOnes() ? -1 : write(sparse.allValues(), entries);
      return () ->
          new Spilled(
              count, bytes, read(starts, new int[count + 1], 0, count + 1), 0, columns, values);
    }
    int width = ((DenseRows) rows).width;
    long values = write(((DenseRows) rows).values, entries);
    return () -> new Spilled(count, bytes, null, width, -1, values);
  }

  /** Writes the numbers, and returns what reads them. */
  Supplier<double[]> add(double[] values) throws IOException {
    int length = values.length;
    long position = write(values, length);
    return () -> read(position, new double[length], 0, length);
  }

  private long write(int[] values, int length) throws IOException {
    return write(length, Integer.BYTES, (at, count) -> buffer.asIntBuffer().put(values, at, count));
  }

  private long write(double[] values, int length) throws IOException {
    return write(
        length, Double.BYTES, (at, count) -> buffer.asDoubleBuffer().put(values, at, count));
  }

  private long write(int length, int bytes, Pieces.Action fill) throws IOException {
    long first = size;
    for (int at = 0; at < length; at += buffer.capacity() / bytes) {
      int count = Math.min(length - at, buffer.capacity() / bytes);
      buffer.clear().limit(count * bytes);
      fill.on(at, count);
      while (buffer.hasRemaining()) {
        size += file.write(buffer, size);
      }
    }
    return first;
  }

  private int[] read(long position, int[] into, int to, int length) {
    read(
        position,
        length,
        Integer.BYTES,
        (at, some) -> buffer.asIntBuffer().get(into, to + at, some));
    return into;
  }

  private double[] read(long position, double[] into, int to, int length) {
    read(
        position,
        length,
        Double.BYTES,
        (at, some) -> buffer.asDoubleBuffer().get(into, to + at, some));
    return into;
  }

  private void read(long position, int length, int bytes, Pieces.Action drain) {
    try {
      for (int at = 0; at < length; at += buffer.capacity() / bytes) {
        int count = Math.min(length - at, buffer.capacity() / bytes);
        buffer.clear().limit(count * bytes);
        while (buffer.hasRemaining()) {
          if (file.read(buffer, position + (long) at * bytes + buffer.position()) < 0) {
            throw new EOFException("The file of spilled rows was cut short");
          }
        }
        buffer.flip();
        drain.on(at, count);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A block in the file. Only the starts of its sparse rows are in memory. */
  private final class Spilled implements Rows {
    private static final long serialVersionUID = 1L;

    private final int count;
    private final long bytes;
    private final int @Nullable [] starts;
    private final int width;

    /** Places in the file; negative for an array that the block does not have. */
    private final long columns;

    private final long values;

    Spilled(int count, long bytes, int @Nullable [] starts, int width, long columns, long values) {
      this.count = count;
      this.bytes = bytes;
      this.starts = starts;
      this.width = width;
      this.columns = columns;
      this.values = values;
    }

    private int start(int row) {
      return starts == null ? row * width : starts[row];
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Rows inMemory(int[] rows, int listed) {
      if (owner == this && Arrays.equals(rows, 0, listed, held, 0, heldCount)) {
        return window;
      }
      owner = null;
      for (int i = 0; i < RUN; i++) {
        start[i + 1] = start[i] + (i < listed ? start(rows[i] + 1) - start(rows[i]) : 0);
      }
      if (start[RUN] > column.length) {
        column = new int[start[RUN] + start[RUN] / 4];
        value = new double[column.length];
      }
      int first = 0;
      for (int i = 1; i <= listed; i++) {
        if (i == listed || rows[i] != rows[i - 1] + 1) {
          fetch(start(rows[first]), start[i] - start[first], column, value, start[first]);
          first = i;
        }
      }
      System.arraycopy(rows, 0, held, 0, listed);
      heldCount = listed;
      window =
          starts == null
              ? new DenseRows(listed, width, value)
              : new SparseRows(start, column, allOnes() ? null : value);
      owner = this;
      return window;
    }

    @Override
    public boolean isOnDisk() {
      return true;
    }

    @Override
    public int[] placesInMemory(int[] rows) {
      return IN_ORDER;
    }

    private void fetch(int entry, int length, int[] toColumns, double[] toValues, int to) {
      if (columns >= 0) {
        read(columns + (long) entry * Integer.BYTES, toColumns, to, length);
      }
      if (values >= 0) {
        read(values + (long) entry * Double.BYTES, toValues, to, length);
      }
    }

    /** The place of one row in the window, into which it is read if need be. */
    @SuppressWarnings("ReferenceEquality")
    private int find(int row) {
      for (int tried = 0; owner == this && tried < heldCount; tried++) {
        int place = (lastFound + tried) % heldCount;
        if (held[place] == row) {
          lastFound = place;
          return place;
        }
      }
      boolean follows = owner == this && heldCount > 0 && held[heldCount - 1] == row - 1;
      int[] run = IntStream.range(row, follows ? Math.min(count, row + RUN) : row + 1).toArray();
      inMemory(run, run.length);
      return 0;
    }

    @Override
    public int count() {
      return count;
    }

    @Override
    public long entries() {
      return start(count);
    }

    @Override
    public long bytes() {
      return bytes;
    }

    @Override
    public boolean allOnes() {
      return values < 0;
    }

    @Override
    public void margins(int[] rows, int listed, double[] weights, int k, double[] out) {
      inMemory(rows, listed).margins(IN_ORDER, listed, weights, k, out);
    }

    @Override
    public void addRows(int[] rows, int listed, double[] factors, int k, double[] sum) {
      inMemory(rows, listed).addRows(IN_ORDER, listed, factors, k, sum);
    }

    @Override
    public void squaredNorms(int[] rows, int listed, double[] weights, double[] out) {
      inMemory(rows, listed).squaredNorms(IN_ORDER, listed, weights, out);
    }

    @Override
    public void addSquares(int[] rows, int listed, double[] factors, int k, double[] sum) {
      inMemory(rows, listed).addSquares(IN_ORDER, listed, factors, k, sum);
    }

    @Override
    public void countColumns(int[] rows, int listed, double[] counts) {
      inMemory(rows, listed).countColumns(IN_ORDER, listed, counts);
    }

    @Override
    public double squaredNorm(int row) {
      if (allOnes()) {
        return start(row + 1) - start(row);
      }
      int place = find(row);
      return window.squaredNorm(place);
    }

    @Override
    public void forEach(int row, EntryConsumer consumer) {
      int place = find(row);
      window.forEach(place, consumer);
    }

    @Override
    public Rows map(EntryFunction function) {
      return load().map(function);
    }

    @Override
    public Rows select(int[] numbers) {
      return load().select(numbers);
    }

    private Rows load() {
      int[] allColumns = new int[columns < 0 ? 0 : start(count)];
      double[] allValues = new double[values < 0 ? 0 : start(count)];
      fetch(0, start(count), allColumns, allValues, 0);
      return starts == null
          ? new DenseRows(count, width, allValues)
          : new SparseRows(starts, allColumns, allOnes() ? null : allValues);
    }
  }
}
