package dev.stillpoint.dataset;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.input.RowChunk;
import dev.stillpoint.input.RowHash;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.spark.Jobs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/** Deals a scan's rows out to partitions in consecutive ranges, and makes data sets of them. */
final class Sharding {
  private final ParsedInput scan;
  private final boolean inPlace;

  /** Partition p has the rows from bounds[p] up to bounds[p + 1]. */
  private final long[] bounds;

  private final JavaRDD<Tuple2<Long, RowChunk>> chunks;

  Sharding(ParsedInput scan, int partitions) {
    this.scan = scan;
    inPlace = scan.source().layout() == RowSource.Layout.FINAL;
    bounds = new long[partitions + 1];
    long[] rows = scan.rowsByPartition();
    for (int p = 0; p < partitions; p++) {
      bounds[p + 1] = inPlace ? bounds[p] + rows[p] : scan.rows() * (p + 1) / partitions;
    }
    JavaPairRDD<Long, RowChunk> numbered = scan.numbered();
    chunks = inPlace ? numbered.map(chunk -> chunk) : shuffle(numbered, bounds);
  }

  /** Sends each chunk, whole, to every partition that has some of its rows. */
  private static JavaRDD<Tuple2<Long, RowChunk>> shuffle(
      JavaPairRDD<Long, RowChunk> chunks, long[] bounds) {
    return chunks
        .flatMapToPair(
            chunk ->
                IntStream.range(0, bounds.length - 1)
                    .filter(
                        p ->
                            Math.max(bounds[p], chunk._1())
                                < Math.min(bounds[p + 1], chunk._1() + chunk._2().info().rows()))
                    .mapToObj(p -> new Tuple2<>(p, chunk))
                    .iterator())
        .partitionBy(new HashPartitioner(bounds.length - 1))
        .values();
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
    long[] ranges = bounds;
    long[] firstRows = firstRows(selection);
    boolean whole = inPlace && selection.takesAll();
    Broadcast<DataCoding> shared =
        JavaSparkContext.fromSparkContext(chunks.context()).broadcast(coding);
    return chunks.mapPartitionsWithIndex(
        (p, arrived) -> {
          long from = ranges[p];
          long to = ranges[p + 1];
          var packer =
              new ShardPacker(
                  inOrder(arrived),
                  shared.value(),
                  row -> row >= from && row < to && selection.takes(row));
          return List.of(packer.pack(firstRows[p], whole)).iterator();
        },
        false);
  }

  private static List<Tuple2<Long, RowChunk>> inOrder(Iterator<Tuple2<Long, RowChunk>> arrived) {
    List<Tuple2<Long, RowChunk>> chunks = new ArrayList<>();
    arrived.forEachRemaining(chunks::add);
    chunks.sort(Comparator.comparing(Tuple2::_1));
    return chunks;
  }

  private long[] firstRows(RowSelection selection) {
    long[] firstRows = new long[bounds.length];
    Arrays.parallelSetAll(firstRows, p -> p == 0 ? 0 : selection.count(bounds[p - 1], bounds[p]));
    Arrays.parallelPrefix(firstRows, Long::sum);
    if (firstRows[bounds.length - 1] == 0) {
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
