package dev.stillpoint.model.metrics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How well one class is told from the others. A share of nothing is NaN.
 *
 * @param actual the weight of the rows of this class
 * @param predicted the weight of the rows that were given this class
 */
public record ClassScore(
    String label, double actual, double predicted, double precision, double recall, double f1) {
  /** Of each class that some row has or was given, from {@link Metrics#confusion}. */
  public static List<ClassScore> of(Map<String, Map<String, Number>> confusion) {
    Map<String, Double> predicted = new LinkedHashMap<>();
    confusion.keySet().forEach(label -> predicted.put(label, 0.0));
    for (Map<String, Number> row : confusion.values()) {
      row.forEach((label, weight) -> predicted.merge(label, weight.doubleValue(), Double::sum));
    }
    return predicted.entrySet().stream()
        .map(
            one -> of(one.getKey(), confusion.getOrDefault(one.getKey(), Map.of()), one.getValue()))
        .toList();
  }

  private static ClassScore of(String label, Map<String, Number> row, double predicted) {
    double actual = row.values().stream().mapToDouble(Number::doubleValue).sum();
    double right = row.getOrDefault(label, 0).doubleValue();
    return new ClassScore(
        label,
        actual,
        predicted,
        right / predicted,
        right / actual,
        2 * right / (actual + predicted));
  }
}
