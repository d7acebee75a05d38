package dev.stillpoint.stats.penalty;

import java.util.List;

/**
 * How the rows stand for observations.
 *
 * @param perWeight the observations in a unit of weight
 * @param classFactors what each class's weights were multiplied by; empty if they were not
 * @param rates whether some rows are shares of a class, out of unknown numbers of trials
 */
public record Observed(double perWeight, List<Double> classFactors, boolean rates) {}
