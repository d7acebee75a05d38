package dev.stillpoint.cli;

/** The statuses with which the process ends. */
final class ExitStatus {
  static final int DONE = 0;

  /** The cluster or the file system failed. */
  static final int FAILED = 1;

  static final int BAD_INPUT = 2;

  /** No model was written. */
  static final int DIVERGED = 3;

  /** The model was written, but a tolerance or a gap in force was not met. */
  static final int NOT_CONVERGED = 4;

  /** Ctrl-C, by the shell's convention. */
  static final int INTERRUPTED = 130;

  private ExitStatus() {}
}
