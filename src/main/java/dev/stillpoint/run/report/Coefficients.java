package dev.stillpoint.run.report;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.Model;
import dev.stillpoint.stats.inference.Inference;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a model's first layer as a table: a row for each feature in use, then the intercept. */
public final class Coefficients {

  private Coefficients() {}

  /** With the columns of the standard errors, if there are some. */
  public static void write(Model model, @Nullable Inference inference, CsvOutput csv)
      throws IOException {
    if (inference != null && inference.whyNone() == null) {
      writeTests(inference, csv);
      return;
    }
    Architecture shape = model.architecture();
    List<String> header = new ArrayList<>(List.of("feature"));
    header.addAll(valueColumns(model));
    csv.row(header);
    List<String> names = model.mapping().names();
    double[] x = model.parameters();
    int k = shape.margins();
    for (int j = 0; j < shape.features(); j++) {
      if (!shape.hasManyFeatures() || !shape.ignores(x, j)) {
        csv.row(row(names.get(j), x, j * k, k));
      }
    }
    if (shape.intercept()) {
      csv.row(row(Inference.INTERCEPT, model.parameters(), shape.weights(), shape.margins()));
    }
  }

  /** One column for each margin: of a class for softmax, and of a hidden unit for a network. */
  static List<String> valueColumns(Model model) {
    Architecture shape = model.architecture();
    if (!shape.isLinear()) {
      return IntStream.rangeClosed(1, shape.margins()).mapToObj(unit -> "unit_" + unit).toList();
    }
    return shape.outputs() == 1
        ? List.of("value")
        : model.labels().classes().stream().map(label -> "value_" + label).toList();
  }

  private static List<Object> row(String name, double[] parameters, int from, int count) {
    List<Object> cells = new ArrayList<>(List.of(name));
    for (int c = 0; c < count; c++) {
      cells.add(parameters[from + c] + 0.0); // Turns -0.0 into 0.0.
    }
    return cells;
  }

  private static void writeTests(Inference inference, CsvOutput csv) throws IOException {
    List<String> header =
        List.of("feature", "value", "std_error", "statistic", "p_value", "low", "high", "why_none");
    int width = header.size() - (inference.unreplicated().isEmpty() ? 1 : 0);
    csv.row(header.subList(0, width));
    for (Inference.Coefficient c : inference.coefficients()) {
      String why = Objects.toString(c.whyNone(), "");
      List<Object> cells =
          List.of(
              c.feature(),
              c.value(),
              c.stdError(),
              c.statistic(),
              c.pValue(),
              c.low(),
              c.high(),
              why);
      csv.row(cells.subList(0, width));
    }
  }
}
