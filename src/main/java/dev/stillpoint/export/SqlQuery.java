package dev.stillpoint.export;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.export.Node.Kept;
import dev.stillpoint.export.Node.Outputs;
import dev.stillpoint.model.features.Cells;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a model's path as one SELECT: its steps, and then the columns of {@code predict}. */
final class SqlQuery {
  private static final String PART = "\"(?:[^\"]|\"\")+\"|`(?:[^`]|``)+`|[^.]+";
  private static final Pattern TABLE = Pattern.compile("(%1$s)(\\.(%1$s))*".formatted(PART));

  private SqlQuery() {}

  static String render(Outputs outputs, SqlOptions options) {
    Dialect dialect = options.dialect();
    List<Node> kept = options.keep().stream().<Node>map(Kept::new).toList();
    dialect.requireDistinct(
        outputs.inputs().stream().map(input -> ((Node.Input) input).column()).toList());
    List<Node> roots = new ArrayList<>(kept);
    roots.add(outputs.prediction());
    Node probabilities = options.probabilityPrefix().isEmpty() ? null : outputs.probabilities();
    Stream.ofNullable(probabilities).forEach(roots::add);
    SqlSteps steps = new SqlSteps(dialect);
    String last = steps.compute(dialect.reference(parts(options.table())), List.of(), roots);

    List<String> names = new ArrayList<>();
    List<String> values = new ArrayList<>();
    if (!options.prediction().isEmpty()) {
      names.add(options.prediction());
      values.add(prediction(steps.column(outputs.prediction(), 0), outputs.classes(), options));
    }
    for (int c = 0; probabilities != null && c < probabilities.width(); c++) {
      names.add(options.probabilityPrefix() + outputs.classes().get(c));
      values.add(steps.column(probabilities, c));
    }
    for (int k = 0; k < kept.size(); k++) {
      String name = options.keep().get(k);
      while (names.stream().anyMatch(name::equalsIgnoreCase)) {
        name = "kept_" + name;
      }
      names.add(k, name);
      values.add(k, steps.column(kept.get(k), 0));
    }
    if (names.isEmpty()) {
      throw new InputException("The query would have no columns. Name the prediction's.");
    } else if (dialect == Dialect.POSTGRESQL) {
      dialect.requireDistinct(names);
    }
    return "%s%s\nSELECT\n  %s\nFROM %s\n"
        .formatted(comment(outputs, dialect), steps.with(), columns(names, values, dialect), last);
  }

  /** A name is written as a text, which has no line break, and so cannot end its comment. */
  private static String comment(Outputs outputs, Dialect dialect) {
    StringBuilder comment =
        new StringBuilder(
            "-- A Stillpoint model for "
                + dialect.title()
                + ". A row that it cannot score gets NULL.\n"
                + "-- The first steps read the cells. The weights of each column and cross follow, then their sum.\n");
    UnaryOperator<String> shown = name -> dialect.text(name.replace('\0', '?'));
    for (Node input : outputs.inputs()) {
      if (input instanceof Node.ArrayInput array && !array.names().isEmpty()) {
        comment.append("-- The array " + shown.apply(array.column()) + " holds, in this order:\n");
        array.names().forEach(name -> comment.append("--   " + shown.apply(name) + "\n"));
      }
    }
    return comment.toString();
  }

  private static String prediction(String value, List<String> classes, SqlOptions options) {
    Dialect dialect = options.dialect();
    StringBuilder label = new StringBuilder("CASE " + value);
    for (int c = 0; c < classes.size(); c++) {
      label.append(" WHEN " + c + " THEN " + dialect.text(classes.get(c)));
    }
    label.append(" END");
    return classes.isEmpty()
        ? value
        : options.numericClasses() ? dialect.asDouble(label.toString()) : label.toString();
  }

  /** A name that Spark would change can be given only as a text, to the field of a struct. */
  private static String columns(List<String> names, List<String> values, Dialect dialect) {
    boolean struct = names.stream().anyMatch(dialect::substitutes);
    List<String> columns =
        IntStream.range(0, names.size())
            .mapToObj(
                c ->
                    struct
                        ? dialect.text(names.get(c)) + ", " + values.get(c)
                        : values.get(c) + " AS " + dialect.name(names.get(c)))
            .toList();
    return (struct ? "inline(array(named_struct(%s)))" : "%s")
        .formatted(String.join(",\n  ", columns));
  }

  private static List<String> parts(String table) {
    if (!TABLE.matcher(table).matches()) {
      throw new InputException(
          "%s takes NAME or SCHEMA.NAME, not %s.".formatted(Setting.TABLE, Cells.quote(table)));
    }
    return Pattern.compile(PART).matcher(table).results().map(part -> bare(part.group())).toList();
  }

  private static String bare(String part) {
    String quote = part.substring(0, 1);
    return part.length() > 2 && "\"`".contains(quote) && part.endsWith(quote)
        ? part.substring(1, part.length() - 1).replace(quote + quote, quote)
        : part;
  }
}
