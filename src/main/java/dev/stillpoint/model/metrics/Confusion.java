package dev.stillpoint.model.metrics;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The rows of one class that were given another.
 *
 * @param share their part of the weight of the actual class
 */
public record Confusion(String actual, String predicted, double weight, double share) {
  private static final int LISTED = 100;

  /** The heaviest in {@link Metrics#confusion}, the heaviest first. */
  public static List<Confusion> commonest(Map<String, Map<String, Number>> confusion) {
    List<Confusion> all = new ArrayList<>();
    confusion.forEach(
        (actual, row) -> {
          double total = row.values().stream().mapToDouble(Number::doubleValue).sum();
          row.forEach(
              (given, n) ->
                  all.add(new Confusion(actual, given, n.doubleValue(), n.doubleValue() / total)));
        });
    return all.stream()
        .filter(cell -> !cell.actual.equals(cell.predicted))
        .sorted(Comparator.comparingDouble(cell -> (float) -cell.weight))
        .limit(LISTED)
        .toList();
  }
}
