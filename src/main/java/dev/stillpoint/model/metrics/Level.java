package dev.stillpoint.model.metrics;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.stillpoint.model.features.Cells;

/**
 * Actual against expected, over the rows that have one value or range of a column.
 *
 * @param name as its coefficient's, if it has one
 * @param rows those with a weight above 0
 * @param exposure the sum of weight times exposure
 * @param actual the sum of weight times label
 * @param expected the sum of weight times prediction
 * @param stdError of the actual sum, if the model is right
 */
public record Level(
    String column,
    String name,
    long rows,
    double exposure,
    double actual,
    double expected,
    double stdError) {
  /** The level of a column's values that have no feature. */
  public static final String UNSEEN = "(unseen)";

  /** Many small levels as one. */
  public static final String OTHERS = "(others)";

  /** Whether it is the level of the gaps, or of the unseen values. */
  public boolean isUnknown() {
    return name.equals(column + "=" + UNSEEN) || name.equals(column + "=" + Cells.GAP);
  }

  /** With the rows of another level too. */
  public Level plus(Level other) {
    return new Level(
        column,
        name,
        rows + other.rows,
        exposure + other.exposure,
        actual + other.actual,
        expected + other.expected,
        Math.hypot(stdError, other.stdError));
  }

  @JsonProperty
  public double actualToExpected() {
    return actual / expected;
  }
}
