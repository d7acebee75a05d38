package dev.stillpoint.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A weighted sum of the outer products of rows (a - shift, 1). Shifting a column by about its mean
 * keeps the digits of its variance; the final 1 yields the weighted sums and the total weight.
 */
public final class Gram {
  private static final int PANEL_ROWS = 16;
  private static final int[] PANEL = IntStream.range(0, PANEL_ROWS).toArray();

  private final int size;
  private final double[] shift;
  private final int[] shifted;
  private final double[][] lower;
  private final int[] column;
  private final double[] value;
  private final double[] panel;
  private final double[] panelWeights = new double[PANEL_ROWS];
  private int panelRows;
  private int entries;
  private int nextShifted;

  /** For rows with one column for each shift. */
  public Gram(double[] shift) {
    this.shift = shift;
    size = shift.length + 1;
    shifted = IntStream.range(0, shift.length).filter(j -> shift[j] != 0).toArray();
    lower = new double[size][];
    // Rounded up to whole vectors; what lies past the diagonal is never read.
    Arrays.setAll(lower, j -> new double[Math.min(size, (j + 8) & ~7)]);
    column = new int[size];
    value = new double[size];
    panel = new double[PANEL_ROWS * size];
  }

  public void add(Rows rows, int row, double weight) {
    entries = 0;
    nextShifted = 0;
    rows.forEach(row, this::append);
    append(size - 1, 1);
    if (4 * entries > size) {
      addToPanel(weight);
      return;
    }
    for (int e = 0; e < entries; e++) {
      double[] target = lower[column[e]];
      double factor = weight * value[e];
      for (int other = 0; other <= e; other++) {
        target[column[other]] += factor * value[other];
      }
    }
  }

  /** Appends an entry, after those that the shift makes of the zeros before it. */
  private void append(int j, double entry) {
    for (; nextShifted < shifted.length && shifted[nextShifted] <= j; nextShifted++) {
      if (shifted[nextShifted] < j) {
        column[entries] = shifted[nextShifted];
        value[entries++] = -shift[shifted[nextShifted]];
      }
    }
    column[entries] = j;
    value[entries++] = j < shift.length ? entry - shift[j] : entry;
  }

  private void addToPanel(double weight) {
    int at = panelRows * size;
    Arrays.fill(panel, at, at + size, 0);
    for (int e = 0; e < entries; e++) {
      panel[at + column[e]] = value[e];
    }
    panelWeights[panelRows++] = weight;
    if (panelRows == PANEL_ROWS) {
      flush();
    }
  }

  private void flush() {
    double[] factors = new double[PANEL_ROWS];
    for (int j = 0; j < size; j++) {
      for (int i = 0; i < panelRows; i++) {
        factors[i] = panelWeights[i] * panel[i * size + j];
      }
      Vectors.kernelsFor(j).addRows(panel, size, PANEL, panelRows, factors, lower[j]);
    }
    panelRows = 0;
  }

  /** The number of entries in the lower triangle of a matrix of this size. */
  public static int triangle(int size) {
    return Math.toIntExact(size * (size + 1L) / 2);
  }

  /** Writes the sum's lower triangle, row after row, from a place on. Returns the array. */
  public double[] pack(double[] into, int from) {
    flush();
    for (int j = 0; j < size; j++) {
      System.arraycopy(lower[j], 0, into, from + triangle(j), j + 1);
    }
    return into;
  }

  /** The first size rows and columns of a symmetric matrix that was packed from a place on. */
  public static double[][] unpack(double[] packed, int from, int size) {
    double[][] matrix = new double[size][size];
    for (int j = 0; j < size; j++) {
      for (int other = 0; other <= j; other++) {
        matrix[j][other] = packed[from + triangle(j) + other];
        matrix[other][j] = matrix[j][other];
      }
    }
    return matrix;
  }
}
