package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A run in progress. Between two calls of {@link #advance} it can be saved and restored. */
public interface Optimizer {
  /** Does a short piece of work: a step, or an epoch. Returns false once the run has ended. */
  boolean advance();

  long steps();

  /** How far the run has come, from 0 to 1; an estimate where there is no budget. */
  double progress();

  /** The result, once the run has ended; of the first replica, if there are several. */
  Result result();

  /** Writes the whole state. Saving does not change the course of the run. */
  void save(DataOutput out) throws IOException;

  /** Puts a new optimiser with the same settings and data into a saved state, bit for bit. */
  void restore(DataInput in) throws IOException;
}
