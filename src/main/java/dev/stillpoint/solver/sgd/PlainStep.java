package dev.stillpoint.solver.sgd;

import dev.stillpoint.problem.Problem;
import dev.stillpoint.sampling.Sampler;

/** x becomes P(x - eta g): the step that KR23 analyses. */
public record PlainStep() implements StepRule {
  @Override
  public Trajectory start(Problem problem, int stream, double[] start) {
    return LazyTrajectory.suits(problem)
        ? new LazyTrajectory(problem, stream, start)
        : new DenseTrajectory(problem, stream, start);
  }

  @Override
  public double stepSize(double plain, double reach, Sampler sampler) {
    return plain;
  }
}
