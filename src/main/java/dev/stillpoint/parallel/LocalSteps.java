package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ColumnSet;
import dev.stillpoint.linalg.CompactRows;
import dev.stillpoint.linalg.Rows;
import dev.stillpoint.linalg.SparseRows;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.sampling.Batch;
import dev.stillpoint.sampling.BatchSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The worker's end of {@link Steps}: draws its part of each batch and computes the gradient. */
final class LocalSteps {
  private final LocalData data;
  private final List<Drawn> drawnByLane = new ArrayList<>();
  private final int[] compactRows = new int[Chunk.CAPACITY];
  private final boolean allOnes;
  private @Nullable ColumnSet columnSet;

  /** A lane's latest batch, which a sparse step draws one round trip ahead. */
  private final class Drawn {
    final Batch batch = new Batch();
    final CompactRows compact = new CompactRows(allOnes);
    @Nullable BatchSource source;
    int stream;
    long step;
  }

  LocalSteps(LocalData data) {
    this.data = data;
    allOnes =
        data.shard.blocks().stream()
            .allMatch(block -> block.rows() instanceof SparseRows rows && rows.allOnes());
  }

  /**
   * Answers one request.
   *
   * @param anchorSlopes slopes to subtract from each row's own, or null
   */
  void serve(
      BatchSource source,
      Head head,
      double @Nullable [] anchorSlopes,
      Packet.Reader in,
      Packet out) {
    boolean sparse = in.getInt() == 1;
    long step = in.getLong();
    long next = in.getLong();
    int lanes = in.getInt();
    while (drawnByLane.size() < lanes) {
      drawnByLane.add(new Drawn());
    }
    for (int lane = 0; lane < lanes; lane++) {
      Drawn drawn = drawnByLane.get(lane);
      int stream = in.getInt();
      if (step != Steps.NO_STEP) {
        draw(drawn, source, stream, step, sparse);
        int size = sparse ? drawn.compact.width() * data.k : data.firstSize;
        data.point.read(in, size);
        out.putInt(drawn.batch.count());
        if (drawn.batch.count() > 0) {
          data.gradient.zero(size);
          out.putDouble(addGradient(drawn, source, sparse, head, anchorSlopes));
          data.gradient.write(out);
        }
      }
      if (next != Steps.NO_STEP) {
        draw(drawn, source, stream, next, true);
        out.putInt(drawn.compact.width());
        out.putInts(drawn.compact.columns(), 0, drawn.compact.width());
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void draw(Drawn drawn, BatchSource source, int stream, long step, boolean compact) {
    if (drawn.source == source && drawn.stream == stream && drawn.step == step) {
      return;
    }
    drawn.source = source;
    drawn.stream = stream;
    drawn.step = step;
    source.draw(stream, step, drawn.batch);
    if (data.cursor.hasSeveralBlocks()) {
      drawn.batch.sort();
    }
    if (compact) {
      copyRows(drawn);
    }
  }

  private void copyRows(Drawn drawn) {
    drawn.compact.clear();
    for (Cursor cursor = data.cursor.rewind(); cursor.nextRows(drawn.batch); ) {
      drawn.compact.add((SparseRows) cursor.rows(), data.chunk.rows, data.chunk.count);
    }
    if (columnSet == null) {
      columnSet = new ColumnSet(data.shard.width());
    }
    drawn.compact.renumber(columnSet);
  }

  /** Returns the sum of the draws' squared gradient norms, which only a plain step needs. */
  private double addGradient(
      Drawn drawn,
      BatchSource source,
      boolean sparse,
      Head head,
      double @Nullable [] anchorSlopes) {
    Chunk chunk = data.chunk;
    int[] listed = sparse ? compactRows : chunk.rows;
    double drawSquares = 0;
    for (Cursor cursor = data.cursor.rewind(); cursor.next(drawn.batch, source); ) {
      Rows rows = sparse ? drawn.compact.rows() : cursor.rows();
      for (int i = 0; sparse && i < chunk.count; i++) {
        compactRows[i] = cursor.position() + i;
      }
      rows.margins(listed, chunk.count, data.point.first, data.k, chunk.margins);
      head.backward(chunk, data.point.tail, data.gradient.tail);
      if (anchorSlopes == null) {
        drawSquares += drawSquares();
      } else {
        subtract(anchorSlopes);
      }
      data.applyFactors(chunk.slopes);
      rows.addRows(listed, chunk.count, chunk.slopes, data.k, data.gradient.first);
    }
    return drawSquares;
  }

  private double drawSquares() {
    double sum = 0;
    for (int i = 0; i < data.chunk.count; i++) {
      double factor = data.chunk.factors[i];
      sum += factor * factor * data.gradientSquare(i, data.squaredNorm(i));
    }
    return sum;
  }

  private void subtract(double[] anchorSlopes) {
    Chunk chunk = data.chunk;
    int k = data.k;
    double[] intercepts = data.gradient.tail;
    for (int c = 0; c < k; c++) {
      double sum = 0;
      for (int i = 0; i < chunk.count; i++) {
        double slope = anchorSlopes[data.cursor.shardRow(i) * k + c];
        chunk.slopes[i * k + c] -= slope;
        sum += chunk.factors[i] * slope;
      }
      if (intercepts.length > 0) {
        intercepts[c] -= sum;
      }
    }
  }
}
