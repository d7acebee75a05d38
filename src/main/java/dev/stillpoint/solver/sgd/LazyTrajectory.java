package dev.stillpoint.solver.sgd;

import dev.stillpoint.linalg.Pieces;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.parallel.question.Lane;
import dev.stillpoint.problem.Problem;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/**
 * A model under L2 or no penalty, where a step costs only the features of its batch.
 *
 * <p>The weights are scale times v, so shrinking them changes one number. Their running sum is
 * offset + scaleSum times v, so averaging changes one number too, and a change of v_j is paid for
 * in offset_j. All this is of the first layer; the tail is kept as it is.
 */
public final class LazyTrajectory extends Trajectory {
  /** Past this, the two terms of the running sum would cancel too many digits. */
  private static final double SMALLEST_SCALE = 1e-4;

  private static final int FEATURES_AT_ONCE = 16;

  private final double l2;
  private final int features;
  private final int k;
  private final int weights;
  private final int penalised;
  private double[] offset = new double[0];
  private double scaleSum;
  private double vSquared;

  /** Of a gradient: its squares, and its product with v. */
  private record Sums(double squares, double product) {}

  LazyTrajectory(Problem problem, int stream, double[] start) {
    super(stream, start);
    l2 = problem.penalty().l2();
    features = problem.architecture().features();
    k = problem.architecture().margins();
    weights = problem.architecture().firstLayerSize();
    penalised = problem.architecture().weights();
    vSquared = Vectors.dot(start, 0, start, 0, weights);
  }

  /** Whether this kind is exact for the problem. */
  public static boolean suits(Problem problem) {
    return problem.penalty().isConvex() && problem.penalty().units() == null && !problem.hasProx();
  }

  @Override
  double get(int j) {
    return j < weights ? lane.scale * lane.point[j] : lane.point[j];
  }

  @Override
  double[] point() {
    double[] x = lane.point.clone();
    for (int j = 0; j < weights; j++) {
      x[j] *= lane.scale;
    }
    return x;
  }

  @Override
  void average(double weight) {
    if (offset.length == 0) {
      offset = new double[lane.point.length];
    }
    scaleSum += weight * lane.scale;
    Vectors.axpy(weight, lane.point, weights, offset, weights, offset.length - weights);
    averagedWeight += weight;
  }

  @Override
  double[] mean() {
    double[] mean = offset.clone();
    Vectors.axpy(scaleSum, lane.point, 0, mean, 0, weights);
    Vectors.scale(1 / averagedWeight, mean);
    return mean;
  }

  @Override
  double productWith(Lane other) {
    return sparseProduct(other, features, k, l2, penalised);
  }

  @Override
  void step(double stepSize) {
    double oldScale = lane.scale;
    double newScale = oldScale * (1 - stepSize * l2);
    penaltySquared = l2 * l2 * oldScale * oldScale * vSquared;
    if (Math.abs(newScale) >= SMALLEST_SCALE && Math.abs(newScale) <= 1 / SMALLEST_SCALE) {
      lane.scale = newScale;
      crossProduct = l2 * oldScale * moveWeights(-stepSize / newScale);
    } else {
      crossProduct = l2 * oldScale * Vectors.dot(lane.gradient, 0, lane.point, 0, weights);
      fold(newScale);
      moveWeights(-stepSize);
    }
    for (int j = weights; j < lane.point.length; j++) {
      lossSquared += lane.gradient[j] * lane.gradient[j];
      double penalty = tailPenalty(j);
      crossProduct += lane.gradient[j] * penalty;
      penaltySquared += penalty * penalty;
      lane.point[j] -= stepSize * (lane.gradient[j] + penalty);
      lane.gradient[j] = 0;
    }
  }

