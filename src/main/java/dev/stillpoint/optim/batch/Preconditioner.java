package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Cholesky;
import dev.stillpoint.math.linalg.Pieces;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.ClassShift;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.question.HeavyRows;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stand-in for a linear model's Hessian that is cheap to solve with: for each margin, P = K + h m
 * m^T. Here h is the mean curvature weight, m the mean row under those weights, and K the
 * covariance about it plus the penalty. For an intercept, m is 1 and K is 0.
 *
 * <p>The rank-one term takes out the one huge eigenvalue of uncentred and one-hot data. K is a full
 * matrix over a block of common features, where real tables are badly conditioned, and a diagonal
 * for the rest. Text with a few very long rows is badly conditioned in those instead, and K is then
 * a diagonal plus those rows as they are.
 */
public final class Preconditioner {
  private final Problem problem;
  private final int k;
  private final boolean intercept;
  private final boolean centred;
  private final double[] curvatureWeight;
  private final double[] mean;
  private final double[] diagonal;

  /** The diagonal before any weight was {@link #stiffened}. */
  private final double[] built;

  private final int[] block;
  private final double[][][] grams;
  private final List<HeavyRows.Row> heavy;
  private final @Nullable Woodbury woodbury;

  /** By margin, the last factor. All that are {@link #stiffened} from one P share it. */
  private final @Nullable Factor[] latest;

  private final @Nullable Factor[] factors;

  /** Without an intercept, K^-1 m / (1 / h + m^T K^-1 m), for Sherman and Morrison's formula. */
  private double @Nullable [] meanPart;

  /**
   * P itself.
   *
   * @param diagonal of K; infinite for a weight that cannot move
   * @param block its features, the most frequent first; -1 for one that the problem does not have
   * @param grams by margin, a lower triangle over a constant and the block. K is what remains once
   *     the constant is eliminated. Unlike K, it keeps the zeros of sparse features.
   * @param heavy only without a block and a prox
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record State(
      double[] curvatureWeight,
      double[] mean,
      double[] diagonal,
      int[] block,
      double[][][] grams,
      List<HeavyRows.Row> heavy) {}

  /** Of a Gram matrix's rows for the constant and the weights that can move. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Factor(int[] rows, double[] added, Cholesky cholesky) {}

  Preconditioner(Problem problem, State state) {
    this(problem, state, state.diagonal, new Factor[state.grams.length]);
  }

  private Preconditioner(Problem problem, State state, double[] built, @Nullable Factor[] latest) {
    this.built = built;
    this.problem = problem;
    this.latest = latest;
    intercept = problem.architecture().intercept();
    centred =
        ClassShift.applies(problem) && !problem.hasProx() && problem.penalty().prior() == null;
    curvatureWeight = state.curvatureWeight;
    mean = state.mean;
    diagonal = state.diagonal;
    block = state.block;
    grams = state.grams;
    k = curvatureWeight.length;
    factors = new Factor[grams.length];
    heavy = state.heavy;
    woodbury = heavy.isEmpty() ? null : new Woodbury(heavy, diagonal, k);
  }

  /** P as it acts while some weights cannot move. */
  Preconditioner holding(IntPredicate held) {
    return stiffened(j -> held.test(j) ? Double.POSITIVE_INFINITY : 0);
  }

  /** P with more on the diagonal of each weight. */
  Preconditioner stiffened(IntToDoubleFunction added) {
    double[] stiffer = new double[diagonal.length];
    Pieces.forEach(
        stiffer.length,
        (from, length) -> {
          for (int j = from; j < from + length; j++) {
            stiffer[j] = diagonal[j] + added.applyAsDouble(j);
          }
        });
    return new Preconditioner(
        problem, new State(curvatureWeight, mean, stiffer, block, grams, heavy), built, latest);
  }

  boolean holds(int weight) {
    return diagonal[weight] == Double.POSITIVE_INFINITY;
  }

  /**
   * The block's largest variance inflation factor: a feature's variance over the part of it that
   * the rarer ones do not explain. A diagonal overrates some curvature by at least so much.
   */
  double inflation() {
    double largest = 1;
    for (int c = 0; c < grams.length; c++) {
      Factor factor = factor(c);
      for (int i = 1; i < factor.rows.length; i++) {
        largest = Math.max(largest, diagonal[weight(factor.rows[i], c)] / factor.cholesky.pivot(i));
      }
    }
    return largest;
  }

