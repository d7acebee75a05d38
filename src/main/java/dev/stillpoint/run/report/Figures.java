package dev.stillpoint.run.report;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.stats.stationarity.Interval;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.helpers.MessageFormatter;

/** Figures as people read them, on the terminal and on the page. */
final class Figures {
  /** Stands for what does not apply. */
  static final String NONE = "-";

  private static final int DIGITS = 4;

  private static final String[] SYMBOLS = {"‖", "∇", "β", "δ", "ε", "η", "₀", "±", "−", "²"};
  private static final String[] IN_ASCII = {
    "|", "grad ", "beta", "delta", "epsilon", "eta", "0", "+-", "-", "^2"
  };

  private Figures() {}

  /** Replaces each {} of a pattern by the next argument, as a {@link #cell}. */
  static String text(String pattern, @Nullable Object... arguments) {
    return MessageFormatter.basicArrayFormat(
        pattern, Arrays.stream(arguments).map(Figures::cell).toArray());
  }

  /** A double as a {@link #figure}, another number as a {@link #count}, a constant as in JSON. */
  static String cell(@Nullable Object value) {
    if (value instanceof Number number) {
      return number instanceof Double ? figure(number.doubleValue()) : count(number);
    } else if (value instanceof Interval interval) {
      return interval(interval);
    } else if (value instanceof Enum<?> && !(value instanceof Setting)) {
      return OptionText.of(value);
    }
    return value == null ? NONE : value.toString();
  }

  /** Spells out the symbols of formulas, for terminals that lack them. */
  static String ascii(String text) {
    return StringUtils.replaceEach(text, SYMBOLS, IN_ASCII);
  }

  /** Four significant digits at most; a dash for what does not apply. */
  static String figure(double value) {
    return figure(value, Double.NaN);
  }

  /** With more digits, if it takes them to show a difference of this size to two of its own. */
  static String figure(double value, double difference) {
    return figure(value, difference, DIGITS);
  }

  /** The same, starting from another number of significant digits. */
  static String figure(double value, double difference, int fewest) {
    if (!Double.isFinite(value)) {
      return NONE;
    }
    double size = Math.abs(value);
    double needed = Math.floor(Math.log10(size)) - Math.floor(Math.log10(Math.abs(difference))) + 2;
    int digits = Double.isFinite(needed) ? (int) Math.max(fewest, Math.min(15, needed)) : fewest;
    BigDecimal rounded = new BigDecimal(value).round(new MathContext(digits)).stripTrailingZeros();
    return size == 0 || (size >= 1e-4 && size < Math.pow(10, Math.max(6, digits)))
        ? rounded.toPlainString()
        : new DecimalFormat("0.##############E0", DecimalFormatSymbols.getInstance(Locale.ROOT))
            .format(rounded)
            .replace('E', 'e');
  }

  /** A planned step size, rounded down so that it keeps its guarantee when it is typed in. */
  static String stepSize(double size) {
    // Beta has been rounded up by 1e-9, which a guarantee allows for.
    double most = size * (1 + 1.5e-9);
    MathContext down = new MathContext(DIGITS, RoundingMode.DOWN);
    return figure(Double.isFinite(most) ? new BigDecimal(most).round(down).doubleValue() : most);
  }

  /** Two significant digits, for a ratio or an exponent. */
  static String rough(double value) {
    return figure(
        Double.isFinite(value)
            ? new BigDecimal(value).round(new MathContext(2)).doubleValue()
            : value);
  }

  /** A whole number with all its digits, unless it is huge. */
  static String count(@Nullable Number whole) {
    double value = whole == null ? Double.NaN : whole.doubleValue();
    return value < 1e12 ? String.format(Locale.ROOT, "%,.0f", value) : figure(value);
  }

  /** With so many decimals, so that the figures of a column line up. */
  static String fixed(double value, int decimals) {
    return Math.abs(value) < 1e15
        ? String.format(Locale.ROOT, "%,." + decimals + "f", value).replaceFirst("^-(?=[0.]*$)", "")
        : figure(value);
  }

  /** The format for a column of these values: four digits for their median, or whole numbers. */
  static DoubleFunction<String> column(DoubleStream values) {
    double[] sizes = values.map(Math::abs).filter(size -> size > 0).sorted().toArray();
    if (Arrays.stream(sizes).allMatch(size -> Math.abs(size - Math.rint(size)) <= 1e-9 * size)) {
      return value -> fixed(value, 0);
    }
    int decimals = DIGITS - 1 - (int) Math.floor(Math.log10(sizes[sizes.length / 2]));
    return decimals > 2 * DIGITS ? Figures::figure : value -> fixed(value, Math.max(0, decimals));
  }

  static String percent(double share) {
    return Double.isNaN(share) ? NONE : fixed(100 * share, share > 0 && share < 0.01 ? 2 : 1) + "%";
  }

  /** A mean, with its limits if it has any. */
  private static String interval(Interval interval) {
    double margin = interval.high() - interval.mean();
    String mean = figure(interval.mean(), margin);
    return Double.isFinite(interval.high())
        ? text(
            "{} ({} to {})", mean, figure(interval.low(), margin), figure(interval.high(), margin))
        : mean;
  }

  /** The same in less room: the mean and the distance to its upper limit. */
  static String margin(Interval interval) {
    double margin = interval.high() - interval.mean();
    return figure(interval.mean(), margin) + (Double.isFinite(margin) ? " ± " + rough(margin) : "");
  }

  /** A whole number as a long, where it fits one. */
  static Number whole(double value) {
    if (value < 0x1p63) {
      return (long) value;
    }
    return value;
  }
}
