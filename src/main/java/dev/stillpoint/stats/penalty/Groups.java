package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.rounds.Scaling;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Features that share a strength of the penalty. A strength s adds (s / 2) w^2 for each weight to
 * the sum of the rows' losses, so it is lambda times n.
 *
 * @param ofFeature each feature's place among the names
 */
@SuppressWarnings("ArrayRecordComponent")
public record Groups(List<String> names, int[] ofFeature) {
  public int count() {
    return names.size();
  }

  /** Those of some features. */
  public Groups of(Selection some) {
    return new Groups(names, IntStream.of(some.features()).map(j -> ofFeature[j]).toArray());
  }

  /** The further scaling under which these strengths are all 1. */
  public Scaling scaling(Scaling first, double[] strengths) {
    double[] factors =
        IntStream.of(ofFeature).mapToDouble(group -> 1 / Math.sqrt(strengths[group])).toArray();
    return Scaling.by(first.shape(), factors).after(first);
  }

  /** For each group, the sum of a term over its weights, of which a feature has k. */
  public double[] sums(int k, IntToDoubleFunction term) {
    double[] sums = new double[count()];
    for (int feature = 0, j = 0; feature < ofFeature.length; ) {
      int group = ofFeature[feature];
      while (feature < ofFeature.length && ofFeature[feature] == group) {
        feature++;
      }
      double sum = sums[group];
      for (; j < feature * k; j++) {
        sum += term.applyAsDouble(j);
      }
      sums[group] = sum;
    }
    return sums;
  }
}
