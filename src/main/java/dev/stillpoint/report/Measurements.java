package dev.stillpoint.report;

import dev.stillpoint.optim.Measurement;
import java.util.List;
import java.util.stream.IntStream;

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

  /** Reads the measurements back. */
  public static List<Measurement> of(Trace trace) {
    return IntStream.range(0, trace.size())
        .mapToObj(
            row ->
                new Measurement(
                    (long) trace.get(row, Trace.STEP),
                    trace.get(row, PASSES),
                    trace.get(row, OBJECTIVE),
                    trace.get(row, GRADIENT_NORM),
                    trace.get(row, GAP),
                    trace.get(row, LOSS),
                    trace.get(row, VALIDATION_LOSS),
                    trace.get(row, STEP_SIZE),
                    trace.get(row, BATCH_ESTIMATE),
                    trace.get(row, SECOND_MOMENT),
                    trace.get(row, WEIGHT_NORM)))
        .toList();
  }
}
