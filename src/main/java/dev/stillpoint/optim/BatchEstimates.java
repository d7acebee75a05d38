package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Means of the steps' unbiased estimates of the squared gradient norm. */
final class BatchEstimates {
  private final double kappa;
  private double recentSum;
  private double recentCount;
  private double weightedSum;
  private double totalWeight;
  private double weight = 1;

  BatchEstimates(double kappa) {
    this.kappa = kappa;
  }

  void add(double estimate) {
    recentSum += estimate;
    recentCount++;
    weightedSum += weight * estimate;
    totalWeight += weight;
    weight /= kappa;
  }

  /** The mean since the last call; NaN if there were none. */
  double takeRecentMean() {
    double mean = recentSum / recentCount;
    recentSum = 0;
    recentCount = 0;
    return mean;
  }

  /** The mean over the whole run, with step t weighted by kappa^-t. */
  double weightedMean() {
    return weightedSum / totalWeight;
  }

  void save(DataOutput out) throws IOException {
    State.write(out, recentSum, recentCount, weightedSum, totalWeight, weight);
  }

  void restore(DataInput in) throws IOException {
    double[] values = State.read(in);
    recentSum = values[0];
    recentCount = values[1];
    weightedSum = values[2];
    totalWeight = values[3];
    weight = values[4];
  }
}
