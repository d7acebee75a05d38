package dev.stillpoint.solver.sgd;

import java.util.List;

/** How {@link Sgd} turns a batch gradient into a move. Each replica has its own. */
public interface StepRule {
  /** Moves the trajectory by the batch gradient in its lane. */
  void step(Trajectory x, double stepSize);

  /** Whether it reads the whole gradient. Its trajectory is then a {@link DenseTrajectory}. */
  default boolean needsEveryWeight() {
    return false;
  }

  /**
   * What it remembers from step to step. A checkpoint stores these arrays, and fills them again.
   */
  default List<double[]> memory() {
    return List.of();
  }
}
