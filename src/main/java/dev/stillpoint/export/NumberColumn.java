package dev.stillpoint.export;

import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Days;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.Lower;
import dev.stillpoint.export.Node.Matches;
import dev.stillpoint.export.Node.NumberInput;
import dev.stillpoint.export.Node.Parse;
import dev.stillpoint.export.Node.Replace;
import dev.stillpoint.export.Node.TextInput;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.Notation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The steps from a cell to its number. Of text they read the usual spellings in the column's
 * notation. Any other is infinity, which refuses its row.
 */
final class NumberColumn {
  private static final String PLAIN = " *[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)? *";
  private static final String CLOCK = "[T ]([01][0-9]|2[0-3]):[0-5][0-9]";
  private static final String ISO =
      "[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?(%s(:[0-5][0-9](\\.[0-9]{1,6})?(Z|[-+][01][0-9](:[0-5][0-9])?)?)?)?"
          .formatted(CLOCK);

  private static final Pattern FIELD = Pattern.compile("([a-zA-Z])\\1*|.");
  private static final Map<String, String> FIELDS =
      Map.of(
          "yyyy", "([0-9]{4})",
          "uuuu", "([0-9]{4})",
          "MM", "([0-9][0-9])",
          "M", "([0-9][0-9]?)",
          "dd", "([0-9][0-9])",
          "d", "([0-9][0-9]?)");

  private NumberColumn() {}

  /**
   * Reads a column.
   *
   * @param flags whether true and false stand for 1 and 0
   */
  static NumberInput input(String name, Notation notation, CellRules rules, boolean flags) {
    Node text = new TextInput(name);
    Node number = new Constant(Double.POSITIVE_INFINITY);
    if (flags) {
      number = ifAmong(text, Stream.of("false", "f", "no", "n", "off"), Tables.ZERO, number);
      number = ifAmong(text, Stream.of("true", "t", "yes", "y", "on"), Tables.ONE, number);
    }
    number =
        notation.isDate()
            ? date(name, text, notation, rules, number)
            : amount(name, text, notation, rules, number);
    Stream<String> gaps =
        Stream.concat(Cells.GAPS.stream().sorted(), rules.missingValues().stream());
    return new NumberInput(
        name, notation.isDate(), rules.admits(""), ifAmong(text, gaps, Tables.NONE, number));
  }

  private static Node ifAmong(Node text, Stream<String> words, Node then, Node otherwise) {
    return new If(
        new Matches(new Lower(text), " *(" + Patterns.oneOf(words) + ") *"), then, otherwise);
  }

  private static Node amount(
      String name, Node text, Notation notation, CellRules rules, Node otherwise) {
    boolean comma = notation == Notation.DECIMAL_COMMA;
    // Format 2 kept no unit, and took any.
    List<String> units = rules.formatTwo() ? List.of("%", "$", "€", "£") : List.of(rules.unit());
    Node number = otherwise;
    for (String unit : notation == Notation.PLAIN ? List.<String>of() : units) {
      number = inUnit(name, text, unit, comma, number);
    }
    if (!rules.admits("")) {
      return new If(new Matches(text, " *0([.,]0+)? *"), Tables.ZERO, number);
    }
    return comma ? number : read(new Matches(text, PLAIN), text, number);
  }

  private static Node inUnit(String name, Node text, String unit, boolean comma, Node otherwise) {
    boolean percent = unit.equals("%");
    String digits =
        "([0-9]+|[1-9][0-9]{0,2}(%s[0-9]{3})+)(%s[0-9]+)?"
            .formatted(comma ? "\\." : ",", comma ? "," : "\\.");
    String sign = Patterns.quote(unit);
    String spelling =
        percent
            ? "-?%s ?%%".formatted(digits)
            : "-?(%1$s ?%2$s|%2$s( ?%1$s)?)".formatted(sign, digits);
    Node bare = unit.isEmpty() ? text : new Replace(name, text, sign, percent ? "e-2" : "");
    bare = new Replace(name, bare, comma ? "[ .]" : "[ ,]", "");
    bare = comma ? new Replace(name, bare, ",", ".") : bare;
    return read(new Matches(text, " *(" + spelling + ") *"), bare, otherwise);
  }

  private static Node read(Node fits, Node text, Node otherwise) {
    return new If(fits, new Parse(fits, text), otherwise);
  }

  private static Node date(
      String name, Node text, Notation notation, CellRules rules, Node otherwise) {
    String format = rules.dateFormat();
    List<String> formats =
        format != null
            ? List.of(format.replaceFirst("( |'T')HH:mm(:ss)?$", ""))
            : switch (notation) {
              case DAY_FIRST -> List.of("yyyy/M/d", "d/M/yyyy", "d.M.yyyy", "d-M-yyyy");
              // Format 2 put the day first between dots.
              case MONTH_FIRST -> List.of("yyyy/M/d", "M/d/yyyy", "M-d-yyyy");
              default -> List.of("yyyy/M/d");
            };
    Node iso = new Replace(name, text, "^ +| +$", "");
    if (format == null && (notation == Notation.DAY_FIRST || notation == Notation.MONTH_FIRST)) {
      // The years whose century is in no doubt. A group's number has one digit.
      iso = new Replace(name, iso, "^([0-9]+/[0-9]+/)([0-2][0-9]($|[T ]))", "$120$2");
      iso = new Replace(name, iso, "^([0-9]+/[0-9]+/)((69|[7-9][0-9])($|[T ]))", "$119$2");
    }
    for (String one : formats) {
      iso = reordered(name, iso, one);
    }
    Node zoned = new Replace(name, iso, "^([-0-9]+)$", "$1 00:00");
    zoned = new Replace(name, zoned, "^([^:]*:[0-9][0-9])$", "$1:00");
    zoned = new Replace(name, zoned, "(:[0-9][0-9]:[.0-9]+)$", "$1Z");
    // A pattern that is not read here may have the look of ISO 8601, and another order.
    boolean misleads = format != null && format.matches("[yu]+-d.*");
    return new If(new Matches(iso, misleads ? "-" : ISO), new Days(name, zoned), otherwise);
  }

  /** The text with a date of this pattern as yyyy-M-d, if the pattern has just those fields. */
  private static Node reordered(String name, Node text, String format) {
    StringBuilder pattern = new StringBuilder("^");
    List<Character> order = new ArrayList<>();
    for (String field : FIELD.matcher(format).results().map(MatchResult::group).toList()) {
      if (FIELDS.containsKey(field)) {
        order.add(field.replace('u', 'y').charAt(0));
      } else if (!"-/. ".contains(field)) {
        return text;
      }
      pattern.append(FIELDS.getOrDefault(field, Patterns.quote(field)));
    }
    if (order.size() != 3) {
      return text;
    }
    String with =
        "$%s-$%s-$%s$4"
            .formatted(order.indexOf('y') + 1, order.indexOf('M') + 1, order.indexOf('d') + 1);
    return new Replace(name, text, pattern + "($|[T ])", with);
  }

  /** The input, with NaN for the user's missing values too. */
  static Node blanked(NumberInput input, CellRules rules) {
    Map<Double, double[]> gaps = new LinkedHashMap<>();
    for (String gap : rules.missingValues()) {
      double number = (input.date() ? Notation.DATE.read(gap) : Cells.number(gap)) + 0.0;
      if (!Double.isNaN(number)) {
        gaps.put(number, new double[] {Double.NaN});
      }
    }
    return gaps.isEmpty() ? input : Tables.ofNumbers(input.column(), input, gaps, input);
  }
}
