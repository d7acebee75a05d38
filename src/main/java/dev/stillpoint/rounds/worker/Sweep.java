package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.Tile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One walk over all of a shard's rows, with their products. Within a tiled {@link TiledBlocks}, the
 * products are taken for all its rows at once, so a sum is whole only when the walk has ended.
 */
public final class Sweep extends ChunkCursor {
  private enum Product {
    MARGINS,
    NORMS,
    ROWS,
    SQUARES
  }

  /**
   * For more than this share of the rows, a tile is quicker with all than their block is with
   * those.
   */
  private static final double MANY = 0.4;

  /** A value for each row of the tile: its margin under the array, or its factor in that sum. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Pending(Product product, double[] array, double[] byRow) {}

  private final List<TiledBlocks> tiles;
  private final List<Pending> pending = new ArrayList<>();
  private final List<double[]> buffers = new ArrayList<>();
  private int nextTile;
  private @Nullable TiledBlocks untried;
  private @Nullable Tile tiled;
  private int firstRow;
  private int tileRows;

  Sweep(Shard shard, List<TiledBlocks> tiles, int k, double weightScale, long allRows) {
    super(shard, k, weightScale, allRows);
    this.tiles = tiles;
  }

  @Override
  public boolean next() {
    boolean more = super.next();
    if (position() == firstRow + tileRows) {
      for (Pending each : pending) {
        if (tiled != null
            && (each.product() == Product.ROWS || each.product() == Product.SQUARES)) {
          tiled.addRows(each.byRow(), each.product() == Product.SQUARES, each.array());
        }
      }
      pending.clear();
      tiled = null;
      untried = null;
    }
    if (nextTile < tiles.size() && position() == tiles.get(nextTile).firstRow) {
      untried = tiles.get(nextTile++);
      firstRow = untried.firstRow;
      tileRows = untried.rows();
    }
    return more;
  }

  /** Sets the chunk's k margins for each row. The weights must not change during the walk. */
  public void margins(double[] weights, int k, double[] out) {
    Tile tiles = tiles(k);
    if (tiles == null) {
      rows().margins(chunk.rows, chunk.count, weights, k, out);
    } else {
      System.arraycopy(
          byRow(tiles, Product.MARGINS, weights), position() - firstRow, out, 0, chunk.count);
    }
  }

  /**
   * As {@link #margins} for some rows of the chunk, or if squared, as {@link Rows#squaredNorms}.
   *
   * @param listed their numbers in the block
   * @param share of the walk's rows that are listed
   */
  public void marginsOf(
      int[] listed,
      int count,
      double share,
      double[] weights,
      int k,
      boolean squared,
      double[] out) {
    Tile tiles = share > MANY ? tiles(k) : null;
    if (tiles != null) {
      double[] all = byRow(tiles, squared ? Product.NORMS : Product.MARGINS, weights);
      for (int i = 0, shift = position() - firstRow - chunk.rows[0]; i < count; i++) {
        out[i] = all[listed[i] + shift];
      }
    } else if (squared) {
      rows().squaredNorms(listed, count, weights, out);
    } else {
      rows().margins(listed, count, weights, k, out);
    }
  }

  /** Adds the chunk's rows, times k factors each; once for each chunk and sum. */
  public void addRows(double[] factors, int k, double[] sum) {
    Tile tiles = tiles(k);
    if (tiles == null) {
      rows().addRows(chunk.rows, chunk.count, factors, k, sum);
    } else {
      System.arraycopy(
          factors, 0, byRow(tiles, Product.ROWS, sum), position() - firstRow, chunk.count);
    }
  }

  /** As {@link #addRows}, with every entry squared. */
  public void addSquares(double[] factors, int k, double[] sum) {
    Tile tiles = tiles(k);
    if (tiles == null) {
      rows().addSquares(chunk.rows, chunk.count, factors, k, sum);
    } else {
      System.arraycopy(
          factors, 0, byRow(tiles, Product.SQUARES, sum), position() - firstRow, chunk.count);
    }
  }

  private @Nullable Tile tiles(int k) {
    if (k == 1 && untried != null) {
      tiled = untried.tiled();
      untried = null;
    }
    return k == 1 ? tiled : null;
  }

  @SuppressWarnings("ReferenceEquality")
  private double[] byRow(Tile tiles, Product product, double[] array) {
    for (Pending each : pending) {
      if (each.product() == product && each.array() == array) {
        return each.byRow();
      }
    }
    if (buffers.size() == pending.size()) {
      buffers.add(new double[this.tiles.stream().mapToInt(TiledBlocks::rows).max().orElseThrow()]);
    }
    double[] byRow = buffers.get(pending.size());
    Arrays.fill(byRow, 0);
    if (product == Product.MARGINS || product == Product.NORMS) {
      tiles.addMargins(array, product == Product.NORMS, byRow);
    }
    pending.add(new Pending(product, array, byRow));
    return byRow;
  }
}