  @Override
  void stepApart(
      double stepSize, int[] listed, UnaryOperator<double[]> moved, IntToDoubleFunction metric) {
    double[] gradient = new double[listed.length];
    double squares = 0;
    double product = 0;
    for (int i = 0; i < listed.length; i++) {
      double ofLoss = lane.gradient[listed[i]];
      double ofPenalty = listed[i] < penalised ? l2 * get(listed[i]) : 0;
      lane.gradient[listed[i]] = 0;
      gradient[i] = ofLoss + ofPenalty;
      squares += ofLoss * ofLoss;
      product += ofLoss * ofPenalty;
    }
    step(stepSize);
    lossSquared += squares;
    crossProduct += product;
    double[] values = moved.apply(gradient);
    for (int i = 0; i < listed.length; i++) {
      set(listed[i], values[i]);
    }
  }

  private void set(int j, double value) {
    if (j >= weights) {
      lane.point[j] = value;
      return;
    }
    double change = value / lane.scale - lane.point[j];
    vSquared += change * (2 * lane.point[j] + change);
    lane.point[j] += change;
    if (scaleSum != 0) {
      offset[j] -= scaleSum * change;
    }
  }

  /** The penalty's derivative in an entry of the tail: a network's later weights have one. */
  private double tailPenalty(int j) {
    return j < penalised ? l2 * lane.point[j] : 0;
  }

  /** Adds factor times the gradient to v, and returns the gradient's product with the old v. */
  private double moveWeights(double factor) {
    int count = lane.touchedCount(features);
    Sums sums = count < Pieces.MANY_SCATTERED ? move(factor, 0, count) : moveInPieces(factor);
    lossSquared = sums.squares();
    vSquared += factor * (2 * sums.product() + factor * sums.squares());
    return sums.product();
  }

  /** Run by run, so that no two threads meet at a feature. */
  private Sums moveInPieces(double factor) {
    Sums sums = new Sums(0, 0);
    for (int run = 0; run < lane.runs(); run++) {
      int first = run == 0 ? 0 : lane.runEnd(run - 1, features);
      Pieces.Part<Sums> piece = (from, length) -> move(factor, first + from, first + from + length);
      for (Sums part : Pieces.mapScattered(lane.runEnd(run, features) - first, piece)) {
        sums = new Sums(sums.squares() + part.squares(), sums.product() + part.product());
      }
    }
    return sums;
  }

  /** Moves the weights of a range of the lane's list of features. */
  private Sums move(double factor, int start, int end) {
    double[] v = lane.point;
    double[] gradient = lane.gradient;
    double squares = 0;
    double product = 0;
    // A few features at a time, so that their k weights stay cached from one margin to the next.
    int block = k == 1 ? end - start : FEATURES_AT_ONCE;
    for (int from = start; from < end; from += block) {
      int to = Math.min(end, from + block);
      for (int c = 0; c < k; c++) {
        for (int t = from; t < to; t++) {
          // A feature listed twice finds a zero the second time.
          int j = lane.touched(t) * k + c;
          double g = gradient[j];
          gradient[j] = 0;
          squares += g * g;
          product += g * v[j];
          v[j] += factor * g;
          if (scaleSum != 0) {
            offset[j] -= scaleSum * factor * g;
          }
        }
      }
    }
    return new Sums(squares, product);
  }

  /** Multiplies a scale into v, at the cost of all the weights. */
  private void fold(double scale) {
    if (scaleSum != 0) {
      Vectors.axpy(scaleSum, lane.point, 0, offset, 0, weights);
    }
    scaleSum = 0;
    lane.scale = 1;
    for (int j = 0; j < weights; j++) {
      lane.point[j] *= scale;
    }
    vSquared = Vectors.dot(lane.point, 0, lane.point, 0, weights);
  }

  @Override
  State state() {
    return new State(lane.point, offset, lane.scale, scaleSum, vSquared, averagedWeight);
  }

  @Override
  void restore(State state) {
    System.arraycopy(state.point(), 0, lane.point, 0, lane.point.length);
    offset = state.sum();
    lane.scale = state.scale();
    scaleSum = state.scaleSum();
    vSquared = state.squaredNorm();
    averagedWeight = state.averagedWeight();
  }
}
