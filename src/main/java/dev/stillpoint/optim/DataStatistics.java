package dev.stillpoint.optim;

/**
 * Facts about the rows a_i and their weights w_i (of mean 1) that no parameter changes. Where the
 * model has an intercept, a_i ends with a constant 1. M is the mean of w_i a_i a_i^T.
 */
public interface DataStatistics {
  /** One pass, the first time. */
  RowNorms rowNorms();

  /** M; one pass, and the square of the features in memory. */
  double[][] secondMoments();

  /** The product with M or, if absolute, with the M of the entries' absolute values; one pass. */
  double[] secondMomentProduct(double[] vector, boolean absolute);

  /** Each feature's weighted, unbiased standard deviation; exactly 0 for a constant. Two passes. */
  double[] standardDeviations();

  /** Of the features as stored; one pass, the first time. */
  FeatureSums featureSums();

  LabelMoments labelMoments();

  /** For each feature: the share of the weight where it is not zero, its mean and mean square. */
  @SuppressWarnings("ArrayRecordComponent")
  record FeatureSums(double[] present, double[] means, double[] meanSquares) {}

  /** The weighted mean of the labels, and their root mean square distance from it. */
  record LabelMoments(double mean, double deviation) {}

  /**
   * Summaries of the rows' lengths.
   *
   * @param meanSquare the mean of w |a|^2, which is the trace of M
   * @param maxSquare the largest w |a|^2
   * @param mean the mean of w |a|
   * @param max the largest w |a|
   * @param meanOfSquared the mean of (w |a|)^2
   * @param longest the largest |a| of a row that has weight
   */
  record RowNorms(
      double meanSquare,
      double maxSquare,
      double mean,
      double max,
      double meanOfSquared,
      double longest) {}
}
