package dev.stillpoint;

/**
 * A step rule of your own: how sgd turns a batch's gradient into a move. It runs on the driver.
 *
 * <p>The class is public, and has a public constructor that takes nothing or only doubles. Replicas
 * share an instance, so all that changes from step to step belongs in the memory.
 */
public interface UpdateRule {
  /**
   * Moves x in place.
   *
   * @param x the weights, and then the intercepts or biases
   * @param gradient of the batch's mean loss plus the smooth penalty; it may be overwritten
   * @param stepSize what the schedule gives for this step
   * @param step the number of steps before this one
   * @param memory {@link #memory} arrays as long as x, which start at 0. Each replica has its own,
   *     and checkpoints keep them
   */
  void step(double[] x, double[] gradient, double stepSize, long step, double[][] memory);

  /** How many arrays the rule remembers. */
  default int memory() {
    return 0;
  }
}