  /** The features of the block; see {@link State}. */
  int[] block() {
    return block;
  }

  /**
   * As {@link #solve(double[])}, times a scale. One intercept keeps its whole Newton step, since
   * its curvature is known, and a proof needs it far nearer its optimum than any weight.
   */
  void solve(double[] r, double scale) {
    double kept = k == 1 && intercept ? (1 - scale) * r[mean.length] / curvatureWeight[0] : 0;
    solve(r);
    Vectors.scale(scale, r);
    r[r.length - 1] += kept;
  }

  /** Replaces r by P^-1 r; for softmax, both are centred across the classes. */
  void solve(double[] r) {
    if (centred) {
      ClassShift.centre(r, k);
    }
    if (woodbury != null && !intercept) {
      solveWithHeavyRows(woodbury, r);
    } else {
      solveByMargin(r);
    }
    if (centred) {
      ClassShift.centre(r, k);
    }
  }

  /**
   * Sherman and Morrison's formula with the diagonal's denominator, which keeps P definite although
   * the rows join the margins.
   */
  private void solveWithHeavyRows(Woodbury rows, double[] r) {
    solveCovariance(r);
    rows.correct(r);
    double[] change = new double[r.length];
    subtract(products(mean, r), meanPart(), change);
    rows.correct(change);
    Vectors.axpy(1, change, r);
  }

  /** As {@link #solve(double[])}, with no centring across the classes. */
  void solveByMargin(double[] r) {
    int size = mean.length;
    double[] along = intercept ? Arrays.copyOfRange(r, size, size + k) : products(meanPart(), r);
    subtract(along, mean, r);
    solveCovariance(r);
    if (woodbury != null) {
      woodbury.correct(r);
    }
    if (intercept) {
      double[] products = products(mean, r);
      for (int c = 0; c < k; c++) {
        r[size + c] = along[c] / curvatureWeight[c] - products[c];
      }
    }
  }

  /** The diagonal of P^-1 over the weights, if there are no heavy rows. */
  double[] inverseDiagonal() {
    double[] inverse = new double[diagonal.length];
    Arrays.fill(inverse, 1);
    divide(inverse, 0, inverse.length);
    for (int c = 0; c < grams.length; c++) {
      Factor factor = factor(c);
      int margin = c;
      IntStream.range(1, factor.rows.length)
          .parallel()
          .forEach(i -> inverse[weight(factor.rows[i], margin)] = factor.cholesky.inverseEntry(i));
    }
    if (!intercept) {
      double[] solved = mean.clone();
      solveCovariance(solved);
      Arrays.setAll(inverse, j -> inverse[j] - solved[j] * meanPart()[j]);
    }
    return inverse;
  }

  /** The squared length of r under P^-1. */
  double squaredLength(double[] r) {
    double[] solved = r.clone();
    solve(solved);
    return Vectors.dot(r, solved, r.length);
  }

  private double[] meanPart() {
    if (meanPart == null) {
      double[] part = mean.clone();
      solveCovariance(part);
      double[] products = products(mean, part);
      Arrays.setAll(products, c -> 1 / curvatureWeight[c] + products[c]);
      for (int j = 0, c = 0; j < part.length; j++, c = c + 1 == k ? 0 : c + 1) {
        part[j] /= products[c];
      }
      meanPart = part;
    }
    return meanPart;
  }

  private void solveCovariance(double[] r) {
    double[][] parts = new double[grams.length][];
    for (int c = 0; c < parts.length; c++) {
      int[] rows = factor(c).rows;
      parts[c] = new double[rows.length];
      for (int i = 1; i < rows.length; i++) {
        parts[c][i] = r[weight(rows[i], c)];
      }
      factor(c).cholesky.solve(parts[c]);
    }
    Pieces.forEach(diagonal.length, (from, length) -> divide(r, from, from + length));
    for (int c = 0; c < parts.length; c++) {
      int[] rows = factor(c).rows;
      for (int i = 1; i < rows.length; i++) {
        r[weight(rows[i], c)] = parts[c][i];
      }
    }
  }

