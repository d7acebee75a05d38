package dev.stillpoint.mllib;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.sampling.Hash;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.apache.spark.mllib.linalg.DenseVector;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.optimization.L1Updater;
import org.apache.spark.mllib.optimization.SimpleUpdater;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.apache.spark.mllib.optimization.Updater;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** One replica on the driver: its weights, its updater, and what it has recorded. */
final class Iterate {
  private final Updater updater;
  private final double regParam;
  private final long stream;
  private final DoubleStream.Builder losses = DoubleStream.builder();
  private final List<Descent.Entry> log = new ArrayList<>();
  private Vector weights;
  private double penalty;
  private boolean hasMoved;

  /** The stream is the key from which all its batches are drawn. */
  Iterate(Updater updater, double regParam, Vector start, long stream) {
    this.updater = updater;
    this.regParam = regParam;
    this.stream = stream;
    weights = new DenseVector(start.toArray().clone());
    // An updater tells its penalty only with a step, so it takes one of size 0.
    Vector zeros = new DenseVector(new double[start.size()]);
    penalty = (Double) updater.compute(weights, zeros, 0, 1, regParam)._2();
  }

  ResidentGradient.Query query(long iteration) {
    return new ResidentGradient.Query(weights, Hash.at(stream, iteration));
  }

  void record(ResidentGradient.Mean batch) {
    losses.add(batch.loss() + penalty);
  }

  /** Returns whether the weights have settled by MLlib's rule, which passes over the first step. */
  boolean step(ResidentGradient.Mean batch, double stepSize, int iteration, double tolerance) {
    Vector before = weights;
    boolean tested = hasMoved && tolerance > 0;
    Tuple2<Vector, Object> update =
        updater.compute(before, new DenseVector(batch.gradient()), stepSize, iteration, regParam);
    weights = update._1();
    penalty = (Double) update._2();
    hasMoved = true;
    if (!tested) {
      return false;
    }
    double[] now = weights.toArray();
    double[] move = now.clone();
    Vectors.axpy(-1, before.toArray(), move);
    return Vectors.norm(move) < tolerance * Math.max(Vectors.norm(now), 1);
  }

  /**
   * Logs f and |grad f|, from the means over all rows. The penalty's gradient must be known: an
   * updater's move shows it only if the updater is a plain step, and not under momentum or scaling.
   */
  void measure(int step, ResidentGradient.Mean all, @Nullable UnaryOperator<Vector> declared) {
    double[] g = all.gradient();
    double[] w = weights.toArray();
    // A subclass may have any penalty.
    Class<?> kind = updater.getClass();
    if (declared != null) {
      double[] slope = declared.apply(weights.copy()).toArray();
      if (slope.length != w.length) {
        throw new IllegalArgumentException(
            "The penalty's gradient has "
                + slope.length
                + " entries, but there are "
                + w.length
                + " weights.");
      }
      Vectors.axpy(1, slope, g);
    } else if (kind == SquaredL2Updater.class) {
      Vectors.axpy(regParam, w, g);
    } else if (kind == L1Updater.class) {
      // The shortest subgradient, which is 0 exactly at a stationary point.
      for (int j = 0; j < g.length; j++) {
        g[j] =
            w[j] == 0
                ? Math.max(0, Math.abs(g[j]) - regParam)
                : g[j] + Math.signum(w[j]) * regParam;
      }
    } else if (kind != SimpleUpdater.class && (regParam != 0 || Math.abs(penalty) > 0)) {
      throw new IllegalArgumentException(
          "The gradient of the penalty in "
              + kind.getName()
              + " is not known. Give it to setPenaltyGradient.");
    }
    log.add(new Descent.Entry(step, all.loss() + penalty, Vectors.norm(g)));
  }

  Descent result() {
    return new Descent(weights, losses.build().toArray(), List.copyOf(log));
  }
}
