package dev.stillpoint.mllib;

import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SumTerm;
import dev.stillpoint.rounds.Worker;
import java.util.List;
import org.apache.spark.mllib.linalg.DenseVector;
import org.apache.spark.mllib.linalg.SparseVector;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.optimization.Gradient;

/**
 * Adds up a gradient over one partition's part of each batch. A request has a fraction, and for
 * each batch its key, the place of its weights and the place of its sum. The reply has each batch's
 * number of rows and summed loss.
 */
final class GradientWorker implements Worker {
  /** So many drawn rows are fetched from memory together. */
  private static final int GROUP = 64;

  private final Gradient gradient;
  private final double[] labels;
  private final Vector[] features;
  private final long firstRow;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads of prefetch.
  private long fetched;

  GradientWorker(Gradient gradient, Examples rows, long firstRow) {
    this.gradient = gradient;
    this.firstRow = firstRow;
    labels = rows.labels();
    features = rows.features();
  }

  @Override
  public void serve(Packet request, List<double[]> shared, Packet reply, Packet terms) {
    reply.clear();
    Packet.Reader in = request.reader();
    double fraction = in.getDouble();
    while (in.hasInts()) {
      long key = in.getLong();
      Batch batch =
          fraction < 1 ? new BernoulliDraws(fraction).draw(key, firstRow, labels.length) : null;
      int count = batch == null ? labels.length : batch.count();
      Vector weights = new DenseVector(shared.get(in.getInt()));
      DenseVector sum = new DenseVector(new double[weights.size()]);
      double loss = 0;
      for (int i = 0; i < count; i++) {
        if (batch != null && i % GROUP == 0) {
          prefetch(batch, i, Math.min(count, i + GROUP));
        }
        int row = batch == null ? i : batch.row(i);
        loss += gradient.compute(features[row], labels[row], weights, sum);
      }
      reply.putInt(count).putDouble(loss);
      SumTerm.range(in.getInt(), 0, sum.values(), 0, sum.size()).thinned().write(terms);
    }
  }

  /**
   * A drawn row is several cache misses, each of which needs the one before. In loops that do
   * nothing else, the misses of different rows overlap.
   */
  private void prefetch(Batch batch, int from, int to) {
    long bits = 0;
    for (int i = from; i < to; i++) {
      bits += features[batch.row(i)] instanceof SparseVector x ? x.size() : 0;
      bits += Double.doubleToRawLongBits(labels[batch.row(i)]);
    }
    for (int i = from; i < to; i++) {
      if (features[batch.row(i)] instanceof SparseVector x && x.indices().length > 0) {
        int last = x.indices().length - 1;
        bits +=
            x.indices()[last] + Double.doubleToRawLongBits(x.values()[last / 2] + x.values()[last]);
      }
    }
    fetched = bits;
  }
}
