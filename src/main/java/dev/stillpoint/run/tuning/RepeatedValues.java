package dev.stillpoint.run.tuning;

import dev.stillpoint.Setting;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.FeatureMapping.Term;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.FeatureMeans;
import dev.stillpoint.rounds.question.Pass;
import dev.stillpoint.run.training.LoadedProblem;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The text columns with many values that repeat, such as the id of a customer with several rows.
 */
final class RepeatedValues {
  /** Fewer values than this are kinds, all of which a model will have seen. */
  private static final int MANY = 20;

  private static final double ROUNDING = 1e-9;

  private final LoadedProblem loaded;
  private final List<Term> columns;

  RepeatedValues(LoadedProblem loaded) {
    this.loaded = loaded;
    FeatureMapping mapping = loaded.data().mapping();
    List<String> texts =
        mapping.columns().stream()
            .filter(column -> column.encoding() == ColumnMapping.Encoding.CATEGORIES)
            .filter(column -> column.width() >= MANY && column.width() < loaded.data().inputRows())
            .map(ColumnMapping::name)
            .filter(name -> !mapping.rules().of(name).prose())
            .toList();
    columns = mapping.terms().stream().filter(term -> texts.contains(term.name())).toList();
  }

  /**
   * The column with the fewest values, and at least so many, of which each has a single label. To
   * predict the label of a value that it has seen takes no model, so only new values can test one.
   */
  @Nullable Term ownerOfLabel(int values) {
    if (columns.isEmpty()) {
      return null;
    }
    int features = loaded.data().features();
    Architecture shape = Architecture.linear(Losses.SQUARED, features, 1, true);
    double[] mean = new double[shape.size()];
    mean[features] = loaded.problem().statistics().labelMoments().mean();
    try (Data stored = loaded.problem().data().within(Subset.ALL);
        Data rows = stored.scaled(Scaling.none(shape))) {
      double[] shares = rows.ask(new FeatureMeans()).run().means();
      var pass = rows.ask(new Pass.At(mean)).run();
      return columns.stream()
          .filter(column -> column.end() - column.first() >= values)
          .filter(column -> explains(column, shares, pass.gradient(), 2 * pass.loss()))
          .max(Comparator.comparingInt(column -> column.first() - column.end()))
          .orElse(null);
    }
  }

  /**
   * Whether each row has one value, and all the label's variance lies between the values. That part
   * is the sum of slope^2 / share, with the slopes of the squared loss at the mean.
   */
  private static boolean explains(Term column, double[] shares, double[] slopes, double variance) {
    double between =
        IntStream.range(column.first(), column.end())
            .mapToDouble(j -> shares[j] > 0 ? slopes[j] * slopes[j] / shares[j] : 0)
            .sum();
    return Math.abs(Arrays.stream(shares, column.first(), column.end()).sum() - 1) < ROUNDING
        && Math.abs(between - variance) < ROUNDING * variance;
  }

  /** For rows that are held out one by one. */
  void note() {
    if (!columns.isEmpty()) {
      loaded.note(
          "The values of %s repeat across the folds, so the held-out figures are those of values that the model has seen. For new ones, such as new customers, use %s."
              .formatted(Phrases.list(columns.stream().map(Term::name).toList()), Setting.GROUP));
    }
  }
}
