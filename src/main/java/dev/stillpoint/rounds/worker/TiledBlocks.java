package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.linalg.TiledRows;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive sparse blocks of a wide shard, with a tiled copy of them while the heap has room to
 * spare. The copy changes no result, so the garbage collector may take it at any time.
 */
final class TiledBlocks {
  /** Fewer weights than this stay cached anyway. */
  private static final int NARROWEST = 1 << 17;

  private static final long MOST_ENTRIES = 1 << 22;

  /** The number in the shard of its first row. */
  final int firstRow;

  private final int width;
  private final List<SparseRows> blocks = new ArrayList<>();
  private int rows;
  private long entries;
  private @Nullable SoftReference<TiledRows> copy;

  private TiledBlocks(int firstRow, int width) {
    this.firstRow = firstRow;
    this.width = width;
  }

  /** In row order; none if tiling would not pay. */
  static List<TiledBlocks> of(Shard shard) {
    List<TiledBlocks> tiles = new ArrayList<>();
    TiledBlocks open = null;
    int row = 0;
    for (Block block : shard.width() < NARROWEST ? List.<Block>of() : shard.blocks()) {
      int count = block.rows().count();
      if (block.rows() instanceof SparseRows sparse && count > 0 && count <= TiledRows.MOST_ROWS) {
        if (open == null || !open.hasRoomFor(sparse, row)) {
          open = new TiledBlocks(row, shard.width());
          tiles.add(open);
        }
        open.blocks.add(sparse);
        open.rows += count;
        open.entries += sparse.entries();
      }
      row += count;
    }
    return tiles;
  }

  private boolean hasRoomFor(SparseRows block, int at) {
    return at == firstRow + rows
        && rows + block.count() <= TiledRows.MOST_ROWS
        && entries + block.entries() <= MOST_ENTRIES;
  }

  int rows() {
    return rows;
  }

  /** Null if the heap is short. A copy that was collected is not made again. */
  @Nullable TiledRows tiled() {
    Runtime heap = Runtime.getRuntime();
    if (copy == null && heap.totalMemory() - heap.freeMemory() < heap.maxMemory() / 2) {
      tile();
    }
    return copy == null ? null : copy.get();
  }

  /** Makes the copy, however full the heap is. */
  void tile() {
    copy = new SoftReference<>(new TiledRows(blocks, width));
  }
}
