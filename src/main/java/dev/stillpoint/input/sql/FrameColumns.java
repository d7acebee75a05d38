package dev.stillpoint.input.sql;

import dev.stillpoint.input.ExtraColumn;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a DataFrame to train on.
 *
 * @param features a column of MLlib vectors
 * @param label a numeric column; a class is its number, from 0
 * @param classes the least number of classes, of which some may have no rows
 */
public record FrameColumns(
    String features, String label, @Nullable String weight, int classes, List<ExtraColumn> extras) {
  public FrameColumns(String features, String label, @Nullable String weight, int classes) {
    this(features, label, weight, classes, List.of());
  }

  /** With one more column to carry along with the rows. */
  public FrameColumns and(ExtraColumn extra) {
    return new FrameColumns(
        features,
        label,
        weight,
        classes,
        Stream.concat(extras.stream(), Stream.of(extra)).toList());
  }

  /** Columns whose largest label tells the number of classes. */
  public FrameColumns(String features, String label, @Nullable String weight) {
    this(features, label, weight, 0);
  }
}