  private Factor factor(int c) {
    Factor factor = factors[c];
    if (factor == null) {
      int[] rows =
          IntStream.rangeClosed(0, block.length)
              .filter(i -> i == 0 || (block[i - 1] >= 0 && !holds(weight(i, c))))
              .toArray();
      factor = latest[c];
      double[] added =
          Arrays.stream(rows)
              .mapToDouble(i -> i == 0 ? 0 : diagonal[weight(i, c)] - built[weight(i, c)])
              .toArray();
      if (factor == null
          || !Arrays.equals(rows, factor.rows)
          || !Arrays.equals(added, factor.added)) {
        factor = new Factor(rows, added, new Cholesky(grams[c], rows, added));
      }
      factors[c] = factor;
      latest[c] = factor;
    }
    return factor;
  }

  /** The weight that a row of a margin's Gram matrix stands for; negative if there is none. */
  private int weight(int row, int c) {
    return block[row - 1] * k + c;
  }

  private void divide(double[] r, int from, int to) {
    for (int j = from; j < to; j++) {
      r[j] /= diagonal[j];
    }
  }

  /**
   * Makes a gradient that of the weights when the intercepts follow them: what is left of it once f
   * is minimised over the intercepts, to first order.
   *
   * @param slopes ends with f's derivatives in the intercepts
   */
  void eliminateIntercepts(double[] slopes, double[] gradient) {
    if (intercept) {
      subtract(Arrays.copyOfRange(slopes, mean.length, slopes.length), mean, gradient);
    }
  }

  /**
   * Turns a move of the intercepts into that of the margins at the mean row or, with a sign of -1,
   * back.
   */
  void centreIntercepts(int sign, double[] move) {
    if (intercept) {
      Vectors.axpy(sign, products(mean, move), 0, move, mean.length, k);
    }
  }

  /** An entry of the diagonal of P, with the intercepts measured at the mean row. */
  double diagonal(int j) {
    if (j >= mean.length) {
      return curvatureWeight[j - mean.length];
    }
    return intercept
        ? diagonal[j]
        : diagonal[j] + curvatureWeight[k == 1 ? 0 : j % k] * mean[j] * mean[j];
  }

  /** Whether that P is its diagonal. */
  boolean isDiagonal() {
    return intercept && block.length == 0;
  }

  /** Sets out to the product of that P with a move. No weight may be held. */
  void multiply(double[] move, double[] out) {
    for (int j = mean.length; j < out.length; j++) {
      out[j] = diagonal(j) * move[j];
    }
    for (int j = 0; j < diagonal.length; j++) {
      out[j] = diagonal[j] * move[j];
    }
    for (int c = 0; c < grams.length; c++) {
      multiplyBlock(c, move, out);
    }
    if (!intercept) {
      double[] along = products(mean, move);
      Arrays.setAll(along, c -> -curvatureWeight[c] * along[c]);
      subtract(along, mean, out);
    }
  }

  private void multiplyBlock(int c, double[] move, double[] out) {
    double[][] gram = grams[c];
    double[] part = new double[block.length + 1];
    for (int i = 1; i < part.length; i++) {
      part[i] = weight(i, c) < 0 ? 0 : move[weight(i, c)];
      part[0] -= gram[i][0] / gram[0][0] * part[i];
    }
    double[] product = new double[part.length];
    for (int i = 1; i < part.length; i++) {
      product[i] += Vectors.dot(gram[i], 0, part, 0, i + 1);
      Vectors.axpy(part[i], gram[i], 0, product, 0, part[i] == 0 ? 0 : i);
    }
    for (int i = 1; i < part.length; i++) {
      if (weight(i, c) >= 0) {
        out[weight(i, c)] = product[i];
      }
    }
  }

  /** For each margin, the product of its weights in a and in b. */
  private double[] products(double[] a, double[] b) {
    if (k == 1) {
      return new double[] {Vectors.dot(a, b, mean.length)};
    }
    double[] products = new double[k];
    for (int at = 0; at < mean.length; at += k) {
      for (int c = 0; c < k; c++) {
        products[c] += a[at + c] * b[at + c];
      }
    }
    return products;
  }

  /** Subtracts from each margin's weights a multiple of those in a. */
  private void subtract(double[] times, double[] a, double[] from) {
    if (k == 1) {
      Pieces.forEach(mean.length, (at, length) -> Vectors.axpy(-times[0], a, at, from, at, length));
      return;
    }
    Pieces.forEach(
        mean.length,
        (first, length) -> {
          for (int j = first, c = first % k; j < first + length; j++, c = c + 1 == k ? 0 : c + 1) {
            from[j] -= times[c] * a[j];
          }
        });
  }

  State state() {
    return new State(curvatureWeight, mean, diagonal, block, grams, heavy);
  }
}
