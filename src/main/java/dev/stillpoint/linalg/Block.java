package dev.stillpoint.linalg;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows with their labels.
 *
 * @param labels -1 or +1 for two classes, the class number from 0 for softmax, else the target
 * @param weights the example weights as given, or null if all are 1
 */
@SuppressWarnings("ArrayRecordComponent")
public record Block(Rows rows, double[] labels, double @Nullable [] weights)
    implements Serializable {
  public double weight(int row) {
    return weights == null ? 1 : weights[row];
  }

  /** The size of the arrays. */
  public long bytes() {
    return rows.bytes() + (weights == null ? 8L : 16L) * labels.length;
  }
}
