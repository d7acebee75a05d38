package dev.stillpoint.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stillpoint.InputException;
import dev.stillpoint.model.features.Cells;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** An engine of SQL, and how it writes names, texts and numbers so that they stay what they are. */
public enum Dialect {
  SPARK,
  DUCKDB,
  POSTGRESQL;

  /** PostgreSQL cuts a name after so many bytes. */
  private static final int LONGEST_NAME = 63;

  /** The dialect of this name, in any letter case. */
  public static Dialect named(String name) {
    return Arrays.stream(values())
        .filter(dialect -> dialect.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InputException(
                    "There is no dialect %s. Use spark, duckdb or postgresql."
                        .formatted(Cells.quote(name))));
  }

  /** The engine's own name. */
  public String title() {
    return pick("Spark", "DuckDB", "PostgreSQL");
  }

  String pick(String spark, String duckdb, String postgresql) {
    return this == SPARK ? spark : this == DUCKDB ? duckdb : postgresql;
  }

  String asDouble(String value) {
    return "CAST(" + value + " AS " + pick("DOUBLE", "DOUBLE", "FLOAT8") + ")";
  }

  String asText(String value) {
    return "CAST(" + value + " AS " + pick("STRING", "VARCHAR", "TEXT") + ")";
  }

  /** Without an exponent, Spark and DuckDB would read a decimal. NaN is NULL. */
  String number(double value) {
    if (!Double.isFinite(value)) {
      return asDouble(Double.isNaN(value) ? "NULL" : "'" + value + "'");
    }
    String digits = Double.toString(value + 0.0);
    digits = digits.endsWith(".0") ? digits.substring(0, digits.length() - 2) : digits;
    return digits.contains("E") || this == POSTGRESQL ? digits : digits + "e0";
  }

  boolean canHold(String text) {
    return this != POSTGRESQL || text.indexOf(0) < 0;
  }

  String text(String text) {
    require(canHold(text), text, "holds the character NUL");
    if (this == SPARK) {
      // Spark replaces ${...} before it parses, even between quotes.
      String escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007B");
      return "'" + spell(escaped, Dialect::isUnseen, c -> "\\u%04X".formatted(c)) + "'";
    }
    String quoted = "'" + text.replace("'", "''") + "'";
    if (this == DUCKDB) {
      String joined = spell(quoted, Dialect::isUnseen, c -> "' || chr(" + c + ") || '");
      return joined.equals(quoted) ? quoted : "(" + joined + ")";
    }
    // Only after E does a backslash mean the same under all settings.
    String escaped =
        spell(quoted.replace("\\", "\\\\"), Dialect::isUnseen, c -> "\\u%04X".formatted(c));
    return escaped.equals(quoted) ? quoted : "E" + escaped;
  }

  /** A pattern as a text, in printable ASCII. */
  String pattern(String pattern) {
    String form = this == POSTGRESQL ? "\\u%04X" : "\\x{%X}";
    return text(
        spell(
            pattern,
            c -> c < ' ' || c > '~',
            c -> (c > 0xFFFF && this == POSTGRESQL ? "\\U%08X" : form).formatted(c)));
  }

  /** Characters that an editor or a client might change, or a reader miss. */
  private static boolean isUnseen(int c) {
    int type = Character.getType(c);
    return c <= 0xFFFF
        && (type == Character.CONTROL
            || type == Character.FORMAT
            || (c != ' ' && Character.isSpaceChar(c)));
  }

  private static String spell(String text, IntPredicate special, IntFunction<String> spelling) {
    StringBuilder spelled = new StringBuilder();
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      int c = text.codePointAt(at);
      if (special.test(c)) {
        spelled.append(spelling.apply(c));
      } else {
        spelled.appendCodePoint(c);
      }
    }
    return spelled.toString();
  }

  String name(String name) {
    require(name.indexOf(0) < 0, name, "holds the character NUL");
    require(this == SPARK || !name.isEmpty(), name, "is empty");
    String quote = pick("`", "\"", "\"");
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Whether Spark would take part of a name for a variable. */
  boolean substitutes(String name) {
    return this == SPARK && name.contains("${");
  }

  /** A table or a column, after what qualifies it. */
  String reference(List<String> parts) {
    String name = String.join(".", parts.stream().map(this::name).toList());
    return substitutes(name) ? "IDENTIFIER(" + text(name) + ")" : name;
  }

  /** Refuses different names that the engine would take for one. */
  void requireDistinct(List<String> names) {
    Map<String, String> seen = new HashMap<>();
    for (String name : names) {
      String other = seen.put(stored(name), name);
      if (other != null && !other.equals(name)) {
        throw new InputException(
            "%s cannot tell the columns %s and %s apart, since it %s. Rename one, and train again."
                .formatted(
                    title(),
                    Cells.quote(other),
                    Cells.quote(name),
                    this == POSTGRESQL ? "keeps only 63 bytes of a name" : "ignores letter case"));
      }
    }
  }

  private String stored(String name) {
    if (this == DUCKDB) {
      return spell(name, c -> c < 0x80, c -> Character.toString(c).toLowerCase(Locale.ROOT));
    }
    String kept = name;
    while (this == POSTGRESQL && kept.getBytes(UTF_8).length > LONGEST_NAME) {
      kept = kept.substring(0, kept.offsetByCodePoints(kept.length(), -1));
    }
    return kept;
  }

  private void require(boolean holds, String text, String fault) {
    if (!holds) {
      throw new InputException(
          "%s cannot write %s, which %s. Rename it, and train again."
              .formatted(title(), Cells.quote(text), fault));
    }
  }
}
