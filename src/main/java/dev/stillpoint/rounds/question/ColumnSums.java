package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sums over each feature's non-zero entries, as the workers hold them, by each row's share of the
 * weight.
 *
 * @param centres what the entries are measured from; empty for 0. The last ones are NaN if their
 *     sums are not wanted
 */
@SuppressWarnings("ArrayRecordComponent")
public record ColumnSums(@As(ArrayLayout.COLUMNS) double[] centres)
    implements Question<ColumnSums.Answer> {
  /** From 0. */
  public static final ColumnSums PLAIN = new ColumnSums(new double[0]);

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
          pairShare += share * share;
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

  /**
   * Keeps a column's sums side by side, so that an entry waits for memory once. Entries of 1, which
   * are most of a table's, need only their share.
   */
  private static final class SparseAdder implements Rows.EntryConsumer {
    private static final int CELLS = 4;
    private final double[] centres;
    private final double[] ones;

    private double[] cells = {};
    double share;

    SparseAdder(int columns, double[] centres) {
      this.centres = centres;
      int width = columns;
      while (width > 0 && centres.length > 0 && Double.isNaN(centres[width - 1])) {
        width--;
      }
      ones = new double[width];
    }

    @Override
    public void accept(int column, double value) {
      if (column >= ones.length) {
        return;
      } else if (value == 1 && share > 0) {
        ones[column] += share;
        return;
      } else if (CELLS * column >= cells.length) {
        cells = Arrays.copyOf(cells, CELLS * Math.min(ones.length, 2 * column + 1));
      }
      int at = CELLS * column;
      double distance = distance(column, value);
      cells[at] += share;
      cells[at + 1] += share * distance;
      cells[at + 2] += share * distance * distance;
      if (Math.abs(distance) > cells[at + 3]) {
        cells[at + 3] = Math.abs(distance);
      }
    }

    private double distance(int column, double value) {
      return centres.length == 0 ? value : value - centres[column];
    }

    void addTo(Answer sums) {
      for (int j = 0; j < cells.length / CELLS; j++) {
        sums.present[j] += cells[CELLS * j];
        sums.sums[j] += cells[CELLS * j + 1];
        sums.squares[j] += cells[CELLS * j + 2];
        sums.largest[j] = Math.max(sums.largest[j], cells[CELLS * j + 3]);
      }
      for (int j = 0; j < ones.length; j++) {
        double distance = ones[j] > 0 ? distance(j, 1) : 0;
        sums.present[j] += ones[j];
        sums.sums[j] += ones[j] * distance;
        sums.squares[j] += ones[j] * distance * distance;
        sums.largest[j] = Math.max(sums.largest[j], Math.abs(distance));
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
