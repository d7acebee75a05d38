package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Gram;

/** Carries the {@link Gram} matrices of the shards to the driver. */
final class Grams {
  private Grams() {}

  static void write(Gram gram, Packet out) {
    double[][] lower = gram.lowerTriangle();
    for (int j = 0; j < lower.length; j++) {
      out.putDoubles(lower[j], 0, j + 1);
    }
  }

  /** Adds a shard's matrix to a full symmetric one over the features and the final 1. */
  static void add(Columns columns, int shard, Packet.Reader in, double[][] sum) {
    int width = columns.width(shard);
    int[] place = new int[width + 1];
    double[] scale = new double[width + 1];
    for (int j = 0; j <= width; j++) {
      place[j] = j < width ? columns.feature(shard, j) : sum.length - 1;
      scale[j] = j < width ? columns.scale(place[j]) : 1;
      for (int other = 0; other <= j; other++) {
        sum[place[j]][place[other]] += scale[j] * scale[other] * in.getDouble();
        sum[place[other]][place[j]] = sum[place[j]][place[other]];
      }
    }
  }
}
