package dev.stillpoint.optim;

import dev.stillpoint.linalg.Cholesky;
import dev.stillpoint.linalg.Pieces;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.optim.Anchor.Moments;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * A stand-in for a linear model's Hessian that is cheap to solve with: for each margin, P = K + h m
 * m^T, where h is the mean stiffness, m the stiffness-weighted mean row, and K the covariance about
 * it plus the penalty. For an intercept, m is 1 and K is 0.
 *
 * <p>The rank-one term takes out the one huge eigenvalue of uncentred and one-hot data. K is a full
 * matrix where there are few features, and else its diagonal.
 */
final class Preconditioner {
  /** A variance below this share of the mean square is lost to rounding. */
  private static final double SMALLEST_VARIANCE = 1e-14;

  private final int features;
  private final int k;
  private final boolean intercept;
  private final boolean centred;
  private final double[] stiffness;
  private final double[] mean;
  private final double[] diagonal;

  /** K by margin, or nothing if it is diagonal. */
  private final double[][][] matrices;

  private final Cholesky[] factors;

  /** Without an intercept, K^-1 m / (1 / h + m^T K^-1 m), for Sherman and Morrison's formula. */
  private final double[] meanPart;

  private Preconditioner(
      Problem problem,
      double[] stiffness,
      double[] mean,
      double[] diagonal,
      double[][][] matrices) {
    intercept = problem.architecture().intercept();
    centred = ClassShift.applies(problem) && !problem.hasProx();
    this.stiffness = stiffness;
    this.mean = mean;
    this.diagonal = diagonal;
    this.matrices = matrices;
    k = stiffness.length;
    features = mean.length / k;
    factors = Arrays.stream(matrices).map(Cholesky::new).toArray(Cholesky[]::new);
    meanPart = intercept ? new double[0] : mean.clone();
    if (!intercept) {
      solveCovariance(meanPart);
      double[] products = products(mean, meanPart);
      for (int c = 0; c < k; c++) {
        double factor = 1 / (1 / stiffness[c] + products[c]);
        for (int j = c; j < meanPart.length; j += k) {
          meanPart[j] *= factor;
        }
      }
    }
  }

  /** Builds P at an anchor, and uses up its moments. */
  static Preconditioner at(
      Problem problem, Anchor anchor, Moments moments, Effort effort, long key) {
    int k = moments.stiffness().length;
    double[] stiffness = Arrays.stream(moments.stiffness()).map(h -> Math.max(h, 1e-300)).toArray();
    double[] mean = moments.first();
    double[] variance = moments.second();
    for (int c = 0; c < k; c++) {
      for (int j = c; j < mean.length; j += k) {
        mean[j] /= stiffness[c];
        double square = variance[j];
        variance[j] =
            Math.max(square - stiffness[c] * mean[j] * mean[j], SMALLEST_VARIANCE * square);
      }
    }
    double[][][] matrices =
        effort.usesCovariance()
            ? covariances(anchor, stiffness, mean, variance, effort.covarianceRows(), key)
            : new double[0][][];
    double n = (double) problem.data().rows();
    double perBatch = effort.damping();
    for (int j = 0; j < problem.architecture().features(); j++) {
      double damping =
          perBatch == 0 ? 1 : 1 + (n / Math.max(1, moments.counts()[j]) - 1) * perBatch;
      for (int c = 0; c < k; c++) {
        double entry = variance[j * k + c] * damping + effort.ridge();
        variance[j * k + c] = entry > 1e-300 ? entry : 1;
        if (matrices.length > 0) {
          matrices[c][j][j] = variance[j * k + c];
        }
      }
    }
    return new Preconditioner(problem, stiffness, mean, variance, matrices);
  }

  /** The covariances of a sample. Each variance becomes the larger of the sample's and its own. */
  private static double[][][] covariances(
      Anchor anchor, double[] stiffness, double[] mean, double[] variance, long rows, long key) {
    int k = stiffness.length;
    int features = mean.length / k;
    double[] shift = new double[mean.length];
    Arrays.setAll(
        shift, j -> stiffness[j % k] * mean[j] * mean[j] > 100 * variance[j] ? mean[j] : 0);
    double[][][] grams = anchor.stiffnessGrams(shift, rows, key);
    double[][][] matrices = new double[k][features][features];
    for (int c = 0; c < k; c++) {
      double[] sums = grams[c][features];
      double perWeight = sums[features] > 0 ? 1 / sums[features] : 0;
      for (int i = 0; i < features; i++) {
        for (int j = 0; j < features; j++) {
          matrices[c][i][j] = grams[c][i][j] - sums[i] * perWeight * sums[j];
        }
        variance[i * k + c] = Math.max(variance[i * k + c], matrices[c][i][i]);
      }
    }
    return matrices;
  }

  /** Where K is diagonal, P as it acts while some weights cannot move; otherwise P itself. */
  Preconditioner holding(Problem problem, IntPredicate held) {
    if (matrices.length > 0) {
      return this;
    }
    double[] stiffer = new double[diagonal.length];
    Arrays.setAll(stiffer, j -> held.test(j) ? Double.POSITIVE_INFINITY : diagonal[j]);
    return new Preconditioner(problem, stiffness, mean, stiffer, matrices);
  }

