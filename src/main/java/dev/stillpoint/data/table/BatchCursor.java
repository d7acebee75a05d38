package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.data.cells.CellBatch;
import dev.stillpoint.data.cells.CellStore;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.RowPosition;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The rows of a task's batches. */
class BatchCursor implements CellCursor {
  /** The dictionary's first cells, which tend to be its commonest, are kept as objects. */
  private static final int KEPT_CELLS = 1 << 14;

  private static final int FETCHED_ROWS = 32;

  private final Iterator<CellBatch> batches;
  private final boolean scattered;
  private final int width;
  private final int[] placeOf;
  private final CellStore dictionary = new CellStore();
  private final @Nullable Object[] kept = new Object[KEPT_CELLS];
  private CellBatch batch =
      new CellBatch(new int[0], dictionary, dictionary, new int[0], new long[0], null);
  private int[] codes = {};
  private int row = -1;
  private int first;
  private int file;
  private long offset = -2;
  private boolean follows;

  /** Keeps the compiler from dropping a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  /**
   * Takes the table's columns that the batches hold, ascending.
   *
   * @param scattered whether a row follows another only if its offset is the next
   */
  BatchCursor(Iterator<CellBatch> batches, int[] columns, boolean scattered) {
    this.batches = batches;
    this.scattered = scattered;
    width = columns.length;
    placeOf = new int[Arrays.stream(columns).max().orElse(-1) + 1];
    for (int place = 0; place < width; place++) {
      placeOf[columns[place]] = place;
    }
  }

  @Override
  public boolean advance() {
    while (++row >= batch.files().length) {
      InputFault fault = batch.fault();
      if (fault != null && row == batch.files().length) {
        file = fault.position().file();
        offset = fault.position().offset();
        throw new InputException(fault.cause());
      }
      if (!batches.hasNext()) {
        return false;
      }
      batch = batches.next();
      codes = batch.codes();
      dictionary.addAll(batch.added());
      row = -1;
    }
    follows = !scattered || (batch.files()[row] == file && batch.offsets()[row] == offset + 1);
    file = batch.files()[row];
    offset = batch.offsets()[row];
    first = row * width;
    return true;
  }

  @Override
  public RowPosition position() {
    return new RowPosition(file, offset);
  }

  @Override
  public boolean follows() {
    return follows;
  }

  @Override
  public boolean skipRun() {
    while (scattered && advance()) {
      if (!follows()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int code(int column) {
    return codes[first + placeOf[column]];
  }

  @Override
  public void prefetch(int[] byCode) {
    if (row % FETCHED_ROWS == 0 && byCode.length > 0) {
      int all = 0;
      for (int at = first, end = Math.min(codes.length, first + FETCHED_ROWS * width);
          at < end;
          at++) {
        all |= byCode[Math.max(0, Math.min(byCode.length - 1, codes[at]))];
      }
      fetched = all;
    }
  }

  @Override
  public @Nullable Object cell(int column) {
    int code = code(column);
    if (code < 0 || code >= KEPT_CELLS) {
      return code < 0 ? batch.literals().get(~code) : dictionary.get(code);
    }
    if (kept[code] == null) {
      kept[code] = dictionary.get(code);
    }
    return kept[code];
  }

  @Override
  public double number(int column) {
    int code = code(column);
    return code < 0 ? batch.literals().number(~code) : dictionary.number(code);
  }
}
