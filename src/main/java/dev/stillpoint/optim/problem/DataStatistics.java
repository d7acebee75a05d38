package dev.stillpoint.optim.problem;

import dev.stillpoint.math.linalg.Gram;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.objective.UserLoss;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.ColumnSums;
import dev.stillpoint.rounds.question.FeatureMeans;
import dev.stillpoint.rounds.question.LabelSums;
import dev.stillpoint.rounds.question.MomentMatrix;
import dev.stillpoint.rounds.question.MomentProduct;
import dev.stillpoint.rounds.question.NullFit;
import dev.stillpoint.rounds.question.RowNorms;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Facts about the rows a_i and their weights w_i (of mean 1) that no parameter changes. Where the
 * model has an intercept, a_i ends with a constant 1. M is the mean of w_i a_i a_i^T.
 *
 * <p>These serve a run's set-up, so they wait for their answers.
 */
public record DataStatistics(Data data) {
  /** A share of the weight or a relative spread below this is rounding. */
  private static final double ROUNDING = 1e-11;

  /**
   * A variance below this share of the mean square would lose over two digits as their difference.
   */
  private static final double CANCELLED = 0.01;

  private static final int MOST_NULL_ROUNDS = 200;

  /**
   * For each feature: the share of the weight where it is not zero, its mean and root mean square.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record FeatureSums(double[] present, double[] means, double[] sizes) {}

  /**
   * The weighted mean of the labels, and their root mean square distance from it; and the
   * population variance over the unbiased one, where each row is one observation.
   */
  public record LabelMoments(double mean, double deviation, double bias) {}

  /** One pass, the first time. */
  public RowNorms rowNorms() {
    return data.recall(new RowNorms.Ask()).run();
  }

  /** M; one pass, and the square of the features in memory. */
  public double[][] secondMoments() {
    return Gram.unpack(data.ask(new MomentMatrix()).run().triangle(), 0, rowSize());
  }

  /** The product with M or, if absolute, with the M of the entries' absolute values; one pass. */
  public double[] secondMomentProduct(double[] vector, boolean absolute) {
    return data.ask(new MomentProduct(vector, absolute, 1)).run().product();
  }

  /**
   * About M's largest eigenvalue, after some passes of power iteration over a sample of so many
   * rows.
   */
  public double roughEigenvalue(int passes, double rows) {
    double share = Math.min(1, rows / (double) data.rows());
    double[] v = Hash.signs(rowSize(), 0);
    double norm = Vectors.norm(v);
    for (int pass = 0; pass < passes && norm > 0; pass++) {
      Vectors.scale(1 / norm, v);
      v = data.ask(new MomentProduct(v, false, share)).run().product();
      norm = Vectors.norm(v);
    }
    return norm;
  }

  /** One pass, the first time. */
  public FeatureSums featureSums() {
    return inRange(
        (view, unit) -> {
          ColumnSums.Answer sums = view.recall(ColumnSums.PLAIN).run();
          return new FeatureSums(
              sums.present(),
              byFeature(j -> sums.sums()[j] * unit[j]),
              byFeature(j -> Math.sqrt(sums.squares()[j]) * unit[j]));
        });
  }

  /**
   * Each feature's weighted, unbiased standard deviation; exactly 0 for a constant. It takes a
   * second pass only if a mean dwarfs its deviation.
   *
   * @param observations how many the weights stand for; 0 if each row is one, however heavy
   */
  public double[] standardDeviations(double observations) {
    return standardDeviations(observations, data.shape().features());
  }

  /** The same for the first so many features, which is quicker. The others get 0. */
  public double[] standardDeviations(double observations, int count) {
    if (observations > 0) {
      FeatureMeans.Answer sums = data.recall(new FeatureMeans()).run();
      double[] means = sums.means();
      double[] squares = sums.meanSquares();
      if (IntStream.range(0, count)
          .allMatch(j -> !Columns.isExtreme(squares[j]) && !cancels(means[j], squares[j]))) {
        return byFeature(
            j ->
                j < count
                    ? data.columns().scale(j)
                        * Math.sqrt((squares[j] - means[j] * means[j]) / (1 - 1 / observations))
                    : 0);
      }
    }
    return inRange(
        (view, unit) -> {
          ColumnSums.Answer plain = view.recall(ColumnSums.PLAIN).run();
          double[] centres = plain.sums().clone();
          boolean cancels =
              IntStream.range(0, count)
                  .anyMatch(j -> plain.present()[j] > 0 && cancels(centres[j], plain.squares()[j]));
          Arrays.fill(centres, cancels ? count : 0, centres.length, cancels ? Double.NaN : 0);
          ColumnSums.Answer found = cancels ? view.ask(new ColumnSums(centres)).run() : plain;
          double bias = 1 - (observations > 0 ? 1 / observations : plain.pairShare());
          return byFeature(
              j -> {
                double absent = 1 - found.present()[j] < ROUNDING ? 0 : 1 - found.present()[j];
                double error = found.sums()[j] - absent * centres[j];
                double variance =
                    found.squares()[j] + absent * centres[j] * centres[j] - error * error;
                return j < count && variance > Math.pow(ROUNDING * centres[j], 2)
                    ? Math.sqrt(variance / bias) * unit[j]
                    : 0;
              });
        });
  }

