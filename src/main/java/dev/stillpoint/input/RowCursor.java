package dev.stillpoint.input;

/** A cursor over rows that are ready to be packed. */
public interface RowCursor extends InputCursor {
  /** Gives the row's label, weight and entries to the builder. */
  void read(ChunkBuilder builder);
}
