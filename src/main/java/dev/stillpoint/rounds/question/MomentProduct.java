package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;
import org.jspecify.annotations.Nullable;

/**
 * The product of a vector with {@link MomentMatrix M} or, if absolute, with the M of the entries'
 * absolute values.
 *
 * @param share of the rows that stand in for all, drawn by their numbers; 1 if absolute
 */
@SuppressWarnings("ArrayRecordComponent")
public record MomentProduct(@As(ArrayLayout.ROW) double[] vector, boolean absolute, double share)
    implements Question<MomentProduct.Answer> {
  /** As long as the vector. */
  public record Answer(@As(ArrayLayout.ROW) double[] product) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[vector.length]);
  }

  @Override
  public double share(Architecture shape) {
    return share;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    int constant = data.shard.width();
    double[] product = data.zeros(vector.length);
    double[] margins = new double[Chunk.CAPACITY];
    double[] factors = new double[Chunk.CAPACITY];
    int[] rows = new int[Chunk.CAPACITY];
    return new Work<>() {
      /** The block, unless the sweep's products with all its rows will do. */
      private @Nullable Rows own;

      @Override
      public void add(Sweep sweep) {
        Chunk chunk = sweep.chunk;
        if (chunk.rows[0] == 0) {
          boolean signed = absolute && !sweep.rows().allOnes();
          own =
              signed
                  ? sweep.rows().map((j, value) -> Math.abs(value))
                  : share < 1 ? sweep.rows() : null;
        }
        int count = 0;
        for (int i = 0; i < chunk.count; i++) {
          if (share == 1 || Hash.uniform(0, data.shard.firstRow() + sweep.shardRow(i)) < share) {
            rows[count] = chunk.rows[i];
            factors[count++] = chunk.factors[i] / share;
          }
        }
        if (own == null) {
          sweep.margins(vector, 1, margins);
        } else {
          own.margins(rows, count, vector, 1, margins);
        }
        for (int i = 0; i < count; i++) {
          if (vector.length > constant) {
            margins[i] += vector[constant];
            product[constant] += factors[i] * margins[i];
          }
          margins[i] *= factors[i];
        }
        if (own == null) {
          sweep.addRows(margins, 1, product);
        } else {
          own.addRows(rows, count, margins, 1, product);
        }
      }

      @Override
      public Answer end() {
        return new Answer(product);
      }
    };
  }
}