  private static boolean cancels(double mean, double meanSquare) {
    return !(mean * mean < (1 - CANCELLED) * meanSquare);
  }

  public LabelMoments labelMoments() {
    double mean = data.recall(new LabelSums(0)).run().mean();
    LabelSums.Answer sums = data.recall(new LabelSums(mean)).run();
    double deviation = Math.sqrt(Math.max(0, sums.meanSquare() - sums.mean() * sums.mean()));
    return new LabelMoments(
        mean, deviation > ROUNDING * Math.abs(mean) ? deviation : 0, 1 - sums.pairShare());
  }

  /**
   * The best constant's mean loss, for the logistic and squared losses without offsets; else NaN.
   */
  public double constantLoss() {
    if (data.shape().loss().equals(Losses.LOGISTIC)) {
      double share = (1 + data.recall(new LabelSums(0)).run().mean()) / 2;
      return -share * Math.log(share) - (1 - share) * Math.log(1 - share);
    }
    return data.shape().loss().equals(Losses.SQUARED)
        ? Math.pow(labelMoments().deviation(), 2) / 2
        : Double.NaN;
  }

  /**
   * How far the outputs must reach from the best constant, or from 0 if there is no intercept; 1
   * for classes and for logarithms.
   */
  public double labelSize() {
    if (!data.shape().loss().isRegression() || data.shape().loss().hasLogLink()) {
      return 1;
    }
    LabelMoments labels = labelMoments();
    double size =
        data.shape().intercept()
            ? labels.deviation()
            : Math.hypot(labels.mean(), labels.deviation());
    return size > 0 ? size : 1;
  }

  /**
   * The best intercept of a {@link Family}'s model that has offsets and no features; not finite if
   * there is none. The first step is exact, except for log-odds with offsets.
   */
  public double nullIntercept() {
    Family family = (Family) data.shape().loss();
    double intercept = 0;
    for (int round = 0; round < MOST_NULL_ROUNDS; round++) {
      NullFit.Answer sums = data.recall(new NullFit(intercept)).run();
      double step =
          family.link(sums.responses() / sums.weight())
              - family.link(sums.predictions() / sums.weight());
      intercept += step;
      if (family.isRegression() || !(Math.abs(step) > 1e-9)) {
        break;
      }
    }
    return intercept;
  }

  /**
   * The loss's greatest curvature. Under a log link, which has none: that at a large label. For a
   * user's loss that declares none: an estimate.
   */
  public double steepCurvature() {
    if (data.shape().loss() instanceof UserLoss own && !Double.isFinite(own.curvatureBound())) {
      return LossProbe.of(own, data).steepCurvature();
    }
    if (!(data.shape().loss() instanceof Family family && family.hasLogLink())) {
      return data.shape().loss().curvatureBound();
    }
    LabelMoments labels = labelMoments();
    double large = labels.mean() + 3 * labels.deviation();
    double start = data.shape().intercept() ? family.link(labels.mean()) : 0;
    return Math.max(family.curvature(start, large), family.information(family.link(large)));
  }

  /**
   * Works in a view where no feature's square leaves the range of a double. The work is also given
   * what turns each feature, as that view's workers hold it, into this one's.
   */
  private <T> T inRange(BiFunction<Data, double[], T> work) {
    double[] largest = data.recall(ColumnSums.PLAIN).run().largest();
    Columns columns = data.columns();
    if (Arrays.stream(largest).noneMatch(Columns::isExtreme)) {
      return work.apply(data, byFeature(columns::scale));
    }
    double[] factors =
        byFeature(
            j -> Columns.isExtreme(largest[j]) && columns.scale(j) != 0 ? 0.25 / largest[j] : 1);
    try (Data view = data.scaled(Scaling.by(data.shape(), factors))) {
      return work.apply(view, byFeature(j -> view.columns().scale(j) / factors[j]));
    }
  }

  private double[] byFeature(IntToDoubleFunction value) {
    return IntStream.range(0, data.shape().features()).mapToDouble(value).toArray();
  }

  private int rowSize() {
    return data.shape().features() + (data.shape().intercept() ? 1 : 0);
  }
}
