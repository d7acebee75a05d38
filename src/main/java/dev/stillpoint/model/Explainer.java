package dev.stillpoint.model;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import dev.stillpoint.model.features.RowEncoder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the reasons for a linear model's scores. A term's contribution is the sum over its features
 * of the weight times the row's distance from the training mean. Together they are the row's output
 * less that of the average training row, offsets apart. Safe to share between threads.
 */
public final class Explainer {
  /** A column, a cross or a numbered feature, and what it adds to the output. */
  public record Reason(String name, double contribution) {}

  private static final Comparator<Map.Entry<Integer, Double>> LARGEST_FIRST =
      Comparator.<Map.Entry<Integer, Double>>comparingDouble(entry -> -Math.abs(entry.getValue()))
          .thenComparing(Map.Entry::getKey);

  private final Model model;
  private final double[] hashedMeans;

  /** Of the features whose term is known from their number: not the buckets that several share. */
  private final double[] means;

  private final List<String> names;
  private final int[] termOf;
  private final RowEncoder encoder;
  private final Scorer scorer;

  private final Map<Integer, Baseline> baselines = new ConcurrentHashMap<>();

  /**
   * For one output: the weights, each term's contribution in a row of zeros, and the terms by the
   * size of that.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Baseline(double[] weights, double[] ofZeros, int[] order) {}

  /** Refuses a model that has no reasons to give. */
  public Explainer(Model model) {
    TrainingMoments moments = model.moments();
    if (moments == null) {
      throw new InputException(
          Setting.EXPLAIN
              + (model.architecture().isLinear()
                  ? " needs the means of the training rows, which this model's release did not store. Train it again."
                  : " needs a linear model: a network's output is no sum over its columns."));
    }
    this.model = model;
    hashedMeans = moments.hashedMeans();
    means =
        Arrays.copyOf(
            moments.means(),
            hashedMeans.length > 0 ? model.mapping().firstBucket() : model.mapping().size());
    encoder = new RowEncoder(model.mapping());
    scorer = model.scorer();
    List<FeatureMapping.Term> terms = model.mapping().terms();
    Stream<String> ofTerms = terms.stream().map(FeatureMapping.Term::name);
    if (hashedMeans.length > 0) { // They take the place of the last term, which is all the buckets.
      ofTerms =
          Stream.concat(
              ofTerms.limit(terms.size() - 1), HashedShares.names(model.mapping()).stream());
    }
    names = terms.isEmpty() ? model.mapping().names() : ofTerms.toList();
    termOf = IntStream.range(0, means.length).toArray();
    for (int t = 0; t < terms.size() && terms.get(t).first() < means.length; t++) {
      Arrays.fill(termOf, terms.get(t).first(), terms.get(t).end(), t);
    }
  }

  /** The number of reasons that each row has. */
  public int terms() {
    return names.size();
  }

  /** What must be added up as a row's cells are read; null if its features tell all. */
  public @Nullable HashedShares shares() {
    return hashedMeans.length == 0
        ? null
        : new HashedShares(model.mapping(), model.parameters(), model.architecture().outputs());
  }

  /**
   * The largest contributions in size, for a table's row. Under softmax they are to the predicted
   * class's lead over the mean of all classes.
   */
  public List<Reason> reasons(Map<String, ? extends @Nullable Object> cells, int count) {
    Rows row = encoder.encode(cells);
    double[] shares = {};
    HashedShares hashed = shares();
    if (hashed != null) {
      HashedShares.Tally tally = hashed.new Tally();
      encoder.encode(cells, tally);
      shares = tally.take();
    }
    int output = model.architecture().outputs() == 1 ? 0 : scorer.score(row, 0).classIndex();
    return reasons(row, 0, shares, output, count);
  }

  /**
   * The same for a packed row.
   *
   * @param shares the row's {@link #shares}, if the model has any
   * @param predicted the class to explain under softmax; otherwise ignored
   */
  public List<Reason> reasons(Rows rows, int row, double[] shares, int predicted, int count) {
    int k = model.architecture().outputs();
    int output = k == 1 ? 0 : predicted;
    Baseline base = baselines.computeIfAbsent(output, this::baseline);
    Map<Integer, Double> sums = new HashMap<>();
    rows.forEach(
        row,
        (j, value) -> {
          if (j < means.length) {
            sums.put(
                termOf[j],
                sums.getOrDefault(termOf[j], base.ofZeros[termOf[j]]) + base.weights[j] * value);
          }
        });
    for (int t = 0, hashed = hashedMeans.length / k; t < hashed; t++) {
      sums.put(names.size() - hashed + t, lead(shares, t, output) - lead(hashedMeans, t, output));
    }
    // Of the terms that the row lacks, only the largest can count.
    for (int at = 0, added = 0; at < base.order.length && added < count; at++) {
      added += sums.putIfAbsent(base.order[at], base.ofZeros[base.order[at]]) == null ? 1 : 0;
    }
    return sums.entrySet().stream()
        .sorted(LARGEST_FIRST)
        .limit(count)
        .map(sum -> new Reason(names.get(sum.getKey()), sum.getValue() + 0.0))
        .toList();
  }

  /** The j-th of some values with one for each output; under softmax, less their mean. */
  private double lead(double[] values, int j, int output) {
    int k = model.architecture().outputs();
    return values[j * k + output]
        - (k == 1 ? 0 : Arrays.stream(values, j * k, (j + 1) * k).sum() / k);
  }

  private Baseline baseline(int output) {
    double[] weights = new double[means.length];
    double[] ofZeros = new double[names.size()];
    for (int j = 0; j < means.length; j++) {
      weights[j] = lead(model.parameters(), j, output);
      ofZeros[termOf[j]] -= weights[j] * means[j];
    }
    Comparator<Integer> bySize = Comparator.comparingDouble(t -> -Math.abs(ofZeros[t]));
    return new Baseline(
        weights,
        ofZeros,
        IntStream.range(0, ofZeros.length).boxed().sorted(bySize).mapToInt(t -> t).toArray());
  }
}
