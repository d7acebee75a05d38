package dev.stillpoint.optim.batch;

import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.question.CurvatureSample;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which features form a preconditioner's block, and how many rows its Gram matrix takes.
 *
 * @param features ascending
 * @param complete whether no feature that belongs in it was left out for its cost
 * @param cost of building it, in passes
 */
@SuppressWarnings("ArrayRecordComponent")
public record BlockPlan(int[] features, boolean complete, double rows, double cost) {
  static final BlockPlan NONE = new BlockPlan(new int[0], false, 0, 0);

  /** Its triangle takes 64 MB, and its factor a second. */
  static final int MOST_FEATURES = 4096;

  /** Enough of the most frequent features to show whether any are correlated. */
  private static final int PILOT_FEATURES = 256;

  /** With fewer rows for each feature, the sample's noise would cost more passes than it saves. */
  private static final double ROWS_A_FEATURE = 30;

  /** More rows than this save no pass, however cheap they are beside one. */
  private static final double AMPLE_ROWS = 500_000;

  /** Dense rows are dear: beyond so many passes' worth, more save less than they cost. */
  private static final double DEAR = 10;

  /** With half as many, the noise nearly doubles the passes. */
  private static final double FEWEST_A_FEATURE = 6;

  /** A feature whose curvature is mostly the penalty's is nearly independent of the others. */
  private static final double STIFF = 10;

  /**
   * Features in this share of the rows move together, so a block that leaves some out helps little.
   * Among more features than rows it is worse than none.
   */
  private static final double COMMON = 0.5;

  /** What a block's outer products and its factor may cost, in passes. */
  public enum Budget {
    /** For independent features. */
    NONE(0, 0),
    /** For heavy rows in its place. */
    ROWS(0, 0),
    /** Enough for a narrow table, and to find out whether a wide one needs more. */
    PILOT(1, 1),
    /** Correlated features take hundreds of passes without a block. */
    LARGE(200, 6);

    private final double products;
    private final double factor;

    Budget(double products, double factor) {
      this.products = products;
      this.factor = factor;
    }
  }

  /**
   * All features if they fit a pilot's budget, and else the most frequent of the stiff ones.
   *
   * @param movable the features that have a weight or may get one; null for all
   * @param stiffness each weight's curvature over its penalty's
   */
  static BlockPlan of(
      Costs costs,
      Budget budget,
      double[] counts,
      int @Nullable [] movable,
      IntToDoubleFunction stiffness) {
    int[] occurring =
        IntStream.range(0, counts.length)
            .filter(j -> counts[j] > 0)
            .limit(MOST_FEATURES + 1)
            .toArray();
    BlockPlan all = within(costs, Budget.PILOT, counts, occurring, MOST_FEATURES);
    if (all.complete) {
      return all;
    }
    int k = costs.problem().architecture().margins();
    IntPredicate isStiff =
        feature -> {
          boolean any = false;
          for (int j = feature * k; !any && j < (feature + 1) * k; j++) {
            any = stiffness.applyAsDouble(j) > STIFF;
          }
          return any;
        };
    IntStream free = movable == null ? IntStream.range(0, counts.length) : Arrays.stream(movable);
    int[] stiff = ranked(free.filter(j -> counts[j] > 0).filter(isStiff).toArray(), counts);
    return within(
        costs, budget, counts, stiff, budget == Budget.PILOT ? PILOT_FEATURES : MOST_FEATURES);
  }

  /** The features of the largest block that could be afforded. */
  static int[] largest(Costs costs, double[] counts) {
    return within(costs, Budget.LARGE, counts, occurring(counts), MOST_FEATURES).features;
  }

  /** At most so many of the most frequent features, with as many rows as some work pays for. */
  static BlockPlan ofFrequent(Costs costs, double[] counts, int most, double work) {
    int[] ranked = occurring(counts);
    int[] features = Arrays.stream(ranked).limit(most).sorted().toArray();
    double n = (double) costs.problem().data().rows();
    double entries = Arrays.stream(features).mapToDouble(j -> counts[j] / n).sum();
    double rows =
        Math.max(
            ROWS_A_FEATURE * features.length, work / costs.outerProduct(features.length, entries));
    return new BlockPlan(features, ranked.length <= most, Math.min(n, rows), 0);
  }

