package dev.stillpoint.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.StreamSupport;

/** Figures as people read them, on the terminal and on the page. */
final class Words {
  private static final MathContext DIGITS = new MathContext(4);

  private Words() {}

  /** Four significant digits at most; a dash for what does not apply. */
  static String figure(double value) {
    if (!Double.isFinite(value)) {
      return "-";
    }
    BigDecimal rounded = new BigDecimal(value).round(DIGITS).stripTrailingZeros();
    double size = Math.abs(value);
    return size == 0 || (size >= 1e-4 && size < 1e6)
        ? rounded.toPlainString()
        : new DecimalFormat("0.###E0", DecimalFormatSymbols.getInstance(Locale.ROOT))
            .format(rounded)
            .replace('E', 'e');
  }

  static String figure(JsonNode parent, String field) {
    return figure(Json.number(parent, field));
  }

  /** A planned step size, rounded down so that it keeps its guarantee when it is typed in. */
  static String stepSize(JsonNode plan) {
    // Beta has been rounded up by 1e-9, which a guarantee allows for.
    double most = Json.number(plan, "stepSize") * (1 + 1.5e-9);
    MathContext down = new MathContext(DIGITS.getPrecision(), RoundingMode.DOWN);
    return figure(Double.isFinite(most) ? new BigDecimal(most).round(down).doubleValue() : most);
  }

  /** Two significant digits, for a ratio or an exponent. */
  static String rough(JsonNode parent, String field) {
    return rough(Json.number(parent, field));
  }

  private static String rough(double value) {
    return figure(
        Double.isFinite(value)
            ? new BigDecimal(value).round(new MathContext(2)).doubleValue()
            : value);
  }

  /** A whole number with all its digits, unless it is huge. */
  static String count(JsonNode parent, String field) {
    double value = Json.number(parent, field);
    return value < 1e12 ? String.format(Locale.ROOT, "%,.0f", value) : figure(value);
  }

  /** A mean, with its limits if it has any. */
  static String interval(JsonNode interval) {
    String mean = figure(interval, "mean");
    return has(interval, "high")
        ? "%s (%s to %s)".formatted(mean, figure(interval, "low"), figure(interval, "high"))
        : mean;
  }

  /** The same in less room: the mean and the distance to its upper limit. */
  static String margin(JsonNode interval) {
    double margin = Json.number(interval, "high") - Json.number(interval, "mean");
    return figure(interval, "mean") + (Double.isFinite(margin) ? " ± " + rough(margin) : "");
  }

  static String triple(JsonNode parent) {
    return "A = %s, B = %s, C = %s"
        .formatted(figure(parent, "A"), figure(parent, "B"), figure(parent, "C"));
  }

  /** Whether there is a finite number under this name. */
  static boolean has(JsonNode parent, String field) {
    return Double.isFinite(Json.number(parent, field));
  }

  /** A constant as JSON holds it, such as {@code bounded-slopes}. */
  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The elements of an array; none if it is absent. */
  static List<JsonNode> items(JsonNode parent, String field) {
    return StreamSupport.stream(parent.path(field).spliterator(), false).toList();
  }
}
