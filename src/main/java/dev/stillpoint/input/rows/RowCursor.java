package dev.stillpoint.input.rows;

import dev.stillpoint.input.InputCursor;

/** A cursor over rows that are ready to be packed. */
public interface RowCursor extends InputCursor {
  /** Gives the row's label, weight and entries to the builder. */
  void read(ChunkBuilder builder);
}
