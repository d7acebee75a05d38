package dev.stillpoint.export;

import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.NumberInput;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.Notation;
import java.util.LinkedHashMap;
import java.util.Map;

/** The steps from a cell to its number. */
final class NumberColumn {
  private NumberColumn() {}

  static NumberInput input(String name, Notation notation, CellRules rules, boolean flags) {
    return new NumberInput(name, notation.isDate(), new Constant(Double.POSITIVE_INFINITY));
  }

  /** The input, with NaN for the user's missing values too. */
  static Node blanked(NumberInput input, CellRules rules) {
    Map<Double, double[]> gaps = new LinkedHashMap<>();
    rules.missingValues().stream()
        .map(gap -> Cells.number(gap) + 0.0)
        .filter(gap -> !gap.isNaN() && !input.date())
        .forEach(gap -> gaps.put(gap, new double[] {Double.NaN}));
    return gaps.isEmpty() ? input : Tables.ofNumbers(input.column(), input, gaps, input);
  }
}
