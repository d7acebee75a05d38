package dev.stillpoint.bench;

import java.util.stream.IntStream;

/** A solver's objective against the seconds since it started. */
record Curve(String solver, double[] seconds, double[] objectives) {
  /** The first point within a relative gap of the optimum, or -1. */
  int firstWithin(double gap, double optimum) {
    return IntStream.range(0, seconds.length)
        .filter(point -> objectives[point] <= optimum * (1 + gap))
        .findFirst()
        .orElse(-1);
  }

  /** Infinite if the solver never got there. */
  double secondsTo(double gap, double optimum) {
    int point = firstWithin(gap, optimum);
    return point < 0 ? Double.POSITIVE_INFINITY : seconds[point];
  }

  double lastSeconds() {
    return seconds[seconds.length - 1];
  }

  double lastGap(double optimum) {
    return objectives[objectives.length - 1] / optimum - 1;
  }
}
