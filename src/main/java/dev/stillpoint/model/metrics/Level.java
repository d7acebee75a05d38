package dev.stillpoint.model.metrics;

import com.fasterxml.jackson.annotation.JsonProperty;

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

  @JsonProperty
  public double actualToExpected() {
    return actual / expected;
  }
}
