package dev.stillpoint.optim.batch;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Stopping;

/**
 * The limits of a {@link BatchSolver}. With neither steps nor epochs it has no budget, and ends by
 * its stopping rule or when it can get no further. A batch size or a budget of 0 is left out.
 *
 * @param batchSize rows per step, in place of the size that follows from the data
 * @param epochs the most rows that the batches draw, over n
 * @param mostEpochs after which a run without a budget gives up
 * @param check what a gap that seems met must pass
 */
public record BatchSettings(
    Choice choice,
    long seed,
    long batchSize,
    long steps,
    double epochs,
    int mostEpochs,
    Stopping stopping,
    Check check) {
  /** The usual {@link #mostEpochs}. */
  public static final int MOST_EPOCHS = 2000;

  public BatchSettings(
      Choice choice,
      long seed,
      long batchSize,
      long steps,
      double epochs,
      int mostEpochs,
      Stopping stopping) {
    this(choice, seed, batchSize, steps, epochs, mostEpochs, stopping, Check.PROOF_OR_AUDIT);
  }

  public BatchSettings with(Check other) {
    return new BatchSettings(choice, seed, batchSize, steps, epochs, mostEpochs, stopping, other);
  }

  /** What a gap that seems met must pass. */
  public enum Check {
    /** A proof, and where there can be none a {@link GapAudit}. */
    PROOF_OR_AUDIT,
    /** The audit is left to the caller. */
    PROOF,
    /** For a fit on the way to another: that the proof is expected to succeed. */
    NONE
  }

  /** Which method may take the steps. */
  public enum Choice {
    /** Whichever suits the data and the course of the run. */
    AUTO,
    SVRG,
    LBFGS
  }

  /** The gap in force where the user sets no other limit. */
  public static double defaultGap(Loss loss) {
    return loss.isSmooth() ? 1e-6 : 1e-3;
  }

  boolean hasBudget() {
    return steps > 0 || epochs > 0;
  }

  /**
   * From 0 to 1. The gap falls about geometrically, so its logarithm tells how far a run has come.
   */
  double progress(Measurement now, long stepsLeft) {
    double byTarget =
        stopping.gap() > 0
            ? Math.log(now.gap()) / Math.log(stopping.gap())
            : Math.log(now.gradientNorm()) / Math.log(stopping.tolerance());
    double byBudget = hasBudget() ? now.step() / (now.step() + (double) stepsLeft) : 0;
    return Math.min(1, byTarget > byBudget ? byTarget : byBudget);
  }
}
