package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** An iterate that takes steps along the gradient in its lane, with its running average. */
abstract sealed class Position permits LazyPosition, DensePosition {
  final Lane lane;

  /** Of the last step, with u the batch's loss gradient and r the penalty's: |u|^2. */
  double lossSquared;

  /** The product of u and r. */
  double crossProduct;

  /** |r|^2. */
  double penaltySquared;

  /** The sum of the weights of the iterates averaged so far. */
  double averagedWeight;

  Position(int stream, double[] start) {
    lane = new Lane(stream, start);
  }

  /** The cheapest kind that is exact for the problem. It takes over the array. */
  static Position of(Problem problem, int stream, double[] start) {
    return problem.penalty().isConvex() && problem.penalty().units() == null && !problem.hasProx()
        ? new LazyPosition(problem, stream, start)
        : new DensePosition(problem, stream, start);
  }

  /** A copy of x. */
  abstract double[] point();

  /** Adds x to the average. */
  abstract void average(double weight);

  /** The average, once something is in it. */
  abstract double[] mean();

  /** The product of another batch's loss gradient with u + r. It leaves that gradient zero. */
  abstract double productWith(Lane other);

  /** x becomes P(x - stepSize (u + r)). */
  abstract void step(double stepSize);

  abstract void save(DataOutput out) throws IOException;

  abstract void restore(DataInput in) throws IOException;
}
