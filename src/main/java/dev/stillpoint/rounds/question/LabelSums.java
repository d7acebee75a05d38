package dev.stillpoint.rounds.question;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;

/**
 * The weighted means of the labels' distances from a centre, and of their squares. Under the
 * squared loss, a label counts less its offset.
 */
public record LabelSums(double centre) implements Question<LabelSums.Answer> {
  /**
   * The two means.
   *
   * @param pairShare the sum of the squares of the rows' shares of the weight
   * @param fractional how many weights are no whole numbers
   * @param minusLeast the least label, negated so that it merges as the greatest does
   */
  public record Answer(
      double mean,
      double meanSquare,
      double pairShare,
      double fractional,
      @As(ArrayLayout.LARGEST) double minusLeast,
      @As(ArrayLayout.LARGEST) double greatest) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0, 0, 0, 0, Double.NEGATIVE_INFINITY, Double.NEGATIVE_INFINITY);
  }

  /** It reads the labels alone. */
  @Override
  public boolean isPass() {
    return false;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    return () -> {
      double sum = 0;
      double squares = 0;
      double pairShare = 0;
      double fractional = 0;
      double least = Double.POSITIVE_INFINITY;
      double greatest = Double.NEGATIVE_INFINITY;
      for (Sweep sweep = data.sweep(); sweep.next(); ) {
        for (int i = 0; i < sweep.chunk.count; i++) {
          double distance =
              sweep.chunk.labels[i]
                  - (data.shape.loss().isQuadratic() ? sweep.chunk.offsets[i] : 0)
                  - centre;
          pairShare += sweep.chunk.factors[i] * sweep.chunk.factors[i];
          double weight = sweep.block().weight(sweep.chunk.rows[i]);
          fractional += weight == Math.rint(weight) ? 0 : 1;
          least = Math.min(least, sweep.chunk.labels[i]);
          greatest = Math.max(greatest, sweep.chunk.labels[i]);
          sum += sweep.chunk.factors[i] * distance;
          squares += sweep.chunk.factors[i] * distance * distance;
        }
      }
      return new Answer(sum, squares, pairShare, fractional, -least, greatest);
    };
  }
}
