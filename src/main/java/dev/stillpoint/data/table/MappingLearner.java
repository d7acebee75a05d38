package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.data.table.ColumnProfile.Collect;
import dev.stillpoint.data.table.ColumnProfile.Plan;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.ColumnMapping.Encoding;
import dev.stillpoint.model.features.ColumnMapping.Positions;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.EarlierFeatures;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.model.features.References;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides from a table's content how each column becomes features, and says what it decided. */
final class MappingLearner {
  private static final Pattern ID_NAME =
      Pattern.compile(
          "(?i:(.*[\\W_])?(id|uuid|guid)|id[\\W_].*|index|idx|#|no\\.?|row[\\W_]?(no|num|number)?"
              + "|(row|user|customer|client|account|order|passenger|patient|employee|record)id"
              + "|unnamed: \\d+|\\(column \\d+\\)|__index_level_\\d+__)|.*[a-z](Id|ID)");

  private static final String EMPTY = "Left out as empty: %s.";
  private static final String CONSTANT = "Left out as the same text in every row: %s.";
  private static final String ID =
      "Left out as a row id: %%s. To use such a column, list it in %s. To use its words, list it in %s."
          .formatted(Setting.FEATURES, Setting.TEXT);
  private static final String LABEL_COPY =
      "Left out as the label under other names: %s. To use it, list it in "
          + Setting.FEATURES
          + ".";
  private static final String WORDS =
      "Beside empty cells, a word such as NA is a value of its own in %s. "
          + Setting.MISSING_VALUE
          + " makes it count as missing.";
  private static final String REPEATED_ID =
      "Named like an id but with repeats, so taken as a number: %%s. If that is wrong, use %s or %s."
          .formatted(Setting.CATEGORICAL, Setting.EXCLUDE);
  private static final String RESPELLED =
      "Values that differ only in spelling or letter case count as one in %%s. %s keeps words apart."
          .formatted(Setting.CATEGORICAL);
  private static final String FILLED =
      "Missing values are filled with the column's mean: %s. "
          + Setting.MISSING
          + " error refuses them.";
  private static final String PROSE =
      "Read as prose, with a feature for each word: %%s. %s takes whole cells instead."
          .formatted(Setting.CATEGORICAL);
  private static final String RARE =
      "The rarest values of %%s get no feature and score as zero: the text columns share %s features, as do the crosses. %s 24 keeps every value."
          .formatted(InputLimits.CATEGORIES, Setting.HASH_BITS);
  private static final String DATES =
      "Dates count as days since 1970, in UTC: %%s. %s gives a feature for each instead."
          .formatted(Setting.CATEGORICAL);

  private static final String EMPTY_RANGE =
      "No row falls in %%s, so these rows say nothing of such a range. Leave an edge out of %s to join it with its neighbour."
          .formatted(Setting.EDGES);

  private final WeightedTable rows;
  private final InputTable table;
  private final ReadOptions options;
  private final ColumnRequests asked;
  private final EarlierFeatures earlier;
  private final Labels.Kind labelKind;
  private final ColumnRules rules;

  /** What the prior made of each column that it has, which holds whatever the rows look like. */
  private final Map<Integer, ColumnMapping> trained;

  private final List<String> names;
  private final ColumnNotes notes = new ColumnNotes();

  /** The columns so far, and their places in the table. */
  private final List<ColumnMapping> encoded = new ArrayList<>();

  private final List<Integer> places = new ArrayList<>();

  /** The names that a position of a vector cannot have. */
  private final Set<String> taken = new HashSet<>();

  MappingLearner(
      WeightedTable rows,
      ReadOptions options,
      ColumnRequests asked,
      ReadTarget target,
      Map<Integer, ColumnMapping> trained) {
    this.trained = trained;
    earlier = target.earlier();
    labelKind = Objects.requireNonNullElse(target.labelKind(), Labels.Kind.NUMERIC);
    rules = rows.rules();
    this.rows = rows;
    this.options = options;
    this.asked = asked;
    table = rows.table();
    names = table.names();
  }

