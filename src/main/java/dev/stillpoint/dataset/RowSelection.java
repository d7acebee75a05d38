package dev.stillpoint.dataset;

import java.io.Serializable;
import java.util.stream.LongStream;

/**
 * The rows that a data set takes from a scan, by their numbers.
 *
 * @param heldOut whether it takes the rows that a validation fraction holds out, or the others
 */
record RowSelection(Validation validation, boolean heldOut) implements Serializable {
  static final RowSelection ALL = new RowSelection(Validation.NONE, false);

  boolean takesAll() {
    return !(validation instanceof Validation.Fraction);
  }

  boolean takes(long row) {
    return !(validation instanceof Validation.Fraction split) || split.holdsOut(row) == heldOut;
  }

  long count(long from, long to) {
    return takesAll() ? to - from : LongStream.range(from, to).filter(this::takes).count();
  }
}
