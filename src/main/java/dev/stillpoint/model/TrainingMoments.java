package dev.stillpoint.model;

import java.io.Serializable;

/**
 * What a linear model keeps of its training rows: enough to explain a score, and to be the prior of
 * a later model.
 *
 * @param means of each feature
 * @param curvatures in each weight, of the losses summed over the rows, with the intercept
 *     following; plus that of the prior and of L2
 * @param ridge the curvature in the weight of a feature that no row had
 */
@SuppressWarnings("ArrayRecordComponent")
public record TrainingMoments(double[] means, double[] curvatures, double ridge)
    implements Serializable {}
