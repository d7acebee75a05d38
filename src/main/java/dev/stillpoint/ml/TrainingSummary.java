package dev.stillpoint.ml;

import dev.stillpoint.solver.Outcome;
import dev.stillpoint.solver.Result;
import dev.stillpoint.stage.Attribute;
import dev.stillpoint.stage.Attributes;
import dev.stillpoint.stage.FitRecord;
import dev.stillpoint.training.Trace;
import org.apache.spark.ml.util.Summary;

/** How a fit went. As in MLlib, it is not saved with the model. */
public interface TrainingSummary extends Attributes, Summary {
  FitRecord record();

  /** The end of the run: its outcome, and the exact objective, gradient norm and gap. */
  default Result result() {
    return record().result();
  }

  /** A row for each exact measurement, with the columns of {@code trace.csv}. */
  default Trace trace() {
    return record().trace();
  }

  /** The text of {@code summary.json}, {@code trace.csv} or {@code report.html}. */
  @Attribute
  default String file(String name) {
    return record().file(name);
  }

  default boolean converged() {
    return result().outcome() == Outcome.CONVERGED;
  }

  /** The objective at each measurement, from the starting point on. */
  @Attribute
  default double[] objectiveHistory() {
    return record().objectives();
  }

  /** The measurements after the start. An epoch whose steps take all rows has several. */
  @Attribute
  default int totalIterations() {
    return trace().size() - 1;
  }

  @Override
  default String uid() {
    return getClass().getSimpleName();
  }
}
