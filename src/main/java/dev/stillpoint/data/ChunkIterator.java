package dev.stillpoint.data;

import dev.stillpoint.InputException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The chunks of one task, read on demand. A chunk with a fault is the last of its run. */
final class ChunkIterator implements Iterator<Chunk> {
  private final RowCursor cursor;
  private final Target target;
  private ChunkBuilder builder;
  private boolean onRow;
  private @Nullable Fault fault;

  ChunkIterator(RowCursor cursor, Target target) {
    this.cursor = cursor;
    this.target = target;
    builder = new ChunkBuilder(target, cursor::position);
    step();
  }

  @Override
  public boolean hasNext() {
    return onRow || fault != null;
  }

  @Override
  public Chunk next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Position start = cursor.position();
    do {
      if (fault == null) {
        step();
      }
    } while (onRow && cursor.follows() && !builder.isFull());
    Chunk chunk = builder.build(start, fault);
    if (fault != null) {
      fault = null;
      onRow = cursor.skipRun();
    }
    if (onRow && !cursor.follows()) {
      builder = new ChunkBuilder(target, cursor::position);
    }
    return chunk;
  }

  /** Reads the row that the cursor is on, if any, and moves to the next. */
  private void step() {
    try {
      if (onRow) {
        cursor.read(builder);
        builder.endRow();
      }
      onRow = cursor.advance();
    } catch (InputException e) {
      onRow = false;
      fault = new Fault(cursor.position(), String.valueOf(e.getMessage()));
    }
  }
}
