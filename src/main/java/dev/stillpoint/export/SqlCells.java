package dev.stillpoint.export;

import dev.stillpoint.export.Node.ArrayInput;
import dev.stillpoint.export.Node.Input;
import dev.stillpoint.export.Node.NumberInput;
import dev.stillpoint.export.Node.TextInput;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The SQL that reads the user's columns, whose types are not known until the query runs. */
final class SqlCells {
  /** The alias of what a step selects from. */
  static final String SOURCE = "t";

  private final Dialect dialect;

  SqlCells(Dialect dialect) {
    this.dialect = dialect;
  }

  private String cell(Input input) {
    return dialect.reference(List.of(SOURCE, input.column())).replaceFirst("^.t.\\.", "t.");
  }

  String of(Input input, int at) {
    if (input instanceof ArrayInput array) {
      return array(array, at);
    } else if (input instanceof TextInput) {
      // A cast would turn a list into one unseen value, where this fails. A collation that ignores
      // case would match a row with several values.
      return dialect
          .pick(
              "CAST(coalesce('' || %s, '') AS STRING)",
              "coalesce('' || %s, '') COLLATE C", "coalesce('' || %s, '') COLLATE \"C\"")
          .formatted(cell(input));
    }
    return cell(input);
  }

  String spelled(NumberInput input) {
    return dialect.asText(cell(input));
  }

  /** A typed cell as it is, and any other as its text says. NaN is a gap, and so NULL. */
  String number(NumberInput input, String written) {
    String typed =
        input.date()
            ? dialect.pick(
                """
                WHEN typeof(%1$s) = 'date' THEN unix_date(CAST(%2$s AS DATE))
                WHEN typeof(%1$s) = 'timestamp' THEN CAST(CAST(%1$s AS TIMESTAMP) AS DOUBLE) / 86400
                WHEN typeof(%1$s) = 'timestamp_ntz' THEN CAST(CAST(%2$s || 'Z' AS TIMESTAMP) AS DOUBLE) / 86400\
                """,
                """
                WHEN typeof(%1$s) LIKE '%%ZONE' THEN epoch(CAST(%2$s AS TIMESTAMPTZ)) / 86400
                WHEN typeof(%1$s) SIMILAR TO 'DATE|TIMESTAMP.*' THEN epoch(CAST(%2$s AS TIMESTAMP)) / 86400\
                """,
                """
                WHEN pg_typeof(%1$s) = 'timestamptz'::regtype THEN date_part('epoch', %2$s::timestamptz) / 86400
                WHEN pg_typeof(%1$s) IN ('date', 'timestamp') THEN date_part('epoch', %2$s::timestamp) / 86400\
                """)
            : dialect.pick(
                "WHEN typeof(%1$s) RLIKE 'int$|^(double|float|decimal)' THEN nanvl(CAST(%1$s AS DOUBLE), NULL)",
                "WHEN typeof(%1$s) SIMILAR TO '.*INT|INTEGER|DOUBLE|FLOAT|DECIMAL.*' THEN nullif(CAST(%1$s AS DOUBLE), 'NaN')",
                """
                WHEN pg_typeof(%1$s) = 'real'::regtype THEN nullif(%2$s::real::float8, 'NaN')
                WHEN pg_typeof(%1$s) IN ('float8', 'numeric', 'int8', 'int4', 'int2') THEN nullif(%2$s::float8, 'NaN')\
                """);
    String branches = "CASE\nWHEN %1$s IS NULL THEN NULL" + (input.typed() ? "\n" + typed : "");
    return branches.replace("\n", "\n      ").formatted(cell(input), spelled(input))
        + written.substring("CASE".length());
  }

  /** An absent or empty array is all gaps. A gap without a fill makes the sum NaN. */
  private String array(ArrayInput input, int at) {
    String weights =
        list(
            IntStream.range(0, input.length())
                .mapToObj(j -> input.weights()[j * input.width() + at]));
    String fills = list(input.fills().isEmpty() ? Stream.of(Double.NaN) : input.fills().stream());
    String sum =
        dialect.pick(
            "CASE WHEN greatest(size(%1$s), 0) IN (0, %2$s) THEN aggregate(transform(%3$s, (w, j) -> w * coalesce(nanvl(CAST(get(%1$s, j) AS DOUBLE), NULL), get(%4$s, j))), 0e0, (a, b) -> a + b) END",
            "CASE WHEN coalesce(len(%1$s), 0) IN (0, %2$s) THEN list_sum(list_transform(%3$s, lambda w, j: w * coalesce(nullif(CAST(%1$s[j] AS DOUBLE), 'NaN'), %4$s[j], 'NaN'))) END",
            "SELECT sum(w * coalesce(nullif(x, 'NaN'), f, 'NaN')) FROM unnest(%3$s, %1$s::float8[], %4$s) AS entries (w, x, f) HAVING coalesce(cardinality(%1$s), 0) IN (0, %2$s)");
    return "(" + sum.formatted(cell(input), input.length(), weights, fills) + ")";
  }

  private String list(Stream<Double> numbers) {
    return numbers
        .map(dialect::number)
        .collect(
            Collectors.joining(
                ", ",
                dialect.pick("array(", "[", "ARRAY["),
                dialect.pick(")", "]", "]::float8[]")));
  }
}