  /** Replaces r by P^-1 r; for softmax, both are centred across the classes. */
  void solve(double[] r) {
    if (centred) {
      ClassShift.centre(r, k);
    }
    solveByMargin(r);
    if (centred) {
      ClassShift.centre(r, k);
    }
  }

  /** The squared length of r under P^-1. */
  double squaredLength(double[] r) {
    double[] solved = r.clone();
    solve(solved);
    return Vectors.dot(r, solved, r.length);
  }

  private void solveByMargin(double[] r) {
    int size = mean.length;
    double[] along = intercept ? Arrays.copyOfRange(r, size, size + k) : products(meanPart, r);
    subtractMean(along, r);
    solveCovariance(r);
    if (intercept) {
      double[] products = products(mean, r);
      for (int c = 0; c < k; c++) {
        r[size + c] = along[c] / stiffness[c] - products[c];
      }
    }
  }

  private void solveCovariance(double[] r) {
    if (factors.length == 0) {
      Pieces.forEach(diagonal.length, (from, length) -> divide(r, from, from + length));
    }
    for (int c = 0; c < factors.length; c++) {
      double[] part = margin(r, c);
      factors[c].solve(part);
      for (int j = 0; j < features; j++) {
        r[j * k + c] = part[j];
      }
    }
  }

  private void divide(double[] r, int from, int to) {
    for (int j = from; j < to; j++) {
      r[j] /= diagonal[j];
    }
  }

  /**
   * Makes a gradient that of the weights when the intercepts follow them: what is left of it once f
   * is minimised over the intercepts, to first order.
   */
  void eliminateIntercepts(double[] gradient) {
    if (intercept) {
      subtractMean(Arrays.copyOfRange(gradient, mean.length, gradient.length), gradient);
    }
  }

  /** About how far f would fall if it were minimised over the intercepts alone. */
  double interceptGain(double[] gradient) {
    double gain = 0;
    for (int c = 0; intercept && c < k; c++) {
      gain += 0.5 * Math.pow(gradient[mean.length + c], 2) / stiffness[c];
    }
    return gain;
  }

  /** Sets the intercepts of a move that answers a gradient, given the move of the weights. */
  void followWithIntercepts(double[] gradient, double stepSize, double[] move) {
    double[] products = products(mean, move);
    for (int c = 0; intercept && c < k; c++) {
      move[mean.length + c] = -stepSize * gradient[mean.length + c] / stiffness[c] - products[c];
    }
  }

  /** Whether P, with the intercepts eliminated, is diagonal. */
  boolean isDiagonal() {
    return intercept && matrices.length == 0;
  }

  /** An entry of the diagonal of P, with the intercepts eliminated. */
  double diagonal(int j) {
    return intercept ? diagonal[j] : diagonal[j] + stiffness[j % k] * mean[j] * mean[j];
  }

  /** Sets out to the product of P, with the intercepts eliminated, and a move of the weights. */
  void multiply(double[] move, double[] out) {
    for (int j = 0; matrices.length == 0 && j < diagonal.length; j++) {
      out[j] = diagonal[j] * move[j];
    }
    for (int c = 0; c < matrices.length; c++) {
      double[] part = margin(move, c);
      for (int j = 0; j < features; j++) {
        out[j * k + c] = Vectors.dot(matrices[c][j], part);
      }
    }
    if (!intercept) {
      double[] along = products(mean, move);
      Arrays.setAll(along, c -> -stiffness[c] * along[c]);
      subtractMean(along, out);
    }
  }

  /** The cost of {@link #multiply} and a few sweeps over the weights, in multiplications. */
  long cost() {
    return (long) mean.length * (32 + (matrices.length == 0 ? 0 : features));
  }

  private double[] margin(double[] values, int c) {
    double[] part = new double[features];
    Arrays.setAll(part, j -> values[j * k + c]);
    return part;
  }

  /** For each margin, the product of its weights in a and in b. */
  private double[] products(double[] a, double[] b) {
    if (k == 1) {
      return new double[] {Vectors.dot(a, b, features)};
    }
    double[] products = new double[k];
    for (int at = 0; at < mean.length; at += k) {
      for (int c = 0; c < k; c++) {
        products[c] += a[at + c] * b[at + c];
      }
    }
    return products;
  }

  private void subtractMean(double[] times, double[] from) {
    if (k == 1) {
      Pieces.forEach(features, (at, length) -> Vectors.axpy(-times[0], mean, at, from, at, length));
      return;
    }
    for (int at = 0; at < mean.length; at += k) {
      for (int c = 0; c < k; c++) {
        from[at + c] -= times[c] * mean[at + c];
      }
    }
  }

  void save(DataOutput out) throws IOException {
    State.write(out, stiffness);
    State.write(out, mean);
    State.write(out, diagonal);
    out.writeInt(matrices.length);
    for (double[][] matrix : matrices) {
      for (double[] row : matrix) {
        State.write(out, row);
      }
    }
  }

  static Preconditioner restore(Problem problem, DataInput in) throws IOException {
    double[] stiffness = State.read(in);
    double[] mean = State.read(in);
    double[] diagonal = State.read(in);
    double[][][] matrices = new double[in.readInt()][problem.architecture().features()][];
    for (double[][] matrix : matrices) {
      for (int j = 0; j < matrix.length; j++) {
        matrix[j] = State.read(in);
      }
    }
    return new Preconditioner(problem, stiffness, mean, diagonal, matrices);
  }
}
