package dev.stillpoint.data.input;

/** The largest input that is read. Past one of these, loading stops with the way out. */
public final class InputLimits {
  public static final int INDEX = 1 << 28;

  public static final int CLASSES = 10_000;
  public static final int COLUMNS = 100_000;

  /** Values over all text columns, and pairs over all crosses. Past it, the rarest are left out. */
  public static final int CATEGORIES = 1_000_000;

  public static final int LINE_BYTES = 32 << 20;
  public static final int PARTITIONS = 100_000;

  static final int BINS = 1000;

  private InputLimits() {}
}
