package dev.stillpoint.data.table;

import dev.stillpoint.data.input.RowHash;
import java.io.Serializable;
import java.util.Arrays;

/** The summed weights of some keys, in flat arrays, since there can be millions. */
final class KeyWeights implements Serializable {
  private static final long serialVersionUID = 1L;

  private long[] keys = new long[16];
  private double[] weights = new double[16];
  private int size;

  /** Open addressing: 1 + a key's place. Made anew when it is too small or was not sent along. */
  private transient int[] slots = {};

  int size() {
    return size;
  }

  long key(int place) {
    return keys[place];
  }

  double weight(int place) {
    return weights[place];
  }

  /** Returns the place of the key. */
  int add(long key, double weight) {
    if (slots == null || 2 * size >= slots.length) {
      slots = new int[8 * Integer.highestOneBit(size + 1)];
      for (int place = 0; place < size; place++) {
        slots[slotOf(keys[place])] = place + 1;
      }
    }
    int slot = slotOf(key);
    if (slots[slot] == 0) {
      append(key, weight);
      slots[slot] = size;
    } else {
      weights[slots[slot] - 1] += weight;
    }
    return slots[slot] - 1;
  }

  /** Returns this. */
  KeyWeights addAll(KeyWeights other) {
    for (int place = 0; place < other.size; place++) {
      add(other.keys[place], other.weights[place]);
    }
    return this;
  }

  private int slotOf(long key) {
    int slot = (int) RowHash.mix(key) & (slots.length - 1);
    while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private void append(long key, double weight) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, size + size / 2);
      weights = Arrays.copyOf(weights, keys.length);
    }
    keys[size] = key;
    weights[size++] = weight;
  }

  void clear() {
    size = 0;
    Arrays.fill(slots, 0);
  }

  /** In ascending order. */
  long[] keys() {
    long[] sorted = Arrays.copyOf(keys, size);
    Arrays.sort(sorted);
    return sorted;
  }
}
