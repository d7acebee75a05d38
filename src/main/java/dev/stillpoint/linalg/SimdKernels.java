package dev.stillpoint.linalg;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Kernels on the Vector API. Rows go four at a time, which keeps four memory streams in flight and
 * loads x or the sum once for all of them.
 */
public final class SimdKernels implements Kernels {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();

  /** Processors with 256-bit vectors, and all 64-bit ARM ones, have fused multiply-add. */
  static boolean paysOff() {
    return LANES >= 4 || "aarch64".equals(System.getProperty("os.arch"));
  }

  @Override
  public String name() {
    return "simd-" + SPECIES.vectorBitSize();
  }

  @Override
  public void dots(double[] matrix, int width, int[] rows, int count, double[] x, double[] out) {
    double[] lanes = new double[4 * LANES];
    int bound = SPECIES.loopBound(width);
    int i = 0;
    for (; i + 4 <= count; i += 4) {
      dotFour(matrix, width, rows, i, x, lanes);
      for (int r = 0; r < 4; r++) {
        out[i + r] = finish(lanes, r * LANES, matrix, rows[i + r] * width, x, 0, bound, width);
      }
    }
    for (; i < count; i++) {
      out[i] = dot(matrix, rows[i] * width, x, 0, width);
    }
  }

  private static void dotFour(
      double[] matrix, int width, int[] rows, int first, double[] x, double[] lanes) {
    int row0 = rows[first] * width;
    int row1 = rows[first + 1] * width;
    int row2 = rows[first + 2] * width;
    int row3 = rows[first + 3] * width;
    DoubleVector sum0 = DoubleVector.zero(SPECIES);
    DoubleVector sum1 = sum0;
    DoubleVector sum2 = sum0;
    DoubleVector sum3 = sum0;
    int bound = SPECIES.loopBound(width);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector part = DoubleVector.fromArray(SPECIES, x, j);
      sum0 = DoubleVector.fromArray(SPECIES, matrix, row0 + j).fma(part, sum0);
      sum1 = DoubleVector.fromArray(SPECIES, matrix, row1 + j).fma(part, sum1);
      sum2 = DoubleVector.fromArray(SPECIES, matrix, row2 + j).fma(part, sum2);
      sum3 = DoubleVector.fromArray(SPECIES, matrix, row3 + j).fma(part, sum3);
    }
    sum0.intoArray(lanes, 0);
    sum1.intoArray(lanes, LANES);
    sum2.intoArray(lanes, 2 * LANES);
    sum3.intoArray(lanes, 3 * LANES);
  }

  /** Adds the lanes in order, which reduceLanes does not promise, then the entries past bound. */
  private static double finish(
      double[] lanes, int at, double[] a, int aFrom, double[] b, int bFrom, int bound, int length) {
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++) {
      sum += lanes[at + lane];
    }
    for (int j = bound; j < length; j++) {
      sum += a[aFrom + j] * b[bFrom + j];
    }
    return sum;
  }

  @Override
  public void addRows(
      double[] matrix, int width, int[] rows, int count, double[] factors, double[] sum) {
    int i = 0;
    for (; i + 4 <= count; i += 4) {
      addFour(matrix, width, rows, i, factors, sum);
    }
    for (; i < count; i++) {
      axpy(factors[i], matrix, rows[i] * width, sum, 0, Math.min(width, sum.length));
    }
  }

  private static void addFour(
      double[] matrix, int width, int[] rows, int first, double[] factors, double[] sum) {
    int row0 = rows[first] * width;
    int row1 = rows[first + 1] * width;
    int row2 = rows[first + 2] * width;
    int row3 = rows[first + 3] * width;
    DoubleVector factor0 = DoubleVector.broadcast(SPECIES, factors[first]);
    DoubleVector factor1 = DoubleVector.broadcast(SPECIES, factors[first + 1]);
    DoubleVector factor2 = DoubleVector.broadcast(SPECIES, factors[first + 2]);
    DoubleVector factor3 = DoubleVector.broadcast(SPECIES, factors[first + 3]);
    int length = Math.min(width, sum.length);
    int bound = SPECIES.loopBound(length);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector total = DoubleVector.fromArray(SPECIES, sum, j);
      total = DoubleVector.fromArray(SPECIES, matrix, row0 + j).fma(factor0, total);
      total = DoubleVector.fromArray(SPECIES, matrix, row1 + j).fma(factor1, total);
      total = DoubleVector.fromArray(SPECIES, matrix, row2 + j).fma(factor2, total);
      total = DoubleVector.fromArray(SPECIES, matrix, row3 + j).fma(factor3, total);
      total.intoArray(sum, j);
    }
    for (int j = bound; j < length; j++) {
      sum[j] +=
          factors[first] * matrix[row0 + j]
              + factors[first + 1] * matrix[row1 + j]
              + factors[first + 2] * matrix[row2 + j]
              + factors[first + 3] * matrix[row3 + j];
    }
  }

  @Override
  public void addSquares(
      double[] matrix, int width, int[] rows, int count, double[] factors, double[] sum) {
    for (int i = 0; i < count; i++) {
      addSquare(factors[i], matrix, rows[i] * width, sum, width);
    }
  }

  private static void addSquare(double factor, double[] a, int from, double[] sum, int length) {
    int bound = SPECIES.loopBound(length);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector part = DoubleVector.fromArray(SPECIES, a, from + j);
      part.mul(factor).fma(part, DoubleVector.fromArray(SPECIES, sum, j)).intoArray(sum, j);
    }
    for (int j = bound; j < length; j++) {
      sum[j] += factor * a[from + j] * a[from + j];
    }
  }

  @Override
  public void countNonZeros(double[] a, int from, double[] counts, int length) {
    int bound = SPECIES.loopBound(length);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector before = DoubleVector.fromArray(SPECIES, counts, j);
      before
          .add(1)
          .blend(before, DoubleVector.fromArray(SPECIES, a, from + j).eq(0))
          .intoArray(counts, j);
    }
    for (int j = bound; j < length; j++) {
      counts[j] += a[from + j] == 0 ? 0 : 1;
    }
  }

  @Override
  public double dot(double[] a, int aFrom, double[] b, int bFrom, int length) {
    DoubleVector sum = DoubleVector.zero(SPECIES);
    int bound = SPECIES.loopBound(length);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector part = DoubleVector.fromArray(SPECIES, b, bFrom + j);
      sum = DoubleVector.fromArray(SPECIES, a, aFrom + j).fma(part, sum);
    }
    return finish(sum.toArray(), 0, a, aFrom, b, bFrom, bound, length);
  }

  @Override
  public void axpy(double factor, double[] a, int aFrom, double[] sum, int sumFrom, int length) {
    DoubleVector factors = DoubleVector.broadcast(SPECIES, factor);
    int bound = SPECIES.loopBound(length);
    for (int j = 0; j < bound; j += LANES) {
      DoubleVector.fromArray(SPECIES, a, aFrom + j)
          .fma(factors, DoubleVector.fromArray(SPECIES, sum, sumFrom + j))
          .intoArray(sum, sumFrom + j);
    }
    for (int j = bound; j < length; j++) {
      sum[sumFrom + j] += factor * a[aFrom + j];
    }
  }
}
