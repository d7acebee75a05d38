package dev.stillpoint.data.dataset;

import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Rows, numbered by file name and position, packed and cached.
 *
 * @param infos one for each shard
 * @param inputRows the rows as the input has them
 * @param notes what the reader detected or decided, to be shown to the user once
 * @param fingerprint a hash of the rows, labels and weights that does not depend on the partitions
 * @param input what lost shards are made from, and a table's cells, kept until this is closed; null
 *     if another data set keeps it
 */
public record PackedDataset(
    Cache<Shard> cache,
    List<ShardInfo> infos,
    long inputRows,
    DataCoding coding,
    RowSelection selection,
    List<String> notes,
    String fingerprint,
    @Nullable ParsedInput input)
    implements AutoCloseable {

  /**
   * Exactly one shard in each partition, straight from the cache. A task that has to compute one
   * again and finds other rows than before throws an {@link dev.stillpoint.InputException}.
   */
  public JavaRDD<Shard> shards() {
    return cache.rdd();
  }

  /** The rows as a model scores them: column j is feature j, and the weights are the input's. */
  public JavaRDD<Block> blocks() {
    DataCoding codes = coding;
    return shards()
        .flatMap(shard -> shard.blocks().stream().map(b -> unpack(b, shard, codes)).iterator());
  }

  /** The block without its shard's own numbering, and without the classes' factors. */
  private static Block unpack(Block block, Shard shard, DataCoding coding) {
    int[] held = shard.features();
    double[] weights = block.weights();
    if (!coding.classFactors().isEmpty()) {
      weights = new double[block.labels().length];
      Arrays.setAll(weights, row -> block.weight(row) / coding.factor(block.labels()[row]));
    }
    Rows rows = held == null ? block.rows() : SparseRows.renumbered(block.rows(), held);
    return block.with(rows, block.labels(), weights);
  }

  public FeatureMapping mapping() {
    return coding.mapping();
  }

  public Labels labels() {
    return coding.labels();
  }

  /** What each class's weights were multiplied by; empty if they are as given. */
  public List<Double> classFactors() {
    return coding.classFactors();
  }

  /** The rows of the shards, in which one whose label is a rate is two. */
  public long rows() {
    return infos.stream().mapToLong(ShardInfo::rows).sum();
  }

  public int features() {
    return mapping().size();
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

  /** The names of the values that fall on some hashed features, the most frequent first. */
  public Map<Integer, List<String>> valuesOn(Set<Integer> features) {
    RowSource.TableCells cells = cells();
    return cells == null || features.isEmpty() ? Map.of() : cells.valuesOn(features);
  }

  /**
   * The weighted means of the rows' shares, from one pass over a table's cached cells. Empty if
   * those are not at hand.
   */
  public double[] meansOf(HashedShares shares) {
    RowSource.TableCells cells = cells();
    if (input == null || cells == null) {
      return new double[0];
    }
    int size = HashedShares.names(mapping()).size() * shares.outputs();
    // The task needs no names, which may be a million.
    var codes = new DataCoding(FeatureMapping.vector(0), labels(), classFactors());
    RowSelection taken = selection;
    ReadTarget target = input.target().withMapping(mapping()).withShares(shares, true);
    try (var shared = Shared.of(shards().context(), target)) {
      double[] means = new double[size];
      JavaRDD<NumberedChunk> chunks = input.numberedAlike(cells.chunksFor(shared));
      double weight = weight();
      for (double[] sums :
          Rdds.collect(Rdds.perPartition(chunks, (p, part) -> sums(part, size, codes, taken)))) {
        Arrays.setAll(means, i -> means[i] + sums[i] / weight);
      }
      return means;
    }
  }

  private static double[] sums(
      Iterator<NumberedChunk> chunks, int size, DataCoding coding, RowSelection selection) {
    double[] sums = new double[size];
    ToDoubleFunction<String> coder = coding.labels().coder();
    while (chunks.hasNext()) {
      NumberedChunk numbered = chunks.next();
      NumberedChunk.Part add =
          (row, label, weight) -> {
            double[] shares = numbered.chunk().shares().get(row);
            double times = coding.factor(label) * weight;
            for (int i = 0; i < size; i++) {
              sums[i] += times * shares[i];
            }
          };
      numbered.forEach(numbered.coded(coder), coding.labels(), selection::takes, add);
    }
    return sums;
  }

  /** The cell behind each key of an extra that has few; empty unless the rows are a table's. */
  public Map<Double, String> textsOf(Extra extra) {
    RowSource.TableCells cells = cells();
    return cells == null ? Map.of() : cells.textsOf(extra);
  }

  private RowSource.@Nullable TableCells cells() {
    return input == null ? null : input.source().cells();
  }

  /** Drops the cache. */
  @Override
  public void close() {
    cache.close();
    if (input != null) {
      input.release();
    }
  }
}
