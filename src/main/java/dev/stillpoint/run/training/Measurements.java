package dev.stillpoint.run.training;

import dev.stillpoint.optim.solver.Measurement;
import java.util.List;

/** A training run's measurements as rows of a {@link Trace}. */
public final class Measurements {
  public static final String PASSES = "passes";
  public static final String SECONDS = "seconds";
  public static final String OBJECTIVE = "objective";
  public static final String GRADIENT_NORM = "gradient_norm";
  public static final String GAP = "gap";
  public static final String LOSS = "loss";
  public static final String VALIDATION_LOSS = "validation_loss";
  public static final String STEP_SIZE = "step_size";
  public static final String BATCH_ESTIMATE = "squared_norm_estimate";
  public static final String SECOND_MOMENT = "batch_second_moment";
  public static final String WEIGHT_NORM = "weight_norm";

  public static final String LAMBDA_MAX = "lambda_max";
  public static final String LAMBDA_MIN = "lambda_min";
  public static final String DECREASE = "decrease";
  public static final String PROMISED_DECREASE = "promised_decrease";

  /** Those of every run. {@link Diagnostics} may add the others. */
  public static final List<String> COLUMNS =
      List.of(
          Trace.STEP,
          PASSES,
          SECONDS,
          OBJECTIVE,
          GRADIENT_NORM,
          GAP,
          LOSS,
          VALIDATION_LOSS,
          STEP_SIZE,
          BATCH_ESTIMATE,
          SECOND_MOMENT,
          WEIGHT_NORM);

  private Measurements() {}

  /** No gap below the precision of f itself is claimed. */
  public static double claimed(double gap) {
    return Math.max(1e-15, gap);
  }

  /** The values of {@link #COLUMNS}. */
  public static double[] row(Measurement m, double seconds) {
    return new double[] {
      (double) m.step(),
      m.passes(),
      seconds,
      m.objective(),
      m.gradientNorm(),
      m.gap(),
      m.loss(),
      m.validationLoss(),
      m.stepSize(),
      m.batchEstimate(),
      m.secondMoment(),
      m.weightNorm()
    };
  }
}