  private static int[] occurring(double[] counts) {
    return ranked(IntStream.range(0, counts.length).filter(j -> counts[j] > 0).toArray(), counts);
  }

  /** The most frequent first. */
  static int[] ranked(int[] features, double[] counts) {
    // A positive float's bits are in the order of its value.
    long[] keys =
        Arrays.stream(features)
            .mapToLong(j -> -(long) Float.floatToIntBits((float) counts[j]) << 32 | j)
            .toArray();
    Arrays.sort(keys);
    return Arrays.stream(keys).mapToInt(key -> (int) key).toArray();
  }

  /** The longest prefix that the budget allows. */
  private static BlockPlan within(
      Costs costs, Budget budget, double[] counts, int[] features, int most) {
    double n = (double) costs.problem().data().rows();
    double pass = costs.pass();
    double entries = 0;
    int size = 0;
    for (; size < Math.min(features.length, most) && costs.hasRoom(size + 1); size++) {
      double more = entries + counts[features[size]] / n;
      double products =
          Math.min(n, ROWS_A_FEATURE * (size + 1)) * costs.outerProduct(size + 1, more);
      boolean needed = budget == Budget.LARGE && counts[features[size]] > COMMON * n;
      if (!needed
          && (products > budget.products * pass
              || costs.factor(size + 1) > budget.factor * pass + products)) {
        break;
      }
      entries = more;
    }
    if (budget == Budget.LARGE
        && features.length > n
        && size < features.length
        && counts[features[size]] > COMMON * n) {
      return NONE;
    }
    double perRow = costs.outerProduct(size, entries);
    boolean trial = budget == Budget.PILOT && size < features.length;
    double affordable = Math.max(FEWEST_A_FEATURE * size, DEAR * pass / perRow);
    double wanted = Math.min(ROWS_A_FEATURE * size, affordable);
    double cheap = trial ? 0 : Math.min(AMPLE_ROWS, (pass + costs.factor(size)) / perRow);
    double rows = Math.min(n, Math.max(wanted, cheap));
    return new BlockPlan(
        Arrays.stream(features, 0, size).sorted().toArray(),
        size == features.length,
        rows,
        (rows * perRow + costs.factor(size)) / pass);
  }

  /**
   * The sample at a point, with chances and shifts from the moments of an earlier preconditioner.
   */
  CurvatureSample sample(
      Problem problem,
      Preconditioner.State last,
      double[] counts,
      double[] point,
      double width,
      long key) {
    int k = problem.architecture().margins();
    Columns columns = problem.data().columns();
    double n = (double) problem.data().rows();
    // The leverages of each feature add up to 1.
    double each = rows / (features.length + 1);
    double h = Arrays.stream(last.curvatureWeight()).sum();
    double[] shift = new double[features.length];
    double[] leverage = new double[features.length + 1];
    double rarest = n;
    for (int i = 0; i < features.length; i++) {
      double scale = columns.scale(features[i]);
      double first = 0;
      double second = 0;
      for (int c = 0, j = features[i] * k; c < k; c++, j++) {
        first += last.curvatureWeight()[c] * last.mean()[j];
        second += last.curvatureWeight()[c] * last.mean()[j] * last.mean()[j] + last.diagonal()[j];
      }
      shift[i] = first / h * first > 0.99 * second ? first / h / scale : 0;
      leverage[i] = rows >= n ? 0 : each / second * scale * scale;
      rarest = Math.min(rarest, counts[features[i]]);
    }
    leverage[features.length] = rows >= n ? 1e300 : each / h;
    int weights = problem.architecture().weights();
    double[] held = Arrays.copyOf(point, weights);
    for (int j = 0; problem.data().scaling().factors() != null && j < weights; j++) {
      held[j] *= columns.scale(j / k);
    }
    // Looking at four times as many rows as are drawn finds most of the heavy ones.
    double looked = Math.min(1, 4 * Math.max(rows / n, each / rarest));
    return new CurvatureSample(
        held,
        Arrays.copyOfRange(point, weights, point.length),
        width,
        features,
        shift,
        leverage,
        looked,
        key);
  }
}
