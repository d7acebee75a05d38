package dev.stillpoint.model.features;

import com.fasterxml.jackson.core.io.NumberInput;
import java.text.Normalizer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a table's cell means. A cell is null, a number, or anything else, taken as its text. */
public final class Cells {
  /** The category of a gap in a text column. */
  public static final String GAP = "(missing)";

  /** The usual spellings of a gap, in lower case. */
  public static final Set<String> GAPS =
      Set.of("", "?", "na", "n/a", "#n/a", "nan", "null", ".", "\\n");

  private static final int LONGEST_GAP = 4;
  private static final int LONGEST_QUOTE = 60;

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT);

  private Cells() {}

  /** The cell's text without surrounding spaces; empty for null. */
  public static String text(@Nullable Object cell) {
    if (cell instanceof String text) {
      return text.strip();
    }
    return cell == null ? "" : spelled(cell).strip();
  }

  /** A cell's text as Spark would cast it; an instant is in the machine's time zone. */
  public static String spelled(Object cell) {
    if (cell instanceof Instant instant) {
      return TIME.format(instant.atZone(ZoneId.systemDefault()));
    } else if (cell instanceof LocalDateTime time) {
      return TIME.format(time);
    }
    return cell instanceof double[] numbers ? Arrays.toString(numbers) : cell.toString();
  }

  /** An instant as the time in UTC. Any other cell stays as it is. */
  public static @Nullable Object inUtc(@Nullable Object cell) {
    return cell instanceof Instant instant
        ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
        : cell;
  }

  /** The items of a list or an array. Any other cell is its own one item. */
  public static Collection<? extends @Nullable Object> items(@Nullable Object cell) {
    if (cell instanceof double[] numbers) {
      // Whole numbers are codes, which a double would spell as 1.2E7.
      return Arrays.stream(numbers)
          .<Object>mapToObj(n -> n == (double) (long) n ? Long.toString((long) n) : (Object) n)
          .toList();
    } else if (cell instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return cell instanceof Collection<?> items ? items : Collections.singleton(cell);
  }

  /** Whether the cell holds no value. */
  public static boolean isGap(@Nullable Object cell) {
    if (cell instanceof Number number) {
      return Double.isNaN(number.doubleValue());
    }
    String text = text(cell);
    return text.length() <= LONGEST_GAP && GAPS.contains(text.toLowerCase(Locale.ROOT));
  }

  /** The cell's value if it is a finite number, plain or with an exponent; otherwise NaN. */
  public static double number(@Nullable Object cell) {
    double value = cell instanceof Number number ? number.doubleValue() : parse(text(cell));
    return Double.isFinite(value) ? value : Double.NaN;
  }

  private static double parse(String text) {
    // The parser alone would also take 1d, 2f and hexadecimal.
    return isDecimal(text) ? NumberInput.parseDouble(text, true) : Double.NaN;
  }

  private static boolean isDecimal(String text) {
    int start = afterSign(text, 0);
    int point = afterDigits(text, start);
    int end = text.startsWith(".", point) ? afterDigits(text, point + 1) : point;
    if (point == start && end <= point + 1) {
      return false;
    }
    if (text.startsWith("e", end) || text.startsWith("E", end)) {
      int exponent = afterSign(text, end + 1);
      return exponent < text.length() && afterDigits(text, exponent) == text.length();
    }
    return end == text.length();
  }

  private static int afterSign(String text, int at) {
    return text.startsWith("-", at) || text.startsWith("+", at) ? at + 1 : at;
  }

  private static int afterDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }

  /** The category that the cell stands for. The codes 7 and 7.0 are one category; 007 is not. */
  public static String category(@Nullable Object cell) {
    return isGap(cell) ? GAP : value(cell);
  }

  /** The category of a cell that is no gap. */
  static String value(@Nullable Object cell) {
    String text = text(cell);
    return text.endsWith(".0") && isDecimal(text) ? text.substring(0, text.length() - 2) : text;
  }

  /** What spellings that differ only in letter case or Unicode form have in common. */
  public static String caseless(String text) {
    int ascii = 0;
    while (ascii < text.length() && text.charAt(ascii) < 0x80) {
      ascii++;
    }
    return (ascii == text.length() ? text : Normalizer.normalize(text, Normalizer.Form.NFKC))
        .toLowerCase(Locale.ROOT);
  }

  /** The place of a name among column names, in any letter case if none is exact; or -1. */
  public static int find(List<String> names, String name) {
    int exact = names.indexOf(name);
    for (int i = 0; exact < 0 && i < names.size(); i++) {
      if (names.get(i).strip().equalsIgnoreCase(name.strip())) {
        return i;
      }
    }
    return exact;
  }

  /** The cell in quotes for a message: shortened, and without control characters. */
  public static String quote(@Nullable Object cell) {
    String text = text(cell);
    String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
  }

  /** The first few of some cells, each in quotes. */
  public static String quote(List<String> cells, int most) {
    return cells.stream().limit(most).map(Cells::quote).collect(Collectors.joining(", "))
        + (cells.size() > most ? " and more" : "");
  }
}
