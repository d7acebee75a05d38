package dev.stillpoint.data.dataset;

import dev.stillpoint.cluster.engine.CachedShards;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.rounds.Folds;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * A cached copy of a random share of some rows, which is the same on any partitioning.
 *
 * @param features those that occur in it, ascending. It numbers them anew from 0
 */
@SuppressWarnings("ArrayRecordComponent")
public record RowSample(Cache<Shard> cache, CachedShards shards, int[] features)
    implements AutoCloseable {
  /** A class that would have fewer rows than this keeps them all. */
  private static final double FEW = 100;

  /** Up to three Spark jobs. */
  public static RowSample of(PackedDataset data, double share, long key) {
    int classes = Math.max(1, data.labels().classes().size());
    // The sample is what this fold leaves.
    Folds out = new Folds(Folds.Rule.SHARE, 1, classes, key, new double[] {1 - share});
    Folds drawn = share < 1 ? out.keeping(rareClasses(data, out, share)) : out;
    BitSet occurring =
        Rdds.reduce(
            data.shards().map(shard -> occurring(shard, drawn)),
            (a, b) -> {
              a.or(b);
              return a;
            });
    Cache<Shard> cache = Cache.of(data.shards().map(shard -> copy(shard, drawn, occurring))).keep();
    List<ShardInfo> infos = Rdds.collect(cache.rdd().map(Sharding::describe));
    // By the source's first row, since a resident task's number need not be its partition's.
    HashMap<Long, Long> firstRows = new HashMap<>();
    long inSource = 0;
    long inSample = 0;
    for (int p = 0; p < infos.size(); p++) {
      firstRows.put(inSource, inSample);
      inSource += data.infos().get(p).rows();
      inSample += infos.get(p).rows();
    }
    var numbered =
        cache
            .rdd()
            .map(
                shard ->
                    new Shard(
                        Objects.requireNonNull(firstRows.get(shard.firstRow())),
                        shard.width(),
                        shard.features(),
                        shard.blocks()));
    return new RowSample(
        cache, new CachedShards(numbered, List.copyOf(infos)), occurring.stream().toArray());
  }

  private static double[] rareClasses(PackedDataset data, Folds folds, double share) {
    double[] counts =
        Rdds.reduce(
            data.shards().map(shard -> count(shard, folds)), (a, b) -> Vectors.plus(a, 1, b));
    return IntStream.range(0, counts.length)
        .filter(c -> share * counts[c] < FEW)
        .asDoubleStream()
        .toArray();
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

  /** Shows each drawn row's entries, by their features, and then the row. */
  private static void forEachDrawn(
      Shard shard, Folds drawn, Rows.EntryConsumer entries, ObjIntConsumer<Block> end) {
    int[] foldOf = drawn.assign(shard);
    int[] held = shard.features();
    Rows.EntryConsumer renamed =
        (column, value) -> entries.accept(held == null ? column : held[column], value);
    int at = 0;
    for (Block block : shard.blocks()) {
      for (int row = 0; row < block.rows().count(); row++) {
        if (foldOf[at++] > 0) {
          block.rows().forEach(row, renamed);
          end.accept(block, row);
        }
      }
    }
  }

  private static BitSet occurring(Shard shard, Folds drawn) {
    BitSet features = new BitSet();
    forEachDrawn(shard, drawn, (feature, value) -> features.set(feature), (block, row) -> {});
    return features;
  }

  /** A copy numbers its own columns if its source does, unless it holds half of the features. */
  private static Shard copy(Shard shard, Folds drawn, BitSet occurring) {
    HeldFeatures all = new HeldFeatures(occurring.toLongArray());
    BitSet own = shard.features() == null ? occurring : occurring(shard, drawn);
    boolean few = own.cardinality() < all.count() / 2;
    HeldFeatures columns = few ? new HeldFeatures(own.toLongArray()) : all;
    RowBuffer buffer = new RowBuffer();
    List<Block> blocks = new ArrayList<>();
    forEachDrawn(
        shard,
        drawn,
        (feature, value) -> buffer.add(columns.columnOf(feature), value),
        (block, row) -> {
          buffer.addExtras(block, row);
          buffer.endRow(block.labels()[row], block.weight(row));
          if (buffer.isFull()) {
            blocks.add(buffer.pack(0));
          }
        });
    if (!buffer.isEmpty()) {
      blocks.add(buffer.pack(0));
    }
    int[] features = few ? own.stream().map(all::columnOf).toArray() : null;
    return new Shard(shard.firstRow(), columns.count(), features, blocks);
  }

  @Override
  public void close() {
    cache.close();
  }
}
