package dev.stillpoint.optim.sgd;

import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.question.ReplicaBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * For a rule that has a closed form while a weight is in no batch. On sparse steps under L2 or no
 * penalty, such a weight waits, and takes all the steps that it missed when it is next read. So a
 * step costs only its batch. Reading the whole point changes nothing, so measurements change no
 * bit.
 */
abstract class DeferredWeights extends CoordinateWeights {
  private static final int FETCHED = 128;

  /** After so many steps every weight catches up, which bounds what a rule must keep of them. */
  final int window;

  private final boolean suits;

  /** The steps of the window that each parameter has taken, and last the number of all of them. */
  private final double[] taken;

  private double weight;

  /** Keeps the compiler from dropping a prefetch. */
  @SuppressWarnings("UnusedVariable")
  private double fetched;

  DeferredWeights(Problem problem, int stream, double[] start) {
    super(problem, stream, start);
    suits = ScaledWeights.suits(problem);
    window = Math.max(64, Math.min(4096, Integer.highestOneBit(firstLayer / 8)));
    taken = new double[start.length + 1];
    buffer.beforeReading = this::refresh;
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

  /** What the rule itself remembers; first, a number for each parameter. */
  abstract List<double[]> remembered();

  @Override
  final List<double[]> memory() {
    return Stream.concat(Stream.of(taken), remembered().stream()).toList();
  }

  private boolean defers() {
    return suits && !buffer.isDense();
  }

  private int now() {
    return (int) taken[taken.length - 1];
  }

  private void refresh(int[] listed, int count) {
    int now = now();
    for (int i = 0; now > 0 && i < count; i++) {
      if (i % FETCHED == 0) {
        fetch(listed, i, Math.min(count, i + FETCHED));
      }
      for (int j = listed[i] * k, end = j + k; j < end; j++) {
        if (taken[j] < now) {
          catchUp(j, (int) taken[j], now, buffer.point, sum, true);
          taken[j] = now;
        }
      }
    }
  }

  /** Reads all that a step needs of some weights, so that the waits for memory overlap. */
  private void fetch(int[] listed, int from, int to) {
    double all = 0;
    for (double[] array : List.of(taken, buffer.point, buffer.gradient, sum, remembered().get(0))) {
      for (int i = from; i < to && array.length > 0; i++) {
        all += array[listed[i] * k];
      }
    }
    fetched = all;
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
    double[] x = buffer.point.clone();
    catchUpAll(x, new double[0], false);
    return x;
  }

  @Override
  final double[] mean() {
    double[] sums = sum.clone();
    catchUpAll(buffer.point.clone(), sums, false);
    return mean(sums);
  }

  @Override
  final void average(double next) {
    if (!defers()) {
      super.average(next);
      return;
    }
    sum = sum.length == 0 ? new double[buffer.point.length] : sum;
    weight = next;
    averagedWeight += next;
  }

  @Override
  final double productWith(ReplicaBuffer other) {
    return defers() ? sparseProduct(other) : super.productWith(other);
  }

  @Override
  final void stepApart(double stepSize, int[] listed, UnaryOperator<double[]> moved) {
    if (!defers()) {
      super.stepApart(stepSize, listed, moved);
      return;
    }
    if (now() == window || (now() > 0 && !canDefer(stepSize, weight))) {
      catchUpAll(buffer.point, sum, true);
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
      buffer.point[listed[i]] = values[i];
    }
    for (int t = 0, count = buffer.touchedCount(features); t < count; t++) {
      move(buffer.touched(t) * k, k, now, stepSize);
    }
    move(firstLayer, buffer.point.length - firstLayer, now, stepSize);
    defer(now, stepSize, weight);
    taken[taken.length - 1]++;
    weight = 0;
  }

  private void move(int from, int count, int now, double stepSize) {
    for (int j = from; j < from + count; j++) {
      if (taken[j] <= now) {
        double gradient = take(j, now);
        buffer.point[j] -= stepSize * direction(j, gradient, j < penalised ? l2 : 0);
      }
    }
  }

  /** Counts this step for parameter j, and returns its entry of u + r. */
  private double take(int j, int now) {
    double ofLoss = buffer.gradient[j];
    buffer.gradient[j] = 0;
    lossSquared += ofLoss * ofLoss;
    taken[j] = now + 1;
    if (weight > 0) {
      sum[j] += weight * buffer.point[j];
    }
    return j < penalised ? ofLoss + l2 * buffer.point[j] : ofLoss;
  }
}
