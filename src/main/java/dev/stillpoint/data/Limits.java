package dev.stillpoint.data;

/** The largest input that is read. Past one of these, loading stops with the way out. */
final class Limits {
  static final int INDEX = 1 << 28;
  static final int HASH_BITS = 27;
  static final int CLASSES = 10_000;
  static final int COLUMNS = 100_000;

  /** Values over all text columns. */
  static final int CATEGORIES = 1_000_000;

  static final int LINE_BYTES = 32 << 20;
  static final int PARTITIONS = 100_000;

  private Limits() {}
}
