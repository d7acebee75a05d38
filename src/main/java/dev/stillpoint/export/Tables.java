package dev.stillpoint.export;

import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.IsNaN;
import dev.stillpoint.export.Node.NumberTable;
import dev.stillpoint.export.Node.TextTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Makes look-ups from maps of keys to rows of numbers. */
final class Tables {
  static final Node NONE = new Constant(Double.NaN);
  static final Node ZERO = new Constant(0);
  static final Node ONE = new Constant(1);

  private Tables() {}

  static Node ofTexts(String name, Node text, Map<String, double[]> rows, Node otherwise) {
    if (rows.isEmpty()) {
      return otherwise;
    }
    double[] values = joined(rows.values());
    return new TextTable(
        name, text, List.copyOf(rows.keySet()), values.length / rows.size(), values, otherwise);
  }

  static Node ofNumbers(String name, Node number, Map<Double, double[]> rows, Node otherwise) {
    if (rows.isEmpty()) {
      return new If(new IsNaN(number), NONE, otherwise);
    }
    double[] keys = rows.keySet().stream().mapToDouble(Double::doubleValue).toArray();
    double[] values = joined(rows.values());
    return new NumberTable(name, number, keys, values.length / keys.length, values, otherwise);
  }

  static double[] joined(Collection<double[]> rows) {
    return rows.stream().flatMapToDouble(Arrays::stream).toArray();
  }
}
