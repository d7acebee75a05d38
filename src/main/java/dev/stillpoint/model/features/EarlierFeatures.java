package dev.stillpoint.model.features;

import dev.stillpoint.model.features.ColumnMapping.Encoding;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the features of an earlier model in a new one, though the new rows may lack them.
 *
 * @param excluded the columns that its run left out, which the new rows need not have
 */
public record EarlierFeatures(FeatureMapping earlier, List<String> excluded)
    implements Serializable {
  /** Of no model. */
  public static final EarlierFeatures NONE = new EarlierFeatures(FeatureMapping.vector(0));

  public EarlierFeatures(FeatureMapping earlier) {
    this(earlier, List.of());
  }

  /** The first of the earlier encodings of a column, if it has any. */
  public @Nullable ColumnMapping column(String name) {
    int found = Cells.find(earlier.columns().stream().map(ColumnMapping::name).toList(), name);
    return found < 0 ? null : earlier.columns().get(found);
  }

  /** Numbered features, over both ranges of indices; any other mapping as it is. */
  public FeatureMapping widen(FeatureMapping learnt) {
    if (learnt.kind() != FeatureMapping.Kind.INDICES || earlier.kind() != learnt.kind()) {
      return learnt;
    }
    int first = Math.min(learnt.firstIndex(), earlier.firstIndex());
    return FeatureMapping.indexed(
        first,
        Math.max(learnt.firstIndex() + learnt.size(), earlier.firstIndex() + earlier.size())
            - first);
  }

  /** A column with the earlier categories too, or with the earlier bins. */
  public ColumnMapping widen(ColumnMapping learnt) {
    ColumnMapping before = find(learnt.name(), learnt.encoding());
    if (before == null
        || (learnt.encoding() != Encoding.BINS && learnt.encoding() != Encoding.CATEGORIES)) {
      return learnt;
    }
    CellRules rules = earlier.rules().of(before.name());
    ColumnEncoder encoder = new ColumnEncoder(before, rules.prose() ? rules : CellRules.USUAL);
    // The earlier spelling of a value stays.
    Stream<String> added =
        learnt.categories().stream().filter(value -> encoder.key(value) == ColumnEncoder.UNSEEN);
    return learnt.withKeys(
        Stream.concat(before.categories().stream(), added).sorted().toList(),
        before.edges(),
        learnt.gapless() && before.gapless());
  }

  /** A cross of widened columns, with the earlier pairs too. */
  public Cross widen(Cross learnt, List<ColumnMapping> columns) {
    ColumnMapping first = columns.get(learnt.first());
    ColumnMapping second = columns.get(learnt.second());
    Set<Long> pairs = new TreeSet<>(learnt.pairs());
    for (Cross cross : learnt.hashed() ? List.<Cross>of() : earlier.crosses()) {
      ColumnMapping one = earlier.columns().get(cross.first());
      ColumnMapping other = earlier.columns().get(cross.second());
      if (one.equals(find(first.name(), first.encoding()))
          && other.equals(find(second.name(), second.encoding()))) {
        long[] firstKeys = keysIn(first, one);
        long[] secondKeys = keysIn(second, other);
        cross
            .pairs()
            .forEach(
                pair ->
                    pairs.add(
                        firstKeys[(int) (pair / other.keys())] * second.keys()
                            + secondKeys[(int) (pair % other.keys())]));
      }
    }
    return new Cross(learnt.first(), learnt.second(), learnt.hashed(), List.copyOf(pairs));
  }

  /**
   * A table of widened columns, with the earlier reference values. The earlier coefficients are
   * relative to those, so they must not get coefficients of their own.
   */
  public FeatureMapping withReferences(FeatureMapping learnt) {
    List<ColumnMapping> columns = learnt.columns().stream().map(this::withReference).toList();
    return columns.equals(learnt.columns()) ? learnt : References.over(learnt, columns);
  }

  private ColumnMapping withReference(ColumnMapping widened) {
    ColumnMapping before = find(widened.name(), widened.encoding());
    Integer key = before == null ? null : before.reference();
    return before == null || key == null
        ? widened
        : widened.withReference((int) keysIn(widened, before)[key]);
  }

  private static long[] keysIn(ColumnMapping widened, ColumnMapping before) {
    return before.categories().isEmpty()
        ? IntStream.range(0, before.keys()).asLongStream().toArray()
        : before.categories().stream().mapToLong(new ColumnEncoder(widened)::key).toArray();
  }

  private @Nullable ColumnMapping find(String name, Encoding encoding) {
    return earlier.columns().stream()
        .filter(column -> column.encoding() == encoding && column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(null);
  }
}
