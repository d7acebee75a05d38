package dev.stillpoint.optim;

import dev.stillpoint.objective.Loss;

/**
 * The limits of an {@link Svrg} run. With neither steps nor epochs it has no budget, and ends by
 * its stopping rule or when it can get no further. A value of 0 leaves a setting out.
 *
 * @param batchSize rows per step, in place of the size that follows from the data
 * @param epochs the most rows that the batches draw, over n
 */
public record SvrgSettings(
    long seed, long batchSize, long steps, double epochs, Stopping stopping) {
  /** The gap in force where the user sets no other limit. */
  public static double defaultGap(Loss loss) {
    return loss.isSmooth() ? 1e-6 : 1e-3;
  }

  boolean hasBudget() {
    return steps > 0 || epochs > 0;
  }
}
