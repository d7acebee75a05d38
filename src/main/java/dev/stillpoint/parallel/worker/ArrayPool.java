package dev.stillpoint.parallel.worker;

import java.util.ArrayList;
import java.util.List;

/**
 * Lends arrays for the time of an answer. A wide model's are too large to allocate for each pass.
 */
final class ArrayPool {
  private static final int SMALLEST = 1 << 10;

  private final List<double[]> lent = new ArrayList<>();
  private final List<double[]> free = new ArrayList<>();
  private long lentDoubles;

  /** An array of any content. */
  double[] take(int size) {
    lentDoubles += size;
    if (size < SMALLEST) {
      return new double[size];
    }
    int at = 0;
    while (at < free.size() && free.get(at).length != size) {
      at++;
    }
    double[] array = at < free.size() ? free.remove(at) : new double[size];
    lent.add(array);
    return array;
  }

  long lentDoubles() {
    return lentDoubles;
  }

  /** Takes all back, and drops those that were not needed this time. */
  void reclaim() {
    free.clear();
    free.addAll(lent);
    lent.clear();
    lentDoubles = 0;
  }
}
