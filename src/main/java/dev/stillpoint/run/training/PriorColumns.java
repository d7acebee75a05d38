package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.EarlierFeatures;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.run.options.TrainOptions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Has a run read its columns as its prior's run did. A weight means something only for the feature
 * that it was fitted to, so a run that would lose one of those features is refused.
 */
final class PriorColumns {
  /** A stage's parameters name these itself, also for scoring. */
  static final List<Setting> ROLES =
      List.of(Setting.LABEL, Setting.WEIGHT, Setting.OFFSET, Setting.EXPOSURE);

  /** A run may add to these lists. */
  private static final List<Setting> LISTS =
      List.of(
          Setting.CATEGORICAL,
          Setting.CROSS,
          Setting.LOG,
          Setting.BINS,
          Setting.EDGES,
          Setting.MISSING_VALUE,
          Setting.DATE_FORMAT,
          Setting.LABEL_MAP);

  private final Model prior;
  private final ReadOptions earlier;

  PriorColumns(Model prior) {
    this.prior = prior;
    ReadOptions stored = ReadOptions.DEFAULTS;
    for (Setting setting : Setting.values()) {
      String value = prior.option(setting);
      stored = value != null && stored.holds(setting) ? stored.with(setting, value) : stored;
    }
    earlier = stored;
  }

  /** The options with the earlier run's settings, and with those of its roles that are unset. */
  TrainOptions addTo(TrainOptions given, List<Setting> roles) {
    ReadOptions own = given.data();
    refuseConflicts(own, roles);
    List<Setting> brought = new ArrayList<>(LISTS);
    brought.addAll(List.of(Setting.HASH_BITS, Setting.POSITIVE));
    if (prior.mapping().kind() == FeatureMapping.Kind.TABLE) {
      brought.addAll(roles);
      if (own.offset() != null || own.exposure() != null) {
        // One may be the other's logarithm, which must not count twice.
        brought.removeAll(List.of(Setting.OFFSET, Setting.EXPOSURE));
      }
      brought.addAll(
          own.features().isEmpty() ? List.of(Setting.FEATURES, Setting.EXCLUDE) : List.of());
    }
    Map<Setting, Object> before = earlier.settings();
    Map<Setting, Object> now = own.settings();
    // A pattern says how a file writes its dates, so the new file's own replaces the earlier one.
    Set<String> patterned = own.dateFormats().keySet();
    before.put(
        Setting.DATE_FORMAT,
        earlier.dateFormat().stream()
            .filter(rule -> !patterned.contains(rule.substring(0, rule.lastIndexOf('=')).strip()))
            .toList());
    // Among words the rarer is positive, and in the new rows that may be the other one.
    List<String> classes = prior.labels().classes();
    if (given.objective().loss().isBinary()
        && classes.size() == 2
        && classes.stream().anyMatch(c -> Double.isNaN(Cells.number(c)))) {
      before.put(Setting.POSITIVE, classes.get(1));
    }
    TrainOptions options = given;
    for (Setting setting : brought) {
      if (before.get(setting) instanceof List<?> old && now.get(setting) instanceof List<?> added) {
        options =
            added.containsAll(old)
                ? options
                : options.with(setting, Stream.concat(old.stream(), added.stream()).toList());
      } else if (before.containsKey(setting) && !now.containsKey(setting)) {
        options = options.with(setting, before.get(setting));
      }
    }
    return options;
  }

  EarlierFeatures features() {
    return new EarlierFeatures(prior.mapping(), earlier.exclude());
  }

  /** What {@link #addTo} changed, as the flags that would say the same. */
  static List<String> changes(TrainOptions given, TrainOptions brought) {
    Map<Setting, Object> own = given.data().settings();
    return brought.data().settings().entrySet().stream()
        .filter(one -> !one.getValue().equals(own.get(one.getKey())))
        .map(one -> one.getKey() + " " + OptionText.of(one.getValue()))
        .toList();
  }

  private void refuseConflicts(ReadOptions own, List<Setting> roles) {
    for (Setting setting :
        List.of(Setting.HASH_BITS, Setting.LABEL, Setting.OFFSET, Setting.EXPOSURE)) {
      Object before = earlier.settings().get(setting);
      Object now = own.settings().get(setting);
      if (before != null && now != null && (roles.contains(setting) || !ROLES.contains(setting))) {
        requireSame(setting, before, now);
      }
    }
    Map<String, List<Double>> edges = earlier.binEdges();
    own.binEdges()
        .forEach(
            (column, now) ->
                requireSame(
                    Setting.EDGES,
                    column + "=" + OptionText.of(edges.getOrDefault(column, now)),
                    column + "=" + OptionText.of(now)));
    Map<String, Integer> bins = earlier.binCounts();
    own.binCounts()
        .forEach(
            (column, count) ->
                requireSame(
                    Setting.BINS,
                    column + ":" + bins.getOrDefault(column, count),
                    column + ":" + count));
  }

  private static void requireSame(Setting setting, Object before, Object now) {
    if (!before.toString().equalsIgnoreCase(now.toString())) {
      throw new InputException(
          "%s %s conflicts with %s, whose model has %1$s %s. Leave %1$s out: the prior brings it."
              .formatted(setting, now, Setting.PRIOR, before));
    }
  }

  /**
   * Refuses new features that leave one of the prior's weights without a place.
   *
   * @param sources for each new feature, the prior's, or -1
   */
  static void requireAll(Model prior, int[] sources) {
    BitSet lost = new BitSet();
    int k = prior.architecture().margins();
    for (int j = 0; j < prior.architecture().weights(); j++) {
      if (prior.parameters()[j] != 0) {
        lost.set(j / k);
      }
    }
    for (int source : sources) {
      if (source >= 0) {
        lost.clear(source);
      }
    }
    if (lost.isEmpty()) {
      return;
    }
    List<String> terms =
        prior.mapping().terms().stream()
            .filter(term -> !lost.get(term.first(), term.end()).isEmpty())
            .map(FeatureMapping.Term::name)
            .toList();
    throw new InputException(
        "%s would lose %s of the earlier model, for %s. Keep them in the data, and give no option that reads them otherwise; or start from that model with %s, which holds nothing."
            .formatted(
                Setting.PRIOR,
                Phrases.count(lost.cardinality(), "weight"),
                Phrases.list(
                    terms.isEmpty()
                        ? lost.stream().mapToObj(prior.mapping().names()::get).toList()
                        : terms),
                Setting.INIT));
  }
}
