package dev.stillpoint.data.table;

import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Collects the commonest values of text columns that together have more than the limit. If some
 * were dropped, one pass weighs the values by their hashes, and a second spells those that were
 * chosen.
 *
 * @param seeds of each column's hashes, so that equal values of two columns count apart
 */
record CommonValues(List<Integer> places, List<CellRules> rules, List<Long> seeds)
    implements Serializable {
  /** A key is a value's hash, but for the low bits, which hold its share of the limit. */
  private static final long SIZE_BITS = (1 << 19) - 1;

  private interface Sink {
    /** Takes a cell's value, and gives what takes the weight of each row with it. */
    DoubleConsumer open(int column, String value);
  }

  /**
   * Of the values that were collected for the columns at some places, in a table of so many rows,
   * up to a limit.
   */
  static List<ValueWeights> of(
      WeightedTable table,
      List<Integer> places,
      List<ValueWeights> collected,
      long rows,
      long limit) {
    var columns =
        new CommonValues(
            places,
            places.stream().map(table.rules()::of).toList(),
            places.stream().map(table.table().names()::get).map(RowHash::text).toList());
    if (collected.stream().noneMatch(ValueWeights::isDropped)) {
      return columns.among(collected, limit);
    }
    long[] chosen =
        HeaviestKeys.of(
            table.cursors(),
            (cells, sums) ->
                columns.open(
                    cells,
                    (c, value) -> {
                      long key = columns.key(c, value);
                      return weight -> sums.add(key, weight);
                    }),
            rows * places.size(),
            key -> key & SIZE_BITS,
            limit);
    try (var shared = Shared.of(table.cursors().context(), chosen)) {
      return Rdds.reduce(
          table.cursors().map(cells -> columns.collect(cells, shared.value())),
          (some, more) -> {
            IntStream.range(0, some.size()).forEach(c -> some.get(c).merge(more.get(c)));
            return some;
          });
    }
  }

  /** The same choice, where no value was dropped. */
  private List<ValueWeights> among(List<ValueWeights> collected, long limit) {
    KeyWeights sums = new KeyWeights();
    int[][] sumOf = new int[collected.size()][];
    for (int c = 0; c < sumOf.length; c++) {
      int column = c;
      ValueWeights values = collected.get(c);
      long[] keys = new long[values.all().size()];
      Arrays.parallelSetAll(keys, place -> key(column, values.all().get(place)));
      sumOf[c] = new int[keys.length];
      Arrays.setAll(sumOf[c], place -> sums.add(keys[place], values.weightAt(place)));
    }
    IntPredicate chosen = HeaviestKeys.choose(sums, key -> key & SIZE_BITS, limit);
    return IntStream.range(0, sumOf.length)
        .mapToObj(c -> collected.get(c).only(place -> chosen.test(sumOf[c][place])))
        .toList();
  }

  private long key(int column, String value) {
    return ((ValueWeights.hash(value) ^ seeds.get(column)) & ~SIZE_BITS) | ValueWeights.size(value);
  }

  private List<ValueWeights> collect(CellCursor cells, long[] chosen) {
    List<ValueWeights> values = places.stream().map(place -> new ValueWeights(false)).toList();
    Sink sink =
        (c, value) -> {
          ValueWeights own = values.get(c);
          if (Arrays.binarySearch(chosen, key(c, value)) < 0) {
            own.passOver();
            return weight -> {};
          }
          int place = own.note(value, 0, 0);
          return weight -> own.add(place, weight);
        };
    HeaviestKeys.read(open(cells, sink), new KeyWeights(), 0); // To the end, or to a fault.
    return values;
  }

  /** Each call of the result gives the sink a row's values, or gives false at the end. */
  private BooleanSupplier open(CellCursor cells, Sink sink) {
    KnownCells known = new KnownCells();
    return () -> {
      if (!cells.advance()) {
        known.flush();
        return false;
      }
      for (int c = 0; c < places.size(); c++) {
        if (!known.add(cells.code(places.get(c)), cells.weight())) {
          read(cells, c, sink, known);
        }
      }
      return true;
    };
  }

  private void read(CellCursor cells, int c, Sink sink, KnownCells known) {
    CellRules own = rules.get(c);
    List<DoubleConsumer> sums = new ArrayList<>(1);
    for (Object item : new HashSet<>(own.items(cells.cell(places.get(c))))) {
      if (own.prose() ? item != null : !own.isGap(item)) {
        sums.add(sink.open(c, own.category(Cells.inUtc(item))));
      }
    }
    KnownCells.Repeat add = (weight, rows) -> sums.forEach(sum -> sum.accept(weight));
    add.add(cells.weight(), 1);
    if (!own.prose()) { // To keep the words of every message would take too much memory.
      known.put(cells.code(places.get(c)), add);
    }
  }
}
