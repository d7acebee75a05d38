package dev.stillpoint.math.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelsTest {
  private final Kernels simd = new SimdKernels();
  private final Kernels scalar = new ScalarKernels();
  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 7, 8, 9, 31, 64, 257})
  void simdAgreesWithScalar(int width) {
    double[] matrix = random.doubles(20L * width + 3, -1, 1).toArray();
    double[] x = random.doubles(width, -1, 1).toArray();
    double tolerance = 1e-15 * (width + 11);
    for (int count = 0; count <= 11; count++) {
      int listed = count;
      int[] rows = random.ints(count, 0, 20).toArray();
      double[] factors = random.doubles(count, -1, 1).toArray();
      compare(
          new double[count], tolerance, (k, out) -> k.dots(matrix, width, rows, listed, x, out));
      compare(x, tolerance, (k, sum) -> k.addRows(matrix, width, rows, listed, factors, sum));
      compare(x, tolerance, (k, sum) -> k.addSquares(matrix, width, rows, listed, factors, sum));
    }
    double[] holed = random.ints(width + 3L, -1, 2).asDoubleStream().toArray();
    compare(x, 0, (k, counts) -> k.countNonZeros(holed, 3, counts, width));
    compare(matrix, tolerance, (k, sum) -> k.axpy(0.3, x, 0, sum, 3, width));
    compare(new double[1], tolerance, (k, out) -> out[0] = k.dot(matrix, 3, x, 0, width));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 8, 11, 16, 21, 38})
  void severalMarginsHaveTheBitsOfOneAxpyForEachEntry(int k) {
    int width = 5;
    Rows dense = new DenseRows(9, width, random.doubles(9 * width, -1, 1).toArray());
    int[] start = {0, 2, 2, 5, 6, 8, 9, 10, 11, 12};
    int[] column = {0, 3, 1, 2, 4, 0, 2, 3, 4, 1, 0, 2};
    Rows valued = new SparseRows(start, column, random.doubles(12, -1, 1).toArray());
    Rows mixed =
        SparseRows.packed(start, column, new double[] {2, 1, 1, 3, 1, 1, 1, 1, 1, 5, 1, 1});
    for (Rows rows : List.of(dense, valued, mixed, new SparseRows(start, column, null))) {
      int[] listed = random.ints(7, 0, 9).toArray();
      double[] weights = random.doubles((long) width * k, -1, 1).toArray();
      double[] factors = random.doubles(7L * k, -1, 1).toArray();
      double[][] expected = {new double[7 * k], weights.clone(), weights.clone()};
      for (int i = 0; i < 7; i++) {
        int at = i * k;
        rows.forEach(
            listed[i],
            (j, value) -> {
              Vectors.axpy(value, weights, j * k, expected[0], at, k);
              Vectors.axpy(value, factors, at, expected[1], j * k, k);
              Vectors.axpy(value * value, factors, at, expected[2], j * k, k);
            });
      }
      double[][] found = {factors.clone(), weights.clone(), weights.clone()};
      rows.margins(listed, 7, weights, k, found[0]);
      rows.addRows(listed, 7, factors, k, found[1]);
      rows.addSquares(listed, 7, factors, k, found[2]);
      assertThat(found).isEqualTo(expected);
    }
  }

  @Test
  void trailingOnesTakeNoRoomAndChangeNoBit() {
    int[] start = IntStream.rangeClosed(0, 20).map(row -> 30 * row).toArray();
    int[] column = IntStream.range(0, 600).map(e -> e % 30).toArray();
    double[] values =
        IntStream.range(0, 600)
            .mapToDouble(e -> e % 30 < e / 90 ? random.nextDouble() : 1)
            .toArray();
    Rows whole = new SparseRows(start, column, values);
    Rows packed = SparseRows.packed(start, column, values);
    int[] even = IntStream.range(0, 30).map(j -> j % 2 == 0 ? j / 2 : -1).toArray();
    assertThat(packed.bytes()).isLessThan(whole.bytes() / 2);
    assertThat(products(packed)).isEqualTo(products(whole));
    assertThat(products(packed.map((j, value) -> j + value)))
        .isEqualTo(products(whole.map((j, value) -> j + value)));
    assertThat(products(packed.select(even))[0])
        .containsExactly(products(new DenseRows(20, 30, values).select(even))[0], within(1e-12));
  }

  private static double[][] products(Rows rows) {
    int[] all = IntStream.range(0, 20).toArray();
    double[] x = new SplittableRandom(2).doubles(30).toArray();
    double[][] found = new double[5][30];
    rows.margins(all, 20, x, 1, found[0]);
    rows.addRows(all, 20, x, 1, found[1]);
    rows.addSquares(all, 20, x, 1, found[2]);
    rows.squaredNorms(all, 20, x, found[3]);
    Arrays.setAll(found[4], row -> rows.squaredNorm(row % 20));
    return found;
  }

  private void compare(double[] initial, double tolerance, BiConsumer<Kernels, double[]> call) {
    double[] fast = initial.clone();
    double[] plain = initial.clone();
    call.accept(simd, fast);
    call.accept(scalar, plain);
    assertThat(fast).containsExactly(plain, within(tolerance));
  }

  @Test
  void renumberingRanksTheDistinctColumns() {
    ColumnSet set = new ColumnSet(1_000_000);
    for (int bound : new int[] {1, 70, 5000, 1_000_000}) {
      int[] columns = random.ints(500, 0, bound).toArray();
      int[] ranks = columns.clone();
      int[] distinct = new int[500];
      int count = set.renumber(ranks, 500, distinct);
      assertThat(Arrays.copyOf(distinct, count))
          .containsExactly(Arrays.stream(columns).distinct().sorted().toArray());
      assertThat(Arrays.stream(ranks).map(rank -> distinct[rank]).toArray())
          .containsExactly(columns);
    }
  }
}
