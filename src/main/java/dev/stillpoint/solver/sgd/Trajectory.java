package dev.stillpoint.solver.sgd;

import dev.stillpoint.parallel.question.Lane;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** An iterate that takes steps along the gradient in its lane, with its running average. */
public abstract class Trajectory {
  final Lane lane;

  /** Of the last step, with u the batch's loss gradient and r the penalty's: |u|^2. */
  double lossSquared;

  /** The product of u and r. */
  double crossProduct;

  /** |r|^2. */
  double penaltySquared;

  /** The sum of the weights of the iterates averaged so far. */
  double averagedWeight;

  /**
   * See {@link LazyTrajectory} for the three numbers after the arrays, which are otherwise 1, 0 and
   * 0.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record State(
      double[] point,
      double[] sum,
      double scale,
      double scaleSum,
      double squaredNorm,
      double averagedWeight) {}

  Trajectory(int stream, double[] start) {
    lane = new Lane(stream, start);
  }

  /** A copy of x. */
  abstract double[] point();

  /** One entry of x. */
  abstract double get(int j);

  /** Adds x to the average. */
  abstract void average(double weight);

  /** The average, once something is in it. */
  abstract double[] mean();

  /** The product of another batch's loss gradient with u + r. It leaves that gradient zero. */
  abstract double productWith(Lane other);

  /** x becomes P(x - stepSize (u + r)). */
  abstract void step(double stepSize);

  /**
   * The same, but the listed parameters move to what a function makes of their entries of u + r.
   *
   * @param metric in which P is taken
   */
  abstract void stepApart(
      double stepSize, int[] listed, UnaryOperator<double[]> moved, IntToDoubleFunction metric);

  abstract State state();

  abstract void restore(State state);
}
