package dev.stillpoint.training;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.stillpoint.InputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Parsers for the values of {@link Option}s, and their inverse. */
public final class Values {
  private Values() {}

  /** Writes a value as its parser reads it: an enum as {@code tail-average}, a list with commas. */
  public static String text(Object value) {
    if (value instanceof Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
    if (value instanceof List<?> items) {
      return items.stream()
          .map(item -> StringEscapeUtils.escapeCsv(text(item)))
          .collect(Collectors.joining(","));
    }
    return value instanceof Duration duration ? duration.toMillis() + "ms" : value.toString();
  }

  public static String nonEmpty(String text) {
    if (text.isBlank()) {
      throw new InputException("the value is empty.");
    }
    return text;
  }

  public static boolean bool(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw expected("true or false", text);
    };
  }

  /** A finite number. */
  public static double number(String text) {
    double value = decimal(text, "a number such as 0.5 or 1e-4").doubleValue();
    if (!Double.isFinite(value)) {
      throw expected("a finite number", text);
    }
    return value;
  }

  public static double positive(String text) {
    double value = number(text);
    if (value <= 0) {
      throw expected("a number above 0", text);
    }
    return value;
  }

  public static double nonNegative(String text) {
    double value = number(text);
    if (value < 0) {
      throw expected("a number from 0 up", text);
    }
    return value;
  }

  /** A whole number within inclusive bounds. {@code 1e6} is one. */
  public static Function<String, Long> whole(long low, long high) {
    String range =
        "a whole number"
            + (low == Long.MIN_VALUE ? "" : " from " + low)
            + (high == Long.MAX_VALUE ? "" : " to " + high);
    return text -> {
      try {
        long value = decimal(text, range).longValueExact();
        if (value < low || value > high) {
          throw expected(range, text);
        }
        return value;
      } catch (ArithmeticException e) {
        throw expected(range, text);
      }
    };
  }

  /** As {@link #whole}, for an {@code int}. */
  public static Function<String, Integer> count(int low, int high) {
    return whole(low, high).andThen(Math::toIntExact);
  }

  /** A constant of the enum, spelled as {@link #text} does, in any letter case. */
  public static <E extends Enum<E>> Function<String, E> choice(Class<E> type) {
    return text -> {
      List<String> names = Arrays.stream(type.getEnumConstants()).map(Values::text).toList();
      String name = text.strip().toLowerCase(Locale.ROOT).replace('_', '-');
      if (!names.contains(name)) {
        throw new InputException(
            "'%s' is not one of %s. Did you mean %s?"
                .formatted(text, String.join(", ", names), nearest(name, names)));
      }
      return type.getEnumConstants()[names.indexOf(name)];
    };
  }

  /** Items between commas. An item that holds a comma stands in double quotes. */
  public static <T> Function<String, List<T>> listOf(Function<String, T> item) {
    return text ->
        StringTokenizer.getCSVInstance(nonEmpty(text)).getTokenList().stream().map(item).toList();
  }

  /** A duration with its unit, such as {@code 500ms}, {@code 30s}, {@code 5m} or {@code 1h}. */
  public static Duration duration(String text) {
    String wanted = "a duration with its unit, such as 30s or 5m";
    if (!text.strip().matches("\\d.*\\p{Alpha}")) {
      throw expected(wanted, text);
    }
    try {
      return ConfigFactory.parseMap(Map.of("value", text)).getDuration("value");
    } catch (ConfigException e) {
      throw expected(wanted, text);
    }
  }

  /** The candidate that a mistyped word most likely stands for. */
  public static String nearest(String word, List<String> candidates) {
    String lower = word.toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return candidates.stream()
        .min(
            Comparator.<String, Boolean>comparing(name -> !name.startsWith(lower))
                .thenComparing(name -> distance.apply(lower, name)))
        .orElseThrow();
  }

  public static InputException expected(String wanted, String text) {
    return new InputException("expected %s, not '%s'.".formatted(wanted, text));
  }

  /** Stricter than {@link Double#parseDouble}, which would take {@code NaN} and {@code 1d}. */
  private static BigDecimal decimal(String text, String wanted) {
    try {
      return new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      throw expected(wanted, text);
    }
  }
}
