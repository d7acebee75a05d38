package dev.stillpoint.inference;

import dev.stillpoint.linalg.Gram;
import dev.stillpoint.linalg.Rows;
import dev.stillpoint.linalg.SparseRows;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Family;
import dev.stillpoint.parallel.As;
import dev.stillpoint.parallel.Form;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.parallel.worker.Sweep;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of the mean outer product of (a - shift, 1), under a weighting of the rows at a point.
 *
 * @param vanished a row whose loss has no minimum counts as separated, and is left out, once its
 *     slope is below this
 */
@SuppressWarnings("ArrayRecordComponent")
record GramStrip(
    @As(Form.PARAMETERS) double[] point,
    double[] shift,
    Weighting weighting,
    double vanished,
    int from,
    int to)
    implements Question<GramStrip.Answer> {
  /** What a row's weight is multiplied by. */
  enum Weighting {
    ONE,
    CURVATURE,
    INFORMATION,
    SQUARED_SLOPE,
    /** And by its share of all the weight once more. */
    SQUARED_WEIGHTED_SLOPE
  }

  /** With the number of rows that were left out. */
  record Answer(double[] strip, long separated) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[Gram.triangle(to) - Gram.triangle(from)], 0);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Family family = (Family) data.shape.loss();
    Gram gram = new Gram(shift, from, to);
    int[] held = data.shard.features();
    double intercept = data.shape.intercept() ? data.tail(point)[0] : 0;
    return new Work<>() {
      private @Nullable Rows renumbered;
      private long separated;

      @Override
      public void add(Sweep sweep) {
        Chunk chunk = sweep.chunk;
        if (chunk.rows[0] == 0 && held != null) {
          renumbered = SparseRows.renumbered(sweep.rows(), held);
        }
        sweep.margins(point, 1, chunk.margins);
        for (int i = 0; i < chunk.count; i++) {
          double z = chunk.margins[i] + intercept + chunk.offsets[i];
          double y = chunk.labels[i];
          double slope = family.slope(z, y);
          if (weighting != Weighting.ONE
              && Math.abs(slope) < vanished
              && (family.isBinary() || (family.hasLogLink() && y == 0))) {
            separated++;
            continue;
          }
          double factor =
              switch (weighting) {
                case ONE -> 1;
                case CURVATURE -> family.curvature(z, y);
                case INFORMATION -> family.information(z);
                case SQUARED_SLOPE -> slope * slope;
                case SQUARED_WEIGHTED_SLOPE -> slope * slope * chunk.factors[i];
              };
          gram.add(
              renumbered == null ? sweep.rows() : renumbered,
              chunk.rows[i],
              chunk.factors[i] * factor);
        }
      }

      @Override
      public Answer end() {
        return new Answer(gram.pack(zero(data.shape, 1).strip(), 0), separated);
      }
    };
  }
}
