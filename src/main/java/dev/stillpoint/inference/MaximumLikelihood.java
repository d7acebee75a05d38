package dev.stillpoint.inference;

import dev.stillpoint.inference.GramStrip.Weighting;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Family;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.question.FeatureMeans;
import dev.stillpoint.parallel.question.MarginChanges;
import dev.stillpoint.parallel.question.Pass;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The unpenalised optimum to its last digits, with the inverse of its Hessian and the parameters
 * that the data does not determine.
 *
 * <p>Rows that are separated drop out of the Hessian, so the other parameters get their limits:
 * those of a fit without these rows. Matrices are over (a - shift, 1), where the shift takes out
 * the mean of a feature that varies little around it.
 */
public final class MaximumLikelihood {
  /** The most features: their matrix takes 1 GiB, and inverting it 4e12 operations. */
  public static final int MOST_FEATURES = 1 << 14;

  private static final int MOST_ROUNDS = 30;

  private static final double NEAR = 1e-3;

  /**
   * A curvature changes by at most the share by which its margin does, so this leaves a standard
   * error six digits.
   */
  private static final double SETTLED = 1e-6;

  /**
   * Up to so many operations a Hessian is not worth saving, and the margins settle to the second
   * figure.
   */
  private static final double CHEAP = 1e9;

  private static final double SETTLED_WHERE_CHEAP = 1e-8;

  /** A slope below this share of the mean loss has vanished. */
  private static final double VANISHED = 1e-9;

  /**
   * Newton's method adds about 1 to a separated margin in each step, so such steps are stretched.
   */
  private static final double STRETCH = 8;

  private final Data data;
  private final int features;
  private final double[] x;
  private final double[] shift;
  private double vanished;
  private long separatedRows;
  private @Nullable GeneralizedInverse inverse;
  private BitSet undetermined = new BitSet();
  private BitSet collinear = new BitSet();
  private int rank;

  private MaximumLikelihood(Data data, double[] from) {
    this.data = data;
    features = data.shape().features();
    x = from.clone();
    FeatureMeans.Answer sums = data.recall(new FeatureMeans()).run();
    shift = new double[features];
    Arrays.setAll(
        shift,
        j ->
            data.shape().intercept()
                    && sums.means()[j] * sums.means()[j] > 0.8 * sums.meanSquares()[j]
                ? sums.means()[j]
                : 0);
  }

  /**
   * Takes Newton steps from a point at which a solver has ended; empty if they do not settle.
   *
   * @param data not scaled, and under a {@link Family}
   * @param separable whether the solver found that there is no optimum
   */
  public static Optional<MaximumLikelihood> from(Data data, double[] start, boolean separable) {
    MaximumLikelihood fit = new MaximumLikelihood(data, start);
    if (!fit.settle(Double.POSITIVE_INFINITY)) {
      return Optional.empty();
    }
    fit.findUndetermined(separable);
    return Optional.of(fit);
  }

  /**
   * The same only if the point is plainly next to an optimum: the steps are short, and no row is
   * separated.
   */
  public static Optional<MaximumLikelihood> near(Data data, double[] start) {
    MaximumLikelihood fit = new MaximumLikelihood(data, start);
    if (!fit.settle(NEAR) || fit.separatedRows > 0) {
      return Optional.empty();
    }
    fit.findUndetermined(false);
    return Optional.of(fit);
  }

  private boolean settle(double largestChange) {
    double work = (double) data.entries() / data.rows() * data.entries() + Math.pow(features, 3);
    for (int round = 0; round < MOST_ROUNDS; round++) {
      Pass pass = data.ask(new Pass.At(x)).run();
      vanished = VANISHED * Math.min(1, pass.loss());
      inverse = null; // Frees its memory for the next.
      inverse = invert(Weighting.CURVATURE);
      double[] step = newtonStep(pass.gradient());
      double gain = Vectors.dot(step, pass.gradient());
      if (!Double.isFinite(gain + pass.loss())) {
        return false;
      }
      double change =
          data.shape().loss().isQuadratic()
              ? 0
              : data.ask(new MarginChanges(step, false)).run().largest();
      if (change > largestChange) {
        return false;
      }
      boolean runsAway = change > 0.5 && gain < VANISHED * pass.loss();
      Vectors.axpy(runsAway ? -STRETCH : -1 / Math.max(1, change), step, x);
      if (change <= (work < CHEAP ? SETTLED_WHERE_CHEAP : SETTLED)) {
        return true;
      }
    }
    return false;
  }

