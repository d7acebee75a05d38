package dev.stillpoint.mllib;

import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.mllib.ResidentGradient.Mean;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationException;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.optimization.Gradient;
import org.apache.spark.mllib.optimization.Optimizer;
import org.apache.spark.mllib.optimization.Updater;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/**
 * Stands in for {@link org.apache.spark.mllib.optimization.GradientDescent}, with its methods and
 * defaults. A step is one round trip to resident tasks, and reads only the rows of its batch.
 *
 * <p>Rows are pairs of a label and a vector. The label's type L is left open, since Scala's {@code
 * Double} is {@code Object} to Java, and no one Java type would accept an RDD from both.
 */
public final class GradientDescent implements Optimizer {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(GradientDescent.class);
  private static final double DEFAULT_TOLERANCE = 0.001;
  private static final int NEVER = 0;

  /** The gradient, at given weights, of the penalty that an updater reports. */
  @FunctionalInterface
  public interface PenaltyGradient extends UnaryOperator<Vector>, Serializable {}

  private Gradient gradient;
  private Updater updater;
  private double stepSize = 1;
  private int numIterations = 100;
  private double regParam;
  private double miniBatchFraction = 1;
  private double convergenceTol = DEFAULT_TOLERANCE;
  private long seed = 42;
  private @Nullable PenaltyGradient penaltyGradient;

  public GradientDescent(Gradient gradient, Updater updater) {
    this.gradient = gradient;
    this.updater = updater;
  }

  /** The updater's step size; 1 by default. MLlib's updaters divide it by sqrt(iteration). */
  public GradientDescent setStepSize(double step) {
    require(step > 0, "stepSize must be positive", step);
    stepSize = step;
    return this;
  }

  /** The chance that a batch has a given row; 1 by default. */
  public GradientDescent setMiniBatchFraction(double fraction) {
    require(fraction > 0 && fraction <= 1, "miniBatchFraction must be in (0, 1]", fraction);
    miniBatchFraction = fraction;
    return this;
  }

  /** 100 by default. */
  public GradientDescent setNumIterations(int iters) {
    require(iters >= 0, "numIterations must not be negative", iters);
    numIterations = iters;
    return this;
  }

  /** The strength of the updater's penalty; 0 by default. */
  public GradientDescent setRegParam(double regParam) {
    require(regParam >= 0, "regParam must not be negative", regParam);
    this.regParam = regParam;
    return this;
  }

  /** A run ends at a step shorter than tolerance * max(|w|, 1); 0.001 by default. */
  public GradientDescent setConvergenceTol(double tolerance) {
    require(tolerance >= 0 && tolerance <= 1, "convergenceTol must be in [0, 1]", tolerance);
    convergenceTol = tolerance;
    return this;
  }

  public GradientDescent setGradient(Gradient gradient) {
    this.gradient = gradient;
    return this;
  }

  public GradientDescent setUpdater(Updater updater) {
    this.updater = updater;
    return this;
  }

  /** Chooses the batches; 42 by default. */
  public GradientDescent setSeed(long seed) {
    this.seed = seed;
    return this;
  }

  /** Needed to measure |grad f| under an updater that has a penalty and is not one of MLlib's. */
  public GradientDescent setPenaltyGradient(PenaltyGradient penaltyGradient) {
    this.penaltyGradient = penaltyGradient;
    return this;
  }

  @Override
  public Vector optimize(RDD<Tuple2<Object, Vector>> data, Vector initialWeights) {
    return optimizeWithLossReturned(data, initialWeights)._1();
  }

  /** The weights, and the {@link Descent#lossHistory}. */
  public <L> Tuple2<Vector, double[]> optimizeWithLossReturned(
      RDD<Tuple2<L, Vector>> data, Vector initialWeights) {
    Descent run = run(data, initialWeights, List.of(updater), convergenceTol, NEVER).get(0);
    return new Tuple2<>(run.weights(), run.lossHistory());
  }

  /** The same run, with a pass over all rows at its start, at its end, and at regular steps. */
  public <L> Descent optimizeWithLog(
      RDD<Tuple2<L, Vector>> data, Vector initialWeights, int measureEvery) {
    require(measureEvery > 0, "measureEvery must be positive", measureEvery);
    return run(data, initialWeights, List.of(updater), convergenceTol, measureEvery).get(0);
  }

  /**
   * Logs runs with independent batches, each with its own copy of the updater. All take every
   * iteration, whatever the tolerance, so that each step's estimate rests on all of them.
   */
  public <L> DescentStudy study(
      RDD<Tuple2<L, Vector>> data, Vector initialWeights, int replicas, int measureEvery) {
    require(replicas > 1, "replicas must be at least 2", replicas);
    require(measureEvery > 0, "measureEvery must be positive", measureEvery);
    checkSerializable(updater);
    List<Updater> copies =
        Stream.generate(() -> SerializationUtils.clone(updater)).limit(replicas).toList();
    return new DescentStudy(run(data, initialWeights, copies, 0, measureEvery));
  }

