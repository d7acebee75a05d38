package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.optim.Anchor;
import dev.stillpoint.optim.Data;
import dev.stillpoint.optim.DataStatistics;
import dev.stillpoint.optim.Lane;
import dev.stillpoint.optim.Pass;
import dev.stillpoint.optim.Scaling;
import dev.stillpoint.sampling.ImportanceDraws;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that lie in shards, each served by a {@link ShardWorker} behind an {@link Exchange}. */
public final class ShardedData implements Data {
  private final Link link;
  private final ShardedStatistics statistics;
  private final double outputScale;
  private Steps steps;
  private double @Nullable [] featureCounts;

  /** For one model, the scaling's. */
  public ShardedData(Exchange exchange, List<ShardInfo> shards, Scaling scaling) {
    link = new Link(exchange, shards, scaling);
    outputScale = scaling.outputScale();
    statistics = new ShardedStatistics(link);
    steps = useSampler(Sampler.all(link.rows, 0), 0, new long[shards.size() + 1]);
  }

  @Override
  public long rows() {
    return link.rows;
  }

  @Override
  public long entries() {
    return link.entries;
  }

  @Override
  public long rowsRead() {
    return link.rowsRead;
  }

  @Override
  public Pass[] passes(double[][] points) {
    return Passes.pass(link, points);
  }

  @Override
  public double[] hessianProduct(double[] point, double[] direction) {
    return Passes.hessianProduct(link, point, direction);
  }

  @Override
  public double[] largestSlopes(double[] point) {
    return Passes.largestSlopes(link, point);
  }

  @Override
  public double outputScale() {
    return outputScale;
  }

  @Override
  public void sampleWith(Sampler sampler) {
    long[] ticketsBefore = new long[link.shards.size() + 1];
    double ticketScore = 0;
    if (sampler.scheme() == Sampling.IMPORTANCE) {
      DataStatistics.RowNorms norms = statistics.rowNorms();
      boolean byLength = Double.isFinite(link.architecture.loss().slopeBound());
      double score =
          ImportanceDraws.ticketScore(byLength ? norms.max() : norms.maxSquare(), rows());
      link.rounds.run(
          Operation.TICKETS,
          0,
          (shard, out) -> out.putDouble(score),
          (shard, in) -> ticketsBefore[shard + 1] = in.getLong());
      Arrays.parallelPrefix(ticketsBefore, Long::sum);
      ticketScore = score;
    }
    steps = useSampler(sampler, ticketScore, ticketsBefore);
  }

  private Steps useSampler(Sampler sampler, double ticketScore, long[] ticketsBefore) {
    double weightScale = link.rows / link.shards.stream().mapToDouble(ShardInfo::weight).sum();
    link.rounds.setContext(
        (shard, out) -> {
          Context.Tickets tickets =
              new Context.Tickets(
                  ticketScore, ticketsBefore[shard], ticketsBefore[link.shards.size()]);
          Context.Network network =
              new Context.Network(
                  link.centres.of(link.columns, shard), link.centres.squaredNorm(), outputScale);
          new Context(link.architecture, weightScale, scaleOf(shard), sampler, tickets, network)
              .write(out);
        });
    return new Steps(link, Operation.STEP, sampler.batchSize(), (shard, out) -> {});
  }

  private double @Nullable [] scaleOf(int shard) {
    if (!link.columns.isScaled()) {
      return null;
    }
    double[] scale = new double[link.columns.width(shard)];
    Arrays.setAll(scale, column -> link.columns.scale(link.columns.feature(shard, column)));
    return scale;
  }

  @Override
  public void batchGradients(long step, Lane[] lanes) {
    steps.take(step, step + 1, lanes);
  }

  @Override
  public Anchor anchor(double[] point, Loss loss, Anchor.Detail detail) {
    if (detail != Anchor.Detail.MOMENTS_AND_COUNTS) {
      double[] counts = detail == Anchor.Detail.NONE ? null : new double[0];
      return new ShardedAnchor(link, point, loss, counts, false);
    }
    double[] counts =
        featureCounts == null ? new double[link.architecture.features()] : featureCounts;
    Anchor anchor = new ShardedAnchor(link, point, loss, counts, featureCounts == null);
    featureCounts = counts;
    return anchor;
  }

  @Override
  public InterceptSlopes interceptSlopes(double[] point, Loss loss) {
    return Passes.interceptSlopes(link, point, loss);
  }

  @Override
  public DataStatistics statistics() {
    return statistics;
  }
}
