package dev.stillpoint.data;

/** A cursor over rows that are ready to be packed. */
interface RowCursor extends Cursor {
  /** Gives the row's label, weight and entries to the builder. */
  void read(ChunkBuilder builder);
}
