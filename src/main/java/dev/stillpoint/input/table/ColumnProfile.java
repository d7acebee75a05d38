package dev.stillpoint.input.table;

import dev.stillpoint.features.Cells;
import dev.stillpoint.features.Spellings;
import dev.stillpoint.input.ExactSum;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  /** A value takes one unit of the limit on categories, and one more for so many characters. */
  private static final int CHARACTERS_PER_UNIT = 100;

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
   * @param namedLikeId whether a value repeats only if it is in rows that differ. A row that is
   *     there twice is one of weight 2, and has one id
   * @param mergesSpellings whether spellings of a boolean or of a code are one value
   */
  record Plan(Collect collect, boolean namedLikeId, boolean mergesSpellings)
      implements Serializable {
    Plan collectingAll() {
      return new Plan(Collect.ALL, namedLikeId, mergesSpellings);
    }
  }

  /** The weight of a value's rows, and the hash of one of them. */
  private static final class Occurrences implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ExactSum weight = new ExactSum();
    private final long row;

    Occurrences(long row) {
      this.row = row;
    }
  }

  private final Plan plan;
  private final ExactSum sum = new ExactSum();
  private final ExactSum numbers = new ExactSum();
  private final ExactSum lookalikes = new ExactSum();
  private final ExactSum words = new ExactSum();
  private final ExactSum gaps = new ExactSum();
  private HashMap<String, Occurrences> values = new HashMap<>();
  private long gapRows;
  private long size;
  private boolean repeated;
  private boolean forgotten;
  private boolean onlyBooleans;
  private boolean weighsTwice;

  ColumnProfile(Plan plan) {
    this.plan = plan;
    onlyBooleans = plan.mergesSpellings();
  }

  void add(CellCursor row, int column, long rowHash) {
    double number = row.number(column);
    double weight = row.weight();
    if (!Double.isNaN(number)) {
      numbers.add(weight);
      sum.add(weight, number);
      onlyBooleans &= number == 0 || number == 1;
      if (plan.collect() == Collect.ALL
          || (plan.collect() == Collect.UNTIL_REPEATED && !repeated)) {
        remember(Cells.category(row.cell(column)), rowHash, weight);
      }
    } else if (Cells.isGap(row.cell(column))) {
      gaps.add(weight);
      gapRows++;
    } else {
      String text = Cells.category(row.cell(column));
      (looksLikeNumber(text) ? lookalikes : words).add(weight);
      onlyBooleans = onlyBooleans && (values.containsKey(text) || Spellings.truth(text) != null);
      remember(text, rowHash, weight);
    }
  }

  private static boolean looksLikeNumber(String text) {
    char first = Character.toLowerCase(text.charAt(0));
    return text.length() <= LONGEST_LOOKALIKE
        && (first == 'i' || !Character.isLetter(first))
        && LOOKALIKE.matcher(text).matches();
  }

  private void remember(String value, long rowHash, double weight) {
    weighsTwice |= weight >= 2;
    if (!forgotten) {
      weightOf(value, rowHash).add(weight);
    }
  }

  /** Notes that the value is in this row, and returns the sum to add the row's weight to. */
  private ExactSum weightOf(String value, long rowHash) {
    Occurrences seen = values.get(value);
    if (seen == null) {
      seen = new Occurrences(rowHash);
      values.put(value, seen);
      size += 1 + value.length() / CHARACTERS_PER_UNIT;
    } else {
      repeated |= !plan.namedLikeId() || seen.row != rowHash;
    }
    return seen.weight;
  }

  void merge(ColumnProfile other) {
    sum.add(other.sum);
    numbers.add(other.numbers);
    lookalikes.add(other.lookalikes);
    words.add(other.words);
    gaps.add(other.gaps);
    gapRows += other.gapRows;
    repeated |= other.repeated;
    onlyBooleans &= other.onlyBooleans;
    weighsTwice |= other.weighsTwice;
    if (!forgotten) {
      other.values.forEach((value, seen) -> weightOf(value, seen.row).add(seen.weight));
    }
    if (other.forgotten) {
      forget();
    }
  }

  /** Stops collecting values, to free their memory. */
  void forget() {
    forgotten = true;
    values = new HashMap<>();
    size = 0;
  }

  boolean isForgotten() {
    return forgotten;
  }

  /** The collected values' share of the limit on categories. */
  long size() {
    return size;
  }

  long gapRows() {
    return gapRows;
  }

  boolean isEmpty() {
    return total(numbers, lookalikes, words) == 0;
  }

  /**
   * Whether it is marked as categories, has more words than numbers, or spells 0 or 1 as a word.
   */
  boolean isText() {
    return plan.collect() == Collect.ALL
        || total(words) > total(numbers, lookalikes)
        || (onlyBooleans
            && total(words) > 0
            && Spellings.areFlags(
                Stream.concat(values.keySet().stream(), Stream.of("0", "1")).toList()));
  }

  private static double total(ExactSum... parts) {
    ExactSum total = new ExactSum();
    Arrays.stream(parts).forEach(total::add);
    return total.rounded();
  }

  boolean hasOnlyBooleans() {
    return onlyBooleans;
  }

  /** Whether its words are all one, such as "-" or "None", among many different numbers. */
  boolean isNumbersWithPlaceholder() {
    long others = values.keySet().stream().filter(value -> !looksLikeNumber(value)).count();
    return others == 1 && values.size() - others > MOST_CODES;
  }

  /** Whether it turned out to be text after some of its values were passed over as numbers. */
  boolean isIncomplete() {
    return plan.collect() != Collect.ALL && isText() && total(numbers) > 0;
  }

  /**
   * Whether most rows have a value, and none of those collected came twice.
   *
   * @param counted whether the weights are counts, so that a row of weight 2 repeats its value
   */
  boolean isDistinct(boolean counted) {
    return !repeated
        && !(counted && weighsTwice && !plan.namedLikeId())
        && (forgotten || values.size() > 1)
        && total(numbers, lookalikes, words) > total(gaps);
  }

  /** Whether every row holds the same text. */
  boolean isOneWord() {
    return isText() && gapRows == 0 && values.size() == 1;
  }

  boolean isRepeated() {
    return repeated;
  }

  double mean() {
    return total(numbers) == 0 ? 0 : sum.dividedBy(numbers);
  }

  /** The number of different spellings, a gap's included. */
  int spellings() {
    return values.size() + (gapRows > 0 && !values.containsKey(Cells.GAP) ? 1 : 0);
  }

  /**
   * The spelling of most weight stands for all of its value: of a whole number, and unless exact,
   * of a boolean and in any letter case.
   */
  List<String> categories(boolean exact) {
    boolean flags = !exact && plan.mergesSpellings() && Spellings.areFlags(values.keySet());
    UnaryOperator<String> respelled = flags ? Spellings::flag : Spellings::wholeCode;
    Function<String, String> key = plan.mergesSpellings() ? respelled : Function.identity();
    Comparator<String> byWeight =
        Comparator.comparingDouble(
            value -> total(values.containsKey(value) ? values.get(value).weight : gaps));
    Stream<String> gap = gapRows > 0 ? Stream.of(Cells.GAP) : Stream.empty();
    return Stream.concat(values.keySet().stream(), gap)
        .collect(
            Collectors.toMap(
                exact ? key : key.andThen(Cells::caseless),
                value -> value,
                BinaryOperator.maxBy(byWeight.thenComparing(Comparator.naturalOrder()))))
        .values()
        .stream()
        .sorted()
        .toList();
  }
}
