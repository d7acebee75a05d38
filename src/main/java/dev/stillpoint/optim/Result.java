package dev.stillpoint.optim;

/**
 * The end of a run.
 *
 * @param parameters the returned model; meaningless if the run diverged
 * @param measurement the exact measurement at those parameters, with the run's totals of steps and
 *     passes; if the run diverged, the step and the step size at which that was seen
 * @param gapProven whether the measurement's gap is a bound and not an estimate
 */
@SuppressWarnings("ArrayRecordComponent")
public record Result(
    Outcome outcome, double[] parameters, Measurement measurement, boolean gapProven) {
  /** This point as the end of a run whose last measurement was the given one. */
  Result ending(Outcome how, Measurement last) {
    Measurement m = measurement;
    Measurement withTotals =
        new Measurement(
            last.step(),
            last.passes(),
            m.objective(),
            m.gradientNorm(),
            m.gap(),
            m.loss(),
            m.validationLoss(),
            last.stepSize(),
            last.batchEstimate(),
            m.secondMoment(),
            m.weightNorm());
    return new Result(how, parameters, withTotals, gapProven);
  }
}
