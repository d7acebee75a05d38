package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.run.options.Strength;
import dev.stillpoint.stats.penalty.Groups;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * How the penalty sorts the features. Each text column, binned column, cross and array is a group,
 * and so are the numbers, and all that is hashed.
 *
 * @param numbers the features that are amounts, and not signs that a value occurs
 */
record PenaltyGroups(Groups groups, BitSet numbers) {
  private static final String NUMBERS = "(numbers)";

  /** In arrays, vectors and LIBSVM files, a feature that most rows have is a number. */
  private static final double MOST = 0.5;

  static PenaltyGroups of(FeatureMapping mapping, DataStatistics statistics) {
    Map<String, Integer> places = new LinkedHashMap<>();
    int[] ofFeature = new int[mapping.size()];
    BitSet numbers = new BitSet();
    ToIntFunction<String> place = name -> places.computeIfAbsent(name, absent -> places.size());
    int next = 0;
    for (ColumnMapping column : mapping.columns()) {
      int end = next + column.width();
      if (column.encoding() == Encoding.POSITIONS) {
        double[] shares = statistics.featureSums().present();
        String sparse = column.name() + " (sparse)";
        for (int j = next; j < end; j++) {
          numbers.set(j, shares[j] > MOST);
          ofFeature[j] = place.applyAsInt(numbers.get(j) ? column.name() : sparse);
        }
      } else if (end > next) {
        boolean number = column.encoding() == Encoding.NUMBER || column.encoding() == Encoding.LOG;
        numbers.set(next, end, number);
        Arrays.fill(ofFeature, next, end, place.applyAsInt(number ? NUMBERS : column.name()));
      }
      next = end;
    }
    if (mapping.kind() != FeatureMapping.Kind.TABLE) {
      double[] shares = statistics.featureSums().present();
      for (int j = 0; j < shares.length; j++) {
        numbers.set(j, shares[j] > MOST);
        ofFeature[j] = place.applyAsInt(numbers.get(j) ? NUMBERS : "(sparse)");
      }
    }
    for (FeatureMapping.Term term : mapping.terms()) {
      if (term.first() >= next) {
        String name = term.first() < mapping.firstBucket() ? term.name() : "(hashed)";
        Arrays.fill(ofFeature, term.first(), term.end(), place.applyAsInt(name));
      }
    }
    return new PenaltyGroups(new Groups(List.copyOf(places.keySet()), ofFeature), numbers);
  }

  List<Strength> named(double[] strengths) {
    return IntStream.range(0, strengths.length)
        .mapToObj(g -> new Strength(groups.names().get(g), strengths[g]))
        .toList();
  }

  /** Given strengths in the order of the groups, which they must match. */
  double[] inOrder(List<Strength> given) {
    List<String> names = given.stream().map(Strength::column).toList();
    if (names.size() != groups.count() || !names.containsAll(groups.names())) {
      throw new InputException(
          "%s must name each of these once: %s."
              .formatted(Setting.STRENGTH, String.join(", ", groups.names())));
    }
    return groups.names().stream()
        .mapToDouble(name -> given.get(names.indexOf(name)).value())
        .toArray();
  }
}
