package dev.stillpoint.parallel.question;

import dev.stillpoint.linalg.Gram;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.parallel.As;
import dev.stillpoint.parallel.Form;
import dev.stillpoint.parallel.worker.ChunkCursor;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.sampling.Batch;
import dev.stillpoint.sampling.BatchSource;
import java.util.stream.IntStream;

/**
 * For each margin, the mean over the rows of their stiffness at the anchor times the outer product
 * of (a - shift, 1), estimated from the first batch of an epoch.
 *
 * @param shift laid out as the first layer, for the features as the workers hold them
 */
@SuppressWarnings("ArrayRecordComponent")
public record StiffnessGrams(@As(Form.COLUMNS) double[] shift, Epoch sample)
    implements Question<StiffnessGrams.Answer> {
  /** With the number of rows that were drawn. */
  public record Answer(long rows, @As(Form.TRIANGLES) double[] triangles) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0, new double[shape.margins() * Gram.triangle(shape.features() + 1)]);
  }

  @Override
  public boolean isPass() {
    return false;
  }

  @Override
  public boolean needsAnchor() {
    return true;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    return () -> {
      LocalAnchor anchor = LocalAnchor.of(data);
      BatchSource source = anchor.draws(sample);
      Batch batch = new Batch();
      source.draw(0, 0, batch);
      int size = Gram.triangle(data.shard.width() + 1);
      double[] triangles = new double[data.k * size];
      for (int c = 0; c < data.k; c++) {
        int margin = c;
        Gram gram =
            new Gram(
                IntStream.range(0, data.shard.width())
                    .mapToDouble(j -> shift[j * data.k + margin])
                    .toArray());
        for (ChunkCursor cursor = data.sweep(); cursor.next(batch, source); ) {
          for (int i = 0; i < cursor.chunk.count; i++) {
            gram.add(
                cursor.rows(),
                cursor.chunk.rows[i],
                cursor.chunk.factors[i] * anchor.stiffness[cursor.shardRow(i) * data.k + c]);
          }
        }
        gram.pack(triangles, c * size);
      }
      return new Answer(batch.count(), triangles);
    };
  }
}
