package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.rounds.Context;
import dev.stillpoint.rounds.worker.LocalData;
import java.util.Arrays;

/**
 * A shard's share of a gradient as the solver sees it: over all features, scaled and centred as
 * {@link dev.stillpoint.rounds.Columns} describes. It is for work that a shard does on its share
 * before that is added to the others.
 */
public final class WholeGradient {
  private final LocalData data;
  private final LocalGradient share;
  private final LocalGradient.DrawnBatch batch;
  private final double[] whole;
  private final int tailStart;
  private final int biases;

  /** The shard's share of the weight of all rows. */
  private final double weight;

  private WholeGradient(LocalData data) {
    this.data = data;
    share = new LocalGradient(data);
    batch = share.new DrawnBatch();
    whole = new double[data.shape.size()];
    tailStart = data.shape.firstLayerSize();
    biases = data.shape.weights();
    double sum = 0;
    for (var sweep = data.sweep(); sweep.next(); ) {
      sum += Arrays.stream(sweep.chunk.factors, 0, sweep.chunk.count).sum();
    }
    weight = sum;
  }

  /** Its methods all return the same array. */
  public static WholeGradient of(LocalData data) {
    return data.kept(WholeGradient.class, WholeGradient::new);
  }

  public double weight() {
    return weight;
  }

  /** The rows that the shard had in the last batch. */
  public int drawn() {
    return batch.rows.count();
  }

  /** The share of a batch's loss gradient at x. */
  public double[] ofBatch(double[] x, int stream, long step) {
    batch.draw(data.source(), stream, step, false);
    share.prepare(batch);
    int k = data.k;
    for (int column = 0; column < data.shard.width(); column++) {
      for (int c = 0; c < k; c++) {
        share.weights[column * k + c] = scale(column) * x[feature(column) * k + c];
      }
    }
    System.arraycopy(x, tailStart, share.tail, 0, share.tail.length);
    Context.Centred centred = data.context.centred();
    for (int i = 0; i < centred.features().length; i++) {
      Vectors.axpy(
          -centred.centres()[i], x, centred.features()[i] * k, share.tail, biases - tailStart, k);
    }
    share.compute(batch, data.source(), null);
    return of(share.gradient, share.tailGradient);
  }

  /** From the derivatives in the shard's own columns and in the tail. */
  public double[] of(double[] first, double[] tail) {
    int k = data.k;
    Arrays.fill(whole, 0);
    for (int column = 0; column < data.shard.width(); column++) {
      for (int c = 0; c < k; c++) {
        whole[feature(column) * k + c] = scale(column) * first[column * k + c];
      }
    }
    System.arraycopy(tail, 0, whole, tailStart, tail.length);
    Context.Centred centred = data.context.centred();
    for (int i = 0; i < centred.features().length; i++) {
      Vectors.axpy(
          -centred.centres()[i], tail, biases - tailStart, whole, centred.features()[i] * k, k);
    }
    return whole;
  }

  private int feature(int column) {
    int[] held = data.shard.features();
    return held == null ? column : held[column];
  }

  private double scale(int column) {
    double[] scales = data.context.metric().scale();
    return scales.length == 0 ? 1 : scales[column];
  }
}
