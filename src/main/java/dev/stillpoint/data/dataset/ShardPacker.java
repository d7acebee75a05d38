package dev.stillpoint.data.dataset;

import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SparseRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Makes one shard from the chunks that hold its rows. */
final class ShardPacker {
  /** Up to so many features, a shard gains nothing by numbering its own columns. */
  private static final int NARROW = 1 << 14;

  private final List<NumberedChunk> chunks;
  private final DataCoding coding;
  private final ToDoubleFunction<String> coder;
  private final LongPredicate takes;
  private final RowBuffer buffer = new RowBuffer();

  private final List<Block> blocks = new ArrayList<>();

  /**
   * Takes the chunks in order.
   *
   * @param takes which of their rows belong to the shard
   */
  ShardPacker(List<NumberedChunk> chunks, DataCoding coding, LongPredicate takes) {
    this.chunks = chunks;
    this.coding = coding;
    this.takes = takes;
    coder = coding.labels().coder();
  }

  /**
   * Packs the rows, and lets go of each chunk as it does.
   *
   * @param whole whether a chunk whose first and last rows are taken may serve as a block
   */
  Shard pack(long firstRow, boolean whole) {
    HeldFeatures held = heldFeatures();
    boolean share = whole && held == null && chunks.stream().allMatch(c -> shift(c) == 0);
    while (!chunks.isEmpty()) {
      NumberedChunk numbered = chunks.remove(0);
      Block coded = numbered.coded(coder);
      boolean inside = takes.test(numbered.firstRow()) && takes.test(numbered.endRow() - 1);
      boolean all = whole && inside && !numbered.hasRates();
      int shift = shift(numbered);
      if (all && share) {
        flush();
        blocks.add(balanced(coded));
      } else if (all
          && held != null
          && held.count() > NARROW
          && coded.rows() instanceof SparseRows sparse) {
        flush();
        Rows moved = sparse.moved(column -> held.columnOf(column + shift));
        blocks.add(balanced(coded.with(moved, coded.labels(), coded.weights())));
      } else {
        copy(numbered, coded, shift, held);
      }
    }
    flush();
    int width = held == null ? coding.mapping().size() : held.count();
    return new Shard(firstRow, width, held == null ? null : held.toArray(), List.copyOf(blocks));
  }

  private void flush() {
    if (!buffer.isEmpty()) {
      blocks.add(buffer.pack(0));
    }
  }

  /** What turns a chunk's column into a feature. */
  private int shift(NumberedChunk numbered) {
    return numbered.chunk().info().firstIndex() - coding.mapping().firstIndex();
  }

  /** Null unless the shard holds under half of many features. */
  private @Nullable HeldFeatures heldFeatures() {
    int features = coding.mapping().size();
    if (features <= NARROW) {
      return null;
    }
    long[] words = new long[(features + 63) / 64];
    int[] count = {0};
    for (NumberedChunk numbered : chunks) {
      Rows rows = numbered.chunk().block().rows();
      int shift = shift(numbered);
      Rows.EntryConsumer mark =
          (column, value) -> {
            int feature = column + shift;
            count[0] += (int) (~words[feature >>> 6] >>> feature) & 1;
            words[feature >>> 6] |= 1L << feature;
          };
      for (int row = 0; row < rows.count(); row++) {
        if (takes.test(numbered.firstRow() + row)) {
          rows.forEach(row, mark);
        }
      }
      if (count[0] >= features / 2) {
        return null;
      }
    }
    return new HeldFeatures(words);
  }

  /** With the classes' factors in its weights. */
  private Block balanced(Block coded) {
    if (coding.classFactors().isEmpty()) {
      return coded;
    }
    double[] weights = new double[coded.labels().length];
    Arrays.setAll(weights, row -> coding.factor(coded.labels()[row]) * coded.weight(row));
    return coded.with(coded.rows(), coded.labels(), weights);
  }

  private void copy(NumberedChunk numbered, Block block, int shift, @Nullable HeldFeatures held) {
    Rows.EntryConsumer add =
        (column, value) ->
            buffer.add(held == null ? column + shift : held.columnOf(column + shift), value);
    NumberedChunk.Part append =
        (row, label, weight) -> {
          block.rows().forEach(row, add);

          if (label < 0 && coding.labels().standsForRate(block.labels()[row])) {
            buffer.addExtra(Extra.SECOND_PART, 1);
          }
          buffer.addExtras(block, row);
          buffer.endRow(label, coding.factor(label) * weight);
          if (buffer.isFull()) {
            flush();
          }
        };
    numbered.forEach(block, coding.labels(), takes, append);
  }
}
