package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Pieces;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The last few moves, each with the change of the gradient along it: what the run has seen of the
 * Hessian, in the form that L-BFGS keeps.
 */
public final class SecantPairs {
  /** A quarter of a gigabyte. */
  private static final long MOST_DOUBLES = 1 << 25;

  /** More pairs than this save hardly a pass. */
  private static final int MOST_PAIRS = 30;

  /** With fewer, L-BFGS needs more passes than the sweeps would cost. */
  private static final int FEWEST_PAIRS = 5;

  /** The two loops each read both of its vectors. */
  private static final int SWEEPS_A_PAIR = 4;

  /** Pairs that disagree by more than this share are from different quadratics. */
  private static final double LARGEST_ASYMMETRY = 0.1;

  private final long capacity;
  private final List<Pair> pairs = new ArrayList<>();

  /** The latest so many pairs are in no {@link #state}, so their arrays may be used again. */
  private int unsaved;

  private double[] lastPoint = new double[0];
  private double[] lastGradient = new double[0];

  /** s, y and their product. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Pair(double[] move, double[] change, double curvature) {}

  /** The latest point with its gradient, and the pairs from the oldest on. */
  @SuppressWarnings("ArrayRecordComponent")
  public record State(double[] point, double[] gradient, List<Pair> pairs) {}

  /** Keeps fewer pairs where going over them would cost more than a pass over the data. */
  SecantPairs(Problem problem) {
    long entriesAFeature =
        problem.data().entries() / Math.max(1, problem.architecture().features());
    long useful = Math.max(FEWEST_PAIRS, Math.min(MOST_PAIRS, entriesAFeature / SWEEPS_A_PAIR));
    capacity = Math.max(1, Math.min(useful, MOST_DOUBLES / (2L * problem.architecture().size())));
  }

  void clear() {
    restore(new State(new double[0], new double[0], List.of()));
  }

  /** Keeps only the latest point. */
  void forgetPairs() {
    pairs.clear();
    unsaved = 0;
  }

  /** From the oldest on. */
  List<Pair> pairs() {
    return pairs;
  }

  /** Moves to a point with this gradient. Neither array may change afterwards. */
  void add(double[] point, double[] gradient) {
    learn(point, gradient);
    lastPoint = point;
    lastGradient = gradient;
  }

  /** Keeps the pair that leads to a point, without moving there. */
  void learn(double[] point, double[] gradient) {
    if (lastPoint.length > 0) {
      Pair oldest = pairs.size() >= capacity ? pairs.remove(0) : null;
      Pair spare =
          oldest != null && pairs.size() < unsaved
              ? oldest
              : new Pair(new double[point.length], new double[point.length], 0);
      double curvature =
          Pieces.sum(
              point.length,
              (from, length) -> {
                subtract(point, lastPoint, spare.move, from, length);
                subtract(gradient, lastGradient, spare.change, from, length);
                return Vectors.dot(spare.move, from, spare.change, from, length);
              });
      if (curvature > 0 && Double.isFinite(curvature)) {
        pairs.add(new Pair(spare.move, spare.change, curvature));
        unsaved++;
      }
    }
  }

  private static void subtract(double[] a, double[] b, double[] out, int from, int length) {
    System.arraycopy(a, from, out, from, length);
    Vectors.axpy(-1, b, from, out, from, length);
  }

  /** The inverse Hessian times a gradient; off the moves, the preconditioner stands in. */
  double[] newtonStep(Preconditioner preconditioner, double[] gradient) {
    Pair last = pairs.isEmpty() ? null : pairs.get(pairs.size() - 1);
    double scale = last == null ? 1 : last.curvature / preconditioner.squaredLength(last.change);
    return twoLoops(gradient, rest -> preconditioner.solve(rest, scale));
  }

  /**
   * Where the latest point can get by the moves alone. Starting an epoch there makes the epochs
   * conjugate, as in conjugate gradients, and costs no pass.
   */
  double[] minimum() {
    dropOutdated();
    return Vectors.plus(lastPoint, -1, twoLoops(lastGradient, rest -> Arrays.fill(rest, 0)));
  }

  /** On one quadratic, a move's product with another's change is the same both ways. */
  private void dropOutdated() {
    for (int m = pairs.size() - 2; m >= 0; m--) {
      Pair pair = pairs.get(m);
      Pair last = pairs.get(pairs.size() - 1);
      double asymmetry = Vectors.dot(pair.move, last.change) - Vectors.dot(pair.change, last.move);
      if (Math.abs(asymmetry)
          > LARGEST_ASYMMETRY * (Math.sqrt(pair.curvature) * Math.sqrt(last.curvature))) {
        pairs.subList(0, m + 1).clear();
        return;
      }
    }
  }

  private double[] twoLoops(double[] gradient, Consumer<double[]> elsewhere) {
    double[] step = gradient.clone();
    int count = pairs.size();
    double[] along = new double[count];
    double product = count == 0 ? 0 : Vectors.dot(pairs.get(count - 1).move, step, step.length);
    for (int m = count - 1; m >= 0; m--) {
      along[m] = product / pairs.get(m).curvature;
      product =
          addAndMultiply(
              -along[m], pairs.get(m).change, step, m > 0 ? pairs.get(m - 1).move : step);
    }
    elsewhere.accept(step);
    product = count == 0 ? 0 : Vectors.dot(pairs.get(0).change, step, step.length);
    for (int m = 0; m < count; m++) {
      double factor = along[m] - product / pairs.get(m).curvature;
      product =
          addAndMultiply(
              factor, pairs.get(m).move, step, m + 1 < count ? pairs.get(m + 1).change : step);
    }
    return step;
  }

  /** Adds factor times a to sum, and returns the new sum's product with b, in one sweep. */
  private static double addAndMultiply(double factor, double[] a, double[] sum, double[] b) {
    return Pieces.sum(
        sum.length,
        (from, length) -> {
          Vectors.axpy(factor, a, from, sum, from, length);
          return Vectors.dot(sum, from, b, from, length);
        });
  }

  State state() {
    unsaved = 0;
    return new State(lastPoint, lastGradient, List.copyOf(pairs));
  }

  void restore(State state) {
    unsaved = 0;
    lastPoint = state.point;
    lastGradient = state.gradient;
    pairs.clear();
    pairs.addAll(state.pairs);
  }
}
