package dev.stillpoint.dataset;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.stillpoint.linalg.Block;
import dev.stillpoint.linalg.Shard;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.linalg.SparseRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A shard as it is cached.
 *
 * @param features those that its columns stand for; null if column j is feature j
 */
@DefaultSerializer(JavaSerializer.class)
record PackedShard(Shard shard, @Nullable RoaringBitmap features) implements Serializable {
  /** A shard's info on its way to the driver, with the features still compressed. */
  @DefaultSerializer(JavaSerializer.class)
  record Summary(ShardInfo info, @Nullable RoaringBitmap features) implements Serializable {
    ShardInfo expand() {
      return new ShardInfo(
          info.rows(),
          info.entries(),
          info.weight(),
          info.bytes(),
          info.width(),
          features == null ? null : features.toArray(),
          info.sparse());
    }
  }

  /** The blocks without the shard's own numbering and the classes' factors. */
  Iterator<Block> unpacked(DataCoding coding) {
    int[] held = features == null ? null : features.toArray();
    return shard.blocks().stream()
        .map(
            block ->
                new Block(
                    held == null ? block.rows() : SparseRows.renumbered(block.rows(), held),
                    block.labels(),
                    givenWeights(block, coding)))
        .iterator();
  }

  private static double @Nullable [] givenWeights(Block block, DataCoding coding) {
    return coding.classFactors().isEmpty()
        ? block.weights()
        : IntStream.range(0, block.labels().length)
            .mapToDouble(
                row ->
                    block.weight(row)
                        / coding.classFactors().get(coding.labels().classOf(block.labels()[row])))
            .toArray();
  }

  Summary summary() {
    long entries = 0;
    double weight = 0;
    long bytes = 0;
    boolean sparse = true;
    for (Block block : shard.blocks()) {
      double[] weights = block.weights();
      entries += block.rows().entries();
      weight += weights == null ? block.rows().count() : Arrays.stream(weights).sum();
      bytes += block.bytes();
      sparse &= block.rows() instanceof SparseRows;
    }
    return new Summary(
        new ShardInfo(shard.rows(), entries, weight, bytes, shard.width(), null, sparse), features);
  }
}
