package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/** Updates every parameter in every step: for any model, penalty and constraint. */
final class DensePosition extends Position {
  private final Problem problem;
  private final Prox prox;
  private final double[] penaltyGradient;
  private double[] sum = new double[0];

  DensePosition(Problem problem, int stream, double[] start) {
    super(stream, start);
    this.problem = problem;
    prox = problem.prox();
    penaltyGradient = new double[start.length];
  }

  @Override
  double[] point() {
    return lane.point.clone();
  }

  @Override
  void average(double weight) {
    if (sum.length == 0) {
      sum = new double[lane.point.length];
    }
    Vectors.axpy(weight, lane.point, sum);
    averagedWeight += weight;
  }

  @Override
  double[] mean() {
    // A mean of feasible points can be outside by rounding.
    return problem.feasible(Arrays.stream(sum).map(value -> value / averagedWeight).toArray());
  }

  @Override
  double productWith(Lane other) {
    findPenaltyGradient();
    double product =
        Vectors.dot(other.gradient, lane.gradient) + Vectors.dot(other.gradient, penaltyGradient);
    Arrays.fill(other.gradient, 0);
    return product;
  }

  @Override
  void step(double stepSize) {
    findPenaltyGradient();
    lossSquared = Vectors.dot(lane.gradient, lane.gradient);
    crossProduct = Vectors.dot(lane.gradient, penaltyGradient);
    penaltySquared = Vectors.dot(penaltyGradient, penaltyGradient);
    Vectors.axpy(1, penaltyGradient, lane.gradient);
    Vectors.axpy(-stepSize, lane.gradient, lane.point);
    Arrays.fill(lane.gradient, 0);
    prox.apply(lane.point, stepSize);
  }

  private void findPenaltyGradient() {
    Arrays.fill(penaltyGradient, 0);
    problem.penalty().addGradient(lane.point, prox.size(), penaltyGradient);
  }

  @Override
  void save(DataOutput out) throws IOException {
    State.write(out, lane.point);
    State.write(out, sum);
    out.writeDouble(averagedWeight);
  }

  @Override
  void restore(DataInput in) throws IOException {
    State.readInto(in, lane.point);
    sum = State.read(in);
    averagedWeight = in.readDouble();
  }
}
