package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.RowHash;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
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

  private static final long ENTRIES_PER_TASK = 4_000_000;

  /** Opens a task's rows. */
  interface Reader extends Serializable {
    /** Each call of the result adds a row's weight to its keys' sums, or gives false at the end. */
    BooleanSupplier open(CellCursor rows, KeyWeights sums);
  }

  /** A key's share of the limit. */
  interface Size extends LongUnaryOperator, Serializable {}

  private HeaviestKeys() {}

  /**
   * The keys in ascending order.
   *
   * @param entries roughly how many keys the rows have, with repeats
   * @param limit on the sum of their sizes
   */
  static long[] of(
      JavaRDD<CellCursor> cursors, Reader reader, long entries, Size size, long limit) {
    int tasks = (int) Math.min(InputLimits.PARTITIONS, 2 + entries / ENTRIES_PER_TASK);
    var blocks = cursors.flatMapToPair(rows -> blocks(rows, reader, tasks));
    JavaRDD<KeyWeights> shares =
        Rdds.perPartition(
            Rdds.shuffle(blocks, new HashPartitioner(tasks), false).values(),
            (p, parts) -> {
              KeyWeights sums = new KeyWeights();
              parts.forEachRemaining(sums::addAll);
              return heaviest(sums, size, limit);
            });
    return Rdds.reduce(shares, (a, b) -> heaviest(a.addAll(b), size, limit)).keys();
  }

  /** Empties the sums, and reads rows until they are more than so many. */
  static KeyWeights read(BooleanSupplier nextRow, KeyWeights sums, int most) {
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

  private static Iterator<Tuple2<Integer, KeyWeights>> blocks(
      CellCursor rows, Reader reader, int tasks) {
    KeyWeights sums = new KeyWeights();
    BooleanSupplier nextRow = reader.open(rows, sums);
    return Stream.generate(() -> read(nextRow, sums, BLOCK_KEYS))
        .takeWhile(block -> block.size() > 0)
        .flatMap(block -> byTask(block, tasks))
        .iterator();
  }

  private static Stream<Tuple2<Integer, KeyWeights>> byTask(KeyWeights block, int tasks) {
    List<KeyWeights> shares = Stream.generate(KeyWeights::new).limit(tasks).toList();
    for (int place = 0; place < block.size(); place++) {
      shares
          .get(Math.floorMod(RowHash.mix(~block.key(place)), tasks))
          .add(block.key(place), block.weight(place));
    }
    return IntStream.range(0, tasks)
        .filter(task -> shares.get(task).size() > 0)
        .mapToObj(task -> new Tuple2<>(task, shares.get(task)));
  }

  private static KeyWeights heaviest(KeyWeights sums, Size size, long limit) {
    IntPredicate chosen = choose(sums, size, limit);
    KeyWeights kept = new KeyWeights();
    IntStream.range(0, sums.size())
        .filter(chosen)
        .forEach(place -> kept.add(sums.key(place), sums.weight(place)));
    return kept;
  }

  /**
   * By place. The key that reaches the limit stays, so that no lighter one can take its room in a
   * merge.
   */
  static IntPredicate choose(KeyWeights sums, Size size, long limit) {
    // Weights are compared as floats, which do not show the order of a sum. A hash breaks ties.
    long[] ranks = new long[sums.size()];
    Arrays.setAll(
        ranks,
        place ->
            (long) Float.floatToIntBits((float) sums.weight(place)) << 32
                | RowHash.mix(sums.key(place)) >>> 32);
    // The highest rank at which the keys from there up reach the limit, sixteen bits at a time.
    long least = 0;
    long left = limit;
    for (int shift = 48; shift >= 0; shift -= 16) {
      long[] used = new long[1 << 16];
      for (int place = 0; place < ranks.length; place++) {
        if ((ranks[place] ^ least) >>> shift < used.length) {
          used[(char) (ranks[place] >>> shift)] += size.applyAsLong(sums.key(place));
        }
      }
      int digit = Character.MAX_VALUE;
      while (digit > 0 && used[digit] < left) {
        left -= used[digit--];
      }
      least |= (long) digit << shift;
    }
    long lowest = least;
    return place -> ranks[place] >= lowest;
  }
}
