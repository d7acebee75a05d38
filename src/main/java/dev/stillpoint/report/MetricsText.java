package dev.stillpoint.report;

import dev.stillpoint.Setting;
import dev.stillpoint.model.Metrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Lays out the result of evaluate for a terminal. */
public final class MetricsText {
  /** With more classes than this, a confusion table gives way to a list of this many cells. */
  private static final int WIDEST_TABLE = 20;

  private MetricsText() {}

  public static String of(Metrics metrics, List<String> classes) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("Rows", count(metrics.rows())));
    add(lines, "Log loss", metrics.logLoss());
    add(lines, "Accuracy", metrics.accuracy());
    add(lines, "AUC", metrics.auc());
    add(lines, "Average precision", metrics.averagePrecision());
    add(lines, "RMSE", metrics.rmse());
    add(lines, "R²", metrics.r2());
    Map<String, Map<String, Number>> confusion = metrics.confusion();
    if (confusion == null) {
      return align(lines);
    }
    return align(lines)
        + "\n\n"
        + align(classes.size() <= WIDEST_TABLE ? table(confusion, classes) : mistakes(confusion));
  }

  private static void add(List<List<String>> lines, String name, @Nullable Double value) {
    if (value != null) {
      lines.add(List.of(name, String.format(Locale.ROOT, "%.6g", value)));
    }
  }

  private static List<List<String>> table(
      Map<String, Map<String, Number>> confusion, List<String> classes) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(new ArrayList<>(List.of("Actual \\ predicted")));
    lines.get(0).addAll(classes);
    for (String actual : classes) {
      List<String> line = new ArrayList<>(List.of(actual));
      Map<String, Number> counts = confusion.getOrDefault(actual, Map.of());
      classes.forEach(predicted -> line.add(count(counts.getOrDefault(predicted, 0L))));
      lines.add(line);
    }
    return lines;
  }

  private static List<List<String>> mistakes(Map<String, Map<String, Number>> confusion) {
    record Mistake(String actual, String predicted, Number rows) {}

    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("Most often mistaken (all are in " + Setting.JSON + ")", "for", "rows"));
    confusion.entrySet().stream()
        .flatMap(
            line ->
                line.getValue().entrySet().stream()
                    .map(cell -> new Mistake(line.getKey(), cell.getKey(), cell.getValue())))
        .filter(cell -> !cell.actual().equals(cell.predicted()))
        .sorted(Comparator.comparingDouble(cell -> -cell.rows().doubleValue()))
        .limit(WIDEST_TABLE)
        .forEach(cell -> lines.add(List.of(cell.actual(), cell.predicted(), count(cell.rows()))));
    return lines;
  }

  private static String count(Number rows) {
    return rows instanceof Long
        ? String.format(Locale.ROOT, "%,d", rows.longValue())
        : String.format(Locale.ROOT, "%,.6g", rows.doubleValue());
  }

  /** The first column to the left, and the others to the right. */
  private static String align(List<List<String>> lines) {
    int[] widths =
        IntStream.range(0, lines.get(0).size())
            .map(c -> lines.stream().mapToInt(line -> line.get(c).length()).max().orElseThrow())
            .toArray();
    List<String> text = new ArrayList<>();
    for (List<String> line : lines) {
      text.add(
          StringUtils.rightPad(line.get(0), widths[0])
              + IntStream.range(1, widths.length)
                  .mapToObj(c -> StringUtils.leftPad(line.get(c), widths[c] + 2))
                  .collect(Collectors.joining()));
    }
    return String.join("\n", text);
  }
}
