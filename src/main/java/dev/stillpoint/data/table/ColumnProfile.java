package dev.stillpoint.data.table;

import dev.stillpoint.data.input.ExactSum;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.model.features.Spellings;
import dev.stillpoint.model.features.Vocabulary;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one column holds, by weight: enough to choose its encoding. Profiles of any ranges can be
 * merged.
 */
final class ColumnProfile implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Numbers that are not written plainly: 1,000, $5, 12%, (3), 3-, inf. */
  private static final Pattern LOOKALIKE =
      Pattern.compile(
          "(?U)[-+(\u2212]?\\p{Sc}?\\s?-?(\\d{1,3}([.,'\\s]\\d{3})+|\\d*)([.,\uFF0E]?\\d+)?(?<=\\d)"
              + "([eE][-+]?\\d+)?\\s?[%\\p{Sc}]?[-)]?|(?i)[-+]?inf(inity)?");

  private static final int LONGEST_LOOKALIKE = 30;

  /** More different numbers than this are a measurement, and not grades or codes. */
  private static final int MOST_CODES = 10;

  /** Which of a column's values are collected. */
  enum Collect {
    WORDS,
    /** Numbers too, but only to learn whether one repeats. */
    UNTIL_REPEATED,
    ALL
  }

  /**
   * How to profile a column.
   *
   * @param dated whether the cursor's numbers are dates
   * @param logs whether the mean is that of the logarithms
   * @param namedLikeId whether a value repeats only if it is in rows that differ. A row that is
   *     there twice counts as one row of weight 2, with one id
   */
  record Plan(
      Collect collect,
      Shape shape,
      boolean dated,
      boolean logs,
      boolean bins,
      boolean namedLikeId,
      CellRules rules)
      implements Serializable {
    Plan ofText(CellRules others) {
      return new Plan(Collect.ALL, shape, dated, logs, bins, namedLikeId, others);
    }
  }

  private final Plan plan;
  private final ExactSum sum = new ExactSum();
  private final ExactSum numbers = new ExactSum();
  private final ExactSum dates = new ExactSum();
  private final ExactSum lookalikes = new ExactSum();
  private final ExactSum words = new ExactSum();
  private final ExactSum gaps = new ExactSum();
  private final SentenceSample sentences = new SentenceSample();
  private ValueWeights values;
  private final TreeSet<String> gapSpellings = new TreeSet<>();
  private final Quantiles quantiles = new Quantiles();
  private final ArrayProfile arrays = new ArrayProfile();
  private double earliest = Double.POSITIVE_INFINITY;
  private double latest = Double.NEGATIVE_INFINITY;
  private long gapRows;

  private boolean onlyBooleans;
  private boolean weighsTwice;

  ColumnProfile(Plan plan) {
    this.plan = plan;
    values = new ValueWeights(plan.namedLikeId());
    onlyBooleans = plan.shape() == Shape.CELL && !plan.rules().prose();
  }

  /** Takes a cell that is not yet known. Until a value repeats, each of its rows must come here. */
  void add(CellCursor row, int column, long rowHash, KnownCells known) {
    int code = row.code(column);
    double number = row.number(column);
    double weight = row.weight();
    if (plan.rules().prose()) {
      addProse(row.cell(column), weight);
    } else if (plan.shape() != Shape.CELL) {
      addArray(row, row.cell(column), rowHash, known);
    } else if (Double.isNaN(number)) {
      addText(row.cell(column), code, rowHash, weight, known);
    } else {
      addNumber(number, plan.dated(), weight);
      boolean collected =
          plan.collect() == Collect.ALL
              || (plan.collect() == Collect.UNTIL_REPEATED && !values.hasRepeats());
      int place = collected ? remember(Cells.category(row.cell(column)), rowHash, weight) : -1;
      if (code >= 0 && (values.hasRepeats() || !collected)) {
        known.put(
            code,
            (more, rows) -> {
              addNumber(number, plan.dated(), more);
              values.add(place, more);
            });
      }
    }
  }

  private void addGaps(double weight, int rows) {
    gaps.add(weight);
    gapRows += rows;
  }

  private void addNumber(double number, boolean date, double weight) {
    (date ? dates : numbers).add(weight);
    sum.add(weight, plan.logs() ? ColumnMapping.signedLog(number) : number);
    onlyBooleans &= !date && (number == 0 || number == 1);
    if (date) {
      earliest = Math.min(earliest, number);
      latest = Math.max(latest, number);
    }
    if (plan.bins()) {
      quantiles.add(number, weight);
    }
  }

  private void addText(
      @Nullable Object cell, int code, long rowHash, double weight, KnownCells known) {
    if (plan.rules().isGap(cell)) {
      gapSpellings.add(cell instanceof String text ? text.strip().toLowerCase(Locale.ROOT) : "");
      addGaps(weight, 1);
      known.put(code, this::addGaps);
      return;
    }
    // In any order of day and month: if the order matters, the column is profiled again.
    double days = plan.collect() == Collect.ALL ? Double.NaN : plan.rules().anyDate(cell);
    if (!Double.isNaN(days)) {
      addNumber(days, true, weight);
      known.put(code, (more, rows) -> addNumber(days, true, more));
      return;
    }
    String text = plan.rules().category(Cells.inUtc(cell));
    ExactSum ofKind = looksLikeNumber(text) ? lookalikes : words;
    ofKind.add(weight);
    onlyBooleans = onlyBooleans && (values.all().contains(text) || Spellings.truth(text) != null);
    int place = remember(text, rowHash, weight);
    SentenceSample.Value sampled = sentences.add(text, weight);
    if (values.hasRepeats()) {
      known.put(
          code,
          (more, rows) -> {
            ofKind.add(more);
            values.add(place, more);
            if (sampled != null) {
              sampled.add(more, rows);
            }
          });
    }
  }

  private void addProse(@Nullable Object cell, double weight) {
    Set<?> items = new HashSet<>(plan.rules().items(cell));
    if (items.contains(null)) {
      addGaps(weight, 1);
    } else {
      words.add(weight);
      items.forEach(word -> remember(Cells.text(word), 0, weight));
    }
  }

  private void addArray(CellCursor row, @Nullable Object cell, long rowHash, KnownCells known) {
    if (plan.collect() == Collect.ALL) {
      new HashSet<>(Cells.items(cell))
          .forEach(item -> addText(item, -1, rowHash, row.weight(), known));
    } else if (arrays.add(row, cell)) {
      gapRows++;
    }
  }

  private boolean looksLikeNumber(String text) {
    char first = Character.toLowerCase(text.charAt(0));
    boolean mayBe = first == 'i' || !Character.isLetter(first);
    return (mayBe && text.length() <= LONGEST_LOOKALIKE && LOOKALIKE.matcher(text).matches())
        || ((mayBe || text.indexOf('$') > 0 || text.lastIndexOf(' ', 3) > 0)
            && Notation.isAnyAmount(text));
  }

  private int remember(String value, long rowHash, double weight) {
    weighsTwice |= weight >= 2;
    return values.note(value, rowHash, weight);
  }

  void merge(ColumnProfile other) {
    sum.add(other.sum);
    numbers.add(other.numbers);
    dates.add(other.dates);
    quantiles.merge(other.quantiles);
    arrays.merge(other.arrays);
    earliest = Math.min(earliest, other.earliest);
    latest = Math.max(latest, other.latest);
    lookalikes.add(other.lookalikes);
    words.add(other.words);
    gaps.add(other.gaps);
    sentences.merge(other.sentences);
    gapRows += other.gapRows;
    gapSpellings.addAll(other.gapSpellings);

    onlyBooleans &= other.onlyBooleans;
    weighsTwice |= other.weighsTwice;
    values.merge(other.values);
  }

  long gapRows() {
    return gapRows;
  }

  /** The words that were taken for gaps, if the column has empty cells as well. */
  List<String> wordsBesideGaps() {
    return gapSpellings.contains("") ? List.copyOf(gapSpellings.tailSet("", false)) : List.of();
  }

  /** Whether at least half of it is gaps. An array's are not weighed. */
  boolean isSparse() {
    return gapRows > 0
        && (arrays.length() > 0 || total(gaps) >= total(numbers, dates, lookalikes, words));
  }

  boolean isEmpty() {
    return total(numbers, dates, lookalikes, words) == 0 && arrays.length() == 0;
  }

  /**
   * Whether it is marked as categories, has more words than numbers, or spells 0 or 1 as a word.
   */
  boolean isText() {
    return plan.collect() == Collect.ALL
        || total(words) > total(numbers, dates, lookalikes)
        || (onlyBooleans
            && total(words) > 0
            && Spellings.areFlags(
                Stream.concat(values.all().stream(), Stream.of("0", "1")).toList()));
  }

  private static double total(ExactSum... parts) {
    return ExactSum.of(parts).rounded();
  }

  boolean hasOnlyBooleans() {
    return onlyBooleans;
  }

  /** Whether its words are all one, such as "-" or "None", among many different numbers. */
  boolean isNumbersWithPlaceholder() {
    long others =
        values.all().stream()
            .filter(value -> !looksLikeNumber(value) && !isDate(value))
            .limit(2)
            .count();
    return others == 1
        && values.size() <= InputLimits.CATEGORIES
        && values.all().size() - others > MOST_CODES;
  }

  /** Whether it turned out to be text after some of its values were passed over as numbers. */
  boolean isIncomplete() {
    return plan.collect() != Collect.ALL && isText() && total(numbers, dates) > 0;
  }

  /**
   * Whether most rows have a value, and only a repeated one would tell it from an id.
   *
   * @param counted whether the weights are counts, so that a row of weight 2 repeats its value
   */
  boolean mayBeId(boolean counted) {
    return !(counted && weighsTwice && !plan.namedLikeId())
        && (values.isDropped() || values.all().size() > 1)
        && total(numbers, dates, lookalikes, words) > total(gaps);
  }

  SentenceSample sentences() {
    return sentences;
  }

  /** Whether every row holds the same text. */
  boolean isOneWord() {
    return isText() && gapRows == 0 && values.all().size() == 1;
  }

  double mean() {
    ExactSum weight = ExactSum.of(numbers, dates);
    return weight.rounded() == 0 ? 0 : sum.dividedBy(weight);
  }

  /** Whether a column that is not text has dates rather than numbers. */
  boolean isDates() {
    return total(dates) > total(numbers, lookalikes)
        || (plan.collect() == Collect.ALL
            && 2 * values.all().stream().filter(this::isDate).count() > values.all().size());
  }

  private boolean isDate(String value) {
    return !Double.isNaN(plan.rules().anyDate(value));
  }

  boolean isOneDate() {
    return earliest == latest && total(numbers, lookalikes, words) == 0;
  }

  List<Double> edges(int ranges) {
    return quantiles.edges(ranges);
  }

  ValueWeights values() {
    return values;
  }

  /** Takes these values in place of all. */
  void keepOnly(ValueWeights common) {
    values = common;
  }

  ArrayProfile arrays() {
    return arrays;
  }

  /** The number of different spellings, a gap's included. */
  int spellings() {
    return values.all().size() + (gapRows > 0 && !values.all().contains(Cells.GAP) ? 1 : 0);
  }

  /**
   * One spelling for each value, the one of most weight. Spellings of a whole number are one value.
   * Unless exact, so are those of a boolean, and those that differ in letter case.
   */
  List<String> categories(boolean exact) {
    boolean flags = !exact && plan.shape() == Shape.CELL && Spellings.areFlags(values.all());
    UnaryOperator<String> key = flags ? Spellings::flag : Spellings::wholeCode;
    Comparator<String> byWeight =
        Comparator.comparingDouble(
            v -> values.all().contains(v) ? values.weightOf(v) : ValueWeights.rounded(total(gaps)));
    BinaryOperator<String> better =
        BinaryOperator.maxBy(byWeight.thenComparing(Comparator.naturalOrder()));
    UnaryOperator<String> form =
        value -> exact ? key.apply(value) : Cells.caseless(key.apply(value));
    Vocabulary all =
        spellings() > values.all().size() ? values.all().with(Cells.GAP) : values.all();
    // Only a value that is not its own form can share that with another.
    int[] respelled =
        IntStream.range(0, all.size())
            .parallel()
            .filter(
                i -> {
                  String value = all.get(i);
                  return !form.apply(value).equals(value);
                })
            .toArray();
    Vocabulary forms = new Vocabulary();
    String[] chosen = new String[respelled.length];
    BitSet beaten = new BitSet();
    for (int i : respelled) {
      String value = all.get(i);
      String shared = form.apply(value);
      int place = forms.place(shared);
      String rival =
          chosen[place] == null && all.contains(shared) && form.apply(shared).equals(shared)
              ? shared
              : chosen[place];
      chosen[place] = rival == null ? value : better.apply(rival, value);
      if (rival != null) {
        beaten.set(chosen[place].equals(rival) ? i : all.indexOf(rival));
      }
    }
    return all.sorted(place -> !beaten.get(place));
  }
}
