package dev.stillpoint.inference;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Family;
import dev.stillpoint.parallel.As;
import dev.stillpoint.parallel.Form;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.parallel.worker.Sweep;

/**
 * The weighted means of a {@link Family}'s loss, squared Pearson residuals and information at a
 * point.
 */
@SuppressWarnings("ArrayRecordComponent")
record Residuals(@As(Form.PARAMETERS) double[] point) implements Question<Residuals.Answer> {
  record Answer(double loss, double pearson, double information) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0, 0, 0);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Family family = (Family) data.shape.loss();
    double intercept = data.shape.intercept() ? data.tail(point)[0] : 0;
    double[] sums = new double[3];
    return new Work<>() {
      @Override
      public void add(Sweep sweep) {
        Chunk chunk = sweep.chunk;
        sweep.margins(point, 1, chunk.margins);
        for (int i = 0; i < chunk.count; i++) {
          double z = chunk.margins[i] + intercept + chunk.offsets[i];
          double slope = family.slope(z, chunk.labels[i]);
          sums[0] += chunk.factors[i] * family.value(z, chunk.labels[i]);
          sums[1] += slope == 0 ? 0 : chunk.factors[i] * slope * slope / family.information(z);
          sums[2] += chunk.factors[i] * family.information(z);
        }
      }

      @Override
      public Answer end() {
        return new Answer(sums[0], sums[1], sums[2]);
      }
    };
  }
}
