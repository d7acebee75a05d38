package dev.stillpoint.parallel;

import java.util.Arrays;

/** A worker's reusable copy of a point, a direction or a gradient. */
final class Parameters {
  /** The first layer over the columns at hand; it may be longer than that. */
  double[] first = new double[0];

  final double[] tail;
  private int size;

  Parameters(int tailSize) {
    tail = new double[tailSize];
  }

  /** Reads a first layer of the given size, and the tail. */
  Parameters read(Packet.Reader in, int firstSize) {
    resize(firstSize);
    in.getDoubles(first, 0, size);
    in.getDoubles(tail, 0, tail.length);
    return this;
  }

  Parameters zero(int firstSize) {
    resize(firstSize);
    Arrays.fill(first, 0, size, 0);
    Arrays.fill(tail, 0);
    return this;
  }

  void write(Packet out) {
    out.putDoubles(first, 0, size).putDoubles(tail, 0, tail.length);
  }

  private void resize(int firstSize) {
    size = firstSize;
    if (first.length < size) {
      first = new double[size + Math.min(size / 4, 1 << 16)];
    }
  }
}
