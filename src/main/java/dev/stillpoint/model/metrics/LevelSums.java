package dev.stillpoint.model.metrics;

import java.io.Serializable;

/** The sums behind a {@link Level}, of one row or more. */
final class LevelSums implements Serializable {
  private static final long serialVersionUID = 1L;

  long rows;
  double exposure;
  double actual;
  double expected;

  /** Of the actual sum, at a dispersion of 1. */
  double variance;

  /** The least and the greatest number, in a range of numbers. */
  double low = Double.POSITIVE_INFINITY;

  double high = Double.NEGATIVE_INFINITY;

  void add(LevelSums other) {
    rows += other.rows;
    exposure += other.exposure;
    actual += other.actual;
    expected += other.expected;
    variance += other.variance;
  }

  void add(LevelSums other, double least, double greatest) {
    add(other);
    low = Math.min(low, least);
    high = Math.max(high, greatest);
  }

  Level level(String column, String name, double dispersion) {
    return new Level(
        column, name, rows, exposure, actual, expected, Math.sqrt(dispersion * variance));
  }
}
