package dev.stillpoint.model.features;

import dev.stillpoint.math.sampling.Hash;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A list of texts that finds each one's place at once. It is a few flat arrays, since a million
 * small objects cost seconds to send and to collect. Threads may share one that no longer grows.
 */
public final class Vocabulary extends AbstractList<String> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1L;

  private static final int SHORT = 11;
  private static final int PLACE_BITS = 29;
  private static final int PLACE_MASK = (1 << PLACE_BITS) - 1;

  private transient char[] letters = {};
  private transient int[] starts = {0};
  private int size;
  private boolean fixed;

  /**
   * Open addressing, made when first needed. A slot is a text's {@link #head}, and then its {@link
   * #tail} above 1 + its place. These spell a short text, so finding one waits for memory only
   * once.
   */
  private transient volatile long @Nullable [] slots;

  /** One that cannot grow. */
  static Vocabulary copyOf(List<String> texts) {
    if (texts instanceof Vocabulary known && known.fixed) {
      return known;
    }
    Vocabulary copy = new Vocabulary();
    texts.forEach(copy::append);
    copy.fixed = true;
    return copy;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public String get(int place) {
    return new String(letters, starts[Objects.checkIndex(place, size)], length(place));
  }

  @Override
  public boolean contains(@Nullable Object text) {
    return indexOf(text) >= 0;
  }

  @Override
  public int indexOf(@Nullable Object text) {
    if (!(text instanceof String wanted)) {
      return -1;
    }
    long[] table = slots();
    int tail = tail(wanted);
    return (int) table[slotOf(wanted, head(wanted, tail), tail, table) + 1] - 1;
  }

  /** The place of a text, which is added at the end if it is new. */
  public int place(String text) {
    long[] table = slots();
    int tail = tail(text);
    long head = head(text, tail);
    int slot = slotOf(text, head, tail, table);
    if (table[slot + 1] != 0) {
      return (int) table[slot + 1] - 1;
    }
    append(text);
    table[slot] = head;
    table[slot + 1] = (long) tail << 32 | size;
    if (3L * size > table.length) {
      long[] larger = new long[2 * table.length];
      for (int old = 0; old < table.length; old += 2) {
        insert(table[old], table[old + 1], larger);
      }
      slots = larger;
    }
    return size - 1;
  }

  /** Adds a text that the caller knows to be new. */
  @Override
  public boolean add(String text) {
    append(text);
    if (slots != null) {
      slots = null;
    }
    return true;
  }

  /** A copy with one more text, which is new. */
  public Vocabulary with(String text) {
    Vocabulary copy = new Vocabulary();
    copy.letters = letters.clone();
    copy.starts = starts.clone();
    copy.size = size;
    copy.append(text);
    return copy;
  }

  /**
   * The texts at some places, in the order of strings, as one that cannot grow. They are sorted by
   * two letters at a time, as numbers, which is several times quicker than comparing them.
   */
  public Vocabulary sorted(IntPredicate kept) {
    long[] order = IntStream.range(0, size).filter(kept).asLongStream().toArray();
    Deque<int[]> ties = new ArrayDeque<>(List.of(new int[] {0, order.length, 0}));
    while (!ties.isEmpty()) {
      int[] tie = ties.pop();
      sortByTwoLetters(order, tie[0], tie[1], tie[2], ties);
    }
    Vocabulary copy = new Vocabulary();
    for (long entry : order) {
      copy.append(get((int) entry & PLACE_MASK));
    }
    copy.fixed = true;
    return copy;
  }

  /** Sorts texts that share their first so many letters, and notes the ranges that still tie. */
  private void sortByTwoLetters(long[] order, int from, int to, int shared, Deque<int[]> ties) {
    for (int i = from; i < to; i++) {
      int place = (int) order[i] & PLACE_MASK;
      order[i] = (letter(place, shared) << 17 | letter(place, shared + 1)) << PLACE_BITS | place;
    }
    Arrays.sort(order, from, to);
    for (int first = from, i = from + 1; i <= to; i++) {
      if (i == to || order[i] >>> PLACE_BITS != order[first] >>> PLACE_BITS) {
        if (i - first > 1 && order[first] >>> PLACE_BITS != 0) {
          ties.push(new int[] {first, i, shared + 2});
        }
        first = i;
      }
    }
  }

  /** 0 past the text's end. */
  private long letter(int place, int at) {
    return at < length(place) ? letters[starts[place] + at] + 1 : 0;
  }

  private void append(String text) {
    if (fixed) {
      throw new UnsupportedOperationException();
    }
    int end = Math.addExact(starts[size], text.length());
    letters = end > letters.length ? Arrays.copyOf(letters, end + end / 2) : letters;
    starts = size + 1 == starts.length ? Arrays.copyOf(starts, 2 * size + 2) : starts;
    text.getChars(0, text.length(), letters, starts[size]);
    starts[++size] = end;
  }

  private int length(int place) {
    return starts[place + 1] - starts[place];
  }

  /** The slot that holds a text, or else the empty one where it belongs. */
  private int slotOf(String text, long head, int tail, long[] table) {
    int slot = firstSlot(head, tail, table);
    while (table[slot + 1] != 0
        && !(table[slot] == head
            && table[slot + 1] >> 32 == tail
            && (tail != 0 || holds((int) table[slot + 1] - 1, text)))) {
      slot = (slot + 2) & (table.length - 1);
    }
    return slot;
  }

  private boolean holds(int place, String text) {
    boolean same = length(place) == text.length();
    for (int i = 0; same && i < text.length(); i++) {
      same = letters[starts[place] + i] == text.charAt(i);
    }
    return same;
  }

  private long[] slots() {
    long[] table = slots;
    if (table == null) {
      table = new long[2 * Integer.highestOneBit(3 * size + 3)];
      for (int place = 0; place < size; place++) {
        String text = get(place);
        int tail = tail(text);
        insert(head(text, tail), (long) tail << 32 | (place + 1), table);
      }
      slots = table;
    }
    return table;
  }

  private static void insert(long head, long entry, long[] table) {
    if (entry != 0) {
      int slot = firstSlot(head, (int) (entry >> 32), table);
      while (table[slot + 1] != 0) {
        slot = (slot + 2) & (table.length - 1);
      }
      table[slot] = head;
      table[slot + 1] = entry;
    }
  }

  private static int firstSlot(long head, int tail, long[] table) {
    return (int) Hash.at(head, tail) & (table.length - 2);
  }

  /** Of a short text in Latin-1, its length + 1 above its letters from the ninth on; else 0. */
  private static int tail(String text) {
    int tail = 0;
    int all = 0;
    for (int i = 0; i < Math.min(text.length(), SHORT); i++) {
      all |= text.charAt(i);
      tail = i < Long.BYTES ? 0 : tail << 8 | text.charAt(i);
    }
    return text.length() <= SHORT && all < 256 ? (text.length() + 1) << 24 | tail : 0;
  }

  /** The first eight letters of a text that has a tail, and else a hash. */
  private static long head(String text, int tail) {
    long head = 0;
    for (int i = 0; i < (tail == 0 ? text.length() : Math.min(text.length(), Long.BYTES)); i++) {
      head =
          tail == 0
              ? (Long.rotateLeft(head, 23) + text.charAt(i) + 1) * FeatureIndex.GOLDEN
              : head << 8 | text.charAt(i);
    }
    return head;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    // As bytes, which a stream copies at once.
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(2L * starts[size] + 4L * (size + 1)));
    bytes.asIntBuffer().put(starts, 0, size + 1);
    bytes.position(4 * (size + 1)).asCharBuffer().put(letters, 0, starts[size]);
    out.writeObject(bytes.array());
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    ByteBuffer bytes = ByteBuffer.wrap((byte[]) in.readObject());
    starts = new int[size + 1];
    bytes.asIntBuffer().get(starts);
    letters = new char[starts[size]];
    bytes.position(4 * (size + 1)).asCharBuffer().get(letters);
  }
}
