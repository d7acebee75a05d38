package dev.stillpoint.optim;

import dev.stillpoint.linalg.Pieces;
import dev.stillpoint.linalg.Vectors;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The last few moves, each with the change of the gradient along it: what the run has seen of the
 * Hessian, in the form that L-BFGS keeps.
 */
final class Secants {
  private static final long MOST_DOUBLES = 1 << 25;
  private static final int MOST_MOVES = 10;
  private static final int FEWEST_MOVES = 5;
  private static final int SWEEPS_A_MOVE = 4;
  private static final double LARGEST_ASYMMETRY = 0.1;

  private final long capacity;
  private final List<double[]> moves = new ArrayList<>();

  private final List<double[]> changes = new ArrayList<>();

  /** Each move's product with its change. */
  private final List<Double> curvatures = new ArrayList<>();

  private double[] lastPoint = new double[0];
  private double[] lastGradient = new double[0];

  /** Keeps fewer moves where going over them would cost more than a pass over the data. */
  Secants(Problem problem) {
    long entriesAFeature =
        problem.data().entries() / Math.max(1, problem.architecture().features());
    long useful = Math.max(FEWEST_MOVES, Math.min(MOST_MOVES, entriesAFeature / SWEEPS_A_MOVE));
    capacity = Math.max(1, Math.min(useful, MOST_DOUBLES / (2L * problem.architecture().size())));
  }

  void clear() {
    moves.clear();
    changes.clear();
    curvatures.clear();
    lastPoint = new double[0];
    lastGradient = new double[0];
  }

  /** Moves to a point with this gradient. Neither array may change afterwards. */
  void add(double[] point, double[] gradient) {
    if (lastPoint.length > 0) {
      addMove(point, gradient);
    }
    lastPoint = point;
    lastGradient = gradient;
  }

  private void addMove(double[] point, double[] gradient) {
    boolean full = moves.size() >= capacity;
    double[] move = full ? moves.remove(0) : new double[point.length];
    double[] change = full ? changes.remove(0) : new double[point.length];
    if (full) {
      curvatures.remove(0);
    }
    Pieces.Term differences =
        (from, length) -> {
          subtract(point, lastPoint, move, from, length);
          subtract(gradient, lastGradient, change, from, length);
          return Vectors.dot(move, from, change, from, length);
        };
    double curvature = Pieces.sum(point.length, differences);
    if (curvature > 0 && Double.isFinite(curvature)) {
      moves.add(move);
      changes.add(change);
      curvatures.add(curvature);
    }
  }

  private static void subtract(double[] a, double[] b, double[] out, int from, int length) {
    System.arraycopy(a, from, out, from, length);
    Vectors.axpy(-1, b, from, out, from, length);
  }

  /** The inverse Hessian times the latest gradient; off the moves, the preconditioner stands in. */
  double[] newtonStep(Preconditioner preconditioner) {
    int last = moves.size() - 1;
    double scale =
        last < 0 ? 1 : curvatures.get(last) / preconditioner.squaredLength(changes.get(last));
    return twoLoops(
        rest -> {
          preconditioner.solve(rest);
          Vectors.scale(scale, rest);
        });
  }

  /**
   * Where the latest point can get by the moves alone. Starting an epoch there makes the epochs
   * conjugate, as in conjugate gradients, and costs no pass.
   */
  double[] minimum() {
    dropOutdated();
    return Vectors.plus(lastPoint, -1, twoLoops(rest -> Arrays.fill(rest, 0)));
  }

  /** On one quadratic, a move's product with another's change is the same both ways. */
  private void dropOutdated() {
    int last = moves.size() - 1;
    for (int m = last - 1; m >= 0; m--) {
      double oneWay = Vectors.dot(moves.get(m), changes.get(last));
      double otherWay = Vectors.dot(changes.get(m), moves.get(last));
      double scale = Math.sqrt(curvatures.get(m)) * Math.sqrt(curvatures.get(last));
      if (Math.abs(oneWay - otherWay) > LARGEST_ASYMMETRY * scale) {
        curvatures.subList(0, m + 1).clear();
        moves.subList(0, m + 1).clear();
        changes.subList(0, m + 1).clear();
        return;
      }
    }
  }

  private double[] twoLoops(Consumer<double[]> elsewhere) {
    double[] step = lastGradient.clone();
    int count = moves.size();
    double[] along = new double[count];
    double product = count == 0 ? 0 : Vectors.dot(moves.get(count - 1), step, step.length);
    for (int m = count - 1; m >= 0; m--) {
      along[m] = product / curvatures.get(m);
      product = addAndMultiply(-along[m], changes.get(m), step, m > 0 ? moves.get(m - 1) : step);
    }
    elsewhere.accept(step);
    product = count == 0 ? 0 : Vectors.dot(changes.get(0), step, step.length);
    for (int m = 0; m < count; m++) {
      double factor = along[m] - product / curvatures.get(m);
      product =
          addAndMultiply(factor, moves.get(m), step, m + 1 < count ? changes.get(m + 1) : step);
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

  void save(DataOutput out) throws IOException {
    State.write(out, lastPoint);
    State.write(out, lastGradient);
    out.writeInt(moves.size());
    for (int m = 0; m < moves.size(); m++) {
      State.write(out, moves.get(m));
      State.write(out, changes.get(m));
      out.writeDouble(curvatures.get(m));
    }
  }

  void restore(DataInput in) throws IOException {
    lastPoint = State.read(in);
    lastGradient = State.read(in);
    for (int count = in.readInt(); count > 0; count--) {
      moves.add(State.read(in));
      changes.add(State.read(in));
      curvatures.add(in.readDouble());
    }
  }
}
