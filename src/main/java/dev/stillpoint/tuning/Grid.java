package dev.stillpoint.tuning;

import dev.stillpoint.folds.Metric;
import dev.stillpoint.linalg.Moments;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.parallel.Columns;
import dev.stillpoint.parallel.Scaling;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.question.FeatureMeans;
import dev.stillpoint.parallel.question.Pass;
import dev.stillpoint.problem.Constraint;
import dev.stillpoint.problem.Penalty;
import dev.stillpoint.problem.Problem;
import dev.stillpoint.solver.Stopping;
import dev.stillpoint.solver.batch.BatchSettings;
import dev.stillpoint.solver.batch.BatchSolver;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * The strengths to try at one share of L1.
 *
 * @param planned descending
 * @param adapts whether they came from the data, and so may be cut short or extended
 */
record Grid(double l1Ratio, List<Double> planned, boolean adapts) {
  /** A held-out figure has stopped improving once a step gains less than this share of it. */
  private static final double FLAT = 1e-6;

  private static final int LONGEST_EXTENSION = 20;
  private static final int PAST_THE_BEST = 2;
  private static final double HINGE_WIDTH = 0.1;

  static Grid given(double l1Ratio, List<Double> values) {
    return new Grid(
        l1Ratio, values.stream().distinct().sorted(Comparator.reverseOrder()).toList(), false);
  }

  private static Grid spaced(double l1Ratio, double top, double bottom, int count) {
    boolean usable = bottom > 0 && Double.isFinite(top);
    return new Grid(
        l1Ratio,
        IntStream.range(0, count)
            .mapToObj(
                i -> usable ? top * Math.pow(bottom / top, i / (count - 1.0)) : Math.pow(0.5, i))
            .toList(),
        true);
  }

  /**
   * For L2 alone: from a tenth of the Hessian's trace, which shrinks all but its largest directions
   * away, to a tenth of what one observation adds to a feature of size 1.
   *
   * @param unit the L2 of a lambda of 1
   */
  static Grid ofRidge(Problem problem, double observations, double unit, int count) {
    double[] sizes = sizes(problem);
    double variance = Vectors.dot(sizes, sizes);
    Loss loss = problem.architecture().loss();
    double curvature =
        loss.typicalCurvature(
            loss.hasLogLink()
                ? problem.statistics().labelMoments().mean()
                : problem.statistics().labelSize());
    double top = 0.1 * curvature * variance / unit;
    return spaced(0, top, top * Math.min(1e-3, 1 / (Math.max(1, variance) * observations)), count);
  }

  /** Each feature's standard deviation, or without an intercept its root mean square. */
  private static double[] sizes(Problem problem) {
    FeatureMeans.Answer sums = problem.data().recall(new FeatureMeans()).run();
    Columns columns = problem.data().columns();
    boolean centred = problem.architecture().intercept();
    return IntStream.range(0, sums.means().length)
        .mapToDouble(
            j ->
                Moments.deviation(centred ? sums.means()[j] : 0, sums.meanSquares()[j])
                    * columns.scale(j))
        .toArray();
  }

  /**
   * From where the first feature enters, to four decades below where it would if none were larger
   * than 1; three if there are many features. A large feature thus hides no other.
   *
   * @param entries see {@link #entries}
   * @param unit the L1 of a lambda of 1 under L1 alone
   */
  static Grid ofL1(Problem problem, double l1Ratio, double[] entries, double unit, int count) {
    double[] sizes = sizes(problem);
    int k = problem.architecture().margins();
    double top = 0;
    double ofSizeOne = 0;
    for (int j = 0; j < entries.length; j++) {
      double lambda = entries[j] / unit / l1Ratio;
      top = Math.max(top, lambda);
      ofSizeOne = Math.max(ofSizeOne, lambda / Math.max(1, sizes[j / k]));
    }
    boolean wide = problem.architecture().features() > problem.data().rows() / 10;
    return spaced(l1Ratio, top, ofSizeOne * (wide ? 1e-3 : 1e-4), count);
  }

  /** How steep each weight's slope is at the best model that has none, rounded up. */
  static double[] entries(Problem problem, double[] start) {
    Architecture given = problem.architecture();
    Architecture shape = given.withLoss(given.loss().smoothed(HINGE_WIDTH));
    double[] x = start.clone();
    Arrays.fill(x, 0, shape.weights(), 0);
    if (shape.intercept()) {
      try (Data none = problem.data().scaled(Scaling.by(shape, new double[shape.features()]))) {
        var settings =
            new BatchSettings(
                BatchSettings.Choice.LBFGS, 0, 0, 0, 0, 100, new Stopping(0, 1e-12, 0));
        var constant = new Problem(shape, new Penalty(1, 0, 0), Constraint.none(), none, null);
        x = new BatchSolver(constant, settings, x, (r, m, at) -> {}).finish().run().parameters();
      }
    }
    try (Data smooth = problem.data().scaled(Scaling.none(shape))) {
      double[] slopes = smooth.ask(new Pass.At(x)).run().gradient();
      return Arrays.stream(slopes, 0, shape.weights())
          .map(slope -> (1 + 1e-5) * Math.abs(slope))
          .toArray();
    }
  }

  /** The next strength, given this grid's points so far in their order; empty at the end. */
  OptionalDouble next(List<PathPoint> done, Metric metric) {
    if (done.isEmpty() || !adapts) {
      return planned.stream().skip(done.size()).mapToDouble(value -> value).findFirst();
    }
    List<PathPoint> path =
        done.stream().sorted(Comparator.comparingDouble(point -> -point.lambda())).toList();
    int best = path.indexOf(Selection.best(path, metric));
    PathPoint first = path.get(0);
    PathPoint last = path.get(path.size() - 1);
    double step = planned.get(1) / planned.get(0);
    boolean mayExtend = done.size() < planned.size() + LONGEST_EXTENSION;
    if (first.lambda() == planned.get(0) && last.missed() == 0 && !hasTurned(path, best)) {
      if (done.size() < planned.size()) {
        return OptionalDouble.of(planned.get(done.size()));
      } else if (best == path.size() - 1 && mayExtend && gains(last, path.get(best - 1), metric)) {
        return OptionalDouble.of(last.lambda() * step);
      }
    }
    boolean upwards =
        best == 0
            && mayExtend
            && path.size() > 1
            && first.nonzeros() > 0
            && gains(first, path.get(1), metric);
    return upwards ? OptionalDouble.of(first.lambda() / step) : OptionalDouble.empty();
  }

  /** Whether the best of metric and loss lie behind, and the loss has risen by its error since. */
  private static boolean hasTurned(List<PathPoint> path, int best) {
    PathPoint lowest = Collections.min(path, Comparator.comparingDouble(p -> p.loss().mean()));
    int last = path.size() - 1;
    return last - Math.max(best, path.indexOf(lowest)) >= PAST_THE_BEST
        && path.get(last).loss().mean() > lowest.loss().mean() + lowest.loss().standardError();
  }

  static boolean gains(PathPoint end, PathPoint neighbour, Metric metric) {
    double before = neighbour.metric().mean();
    return metric.cost(before) - metric.cost(end.metric().mean()) > FLAT * Math.abs(before);
  }
}
