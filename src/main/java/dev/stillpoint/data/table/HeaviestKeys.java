package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.RowHash;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * Finds the keys of most weight that fit the limit on values, where no one task could hold all the
 * keys. A shuffle adds up each key's weight, so the choice is the same on any partitioning.
 */
final class HeaviestKeys {
  /** A task sends its sums on once it holds so many. */
  private static final int BLOCK_KEYS = 1 << 18;

  private static final long ENTRIES_PER_TASK = 2_000_000;

  /** Weights are compared as floats, which do not show the order of a sum. A hash breaks ties. */
  private static final Comparator<Map.Entry<Long, Double>> HEAVIEST_FIRST =
      Comparator.<Map.Entry<Long, Double>>comparingDouble(sum -> -sum.getValue().floatValue())
          .thenComparingLong(sum -> RowHash.mix(sum.getKey()));

  /** Opens a task's rows. */
  interface Reader extends Serializable {
    /** Each call of the result adds a row's weight to its keys' sums, or gives false at the end. */
    BooleanSupplier open(CellCursor rows, Map<Long, Double> sums);
  }

  /** A key's share of the limit. */
  interface Size extends LongUnaryOperator, Serializable {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Sums(long[] keys, double[] weights) implements Serializable {
    static Sums of(Collection<Map.Entry<Long, Double>> sums) {
      return new Sums(
          sums.stream().mapToLong(Map.Entry::getKey).toArray(),
          sums.stream().mapToDouble(Map.Entry::getValue).toArray());
    }

    Stream<Map.Entry<Long, Double>> stream() {
      return IntStream.range(0, keys.length).mapToObj(i -> Map.entry(keys[i], weights[i]));
    }
  }

  private HeaviestKeys() {}

  /**
   * The keys in ascending order.
   *
   * @param entries roughly how many keys the rows have, with repeats
   */
  static long[] of(JavaRDD<CellCursor> cursors, Reader reader, long entries, Size size) {
    int tasks = (int) Math.min(InputLimits.PARTITIONS, 2 + entries / ENTRIES_PER_TASK);
    var blocks = cursors.flatMapToPair(rows -> blocks(rows, reader, tasks));
    JavaRDD<Sums> shares =
        Rdds.perPartition(
            Rdds.shuffle(blocks, new HashPartitioner(tasks), false).values(),
            (p, parts) -> heaviest(added(parts), size));
    Sums all = Rdds.reduce(shares, (a, b) -> heaviest(Stream.concat(a.stream(), b.stream()), size));
    return Arrays.stream(all.keys).sorted().toArray();
  }

  /** Empties the sums, and reads rows until they are more than so many. */
  static Map<Long, Double> read(BooleanSupplier nextRow, Map<Long, Double> sums, int most) {
    sums.clear();
    try {
      boolean more = true;
      while (more && sums.size() <= most) {
        more = nextRow.getAsBoolean();
      }
    } catch (InputException e) {
      sums.clear(); // The full read finds the same fault, and reports it.
    }
    return sums;
  }

  private static Iterator<Tuple2<Integer, Sums>> blocks(CellCursor rows, Reader reader, int tasks) {
    Map<Long, Double> sums = new HashMap<>();
    BooleanSupplier nextRow = reader.open(rows, sums);
    var byTask =
        Collectors.<Map.Entry<Long, Double>, Integer>groupingBy(
            sum -> Math.floorMod(RowHash.mix(sum.getKey()), tasks));
    return Stream.generate(() -> read(nextRow, sums, BLOCK_KEYS))
        .takeWhile(block -> !block.isEmpty())
        .flatMap(block -> block.entrySet().stream().collect(byTask).entrySet().stream())
        .map(share -> new Tuple2<>(share.getKey(), Sums.of(share.getValue())))
        .iterator();
  }

  private static Stream<Map.Entry<Long, Double>> added(Iterator<Sums> parts) {
    Map<Long, Double> sums = new HashMap<>();
    parts.forEachRemaining(
        part ->
            part.stream().forEach(sum -> sums.merge(sum.getKey(), sum.getValue(), Double::sum)));
    return sums.entrySet().stream();
  }

  /** The key that reaches the limit stays, so that no lighter one can take its room in a merge. */
  private static Sums heaviest(Stream<Map.Entry<Long, Double>> sums, Size size) {
    List<Map.Entry<Long, Double>> ranked = sums.sorted(HEAVIEST_FIRST).toList();
    int count = 0;
    for (long used = 0; count < ranked.size() && used < InputLimits.CATEGORIES; count++) {
      used += size.applyAsLong(ranked.get(count).getKey());
    }
    return Sums.of(ranked.subList(0, count));
  }
}
