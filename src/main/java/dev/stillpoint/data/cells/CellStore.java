package dev.stillpoint.data.cells;

import dev.stillpoint.data.text.EightBytes;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A list of cells in a few flat arrays, each with the number that it stands for. */
public final class CellStore implements Serializable {
  private static final long serialVersionUID = 1L;

  // The kinds of cell. From WHOLE to DATE, the bytes are those of one long.
  static final byte TEXT = 0;
  static final byte NULL = 1;
  static final byte WHOLE = 2;
  static final byte FLOAT = 3;
  static final byte DOUBLE = 4;
  static final byte DATE = 5;
  private static final byte OBJECT = 6;

  /** Room after the last cell, so that text can be read eight bytes at a time. */
  private static final int SLACK = 16;

  private int size;
  private byte[] kinds = {};
  private double[] numbers = {};
  private int[] starts = {0};
  private byte[] bytes = new byte[SLACK];
  private @Nullable Object[] objects = {};

  int size() {
    return size;
  }

  int byteCount() {
    return starts[size];
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int cell) {
    return starts[cell];
  }

  public double number(int cell) {
    return numbers[cell];
  }

  void setNumber(int cell, double number) {
    numbers[cell] = Double.isFinite(number) ? number : Double.NaN;
  }

  public @Nullable Object get(int cell) {
    int start = starts[cell];
    return switch (kinds[cell]) {
      case TEXT -> new String(bytes, start, starts[cell + 1] - start, StandardCharsets.UTF_8);
      case WHOLE -> Long.valueOf(EightBytes.at(bytes, start));
      case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(EightBytes.at(bytes, start)));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(EightBytes.at(bytes, start)));
      case DATE -> LocalDate.ofEpochDay(EightBytes.at(bytes, start));
      case OBJECT -> objects[cell];
      default -> null;
    };
  }

  /** Adds a cell, followed for now by a zero byte, and returns its place. */
  int add(byte kind, byte[] source, int from, int length) {
    reserve(1, length);
    int start = starts[size];
    System.arraycopy(source, from, bytes, start, length);
    bytes[start + length] = 0;
    kinds[size] = kind;
    starts[size + 1] = start + length;
    return size++;
  }

  int add(Object value) {
    int cell = add(OBJECT, bytes, 0, 0);
    if (objects.length <= cell) {
      objects = Arrays.copyOf(objects, kinds.length);
    }
    objects[cell] = value;
    return cell;
  }

  /** Adds the cells of another store. Only an empty store takes objects. */
  public void addAll(CellStore other) {
    reserve(other.size, other.byteCount());
    System.arraycopy(other.kinds, 0, kinds, size, other.size);
    System.arraycopy(other.numbers, 0, numbers, size, other.size);
    System.arraycopy(other.bytes, 0, bytes, starts[size], other.byteCount());
    for (int i = 1; i <= other.size; i++) {
      starts[size + i] = starts[size] + other.starts[i];
    }
    if (other.objects.length > 0) {
      objects = Arrays.copyOf(other.objects, other.size);
    }
    size += other.size;
  }

  /** Takes out the cells, in arrays that just fit. */
  CellStore drain() {
    CellStore copy = new CellStore();
    copy.addAll(this);
    size = 0;
    objects = new Object[0];
    return copy;
  }

  private void reserve(int cells, int length) {
    if (size + cells > kinds.length) {
      int room = Math.max(size + cells, 2 * size);
      kinds = Arrays.copyOf(kinds, room);
      numbers = Arrays.copyOf(numbers, room);
      starts = Arrays.copyOf(starts, room + 1);
    }
    int needed = Math.addExact(starts[size], length + SLACK);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * starts[size]));
    }
  }
}
