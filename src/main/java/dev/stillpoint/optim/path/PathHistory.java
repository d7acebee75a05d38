package dev.stillpoint.optim.path;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A model's last few solutions along a path, the latest first. */
public record PathHistory(List<Stop> stops) {
  /** More solutions than this add more of their own errors than they tell of the path. */
  public static final int LONGEST = 4;

  /** The most by which extrapolation may multiply those errors. */
  private static final double LARGEST_GAIN = 20;

  /** The solution at a strength of the penalty. The array must not change. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Stop(double lambda, double[] point) {}

  /** Before any solution: a start, which no prediction goes by once there is one. */
  public static PathHistory from(double[] start) {
    return new PathHistory(List.of(new Stop(Double.POSITIVE_INFINITY, start)));
  }

  /** With one more solution, and at most so many in all. */
  public PathHistory then(double lambda, double[] point, int most) {
    return new PathHistory(
        Stream.concat(Stream.of(new Stop(lambda, point)), stops.stream()).limit(most).toList());
  }

  /**
   * Where the solution at lambda should be: on the polynomial in ln(lambda) through the last ones.
   * Under L1 the path bends at every change of the support, so a line must do, and it ends at 0.
   */
  public double[] predict(Problem problem, double lambda) {
    boolean bends = problem.hasProx() || !problem.architecture().loss().isSmooth();
    double[] latest = stops.get(0).point;
    for (int count = Math.min(stops.size(), bends ? 2 : LONGEST); count > 1; count--) {
      double[] shares = lagrange(count, lambda);
      // They are NaN where a lambda is 0, infinite or repeated.
      if (Arrays.stream(shares).map(Math::abs).sum() <= LARGEST_GAIN) {
        double[] x = new double[latest.length];
        for (int i = 0; i < count; i++) {
          Vectors.axpy(shares[i], stops.get(i).point, x);
        }
        for (int j = problem.penalty().l1() > 0 ? problem.architecture().weights() : 0; j-- > 0; ) {
          x[j] = x[j] * latest[j] > 0 ? x[j] : 0;
        }
        return x;
      }
    }
    return latest;
  }

  private double[] lagrange(int count, double lambda) {
    double[] shares = new double[count];
    for (int i = 0; i < count; i++) {
      shares[i] = 1;
      for (int other = 0; other < count; other++) {
        double there = stops.get(other).lambda;
        shares[i] *=
            other == i ? 1 : Math.log(lambda / there) / Math.log(stops.get(i).lambda / there);
      }
    }
    return shares;
  }
}
