package dev.stillpoint.data.dataset;

import dev.stillpoint.cluster.engine.CachedShards;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.rounds.Folds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;

/** A cached copy of a random share of some rows, which is the same on any partitioning. */
public record RowSample(Cache<Shard> cache, CachedShards shards) implements AutoCloseable {
  /** A class that would have fewer rows than this keeps them all. */
  private static final double FEW = 100;

  /** Two Spark jobs. */
  public static RowSample of(PackedDataset data, double share, long key) {
    int classes = Math.max(1, data.labels().classes().size());
    // The sample is what this fold leaves.
    Folds out = new Folds(Folds.Rule.SHARE, 1, classes, key, new double[] {1 - share});
    double[] counts =
        Rdds.reduce(data.shards().map(shard -> count(shard, out)), (a, b) -> Vectors.plus(a, 1, b));
    Folds drawn =
        out.keeping(
            IntStream.range(0, classes)
                .filter(c -> share * counts[c] < FEW)
                .asDoubleStream()
                .toArray());
    Cache<Shard> cache = Cache.of(data.shards().map(shard -> copy(shard, drawn))).keep();
    List<ShardInfo> infos = Rdds.collect(cache.rdd().map(Sharding::describe));
    long[] firstRows = new long[infos.size()];
    for (int p = 1; p < firstRows.length; p++) {
      firstRows[p] = firstRows[p - 1] + infos.get(p - 1).rows();
    }
    var numbered =
        cache
            .rdd()
            .map(
                shard ->
                    new Shard(
                        firstRows[TaskContext.getPartitionId()],
                        shard.width(),
                        shard.features(),
                        shard.blocks()));
    return new RowSample(cache, new CachedShards(numbered, List.copyOf(infos)));
  }

  private static double[] count(Shard shard, Folds folds) {
    double[] counts = new double[folds.classes()];
    for (Block block : shard.blocks()) {
      for (double label : block.labels()) {
        counts[folds.classOf(label)]++;
      }
    }
    return counts;
  }

  private static Shard copy(Shard shard, Folds drawn) {
    int[] foldOf = drawn.assign(shard);
    RowBuffer buffer = new RowBuffer();
    List<Block> blocks = new ArrayList<>();
    int at = 0;
    for (Block block : shard.blocks()) {
      for (int row = 0; row < block.rows().count(); row++) {
        if (foldOf[at++] > 0) {
          block.rows().forEach(row, buffer::add);
          buffer.addExtras(block, row);
          buffer.endRow(block.labels()[row], block.weight(row));
        }
        if (buffer.isFull() || (at == foldOf.length && !buffer.isEmpty())) {
          blocks.add(buffer.pack(0));
        }
      }
    }
    return new Shard(0, shard.width(), shard.features(), blocks);
  }

  @Override
  public void close() {
    cache.close();
  }
}
