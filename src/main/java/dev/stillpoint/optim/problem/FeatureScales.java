package dev.stillpoint.optim.problem;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.Scaling;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The sizes of a model's inputs and outputs. One step size serves all weights only if these are all
 * near 1.
 */
public final class FeatureScales {
  /** Sizes within this factor of 1 need no scaling. */
  private static final double TOLERATED = 4;

  /** Small features beside larger ones are common, and are only learnt more slowly. */
  private static final double SMALLEST_IN_A_NETWORK = 1.0 / 32;

  private static final double SMALLEST_IN_A_LINEAR_MODEL = 1.0 / 8;

  private final Architecture shape;
  private final DataStatistics.FeatureSums sums;
  private final double[] sizes;
  private final double labelSize;

  /** Takes a pass, and another if some feature is in every row. */
  public FeatureScales(DataStatistics statistics) {
    shape = statistics.data().shape();
    sums = statistics.featureSums();
    int last = IntStream.range(0, shape.features()).filter(this::isEverywhere).max().orElse(-1);
    double[] deviations =
        shape.intercept() && last >= 0 ? statistics.standardDeviations(0, last + 1) : new double[0];
    sizes = new double[shape.features()];
    // By its deviation, a rare feature would become huge in the rows that have it.
    Arrays.setAll(sizes, j -> shape.intercept() && isEverywhere(j) ? deviations[j] : entrySize(j));
    labelSize = statistics.labelSize();
  }

  /** Whether plain steps would learn slowly from the data as it is. */
  public boolean areUneven() {
    double largest = IntStream.range(0, sizes.length).mapToDouble(this::entrySize).max().orElse(1);
    double smallest = shape.isLinear() ? SMALLEST_IN_A_LINEAR_MODEL : SMALLEST_IN_A_NETWORK;
    boolean someTiny =
        IntStream.range(0, sizes.length)
            .anyMatch(j -> isCommon(j) && sizes[j] > 0 && sizes[j] < smallest);
    if (shape.isLinear()) {
      return someTiny || largest > TOLERATED;
    }
    double entries = Arrays.stream(sums.present()).sum();
    double typical = entries > 0 ? Math.sqrt(Vectors.dot(sums.sizes(), sums.sizes()) / entries) : 1;
    return someTiny || !isNearOne(largest) || !isNearOne(typical) || !isNearOne(labelSize);
  }

  /**
   * Makes every size 1, and centres the features that most rows have if there are biases. A linear
   * model keeps its rare features as they are unless they are large, so that its steps stay sparse.
   *
   * @param penalty one that stays on the original weights. A tiny feature is raised less, or its
   *     penalty would become the steepest thing in f.
   */
  public Scaling scaling(Penalty penalty) {
    double outputScale = shape.isLinear() ? 1 : labelSize;
    double floor =
        Math.sqrt(penalty.smoothness() / shape.loss().typicalCurvature(labelSize)) / outputScale;
    double[] factors = new double[sizes.length];
    Arrays.setAll(
        factors,
        j -> {
          if (shape.isLinear() && !isCommon(j) && sizes[j] <= TOLERATED) {
            return 1;
          }
          return sizes[j] > 0
              ? 1 / Math.hypot(sizes[j], floor)
              : shape.isLinear() ? 1 / Math.hypot(entrySize(j), floor) : 0;
        });
    double[] centres = new double[factors.length];
    Arrays.setAll(centres, j -> isCommon(j) ? sums.means()[j] * factors[j] : 0);
    return new Scaling(shape, factors, shape.intercept() ? centres : null, outputScale);
  }

  private static boolean isNearOne(double size) {
    return size == 0 || (size <= TOLERATED && size >= 1 / TOLERATED);
  }

  /** The root mean square of a feature's non-zero entries. */
  private double entrySize(int j) {
    return sums.present()[j] > 0 ? sums.sizes()[j] / Math.sqrt(sums.present()[j]) : 0;
  }

  /** The thresholds are no round shares, so that rounding in the sums cannot decide. */
  private boolean isCommon(int j) {
    return sums.present()[j] > 0.5 + 1e-9 && sums.sizes()[j] > 0;
  }

  private boolean isEverywhere(int j) {
    return sums.present()[j] > 1 - 1e-11;
  }
}