  /**
   * Profiles the candidate columns and encodes those that are of use. A fault in the rows is left
   * to the read that follows, which may find an earlier one, unless it leaves nothing to go on.
   */
  FeatureMapping learn(ColumnRoles roles, List<String> allNotes) {
    List<Integer> read =
        Stream.concat(roles.features().stream(), asked.crossed().stream())
            .distinct()
            .sorted()
            .toList();
    read.forEach(column -> taken.add(names.get(column)));
    Set<Integer> candidates = Set.copyOf(roles.features());
    TableProfile profile = profile(read);
    List<@Nullable String> useless = new ArrayList<>();
    Map<Integer, ColumnProfile> texts = new TreeMap<>();
    for (int c = 0; c < read.size(); c++) {
      int column = read.get(c);
      boolean text = isText(column, profile.column(c));
      useless.add(
          candidates.contains(column)
              ? whyUseless(column, profile.column(c), text, profile)
              : null);
      if (text && (useless.get(c) == null || asked.crossed().contains(column))) {
        texts.put(column, profile.column(c));
      }
    }
    keepCommonest(texts, profile.rows(), InputLimits.CATEGORIES / 2 / Math.max(1, read.size()));
    for (int c = 0; c < read.size(); c++) {
      decide(
          read.get(c),
          profile.column(c),
          candidates.contains(read.get(c)),
          useless.get(c),
          profile);
    }
    if (encoded.isEmpty()) {
      throw nothingToEncode(
          profile,
          "%s has no column left as a feature, among %s. Name some with %s.%s"
              .formatted(
                  table.name(),
                  Phrases.list(names),
                  Setting.FEATURES,
                  notes.sentences().stream()
                      .map(note -> " " + note)
                      .collect(Collectors.joining())));
    }
    List<Cross> crosses = crosses(profile.rows());
    allNotes.addAll(notes.sentences());
    if (encoded.size() == 1 && table.shapeOf(places.get(0)) == Shape.VECTOR) {
      return VectorCells.mapping(
          table.name(), encoded.get(0).keys(), table.positionNamesOf(places.get(0)));
    } else if (encoded.stream().mapToLong(ColumnMapping::width).sum() > InputLimits.INDEX) {
      throw new InputException(
          "%s has more than %s features, the limit. Select or hash those of its vectors."
              .formatted(table.name(), InputLimits.INDEX));
    }
    FeatureMapping full = FeatureMapping.table(encoded, crosses, options.hashBits());
    return withReferences(earlier.withReferences(full), allNotes);
  }

  /**
   * If these text columns have more values than the limit, leaves them with the commonest.
   *
   * @param few a column of at most this size keeps all. It was never the largest, so it has them on
   *     any partitioning
   */
  private void keepCommonest(Map<Integer, ColumnProfile> texts, long count, long few) {
    boolean crowded =
        texts.values().stream().anyMatch(t -> t.values().isDropped())
            || texts.values().stream().mapToLong(t -> t.values().size()).sum()
                > InputLimits.CATEGORIES;
    if (options.hashBits() == 0 && crowded) {
      Predicate<ColumnProfile> small = t -> !t.values().isDropped() && t.values().size() <= few;
      long left =
          InputLimits.CATEGORIES
              - texts.values().stream().filter(small).mapToLong(t -> t.values().size()).sum();
      texts.values().removeIf(small);
      Iterator<ValueWeights> common =
          CommonValues.of(
                  rows,
                  List.copyOf(texts.keySet()),
                  texts.values().stream().map(ColumnProfile::values).toList(),
                  count,
                  left)
              .iterator();
      texts.values().forEach(text -> text.keepOnly(common.next()));
    }
  }

  private FeatureMapping withReferences(FeatureMapping full, List<String> allNotes) {
    References wanted = options.needs().references();
    boolean asks = wanted.needed() || !wanted.chosen().isEmpty();
    List<Integer> sized =
        IntStream.range(0, encoded.size())
            .filter(c -> hasLevels(c) && (asks || asked.edges().containsKey(places.get(c))))
            .boxed()
            .toList();
    SortedMap<Integer, double[]> sizes = LevelSizes.of(rows, encoded, places, sized, options);
    sizes.forEach(
        (c, size) -> {
          List<String> empty =
              IntStream.range(0, size.length)
                  .filter(key -> size[key] == 0 && asked.edges().containsKey(places.get(c)))
                  .mapToObj(encoded.get(c)::nameOf)
                  .toList();
          if (!empty.isEmpty()) {
            allNotes.add(EMPTY_RANGE.formatted(Phrases.list(empty)));
          }
        });
    if (!asks) {
      return full;
    }
    if (options.formatTwoReferences()) {
      sizes.replaceAll((c, size) -> encoded.get(c).readsNumbers() ? new double[] {1} : size);
    }
    FeatureMapping mapping = wanted.applyTo(full, sizes);
    if (!wanted.needed()) {
      allNotes.add(Setting.REFERENCE + " has no effect under a penalty or a prior.");
    } else if (!mapping.references().isEmpty()) {
      allNotes.add(
          "Without a penalty, coefficients are relative to a reference value: %s. To choose another, give %s COLUMN=VALUE."
              .formatted(Phrases.list(mapping.references()), Setting.REFERENCE));
    }
    return mapping;
  }

