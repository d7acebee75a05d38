package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.run.options.Bound;
import dev.stillpoint.run.options.ObjectiveOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns bounds on named features into a {@link Constraint}. Where several hold for a weight, all
 * do.
 */
final class WeightBounds {
  private final FeatureMapping mapping;
  private final List<String> classes;
  private final int k;
  private final Map<String, FeatureMapping.Term> byName = new LinkedHashMap<>();
  private final double[] lows;
  private final double[] highs;

  private WeightBounds(Architecture shape, PackedDataset data, Constraint.Limits box) {
    mapping = data.mapping();
    k = shape.margins();
    classes = k > 1 ? data.labels().classes() : List.of();
    lows = IntStream.range(0, shape.weights()).mapToDouble(box::low).toArray();
    highs = IntStream.range(0, shape.weights()).mapToDouble(box::high).toArray();
    byName.put("*", new FeatureMapping.Term("*", 0, mapping.size()));
    mapping.terms().forEach(term -> byName.put(term.name(), term));
  }

  /** The set that the options keep the weights in, on the features as given. */
  static Constraint of(ObjectiveOptions options, Architecture shape, PackedDataset data) {
    Constraint set = Objects.requireNonNullElse(options.project(), Constraint.none());
    if (options.bound().isEmpty()) {
      return set;
    }
    WeightBounds all = new WeightBounds(shape, data, (Constraint.Limits) set);
    all.findFeatures(options.bound());
    options.bound().forEach(all::add);
    return new Constraint.Bounds(all.lows, all.highs);
  }

  /** The same set for weights on scaled features. */
  static Constraint under(Scaling scaling, Constraint given) {
    if (!(given instanceof Constraint.Bounds bounds) || scaling.factors() == null) {
      return given;
    }
    return new Constraint.Bounds(
        scaling.fromOriginal(bounds.lows()), scaling.fromOriginal(bounds.highs()));
  }

  /** Only the names that are asked for are kept, since there may be millions. */
  private void findFeatures(List<Bound> bounds) {
    Set<String> wanted =
        bounds.stream()
            .flatMap(bound -> Stream.of(bound.feature(), withoutClass(bound.feature())))
            .collect(Collectors.toSet());
    List<String> names = mapping.names();
    for (int j = 0; j < names.size(); j++) {
      String name = names.get(j);
      if (wanted.contains(name)) {
        byName.putIfAbsent(name, new FeatureMapping.Term(name, j, j + 1));
      }
      // A vector's features go by their positions too.
      if (!mapping.vectorNames().isEmpty() && wanted.contains("" + j)) {
        byName.putIfAbsent("" + j, new FeatureMapping.Term(name, j, j + 1));
      }
    }
  }

  private String withoutClass(String name) {
    int at = name.lastIndexOf('@');
    return at > 0 && classes.contains(name.substring(at + 1)) ? name.substring(0, at) : name;
  }

  private void add(Bound bound) {
    String name =
        byName.containsKey(bound.feature()) ? bound.feature() : withoutClass(bound.feature());
    int only =
        name.equals(bound.feature())
            ? -1
            : classes.indexOf(bound.feature().substring(name.length() + 1));
    FeatureMapping.Term term = byName.get(name);
    if (term == null) {
      term = inAnyCase(name);
    }
    for (int j = term.first() * k; j < term.end() * k; j++) {
      if (only < 0 || j % k == only) {
        lows[j] = Math.max(lows[j], bound.low());
        highs[j] = Math.min(highs[j], bound.high());
      }
      if (lows[j] > highs[j]) {
        throw new InputException(
            "%s leaves no value for %s: its limits contradict each other."
                .formatted(Setting.BOUND, Cells.quote(mapping.names().get(j / k))));
      }
    }
  }

  private FeatureMapping.Term inAnyCase(String name) {
    List<FeatureMapping.Term> terms = mapping.terms();
    int term = Cells.find(terms.stream().map(FeatureMapping.Term::name).toList(), name);
    List<String> names = mapping.names().subList(0, mapping.firstBucket());
    int feature = term < 0 ? Cells.find(names, name) : -1;
    if (term < 0 && feature < 0) {
      throw new InputException(
          "%s: %s has no coefficient of its own. The features are %s."
              .formatted(Setting.BOUND, Cells.quote(name), Phrases.list(names)));
    }
    return term >= 0 ? terms.get(term) : new FeatureMapping.Term(name, feature, feature + 1);
  }
}
