package dev.stillpoint.data.cells;

import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.data.text.DecimalParser;
import dev.stillpoint.data.text.EightBytes;
import dev.stillpoint.model.features.Cells;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives cells the codes of a {@link CellBatch}, so that a cell that repeats is stored and parsed
 * once. Equal cells of two columns have different codes.
 */
public final class CellCoder {
  private static final int MOST_ENTRIES = 1 << 20;
  private static final int MOST_BYTES = 32 << 20;

  /** Past so many entries, a column whose cells are nearly all new is no longer looked up. */
  private static final int TRIAL_ENTRIES = 256;

  private static final int LONGEST_ENTRY = 1023;
  private static final int CODE_BITS = 21;
  private static final int SLOT = 3;

  private final CellStore dictionary = new CellStore();
  private final CellStore literals = new CellStore();
  private final DecimalParser decimals = new DecimalParser();
  private byte[] scratch = new byte[64];
  private final int[] entries;
  private final boolean[] unique;

  /**
   * Open addressing. A slot is the cell's column, kind and length above 1 + its code, and then its
   * first sixteen bytes. So finding a short cell seldom touches a second cache line.
   */
  private long[] slots = new long[SLOT << 10];

  private ToDoubleFunction<String> numbers = Cells::number;
  private boolean decimalComma;
  private long rows;
  private int published;

  /** Keeps the compiler from dropping a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private long loaded;

  CellCoder(int columns) {
    entries = new int[columns];
    unique = new boolean[columns];
  }

  /** Says how the text that follows writes numbers. */
  public void readNumbers(ToDoubleFunction<String> parser, boolean withDecimalComma) {
    numbers = parser;
    decimalComma = withDecimalComma;
  }

  /** Counts rows whose cells are about to be coded. */
  public void expect(int count) {
    rows += count;
  }

  int literalBytes() {
    return literals.byteCount();
  }

  /** The code of UTF-8 text. The array must hold eight bytes after the text's end. */
  public int text(int column, byte[] bytes, int from, int to) {
    return code(column, CellStore.TEXT, bytes, from, to - from, Double.NaN);
  }

  /** The code of the UTF-8 text that remains in a buffer. */
  public int text(int column, ByteBuffer text) {
    int length = text.remaining();
    if (length + Long.BYTES > scratch.length) {
      scratch = new byte[2 * length + Long.BYTES];
    }
    text.get(scratch, 0, length);
    return text(column, scratch, 0, length);
  }

  /**
   * Starts to load what {@link #text} will look at. A lookup waits for memory, and these waits
   * overlap if a row's cells are first all prefetched.
   */
  public void prefetch(int column, byte[] bytes, int from, int to) {
    int length = to - from;
    if (entries[column] > TRIAL_ENTRIES && !unique[column] && length <= LONGEST_ENTRY) {
      long tag = tag(column, CellStore.TEXT, length);
      loaded += slots[firstSlot(tag, bytes, from, slots)];
    }
  }

