package dev.stillpoint.ml;

import dev.stillpoint.solver.Outcome;
import dev.stillpoint.solver.Result;
import dev.stillpoint.training.Measurements;
import dev.stillpoint.training.Trace;

/** How a fit went. As in MLlib, it is not saved with the model. */
public interface TrainingSummary {
  /** The end of the run: its outcome, and the exact objective, gradient norm and gap. */
  Result result();

  /** A row for each exact measurement, with the columns of {@code trace.csv}. */
  Trace trace();

  default boolean converged() {
    return result().outcome() == Outcome.CONVERGED;
  }

  /** The objective at each measurement, from the starting point on. */
  default double[] objectiveHistory() {
    return trace().column(Measurements.OBJECTIVE);
  }

  /** The measurements after the start. An epoch whose steps take all rows has several. */
  default int totalIterations() {
    return trace().size() - 1;
  }
}
