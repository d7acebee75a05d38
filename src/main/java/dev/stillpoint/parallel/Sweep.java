package dev.stillpoint.parallel;

import dev.stillpoint.linalg.TiledRows;
import dev.stillpoint.objective.Chunk;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One walk over all of a shard's rows, with their products. Within a tiled {@link Panel}, the
 * products are taken for all its rows at once, so a sum is whole only when the walk has ended.
 */
final class Sweep {
  private enum Product {
    MARGINS,
    ROWS,
    SQUARES
  }

  /** A value for each row of the panel: its margin under the array, or its factor in that sum. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Pending(Product product, double[] array, double[] byRow) {}

  private final Cursor cursor;
  private final Chunk chunk;
  private final int k;
  private final List<Panel> panels;
  private final List<Pending> pending = new ArrayList<>();
  private int nextPanel;
  private @Nullable TiledRows tiled;
  private int firstRow;
  private int rows;

  /** For k values to a row. */
  Sweep(Cursor cursor, List<Panel> panels, int k) {
    this.cursor = cursor.rewind();
    this.panels = k == 1 ? panels : List.of();
    this.k = k;
    chunk = cursor.chunk;
  }

  /** Moves the cursor to the next chunk. */
  boolean next() {
    boolean more = cursor.next();
    if (tiled != null && cursor.position() == firstRow + rows) {
      for (Pending each : pending) {
        if (each.product() != Product.MARGINS) {
          tiled.addRows(each.byRow(), each.product() == Product.SQUARES, each.array());
        }
      }
      pending.clear();
      tiled = null;
    }
    if (nextPanel < panels.size() && cursor.position() == panels.get(nextPanel).firstRow) {
      Panel panel = panels.get(nextPanel++);
      tiled = panel.tiled();
      firstRow = panel.firstRow;
      rows = panel.rows();
    }
    return more;
  }

  /** Sets the chunk's margins. The weights must not change during the walk. */
  void margins(double[] weights, double[] out) {
    if (tiled == null) {
      cursor.rows().margins(chunk.rows, chunk.count, weights, k, out);
    } else {
      double[] margins = byRow(tiled, Product.MARGINS, weights);
      System.arraycopy(margins, cursor.position() - firstRow, out, 0, chunk.count);
    }
  }

  /** Adds the chunk's rows, times their factors; once for each chunk and sum. */
  void addRows(double[] factors, double[] sum) {
    if (tiled == null) {
      cursor.rows().addRows(chunk.rows, chunk.count, factors, k, sum);
    } else {
      defer(factors, byRow(tiled, Product.ROWS, sum));
    }
  }

  /** As {@link #addRows}, with every entry squared. */
  void addSquares(double[] factors, double[] sum) {
    if (tiled == null) {
      cursor.rows().addSquares(chunk.rows, chunk.count, factors, k, sum);
    } else {
      defer(factors, byRow(tiled, Product.SQUARES, sum));
    }
  }

  private void defer(double[] factors, double[] byRow) {
    System.arraycopy(factors, 0, byRow, cursor.position() - firstRow, chunk.count);
  }

  @SuppressWarnings("ReferenceEquality")
  private double[] byRow(TiledRows panel, Product product, double[] array) {
    for (Pending each : pending) {
      if (each.product() == product && each.array() == array) {
        return each.byRow();
      }
    }
    double[] byRow = new double[rows];
    if (product == Product.MARGINS) {
      panel.addMargins(array, byRow);
    }
    pending.add(new Pending(product, array, byRow));
    return byRow;
  }
}
