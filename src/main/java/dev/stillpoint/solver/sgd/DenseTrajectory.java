package dev.stillpoint.solver.sgd;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.parallel.question.Lane;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.problem.Prox;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** Updates every parameter in every step: for any model, penalty and constraint. */
public final class DenseTrajectory extends Trajectory {
  private final Problem problem;
  private final Prox prox;
  private final double[] penaltyGradient;
  private double[] sum = new double[0];

  DenseTrajectory(Problem problem, int stream, double[] start) {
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
  double get(int j) {
    return lane.point[j];
  }

  @Override
  void step(double stepSize) {
    move(-stepSize, gradient());
  }

  @Override
  void stepApart(
      double stepSize, int[] listed, UnaryOperator<double[]> moved, IntToDoubleFunction metric) {
    double[] gradient = gradient();
    double[] values = moved.apply(Arrays.stream(listed).mapToDouble(j -> gradient[j]).toArray());
    Vectors.axpy(-stepSize, gradient, lane.point);
    for (int i = 0; i < listed.length; i++) {
      lane.point[listed[i]] = values[i];
    }
    Arrays.fill(gradient, 0);
    prox.apply(lane.point, stepSize, metric);
  }

  /** u + r, in the lane's own array. To be called once in a step, before {@link #move}. */
  public double[] gradient() {
    findPenaltyGradient();
    lossSquared = Vectors.dot(lane.gradient, lane.gradient);
    crossProduct = Vectors.dot(lane.gradient, penaltyGradient);
    penaltySquared = Vectors.dot(penaltyGradient, penaltyGradient);
    Vectors.axpy(1, penaltyGradient, lane.gradient);
    return lane.gradient;
  }

  /** x becomes P(x + factor direction), which ends the step. */
  public void move(double factor, double[] direction) {
    Vectors.axpy(factor, direction, lane.point);
    Arrays.fill(lane.gradient, 0);
    prox.apply(lane.point, Math.abs(factor));
  }

  private void findPenaltyGradient() {
    Arrays.fill(penaltyGradient, 0);
    problem.penalty().addGradient(lane.point, prox.size(), penaltyGradient);
  }

  @Override
  State state() {
    return new State(lane.point, sum, 1, 0, 0, averagedWeight);
  }

  @Override
  void restore(State state) {
    System.arraycopy(state.point(), 0, lane.point, 0, lane.point.length);
    sum = state.sum();
    averagedWeight = state.averagedWeight();
  }
}
