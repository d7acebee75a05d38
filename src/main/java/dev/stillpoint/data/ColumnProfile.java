package dev.stillpoint.data;

import dev.stillpoint.model.Cells;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one column holds: enough to choose its encoding. Profiles of any ranges can be merged. */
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

  private final Collect collect;
  private final ExactSum sum = new ExactSum();
  private HashMap<String, Long> counts = new HashMap<>();
  private long gaps;
  private long numbers;
  private long lookalikes;
  private long words;
  private long size;
  private boolean repeated;
  private boolean forgotten;

  ColumnProfile(Collect collect) {
    this.collect = collect;
  }

  void add(CellCursor row, int column) {
    double number = row.number(column);
    if (!Double.isNaN(number)) {
      numbers++;
      sum.add(number);
      if (collect == Collect.ALL || (collect == Collect.UNTIL_REPEATED && !repeated)) {
        remember(Cells.category(row.cell(column)), 1);
      }
    } else if (Cells.isGap(row.cell(column))) {
      gaps++;
    } else {
      String text = Cells.category(row.cell(column));
      boolean lookalike = looksLikeNumber(text);
      lookalikes += lookalike ? 1 : 0;
      words += lookalike ? 0 : 1;
      remember(text, 1);
    }
  }

  private static boolean looksLikeNumber(String text) {
    char first = Character.toLowerCase(text.charAt(0));
    return text.length() <= LONGEST_LOOKALIKE
        && (first == 'i' || !Character.isLetter(first))
        && LOOKALIKE.matcher(text).matches();
  }

  private void remember(String value, long times) {
    if (forgotten) {
      return;
    }
    if (counts.merge(value, times, Long::sum) == times) {
      size += 1 + value.length() / CHARACTERS_PER_UNIT;
    } else {
      repeated = true;
    }
  }

  void merge(ColumnProfile other) {
    sum.add(other.sum);
    gaps += other.gaps;
    numbers += other.numbers;
    lookalikes += other.lookalikes;
    words += other.words;
    repeated |= other.repeated;
    other.counts.forEach(this::remember);
    if (other.forgotten) {
      forget();
    }
  }

  /** Stops collecting values, to free their memory. */
  void forget() {
    forgotten = true;
    counts = new HashMap<>();
    size = 0;
  }

  boolean isForgotten() {
    return forgotten;
  }

  /** The collected values' share of the limit on categories. */
  long size() {
    return size;
  }

  long gaps() {
    return gaps;
  }

  boolean isEmpty() {
    return numbers + lookalikes + words == 0;
  }

  /** Whether it is marked as categories, or has more words than numbers. */
  boolean isText() {
    return collect == Collect.ALL || words > numbers + lookalikes;
  }

  /** Whether its words are all one, such as "-" or "None", among many different numbers. */
  boolean isNumbersWithPlaceholder() {
    long others = counts.keySet().stream().filter(value -> !looksLikeNumber(value)).count();
    return others == 1 && counts.size() - others > MOST_CODES;
  }

  /** Whether it turned out to be text after some of its values were passed over as numbers. */
  boolean isIncomplete() {
    return collect != Collect.ALL && isText() && numbers > 0;
  }

  /** Whether most rows have a value, and none of those collected came twice. */
  boolean isDistinct() {
    return !repeated && numbers + lookalikes + words > Math.max(1, gaps);
  }

  /** Whether every row holds the same text. */
  boolean isOneWord() {
    return isText() && gaps == 0 && counts.size() == 1;
  }

  boolean isRepeated() {
    return repeated;
  }

  double mean() {
    return numbers == 0 ? 0 : sum.dividedBy(numbers);
  }

  /** The number of different spellings, a gap's included. */
  int spellings() {
    return counts.size() + (gaps > 0 && !counts.containsKey(Cells.GAP) ? 1 : 0);
  }

  /** Unless exact, the commonest spelling stands for all that differ only in letter case. */
  List<String> categories(boolean exact) {
    Comparator<String> byCount =
        Comparator.comparingLong(value -> counts.getOrDefault(value, gaps));
    Stream<String> gap = gaps > 0 ? Stream.of(Cells.GAP) : Stream.empty();
    return Stream.concat(counts.keySet().stream(), gap)
        .collect(
            Collectors.toMap(
                value -> exact ? value : Cells.caseless(value),
                value -> value,
                BinaryOperator.maxBy(byCount.thenComparing(Comparator.naturalOrder()))))
        .values()
        .stream()
        .sorted()
        .toList();
  }
}
