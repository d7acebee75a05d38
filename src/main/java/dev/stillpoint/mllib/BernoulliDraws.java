package dev.stillpoint.mllib;

import dev.stillpoint.math.sampling.Batch;
import dev.stillpoint.math.sampling.Hash;

/**
 * Takes each row with the same chance, independently. The gaps between taken rows are geometric,
 * and start anew in each block of rows. So a shard pays only for its own part of a batch, and the
 * batch does not depend on where the shards are cut.
 */
final class BernoulliDraws {
  private static final double TAKEN_IN_A_BLOCK = 16;

  private final double fraction;
  private final double perLog;
  private final long blockRows;

  BernoulliDraws(double fraction) {
    this.fraction = fraction;
    perLog = 1 / StrictMath.log1p(-fraction);
    blockRows = (long) Math.min(TAKEN_IN_A_BLOCK / fraction, 0x1p61);
  }

  /** The batch with this key, within the shard that has so many rows from firstRow on. */
  Batch draw(long key, long firstRow, int rows) {
    Batch batch = new Batch();
    long end = fraction > 0 ? firstRow + rows : 0;
    for (long block = firstRow / blockRows; block * blockRows < end; block++) {
      long stream = Hash.at(key, block);
      long stop = Math.min(end, (block + 1) * blockRows);
      long row = block * blockRows + gap(stream, 0);
      for (long draw = 1; row < stop; row += 1 + gap(stream, draw++)) {
        if (row >= firstRow) {
          batch.add((int) (row - firstRow));
        }
      }
    }
    return batch;
  }

  /** The rows passed over before the next is taken: P(gap >= k) = (1 - fraction)^k. */
  private long gap(long stream, long draw) {
    // StrictMath, because executors on different processors must agree on every gap.
    return Math.min(blockRows, (long) (StrictMath.log(1 - Hash.uniform(stream, draw)) * perLog));
  }
}
