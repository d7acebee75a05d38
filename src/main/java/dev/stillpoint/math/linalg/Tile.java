package dev.stillpoint.math.linalg;

/**
 * A copy of many sparse rows, laid out for products with all of them at once. Each sum adds the
 * same terms in the same order as under {@link SparseRows}, and so has the same bits.
 */
public interface Tile {
  /** Adds each row's product with the weights to its place in out; if asked, of its squares. */
  void addMargins(double[] weights, boolean squared, double[] out);

  /** Adds each row, times its factor, to sum; if asked, with every entry squared. */
  void addRows(double[] factors, boolean squared, double[] sum);
}
