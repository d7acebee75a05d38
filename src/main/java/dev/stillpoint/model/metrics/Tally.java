package dev.stillpoint.model.metrics;

import dev.stillpoint.math.linalg.Moments;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.NamedLoss;
import dev.stillpoint.math.objective.ScalarLoss;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The sums over rows that {@link Quality} comes from. Tallies of different rows merge. */
public final class Tally implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Loss loss;
  private final Labels labels;

  /** Keyed by actual * classes + predicted; sparse, as there may be thousands of classes. */
  private final TreeMap<Long, double[]> confusion = new TreeMap<>();

  private long rows;
  private boolean hasOffsets;
  private boolean hasNegativeLabel;

  private double logLoss;
  private double squaredErrors;
  private double absoluteErrors;

  /** Under a log link: the model's loss, and that of the offsets alone. */
  private double halfDeviance;

  private double halfDevianceOfOffsets;

  /**
   * Each row's label less its offset, or under a log link over its exposure. Their mean is the best
   * constant: under the weights of the squared error, and under those of the deviance.
   */
  private final Moments levels = new Moments();

  private final Moments levelsForDeviance = new Moments();

  private final Moments targets = new Moments();
  private final Bins byPrediction = new Bins();
  private final Bins byResidual = new Bins();
  private final @Nullable ThresholdCounts thresholds;

  public Tally(Model model) {
    loss = model.architecture().loss();
    labels = model.labels();
    thresholds = labels.classes().size() == 2 ? new ThresholdCounts(model) : null;
  }

  /** Adds a regression's row, given the model's output with the offset. */
  public void addNumber(double output, double label, double rowWeight, double offset) {
    rows++;
    if (rowWeight == 0) {
      return;
    }
    targets.add(label, rowWeight);
    hasNegativeLabel |= label < 0;
    double residual = label - (loss.hasLogLink() ? Math.exp(output) : output);
    squaredErrors += rowWeight * residual * residual;
    absoluteErrors += rowWeight * Math.abs(residual);
    if (loss instanceof Family family && loss.hasLogLink()) {
      halfDeviance += rowWeight * family.value(output, label);
      halfDevianceOfOffsets += rowWeight * family.value(offset, label);
      double exposure = family.mean(offset);
      levels.add(label / exposure, rowWeight * exposure * exposure);
      levelsForDeviance.add(label / exposure, rowWeight * family.information(offset));
    } else {
      levels.add(label - offset, rowWeight);
      byPrediction.add(output, residual, rowWeight);
      byResidual.add(residual, residual, rowWeight);
    }
  }

  /** Adds a classifier's row, whose label is coded as {@link Labels} says. */
  public void add(Prediction prediction, double label, double rowWeight, double offset) {
    rows++;
    if (rowWeight == 0) {
      return;
    }
    targets.add(label, rowWeight);
    hasOffsets |= offset != 0;
    int actual = labels.classOf(label);
    long cell = (long) actual * labels.classes().size() + prediction.classIndex();
    count(cell, rowWeight);
    if (thresholds != null) {
      thresholds.add(prediction.score(), actual, rowWeight);
    }
    if (loss.isProbabilistic()) {
      int claimed = thresholds != null ? 1 : prediction.classIndex();
      byPrediction.add(prediction.probabilities()[claimed], actual == claimed ? 1 : 0, rowWeight);
      // From the outputs: a probability that rounds to 0 would make the loss infinite.
      int k = labels.outputs();
      double[] weights = {rowWeight};
      logLoss +=
          loss.formulas(k)
              .slopes(1, prediction.outputs(), new double[] {label}, weights, new double[k]);
    }
  }

  private void count(long cell, double weight) {
    confusion.computeIfAbsent(cell, absent -> new double[1])[0] += weight;
  }

  public void merge(Tally other) {
    rows += other.rows;
    hasOffsets |= other.hasOffsets;
    hasNegativeLabel |= other.hasNegativeLabel;
    logLoss += other.logLoss;
    squaredErrors += other.squaredErrors;
    absoluteErrors += other.absoluteErrors;
    halfDeviance += other.halfDeviance;
    halfDevianceOfOffsets += other.halfDevianceOfOffsets;
    levels.merge(other.levels);
    levelsForDeviance.merge(other.levelsForDeviance);
    other.confusion.forEach((cell, count) -> count(cell, count[0]));
    targets.merge(other.targets);
    byPrediction.merge(other.byPrediction);
    byResidual.merge(other.byResidual);
    if (thresholds != null && other.thresholds != null) {
      thresholds.merge(other.thresholds);
    }
  }

  /** The sum of the rows' weights. */
  public double weight() {
    return targets.weight();
  }

  /** Whether a regression's labels are amounts, so that shares of their sum mean something. */
  public boolean hasShares() {
    return !hasNegativeLabel && targets.mean() > 0;
  }

  /** The loss, if the best constant has no closed form: for rows of both classes, with offsets. */
  public @Nullable ScalarLoss lossOverOffsets() {
    boolean known = !(loss instanceof NamedLoss);
    return hasOffsets && targets.variance() > 0 && known ? (ScalarLoss) loss : null;
  }

  /** All but what depends on the order of the scores. */
  public Quality quality() {
    Map<Double, ScoreCounts.Totals> above = thresholds == null ? Map.of() : thresholds.above();
    return new Quality(metrics(), constant(), List.of(), above, byPrediction, byResidual, null);
  }

  /** The best intercept on top of a regression's offsets, or the classes' shares. */
  private Metrics constant() {
    if (loss.isRegression()) {
      // The deviance from any point is that from the mean, plus the mean's from the point.
      double ofMean =
          loss instanceof Family family
              ? levelsForDeviance.weight() * family.value(0, levelsForDeviance.mean())
              : 0;
      return ofRegression(
          levels.variance() * (levels.weight() / weight()),
          null,
          Math.max(0, halfDevianceOfOffsets - ofMean) / weight());
    }
    Map<Long, Double> shares = new TreeMap<>();
    confusion.forEach(
        (cell, count) ->
            shares.merge(cell / labels.classes().size(), count[0] / weight(), Double::sum));
    double entropy = shares.values().stream().mapToDouble(share -> -share * Math.log(share)).sum();
    return ofClasses(Math.max(0, entropy), Collections.max(shares.values()), null);
  }

  private Metrics ofRegression(double meanSquare, @Nullable Double mae, double meanLoss) {
    Double r2 = targets.variance() > 0 ? 1 - meanSquare / targets.variance() : null;
    Double mean = loss.hasLogLink() ? 2 * meanLoss : null;
    return new Metrics(rows, null, null, null, null, Math.sqrt(meanSquare), r2, mae, mean, null);
  }

  private Metrics ofClasses(
      double meanLoss, double accuracy, @Nullable Map<String, Map<String, Number>> table) {
    Double mean = loss.isProbabilistic() ? meanLoss : null;
    return new Metrics(rows, mean, accuracy, null, null, null, null, null, null, table);
  }

  private Metrics metrics() {
    double weight = weight();
    if (loss.isRegression()) {
      return ofRegression(squaredErrors / weight, absoluteErrors / weight, halfDeviance / weight);
    }
    List<String> classes = labels.classes();
    Map<String, Map<String, Number>> table = new LinkedHashMap<>();
    double correct = 0;
    for (Map.Entry<Long, double[]> cell : confusion.entrySet()) {
      int actual = (int) (cell.getKey() / classes.size());
      int predicted = (int) (cell.getKey() % classes.size());
      correct += actual == predicted ? cell.getValue()[0] : 0;
      table
          .computeIfAbsent(classes.get(actual), name -> new LinkedHashMap<>())
          .put(classes.get(predicted), wholeIfPossible(cell.getValue()[0]));
    }
    return ofClasses(logLoss / weight, correct / weight, table);
  }

  /**
   * A count that is whole but for rounding, as after dividing out class weights, becomes a long.
   */
  private static Number wholeIfPossible(double count) {
    if (Math.abs(count - Math.rint(count)) <= 1e-12 * count && count < 0x1p63) {
      return Math.round(count);
    }
    return count;
  }
}
