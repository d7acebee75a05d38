package dev.stillpoint.model.metrics;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.stillpoint.model.metrics.ScoreCounts.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How well a regression's predictions separate the rows, and add up to their labels. The rows are
 * in the order of their rate, the prediction for a unit of exposure. Sums are as in {@link Level}.
 *
 * @param gini one less twice the area under the Lorenz curve; null if a label is negative or all
 *     are 0
 * @param deciles the tenths of the exposure, from the lowest rates to the highest
 * @param lorenz the share of the actual sum in the lowest 0, 1, ..., 100 percent of the exposure
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Lift(
    double exposure,
    double actual,
    double expected,
    double stdError,
    @Nullable Double gini,
    List<Decile> deciles,
    @Nullable List<Double> lorenz,
    List<Level> levels) {
  /** The slices of the exposure that this is made from. */
  public static final int SLICES = 100;

  private static final int DECILES = 10;

  /**
   * A tenth of the exposure.
   *
   * @param lift its actual rate over that of all rows; null where the Gini index is
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Decile(
      int decile, double exposure, double actual, double expected, @Nullable Double lift) {
    @JsonProperty
    public double actualToExpected() {
      return actual / expected;
    }
  }

  /**
   * From counts whose score is the rate, whose positives are the actual sums, and whose negatives
   * are the exposure. Their ROC curve is the Lorenz curve turned half round.
   *
   * @param auc null if shares of the actual sum mean nothing
   * @param slices from the highest rates down
   */
  public static Lift of(Level all, List<Level> levels, @Nullable Double auc, List<Slice> slices) {
    List<Decile> deciles = new ArrayList<>();
    for (int d = 1, size = SLICES / DECILES; d <= DECILES; d++) {
      List<Slice> own = slices.subList(SLICES - d * size, SLICES - (d - 1) * size);
      Slice sum = own.stream().reduce(Slice.EMPTY, Slice::plus);
      Double lift = auc == null ? null : DECILES * sum.positives() / all.actual();
      deciles.add(new Decile(d, all.exposure() / DECILES, sum.positives(), sum.scores(), lift));
    }
    double[] below = new double[SLICES + 1];
    IntStream.range(0, SLICES)
        .forEach(i -> below[i + 1] = below[i] + slices.get(SLICES - 1 - i).positives());
    return new Lift(
        all.exposure(),
        all.actual(),
        all.expected(),
        all.stdError(),
        auc == null ? null : 2 * auc - 1,
        deciles,
        auc == null
            ? null
            : IntStream.rangeClosed(0, SLICES).mapToObj(i -> below[i] / below[SLICES]).toList(),
        levels);
  }

  @JsonProperty
  public double actualToExpected() {
    return actual / expected;
  }
}
