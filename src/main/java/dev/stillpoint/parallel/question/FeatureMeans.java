package dev.stillpoint.parallel.question;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.parallel.As;
import dev.stillpoint.parallel.Form;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.parallel.worker.Sweep;

/**
 * Each feature's weighted mean and mean square, as the workers hold it. Far quicker than {@link
 * ColumnSums}.
 */
public record FeatureMeans() implements Question<FeatureMeans.Answer> {
  /** By feature. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Answer(@As(Form.COLUMNS) double[] means, @As(Form.COLUMNS) double[] meanSquares) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[shape.features()], new double[shape.features()]);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Answer sums = new Answer(data.zeros(data.shard.width()), data.zeros(data.shard.width()));
    return new Work<>() {
      @Override
      public void add(Sweep sweep) {
        sweep.addRows(sweep.chunk.factors, 1, sums.means());
        sweep.addSquares(sweep.chunk.factors, 1, sums.meanSquares());
      }

      @Override
      public Answer end() {
        return sums;
      }
    };
  }
}
