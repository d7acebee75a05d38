package dev.stillpoint.math.linalg;

import java.util.Arrays;
import java.util.List;

/**
 * Rows cut into strips of columns. A product goes strip by strip, so that the weights at hand stay
 * in the processor's cache.
 */
public final class TiledRows implements Tile {
  public static final int MOST_ROWS = 1 << 16;

  private static final int STRIP_BITS = 15;
  private static final int IN_STRIP = (1 << STRIP_BITS) - 1;
  private static final int ROW_SHIFT = 16;
  private static final int DOUBLES_A_LINE = 8;

  private final int[] stripStart;

  /** A row's number in the high half, and a column's place in its strip in the low one. */
  private final int[] entry;

  /** The values in the first strips. In the others all are 1. */
  private final double[][] value;

  /** Keeps the compiler from dropping the reads of {@link #fetch}. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** Copies blocks that have at most {@link #MOST_ROWS} rows together. */
  public TiledRows(List<SparseRows> blocks, int width) {
    stripStart = new int[(width >>> STRIP_BITS) + 2];
    int valued = blocks.stream().mapToInt(this::countEntries).max().orElse(0);
    for (int strip = 1; strip < stripStart.length; strip++) {
      stripStart[strip] += stripStart[strip - 1];
    }
    entry = new int[stripStart[stripStart.length - 1]];
    value = new double[valued][];
    for (int strip = 0; strip < valued; strip++) {
      value[strip] = new double[stripStart[strip + 1] - stripStart[strip]];
      Arrays.fill(value[strip], 1);
    }
    int[] next = stripStart.clone();
    int rows = 0;
    for (SparseRows block : blocks) {
      for (int row = 0; row < block.count(); row++) {
        place(block, row, rows++, next);
      }
    }
  }

  /** Gives how many strips reach to the block's last value. */
  private int countEntries(SparseRows block) {
    int valued = 0;
    for (int e = 0, end = block.start[block.count()]; e < end; e++) {
      stripStart[(block.column[e] >>> STRIP_BITS) + 1]++;
    }
    for (int row = 0; row < block.count(); row++) {
      int end = block.valuedEnd(row);
      valued =
          Math.max(valued, end > block.start[row] ? (block.column[end - 1] >>> STRIP_BITS) + 1 : 0);
    }
    return valued;
  }

  private void place(SparseRows block, int row, int number, int[] next) {
    int valued = block.valuedEnd(row);
    int shift = block.shift(row);
    for (int e = block.start[row], end = block.start[row + 1]; e < end; e++) {
      int strip = block.column[e] >>> STRIP_BITS;
      int at = next[strip]++;
      entry[at] = (number << ROW_SHIFT) | (block.column[e] & IN_STRIP);
      if (e < valued) {
        value[strip][at - stripStart[strip]] = block.value[e + shift];
      }
    }
  }

  @Override
  public void addMargins(double[] weights, boolean squared, double[] out) {
    for (int strip = 0; strip + 1 < stripStart.length; strip++) {
      fetch(strip, weights);
      gather(stripStart[strip], stripStart[strip + 1], weights, squared, strip << STRIP_BITS, out);
    }
  }

  /** Reads a strip in order, which memory serves far faster than the scattered reads to come. */
  private void fetch(int strip, double[] array) {
    int end = Math.min(array.length, (strip + 1) << STRIP_BITS);
    boolean touchesMost = stripStart[strip + 1] - stripStart[strip] > IN_STRIP / DOUBLES_A_LINE;
    long bits = 0;
    for (int j = strip << STRIP_BITS; touchesMost && j < end; j += DOUBLES_A_LINE) {
      bits ^= Double.doubleToRawLongBits(array[j]);
    }
    fetched = bits;
  }

  private void gather(
      int from, int to, double[] weights, boolean squared, int first, double[] out) {
    double[] values = first >>> STRIP_BITS < value.length ? value[first >>> STRIP_BITS] : null;
    for (int e = from; e < to; e++) {
      double weight = weights[first + (entry[e] & IN_STRIP)];
      out[entry[e] >>> ROW_SHIFT] +=
          values == null
              ? weight
              : (squared ? values[e - from] * values[e - from] : values[e - from]) * weight;
    }
  }

  @Override
  public void addRows(double[] factors, boolean squared, double[] sum) {
    for (int strip = 0; strip + 1 < stripStart.length; strip++) {
      fetch(strip, sum);
      scatter(stripStart[strip], stripStart[strip + 1], factors, squared, strip << STRIP_BITS, sum);
    }
  }

  private void scatter(
      int from, int to, double[] factors, boolean squared, int first, double[] sum) {
    double[] values = first >>> STRIP_BITS < value.length ? value[first >>> STRIP_BITS] : null;
    for (int e = from; e < to; e++) {
      double factor = factors[entry[e] >>> ROW_SHIFT];
      sum[first + (entry[e] & IN_STRIP)] +=
          values == null
              ? factor
              : factor * (squared ? values[e - from] * values[e - from] : values[e - from]);
    }
  }
}
