package dev.stillpoint.data.table;

import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.RowFeatures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.api.java.JavaRDD;

/**
 * Finds the pairs that each cross has a feature for: those in the rows, up to the limit.
 *
 * @param places of the columns in the table
 */
record CrossLearner(
    WeightedTable rows, List<ColumnMapping> columns, List<Integer> places, ReadOptions options) {
  /** Keys are below the limit on values, so a pair fits in these bits, and its cross above. */
  private static final int PAIR_BITS = 42;

  /**
   * Takes crosses without pairs, and gives them with their pairs.
   *
   * @param count of the table's rows
   * @param crowded is told the crosses that share the limit, if they have more pairs than that
   */
  List<Cross> learn(List<Cross> crosses, long count, Consumer<String> crowded) {
    List<Cross> open =
        crosses.stream()
            .filter(
                x ->
                    !x.hashed()
                        && columns.get(x.first()).discrete()
                        && columns.get(x.second()).discrete())
            .toList();
    long[] found = open.isEmpty() ? new long[0] : find(open, count, crowded);
    List<Cross> learnt = new ArrayList<>();
    for (Cross cross : crosses) {
      int x = open.indexOf(cross);
      long all = (long) columns.get(cross.first()).keys() * columns.get(cross.second()).keys();
      LongStream pairs =
          x < 0
              ? LongStream.range(0, cross.hashed() ? 0 : all)
              : Arrays.stream(found)
                  .filter(p -> p >>> PAIR_BITS == x)
                  .map(p -> p & ((1L << PAIR_BITS) - 1));
      learnt.add(new Cross(cross.first(), cross.second(), cross.hashed(), pairs.boxed().toList()));
    }
    return learnt;
  }

  /** The pairs in ascending order: all, or the commonest. */
  private long[] find(List<Cross> open, long count, Consumer<String> crowded) {
    // Under a mapping of the crossed columns alone, with no pairs, every pair is reported as
    // unseen.
    List<Integer> used =
        open.stream().flatMap(x -> List.of(x.first(), x.second()).stream()).distinct().toList();
    List<Integer> read = used.stream().map(places::get).toList();
    List<Cross> empty =
        open.stream()
            .map(
                x -> new Cross(used.indexOf(x.first()), used.indexOf(x.second()), false, List.of()))
            .toList();
    List<ColumnMapping> crossed = used.stream().map(c -> columns.get(c).onlyInCrosses()).toList();
    FeatureMapping bare = FeatureMapping.table(crossed, empty, 0);
    FeatureMapping mapping = rows.rules().applyTo(bare, read, Map.of());
    JavaRDD<CellCursor> cursors = rows.under(mapping, read).cursors();
    ReadOptions reading = options;
    try (var shared = Shared.of(cursors.context(), mapping)) {
      HeaviestKeys.Reader reader =
          (cells, sums) ->
              pairs(
                  cells,
                  new FeatureCells(cells, read, new FeatureIndex(shared.value()), reading, true),
                  sums);
      long[] all =
          Rdds.reduce(cursors.map(cells -> untilLimit(cells, reader)), CrossLearner::union);
      if (all.length <= InputLimits.CATEGORIES) {
        return all;
      }
      open.forEach(
          x ->
              crowded.accept(columns.get(x.first()).name() + ":" + columns.get(x.second()).name()));
      return HeaviestKeys.of(
          cursors, reader, count * open.size(), pair -> 1, InputLimits.CATEGORIES);
    }
  }

  private static BooleanSupplier pairs(CellCursor cells, FeatureCells features, KeyWeights sums) {
    var sink =
        new RowFeatures.Sink() {
          @Override
          public void add(int feature, double value) {}

          @Override
          public void unseenPair(int cross, long pair) {
            sums.add((long) cross << PAIR_BITS | pair, cells.weight());
          }
        };
    Irregularities unused = new Irregularities();
    return () -> {
      boolean more = cells.advance();
      if (more) {
        features.read(sink, unused);
      }
      return more;
    };
  }

  /** A task's pairs, or once they are more than the limit, some of them. */
  private static long[] untilLimit(CellCursor cells, HeaviestKeys.Reader reader) {
    KeyWeights sums = new KeyWeights();
    return HeaviestKeys.read(reader.open(cells, sums), sums, InputLimits.CATEGORIES).keys();
  }

  private static long[] union(long[] one, long[] other) {
    return one.length > InputLimits.CATEGORIES
        ? one
        : LongStream.of(ArrayUtils.addAll(one, other)).sorted().distinct().toArray();
  }
}
