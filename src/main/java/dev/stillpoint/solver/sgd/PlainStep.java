package dev.stillpoint.solver.sgd;

/** x becomes P(x - eta g): the step that KR23 analyses. */
public record PlainStep() implements StepRule {
  @Override
  public void step(Trajectory x, double stepSize) {
    x.step(stepSize);
  }
}
