package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A result in words: a headline, some remarks, and parts that hold facts, charts and tables. {@link
 * #lines} renders it for the terminal, and {@link Page} as HTML. Patterns and cells are filled in
 * by {@link Figures#text}.
 */
final class Document {
  /** On the terminal, a table with more columns than this lists each row as a block of lines. */
  private static final int MOST_COLUMNS = 7;

  String headline = "";
  final List<String> remarks = new ArrayList<>();
  private final Map<String, Part> parts = new LinkedHashMap<>();

  /** A key figure. */
  record Fact(String name, String value, String detail) {}

  /** What stands under one heading. */
  static final class Part {
    final String heading;
    final List<Fact> facts = new ArrayList<>();
    final List<Chart> charts = new ArrayList<>();
    final List<Section> sections = new ArrayList<>();

    private Part(String heading) {
      this.heading = heading;
    }

    /** Adds a key figure, unless it does not apply. */
    void fact(String name, @Nullable Object value, String detail, @Nullable Object... arguments) {
      if (!Figures.cell(value).equals(Figures.NONE)) {
        facts.add(new Fact(name, Figures.cell(value), text(detail, arguments)));
      }
    }

    /** Adds a chart, which only the page shows. */
    Chart chart(String title, String verticalAxis, String note) {
      charts.add(new Chart(title, verticalAxis, note));
      return charts.get(charts.size() - 1);
    }

    /** Adds a section. Its note tells how to read it, and only the page has room for that. */
    Section section(String title, String note) {
      sections.add(new Section(title, note));
      return sections.get(sections.size() - 1);
    }
  }

  /** Some sentences over a table. Without a header, the table is a list of names and values. */
  static final class Section {
    final String title;
    String note;
    final List<String> paragraphs = new ArrayList<>();
    final List<Row> rows = new ArrayList<>();
    @Nullable Row header;

    /** The labels at the ends and the middle of the axis, if the rows have bars. */
    List<String> ticks = List.of();

    private Section(String title, String note) {
      this.title = title;
      this.note = note;
    }

    Section say(String pattern, @Nullable Object... arguments) {
      paragraphs.add(text(pattern, arguments));
      return this;
    }

    Section columns(String first, Object... others) {
      header = new Row(first, others);
      return this;
    }

    Section row(String name, @Nullable Object... cells) {
      rows.add(new Row(name, cells));
      return this;
    }

    /** Gives a row a further cell, and the header its column if it lacks that. */
    void extend(int row, String column, @Nullable Object cell) {
      rows.get(row).cells.add(Figures.cell(cell));
      if (header != null && !header.cells.contains(column)) {
        header.cells.add(column);
      }
    }

    /** Draws an interval beside a row, given as shares of the axis. Beyond its ends it is cut. */
    void plot(int row, double low, double point, double high, boolean clear) {
      DoubleUnaryOperator percent = at -> Math.round(1000 * Math.max(0, Math.min(1, at))) / 10.0;
      if (!Double.isNaN(low + point + high)) {
        rows.get(row).bar =
            new Bar(
                percent.applyAsDouble(low),
                percent.applyAsDouble(point),
                percent.applyAsDouble(high),
                clear,
                point < 0 ? "below" : point > 1 ? "above" : "within");
      }
    }

    /** Whether the table needs the whole width of the page. */
    boolean wide() {
      return rows.stream()
          .anyMatch(row -> row.cells.size() > 3 || String.join("", row.cells).length() > 50);
    }

    boolean plotted() {
      return !ticks.isEmpty();
    }
  }

  /** A row of a table. */
  static final class Row {
    final String name;
    final List<String> cells = new ArrayList<>();
    @Nullable Bar bar;

    private Row(String name, @Nullable Object... values) {
      this.name = name;
      Arrays.stream(values).map(Figures::cell).forEach(cells::add);
    }
  }

  /** An interval, in percent of the axis, and its point's side. It is clear if it excludes 0. */
  record Bar(double low, double point, double high, boolean clear, String side) {}

  /** Adds a sentence under the headline, unless it is empty. */
  void remark(String pattern, @Nullable Object... arguments) {
    if (!pattern.isEmpty()) {
      remarks.add(text(pattern, arguments));
    }
  }

  /** The part with this heading. Parts stand in the order in which they were first asked for. */
  Part part(String heading) {
    return parts.computeIfAbsent(heading, Part::new);
  }

  /** Drops what has nothing to show, and returns the parts that remain. */
  List<Part> prune() {
    for (Part part : parts.values()) {
      part.charts.removeIf(Chart::isEmpty);
      part.sections.removeIf(section -> section.paragraphs.isEmpty() && section.rows.isEmpty());
    }
    parts.values().removeIf(one -> one.facts.size() + one.charts.size() + one.sections.size() == 0);
    return List.copyOf(parts.values());
  }

  /** The text for the terminal. */
  List<String> lines() {
    return lines(UnaryOperator.identity());
  }

  /** The same with other symbols. They would also replace those in any text of the user's. */
  List<String> lines(UnaryOperator<String> symbols) {
    List<String> lines = new ArrayList<>(remarks);
    lines.add(0, headline);
    for (Part part : prune()) {
      if (!part.facts.isEmpty()) {
        begin(lines, parts.size() > 1 ? part.heading : "");
        Stream<Row> rows = part.facts.stream().map(f -> new Row(f.name, f.value, f.detail));
        lines.addAll(align(rows, false, symbols));
      }
      for (Section section : part.sections) {
        begin(lines, section.title);
        lines.addAll(section.paragraphs);
        Row header = section.rows.isEmpty() ? null : section.header;
        if (header == null || header.cells.size() < MOST_COLUMNS) {
          lines.addAll(
              align(
                  Stream.concat(Stream.ofNullable(header), section.rows.stream()),
                  header != null,
                  symbols));
        } else {
          lines.addAll(
              align(section.rows.stream().flatMap(row -> upright(header, row)), false, symbols));
        }
      }
    }
    return lines.stream().dropWhile(String::isEmpty).map(symbols).toList();
  }

  private static void begin(List<String> lines, String title) {
    lines.addAll(title.isEmpty() ? List.of("") : List.of("", title));
  }

  /** A row's name, and under it a line for each cell that applies. */
  private static Stream<Row> upright(Row header, Row row) {
    Stream<Row> cells =
        IntStream.range(0, row.cells.size())
            .mapToObj(c -> new Row("  " + header.cells.get(c), row.cells.get(c)));
    return Stream.concat(
        Stream.of(new Row(row.name, "")), cells.filter(line -> !line.cells.contains(Figures.NONE)));
  }

  /** Puts the names to the left of their column, and the other cells to one side of theirs. */
  private static List<String> align(
      Stream<Row> rows, boolean right, UnaryOperator<String> symbols) {
    List<List<String>> table =
        rows.map(
                row -> Stream.concat(Stream.of(row.name), row.cells.stream()).map(symbols).toList())
            .toList();
    int[] widths = new int[table.isEmpty() ? 0 : table.get(0).size()];
    table.forEach(row -> Arrays.setAll(widths, c -> Math.max(widths[c], row.get(c).length())));
    List<String> lines = new ArrayList<>();
    for (List<String> row : table) {
      StringBuilder line = new StringBuilder();
      for (int c = 0; c < widths.length; c++) {
        String padding = " ".repeat(widths[c] - row.get(c).length());
        line.append("  ").append(right && c > 0 ? padding + row.get(c) : row.get(c) + padding);
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}
