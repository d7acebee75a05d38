package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The rows that a run has read over n, set-up included, and carried across a restart. */
final class PassCounter {
  private final Data data;
  private long carried;

  PassCounter(Data data) {
    this.data = data;
  }

  double passes() {
    return (double) (carried + data.rowsRead()) / data.rows();
  }

  void save(DataOutput out) throws IOException {
    out.writeLong(carried + data.rowsRead());
  }

  void restore(DataInput in) throws IOException {
    carried = in.readLong() - data.rowsRead();
  }
}
