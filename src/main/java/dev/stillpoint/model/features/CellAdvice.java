package dev.stillpoint.model.features;

import dev.stillpoint.Setting;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says why a column's rules give a cell no number, and what to do. */
public record CellAdvice(String column, Notation notation, CellRules rules) {
  private static final Pattern FIELDS =
      Pattern.compile(
          "(?i)(?<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(?<comma>,?) )?"
              + "(?<a>\\d++|[a-z]++)(?<ab>[-/., ]*)(?<b>\\d++|[a-z]++)(?<bc>[-/., ]*)(?<c>\\d++)");
  private static final String OR_A_GAP =
      " If it stands for a missing value, give it to " + Setting.MISSING_VALUE + ".";

  /** For a cell that is scored on its own, with no column to settle its notation. */
  public CellAdvice alone(@Nullable Object cell) {
    return new CellAdvice(column, rules.notationOf(cell, notation), rules);
  }

  public String on(@Nullable Object cell) {
    return notation.isDate() ? onDate(Cells.text(cell)) : onAmount(cell);
  }

  private String onAmount(@Nullable Object cell) {
    double one = Notation.DECIMAL_POINT.read(cell);
    double other = Notation.DECIMAL_COMMA.read(cell);
    String unit = Amounts.unit(Cells.text(cell));
    if (Notation.isAnyAmount(cell) && !rules.admits(unit)) {
      return "It has %s, but the column has %s in the training data or in other rows. Write all in one unit%s."
          .formatted(
              nameOf(unit),
              nameOf(rules.unit()),
              (unit + rules.unit()).equals("%") ? ": 12% is 0.12" : "");
    } else if (Math.abs(one - other) > 0) {
      return "That may be %s or %s, and the rows do not settle which. Save numbers without thousands marks."
          .formatted(Cells.category(one), Cells.category(other));
    }
    return "Write a finite number, with one decimal mark and one unit throughout the column."
        + (Notation.isAnyAmount(cell) ? "" : OR_A_GAP);
  }

  private static String nameOf(String unit) {
    return unit.isEmpty() ? "no unit" : unit.equals("%") ? "a percent sign" : "the unit " + unit;
  }

  private String onDate(String text) {
    String given = rules.dateFormat();
    if (given != null) {
      List<String> readings = readings(text, given);
      return readings.isEmpty()
          ? "It does not fit the pattern %s. Correct it, or give another to %s.%s"
              .formatted(Cells.quote(given), Setting.DATE_FORMAT, OR_A_GAP)
          : choice("Its century is in doubt.", readings);
    }
    List<Notation> orders =
        Notation.ORDERS.stream().filter(order -> rules.fits(order, text)).toList();
    Matcher fields = FIELDS.matcher(text);
    if (orders.isEmpty() || !fields.lookingAt()) {
      return "Write every date as in 2021-04-03, or give their pattern to %s.%s"
          .formatted(Setting.DATE_FORMAT, OR_A_GAP);
    } else if (rules.fits(notation, text)) {
      List<String> readings = readings(text, pattern(fields, notation));
      if (Dates.isWord(fields.group("b"))) { // The 30 of 20-May-30 may be the day.
        readings.addAll(
            readings(text, "yy" + fields.group("ab") + "MMM" + fields.group("bc") + "d"));
      }
      return choice("Its century is in doubt.", readings);
    } else if (orders.size() == 1 || notation != Notation.DATE) {
      return "Other rows have day and month the other way, here or in training. Write every date as in 2021-04-03.";
    }
    return choice(
        (orders.containsAll(List.of(Notation.MONTH_FIRST, Notation.DAY_FIRST))
                ? "Day and month could be either way"
                : "The year could be first or last")
            + ", and the rows do not settle which.",
        orders.stream().flatMap(order -> readings(text, pattern(fields, order)).stream()).toList());
  }

  private static String choice(String doubt, List<String> readings) {
    if (readings.isEmpty()) {
      return doubt + " Write every date as in 2021-04-03.";
    }
    boolean century = readings.stream().anyMatch(reading -> reading.contains("yy{"));
    return "%s Add %s.%s"
        .formatted(
            doubt,
            String.join(", or ", readings),
            century ? " The year in braces is the earliest that the column may hold." : "");
  }

  /** The options that read the text in this pattern, each with the date that it gives. */
  private List<String> readings(String text, String pattern) {
    List<String> readings = new ArrayList<>();
    for (String one :
        Double.isNaN(DateFormat.of(pattern).days(text))
            ? List.of(DateFormat.from(1930, pattern), DateFormat.from(2000, pattern))
            : List.of(pattern)) {
      double days = DateFormat.of(one).days(text);
      if (!Double.isNaN(days)) {
        readings.add(
            "%s '%s' if it is %s"
                .formatted(
                    Setting.DATE_FORMAT,
                    (column + "=" + one).replace("'", "'\\''"),
                    LocalDate.ofEpochDay((long) Math.floor(days))));
      }
    }
    return readings;
  }

  private static String pattern(Matcher fields, Notation order) {
    String year = fields.group("c").length() == 4 ? "yyyy" : "yy";
    String month = "[MMMM][MMM]";
    List<String> letters;
    if (Dates.isWord(fields.group("a"))) {
      letters = List.of(month, "d", year);
    } else if (Dates.isWord(fields.group("b"))) {
      letters = List.of("d", fields.group("ab").contains(" ") ? month : "MMM", year);
    } else if (order == Notation.YEAR_FIRST) {
      letters = List.of("yy", "M", "d");
    } else {
      letters = order == Notation.DAY_FIRST ? List.of("d", "M", year) : List.of("M", "d", year);
    }
    return (fields.group("weekday") == null ? "" : "[EEEE][EEE]" + fields.group("comma") + " ")
        + letters.get(0)
        + fields.group("ab")
        + letters.get(1)
        + fields.group("bc")
        + letters.get(2);
  }
}
