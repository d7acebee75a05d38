package dev.stillpoint.export;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.stillpoint.export.Node.NumberTable;
import dev.stillpoint.export.Node.Table;
import dev.stillpoint.export.Node.TextTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The keys and values of a look-up, as SQL writes them. */
record SqlLookup(Dialect dialect, Table table) {
  /** For the branches of a CASE. */
  Map<String, List<String>> keysByValue(int at) {
    Map<String, List<String>> keys = new LinkedHashMap<>();
    rows()
        .forEach(
            row ->
                keys.computeIfAbsent(dialect.number(value(row, at)), value -> new ArrayList<>())
                    .add(key(row)));
    return keys;
  }

  /** A query with the columns item, value_0, value_1 and so on. */
  String query() {
    if (dialect == Dialect.SPARK) {
      return fromJson();
    }
    return "SELECT * FROM (VALUES\n    %s\n  ) AS list (item%s)"
        .formatted(
            lines(row -> "(" + key(row) + each(at -> ", " + dialect.number(value(row, at))) + ")"),
            each(at -> ", value_" + at));
  }

  /** Spark takes minutes to plan a long VALUES, and reads one text at once. */
  private String fromJson() {
    return "SELECT %s AS item%s\n  FROM explode(from_json('[\n    %s\n  ]', 'ARRAY<ARRAY<STRING>>', map('mode', 'FAILFAST')))"
        .formatted(
            table instanceof TextTable ? "col[0]" : dialect.asDouble("col[0]"),
            each(at -> ", " + dialect.asDouble("col[" + (at + 1) + "]") + " AS value_" + at),
            lines(this::inJson));
  }

  private String inJson(int row) {
    String key =
        table instanceof TextTable texts
            ? new String(JsonStringEncoder.getInstance().quoteAsString(texts.keys().get(row)))
            : Double.toString(((NumberTable) table).keys()[row]);
    String values =
        each(at -> Double.isNaN(value(row, at)) ? ", null" : ", \"" + value(row, at) + '"');
    String quoted = dialect.text("[\"" + key + '"' + values + "]");
    return quoted.substring(1, quoted.length() - 1);
  }

  /** A text that the engine cannot hold is in no cell, and needs no row. */
  private IntStream rows() {
    return IntStream.range(0, table.values().length / table.width())
        .filter(
            row -> !(table instanceof TextTable texts) || dialect.canHold(texts.keys().get(row)));
  }

  private String lines(IntFunction<String> ofRow) {
    return rows().mapToObj(ofRow).collect(Collectors.joining(",\n    "));
  }

  private String each(IntFunction<String> ofValue) {
    return IntStream.range(0, table.width()).mapToObj(ofValue).collect(Collectors.joining());
  }

  private String key(int row) {
    return table instanceof TextTable texts
        ? dialect.text(texts.keys().get(row))
        : dialect.number(((NumberTable) table).keys()[row]);
  }

  private double value(int row, int at) {
    return table.values()[row * table.width() + at];
  }
}
