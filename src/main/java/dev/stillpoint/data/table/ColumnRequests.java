package dev.stillpoint.data.table;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the user asked to make of a table's columns, by their places.
 *
 * @param bins the number of quantile ranges, by column
 * @param edges the user's own, by column
 * @param crosses two columns each
 */
record ColumnRequests(
    Set<Integer> categorical,
    Set<Integer> prose,
    Set<Integer> logs,
    Map<Integer, Integer> bins,
    Map<Integer, List<Double>> edges,
    List<List<Integer>> crosses) {
  static final ColumnRequests NONE =
      new ColumnRequests(Set.of(), Set.of(), Set.of(), Map.of(), Map.of(), List.of());

  /** Whether a column must hold numbers, whatever most of its cells are. */
  boolean isNumeric(int column) {
    return logs.contains(column) || bins.containsKey(column) || edges.containsKey(column);
  }

  boolean isText(int column) {
    return categorical.contains(column) || prose.contains(column);
  }

  Set<Integer> crossed() {
    return crosses.stream().flatMap(List::stream).collect(Collectors.toSet());
  }
}
