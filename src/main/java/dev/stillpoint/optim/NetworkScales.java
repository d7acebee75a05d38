package dev.stillpoint.optim;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Penalty;
import dev.stillpoint.optim.DataStatistics.FeatureSums;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The sizes of a network's inputs and outputs. One step size serves all layers only if these are
 * all near 1.
 */
public final class NetworkScales {
  /** Sizes within this factor of 1 need no scaling. */
  private static final double TOLERATED = 4;

  /** Small features beside larger ones are common, and are only learnt more slowly. */
  private static final double SMALLEST_TOLERATED = 1.0 / 32;

  private final Architecture shape;
  private final FeatureSums sums;
  private final double[] sizes;
  private final double labelSize;

  /** Takes two passes, over data that is not scaled. */
  public NetworkScales(Architecture shape, DataStatistics statistics) {
    this.shape = shape;
    sums = statistics.featureSums();
    double[] deviations = statistics.standardDeviations();
    sizes = new double[shape.features()];
    // By its deviation, a rare feature would become huge in the rows that have it.
    Arrays.setAll(sizes, j -> shape.intercept() && isEverywhere(j) ? deviations[j] : entrySize(j));
    labelSize = labelSize(shape, statistics);
  }

  /** How far the outputs must reach from where they start; 1 for classes. */
  static double labelSize(Architecture shape, DataStatistics statistics) {
    if (!shape.loss().isRegression()) {
      return 1;
    }
    DataStatistics.LabelMoments labels = statistics.labelMoments();
    double size =
        shape.intercept() ? labels.deviation() : Math.hypot(labels.mean(), labels.deviation());
    return size > 0 ? size : 1;
  }

  /** Whether a network would learn slowly from the data as it is. */
  public boolean areUneven() {
    double largest = IntStream.range(0, sizes.length).mapToDouble(this::entrySize).max().orElse(1);
    boolean someTiny =
        IntStream.range(0, sizes.length)
            .anyMatch(j -> isCommon(j) && sizes[j] > 0 && sizes[j] < SMALLEST_TOLERATED);
    double entries = Arrays.stream(sums.present()).sum();
    double typical = entries > 0 ? Math.sqrt(Arrays.stream(sums.meanSquares()).sum() / entries) : 1;
    return someTiny || !isNearOne(largest) || !isNearOne(typical) || !isNearOne(labelSize);
  }

  /**
   * Makes every size 1, and centres the features that most rows have if there are biases.
   *
   * @param penalty one that stays on the original weights. A tiny feature is raised less, or its
   *     penalty would become the steepest thing in f.
   */
  public Scaling scaling(Penalty penalty) {
    double floor =
        Math.sqrt(penalty.smoothness() / NetworkDefaults.lossCurvature(shape.loss(), labelSize))
            / labelSize;
    double[] factors =
        Arrays.stream(sizes).map(size -> size > 0 ? 1 / Math.hypot(size, floor) : 0).toArray();
    double[] centres = new double[factors.length];
    Arrays.setAll(centres, j -> isCommon(j) ? sums.means()[j] * factors[j] : 0);
    return new Scaling(shape, factors, shape.intercept() ? centres : null, labelSize);
  }

  private static boolean isNearOne(double size) {
    return size == 0 || (size <= TOLERATED && size >= 1 / TOLERATED);
  }

  /** The root mean square of a feature's non-zero entries. */
  private double entrySize(int j) {
    return sums.present()[j] > 0 ? Math.sqrt(sums.meanSquares()[j] / sums.present()[j]) : 0;
  }

  /** The thresholds are no round shares, so that rounding in the sums cannot decide. */
  private boolean isCommon(int j) {
    return sums.present()[j] > 0.5 + 1e-9;
  }

  private boolean isEverywhere(int j) {
    return sums.present()[j] > 1 - 1e-11;
  }
}