  private double[] newtonStep(double[] gradient) {
    double[] shifted = Arrays.copyOf(gradient, features + 1);
    Vectors.axpy(-shifted[features], shift, shifted);
    double[] step = inverse().times(shifted);
    step[features] -= Vectors.dot(shift, step);
    return Arrays.copyOf(step, x.length);
  }

  /** What is undetermined even when every row counts alike is collinear, and the rest separated. */
  private void findUndetermined(boolean separable) {
    undetermined = inDependences(inverse());
    GeneralizedInverse design =
        (separable || separatedRows > 0) && !undetermined.isEmpty()
            ? invert(Weighting.ONE)
            : inverse();
    collinear = inDependences(design);
    undetermined.or(collinear);
    rank = x.length - (int) design.dependent().count();
  }

  private BitSet inDependences(GeneralizedInverse of) {
    BitSet found = new BitSet();
    of.dependent()
        .mapToObj(of::nullVector)
        .forEach(
            vector -> {
              double size = Math.abs(vector[features]);
              for (int j = 0; j < features; j++) {
                found.set(j, found.get(j) || vector[j] != 0);
                size += Math.abs(shift[j] * vector[j]);
              }
              if (Math.abs(vector[features] - Vectors.dot(shift, vector)) > 1e-6 * size) {
                found.set(features);
              }
            });
    return found;
  }

  private GeneralizedInverse invert(Weighting weighting) {
    return new GeneralizedInverse(gram(weighting), x.length);
  }

  private Triangle gram(Weighting weighting) {
    return new Triangle(
        features + 1,
        (from, to) -> {
          GramStrip.Answer answer =
              data.ask(new GramStrip(x, shift, weighting, vanished, from, to)).run();
          separatedRows = answer.separated();
          return answer.strip();
        });
  }

  private GeneralizedInverse inverse() {
    return Objects.requireNonNull(inverse);
  }

  public double[] parameters() {
    return x;
  }

  public int rank() {
    return rank;
  }

  /** The parameters of which some combination changes no margin. */
  public List<Integer> collinear() {
    return collinear.stream().boxed().toList();
  }

  /** The other parameters that have no finite optimum. */
  public List<Integer> separated() {
    return undetermined.stream().filter(j -> !collinear.get(j)).boxed().toList();
  }

  /** From the expected information. One pass, unless the link is canonical. */
  public double[] modelErrors(double dispersion) {
    Family family = (Family) data.shape().loss();
    GeneralizedInverse expected =
        family.hasLogLink() && family.hasDispersion() ? invert(Weighting.INFORMATION) : inverse();
    double[] intercept = interceptAsCombination();
    return errors(
        expected::diagonal,
        Vectors.dot(intercept, expected.times(intercept)),
        dispersion / data.weight());
  }

  /**
   * White's sandwich, with no correction for a small sample (HC0); one pass.
   *
   * @param reliability whether a row is one observation however heavy it is
   */
  public double[] robustErrors(boolean reliability) {
    return sandwich(
        gram(reliability ? Weighting.SQUARED_WEIGHTED_SLOPE : Weighting.SQUARED_SLOPE),
        reliability ? 1 : 1 / data.weight());
  }

  /** What sums the scores by cluster. */
  public ClusterScores scores() {
    return new ClusterScores(data.shape(), x, shift);
  }

  /**
   * The sandwich of the clusters' {@link #scores}, times G / (G - 1) (n - 1) / (n - rank). It asks
   * nothing of the shards.
   */
  public double[] clusteredErrors(Triangle meat, long clusters, Deviances fit) {
    double correction =
        clusters / (clusters - 1.0) * (fit.observations() - 1) / fit.degreesOfFreedom();
    return sandwich(meat, correction / data.weight() / data.weight());
  }

  private double[] sandwich(Triangle meat, double factor) {
    double[] bread = inverse().times(interceptAsCombination());
    double ofIntercept = Vectors.dot(bread, meat.times(bread));
    double[] diagonal = inverse().sandwich(meat);
    return errors(j -> diagonal[j], ofIntercept, factor);
  }

  private double[] interceptAsCombination() {
    return IntStream.rangeClosed(0, features)
        .mapToDouble(j -> j < features ? -shift[j] : 1)
        .toArray();
  }

  private double[] errors(IntToDoubleFunction variance, double ofIntercept, double factor) {
    return IntStream.range(0, x.length)
        .mapToDouble(
            j ->
                undetermined.get(j)
                    ? Double.NaN
                    : Math.sqrt(factor * (j < features ? variance.applyAsDouble(j) : ofIntercept)))
        .toArray();
  }
}
