package dev.stillpoint.input.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.features.Cells;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.ReadTarget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the columns that the options and the model name. */
final class ColumnChoice {
  private final InputTable table;
  private final ReadOptions options;
  private final List<String> names;
  private final Map<String, Integer> exact = new HashMap<>();

  ColumnChoice(InputTable table, ReadOptions options) {
    this.table = table;
    this.options = options;
    names = table.columns();
    names.forEach(name -> exact.put(name, exact.size()));
  }

  /** The roles. Without a mapping, the features are those that may be used. */
  ColumnRoles roles(ReadTarget target, List<String> notes) {
    int label = ColumnRoles.NONE;
    int weight = ColumnRoles.NONE;
    if (target.labelKind() != null) {
      String named = options.label();
      if (named == null && target.labels() != null) {
        named = target.labels().column();
      }
      label = named == null ? guessLabel(notes) : find(named, Setting.LABEL);
      weight = options.weight() == null ? weight : findWeight(options.weight(), notes);
    }
    FeatureMapping mapping = target.mapping();
    List<Integer> features =
        mapping == null ? candidates(label, weight, notes) : featuresOf(mapping);
    return new ColumnRoles(names, label, weight, features, findAll(target.keep(), Setting.KEEP));
  }

  Set<Integer> categorical() {
    return Set.copyOf(findAll(options.categorical(), Setting.CATEGORICAL));
  }

  /** Test rows often have no weights where the training rows, a sample, needed them. */
  private int findWeight(String name, List<String> notes) {
    if (!options.weightInherited()) {
      return find(name, Setting.WEIGHT);
    }
    int column = place(name);
    notes.add(
        column < 0
            ? "%s has no column %s, which weighted the training rows, so every row counts once."
                .formatted(table.name(), Cells.quote(name))
            : "Column %s weights the rows, as in training. %s counts each once."
                .formatted(Cells.quote(name), Setting.NO_WEIGHT));
    return column < 0 ? ColumnRoles.NONE : column;
  }

  /** Since y is as often a coordinate, it counts only if nothing else does. */
  private int guessLabel(List<String> notes) {
    List<Integer> found =
        Stream.of("label", "target", "class").map(this::place).filter(c -> c >= 0).toList();
    int label = found.isEmpty() ? place("y") : found.get(0);
    if (label < 0 || found.size() > 1) {
      throw new InputException(
          "%s: say which column is the label, with %s. %s"
              .formatted(table.name(), Setting.LABEL, columnList()));
    }
    notes.add("The label is column " + Cells.quote(names.get(label)) + ".");
    return label;
  }

  private List<Integer> candidates(int label, int weight, List<String> notes) {
    List<Integer> listed = findAll(options.features(), Setting.FEATURES);
    if (label == weight || listed.contains(label)) {
      throw new InputException(
          "Column %s is the label, so it cannot be in %s or %s."
              .formatted(Cells.quote(names.get(label)), Setting.FEATURES, Setting.WEIGHT));
    }
    Set<Integer> excluded = new HashSet<>(findAll(options.exclude(), Setting.EXCLUDE));
    Stream<Integer> wanted =
        listed.isEmpty()
            ? IntStream.range(0, names.size()).filter(c -> c != label && c != weight).boxed()
            : listed.stream().distinct().sorted();
    List<Integer> features = wanted.filter(c -> !excluded.contains(c)).toList();
    List<Integer> vectors = table.vectorColumns().stream().filter(features::contains).toList();
    if (vectors.isEmpty() || features.size() == 1) {
      return features;
    }
    if (!listed.isEmpty()) {
      throw new InputException(
          Setting.FEATURES + " takes one column of vectors, or only plain columns.");
    }
    int vector = oneOf(vectors);
    notes.add(
        "The features are the vectors in column %s. Other columns are left out."
            .formatted(Cells.quote(names.get(vector))));
    return List.of(vector);
  }

  List<Integer> featuresOf(FeatureMapping mapping) {
    if (mapping.kind() == FeatureMapping.Kind.TABLE) {
      return mapping.columns().stream().map(column -> find(column.name(), "the model")).toList();
    }
    List<Integer> listed = findAll(options.features(), Setting.FEATURES);
    List<Integer> vectors =
        table.vectorColumns().stream().filter(c -> listed.isEmpty() || listed.contains(c)).toList();
    if (vectors.isEmpty()) {
      throw new InputException(
          "%s has no column of vectors, and the model's features have no names. Give it %s."
              .formatted(
                  table.name(),
                  mapping.kind() == FeatureMapping.Kind.INDICES ? "LIBSVM" : "vectors in Parquet"));
    }
    return List.of(oneOf(vectors));
  }

  private int oneOf(List<Integer> vectors) {
    int chosen = vectors.size() == 1 ? vectors.get(0) : place("features");
    if (!vectors.contains(chosen)) {
      throw new InputException(
          "%s has several columns of vectors: %s. Name one 'features', or train with %s."
              .formatted(
                  table.name(),
                  Phrases.list(vectors.stream().map(names::get).toList()),
                  Setting.FEATURES));
    }
    return chosen;
  }

  private List<Integer> findAll(List<String> wanted, Object user) {
    return wanted.stream().map(name -> find(name, user)).toList();
  }

  private int find(String name, Object user) {
    int column = place(name);
    if (column < 0) {
      throw new InputException(
          "%s has no column %s, which %s needs. %s"
              .formatted(table.name(), Cells.quote(name), user, columnList()));
    }
    return column;
  }

  private int place(String name) {
    Integer column = exact.get(name);
    return column != null ? column : Cells.find(names, name);
  }

  private String columnList() {
    boolean data = names.stream().anyMatch(name -> !Double.isNaN(Cells.number(name)));
    return "The columns are %s.%s"
        .formatted(
            Phrases.list(names), data ? " If these are values, add a header line above them." : "");
  }
}
