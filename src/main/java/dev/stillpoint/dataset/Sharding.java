package dev.stillpoint.dataset;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.input.RowChunk;
import dev.stillpoint.input.RowHash;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.spark.Gathering;
import dev.stillpoint.spark.Jobs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/** Deals a scan's rows out to partitions in consecutive ranges, and makes data sets of them. */
final class Sharding {
  /** A shuffle is cheaper than reading every cached row more often than this. */
  private static final int MOST_READS = 3;

  private final ParsedInput scan;
  private final Ranges ranges;
  private final JavaRDD<Tuple2<Long, RowChunk>> chunks;

  /** Whether a chunk that lies within a range serves as a block, with no copy. */
  private final boolean sharesChunks;

  /**
   * Chooses the ranges, and how the chunks get there.
   *
   * @param followSource whether to keep to the source's partitions, which must be in order, where
   *     that is nearly even and spares a shuffle
   */
  Sharding(ParsedInput scan, int partitions, boolean followSource) {
    this.scan = scan;
    Ranges source = Ranges.ofSizes(scan.rowsByPartition());
    Ranges even = Ranges.even(scan.rows(), partitions);
    Ranges aligned = followSource ? even.alignedWith(source) : even;
    int[][] parents = followSource ? aligned.sourcesIn(source) : new int[0][];
    JavaRDD<Tuple2<Long, RowChunk>> numbered = scan.numbered().map(chunk -> chunk);
    if (scan.source().layout() == RowSource.Layout.FINAL) {
      ranges = source;
      chunks = numbered;
      sharesChunks = true;
    } else if (followSource && source.rowsOf(parents) <= MOST_READS * scan.rows()) {
      ranges = aligned;
      chunks = Gathering.of(numbered, parents);
      sharesChunks = true;
    } else {
      ranges = even;
      chunks = shuffle(numbered, even);
      sharesChunks = false;
    }
  }

  /** Sends each chunk, whole, to every partition that has some of its rows. */
  private static JavaRDD<Tuple2<Long, RowChunk>> shuffle(
      JavaRDD<Tuple2<Long, RowChunk>> chunks, Ranges ranges) {
    return chunks
        .flatMapToPair(
            chunk ->
                IntStream.range(0, ranges.count())
                    .filter(p -> rowsIn(ranges, p, chunk) > 0)
                    .mapToObj(p -> new Tuple2<>(p, chunk))
                    .iterator())
        .partitionBy(new HashPartitioner(ranges.count()))
        .values();
  }

  private static long rowsIn(Ranges ranges, int p, Tuple2<Long, RowChunk> chunk) {
    return ranges.overlap(p, chunk._1(), chunk._1() + chunk._2().info().rows());
  }

  /** Packs and caches the selected rows. */
  PackedDataset dataset(DataCoding coding, RowSelection selection, List<String> notes) {
    JavaRDD<PackedShard> packed = pack(coding, selection).persist(StorageLevel.MEMORY_AND_DISK());
    try {
      List<ShardInfo> infos =
          Jobs.run(packed.context(), () -> packed.map(PackedShard::summary).collect()).stream()
              .map(PackedShard.Summary::expand)
              .toList();
      PackedDataset dataset =
          new PackedDataset(packed, infos, coding, notes, fingerprint(coding, selection));
      if (!(dataset.weight() > 0 && Double.isFinite(dataset.weight()))) {
        throw new InputException(
            "%s: the weights add up to %s. Their sum must be finite and above 0."
                .formatted(scan.source().name(), dataset.weight()));
      }
      scan.handCopyTo(dataset);
      return dataset;
    } catch (RuntimeException e) {
      Jobs.release(packed);
      throw e;
    }
  }

  private JavaRDD<PackedShard> pack(DataCoding coding, RowSelection selection) {
    Ranges cut = ranges;
    long[] firstRows = firstRows(selection);
    boolean share = sharesChunks && selection.takesAll();
    Broadcast<DataCoding> shared =
        JavaSparkContext.fromSparkContext(chunks.context()).broadcast(coding);
    return chunks.mapPartitionsWithIndex(
        (p, arrived) -> {
          long from = cut.start(p);
          long to = cut.start(p + 1);
          var packer =
              new ShardPacker(
                  inOrder(arrived, chunk -> rowsIn(cut, p, chunk) > 0),
                  shared.value(),
                  row -> row >= from && row < to && selection.takes(row));
          return List.of(packer.pack(firstRows[p], share)).iterator();
        },
        false);
  }

  private static List<Tuple2<Long, RowChunk>> inOrder(
      Iterator<Tuple2<Long, RowChunk>> arrived, Predicate<Tuple2<Long, RowChunk>> wanted) {
    List<Tuple2<Long, RowChunk>> chunks = new ArrayList<>();
    arrived.forEachRemaining(chunks::add);
    chunks.removeIf(wanted.negate());
    chunks.sort(Comparator.comparing(Tuple2::_1));
    return chunks;
  }

  private long[] firstRows(RowSelection selection) {
    long[] firstRows = new long[ranges.count() + 1];
    Arrays.parallelSetAll(
        firstRows, p -> p == 0 ? 0 : selection.count(ranges.start(p - 1), ranges.start(p)));
    Arrays.parallelPrefix(firstRows, Long::sum);
    if (firstRows[ranges.count()] == 0) {
      throw new InputException(
          "The %s fraction leaves none of the %s rows for %s. Change it, or leave it out."
              .formatted(
                  Setting.VALIDATION,
                  scan.rows(),
                  selection.heldOut() ? "validation" : "training"));
    }
    return firstRows;
  }

  private String fingerprint(DataCoding coding, RowSelection selection) {
    long hash = RowHash.mix(RowHash.mix(scan.hash() + scan.rows()) + coding.hash());
    if (selection.validation() instanceof Validation.Fraction split) {
      hash = RowHash.mix(hash + Double.doubleToLongBits(split.share()));
      hash = RowHash.mix(RowHash.mix(hash + split.seed()) + (selection.heldOut() ? 1 : 0));
    }
    return HexFormat.of().toHexDigits(hash);
  }
}
