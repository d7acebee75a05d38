package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Centres features without touching the rows, which stay sparse: w (a - c) + b is w a + (b - w c),
 * so the workers get shifted biases, and the chain rule mends their gradient.
 */
final class Centres {
  /** The features whose centre is not 0. */
  final int[] features;

  private final double[] centres;

  Centres(double @Nullable [] given) {
    double[] all = given == null ? new double[0] : given;
    centres = all;
    features = IntStream.range(0, all.length).filter(j -> all[j] != 0).toArray();
  }

  /**
   * Writes x from a place on, shifting the k biases; its first layer is to be multiplied by scale.
   */
  void putTail(double[] x, double scale, int k, int from, int biases, Packet out) {
    int length = x.length - from;
    int at = out.reserveDoubles(length);
    System.arraycopy(x, from, out.doubles(), at, length);
    for (int j : features) {
      Vectors.axpy(-scale * centres[j], x, j * k, out.doubles(), at + biases - from, k);
    }
  }

  /** Reads the derivatives in what {@link #putTail} wrote, and adds those in x to sum. */
  void addTail(Packet.Reader in, int k, int from, int biases, double[] sum) {
    int length = sum.length - from;
    int at = in.skipDoubles(length);
    Vectors.axpy(1, in.doubles(), at, sum, from, length);
    for (int j : features) {
      Vectors.axpy(-centres[j], in.doubles(), at + biases - from, sum, j * k, k);
    }
  }

  /** The centre of each of a shard's columns; empty if nothing is centred. */
  double[] of(Columns columns, int shard) {
    double[] held = new double[features.length == 0 ? 0 : columns.width(shard)];
    Arrays.setAll(held, column -> centres[columns.feature(shard, column)]);
    return held;
  }

  double squaredNorm() {
    return Vectors.dot(centres, centres);
  }
}
