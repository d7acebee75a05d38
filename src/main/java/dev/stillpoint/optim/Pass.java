package dev.stillpoint.optim;

/**
 * The mean loss and its gradient over all rows.
 *
 * @param secondMoment the sum of |g_i|^2 / (n^2 q_i) over the rows' gradients g_i, where q_i is the
 *     sampler's probability of drawing row i
 */
@SuppressWarnings("ArrayRecordComponent")
public record Pass(double loss, double[] gradient, double secondMoment) {}
