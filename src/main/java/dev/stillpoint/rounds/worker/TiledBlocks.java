package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.FieldRows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.linalg.Tile;
import dev.stillpoint.math.linalg.TiledRows;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive sparse blocks of a shard, with a {@link Tile} of them while the heap has room to
 * spare. The copy changes no result, so the garbage collector may take it at any time.
 */
final class TiledBlocks {
  /** Fewer weights than this stay cached anyway. */
  private static final int NARROWEST = 1 << 17;

  private static final long MOST_ENTRIES = 1 << 22;

  /** With fewer, turning to the next field costs as much as its rows. */
  private static final int FEWEST_ROWS = 256;

  /** The number in the shard of its first row. */
  final int firstRow;

  private final Fields fields;
  private final List<SparseRows> blocks = new ArrayList<>();
  private int rows;
  private long entries;
  private boolean lasting;
  private @Nullable SoftReference<@Nullable Tile> copy;

  /** Those of the whole shard, found when first needed. */
  private static final class Fields {
    final List<SparseRows> blocks = new ArrayList<>();
    final int width;
    private int @Nullable [] starts;

    Fields(int width) {
      this.width = width;
    }

    int[] starts() {
      if (starts == null) {
        starts = FieldRows.starts(blocks, width);
      }
      return starts;
    }
  }

  private TiledBlocks(int firstRow, Fields fields) {
    this.firstRow = firstRow;
    this.fields = fields;
  }

  /** In row order. */
  static List<TiledBlocks> of(Shard shard) {
    List<TiledBlocks> tiles = new ArrayList<>();
    Fields fields = new Fields(shard.width());
    TiledBlocks open = null;
    int row = 0;
    for (Block block : shard.rows() < FEWEST_ROWS ? List.<Block>of() : shard.blocks()) {
      int count = block.rows().count();
      if (block.rows() instanceof SparseRows sparse && count > 0 && count <= TiledRows.MOST_ROWS) {
        if (open == null || !open.hasRoomFor(sparse, row)) {
          open = new TiledBlocks(row, fields);
          tiles.add(open);
        }
        fields.blocks.add(sparse);
        open.blocks.add(sparse);
        open.rows += count;
        open.entries += sparse.entries();
      }
      row += count;
    }
    return tiles;
  }

  /** Says that the worker outlasts a round. For one pass a copy would not pay. */
  void last() {
    lasting = true;
  }

  private boolean hasRoomFor(SparseRows block, int at) {
    return at == firstRow + rows
        && rows + block.count() <= TiledRows.MOST_ROWS
        && entries + block.entries() <= MOST_ENTRIES;
  }

  int rows() {
    return rows;
  }

  /**
   * Null if it would not pay, or the heap is short. A copy that was collected is not made again.
   */
  @Nullable Tile tiled() {
    Runtime heap = Runtime.getRuntime();
    if (lasting
        && copy == null
        && heap.totalMemory() - heap.freeMemory() < heap.maxMemory() / 3 * 2) {
      tile();
    }
    return copy == null ? null : copy.get();
  }

  /** Makes the copy, however full the heap is. */
  void tile() {
    int[] starts = fields.starts();
    copy =
        new SoftReference<>(
            starts.length > 0
                ? new FieldRows(blocks, starts)
                : fields.width < NARROWEST ? null : new TiledRows(blocks, fields.width));
  }
}
