package dev.stillpoint.math.linalg;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The products of rows with several margins on the Vector API. A vector holds neighbouring margins,
 * and stays in a register for a whole row. Each method covers the margins that fill whole vectors
 * and returns their number. The bits are those of one {@link Vectors#axpy} for each entry.
 *
 * <p>No method takes or returns a vector. Where the compiler does not inline such a call, it puts
 * every vector on the heap, and a pass takes many times as long.
 */
final class SimdProducts {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();

  private SimdProducts() {}

  static int margins(CompressedRows a, int[] rows, int count, double[] x, int k, double[] out) {
    int bound = SPECIES.loopBound(k);
    for (int i = 0; i < count; i++) {
      int c = 0;
      for (; fuses(k) && c + 4 * LANES <= bound; c += 4 * LANES) {
        gatherFour(a, rows[i], x, k, c, out, i * k + c);
      }
      for (; c < bound; c += LANES) {
        gather(a, rows[i], x, k, c, out, i * k + c);
      }
    }
    return bound;
  }

  /** Four sums at once do not wait for one another, and use whole lines of the cache. */
  private static void gatherFour(
      CompressedRows a, int row, double[] x, int k, int c, double[] out, int at) {
    int[] column = a.column;
    double[] value = a.value;
    int valued = a.valuedEnd(row);
    int shift = a.shift(row);
    DoubleVector sum0 = DoubleVector.zero(SPECIES);
    DoubleVector sum1 = sum0;
    DoubleVector sum2 = sum0;
    DoubleVector sum3 = sum0;
    for (int e = a.start[row], to = a.start[row + 1]; e < to; e++) {
      int place = column[e] * k + c;
      DoubleVector entry = DoubleVector.broadcast(SPECIES, e < valued ? value[e + shift] : 1);
      sum0 = DoubleVector.fromArray(SPECIES, x, place).fma(entry, sum0);
      sum1 = DoubleVector.fromArray(SPECIES, x, place + LANES).fma(entry, sum1);
      sum2 = DoubleVector.fromArray(SPECIES, x, place + 2 * LANES).fma(entry, sum2);
      sum3 = DoubleVector.fromArray(SPECIES, x, place + 3 * LANES).fma(entry, sum3);
    }
    sum0.intoArray(out, at);
    sum1.intoArray(out, at + LANES);
    sum2.intoArray(out, at + 2 * LANES);
    sum3.intoArray(out, at + 3 * LANES);
  }

  private static void gather(
      CompressedRows a, int row, double[] x, int k, int c, double[] out, int at) {
    int[] column = a.column;
    double[] value = a.value;
    int valued = a.valuedEnd(row);
    int shift = a.shift(row);
    DoubleVector sum = DoubleVector.zero(SPECIES);
    for (int e = a.start[row]; e < valued; e++) {
      DoubleVector part = DoubleVector.fromArray(SPECIES, x, column[e] * k + c);
      DoubleVector entry = DoubleVector.broadcast(SPECIES, value[e + shift]);
      sum = fuses(k) ? part.fma(entry, sum) : sum.add(part.mul(entry));
    }
    for (int e = valued, to = a.start[row + 1]; e < to; e++) {
      sum = sum.add(DoubleVector.fromArray(SPECIES, x, column[e] * k + c));
    }
    sum.intoArray(out, at);
  }

  static int addRows(
      CompressedRows a,
      int[] rows,
      int count,
      double[] factors,
      int k,
      boolean squared,
      double[] sum) {
    int bound = SPECIES.loopBound(k);
    for (int i = 0; i < count; i++) {
      int c = 0;
      for (; fuses(k) && c + 4 * LANES <= bound; c += 4 * LANES) {
        scatterFour(a, rows[i], squared, factors, i * k, k, c, sum);
      }
      for (; c < bound; c += LANES) {
        scatter(a, rows[i], squared, factors, i * k, k, c, sum);
      }
    }
    return bound;
  }

  private static void scatterFour(
      CompressedRows a,
      int row,
      boolean squared,
      double[] factors,
      int at,
      int k,
      int c,
      double[] sum) {
    int[] column = a.column;
    double[] value = a.value;
    int valued = a.valuedEnd(row);
    int shift = a.shift(row);
    DoubleVector factor0 = DoubleVector.fromArray(SPECIES, factors, at + c);
    DoubleVector factor1 = DoubleVector.fromArray(SPECIES, factors, at + c + LANES);
    DoubleVector factor2 = DoubleVector.fromArray(SPECIES, factors, at + c + 2 * LANES);
    DoubleVector factor3 = DoubleVector.fromArray(SPECIES, factors, at + c + 3 * LANES);
    for (int e = a.start[row], to = a.start[row + 1]; e < to; e++) {
      int place = column[e] * k + c;
      double one = e < valued ? value[e + shift] : 1;
      DoubleVector entry = DoubleVector.broadcast(SPECIES, squared ? one * one : one);
      factor0.fma(entry, DoubleVector.fromArray(SPECIES, sum, place)).intoArray(sum, place);
      place += LANES;
      factor1.fma(entry, DoubleVector.fromArray(SPECIES, sum, place)).intoArray(sum, place);
      place += LANES;
      factor2.fma(entry, DoubleVector.fromArray(SPECIES, sum, place)).intoArray(sum, place);
      place += LANES;
      factor3.fma(entry, DoubleVector.fromArray(SPECIES, sum, place)).intoArray(sum, place);
    }
  }

  private static void scatter(
      CompressedRows a,
      int row,
      boolean squared,
      double[] factors,
      int at,
      int k,
      int c,
      double[] sum) {
    int[] column = a.column;
    double[] value = a.value;
    int valued = a.valuedEnd(row);
    int shift = a.shift(row);
    DoubleVector factor = DoubleVector.fromArray(SPECIES, factors, at + c);
    for (int e = a.start[row]; e < valued; e++) {
      int place = column[e] * k + c;
      double one = value[e + shift];
      DoubleVector entry = DoubleVector.broadcast(SPECIES, squared ? one * one : one);
      DoubleVector total = DoubleVector.fromArray(SPECIES, sum, place);
      if (fuses(k)) {
        factor.fma(entry, total).intoArray(sum, place);
      } else {
        total.add(factor.mul(entry)).intoArray(sum, place);
      }
    }
    for (int e = valued, to = a.start[row + 1]; e < to; e++) {
      int place = column[e] * k + c;
      DoubleVector.fromArray(SPECIES, sum, place).add(factor).intoArray(sum, place);
    }
  }

  /** Rows go four at a time; the last one stands in for those that are missing. */
  static int margins(
      double[] a, int width, int[] rows, int count, double[] x, int k, double[] out) {
    int bound = SPECIES.loopBound(k);
    for (int i = 0; i < count; i += 4) {
      for (int c = 0; c < bound; c += LANES) {
        dotFour(a, width, rows, i, count - 1, x, k, c, out);
      }
    }
    return bound;
  }

  private static void dotFour(
      double[] a, int width, int[] rows, int i0, int last, double[] x, int k, int c, double[] out) {
    int i1 = Math.min(i0 + 1, last);
    int i2 = Math.min(i0 + 2, last);
    int i3 = Math.min(i0 + 3, last);
    int row0 = rows[i0] * width;
    int row1 = rows[i1] * width;
    int row2 = rows[i2] * width;
    int row3 = rows[i3] * width;
    DoubleVector sum0 = DoubleVector.zero(SPECIES);
    DoubleVector sum1 = sum0;
    DoubleVector sum2 = sum0;
    DoubleVector sum3 = sum0;
    for (int j = 0; j < width; j++) {
      DoubleVector part = DoubleVector.fromArray(SPECIES, x, j * k + c);
      DoubleVector entry0 = DoubleVector.broadcast(SPECIES, a[row0 + j]);
      DoubleVector entry1 = DoubleVector.broadcast(SPECIES, a[row1 + j]);
      DoubleVector entry2 = DoubleVector.broadcast(SPECIES, a[row2 + j]);
      DoubleVector entry3 = DoubleVector.broadcast(SPECIES, a[row3 + j]);
      if (fuses(k)) {
        sum0 = part.fma(entry0, sum0);
        sum1 = part.fma(entry1, sum1);
        sum2 = part.fma(entry2, sum2);
        sum3 = part.fma(entry3, sum3);
      } else {
        sum0 = sum0.add(part.mul(entry0));
        sum1 = sum1.add(part.mul(entry1));
        sum2 = sum2.add(part.mul(entry2));
        sum3 = sum3.add(part.mul(entry3));
      }
    }
    sum0.intoArray(out, i0 * k + c);
    sum1.intoArray(out, i1 * k + c);
    sum2.intoArray(out, i2 * k + c);
    sum3.intoArray(out, i3 * k + c);
  }

  /** Of a multiple of four rows. */
  static int addRows(
      double[] a, int width, int[] rows, int count, double[] factors, int k, double[] sum) {
    int bound = SPECIES.loopBound(k);
    for (int i = 0; i < count; i += 4) {
      for (int c = 0; c < bound; c += LANES) {
        addFour(a, width, rows, i, factors, k, c, sum);
      }
    }
    return bound;
  }

  private static void addFour(
      double[] a, int width, int[] rows, int i, double[] factors, int k, int c, double[] sum) {
    int row0 = rows[i] * width;
    int row1 = rows[i + 1] * width;
    int row2 = rows[i + 2] * width;
    int row3 = rows[i + 3] * width;
    DoubleVector factor0 = DoubleVector.fromArray(SPECIES, factors, i * k + c);
    DoubleVector factor1 = DoubleVector.fromArray(SPECIES, factors, (i + 1) * k + c);
    DoubleVector factor2 = DoubleVector.fromArray(SPECIES, factors, (i + 2) * k + c);
    DoubleVector factor3 = DoubleVector.fromArray(SPECIES, factors, (i + 3) * k + c);
    for (int j = 0; j < width; j++) {
      DoubleVector total = DoubleVector.fromArray(SPECIES, sum, j * k + c);
      DoubleVector entry0 = DoubleVector.broadcast(SPECIES, a[row0 + j]);
      DoubleVector entry1 = DoubleVector.broadcast(SPECIES, a[row1 + j]);
      DoubleVector entry2 = DoubleVector.broadcast(SPECIES, a[row2 + j]);
      DoubleVector entry3 = DoubleVector.broadcast(SPECIES, a[row3 + j]);
      if (fuses(k)) {
        factor3
            .fma(entry3, factor2.fma(entry2, factor1.fma(entry1, factor0.fma(entry0, total))))
            .intoArray(sum, j * k + c);
      } else {
        total
            .add(factor0.mul(entry0))
            .add(factor1.mul(entry1))
            .add(factor2.mul(entry2))
            .add(factor3.mul(entry3))
            .intoArray(sum, j * k + c);
      }
    }
  }

  /** Whether {@link Vectors#axpy} rounds a product and its sum once, at this length. */
  private static boolean fuses(int k) {
    return k >= Vectors.SHORTEST_FOR_SIMD;
  }
}
