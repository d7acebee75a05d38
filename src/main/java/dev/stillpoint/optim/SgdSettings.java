package dev.stillpoint.optim;

import dev.stillpoint.sampling.Sampler;
import java.util.function.LongPredicate;

/**
 * All that fixes the course of an {@link Sgd} run; see {@link SgdDefaults}.
 *
 * @param steps the budget, T
 * @param measured whether a step between 0 and T, which always are, is measured exactly
 * @param kappa the mean of the batch estimates weights step t by kappa^-t; 1 weights all alike
 */
public record SgdSettings(
    Sampler sampler,
    StepSizes stepSizes,
    long steps,
    Iterate iterate,
    Stopping stopping,
    LongPredicate measured,
    double kappa) {}
