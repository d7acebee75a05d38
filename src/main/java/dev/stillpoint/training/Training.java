package dev.stillpoint.training;

import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.options.Options;

/**
 * Work that can be stopped and resumed: a fit or a study. A checkpoint holds the optimiser, the
 * trace and whatever else this saves.
 */
public interface Training extends Stateful {
  /** The options, with every default that came from the data filled in. */
  Options<?> options();

  Optimizer optimizer();

  Trace trace();
}
