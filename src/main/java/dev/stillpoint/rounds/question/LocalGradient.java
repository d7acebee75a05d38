package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.ColumnSet;
import dev.stillpoint.math.linalg.CompactRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.objective.Head;
import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.BatchSource;
import dev.stillpoint.rounds.worker.ChunkCursor;
import dev.stillpoint.rounds.worker.LocalData;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One shard's share of a minibatch gradient: the sum of v_i grad f_i(x) over the rows i that it
 * draws, with the sampler's weights v_i.
 */
final class LocalGradient {
  /**
   * x: the first layer over the columns at hand, and the tail. The first may be longer than needed.
   */
  double[] weights = new double[0];

  final double[] tail;

  /** The share, in the same two parts. */
  double[] gradient = new double[0];

  final double[] tailGradient;

  /** The entries of the first layer that are in use. */
  int size;

  final LocalData data;
  private final ChunkCursor cursor;
  private final int[] compactRows = new int[Chunk.CAPACITY];

  LocalGradient(LocalData data) {
    this.data = data;
    cursor = data.sweep();
    tail = new double[data.shape.tailSize()];
    tailGradient = new double[tail.length];
  }

  /**
   * Makes room for the columns of a batch: its own if it is compact, and else all of the shard's.
   */
  void prepare(DrawnBatch batch) {
    size = batch.compact == null ? data.firstSize : batch.compact.width() * data.k;
    if (weights.length < size) {
      weights = new double[size + Math.min(size / 4, 1 << 16)];
      gradient = new double[weights.length];
    }
  }

  /**
   * Computes the share, a chunk of rows at a time.
   *
   * @param anchor for SVRG, whose share is that at x less that at the anchor
   * @return the sum of |v_i grad f_i|^2, from which the driver estimates the variance
   */
  double compute(DrawnBatch batch, BatchSource source, @Nullable LocalAnchor anchor) {
    Arrays.fill(gradient, 0, size, 0);
    Arrays.fill(tailGradient, 0);
    Head head = anchor == null ? data.head : anchor.head;
    Chunk chunk = cursor.chunk;
    int[] listed = batch.compact == null ? chunk.rows : compactRows;
    double squares = 0;
    for (cursor.rewind(); cursor.next(batch.rows, source); ) {
      Rows rows = batch.compact == null ? cursor.rows() : batch.compact.rows();
      for (int i = 0; batch.compact != null && i < chunk.count; i++) {
        compactRows[i] = cursor.position() + i;
      }
      rows.margins(listed, chunk.count, weights, data.k, chunk.margins); // z_i = a_i . x
      head.backward(chunk, tail, tailGradient); // s_i = dl/dz at z_i
      if (anchor == null) {
        squares += squares(rows, listed);
      } else {
        anchor.subtract(cursor, tailGradient);
      }
      chunk.weigh(chunk.slopes);
      rows.addRows(listed, chunk.count, chunk.slopes, data.k, gradient); // g += v_i s_i a_i
    }
    return squares;
  }

  /** Takes the lengths from the rows at hand, which are cached, unless they are to be scaled. */
  private double squares(Rows rows, int[] listed) {
    boolean scaled = data.context.metric().scale().length > 0;
    double sum = 0;
    for (int i = 0; i < cursor.chunk.count; i++) {
      double factor = cursor.chunk.factors[i];
      double length = scaled ? data.keptSquaredNorm(cursor, i) : rows.squaredNorm(listed[i]);
      sum += factor * factor * cursor.chunk.gradientSquare(i, length);
    }
    return sum;
  }

  /** A replica's latest batch in this shard. A sparse step draws it one round trip ahead. */
  final class DrawnBatch {
    final Batch rows = new Batch();

    /** For a sparse step: a copy of the rows, over only the columns that they use. */
    @Nullable CompactRows compact;

    private @Nullable BatchSource source;
    private int stream;
    private long step;

    /**
     * A batch is a pure function of its source, stream and step, so a lost worker draws the same.
     */
    @SuppressWarnings("ReferenceEquality")
    void draw(BatchSource from, int ofStream, long atStep, boolean sparse) {
      if (source == from && stream == ofStream && step == atStep && sparse == (compact != null)) {
        return;
      }
      source = from;
      stream = ofStream;
      step = atStep;
      from.draw(stream, step, rows);
      if (cursor.hasSeveralBlocks()) {
        rows.sort();
      }
      compact = sparse ? copy() : null;
    }

    private CompactRows copy() {
      CompactRows copy =
          compact != null
              ? compact
              : new CompactRows(
                  data.shard.blocks().stream().allMatch(block -> block.rows().allOnes()));
      copy.clear();
      for (cursor.rewind(); cursor.nextRows(rows); ) {
        copy.add(cursor.rows(), cursor.chunk.rows, cursor.chunk.count);
      }
      copy.renumber(data.kept(ColumnSet.class, local -> new ColumnSet(local.shard.width())));
      return copy;
    }
  }
}
