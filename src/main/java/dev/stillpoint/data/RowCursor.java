package dev.stillpoint.data;

/**
 * Walks the rows of one task. Its methods throw an {@link dev.stillpoint.InputException} with the
 * cause of a fault; the place is added later, from {@link #position}.
 */
interface RowCursor {
  /** Moves to the next row, if there is one. */
  boolean advance();

  /** Gives the row's label, weight and entries to the builder. */
  void read(ChunkBuilder builder);

  Position position();

  /** Whether no row of another task lies between the last row and this one. */
  default boolean follows() {
    return true;
  }
}
