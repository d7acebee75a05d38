package dev.stillpoint.model.features;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;

/** The edges of bins, as a user writes them. */
public final class Edges {
  private Edges() {}

  /** Of numbers or dates between commas, which must ascend. */
  public static List<Double> parse(String list) {
    List<Double> edges = new ArrayList<>();
    for (String text : list.split(",", -1)) {
      double edge = number(text);
      if (Double.isNaN(edge)) {
        throw new InputException(
            "%s: %s is not an edge such as 25, 0.5, 12%% or 2021-04-30. The first and last ranges need no outer edge."
                .formatted(Setting.EDGES, Cells.quote(text)));
      } else if (!edges.isEmpty() && edge <= edges.get(edges.size() - 1)) {
        throw new InputException(
            "%s: the edges must ascend, and %s does not. A comma always ends an edge."
                .formatted(Setting.EDGES, Cells.quote(list)));
      }
      edges.add(edge + 0.0); // Turns -0.0 into 0.0.
    }
    return edges;
  }

  /** An amount, or the days since 1970 of an ISO date; else NaN. */
  static double number(String text) {
    try {
      return (double) LocalDate.parse(text.strip()).toEpochDay();
    } catch (DateTimeParseException e) {
      return CellRules.anyAmount(text.strip());
    }
  }
}
