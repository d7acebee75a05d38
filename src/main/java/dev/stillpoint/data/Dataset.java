package dev.stillpoint.data;

import dev.stillpoint.linalg.Shard;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.model.FeatureMapping;
import dev.stillpoint.model.Labels;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Rows, numbered by file name and position, packed and cached.
 *
 * @param shards exactly one in each partition. A task that has to compute one again and finds other
 *     rows than before throws an {@link dev.stillpoint.InputException}.
 * @param infos one for each shard
 * @param notes what the reader detected or decided, to be shown to the user once
 * @param fingerprint a hash of the rows, labels and weights that does not depend on the partitions
 */
public record Dataset(
    JavaRDD<Shard> shards,
    List<ShardInfo> infos,
    FeatureMapping mapping,
    Labels labels,
    List<String> notes,
    String fingerprint)
    implements AutoCloseable {

  public long rows() {
    return infos.stream().mapToLong(ShardInfo::rows).sum();
  }

  public int features() {
    return mapping.size();
  }

  public int partitions() {
    return infos.size();
  }

  /** The sum of the rows' weights. */
  public double weight() {
    return infos.stream().mapToDouble(ShardInfo::weight).sum();
  }

  /** The packed size. */
  public long bytes() {
    return infos.stream().mapToLong(ShardInfo::bytes).sum();
  }

  /** Drops the cache. */
  @Override
  public void close() {
    Jobs.release(shards);
  }
}
