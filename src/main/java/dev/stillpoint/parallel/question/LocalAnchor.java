package dev.stillpoint.parallel.question;

import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Sweep;
import dev.stillpoint.sampling.BatchSource;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.SpacedDraws;
import dev.stillpoint.sampling.UniformDraws;
import org.jspecify.annotations.Nullable;

/** What a worker keeps of each row at an anchor, and the batches that it draws by that. */
final class LocalAnchor {
  final double[] slopes;
  final float[] stiffness;
  final double[] scores;
  Head head;

  private final LocalData data;
  private @Nullable Epoch epoch;
  private @Nullable BatchSource draws;

  private LocalAnchor(LocalData data) {
    this.data = data;
    head = data.head;
    slopes = new double[Math.multiplyExact(data.rows, data.k)];
    stiffness = new float[slopes.length];
    scores = new double[data.rows];
  }

  static LocalAnchor of(LocalData data) {
    return data.kept(LocalAnchor.class, LocalAnchor::new);
  }

  /** Makes way for the anchor under this head's loss. */
  LocalAnchor begin(Head ofLoss) {
    head = ofLoss;
    epoch = null;
    return this;
  }

  /** Takes in a chunk that starts at a row of the shard. */
  void set(int row, Chunk chunk, double[] chunkStiffness, double[] chunkScores) {
    int k = data.k;
    System.arraycopy(chunk.slopes, 0, slopes, row * k, chunk.count * k);
    System.arraycopy(chunkScores, 0, scores, row, chunk.count);
    for (int at = 0; at < chunk.count * k; at++) {
      stiffness[row * k + at] = (float) chunkStiffness[at];
    }
  }

  BatchSource draws(Epoch wanted) {
    if (draws == null || !wanted.equals(epoch)) {
      epoch = wanted;
      long n = data.allRows();
      long firstRow = data.shard.firstRow();
      draws =
          wanted.batchSize() >= n
              ? new UniformDraws(Sampler.all(n, 0), firstRow, data.rows)
              : new SpacedDraws(spacings(wanted), firstRow, n, wanted.key(), wanted.steps());
    }
    return draws;
  }

  private float[] spacings(Epoch of) {
    float[] spacing = new float[data.rows];
    double perScore = of.score() > 0 ? 1 / of.score() : 0;
    for (Sweep sweep = data.sweep(); sweep.next(); ) {
      int first = sweep.position();
      for (int i = 0; i < sweep.chunk.count; i++) {
        double chance =
            0.5 * of.batchSize() * (sweep.chunk.factors[i] + scores[first + i] * perScore);
        spacing[first + i] = chance > 1 ? 1 : (float) (1 / chance);
      }
    }
    return spacing;
  }
}
