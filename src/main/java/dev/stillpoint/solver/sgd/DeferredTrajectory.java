package dev.stillpoint.solver.sgd;

import dev.stillpoint.parallel.question.Lane;
import dev.stillpoint.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * For a rule that has a closed form while a weight is in no batch. On sparse steps under L2 or no
 * penalty, such a weight waits, and takes all the steps that it missed when it is next read. So a
 * step costs only its batch. Reading the whole point changes nothing, so measurements change no
 * bit.
 */
abstract class DeferredTrajectory extends CoordinateTrajectory {
  /** After so many steps every weight catches up, which bounds what a rule must keep of them. */
  final int window;

  private final boolean suits;
  private final int features;
  private final int k;
  private final int firstLayer;

  /** The steps of the window that each parameter has taken, and last the number of all of them. */
  private final double[] taken;

  private double weight;

  DeferredTrajectory(Problem problem, int stream, double[] start) {
    super(problem, stream, start);
    suits = LazyTrajectory.suits(problem);
    features = problem.architecture().features();
    k = problem.architecture().margins();
    firstLayer = problem.architecture().firstLayerSize();
    window = Math.max(64, Math.min(4096, Integer.highestOneBit(firstLayer / 8)));
    taken = new double[start.length + 1];
    lane.beforeReading = this::refresh;
  }

  /** Whether a step of this size, and of this weight in the average, can join those that wait. */
  abstract boolean canDefer(double stepSize, double averageWeight);

  /** Notes the step with this number in the window. Number 0 begins a new one. */
  abstract void defer(int number, double stepSize, double averageWeight);

  /**
   * Takes weight j through the steps of the window from since up to now, with no loss gradient.
   *
   * @param sums gets what those steps add to the average; empty if they add nothing
   * @param keep whether the rule's memory moves on too
   */
  abstract void catchUp(int j, int since, int now, double[] x, double[] sums, boolean keep);

  /** What the rule itself remembers. */
  abstract Stream<double[]> remembered();

  @Override
  final List<double[]> memory() {
    return Stream.concat(Stream.of(taken), remembered()).toList();
  }

  private boolean defers() {
    return suits && !lane.isDense();
  }

  private int now() {
    return (int) taken[taken.length - 1];
  }

  private void refresh(int[] listed, int count) {
    int now = now();
    for (int i = 0; now > 0 && i < count; i++) {
      for (int j = listed[i] * k, end = j + k; j < end; j++) {
        if (taken[j] < now) {
          catchUp(j, (int) taken[j], now, lane.point, sum, true);
          taken[j] = now;
        }
      }
    }
  }

  private void catchUpAll(double[] x, double[] sums, boolean keep) {
    for (int j = 0, now = now(); j < firstLayer; j++) {
      if (taken[j] < now) {
        catchUp(j, (int) taken[j], now, x, sums, keep);
      }
    }
  }

  @Override
  final double[] point() {
    double[] x = lane.point.clone();
    catchUpAll(x, new double[0], false);
    return x;
  }

  @Override
  final double[] mean() {
    double[] sums = sum.clone();
    catchUpAll(lane.point.clone(), sums, false);
    return mean(sums);
  }

  @Override
  final void average(double next) {
    if (!defers()) {
      super.average(next);
      return;
    }
    sum = sum.length == 0 ? new double[lane.point.length] : sum;
    weight = next;
    averagedWeight += next;
  }

  @Override
  final double productWith(Lane other) {
    return defers() ? sparseProduct(other, features, k, l2, penalised) : super.productWith(other);
  }

  @Override
  final void stepApart(
      double stepSize, int[] listed, UnaryOperator<double[]> moved, IntToDoubleFunction metric) {
    if (!defers()) {
      super.stepApart(stepSize, listed, moved, metric);
      return;
    }
    if (now() == window || (now() > 0 && !canDefer(stepSize, weight))) {
      catchUpAll(lane.point, sum, true);
      Arrays.fill(taken, 0);
    }
    begin(stepSize);
    int now = now();
    lossSquared = 0;
    // The penalty's gradient has an entry for every weight, so the batch estimate is unknown.
    crossProduct = l2 == 0 ? 0 : Double.NaN;
    double[] gradient = new double[listed.length];
    Arrays.setAll(gradient, i -> take(listed[i], now));
    double[] values = moved.apply(gradient);
    for (int i = 0; i < listed.length; i++) {
      lane.point[listed[i]] = values[i];
    }
    for (int t = 0, count = lane.touchedCount(features); t < count; t++) {
      move(lane.touched(t) * k, k, now, stepSize);
    }
    move(firstLayer, lane.point.length - firstLayer, now, stepSize);
    defer(now, stepSize, weight);
    taken[taken.length - 1]++;
    weight = 0;
  }

  private void move(int from, int count, int now, double stepSize) {
    for (int j = from; j < from + count; j++) {
      if (taken[j] <= now) {
        double gradient = take(j, now);
        lane.point[j] -= stepSize * direction(j, gradient, j < penalised ? l2 : 0);
      }
    }
  }

  /** Counts this step for parameter j, and returns its entry of u + r. */
  private double take(int j, int now) {
    double ofLoss = lane.gradient[j];
    lane.gradient[j] = 0;
    lossSquared += ofLoss * ofLoss;
    taken[j] = now + 1;
    if (weight > 0) {
      sum[j] += weight * lane.point[j];
    }
    return j < penalised ? ofLoss + l2 * lane.point[j] : ofLoss;
  }
}
