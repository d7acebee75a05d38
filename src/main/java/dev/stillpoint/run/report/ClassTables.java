package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.fixed;
import static dev.stillpoint.run.report.Figures.percent;

import dev.stillpoint.model.metrics.ClassScore;
import dev.stillpoint.model.metrics.Confusion;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;

/**
 * Which classes a model gets wrong, and what it takes them for.
 *
 * @param widest the most classes in a confusion table
 * @param mostClasses and mostConfusions, the longest lists
 */
record ClassTables(int widest, int mostClasses, int mostConfusions) {
  static final ClassTables TERMINAL = new ClassTables(6, 100, 10);
  static final ClassTables PAGE = new ClassTables(12, 2000, 20);

  /** Up to so many classes, the confusion table shows the commonest confusions at a glance. */
  private static final int FEW = 4;

  void add(Part part, Map<String, Map<String, Number>> confusion, List<String> classes) {
    DoubleFunction<String> weight =
        Figures.column(
            confusion.values().stream()
                .flatMap(row -> row.values().stream())
                .mapToDouble(Number::doubleValue));
    if (classes.size() > 2) {
      addScores(part, ClassScore.of(confusion), weight);
    }
    if (classes.size() > FEW) {
      Section list = part.section("The commonest confusions", "");
      list.columns("Actual → predicted", "Rows", "Share of the class");
      for (Confusion one : Confusion.commonest(confusion).stream().limit(mostConfusions).toList()) {
        list.row(
            one.actual() + " → " + one.predicted(),
            weight.apply(one.weight()),
            percent(one.share()));
      }
    }
    if (classes.size() <= widest) {
      String note = "The weight of the rows, by their class and the predicted one.";
      Section table = part.section("Confusion", note);
      table.columns("Actual \\ predicted", classes.toArray());
      for (String actual : classes) {
        Map<String, Number> row = confusion.getOrDefault(actual, Map.of());
        table.row(
            actual,
            classes.stream()
                .map(c -> weight.apply(row.getOrDefault(c, 0).doubleValue()))
                .toArray());
      }
    }
  }

  private void addScores(Part part, List<ClassScore> scores, DoubleFunction<String> weight) {
    String note =
        "Precision is the share of the rows given a class that have it. Recall is the share of a class's rows that are given it. The plot shows F1, their harmonic mean.";
    Section table = part.section("Classes, the lowest F1 first", note);
    table.columns("Class", "Rows", "Precision", "Recall", "F1").ticks = List.of("0", "0.5", "1");
    // A list that cannot be whole may as well be short.
    int shown = scores.size() > mostClasses ? mostClasses / 4 : scores.size();
    if (shown < scores.size()) {
      table.say("{} of the {} classes. The JSON has all.", shown, scores.size());
    }
    for (ClassScore one :
        scores.stream().sorted(Comparator.comparingDouble(ClassScore::f1)).limit(shown).toList()) {
      table.row(
          one.label(),
          weight.apply(one.actual()),
          fixed(one.precision(), 3),
          fixed(one.recall(), 3),
          fixed(one.f1(), 3));
      table.plot(table.rows.size() - 1, 0, one.f1(), one.f1(), true);
    }
  }
}
