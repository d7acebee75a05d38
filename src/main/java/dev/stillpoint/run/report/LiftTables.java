package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.column;
import static dev.stillpoint.run.report.Figures.fixed;
import static dev.stillpoint.run.report.Figures.rough;
import static dev.stillpoint.run.report.Figures.text;

import dev.stillpoint.model.metrics.Level;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.Lift.Decile;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Actual against expected, by decile and by level: as sums and their ratio under a log link, and
 * otherwise as means and their difference.
 *
 * @param mostLevels a column with more shows half as many, and pools the rest
 */
record LiftTables(int mostLevels, int mostRows) {
  static final LiftTables TERMINAL = new LiftTables(20, 150);
  static final LiftTables PAGE = new LiftTables(60, 3000);

  /** The standard errors in half of a 95% interval. */
  static final double Z = 1.96;

  void add(Part part, Lift lift, boolean logLink) {
    addDeciles(part, lift, logLink);
    addLevels(part, lift.levels(), logLink);
  }

  private static void addDeciles(Part part, Lift lift, boolean logLink) {
    String note =
        text(
            "Tenths of the {}, from the lowest {} to the highest.{}",
            logLink ? "exposure" : "rows",
            logLink ? "predicted rate" : "prediction",
            lift.gini() == null ? "" : " Lift is the actual figure over that of all rows.");
    Section table = part.section("Deciles", note).columns("Decile", headers(logLink));
    List<Level> deciles =
        lift.deciles().stream()
            .map(d -> new Level("", "" + d.decile(), 0, d.exposure(), d.actual(), d.expected(), 0))
            .toList();
    addRows(table, deciles, logLink);
    if (lift.gini() != null) {
      insert(
          table,
          "Lift",
          lift.deciles().stream()
              .map(Decile::lift)
              .map(one -> fixed(Objects.requireNonNull(one), 2))
              .toList());
    }
  }

  private void addLevels(Part part, List<Level> all, boolean logLink) {
    String note =
        "z is actual less expected, in standard errors. The plot has 95% intervals, and is blue where the difference is beyond them. Chance alone makes about one level in twenty blue. An arrow points to a level beyond the axis.";
    Section table =
        part.section("Actual against expected", note).columns("Level", headers(logLink));
    List<Level> levels =
        all.stream()
            .collect(Collectors.groupingBy(Level::column, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .flatMap(column -> largest(column).stream())
            .toList();
    if (levels.size() > mostRows) {
      table.say("The first {} of {} lines. The JSON has all levels.", mostRows, levels.size());
      levels = levels.subList(0, mostRows);
    }
    addRows(table, levels, logLink);
    insert(table, "z", levels.stream().map(one -> fixed(excess(one) / one.stdError(), 1)).toList());
    // A difference is plotted as a share of the expected sum, or for each unit of weight.
    ToDoubleFunction<Level> unit = logLink ? Level::expected : Level::exposure;
    double[] ends =
        levels.stream()
            .mapToDouble(
                one -> (Math.abs(excess(one)) + Z * one.stdError()) / unit.applyAsDouble(one))
            .filter(end -> end > 0 && Double.isFinite(end))
            .sorted()
            .toArray();
    double wide = ends.length == 0 ? 1 : 1.5 * ends[(int) (0.75 * (ends.length - 1))];
    double reach = Double.parseDouble(rough(logLink ? Math.min(1, wide) : wide));
    double centre = logLink ? 1 : 0;
    table.ticks =
        List.of(text("{}", centre - reach), text("{}", centre), text("{}", centre + reach));
    for (int row = 0; row < levels.size(); row++) {
      Level one = levels.get(row);
      double z = excess(one) / one.stdError();
      double scale = 2 * reach * unit.applyAsDouble(one);
      double point = 0.5 + excess(one) / scale;
      double margin = Z * one.stdError() / scale;
      table.plot(row, point - margin, point, point + margin, Math.abs(z) > Z);
    }
  }

  private static double excess(Level level) {
    return level.actual() - level.expected();
  }

  /** A column's levels in their order, with those of least exposure pooled if there are many. */
  private List<Level> largest(List<Level> levels) {
    if (levels.size() <= mostLevels) {
      return levels;
    }
    String column = levels.get(0).column();
    Set<Level> kept =
        levels.stream()
            .filter(one -> !one.name().equals(column + "=" + Level.OTHERS))
            .sorted(
                Comparator.comparing(Level::isUnknown)
                    .thenComparingDouble(one -> (float) one.exposure())
                    .reversed())
            .limit(mostLevels / 2)
            .collect(Collectors.toSet());
    List<Level> shown = new ArrayList<>(levels.stream().filter(kept::contains).toList());
    shown.add(
        levels.stream()
            .filter(one -> !kept.contains(one))
            .reduce(new Level(column, column + "=" + Level.OTHERS, 0, 0, 0, 0, 0), Level::plus));
    return shown;
  }

  private static Object[] headers(boolean logLink) {
    return logLink
        ? new Object[] {"A/E", "Actual", "Expected", "Exposure"}
        : new Object[] {"Difference", "Mean label", "Mean prediction", "Rows"};
  }

  private static void addRows(Section table, List<Level> levels, boolean logLink) {
    ToDoubleFunction<Level> actual = one -> one.actual() / (logLink ? 1 : one.exposure());
    ToDoubleFunction<Level> expected = one -> one.expected() / (logLink ? 1 : one.exposure());
    DoubleFunction<String> exposures = column(levels.stream().mapToDouble(Level::exposure));
    DoubleFunction<String> actuals = column(levels.stream().mapToDouble(actual));
    DoubleFunction<String> expecteds = column(levels.stream().mapToDouble(expected));
    for (Level one : levels) {
      table.row(
          one.name(),
          logLink
              ? fixed(one.actualToExpected(), 3)
              : expecteds.apply(excess(one) / one.exposure()),
          actuals.apply(actual.applyAsDouble(one)),
          expecteds.apply(expected.applyAsDouble(one)),
          exposures.apply(one.exposure()));
    }
  }

  /** Before the sums, since a phone shows only the first columns. */
  private static void insert(Section table, String name, List<String> cells) {
    Objects.requireNonNull(table.header).cells.add(1, name);
    IntStream.range(0, cells.size())
        .forEach(row -> table.rows.get(row).cells.add(1, cells.get(row)));
  }
}
