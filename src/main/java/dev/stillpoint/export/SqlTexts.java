package dev.stillpoint.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stillpoint.export.Node.Bucket;
import dev.stillpoint.export.Node.Checksum;
import dev.stillpoint.export.Node.Days;
import dev.stillpoint.export.Node.Digits;
import dev.stillpoint.export.Node.Literal;
import dev.stillpoint.export.Node.Lower;
import dev.stillpoint.export.Node.Matches;
import dev.stillpoint.export.Node.Parse;
import dev.stillpoint.export.Node.Replace;
import dev.stillpoint.export.Node.Trim;
import dev.stillpoint.export.Node.Word;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.FeatureIndex;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** The SQL of the nodes that work on text: patterns, words and hashes. */
final class SqlTexts {
  private static final String SPACE =
      Patterns.characters(c -> c <= 0x3000 && Character.isWhitespace(c));
  private static final long MASK = 0xFFFFFFFFL;

  /** The polynomial of CRC-32, with its lowest power first. */
  private static final long POLYNOMIAL = 0xEDB88320L;

  private final Dialect dialect;

  SqlTexts(Dialect dialect) {
    this.dialect = dialect;
  }

  String of(Node node, List<String> operands) {
    if (node instanceof Literal literal) {
      return dialect.text(literal.text());
    }
    String x = operands.get(0);
    if (node instanceof Trim) {
      return replace(x, "^%1$s+|%1$s+$".formatted(SPACE), "");
    } else if (node instanceof Lower) {
      // PostgreSQL's own lower case depends on how the database was made.
      return dialect
          .pick("lower(%s)", "lower(%s)", "(lower(%s COLLATE \"und-x-icu\") COLLATE \"C\")")
          .formatted(x);
    } else if (node instanceof Matches test) {
      return dialect
          .pick("%s RLIKE %s", "regexp_matches(%s, %s)", "%s ~ %s")
          .formatted(x, pattern(Patterns.asSearch(test.pattern())));
    } else if (node instanceof Replace replace) {
      return replace(x, replace.pattern(), replace.with());
    } else if (node instanceof Parse) {
      String number = dialect.asDouble("replace(" + operands.get(1) + ", ',', '.')");
      return "(CASE WHEN %s THEN %s + 0 END)".formatted(x, number);
    } else if (node instanceof Digits) {
      return "(CASE WHEN abs(%1$s) >= 1e15 THEN '' WHEN %1$s = floor(%1$s) THEN %2$s ELSE '' END)"
          .formatted(x, dialect.asText("CAST(" + x + " AS BIGINT)"));
    } else if (node instanceof Days) {
      String seconds =
          dialect.pick(
              "CAST(try_cast(%s AS TIMESTAMP) AS DOUBLE)",
              "epoch(try_cast(%s AS TIMESTAMPTZ))", "date_part('epoch', %s::timestamptz)");
      return "coalesce(%s / 86400, %s)"
          .formatted(seconds.formatted(x), dialect.number(Double.POSITIVE_INFINITY));
    }
    return node instanceof Checksum checksum
        ? checksum(checksum.prefix(), x)
        : bucket(operands, ((Bucket) node).bits());
  }

  /** Without (?d), Java's $ would also match before a last U+0085. */
  private String pattern(String pattern) {
    return dialect.pattern(
        (dialect == Dialect.SPARK && pattern.contains("$") ? "(?d)" : "") + pattern);
  }

  private String replace(String text, String pattern, String with) {
    String groups = dialect == Dialect.SPARK ? with : with.replace('$', '\\');
    return "regexp_replace(%s, %s, %s%s)"
        .formatted(
            text, pattern(pattern), dialect.text(groups), dialect.pick("", ", 'g'", ", 'g'"));
  }

  /** Only Spark has the function. The others go four bits at a time, from the prefix's state. */
  private String checksum(String prefix, String text) {
    if (dialect == Dialect.SPARK) {
      return "crc32(%s || %s)".formatted(dialect.text(prefix), text);
    }
    CRC32 start = new CRC32();
    start.update(prefix.getBytes(UTF_8));
    String table =
        IntStream.range(0, 16).mapToObj(SqlTexts::fourSteps).collect(Collectors.joining(", "));
    return dialect
        .pick(
            "",
            "xor(list_reduce(list_prepend(%2$s::BIGINT, list_transform(range(2 * strlen(%1$s)), lambda i: CAST('0x' || hex(encode(%1$s))[xor(i, 1) + 1] AS BIGINT))), lambda c, n: xor(c >> 4, [%3$s][(xor(c, n) & 15) + 1])), 4294967295)",
            "(WITH RECURSIVE crc (i, c, bytes) AS (SELECT 0, %2$s::int8, convert_to(%1$s, 'UTF8') UNION ALL SELECT i + 1, (c >> 4) # (ARRAY[%3$s])[((c # (get_byte(bytes, i / 2) >> (i & 1) * 4)) & 15) + 1], bytes FROM crc WHERE i < 2 * length(bytes)) SELECT c # 4294967295 FROM crc WHERE i = 2 * length(bytes))")
        .formatted(text, start.getValue() ^ MASK, table);
  }

