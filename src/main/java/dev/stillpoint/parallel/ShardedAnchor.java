package dev.stillpoint.parallel;

import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Anchor;
import dev.stillpoint.optim.Lane;
import org.jspecify.annotations.Nullable;

/** The driver's end of an anchor; {@link LocalAnchor} is the worker's. */
final class ShardedAnchor implements Anchor {
  private final Link link;
  private final double[] gradient;
  private final @Nullable Moments moments;
  private double loss;
  private double exactLoss;
  private double support;
  private double largestSlope;
  private double totalScore;
  private @Nullable Epoch epoch;
  private @Nullable Steps steps;

  /**
   * Runs the pass. The point must not change while the anchor is in use.
   *
   * @param counts if moments are wanted, the features' counts, or else null
   * @param count whether the counts are still to be found
   */
  ShardedAnchor(Link link, double[] point, Loss used, double @Nullable [] counts, boolean count) {
    this.link = link;
    gradient = new double[point.length];
    int size = link.firstLayerSize;
    moments =
        counts == null
            ? null
            : new Moments(new double[link.k], new double[size], new double[size], counts);
    Rounds.Request content =
        (shard, out) -> link.putParameters(shard, point, out.putDouble(used.width()));
    link.rounds.setAnchor(content);
    link.pass(
        Operation.ANCHOR,
        (moments == null ? 1L : 4L) * link.k,
        (shard, out) -> content.write(shard, out.putInt(counts == null ? 0 : count ? 2 : 1)),
        (shard, in) -> read(shard, in, count));
    for (int j = 0; moments != null && link.columns.isScaled() && j < size; j++) {
      moments.second()[j] *= link.columns.scale(j / link.k);
    }
  }

  private void read(int shard, Packet.Reader in, boolean count) {
    loss += in.getDouble();
    exactLoss += in.getDouble();
    support += in.getDouble();
    totalScore += in.getDouble();
    largestSlope = Math.max(largestSlope, in.getDouble());
    link.addParameters(shard, in, gradient);
    if (moments != null) {
      Columns.addRange(in, link.k, moments.stiffness(), 0);
      link.columns.add(shard, in, link.k, moments.first());
      link.columns.add(shard, in, link.k, moments.second());
      if (count) {
        link.columns.unscaled().add(shard, in, 1, moments.counts());
      }
    }
  }

  @Override
  public Totals totals() {
    return new Totals(loss, exactLoss, support, gradient, largestSlope);
  }

  @Override
  public @Nullable Moments moments() {
    return moments;
  }

  @Override
  public double[][][] stiffnessGrams(double[] shift, long rows, long key) {
    int size = link.architecture.features() + 1;
    double[][][] grams = new double[link.k][size][size];
    double[] storedShift = new double[shift.length];
    for (int j = 0; j < shift.length; j++) {
      storedShift[j] = shift[j] == 0 ? 0 : shift[j] / link.columns.scale(j / link.k);
    }
    link.rounds.run(
        Operation.STIFFNESS_GRAMS,
        (long) link.k * size / 2,
        (shard, out) -> {
          putEpoch(new Epoch(key, rows, 1), out);
          link.columns.unscaled().put(shard, storedShift, 1, link.k, out);
        },
        (shard, in) -> {
          link.rowsRead += in.getInt();
          for (double[][] gram : grams) {
            Grams.add(link.columns, shard, in, gram);
          }
        });
    return grams;
  }

  @Override
  public void correction(Epoch wanted, int step, int next, Lane lane) {
    if (steps == null || !wanted.equals(epoch)) {
      epoch = wanted;
      Rounds.Request header = (shard, out) -> putEpoch(wanted, out);
      steps = new Steps(link, Operation.ANCHORED_STEP, wanted.batchSize(), header);
    }
    steps.take(step, next < wanted.steps() ? next : Steps.NO_STEP, new Lane[] {lane});
  }

  private void putEpoch(Epoch of, Packet out) {
    out.putLong(of.key()).putLong(of.batchSize()).putInt(of.steps()).putDouble(totalScore);
  }
}