  /** Whether each row has exactly one of the values or ranges of a column of the mapping. */
  private boolean hasLevels(int c) {
    return encoded.get(c).encoding() == Encoding.BINS
        || (encoded.get(c).encoding() == Encoding.CATEGORIES
            && table.shapeOf(places.get(c)) == Shape.CELL
            && !rules.of(places.get(c)).prose());
  }

  /** The place in the table of each column of the mapping that was learnt, or of its vector. */
  List<Integer> places() {
    return List.copyOf(places);
  }

  private TableProfile profile(List<Integer> read) {
    boolean hashing = options.hashBits() > 0;
    read.forEach(this::followProseOptions);
    List<Plan> plans = new ArrayList<>(read.stream().map(this::plan).toList());
    TableProfile profile = TableProfile.of(rows, labelKind, read, plans, hashing);
    boolean again = false;
    for (int c = 0; c < read.size(); c++) {
      int column = read.get(c);
      boolean words =
          learnProse(column, profile.column(c), profile.isCounted())
              || learnWords(column, profile.column(c), profile);
      if (words || (profile.column(c).isIncomplete() && !isNumeric(column, profile.column(c)))) {
        plans.set(c, plans.get(c).ofText(rules.of(column)));
        again = true;
      }
    }
    return again ? TableProfile.of(rows, labelKind, read, plans, hashing) : profile;
  }

  /** A prior's weights hold only for the values that it read, so its way of reading must stay. */
  private void followProseOptions(int column) {
    CellRules known = rules.of(column);
    boolean listed = asked.prose().contains(column);
    int runs = Math.max(1, Objects.requireNonNullElse(options.ngrams(), known.ngrams()));
    if (!trained.containsKey(column)) {
      rules.change(column, own -> own.asProse(listed ? runs : 0));
    } else if (known.prose()
        ? asked.categorical().contains(column) || runs != known.ngrams()
        : listed) {
      throw new InputException(
          "The model of %s read column %s %s. Give no %s, %s or %s that says otherwise."
              .formatted(
                  Setting.PRIOR,
                  Cells.quote(names.get(column)),
                  known.prose()
                      ? "as prose, in runs of up to " + Phrases.count(known.ngrams(), "word")
                      : "in whole cells",
                  Setting.TEXT,
                  Setting.NGRAMS,
                  Setting.CATEGORICAL));
    }
  }

  /** Returns whether a column that nothing else speaks for turns out to be prose. */
  private boolean learnProse(int column, ColumnProfile profile, boolean counted) {
    int runs = Objects.requireNonNullElse(options.ngrams(), 1);
    boolean prose =
        runs > 0
            && !trained.containsKey(column)
            && !isGivenAsText(column)
            && isText(column, profile)
            && profile.sentences().isProse(counted);
    if (prose) {
      rules.change(column, known -> known.asProse(runs));
    }
    return prose;
  }

  /**
   * An export has one way to write a gap. So in a text column with empty cells, NA is a value, such
   * as North America. In a categorical column, so is any other word for a gap. Returns whether the
   * column has such a word.
   */
  private boolean learnWords(int column, ColumnProfile profile, TableProfile all) {
    if (trained.containsKey(column)) {
      return false;
    }
    boolean codes = asked.categorical().contains(column);
    boolean text = codes || (isText(column, profile) && !all.isDistinct(profile));
    List<String> words =
        profile.wordsBesideGaps().stream()
            .filter(word -> text && (codes || word.equals("na")))
            .toList();
    rules.change(column, known -> known.withText(words, codes && options.hashBits() > 0));
    if (!words.isEmpty()) {
      notes.add(WORDS, names.get(column), String.join(", ", words).toUpperCase(Locale.ROOT));
    }
    return !words.isEmpty();
  }

  private Plan plan(int column) {
    return new Plan(
        isGivenAsText(column)
            ? Collect.ALL
            : isNamedLikeId(column) ? Collect.UNTIL_REPEATED : Collect.WORDS,
        table.shapeOf(column),
        rows.notationOf(column).isDate(),
        asked.logs().contains(column),
        asked.bins().containsKey(column),
        isNamedLikeId(column),
        rules.of(column));
  }

