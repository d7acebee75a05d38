package dev.stillpoint.run.report;

import static dev.stillpoint.run.training.StudyTables.HIGH;
import static dev.stillpoint.run.training.StudyTables.LOW;
import static dev.stillpoint.run.training.StudyTables.MEAN;

import dev.stillpoint.run.training.Combination;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.stats.stationarity.Observations.Quantity;
import dev.stillpoint.stats.stationarity.Score;
import dev.stillpoint.stats.stationarity.Triple;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A combination's rows of a study's trace: those at which the column of the horizontal axis rises.
 *
 * @param index of the combination, from 0
 * @param pen see {@link Chart#pen}
 */
record StudyCurve(Study study, int index, int pen, String axis) {
  Combination combination() {
    return study.combinations().get(index);
  }

  double[] column(String name) {
    Trace trace = study.trace();
    DoubleStream.Builder values = DoubleStream.builder();
    // The axis of a cost is logarithmic, and has no 0.
    double next = axis.equals(Trace.STEP) ? 0 : Double.MIN_VALUE;
    for (int row = 0; row < trace.size(); row++) {
      if (trace.get(row, Trace.COMBINATION) == index + 1 && trace.get(row, axis) >= next) {
        values.add(trace.get(row, name));
        next = Math.nextUp(trace.get(row, axis));
      }
    }
    return values.build().toArray();
  }

  /** Draws a column less an offset, with its limits if the trace has them. */
  void draw(Chart chart, String label, String name, double offset) {
    String prefix = name.equals(MEAN) ? "" : name + "_";
    double[] low = less(prefix + LOW, offset);
    chart.pen(pen).band(label, column(axis), less(name, offset), low, less(prefix + HIGH, offset));
  }

  /** Draws what a ranking is by. */
  void draw(Chart chart, String label, Score score) {
    switch (score) {
      case GRADIENT_NORM -> draw(chart, label, MEAN, 0);
      case OBJECTIVE -> draw(chart, label, Measurements.OBJECTIVE, 0);
      case VALIDATION_LOSS -> draw(chart, label, Measurements.VALIDATION_LOSS, 0);
      case WEIGHTED -> {
        StudyCurve fromStart = new StudyCurve(study, index, pen, Trace.STEP);
        chart.pen(pen).line(label, fromStart.column(axis), fromStart.weightedMeans());
      }
    }
  }

  private double[] less(String name, double offset) {
    return Arrays.stream(column(name)).map(value -> value - offset).toArray();
  }

  /**
   * At each row's step T, the mean of E|grad f(x_t)| over t below T with the theorem's weights. The
   * norm is taken to be linear between two rows.
   */
  double[] weightedMeans() {
    double[] steps = column(Trace.STEP);
    double[] norms = column(MEAN);
    double[] means = new double[steps.length];
    Arrays.fill(means, Double.NaN);
    double sum = 0;
    double weights = 0;
    for (int i = 1; i < means.length; i++) {
      double length = steps[i] - steps[i - 1];
      double weight = combination().guarantee().weight((long) steps[i - 1], (long) steps[i]);
      // The steps from one measurement up to the next, which is not among them.
      sum += weight * (norms[i - 1] + (norms[i] - norms[i - 1]) * (length - 1) / (2 * length));
      weights += weight;
      means[i] = sum / weights;
    }
    return means;
  }

  /** The mean over the replicas at each row, of a quantity that the trace lacks. */
  double[] means(Quantity quantity) {
    return Arrays.stream(column(Trace.STEP))
        .map(step -> combination().observations().mean(quantity, (long) step))
        .toArray();
  }

  /** The mean over the replicas of 2 a (f - floor) + b |grad f|^2 + c, as in {@link Triple}. */
  double[] secondMoments(double a, double b, double c, double floor) {
    double[] steps = column(Trace.STEP);
    double[] values = means(Quantity.OBJECTIVE);
    for (int i = 0; i < values.length; i++) {
      double[] norms = combination().observations().at(Quantity.GRADIENT_NORM, (long) steps[i]);
      values[i] = 2 * a * (values[i] - floor) + b * StatUtils.sumSq(norms) / norms.length + c;
    }
    return values;
  }
}