  private static String fourSteps(int bits) {
    long state = bits;
    for (int step = 0; step < 4; step++) {
      state = (state >>> 1) ^ ((state & 1) * POLYNOMIAL);
    }
    return Long.toString(state);
  }

  /** Engines fail where 64 bits overflow, so a product is made of halves of 32. */
  private String bucket(List<String> checksums, int bits) {
    String low = "CAST(" + checksums.get(checksums.size() - 1) + " AS BIGINT)";
    String high = "0";
    if (checksums.size() == 2) {
      high = highHalf("CAST(" + checksums.get(0) + " AS BIGINT)", low);
      low = dialect.pick("(%s ^ %s)", "xor(%s, %s)", "(%s # %s)").formatted(lowHalf(low, 0), high);
    }
    return dialect.asDouble(shift(highHalf(high, low), Integer.SIZE - bits));
  }

  /** Bits 32 to 63 of the golden multiplier times the number that has these halves. */
  private String highHalf(String high, String low) {
    String carry = shift("(" + low + " * " + (int) FeatureIndex.GOLDEN + ")", Integer.SIZE);
    String rest = high.equals("0") ? "" : " + " + lowHalf(high, 0);
    return "((%s + %s%s) & %s)".formatted(carry, lowHalf(low, Integer.SIZE), rest, MASK);
  }

  /**
   * With its sign, a half of the multiplier is below 2^31, and has the same product modulo 2^32.
   */
  private static String lowHalf(String half, int shift) {
    return "((%s * %s) & %s)".formatted(half, (int) (FeatureIndex.GOLDEN >>> shift), MASK);
  }

  private String shift(String number, int bits) {
    return dialect.pick("shiftright(%s, %s)", "(%s >> %s)", "(%s >> %s)").formatted(number, bits);
  }

  /** A query with a row for each run of words. One that the text's end cuts short is a run too. */
  String words(Word word, String text, String name, String carried, String from) {
    String query =
        dialect.pick(
            """
            SELECT %1$s, array_join(slice(words, place, run), ' ') AS %2$s
              FROM (SELECT *, explode(sequence(1, greatest(size(words), 1))) AS place
                FROM (SELECT *, regexp_extract_all(%3$s, %4$s, 0) AS words FROM %5$s))\
            """,
            """
            SELECT %1$s, coalesce(array_to_string(words[place : place + run - 1], ' '), '') AS %2$s
              FROM (SELECT *, unnest(generate_series(1, greatest(len(words), 1))) AS place
                FROM (SELECT *, regexp_extract_all(%3$s, %4$s) AS words FROM %5$s))\
            """,
            """
            SELECT %1$s, array_to_string(words[place : place + run - 1], ' ') AS %2$s
              FROM (SELECT *, ARRAY(SELECT (regexp_matches(%3$s, %4$s, 'g'))[1]) AS words FROM %5$s OFFSET 0) AS t
              CROSS JOIN generate_series(1, greatest(cardinality(words), 1)) AS place\
            """);
    return query.formatted(carried, name, text, dialect.pattern(wordPattern()), from)
        + IntStream.rangeClosed(1, word.longestRun())
            .mapToObj(run -> "(" + run + ")")
            .collect(Collectors.joining(", ", "\n  CROSS JOIN (VALUES ", ") AS runs (run)"));
  }

  /** Engines other than Java's are told each letter, so their own Unicode does not matter. */
  private String wordPattern() {
    if (dialect == Dialect.SPARK) {
      return CellRules.WORD.pattern();
    }
    IntPredicate alone = c -> Character.UnicodeScript.of(c) == Character.UnicodeScript.HAN;
    IntPredicate inWord =
        c -> Character.isDefined(c) && CellRules.WORD.matcher(Character.toString(c)).matches();
    return Patterns.characters(alone) + "|" + Patterns.characters(inWord.and(alone.negate())) + "+";
  }
}
