package dev.stillpoint.model.features;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import dev.stillpoint.model.features.Dates.Guess;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the cells of one column mean, in training and in every way of scoring.
 *
 * @param format of the run that learnt them. Format 2 guessed at dates, kept no units, hashed each
 *     letter case apart, and took a dot for a value
 * @param missingValues the user's spellings of a gap
 * @param unit a currency, a percent sign or nothing
 * @param words usual spellings of a gap that are values here, in lower case
 * @param exact whether words that differ in letter case are hashed apart
 * @param sparse whether most training rows had a gap
 * @param ngrams in prose, the longest run of words that is a value; 0 if a whole cell is one
 */
@JsonInclude(Include.NON_EMPTY)
public record CellRules(
    int format,
    List<String> missingValues,
    @Nullable String dateFormat,
    String unit,
    List<String> words,
    @JsonInclude(Include.NON_DEFAULT) boolean exact,
    @JsonInclude(Include.NON_DEFAULT) boolean sparse,
    @JsonInclude(Include.NON_DEFAULT) int ngrams)
    implements Serializable {
  public static final CellRules USUAL =
      new CellRules(3, List.of(), null, "", List.of(), false, false, 0);
  public static final CellRules FORMAT_TWO =
      new CellRules(2, List.of(), null, "", List.of(), true, false, 0);

  /**
   * Letters and digits in a row, or one Chinese character, since those stand without spaces. Stored
   * models depend on this pattern: it must never change.
   */
  public static final Pattern WORD =
      Pattern.compile("\\p{IsHan}|[\\p{L}\\p{M}\\p{N}&&\\P{IsHan}]+");

  /** Supplies what is not stored. */
  public CellRules {
    missingValues = List.copyOf(Objects.requireNonNullElse(missingValues, List.of()));
    unit = Objects.requireNonNullElse(unit, "");
    words = List.copyOf(Objects.requireNonNullElse(words, List.of()));
  }

  public CellRules withMissing(List<String> more) {
    List<String> all =
        Stream.concat(missingValues.stream(), more.stream().map(CellRules::spelling))
            .distinct()
            .toList();
    return new CellRules(format, all, dateFormat, unit, words, exact, sparse, ngrams);
  }

  public CellRules withDateFormat(String pattern) {
    return new CellRules(format, missingValues, pattern, unit, words, exact, sparse, ngrams);
  }

  public CellRules withUnit(String other) {
    return new CellRules(format, missingValues, dateFormat, other, words, exact, sparse, ngrams);
  }

  public CellRules withText(List<String> values, boolean caseMatters) {
    return new CellRules(
        format, missingValues, dateFormat, unit, values, caseMatters, sparse, ngrams);
  }

  public CellRules asSparse() {
    return new CellRules(format, missingValues, dateFormat, unit, words, exact, true, ngrams);
  }

  public CellRules asProse(int longestRun) {
    return new CellRules(format, missingValues, dateFormat, unit, words, exact, sparse, longestRun);
  }

  public boolean prose() {
    return ngrams > 0;
  }

  /**
   * The values that a cell of a text column holds, perhaps with repeats: itself, the items of a
   * list, or the words of prose and their runs. Prose without a word is a gap.
   */
  public Collection<? extends @Nullable Object> items(@Nullable Object cell) {
    if (!prose()) {
      return Cells.items(cell);
    }
    String text = isGap(cell) ? "" : Cells.text(Cells.inUtc(cell)).toLowerCase(Locale.ROOT);
    List<String> single = WORD.matcher(text).results().map(MatchResult::group).toList();
    List<String> runs = new ArrayList<>(single);
    for (int length = 2; length <= ngrams; length++) {
      for (int end = length; end <= single.size(); end++) {
        runs.add(String.join(" ", single.subList(end - length, end)));
      }
    }
    return runs.isEmpty() ? Cells.items(null) : runs;
  }

  public boolean formatTwo() {
    return format < 3;
  }

  /** The cell with the user's missing values as null, or in an array of numbers as NaN. */
  public @Nullable Object blanked(@Nullable Object cell) {
    if (missingValues.isEmpty()) {
      return cell;
    } else if (cell instanceof double[] numbers) {
      // An array of floats comes as doubles, whose digits are not those that the user knows.
      return Arrays.stream(numbers)
          .map(
              n ->
                  blanked(n) == null || (n == (float) n && blanked((float) n) == null)
                      ? Double.NaN
                      : n)
          .toArray();
    } else if (cell instanceof Collection<?> items) {
      return items.stream().map(this::blanked).toList();
    }
    return missingValues.contains(spelling(cell)) ? null : cell;
  }

  /** The same, where -9999 also stands for -9,999 or $-9999 as this notation writes them. */
  public @Nullable Object blanked(Notation notation, @Nullable Object cell) {
    boolean amount =
        !missingValues.isEmpty() && cell instanceof String && Notation.MARKS.contains(notation);
    double number = amount ? notation.read(cell) : Double.NaN;
    return !Double.isNaN(number)
            && missingValues.stream().anyMatch(gap -> Cells.number(gap) == number)
        ? null
        : blanked(cell);
  }

  /** The same for a cell that is scored on its own. */
  public @Nullable Object blankedAlone(Notation trained, @Nullable Object cell) {
    return missingValues.isEmpty() ? cell : blanked(notationOf(cell, trained), cell);
  }

  private static String spelling(@Nullable Object cell) {
    return Spellings.code(Cells.text(Cells.inUtc(cell))).toLowerCase(Locale.ROOT);
  }

  /** Whether a cell of a text column holds no value. */
  public boolean isGap(@Nullable Object cell) {
    if (!Cells.isGap(cell)) {
      return false;
    }
    String word = cell instanceof String text ? text.strip().toLowerCase(Locale.ROOT) : "";
    return !(formatTwo() ? word.equals(".") || word.equals("\\n") : words.contains(word));
  }

  /** The category of one of a cell's {@link #items}. Within prose, null and na are words. */
  public String category(@Nullable Object item) {
    return (prose() ? item == null : isGap(item)) ? Cells.GAP : Cells.value(item);
  }

  /** The cell's value in a notation, or NaN; also if it has another unit, or leaves a doubt. */
  public double read(Notation notation, @Nullable Object cell) {
    if (notation.isDate()) {
      return dateFormat == null
          ? Dates.days(cell, notation.order(), formatTwo() ? Guess.AS_IN_FORMAT_TWO : Guess.NOTHING)
          : inFormat(DateFormat.of(dateFormat), cell);
    } else if (notation == Notation.PLAIN || cell instanceof Number) {
      double number = Cells.number(cell);
      return number == 0 || admits("") ? number : Double.NaN;
    }
    return Amounts.read(Cells.text(cell), notation == Notation.DECIMAL_COMMA, this::admits);
  }

  /** Typed dates and those of ISO 8601 need no pattern. */
  private static double inFormat(DateFormat pattern, @Nullable Object cell) {
    if (!(cell instanceof String || cell instanceof Number)) {
      return Notation.DATE.read(cell);
    }
    String text = cell instanceof Number ? Spellings.code(Cells.text(cell)) : Cells.text(cell);
    double days = pattern.days(text);
    return Double.isNaN(days) && text.indexOf('-') == 4 ? Notation.DATE.read(text) : days;
  }

  /** A bare 5 is $5 among dollars, but may be 5% or 500% among percentages. */
  public boolean admits(String other) {
    return Amounts.areSame(unit, other)
        || ((unit.isEmpty() || other.isEmpty())
            && (formatTwo() || !(unit.equals("%") || other.equals("%"))));
  }

  /** As {@link #read} in any unit, and in some century: enough to tell how a column is written. */
  public double roughly(Notation notation, @Nullable Object cell) {
    return notation.isDate()
        ? Dates.days(cell, notation.order(), formatTwo() ? Guess.AS_IN_FORMAT_TWO : Guess.CENTURY)
        : notation.read(cell);
  }

  boolean fits(Notation notation, @Nullable Object cell) {
    return !Double.isNaN(roughly(notation, cell));
  }

  /** The cell's days in the first order of day, month and year that fits it, or NaN. */
  public double anyDate(@Nullable Object cell) {
    return Dates.inAnyOrder(cell, formatTwo() ? Guess.AS_IN_FORMAT_TWO : Guess.CENTURY);
  }

  /** The value of a lone number in any unit and notation that leaves no doubt, or NaN. */
  public static double anyAmount(@Nullable Object cell) {
    return USUAL.notationOf(cell, Notation.PLAIN).read(cell);
  }

  /**
   * The value of a cell that is scored on its own, with no column to settle its notation; or NaN.
   */
  public double readAlone(Notation trained, @Nullable Object cell) {
    // The usual cell needs no search; only $1,000 could be misread, and only with a decimal comma.
    double value = trained == Notation.DECIMAL_COMMA ? Double.NaN : read(trained, cell);
    return Double.isNaN(value) && cell != null ? read(notationOf(cell, trained), cell) : value;
  }

  /**
   * The notation of training, unless the cell fits only another. A date in another order is
   * refused, since ambiguous dates from the same source would be misread.
   */
  Notation notationOf(@Nullable Object cell, Notation trained) {
    if (!trained.isDate()
        && cell instanceof String
        && !formatTwo()
        && Amounts.isEnglish(Cells.text(cell))
        && fits(Notation.DECIMAL_POINT, cell)) {
      return Notation.DECIMAL_POINT;
    } else if (fits(trained, cell) || (Notation.ORDERS.contains(trained) && !formatTwo())) {
      return trained;
    }
    List<Notation> fitting =
        (trained.isDate() ? Notation.ORDERS : Notation.MARKS)
            .stream().filter(other -> fits(other, cell)).toList();
    boolean agree = fitting.stream().map(other -> roughly(other, cell)).distinct().count() == 1;
    return agree ? fitting.get(0) : trained;
  }
}