  /** With the default tolerance. */
  public static <L> Tuple2<Vector, double[]> runMiniBatchSGD(
      RDD<Tuple2<L, Vector>> data,
      Gradient gradient,
      Updater updater,
      double stepSize,
      int numIterations,
      double regParam,
      double miniBatchFraction,
      Vector initialWeights) {
    return runMiniBatchSGD(
        data,
        gradient,
        updater,
        stepSize,
        numIterations,
        regParam,
        miniBatchFraction,
        initialWeights,
        DEFAULT_TOLERANCE);
  }

  /** As in MLlib, this takes values that the setters refuse. */
  public static <L> Tuple2<Vector, double[]> runMiniBatchSGD(
      RDD<Tuple2<L, Vector>> data,
      Gradient gradient,
      Updater updater,
      double stepSize,
      int numIterations,
      double regParam,
      double miniBatchFraction,
      Vector initialWeights,
      double convergenceTol) {
    require(
        miniBatchFraction >= 0 && miniBatchFraction <= 1,
        "miniBatchFraction must be in [0, 1]",
        miniBatchFraction);
    GradientDescent descent = new GradientDescent(gradient, updater);
    descent.stepSize = stepSize;
    descent.numIterations = numIterations;
    descent.regParam = regParam;
    descent.miniBatchFraction = miniBatchFraction;
    descent.convergenceTol = convergenceTol;
    return descent.optimizeWithLossReturned(data, initialWeights);
  }

  /** Runs a replica for each updater. */
  private <L> List<Descent> run(
      RDD<Tuple2<L, Vector>> data,
      Vector start,
      List<Updater> updaters,
      double tolerance,
      int measureEvery) {
    checkSerializable(gradient);
    try (ResidentGradient tasks = ResidentGradient.open(data, gradient, LOG::warn)) {
      if (tasks.rows() == 0) {
        LOG.warn("The data has no rows, so the initial weights are returned.");
        return updaters.stream().map(each -> new Descent(start, new double[0], List.of())).toList();
      }
      List<Iterate> replicas = new ArrayList<>();
      for (Updater each : updaters) {
        replicas.add(
            new Iterate(each, regParam, start, Hash.at(Hash.at(seed, 0), replicas.size())));
      }
      descend(tasks, replicas, tolerance, measureEvery);
      return replicas.stream().map(Iterate::result).toList();
    }
  }

  /** As in MLlib, a run that takes all its steps draws one more batch, for the final loss. */
  private void descend(
      ResidentGradient tasks, List<Iterate> replicas, double tolerance, int measureEvery) {
    boolean settled = false;
    long emptyBatches = 0;
    for (long done = 0; done <= numIterations; done++) {
      boolean last = settled || done == numIterations;
      if (measureEvery != NEVER && (last || done % measureEvery == 0)) {
        List<Mean> exact = tasks.means(queries(replicas, done), 1);
        for (int r = 0; r < replicas.size(); r++) {
          replicas.get(r).measure((int) done, exact.get(r), penaltyGradient);
        }
      }
      if (settled) {
        break;
      }
      List<Mean> batches = tasks.means(queries(replicas, done), miniBatchFraction);
      for (int r = 0; r < replicas.size(); r++) {
        Mean batch = batches.get(r);
        if (batch.rows() == 0) {
          emptyBatches++;
          continue;
        }
        replicas.get(r).record(batch);
        settled = !last && replicas.get(r).step(batch, stepSize, (int) done + 1, tolerance);
      }
    }
    if (emptyBatches > 0) {
      LOG.warn("{} batches were empty, and gave no step. Raise miniBatchFraction.", emptyBatches);
    }
    if (settled && miniBatchFraction < 1) {
      LOG.warn(
          "One batch's step was within convergenceTol, which ended the run. That can happen by chance; a tolerance of 0 takes every step.");
    }
  }

  private static List<ResidentGradient.Query> queries(List<Iterate> replicas, long iteration) {
    return replicas.stream().map(replica -> replica.query(iteration)).toList();
  }

  private static void checkSerializable(Serializable part) {
    try {
      SerializationUtils.serialize(part);
    } catch (SerializationException e) {
      throw new IllegalArgumentException(
          part.getClass().getName()
              + " must be serializable: "
              + ExceptionUtils.getRootCauseMessage(e),
          e);
    }
  }

  private static void require(boolean holds, String rule, Number value) {
    if (!holds) {
      throw new IllegalArgumentException(rule + ", but is " + value + ".");
    }
  }
}