  private boolean isGivenAsText(int column) {
    ColumnMapping before = trained.get(column);
    return asked.categorical().contains(column)
        || rules.of(column).prose()
        || table.shapeOf(column) == Shape.TEXTS
        || (before != null
            && before.discrete()
            && !before.readsNumbers()
            && !asked.isNumeric(column));
  }

  /** Whether it must hold numbers. A prior's 0 and 1 may now be spelled as words. */
  private boolean isNumeric(int column, ColumnProfile profile) {
    ColumnMapping before = trained.get(column);
    return asked.isNumeric(column)
        || rules.of(column).dateFormat() != null
        || (before != null && before.readsNumbers() && !profile.hasOnlyBooleans());
  }

  private boolean isText(int column, ColumnProfile profile) {
    return isGivenAsText(column)
        || (!isNumeric(column, profile) && profile.isText() && !profile.isNumbersWithPlaceholder());
  }

  private boolean isNamedLikeId(int column) {
    return ID_NAME.matcher(names.get(column)).matches();
  }

  /** Encodes a column if it is a feature, crossed, or both. */
  private void decide(
      int column,
      ColumnProfile profile,
      boolean candidate,
      @Nullable String useless,
      TableProfile all) {
    String name = names.get(column);
    boolean text = isText(column, profile);
    boolean alone = candidate && useless == null;
    boolean crossed = asked.crossed().contains(column);
    if (crossed && profile.isEmpty() && !trained.containsKey(column)) {
      throw nothingToEncode(
          all,
          "%s: column %s is empty, so %s has nothing to cross."
              .formatted(table.name(), Cells.quote(name), Setting.CROSS));
    } else if (useless != null) {
      notes.add(useless, name, crossed ? "but crossed" : "");
    }
    if (!alone && !crossed) {
      return;
    }
    if (profile.isSparse()) {
      rules.change(column, CellRules::asSparse);
    }
    List<ColumnMapping> mappings =
        text
            ? List.of(text(column, profile, alone))
            : table.shapeOf(column) == Shape.CELL
                ? numbers(column, profile)
                : List.of(positions(column, profile));
    for (ColumnMapping mapping : mappings) {
      encoded.add(earlier.widen(alone ? mapping : mapping.onlyInCrosses()));
      places.add(column);
    }
  }

  /** The note on a column that is left out, or null. */
  private @Nullable String whyUseless(
      int column, ColumnProfile profile, boolean text, TableProfile all) {
    if (trained.containsKey(column)) {
      return null;
    } else if (profile.isEmpty()) {
      return EMPTY;
    } else if (all.isLabelCopy(column) && options.features().isEmpty()) {
      return LABEL_COPY;
    } else if (isAskedFor(column) || table.shapeOf(column) != Shape.CELL) {
      return null;
    } else if (!text && profile.isDates()) {
      return profile.isOneDate() ? "Left out as the same date in every row: %s." : null;
    } else if (all.isDistinct(profile) && (text || isNamedLikeId(column))) {
      return ID;
    }
    return profile.isOneWord() ? CONSTANT : null;
  }

  private boolean isAskedFor(int column) {
    return !options.features().isEmpty()
        || earlier.column(names.get(column)) != null
        || asked.categorical().contains(column)
        || rules.of(column).prose()
        || asked.isNumeric(column)
        || rules.of(column).dateFormat() != null;
  }

  private List<ColumnMapping> numbers(int column, ColumnProfile profile) {
    String name = names.get(column);
    Notation notation = rows.notationOf(column);
    ColumnMapping before = trained.get(column);
    boolean known = before != null && before.readsNumbers();
    if (before != null && known && notation == Notation.PLAIN) {
      notation = before.notation();
    }
    boolean given = known || rules.of(column).dateFormat() != null;
    if (given ? notation.isDate() : profile.isDates()) {
      notation = notation.isDate() ? notation : Notation.DATE;
      notes.add(DATES, name, "");
    } else if (!isAskedFor(column) && isNamedLikeId(column)) {
      notes.add(REPEATED_ID, name, "");
    }
    List<ColumnMapping> mappings = new ArrayList<>();
    Integer ranges = asked.bins().get(column);
    List<Double> edges = ranges == null ? asked.edges().get(column) : profile.edges(ranges);
    if (asked.logs().contains(column)) {
      mappings.add(
          ColumnMapping.log(name, fill(before, Encoding.LOG, profile)).writtenIn(notation));
    } else if (edges == null) {
      mappings.add(
          ColumnMapping.number(name, fill(before, Encoding.NUMBER, profile)).writtenIn(notation));
    }
    if (!mappings.isEmpty() && profile.gapRows() > 0) {
      notes.add(FILLED, name, Phrases.count(profile.gapRows(), "row"));
    }
    if (edges != null) {
      boolean gaps = profile.gapRows() > 0;
      mappings.add(ColumnMapping.bins(name, edges, gaps).writtenIn(notation));
      notes.add(
          "One feature for each range of %s" + (gaps ? ", and one for missing values." : "."),
          name,
          "" + (edges.size() + 1));
    }
    return mappings;
  }

