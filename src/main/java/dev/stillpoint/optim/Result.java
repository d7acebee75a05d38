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
    Outcome outcome, double[] parameters, Measurement measurement, boolean gapProven) {}
