package dev.stillpoint.mllib;

import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SumTerm;
import dev.stillpoint.rounds.Worker;
import java.util.List;
import org.apache.spark.mllib.linalg.DenseVector;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.optimization.Gradient;

/**
 * Adds up a gradient over one partition's part of each batch. A request has a fraction, and for
 * each batch its key, the place of its weights and the place of its sum. The reply has each batch's
 * number of rows and summed loss.
 */
record GradientWorker(Gradient gradient, Examples rows, long firstRow) implements Worker {
  @Override
  public void serve(Packet request, List<double[]> shared, Packet reply, Packet terms) {
    reply.clear();
    Packet.Reader in = request.reader();
    double fraction = in.getDouble();
    int all = rows.labels().length;
    while (in.hasInts()) {
      long key = in.getLong();
      Batch batch = fraction < 1 ? new BernoulliDraws(fraction).draw(key, firstRow, all) : null;
      int count = batch == null ? all : batch.count();
      Vector weights = new DenseVector(shared.get(in.getInt()));
      DenseVector sum = new DenseVector(new double[weights.size()]);
      double loss = 0;
      for (int i = 0; i < count; i++) {
        int row = batch == null ? i : batch.row(i);
        loss += gradient.compute(rows.features()[row], rows.labels()[row], weights, sum);
      }
      reply.putInt(count).putDouble(loss);
      SumTerm.range(in.getInt(), 0, sum.values(), 0, sum.size()).thinned().write(terms);
    }
  }
}
