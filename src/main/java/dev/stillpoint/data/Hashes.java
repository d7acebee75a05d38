package dev.stillpoint.data;

/**
 * The hash of rows r0, r1, ... is the sum of hash(ri) times BASE to the power i, so the hashes of
 * consecutive ranges combine to the same value wherever the ranges were cut.
 */
final class Hashes {
  static final long BASE = 0x9E3779B97F4A7C15L;

  private Hashes() {}

  /** SplitMix64's output for the state x times its increment. */
  static long mix(long x) {
    long z = (x + 1) * BASE;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  /** A term of a row's hash; cheaper than {@link #mix}, since every entry pays for it. */
  static long entry(int index, double value) {
    long bits = Double.doubleToRawLongBits(value);
    long z = (bits ^ (bits >>> 32) ^ ((long) index << 32 | index)) * BASE;
    return z ^ (z >>> 29);
  }

  static long text(String text) {
    long hash = 0;
    for (int i = 0; i < text.length(); i++) {
      hash = mix(hash + text.charAt(i));
    }
    return hash;
  }

  /** BASE to the given power. */
  static long power(long exponent) {
    long result = 1;
    long square = BASE;
    for (long rest = exponent; rest > 0; rest >>= 1) {
      result *= (rest & 1) == 0 ? 1 : square;
      square *= square;
    }
    return result;
  }
}
