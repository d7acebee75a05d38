package dev.stillpoint.training;

import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.report.Trace;

/**
 * Work that a {@link Driver} can run and checkpoint: a fit or a study. The driver saves the
 * optimiser and the trace; the job saves whatever else its observers remember.
 */
public interface Job extends Stateful {
  /** The options, with every default that came from the data filled in. */
  Options options();

  Optimizer optimizer();

  Trace trace();
}