  private static double fill(
      @Nullable ColumnMapping before, Encoding encoding, ColumnProfile profile) {
    return before != null && before.encoding() == encoding ? before.fill() : profile.mean();
  }

  private ColumnMapping positions(int column, ColumnProfile profile) {
    String name = names.get(column);
    ColumnMapping before = trained.get(column);
    if (before != null && before.positions() != null) {
      return ColumnMapping.array(name, before.positions());
    }
    ArrayProfile arrays = profile.arrays();
    List<String> given = table.positionNamesOf(column);
    List<String> named =
        given.size() != arrays.length()
            ? List.of()
            : given.stream().noneMatch(taken::contains)
                ? given
                : given.stream().map(position -> name + "[" + position + "]").toList();
    taken.addAll(named);
    notes.add("One feature for each position of %s.", name, "" + arrays.length());
    if (profile.gapRows() > 0 && !arrays.means().isEmpty()) {
      notes.add(FILLED, name, "in " + Phrases.count(profile.gapRows(), "row"));
    }
    return ColumnMapping.array(name, new Positions(arrays.length(), named, arrays.means()));
  }

  private ColumnMapping text(int column, ColumnProfile profile, boolean alone) {
    String name = names.get(column);
    // Booleans keep their list of values, by which they are known in another spelling.
    ColumnMapping before = trained.get(column);
    boolean flags =
        profile.hasOnlyBooleans() && (before == null || before.encoding() != Encoding.HASHED);
    boolean prose = rules.of(column).prose();
    if (options.hashBits() > 0 && (!flags || profile.values().isDropped())) {
      if (prose) {
        notes.add(PROSE, name, "");
      }
      if (alone) {
        notes.add("Hashed into " + (1 << options.hashBits()) + " features: %s.", name, "");
      }
      return ColumnMapping.hashed(name);
    }
    if (profile.values().isPartial()) {
      notes.add(RARE, name, "");
    }
    List<String> categories = profile.categories(prose || asked.categorical().contains(column));
    if (categories.size() < profile.spellings()) {
      notes.add(RESPELLED, name, "");
    }
    if (alone || prose) {
      notes.add(prose ? PROSE : "One feature for each value of %s.", name, "" + categories.size());
    }
    return ColumnMapping.categorical(name, categories);
  }

  /** A column that has both a logarithm and bins is crossed by its bins, which come last. */
  private List<Cross> crosses(long count) {
    List<Cross> crosses = new ArrayList<>();
    for (List<Integer> pair : asked.crosses()) {
      int first = places.lastIndexOf(pair.get(0));
      int second = places.lastIndexOf(pair.get(1));
      boolean discrete = encoded.get(first).discrete() || encoded.get(second).discrete();
      crosses.add(new Cross(first, second, discrete && options.hashBits() > 0, List.of()));
    }
    crosses =
        new CrossLearner(rows, encoded, places, options)
            .learn(crosses, count, name -> notes.add(RARE, name, "")).stream()
                .map(cross -> earlier.widen(cross, encoded))
                .toList();
    for (Cross cross : crosses) {
      ColumnMapping first = encoded.get(cross.first());
      ColumnMapping second = encoded.get(cross.second());
      String kind =
          first.discrete() && second.discrete()
              ? "A feature for each pair of values in %s."
              : first.discrete() || second.discrete()
                  ? "A slope for each value in %s."
                  : "The product of two numbers: %s. If they are codes, use "
                      + Setting.CATEGORICAL
                      + ".";
      notes.add(
          kind,
          first.name() + ":" + second.name(),
          cross.hashed() ? "hashed" : cross.pairs().size() > 1 ? "" + cross.pairs().size() : "");
    }
    return crosses;
  }

  /** The message, unless a fault or a lack of rows is the cause. */
  private InputException nothingToEncode(TableProfile profile, String message) {
    InputFault fault = profile.fault();
    if (fault != null) {
      return fault.toException(table.locator());
    } else if (profile.rows() > 0) {
      return new InputException(message);
    }
    return rows.roles().weight() == ColumnRoles.NONE
        ? RowSource.noRows(table.name())
        : RowSource.noWeightedRows(table.name());
  }
}
