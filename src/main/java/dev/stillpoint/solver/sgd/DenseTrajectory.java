package dev.stillpoint.solver.sgd;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.parallel.question.Lane;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.problem.Prox;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** Updates every parameter in every step: for any model, penalty and constraint. */
class DenseTrajectory extends Trajectory {
  private final Problem problem;
  final Prox prox;
  private final double[] penaltyGradient;
  double[] sum = new double[0];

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
    return mean(sum);
  }

  final double[] mean(double[] sums) {
    // A mean of feasible points can be outside by rounding.
    return problem.feasible(Arrays.stream(sums).map(value -> value / averagedWeight).toArray());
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
    Vectors.axpy(-stepSize, gradient(), lane.point);
    Arrays.fill(lane.gradient, 0);
    prox.apply(lane.point, stepSize);
  }

  @Override
  void stepApart(
      double stepSize, int[] listed, UnaryOperator<double[]> moved, IntToDoubleFunction metric) {
    double[] gradient = gradient();
    double[] values = moved.apply(entries(gradient, listed));
    Vectors.axpy(-stepSize, gradient, lane.point);
    for (int i = 0; i < listed.length; i++) {
      lane.point[listed[i]] = values[i];
    }
    Arrays.fill(gradient, 0);
    prox.apply(lane.point, stepSize, metric);
  }

  /** u + r, in the lane's own array. To be called once in a step. */
  final double[] gradient() {
    findPenaltyGradient();
    lossSquared = Vectors.dot(lane.gradient, lane.gradient);
    crossProduct = Vectors.dot(lane.gradient, penaltyGradient);
    penaltySquared = Vectors.dot(penaltyGradient, penaltyGradient);
    Vectors.axpy(1, penaltyGradient, lane.gradient);
    return lane.gradient;
  }

  static double[] entries(double[] values, int[] listed) {
    double[] entries = new double[listed.length];
    Arrays.setAll(entries, i -> values[listed[i]]);
    return entries;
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
