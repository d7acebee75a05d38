package dev.stillpoint.model.metrics;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Rows grouped by a number. A cell holds the numbers that share their leading bits, and bits are
 * dropped until few cells are in use. So the cells do not depend on the order of the rows, and an
 * outlier does not coarsen the others.
 */
final class NumberRanges implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BITS = 10;
  private static final int MOST_CELLS = 400;

  /** So many numbers each keep a range of their own. */
  private static final int MOST_VALUES = 12;

  private static final int RANGES = 10;

  /** A hash table with linear probing. */
  private @Nullable LevelSums[] cells = new LevelSums[1 << BITS];

  private int used;
  private int dropped;

  void add(LevelSums sums, double low, double high) {
    put(sums, low + 0.0, high + 0.0);
    while (used > MOST_CELLS) {
      drop(dropped + 1);
    }
  }

  void merge(NumberRanges other) {
    drop(Math.max(dropped, other.dropped));
    other.ascending().forEach(cell -> add(cell, cell.low, cell.high));
  }

  /** Ranges of about a tenth of the exposure each, in ascending order. */
  List<LevelSums> ranges() {
    List<LevelSums> all = ascending();
    if (all.size() <= MOST_VALUES) {
      return all;
    }
    double total = all.stream().mapToDouble(cell -> cell.exposure).sum();
    List<LevelSums> ranges = new ArrayList<>();
    double below = 0;
    int last = -1;
    for (LevelSums cell : all) {
      // A cell goes where its middle is. The small term keeps rounding from deciding a tie.
      int tenth = (int) Math.min(RANGES - 1, RANGES * (below + cell.exposure / 2) / total + 1e-9);
      if (tenth > last) {
        ranges.add(new LevelSums());
      }
      ranges.get(ranges.size() - 1).add(cell, cell.low, cell.high);
      last = tenth;
      below += cell.exposure;
    }
    return ranges;
  }

  private List<LevelSums> ascending() {
    return Arrays.stream(cells)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingDouble(cell -> cell.low))
        .toList();
  }

  private void drop(int bits) {
    List<LevelSums> finer = ascending();
    cells = new LevelSums[cells.length];
    used = 0;
    dropped = bits;
    finer.forEach(cell -> put(cell, cell.low, cell.high));
  }

  private void put(LevelSums sums, double low, double high) {
    long key = key(low);
    int at = (int) ((key * 0x9E3779B97F4A7C15L) >>> (64 - BITS));
    LevelSums cell = cells[at];
    while (cell != null && key(cell.low) != key) {
      at = (at + 1) & (cells.length - 1);
      cell = cells[at];
    }
    if (cell == null) {
      cell = new LevelSums();
      cells[at] = cell;
      used++;
    }
    cell.add(sums, low, high);
  }

  private long key(double number) {
    return Double.doubleToRawLongBits(number) >> dropped;
  }
}
