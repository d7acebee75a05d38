package dev.stillpoint.data.table;

import dev.stillpoint.data.input.InputCursor;
import dev.stillpoint.model.features.CellAdvice;
import org.jspecify.annotations.Nullable;

/** A cursor over the rows of a table. */
public interface CellCursor extends InputCursor {
  @Nullable Object cell(int column);

  /** The cell as the input has it, even if the user calls that a gap. */
  default @Nullable Object written(int column) {
    return cell(column);
  }

  /** The cell's value under the file's way of writing numbers; NaN if it has none. */
  double number(int column);

  /**
   * From 0 up, a number for each of the task's cells that tend to repeat: it stands for one cell of
   * one column. Negative for any other.
   */
  int code(int column);

  /**
   * Says that each cell's place in an array by code is about to be read, so that the waits for
   * memory can overlap.
   */
  default void prefetch(int[] byCode) {}

  /** Why a cell has no number, in a column of numbers that a mapping reads in this way. */
  default CellAdvice adviser(int column, CellAdvice trained) {
    return trained;
  }

  /** How many times the row counts; above 0. */
  default double weight() {
    return 1;
  }
}
