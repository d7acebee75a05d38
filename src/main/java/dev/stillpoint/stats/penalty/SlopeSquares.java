package dev.stillpoint.stats.penalty;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.objective.Head;
import dev.stillpoint.math.objective.Heads;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;

/**
 * Asks for the mean over the rows of the squared slope of the loss, for a model of one margin.
 *
 * @param trials 0 if a row's weight repeats it. Else a row, with both parts of a rate, is the mean
 *     of its share of so many trials, and its slope is scaled to that of one
 */
@SuppressWarnings("ArrayRecordComponent")
record SlopeSquares(@As(ArrayLayout.PARAMETERS) double[] point, double trials)
    implements Question<SlopeSquares.Answer> {
  record Answer(double mean) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Head head = Heads.of(data.shape, 1);
    double[] tail = data.tail(point);
    return new Work<>() {
      private double sum;
      private double ofRow;

      @Override
      public void add(Sweep sweep) {
        Chunk chunk = sweep.chunk;
        sweep.margins(point, 1, chunk.margins);
        head.backward(chunk, tail, new double[tail.length]);
        for (int i = 0; i < chunk.count; i++) {
          double term = chunk.factors[i] * chunk.slopes[i];
          double before = sweep.block().continuesRow(chunk.rows[i]) ? ofRow : 0;
          ofRow = before + term;
          sum += trials == 0 ? term * chunk.slopes[i] : trials * (ofRow * ofRow - before * before);
        }
      }

      @Override
      public Answer end() {
        return new Answer(sum);
      }
    };
  }
}
