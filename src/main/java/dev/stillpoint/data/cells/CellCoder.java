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
 *
 * <p>A lookup mostly waits for memory. So cells are queued, and looked up many at a time in a small
 * loop, where the waits overlap.
 */
public final class CellCoder {
  private static final int MOST_ENTRIES = 1 << 20;
  private static final int MOST_WORDS = 6 << 20;

  /** Past so many entries, a column whose cells are nearly all new is no longer looked up. */
  private static final int TRIAL_ENTRIES = 256;

  private static final int LONGEST_ENTRY = 1023;
  private static final int CODE_BITS = 21;
  private static final int KIND_SHIFT = 10;
  private static final int COLUMN_SHIFT = 14;

  /** The words of a key of up to sixteen bytes. */
  private static final int SHORT_KEY = 3;

  private static final int QUEUED_WORDS = 768;

  private final int[] codes;
  private final CellStore added = new CellStore();
  private final CellStore literals = new CellStore();
  private final DecimalParser decimals = new DecimalParser();
  private final byte[] spelled = new byte[LONGEST_ENTRY + 2 * Long.BYTES];
  private byte[] scratch = new byte[64];
  private final int[] entries;
  private final boolean[] unique;

  /**
   * The dictionary's keys, from place 1 on. A key is a word with the cell's column, kind and length
   * above its code, and then its bytes. Common cells tend to come first, and so share cache lines.
   */
  private long[] keys = new long[1 << 10];

  private int keyWords = 1;
  private int size;

  /** Open addressing: the place of a key, or 0. */
  private int[] slots = new int[1 << 10];

  /** The keys that wait, and for each its hash, its place in the batch and its first slot. */
  private final long[] queue = new long[QUEUED_WORDS + words(LONGEST_ENTRY)];

  private final int[] hashes = new int[QUEUED_WORDS / SHORT_KEY + 1];
  private final int[] places = new int[hashes.length];
  private final int[] guesses = new int[hashes.length];
  private int queued;
  private int queuedWords;
  private ToDoubleFunction<String> numbers = Cells::number;
  private boolean decimalComma;
  private long rows;

  /** Writes to the codes of the open batch, where they are once the coder is {@link #settle}d. */
  CellCoder(int columns, int[] codes) {
    this.codes = codes;
    entries = new int[columns];
    unique = new boolean[columns];
  }

