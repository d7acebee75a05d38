package dev.stillpoint.data.dataset;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Shares an input's rows out to partitions in consecutive ranges, and makes data sets of them. */
final class Sharding {
  /** A shuffle is cheaper than reading every cached row more often than this. */
  private static final int MOST_READS = 3;

  private final ParsedInput parsed;
  private final Ranges ranges;
  private final JavaRDD<NumberedChunk> chunks;

  /** Whether a chunk that lies within a range serves as a block, with no copy. */
  private final boolean sharesChunks;

  /**
   * Chooses the ranges, and how the chunks get there.
   *
   * @param followSource whether to keep to the source's partitions, which must be in order, where
   *     that is nearly even and spares a shuffle
   */
  Sharding(ParsedInput parsed, int partitions, boolean followSource) {
    this.parsed = parsed;
    Ranges source = Ranges.ofSizes(parsed.rowsByPartition());
    Ranges even = Ranges.even(parsed.rows(), partitions);
    Ranges aligned = followSource ? even.alignedWith(source) : even;
    int[][] parents = followSource ? aligned.sourcesIn(source) : new int[0][];
    JavaRDD<NumberedChunk> numbered = parsed.numbered();
    if (parsed.source().layout() == RowSource.Layout.FINAL) {
      ranges = source;
      chunks = numbered;
      sharesChunks = true;
    } else if (followSource && source.rowsOf(parents) <= MOST_READS * parsed.rows()) {
      ranges = aligned;
      chunks = Rdds.gather(numbered, parents);
      sharesChunks = true;
    } else {
      ranges = even;
      chunks = shuffle(numbered, even);
      sharesChunks = false;
    }
  }

  /** Sends each chunk, whole, to every partition that has some of its rows. */
  private static JavaRDD<NumberedChunk> shuffle(JavaRDD<NumberedChunk> chunks, Ranges ranges) {
    var addressed =
        chunks.flatMapToPair(
            chunk ->
                IntStream.range(0, ranges.numPartitions())
                    .filter(p -> ranges.overlaps(p, chunk))
                    .mapToObj(p -> new Tuple2<>(p, chunk))
                    .iterator());
    return Rdds.shuffle(addressed, new HashPartitioner(ranges.numPartitions()), false).values();
  }

  /** Packs and caches the selected rows. */
  PackedDataset dataset(DataCoding coding, RowSelection selection, List<String> notes) {
    long[] rows = rows(selection);
    Cache<Shard> packed = Cache.of(pack(coding, selection, rows)).keep();
    try {
      List<ShardInfo> infos = Rdds.collect(packed.rdd().map(Sharding::describe));
      double weight = infos.stream().mapToDouble(ShardInfo::weight).sum();
      if (!(weight > 0 && Double.isFinite(weight))) {
        throw new InputException(
            "%s: the weights add up to %s. Their sum must be finite and above 0."
                .formatted(parsed.source().name(), weight));
      }
      long inputRows = Arrays.stream(rows).sum();
      String fingerprint = fingerprint(coding, selection);
      return new PackedDataset(
          packed,
          infos,
          inputRows,
          coding,
          selection,
          List.copyOf(notes),
          fingerprint,
          parsed.handOver());
    } catch (RuntimeException e) {
      packed.close();
      throw e;
    }
  }

  private JavaRDD<Shard> pack(DataCoding coding, RowSelection selection, long[] rows) {
    Ranges cut = ranges;
    long[] sizes = rates(coding.labels(), selection);
    Arrays.setAll(sizes, p -> rows[p] + sizes[p]);
    Ranges packed = Ranges.ofSizes(sizes);
    boolean share = sharesChunks && selection.takesAll();
    // Packing needs no names, which may be a million.
    FeatureMapping numbered =
        FeatureMapping.indexed(coding.mapping().firstIndex(), coding.mapping().size());
    Shared<DataCoding> shared =
        Shared.of(
            chunks.context(), new DataCoding(numbered, coding.labels(), coding.classFactors()));
    // Spark would count the arrays that a shard takes over twice.
    boolean last = share && parsed.source().layout() == RowSource.Layout.FINAL;
    return Rdds.perPartition(
        last ? parsed.lastRead() : chunks,
        (p, arrived) -> {
          // Filtered one by one, since chunks from disk take room that Spark does not count.
          List<NumberedChunk> own =
              Streams.of(arrived)
                  .filter(chunk -> cut.overlaps(p, chunk))
                  .sorted(Comparator.comparingLong(NumberedChunk::firstRow))
                  .collect(Collectors.toCollection(ArrayList::new));
          var packer = new ShardPacker(own, shared.value(), selection.within(cut, p));
          return packer.pack(packed.start(p), share);
        });
  }

  static ShardInfo describe(Shard shard) {
    long entries = 0;
    double weight = 0;
    long bytes = shard.features() == null ? 0 : (long) Integer.BYTES * shard.width();
    boolean sparse = true;
    for (Block block : shard.blocks()) {
      double[] weights = block.weights();
      entries += block.rows().entries();
      weight += weights == null ? block.rows().count() : Arrays.stream(weights).sum();
      bytes += block.bytes();
      sparse &= block.rows() instanceof SparseRows;
    }
    return new ShardInfo(shard.rows(), entries, weight, bytes, shard.width(), sparse);
  }

  /** How many rows each partition selects. */
  private long[] rows(RowSelection selection) {
    long[] rows = new long[ranges.numPartitions()];
    Arrays.parallelSetAll(rows, p -> selection.count(ranges.start(p), ranges.start(p + 1)));
    if (Arrays.stream(rows).sum() == 0) {
      throw new InputException(
          "The %s fraction leaves none of the %s rows for %s. Change it, or leave it out."
              .formatted(
                  Setting.VALIDATION,
                  parsed.rows(),
                  selection.heldOut() ? "validation" : "training"));
    }
    return rows;
  }

  /** How many selected rows of each partition have a rate, and so become two. */
  private long[] rates(Labels labels, RowSelection selection) {
    Ranges cut = ranges;
    if (parsed.irregularities().rates() == 0) {
      return new long[cut.numPartitions()];
    }
    JavaRDD<Long> counts =
        Rdds.perPartition(
            chunks, (p, arrived) -> countRates(arrived, labels, selection.within(cut, p)));
    return Rdds.collect(counts).stream().mapToLong(Long::longValue).toArray();
  }

  private static long countRates(
      Iterator<NumberedChunk> chunks, Labels labels, LongPredicate takes) {
    long count = 0;
    while (chunks.hasNext()) {
      NumberedChunk chunk = chunks.next();
      double[] coded = chunk.coded(labels.coder()).labels();
      for (int row = 0; row < coded.length; row++) {
        count += takes.test(chunk.firstRow() + row) && labels.standsForRate(coded[row]) ? 1 : 0;
      }
    }
    return count;
  }

  private String fingerprint(DataCoding coding, RowSelection selection) {
    long hash = RowHash.mix(RowHash.mix(parsed.hash() + parsed.rows()) + coding.hash());
    if (selection.validation() instanceof Validation.Fraction split) {
      hash = RowHash.mix(hash + Double.doubleToLongBits(split.share()));
      hash = RowHash.mix(RowHash.mix(hash + split.seed()) + (selection.heldOut() ? 1 : 0));
    }
    return HexFormat.of().toHexDigits(hash);
  }
}
