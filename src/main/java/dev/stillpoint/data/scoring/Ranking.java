package dev.stillpoint.data.scoring;

import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.model.metrics.ScoreCounts;
import dev.stillpoint.model.metrics.ScoreCounts.Areas;
import dev.stillpoint.model.metrics.ScoreCounts.Slice;
import dev.stillpoint.model.metrics.ScoreCounts.Totals;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * The exact areas under the ROC and precision-recall curves, points on them, and sums over equal
 * slices of the negatives, by a distributed sort: the scores are cut into ranges, a task sorts each
 * range, and the driver sees only a sample and the ranges' sums.
 */
record Ranking(Areas areas, Totals totals, List<Totals> curve, List<Slice> slices)
    implements Serializable {
  /** About how many scores a task sorts. */
  static final int RANGE_SIZE = 1 << 20;

  private static final int SAMPLES_PER_RANGE = 32;

  /** Reads the counts twice, so they should be cached. It has either slices or a curve. */
  static Ranking of(JavaRDD<ScoreCounts> counts, int rangeSize, int slices) {
    double[] cuts = cuts(counts, rangeSize);
    // Range r is all of partition r.
    JavaRDD<List<ScoreCounts>> ranges =
        Rdds.shuffle(
                counts.<Integer, ScoreCounts>flatMapToPair(part -> pieces(part, cuts)),
                new HashPartitioner(cuts.length + 1),
                false)
            .values()
            .glom();
    List<Totals> totals = Rdds.collect(ranges.map(Ranking::totalsOf));
    // above[r] holds the totals of ranges r and higher.
    Totals[] above = new Totals[cuts.length + 2];
    above[cuts.length + 1] = Totals.ZERO;
    for (int r = cuts.length; r >= 0; r--) {
      above[r] = totals.get(r).plus(above[r + 1]);
    }
    Areas areas = new Areas(0, 0);
    List<Totals> curve = new ArrayList<>();
    Slice[] sums = new Slice[slices];
    Arrays.fill(sums, Slice.EMPTY);
    for (Ranking part :
        Rdds.collect(
            ranges.map(
                parts ->
                    of(
                        ScoreCounts.merge(parts),
                        above[TaskContext.getPartitionId() + 1],
                        above[0],
                        slices)))) {
      areas = areas.plus(part.areas);
      curve.addAll(0, part.curve);
      Arrays.setAll(sums, s -> sums[s].plus(part.slices.get(s)));
    }
    return new Ranking(areas, above[0], curve, List.of(sums));
  }

  /** In an order that does not show which part came first. */
  private static Totals totalsOf(List<ScoreCounts> parts) {
    return parts.stream()
        .map(ScoreCounts::totals)
        .sorted(
            Comparator.comparingDouble(Totals::positives).thenComparingDouble(Totals::negatives))
        .reduce(Totals.ZERO, Totals::plus);
  }

  private static Ranking of(ScoreCounts range, Totals higher, Totals all, int slices) {
    List<Totals> curve = slices == 0 ? range.curve(higher, all) : List.of();
    return new Ranking(range.areas(higher), all, curve, range.slices(higher, all, slices));
  }

  /** The lowest score of each range but the first. They affect only the balance of the work. */
  private static double[] cuts(JavaRDD<ScoreCounts> counts, int rangeSize) {
    double stride = Math.max(1, (double) rangeSize / SAMPLES_PER_RANGE);
    List<Double> drawn =
        Rdds.collect(
            counts.mapPartitionsWithIndex((seed, parts) -> sample(parts, stride, seed), false));
    double[] sample = drawn.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return IntStream.range(1, sample.length / SAMPLES_PER_RANGE)
        .mapToDouble(range -> sample[range * SAMPLES_PER_RANGE])
        .distinct()
        .toArray();
  }

  private static Iterator<Double> sample(Iterator<ScoreCounts> parts, double stride, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Double> sample = new ArrayList<>();
    parts.forEachRemaining(
        part -> {
          for (double rank = random.nextDouble(stride); rank < part.size(); rank += stride) {
            sample.add(part.score((int) rank));
          }
        });
    return sample.iterator();
  }

  private static Iterator<Tuple2<Integer, ScoreCounts>> pieces(ScoreCounts part, double[] cuts) {
    List<Tuple2<Integer, ScoreCounts>> pieces = new ArrayList<>();
    int from = 0;
    for (int range = 0; from < part.size(); range++) {
      int to = range < cuts.length ? part.rank(cuts[range]) : part.size();
      if (to > from) {
        pieces.add(new Tuple2<>(range, part.slice(from, to)));
      }
      from = to;
    }
    return pieces.iterator();
  }
}
