package dev.stillpoint.data.dataset;

import java.util.BitSet;

/** The features that a shard holds, numbered in ascending order. */
final class HeldFeatures {
  private final long[] words;
  private final int[] before;

  HeldFeatures(long[] words) {
    this.words = words;
    before = new int[words.length + 1];
    for (int w = 0; w < words.length; w++) {
      before[w + 1] = before[w] + Long.bitCount(words[w]);
    }
  }

  int count() {
    return before[words.length];
  }

  int columnOf(int feature) {
    return before[feature >>> 6] + Long.bitCount(words[feature >>> 6] & ((1L << feature) - 1));
  }

  int[] toArray() {
    return BitSet.valueOf(words).stream().toArray();
  }
}
