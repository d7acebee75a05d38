package dev.stillpoint.data.scoring;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Moments;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.ScalarLoss;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.metrics.Level;
import dev.stillpoint.model.metrics.LevelTally;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.model.metrics.ScoreCounts;
import dev.stillpoint.model.metrics.Tally;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.commons.math3.analysis.UnivariateFunction;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/** Measures a model on labelled rows, each of which is scored once. */
public final class Evaluation {
  /** The driver holds the tallies of at most so many partitions, or levels, at a time. */
  private static final int PARTITIONS_AT_ONCE = 64;

  private static final int LEVELS_AT_ONCE = 1 << 20;

  private Evaluation() {}

  /** In the blocks, column j is the model's feature j. */
  public static Quality of(Model model, Threshold threshold, JavaRDD<Block> blocks) {
    try (var shared = Shared.of(blocks.context(), model.with(null))) {
      return of(
          model, Rdds.perPartition(blocks, (p, part) -> score(shared.value(), threshold, part)));
    }
  }

  /** Pools the scores of one partition or more, by models with this one's features and labels. */
  public static Quality of(Model model, JavaRDD<Scores> computed) {
    try (Cache<Scores> cache = Cache.of(computed).keep()) {
      JavaRDD<Scores> scores = cache.rdd();
      Sums sums =
          inOrder(model, scores.map(part -> new Sums(part.tally, part.levels)), Sums::merge);
      Tally tally = sums.tally;
      if (tally.weight() == 0) {
        throw new InputException("There is nothing to measure: no row has a weight above 0.");
      }
      Quality quality = tally.quality();
      JavaRDD<ScoreCounts> counts = scores.flatMap(part -> part.counts.iterator());
      if (sums.levels != null) {
        Ranking rates = Ranking.of(counts, Ranking.RANGE_SIZE, Lift.SLICES);
        Double auc = tally.hasShares() ? rates.areas().auc(rates.totals()) : null;
        List<Level> levels = sums.levels.levels(model.mapping());
        return quality.with(Lift.of(sums.levels.overall(), levels, auc, rates.slices()));
      } else if (quality.thresholds().isEmpty()) {
        return quality;
      }
      Ranking ranking = rank(counts);
      quality = quality.withRanking(ranking.areas(), ranking.totals(), ranking.curve());
      ScalarLoss loss = tally.lossOverOffsets();
      return loss == null
          ? quality
          : withConstant(quality, loss, scores.flatMap(part -> part.offsets.iterator()));
    }
  }

  private record Sums(Tally tally, @Nullable LevelTally levels) implements Serializable {
    void merge(Sums other) {
      tally.merge(other.tally);
      if (levels != null && other.levels != null) {
        levels.merge(other.levels);
      }
    }
  }

  /** Merges the one element of each cached partition into the first, in the partitions' order. */
  private static <T> T inOrder(Model model, JavaRDD<T> parts, BiConsumer<T, T> merge) {
    int count = parts.getNumPartitions();
    int classes = model.labels().classes().size();
    long size = classes == 0 ? model.mapping().firstBucket() + 1L : (long) classes * classes;
    int step =
        classes == 2
            ? count
            : (int) Math.max(2, Math.min(PARTITIONS_AT_ONCE, LEVELS_AT_ONCE / size));
    if (count > step) {
      Rdds.collect(parts.map(part -> 0)); // Fills the cache with all the cores.
    }
    T sum = null;
    for (int first = 0; first < count; first += step) {
      for (List<T> part :
          Rdds.collect(parts, IntStream.range(first, Math.min(count, first + step)).toArray())) {
        if (sum == null) {
          sum = part.get(0);
        } else {
          merge.accept(sum, part.get(0));
        }
      }
    }
    return Objects.requireNonNull(sum);
  }

  private static Ranking rank(JavaRDD<ScoreCounts> counts) {
    return Ranking.of(counts, Ranking.RANGE_SIZE, 0);
  }

  /** The best intercept b on top of the offsets is the root of the summed slope. */
  private static Quality withConstant(
      Quality quality, ScalarLoss loss, JavaRDD<ScoreCounts> offsets) {
    Ranking ranking = rank(offsets);
    double weight = ranking.totals().weight();
    UnivariateFunction slope =
        at -> sum(offsets, part -> part.sum((z, y) -> loss.slope(z + at, y))) / weight;
    double reach = 1;
    while (slope.value(-reach) > 0 || slope.value(reach) < 0) {
      reach *= 8;
    }
    double b = new BrentSolver(1e-14, 1e-9, 0).solve(Integer.MAX_VALUE, slope, -reach, reach);
    return quality.withConstant(
        sum(offsets, part -> part.sum((z, y) -> loss.value(z + b, y))) / weight,
        sum(offsets, part -> part.sum((z, y) -> (z + b > 0) == (y > 0) ? 1 : 0)) / weight,
        ranking.areas(),
        ranking.totals());
  }

  private static double sum(JavaRDD<ScoreCounts> counts, Function<ScoreCounts, Double> term) {
    return Rdds.collect(counts.map(term)).stream().reduce(0.0, Double::sum);
  }

  /** Each feature's standard deviation over the rows. */
  public static double[] deviations(int features, JavaRDD<Block> blocks) {
    double[][] sums =
        Rdds.reduce(Rdds.perPartition(blocks, (p, part) -> sums(features, part)), Evaluation::plus);
    return IntStream.range(0, features)
        .mapToDouble(j -> Moments.deviation(sums[0][j] / sums[2][0], sums[1][j] / sums[2][0]))
        .toArray();
  }

  private static Scores score(Model model, Threshold threshold, Iterator<Block> blocks) {
    Scorer scorer = model.scorer(threshold);
    Scores scores = new Scores(model);
    blocks.forEachRemaining(
        block ->
            scores.add(block, IntStream.range(0, block.rows().count()).toArray(), row -> scorer));
    return scores;
  }

  /** Of w x, of w x^2 and of w. */
  private static double[][] sums(int features, Iterator<Block> blocks) {
    double[][] sums = {new double[features], new double[features], {0}};
    blocks.forEachRemaining(
        block -> {
          int[] rows = IntStream.range(0, block.rows().count()).toArray();
          double[] weights = Arrays.stream(rows).mapToDouble(block::weight).toArray();
          block.rows().addRows(rows, rows.length, weights, 1, sums[0]);
          block.rows().addSquares(rows, rows.length, weights, 1, sums[1]);
          sums[2][0] += Arrays.stream(weights).sum();
        });
    return sums;
  }

  private static double[][] plus(double[][] sums, double[][] others) {
    for (int i = 0; i < sums.length; i++) {
      Vectors.axpy(1, others[i], sums[i]);
    }
    return sums;
  }
}
