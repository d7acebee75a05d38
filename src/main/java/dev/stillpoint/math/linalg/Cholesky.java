package dev.stillpoint.math.linalg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The factor L of A = L^T L, for a symmetric A with a positive diagonal and no negative eigenvalue.
 *
 * <p>Elimination goes from the last row to the first, and skips the zeros of sparse rows. So a
 * matrix whose rare features come last costs little more than its common ones.
 */
public final class Cholesky {
  /** This share of the diagonal is added, so that equal columns and rounding leave A definite. */
  private static final double RIDGE = 1e-11;

  /** A scattered update costs about this squared times one in a tile. */
  private static final int SPARSE = 6;

  /** Fewer rows than this are not worth a second thread. */
  private static final int MANY_ROWS = 256;

  private final double[] pivots;

  /** Each row of L left of the diagonal, and its columns unless it is dense. */
  private final double[][] rows;

  private final int[] @Nullable [] columns;

  /** Reads only the lower triangle. */
  public Cholesky(double[][] matrix) {
    this(matrix, IntStream.range(0, matrix.length).toArray(), new double[matrix.length]);
  }

  /**
   * Of the rows and columns that are listed, in ascending order, with something added to the
   * diagonal of each.
   */
  public Cholesky(double[][] matrix, int[] kept, double[] added) {
    int size = kept.length;
    pivots = new double[size];
    columns = new int[size][];
    rows = new double[OuterProducts.padded(size)][];
    // A row is copied when it first changes. Most sparse ones never do, and pass through the spare.
    double[] spare = new double[rows.length];
    List<double[]> panel = new ArrayList<>();
    int[] nonZeros = new int[size];
    for (int i = size - 1; i >= 0; i--) {
      double[] row = rows[i] == null ? gather(matrix[kept[i]], kept, i + 1, spare) : rows[i];
      for (double[] earlier : panel) {
        Vectors.axpy(-earlier[i], earlier, 0, row, 0, earlier[i] == 0 ? 0 : i + 1);
      }
      pivots[i] = Math.sqrt(Math.max(row[i], 0) + added[i] + RIDGE * matrix[kept[i]][kept[i]]);
      int count = divide(row, i, pivots[i], nonZeros);
      if (SPARSE * count <= i) {
        eliminate(i, row, Arrays.copyOf(nonZeros, count), place -> own(matrix, kept, place));
      } else {
        rows[i] = row == spare ? Arrays.copyOf(row, OuterProducts.padded(i + 1)) : row;
        panel.add(rows[i]);
      }
      if (panel.size() == OuterProducts.DEPTH) {
        IntStream.range(0, i).forEach(earlier -> own(matrix, kept, earlier));
        eliminate(panel, i);
        panel.clear();
      }
    }
  }

  private double[] own(double[][] matrix, int[] kept, int i) {
    if (rows[i] == null) {
      rows[i] = gather(matrix[kept[i]], kept, i + 1, new double[OuterProducts.padded(i + 1)]);
    }
    return rows[i];
  }

  private static double[] gather(double[] from, int[] places, int count, double[] to) {
    for (int j = 0; j < count; j++) {
      to[j] = from[places[j]];
    }
    return to;
  }

  /** Divides the first entries of a row, and lists and counts those that are not 0. */
  private static int divide(double[] row, int length, double by, int[] nonZeros) {
    int count = 0;
    for (int j = 0; j < length; j++) {
      if (row[j] != 0) {
        row[j] /= by;
        nonZeros[count++] = j;
      }
    }
    return count;
  }

  /** Takes a sparse row's outer product off the rows before it. */
  private void eliminate(int i, double[] row, int[] places, IntFunction<double[]> copy) {
    double[] values = gather(row, places, places.length, new double[places.length]);
    for (int e = 0; e < places.length; e++) {
      double[] target = copy.apply(places[e]);
      for (int other = 0; other <= e; other++) {
        target[places[other]] -= values[e] * values[other];
      }
    }
    rows[i] = values;
    columns[i] = places;
  }

  /** Takes the outer products of dense rows off the first so many. */
  private void eliminate(List<double[]> panel, int left) {
    OuterProducts products = new OuterProducts(left, left);
    double[] part = new double[OuterProducts.padded(left)];
    for (double[] row : panel) {
      System.arraycopy(row, 0, part, 0, left);
      products.add(-1, part, part);
    }
    // A tile may reach past those rows, into ones that are done.
    double[][] sums = Arrays.copyOf(rows, part.length);
    Arrays.fill(sums, left, sums.length, part);
    IntStream tiles = IntStream.range(0, part.length / Kernels.TILE).map(t -> t * Kernels.TILE);
    (left < MANY_ROWS ? tiles : tiles.parallel())
        .forEach(row -> products.addTo(sums, row, row + 1));
  }

  /** What is left of a diagonal entry once the later rows are eliminated. */
  public double pivot(int row) {
    return pivots[row] * pivots[row];
  }

  /** Replaces b by A^-1 b. */
  public void solve(double[] b) {
    solveTransposed(b);
    for (int i = 0; i < pivots.length; i++) {
      int[] places = columns[i];
      double sum = places == null ? Vectors.dot(rows[i], 0, b, 0, i) : 0;
      for (int e = 0; places != null && e < places.length; e++) {
        sum += rows[i][e] * b[places[e]];
      }
      b[i] = (b[i] - sum) / pivots[i];
    }
  }

  /** Replaces b by L^-T b, whose squared length is b^T A^-1 b. */
  public void solveTransposed(double[] b) {
    solveTransposed(b, pivots.length);
  }

  /** An entry of the diagonal of A^-1. */
  public double inverseEntry(int row) {
    double[] unit = new double[row + 1];
    unit[row] = 1;
    solveTransposed(unit, unit.length);
    return Vectors.dot(unit, unit);
  }

  /** For a b that is 0 from some entry on. */
  private void solveTransposed(double[] b, int size) {
    for (int i = size - 1; i >= 0; i--) {
      b[i] /= pivots[i];
      int[] places = columns[i];
      if (places == null) {
        Vectors.axpy(-b[i], rows[i], 0, b, 0, i);
      }
      for (int e = 0; places != null && e < places.length; e++) {
        b[places[e]] -= b[i] * rows[i][e];
      }
    }
  }
}
