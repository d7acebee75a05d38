package dev.stillpoint.optim;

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
  private static final double LARGEST_ASYMMETRY = 0.1;

  /** Each move is scaled to a curvature of 1. */
  private final List<double[]> moves = new ArrayList<>();

  private final List<double[]> changes = new ArrayList<>();
  private double[] lastPoint = new double[0];
  private double[] lastGradient = new double[0];

  void clear() {
    moves.clear();
    changes.clear();
    lastPoint = new double[0];
    lastGradient = new double[0];
  }

  /** Adds a point with its gradient. Neither array may change afterwards. */
  void add(double[] point, double[] gradient) {
    if (lastPoint.length > 0) {
      boolean full =
          moves.size() >= Math.min(MOST_MOVES, Math.max(1, MOST_DOUBLES / (2L * point.length)));
      double[] move = full ? moves.remove(0) : new double[point.length];
      double[] change = full ? changes.remove(0) : new double[point.length];
      for (int j = 0; j < point.length; j++) {
        move[j] = point[j] - lastPoint[j];
        change[j] = gradient[j] - lastGradient[j];
      }
      double curvature = Vectors.dot(move, change);
      if (curvature > 0) {
        Vectors.scale(1 / Math.sqrt(curvature), move);
        Vectors.scale(1 / Math.sqrt(curvature), change);
        moves.add(move);
        changes.add(change);
      }
    }
    lastPoint = point;
    lastGradient = gradient;
  }

  /** The inverse Hessian times the latest gradient; off the moves, the preconditioner stands in. */
  double[] newtonStep(Preconditioner preconditioner) {
    double scale =
        changes.isEmpty() ? 1 : 1 / preconditioner.squaredLength(changes.get(changes.size() - 1));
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
    return Vectors.difference(lastPoint, twoLoops(rest -> Arrays.fill(rest, 0)));
  }

  /** On one quadratic, a move's product with another's change is the same both ways. */
  private void dropOutdated() {
    int last = moves.size() - 1;
    for (int m = last - 1; m >= 0; m--) {
      double oneWay = Vectors.dot(moves.get(m), changes.get(last));
      if (Math.abs(oneWay - Vectors.dot(changes.get(m), moves.get(last))) > LARGEST_ASYMMETRY) {
        moves.subList(0, m + 1).clear();
        changes.subList(0, m + 1).clear();
        return;
      }
    }
  }

  private double[] twoLoops(Consumer<double[]> elsewhere) {
    double[] step = lastGradient.clone();
    double[] along = new double[moves.size()];
    for (int m = moves.size() - 1; m >= 0; m--) {
      along[m] = Vectors.dot(moves.get(m), step);
      Vectors.axpy(-along[m], changes.get(m), step);
    }
    elsewhere.accept(step);
    for (int m = 0; m < moves.size(); m++) {
      Vectors.axpy(along[m] - Vectors.dot(changes.get(m), step), moves.get(m), step);
    }
    return step;
  }

  void save(DataOutput out) throws IOException {
    State.write(out, lastPoint);
    State.write(out, lastGradient);
    out.writeInt(moves.size());
    for (int m = 0; m < moves.size(); m++) {
      State.write(out, moves.get(m));
      State.write(out, changes.get(m));
    }
  }

  void restore(DataInput in) throws IOException {
    lastPoint = State.read(in);
    lastGradient = State.read(in);
    for (int count = in.readInt(); count > 0; count--) {
      moves.add(State.read(in));
      changes.add(State.read(in));
    }
  }
}
