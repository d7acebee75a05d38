package dev.stillpoint.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/** Repeats measurements, and prints them. */
final class Timing {
  private static final int RUNS = 5;
  private static final int FEWEST_RUNS = 3;

  /** No further run starts once the runs so far have taken this long. */
  private static final double PATIENCE_SECONDS = 30;

  private Timing() {}

  static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Repeats the work, at least once, until the JVMs have had this long to compile it. */
  static void warmUp(double seconds, Runnable work) {
    double spent = 0;
    while (spent < seconds) {
      spent += seconds(work);
    }
  }

  /** Five runs, or three or four of a long one. */
  static <T> List<T> repeat(Supplier<T> run) {
    List<T> results = new ArrayList<>();
    double spent = 0;
    while (results.size() < FEWEST_RUNS || (results.size() < RUNS && spent < PATIENCE_SECONDS)) {
      spent += seconds(() -> results.add(run.get()));
    }
    return results;
  }

  static double median(DoubleSupplier run) {
    return median(repeat(run::getAsDouble).stream().mapToDouble(Double::doubleValue).toArray());
  }

  static double median(double[] values) {
    // The library would interpolate between two infinite times to NaN.
    boolean endless = Arrays.stream(values).filter(Double::isInfinite).count() * 2 >= values.length;
    return endless ? Double.POSITIVE_INFINITY : new Median().evaluate(values);
  }

  static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }

  static String atLeast(double ratio, double target) {
    return verdict(ratio, "at least", target, ratio >= target);
  }

  static String atMost(double ratio, double target) {
    return verdict(ratio, "at most", target, ratio <= target);
  }

  private static String verdict(double ratio, String side, double target, boolean met) {
    return String.format(
        Locale.ROOT, "%.2fx (target: %s %sx, %s)", ratio, side, target, met ? "met" : "MISSED");
  }
}
