package dev.stillpoint.data;

import dev.stillpoint.model.Cells;
import org.jspecify.annotations.Nullable;

/** Walks the rows of a table in one task. It reports faults as a {@link RowCursor} does. */
interface CellCursor {
  boolean advance();

  Position position();

  /** See {@link RowCursor#follows}. */
  default boolean follows() {
    return true;
  }

  @Nullable Object cell(int column);

  /** The cell's value under the file's way of writing numbers; NaN if it has none. */
  default double number(int column) {
    return Cells.number(cell(column));
  }
}
