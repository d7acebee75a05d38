package dev.stillpoint.model;

import dev.stillpoint.objective.Loss;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The sums over rows that {@link Metrics} come from. Tallies of different rows merge. */
public final class Tally implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Loss loss;
  private final Labels labels;

  /** Keyed by actual * classes + predicted; sparse, as there may be thousands of classes. */
  private final TreeMap<Long, Double> confusion = new TreeMap<>();

  private long rows;
  private double weight;
  private double logLoss;
  private double squaredErrors;
  private double labelMean;

  /** The sum of the labels' squared distances from their mean. */
  private double labelSpread;

  public Tally(Model model) {
    loss = model.architecture().loss();
    labels = model.labels();
  }

  /** Adds a row whose label is coded as {@link Labels} says. */
  public void add(Prediction prediction, double label, double rowWeight) {
    rows++;
    if (rowWeight == 0) {
      return;
    }
    addLabels(rowWeight, label, 0);
    if (loss.isRegression()) {
      double error = prediction.score() - label;
      squaredErrors += rowWeight * error * error;
      return;
    }
    long cell = (long) labels.classOf(label) * labels.classes().size() + prediction.classIndex();
    confusion.merge(cell, rowWeight, Double::sum);
    if (loss.isProbabilistic()) {
      // From the outputs: a probability that rounds to 0 would make the loss infinite.
      int k = labels.outputs();
      double[] weights = {rowWeight};
      logLoss +=
          loss.formulas(k)
              .slopes(1, prediction.outputs(), new double[] {label}, weights, new double[k]);
    }
  }

  public void merge(Tally other) {
    rows += other.rows;
    logLoss += other.logLoss;
    squaredErrors += other.squaredErrors;
    other.confusion.forEach((cell, count) -> confusion.merge(cell, count, Double::sum));
    if (other.weight > 0) {
      addLabels(other.weight, other.labelMean, other.labelSpread);
    }
  }

  /** Pools around the means, which keeps the digits of labels that are far from zero. */
  private void addLabels(double otherWeight, double otherMean, double otherSpread) {
    double distance = otherMean - labelMean;
    double share = otherWeight / (weight + otherWeight);
    labelSpread += otherSpread + weight * share * distance * distance;
    labelMean += share * distance;
    weight += otherWeight;
  }

  /** The sum of the rows' weights. */
  public double weight() {
    return weight;
  }

  /** All metrics but those of {@link Metrics#withRanking}. */
  public Metrics metrics() {
    if (loss.isRegression()) {
      Double r2 = labelSpread > 0 ? 1 - squaredErrors / labelSpread : null;
      return new Metrics(rows, null, null, null, null, Math.sqrt(squaredErrors / weight), r2, null);
    }
    List<String> classes = labels.classes();
    Map<String, Map<String, Number>> table = new LinkedHashMap<>();
    double correct = 0;
    for (Map.Entry<Long, Double> cell : confusion.entrySet()) {
      int actual = (int) (cell.getKey() / classes.size());
      int predicted = (int) (cell.getKey() % classes.size());
      correct += actual == predicted ? cell.getValue() : 0;
      table
          .computeIfAbsent(classes.get(actual), name -> new LinkedHashMap<>())
          .put(classes.get(predicted), wholeIfPossible(cell.getValue()));
    }
    Double meanLogLoss = loss.isProbabilistic() ? logLoss / weight : null;
    return new Metrics(rows, meanLogLoss, correct / weight, null, null, null, null, table);
  }

  private static Number wholeIfPossible(double count) {
    if (count == (double) (long) count) {
      return (long) count;
    }
    return count;
  }
}