  /** The code of a cell of any type. */
  public int of(int column, @Nullable Object cell) {
    if (cell == null) {
      return code(column, CellStore.NULL, scratch, 0, 0, Double.NaN);
    } else if (cell instanceof Long whole) {
      return bits(column, CellStore.WHOLE, whole, whole.doubleValue());
    } else if (cell instanceof Double real) {
      return bits(column, CellStore.DOUBLE, Double.doubleToLongBits(real), real);
    } else if (cell instanceof Float real) {
      return bits(column, CellStore.FLOAT, Double.doubleToLongBits(real), real);
    } else if (cell instanceof LocalDate date) {
      return bits(column, CellStore.DATE, date.toEpochDay(), Double.NaN);
    } else if (cell instanceof String text) {
      return text(column, ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)));
    }
    int literal = literals.add(cell);
    literals.setNumber(literal, cell instanceof Number number ? number.doubleValue() : Double.NaN);
    return ~literal;
  }

  /** The cell of bare bytes: their text, as older writers mean them, or else their digits. */
  public static String textOf(byte[] bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
  }

  private int bits(int column, byte kind, long bits, double number) {
    EightBytes.set(scratch, 0, bits);
    return code(column, kind, scratch, 0, Long.BYTES, number);
  }

  private int code(int column, byte kind, byte[] bytes, int from, int length, double number) {
    if (unique[column] || length > LONGEST_ENTRY) {
      return ~add(literals, kind, bytes, from, length, number);
    }
    long head = word(bytes, from, length);
    long second = length > Long.BYTES ? word(bytes, from + Long.BYTES, length - Long.BYTES) : 0;
    long tag = tag(column, kind, length);
    long[] table = slots;
    int slot = firstSlot(tag, bytes, from, table);
    for (long entry = table[slot]; entry != 0; entry = table[slot]) {
      if (entry >>> CODE_BITS == tag
          && table[slot + 1] == head
          && table[slot + 2] == second
          && (length <= 2 * Long.BYTES || holds(codeIn(entry), bytes, from, length))) {
        return codeIn(entry);
      }
      slot = next(slot, table);
    }
    return enter(column, kind, bytes, from, length, number, slot);
  }

  /** Gives a new cell a code. This is apart, so that the search is small and compiles soon. */
  private int enter(
      int column, byte kind, byte[] bytes, int from, int length, double number, int slot) {
    if (dictionary.size() == MOST_ENTRIES || dictionary.byteCount() > MOST_BYTES) {
      return ~add(literals, kind, bytes, from, length, number);
    }
    int code = add(dictionary, kind, bytes, from, length, number);
    slots[slot] = tag(column, kind, length) << CODE_BITS | (code + 1);
    slots[slot + 1] = word(bytes, from, length);
    slots[slot + 2] = length > Long.BYTES ? word(bytes, from + Long.BYTES, length - Long.BYTES) : 0;
    unique[column] = ++entries[column] > TRIAL_ENTRIES + 0.9 * rows;
    if (2 * SLOT * dictionary.size() > slots.length) {
      grow();
    }
    return code;
  }

  private long tag(int column, byte kind, int length) {
    return (long) column << 14 | (decimalComma ? 1 << 13 : 0) | kind << 10 | length;
  }

  private static int next(int slot, long[] table) {
    return slot + SLOT == table.length ? 0 : slot + SLOT;
  }

  /** Up to eight bytes. */
  private static long word(byte[] bytes, int from, int length) {
    return EightBytes.at(bytes, from) & (length >= Long.BYTES ? -1 : (1L << (8 * length)) - 1);
  }

  private static int codeIn(long entry) {
    return (int) (entry & ((1 << CODE_BITS) - 1)) - 1;
  }

  private static int firstSlot(long tag, byte[] bytes, int from, long[] table) {
    int length = (int) tag & LONGEST_ENTRY;
    long hash = word(bytes, from, length) + tag * RowHash.BASE;
    for (int at = Long.BYTES; at < length; at += Long.BYTES) {
      hash = (hash ^ (hash >>> 32)) * RowHash.BASE;
      hash += EightBytes.at(bytes, from + Math.min(at, length - Long.BYTES));
    }
    long share = ((hash ^ (hash >>> 32)) * RowHash.BASE) >>> 32;
    return SLOT * (int) ((share * (table.length / SLOT)) >>> 32);
  }

  private boolean holds(int code, byte[] bytes, int from, int length) {
    int start = dictionary.start(code);
    return Arrays.equals(dictionary.bytes(), start, start + length, bytes, from, from + length);
  }

  private void grow() {
    long[] table = new long[2 * slots.length];
    for (int old = 0; old < slots.length; old += SLOT) {
      long entry = slots[old];
      if (entry != 0) {
        int slot =
            firstSlot(
                entry >>> CODE_BITS, dictionary.bytes(), dictionary.start(codeIn(entry)), table);
        while (table[slot] != 0) {
          slot = next(slot, table);
        }
        System.arraycopy(slots, old, table, slot, SLOT);
      }
    }
    slots = table;
  }

  private int add(CellStore store, byte kind, byte[] bytes, int from, int length, double number) {
    int cell = store.add(kind, bytes, from, length);
    store.setNumber(cell, kind == CellStore.TEXT ? parseLast(store) : number);
    return cell;
  }

  private double parseLast(CellStore store) {
    int cell = store.size() - 1;
    if (store.bytes()[store.start(cell)] > '9') {
      return Double.NaN;
    }
    if (!decimalComma) {
      double plain = decimals.parse(store.bytes(), store.start(cell));
      if (decimals.end() == store.byteCount() && !Double.isNaN(plain)) {
        return plain;
      }
    }
    return numbers.applyAsDouble(String.valueOf(store.get(cell)));
  }

  /** A batch of the codes given since the last one. */
  CellBatch batch(int[] codes, int[] files, long[] offsets, @Nullable InputFault fault) {
    var batch =
        new CellBatch(codes, dictionary.from(published), literals.from(0), files, offsets, fault);
    published = dictionary.size();
    literals.clear();
    return batch;
  }
}
