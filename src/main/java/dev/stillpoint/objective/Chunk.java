package dev.stillpoint.objective;

/** A few rows on their way through a {@link Head}: scratch arrays that one thread reuses. */
public final class Chunk {
  /** The most rows in a chunk: few enough that dense ones are still cached for their gradient. */
  public static final int CAPACITY = 64;

  /** The number of rows now held. */
  public int count;

  /** Each row's number in its block. */
  public final int[] rows = new int[CAPACITY];

  public final double[] labels = new double[CAPACITY];

  /** The weight of each row in the sum being formed. */
  public final double[] factors = new double[CAPACITY];

  /** The first layer's k values for each row. A head adds its biases to them, in place. */
  public final double[] margins;

  /** For each margin, the derivative of the row's loss, not weighted. */
  public final double[] slopes;

  /** For each row, the squared norm of its loss's gradient in the tail, not weighted. */
  public final double[] tailSquares = new double[CAPACITY];

  public Chunk(int k) {
    margins = new double[CAPACITY * k];
    slopes = new double[CAPACITY * k];
  }
}
