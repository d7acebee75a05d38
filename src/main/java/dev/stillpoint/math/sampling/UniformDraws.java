package dev.stillpoint.math.sampling;

import java.util.Arrays;

/** The schemes that treat all rows alike. Each shard makes all the draws and keeps its own. */
public final class UniformDraws implements BatchSource {
  private static final long EMPTY = -1;
  private static final int AT_ONCE = 256;

  private final Sampler sampler;
  private final long firstRow;
  private final int rows;
  private long[] taken = new long[0];
  private final long[] permuted = new long[AT_ONCE];
  private final int[] pending = new int[AT_ONCE];

  /** For the shard with the given range of rows. */
  public UniformDraws(Sampler sampler, long firstRow, int rows) {
    this.sampler = sampler;
    this.firstRow = firstRow;
    this.rows = rows;
  }

  static long key(long seed, int stream, long step) {
    return Hash.at(Hash.at(Hash.at(seed, 0), stream), step);
  }

  @Override
  public void draw(int stream, long step, Batch batch) {
    long key = key(sampler.seed(), stream, step);
    batch.clear();
    if (sampler.takesEveryRow()) {
      for (int row = 0; row < rows; row++) {
        batch.add(row);
      }
      return;
    }
    switch (sampler.scheme()) {
      case WITHOUT_REPLACEMENT -> drawSubset(key, batch);
      case BERNOULLI -> drawBySkipping(key, batch);
      case RESHUFFLE -> drawInTurn(stream, step, batch);
      default -> drawIndependently(key, batch);
    }
  }

  @Override
  public double weight(int row) {
    return 1.0 / sampler.batchSize();
  }

  private void drawIndependently(long key, Batch batch) {
    int draws = Math.toIntExact(sampler.batchSize());
    for (int draw = 0; draw < draws; draw++) {
      batch.addIfBelow(Hash.below(key, draw, sampler.rows()) - firstRow, rows);
    }
  }

  /** Floyd's algorithm, which makes every subset exactly as likely, also of very few rows. */
  private void drawSubset(long key, Batch batch) {
    if (taken.length == 0) {
      taken = new long[Math.toIntExact(4 * Long.highestOneBit(sampler.batchSize()))];
    }
    Arrays.fill(taken, EMPTY);
    for (long top = sampler.rows() - sampler.batchSize(); top < sampler.rows(); top++) {
      long row = Hash.below(key, top, top + 1);
      if (!take(row)) {
        row = top;
        take(row);
      }
      batch.addIfBelow(row - firstRow, rows);
    }
  }

  private boolean take(long row) {
    int mask = taken.length - 1;
    int slot = (int) Hash.at(0, row) & mask;
    while (taken[slot] != EMPTY && taken[slot] != row) {
      slot = (slot + 1) & mask;
    }
    boolean free = taken[slot] == EMPTY;
    taken[slot] = row;
    return free;
  }

  /** The gaps between kept rows are geometric, so the cost is that of the batch and not of n. */
  private void drawBySkipping(long key, Batch batch) {
    double perLog = 1 / Math.log1p(-(double) sampler.batchSize() / sampler.rows());
    long row = -1;
    for (long draw = 0; row < firstRow + rows; draw++) {
      // StrictMath, because shards on different processors must agree on every gap.
      row += 1 + (long) (StrictMath.log(1 - Hash.uniform(key, draw)) * perLog);
      batch.addIfBelow(row - firstRow, rows);
    }
  }

  /** The batches cut one endless sequence of permutations, so one may span the end of an epoch. */
  private void drawInTurn(int stream, long step, Batch batch) {
    long n = sampler.rows();
    long end = (step + 1) * sampler.batchSize();
    for (long at = step * sampler.batchSize(); at < end; ) {
      long epoch = at / n;
      int count = (int) Math.min(AT_ONCE, Math.min(end, (epoch + 1) * n) - at);
      permute(key(sampler.seed(), stream, epoch), at - epoch * n, count, n);
      for (int i = 0; i < count; i++) {
        batch.addIfBelow(permuted[i] - firstRow, rows);
      }
      at += count;
    }
  }

  /**
   * Finds the rows at some consecutive positions. A Feistel network permutes the numbers of so many
   * bits, and is applied to each until it is below n. Taking them in turn, with no branch, lets the
   * processor work on several at once.
   */
  private void permute(long key, long first, int count, long n) {
    int bits = Math.max(6, 64 - Long.numberOfLeadingZeros(n - 1));
    for (int i = 0; i < count; i++) {
      permuted[i] = first + i;
      pending[i] = i;
    }
    for (int left = count; left > 0; ) {
      int tried = left;
      for (int round = 0; round < 6; round += 2) {
        mix(key, round, bits, tried);
      }
      left = 0;
      for (int i = 0; i < tried; i++) {
        pending[left] = pending[i];
        left += (int) ((n - 1 - permuted[pending[i]]) >>> 63);
      }
    }
  }

  /** Two rounds of the network, on the first so many pending numbers. */
  private void mix(long key, int round, int bits, int count) {
    int low = bits / 2;
    long lowMask = (1L << low) - 1;
    long highMask = (1L << (bits - low)) - 1;
    for (int i = 0; i < count; i++) {
      long value = permuted[pending[i]];
      long high = ((value >>> low) + Hash.at(key, 8 * (value & lowMask) + round)) & highMask;
      permuted[pending[i]] = high << low | ((value + Hash.at(key, 8 * high + round + 1)) & lowMask);
    }
  }
}
