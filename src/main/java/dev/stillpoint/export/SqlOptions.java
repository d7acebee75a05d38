package dev.stillpoint.export;

import java.util.List;

/**
 * What a query reads, and what it calls its columns.
 *
 * @param table dots part a catalogue, a schema and a name, except between double quotes or
 *     backticks
 * @param keep columns of the table to copy beside the predictions
 * @param prediction the name of that column; empty to leave it out
 * @param probabilityPrefix what stands before a class in its column's name; empty for no such
 *     columns
 * @param numericClasses whether the predicted class is given as the number that it spells
 */
public record SqlOptions(
    Dialect dialect,
    String table,
    List<String> keep,
    String prediction,
    String probabilityPrefix,
    boolean numericClasses) {
  public SqlOptions {
    keep = keep.stream().distinct().toList();
  }

  /** With the columns of the command {@code predict}. */
  public SqlOptions(Dialect dialect, String table, List<String> keep) {
    this(dialect, table, keep, "prediction", "probability_", false);
  }
}