  /** Says how the text that follows writes numbers. */
  public void readNumbers(ToDoubleFunction<String> parser, boolean withDecimalComma) {
    settle();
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

  /** Codes UTF-8 text at a place of the batch. The array must hold eight bytes after its end. */
  public void text(int at, int column, byte[] bytes, int from, int to) {
    put(at, column, CellStore.TEXT, bytes, from, to - from);
  }

  /** The same for the text that remains in a buffer. */
  public void text(int at, int column, ByteBuffer text) {
    int length = text.remaining();
    if (length + Long.BYTES > scratch.length) {
      scratch = new byte[2 * length + Long.BYTES];
    }
    text.get(scratch, 0, length);
    text(at, column, scratch, 0, length);
  }

  /** The same for a cell of any type. */
  public void cell(int at, int column, @Nullable Object cell) {
    if (cell == null) {
      put(at, column, CellStore.NULL, scratch, 0, 0);
    } else if (cell instanceof Long whole) {
      bits(at, column, CellStore.WHOLE, whole);
    } else if (cell instanceof Double real) {
      bits(at, column, CellStore.DOUBLE, Double.doubleToLongBits(real));
    } else if (cell instanceof Float real) {
      bits(at, column, CellStore.FLOAT, Double.doubleToLongBits(real));
    } else if (cell instanceof LocalDate date) {
      bits(at, column, CellStore.DATE, date.toEpochDay());
    } else if (cell instanceof String text) {
      text(at, column, ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)));
    } else {
      int literal = literals.add(cell);
      literals.setNumber(literal, cell instanceof Number n ? n.doubleValue() : Double.NaN);
      codes[at] = ~literal;
    }
  }

  /** The cell of bare bytes: their text, as older writers mean them, or else their digits. */
  public static String textOf(byte[] bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
  }

  private void bits(int at, int column, byte kind, long bits) {
    EightBytes.set(scratch, 0, bits);
    put(at, column, kind, scratch, 0, Long.BYTES);
  }

  private void put(int at, int column, byte kind, byte[] bytes, int from, int length) {
    if (unique[column] || length > LONGEST_ENTRY) {
      codes[at] = ~add(literals, kind, bytes, from, length);
      return;
    }
    int key = queuedWords;
    int comma = decimalComma ? 1 << (COLUMN_SHIFT - 1) : 0;
    queue[key] = ((long) column << COLUMN_SHIFT | comma | kind << KIND_SHIFT | length) << CODE_BITS;
    queue[key + 1] = word(bytes, from, length);
    queue[key + 2] = length > Long.BYTES ? word(bytes, from + Long.BYTES, length - Long.BYTES) : 0;
    queuedWords += SHORT_KEY;
    for (int done = 2 * Long.BYTES; done < length; done += Long.BYTES) {
      queue[queuedWords++] = word(bytes, from + done, length - done);
    }
    hashes[queued] = hash(queue, key);
    places[queued++] = at;
    if (queuedWords >= QUEUED_WORDS) {
      settle();
    }
  }

  /** Writes the codes of all cells that were given. */
  public void settle() {
    for (int i = 0; i < queued; i++) {
      guesses[i] = slots[hashes[i] & (slots.length - 1)];
    }
    for (int i = 0; i < queued; i++) {
      codes[places[i]] = codeIn(keys[guesses[i]]);
    }
    for (int i = 0, key = 0; i < queued; key += words(lengthIn(queue[key])), i++) {
      if (!holds(guesses[i], key)) {
        codes[places[i]] = find(key, hashes[i]);
      }
    }
    queued = 0;
    queuedWords = 0;
  }

  /** Whether the dictionary has, at a place, a key of the queue. */
  private boolean holds(int place, int key) {
    long differences = (keys[place] ^ queue[key]) >>> CODE_BITS;
    differences |= (keys[place + 1] ^ queue[key + 1]) | (keys[place + 2] ^ queue[key + 2]);
    int words = words(lengthIn(queue[key]));
    return place > 0
        && differences == 0
        && (words == SHORT_KEY
            || Arrays.equals(keys, place + 1, place + words, queue, key + 1, key + words));
  }

  private int find(int key, int hash) {
    int slot = hash & (slots.length - 1);
    while (slots[slot] != 0 && !holds(slots[slot], key)) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slots[slot] != 0 ? codeIn(keys[slots[slot]]) : enter(key, slot);
  }

  /** Gives a new cell a code. */
  private int enter(int key, int slot) {
    long tag = queue[key] >>> CODE_BITS;
    int length = lengthIn(queue[key]);
    int words = words(length);
    for (int w = 1; w < words; w++) {
      EightBytes.set(spelled, (w - 1) * Long.BYTES, queue[key + w]);
    }
    boolean full = size == MOST_ENTRIES || keyWords > MOST_WORDS;
    int cell = add(full ? literals : added, (byte) (tag >>> KIND_SHIFT & 7), spelled, 0, length);
    if (full) {
      return ~cell;
    }
    if (keyWords + words > keys.length) {
      keys = Arrays.copyOf(keys, 2 * keys.length);
    }
    System.arraycopy(queue, key, keys, keyWords, words);
    keys[keyWords] |= size;
    slots[slot] = keyWords;
    keyWords += words;
    int column = (int) (tag >>> COLUMN_SHIFT);
    unique[column] = ++entries[column] > TRIAL_ENTRIES + 0.9 * rows;
    if (2 * size > slots.length) {
      grow();
    }
    return size++;
  }

  private void grow() {
    slots = new int[4 * slots.length];
    for (int place = 1; place < keyWords; place += words(lengthIn(keys[place]))) {
      int slot = hash(keys, place) & (slots.length - 1);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = place;
    }
  }

  /** Up to eight bytes. */
  private static long word(byte[] bytes, int from, int length) {
    return EightBytes.at(bytes, from) & (length >= Long.BYTES ? -1 : (1L << (8 * length)) - 1);
  }

  private static int words(int length) {
    return Math.max(SHORT_KEY, 1 + ((length + 7) >> 3));
  }

  private static int lengthIn(long header) {
    return (int) (header >>> CODE_BITS) & LONGEST_ENTRY;
  }

  private static int codeIn(long header) {
    return (int) header & ((1 << CODE_BITS) - 1);
  }

  private static int hash(long[] words, int key) {
    long hash =
        stir(stir((words[key] >>> CODE_BITS) * RowHash.BASE, words[key + 1]), words[key + 2]);
    for (int w = SHORT_KEY; w < words(lengthIn(words[key])); w++) {
      hash = stir(hash, words[key + w]);
    }
    return (int) (hash >>> 32);
  }

  private static long stir(long hash, long word) {
    long sum = hash + word;
    return (sum ^ (sum >>> 32)) * RowHash.BASE;
  }

  private int add(CellStore store, byte kind, byte[] bytes, int from, int length) {
    int cell = store.add(kind, bytes, from, length);
    store.setNumber(
        cell,
        switch (kind) {
          case CellStore.TEXT -> parseLast(store);
          case CellStore.WHOLE -> (double) EightBytes.at(bytes, from);
          case CellStore.FLOAT, CellStore.DOUBLE ->
              Double.longBitsToDouble(EightBytes.at(bytes, from));
          default -> Double.NaN;
        });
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

  /** A batch of the first so many codes. */
  CellBatch batch(int count, int[] files, long[] offsets, @Nullable InputFault fault) {
    settle();
    return new CellBatch(
        Arrays.copyOf(codes, count), added.drain(), literals.drain(), files, offsets, fault);
  }
}
