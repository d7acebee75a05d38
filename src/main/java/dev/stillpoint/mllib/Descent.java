package dev.stillpoint.mllib;

import java.util.List;
import org.apache.spark.mllib.linalg.Vector;

/**
 * One run of {@link GradientDescent}.
 *
 * @param lossHistory as MLlib's: each batch's mean loss plus the penalty, before its step
 * @param log the exact measurements, from the initial weights to the final ones
 */
@SuppressWarnings("ArrayRecordComponent")
public record Descent(Vector weights, double[] lossHistory, List<Entry> log) {
  /** The objective f and |grad f| over all rows, after so many iterations. */
  public record Entry(int step, double objective, double gradientNorm) {}
}
