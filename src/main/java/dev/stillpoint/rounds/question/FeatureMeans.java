package dev.stillpoint.rounds.question;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;

/**
 * Each feature's weighted mean and mean square, as the workers hold it. Far quicker than {@link
 * ColumnSums}.
 */
public record FeatureMeans() implements Question<FeatureMeans.Answer> {
  /** By feature. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Answer(
      @As(ArrayLayout.COLUMNS) double[] means, @As(ArrayLayout.COLUMNS) double[] meanSquares) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[shape.features()], new double[shape.features()]);
  }

  @Override
  public boolean ignoresScaling() {
    return true;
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
