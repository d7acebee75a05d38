package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The last few moves between anchors, each with the change of the gradient along it. Together they
 * give f as a quadratic over the span of the moves. Starting an epoch from its minimum makes the
 * epochs conjugate, as in conjugate gradients, and costs no pass.
 */
final class Secants {
  private static final long MOST_DOUBLES = 1 << 25;
  private static final int MOST_MOVES = Integer.getInteger("moves", 5);

  /** Each move is scaled to a curvature of 1, and is conjugate to those before it. */
  private final List<double[]> moves = new ArrayList<>();

  private final List<double[]> changes = new ArrayList<>();
  private double[] lastPoint = new double[0];
  private double[] lastGradient = new double[0];

  /** The number of moves kept for a model of this size. */
  static int capacity(long size) {
    return (int) Math.max(1, Math.min(MOST_MOVES, MOST_DOUBLES / (2 * Math.max(1, size))));
  }

  void clear() {
    moves.clear();
    changes.clear();
    lastPoint = new double[0];
    lastGradient = new double[0];
  }

  /** Adds an anchor. Neither array may change afterwards. */
  void add(double[] point, double[] gradient) {
    if (lastPoint.length > 0 && MOST_MOVES > 0) {
      if (moves.size() == capacity(point.length)) {
        moves.remove(0);
        changes.remove(0);
      }
      addMove(Vectors.difference(point, lastPoint), Vectors.difference(gradient, lastGradient));
    }
    lastPoint = point;
    lastGradient = gradient;
  }

  private void addMove(double[] move, double[] change) {
    double whole = Vectors.dot(move, change);
    for (int m = moves.size() - 1; m >= 0; m--) {
      double overlap = Vectors.dot(moves.get(m), change);
      // A quadratic would give the same overlap both ways; if not, the older moves are out of date.
      if (Math.abs(overlap - Vectors.dot(changes.get(m), move))
          > Double.parseDouble(System.getProperty("asym", "0.1")) * Math.sqrt(whole)) {
        moves.subList(0, m + 1).clear();
        changes.subList(0, m + 1).clear();
        break;
      }
      Vectors.axpy(-overlap, moves.get(m), move);
      Vectors.axpy(-overlap, changes.get(m), change);
    }
    double curvature = Vectors.dot(move, change);
    if (curvature > 1e-6 * whole && whole > 0) {
      Vectors.scale(1 / Math.sqrt(curvature), move);
      Vectors.scale(1 / Math.sqrt(curvature), change);
      moves.add(move);
      changes.add(change);
    }
  }

  /** The minimum of the quadratic about the latest anchor. */
  double[] minimum() {
    double[] x = lastPoint.clone();
    for (double[] move : moves) {
      Vectors.axpy(-Vectors.dot(move, lastGradient), move, x);
    }
    return x;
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
