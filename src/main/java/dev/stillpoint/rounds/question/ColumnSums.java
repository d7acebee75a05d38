package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;
import org.jspecify.annotations.Nullable;

/**
 * Sums over each feature's non-zero entries, as the workers hold them, by each row's share of the
 * weight.
 *
 * @param centres what the entries are measured from; empty for 0. The last ones are NaN if their
 *     sums are not wanted
 * @param otherShare what a row's share is multiplied by in {@code pairShare}; 0 for the share
 *     itself
 */
@SuppressWarnings("ArrayRecordComponent")
public record ColumnSums(@As(ArrayLayout.COLUMNS) double[] centres, double otherShare)
    implements Question<ColumnSums.Answer> {
  /** From 0. */
  public static final ColumnSums PLAIN = new ColumnSums(new double[0], 0);

  /**
   * Of 1, the entries' distances from the centre, and their squares.
   *
   * @param largest absolute distance
   * @param pairShare the chance that two draws are the same observation, by which a variance is
   *     biased
   */
  public record Answer(
      @As(ArrayLayout.COLUMNS) double[] present,
      @As(ArrayLayout.COLUMNS) double[] sums,
      @As(ArrayLayout.COLUMNS) double[] squares,
      @As(ArrayLayout.LARGEST_BY_COLUMN) double[] largest,
      double pairShare) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return zero(shape.features());
  }

  private static Answer zero(int size) {
    return new Answer(new double[size], new double[size], new double[size], new double[size], 0);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Answer sums = zero(data.shard.width());
    return new Work<>() {
      private double pairShare;
      private @Nullable DenseAdder dense;
      private @Nullable SparseAdder sparse;

      @Override
      public void add(Sweep sweep) {
        for (int i = 0; i < sweep.chunk.count; i++) {
          double share = sweep.chunk.factors[i];
          pairShare += share * (otherShare > 0 ? otherShare : share);
          if (sweep.rows() instanceof DenseRows rows) {
            dense = dense == null ? new DenseAdder(sums, centres) : dense;
            dense.add(rows, sweep.chunk.rows[i], share);
            continue;
          }
          sparse = sparse == null ? new SparseAdder(sums.present.length, centres) : sparse;
          sparse.share = share;
          sweep.rows().forEach(sweep.chunk.rows[i], sparse);
        }
      }

      @Override
      public Answer end() {
        if (sparse != null) {
          sparse.addTo(sums);
        }
        return new Answer(sums.present, sums.sums, sums.squares, sums.largest, pairShare);
      }
    };
  }

  /** Keeps a column's centre and sums side by side, so that an entry waits for memory once. */
  private static final class SparseAdder implements Rows.EntryConsumer {
    private static final int CELLS = 5;
    private final double[] cells;
    double share;

    SparseAdder(int columns, double[] centres) {
      int width = columns;
      while (width > 0 && centres.length > 0 && Double.isNaN(centres[width - 1])) {
        width--;
      }
      cells = new double[CELLS * width];
      for (int j = 0; j < width && centres.length > 0; j++) {
        cells[CELLS * j] = centres[j];
      }
    }

    @Override
    public void accept(int column, double value) {
      int at = CELLS * column;
      if (at >= cells.length) {
        return;
      }
      double distance = value - cells[at];
      cells[at + 1] += share;
      cells[at + 2] += share * distance;
      cells[at + 3] += share * distance * distance;
      if (Math.abs(distance) > cells[at + 4]) {
        cells[at + 4] = Math.abs(distance);
      }
    }

    void addTo(Answer sums) {
      for (int j = 0; j < cells.length / CELLS; j++) {
        sums.present[j] += cells[CELLS * j + 1];
        sums.sums[j] += cells[CELLS * j + 2];
        sums.squares[j] += cells[CELLS * j + 3];
        sums.largest[j] = Math.max(sums.largest[j], cells[CELLS * j + 4]);
      }
    }
  }

  /** Adds the same terms, in loops that have no branch, so that the compiler makes them SIMD. */
  private static final class DenseAdder {
    private final Answer sums;
    private final double[] centres;
    private final double[] distances;
    private final double[] nonZero;

    DenseAdder(Answer sums, double[] centres) {
      this.sums = sums;
      distances = new double[sums.present.length];
      nonZero = new double[distances.length];
      this.centres = centres.length == 0 ? new double[distances.length] : centres;
    }

    void add(DenseRows rows, int row, double share) {
      int width = rows.copyRow(row, distances);
      for (int j = 0; j < width; j++) { // 1, however tiny the entry is, unless it is 0.
        nonZero[j] = Math.min(1, Math.abs(distances[j]) * 0x1p1000 * 0x1p1000);
      }
      for (int j = 0; j < width; j++) {
        distances[j] = (distances[j] - centres[j]) * nonZero[j];
      }
      for (int j = 0; j < width; j++) {
        sums.present[j] += share * nonZero[j];
      }
      for (int j = 0; j < width; j++) {
        sums.sums[j] += share * distances[j];
      }
      for (int j = 0; j < width; j++) {
        sums.squares[j] += share * distances[j] * distances[j];
      }
      for (int j = 0; j < width; j++) {
        sums.largest[j] = Math.max(sums.largest[j], Math.abs(distances[j]));
      }
    }
  }
}
