package dev.stillpoint.data.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.ExtraColumn;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.table.InputColumn.Shape;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the columns that the options and the model name. */
final class ColumnChoice {
  private final InputTable table;
  private final ReadOptions options;
  private final List<String> names;
  private final Map<String, Integer> exact = new HashMap<>();

  /** Takes the name of each of the table's columns. */
  ColumnChoice(InputTable table, List<String> names, ReadOptions options) {
    this.table = table;
    this.options = options;
    this.names = names;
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
    List<ColumnRoles.Carried> extras =
        options.extras().stream()
            .filter(extra -> mapping == null || extra.reading() != ExtraColumn.Reading.KEY)
            .map(extra -> new ColumnRoles.Carried(extra, find(extra.name(), extra.setting())))
            .toList();
    List<Integer> features =
        mapping == null
            ? candidates(label, weight, extras, target.earlier().excluded(), notes)
            : featuresOf(mapping);
    return new ColumnRoles(
        names,
        label,
        weight,
        extras,
        features,
        target.keep().stream().map(name -> find(name, Setting.KEEP)).toList());
  }

  /**
   * Finds the columns that the options want treated in their own way, and checks that they can be.
   */
  ColumnRequests requests(ColumnRoles roles) {
    Map<Integer, List<Double>> edges = new TreeMap<>();
    options
        .binEdges()
        .forEach(
            (name, own) -> {
              int c = find(name, Setting.EDGES);
              if (!edges.computeIfAbsent(c, first -> own).equals(own)) {
                throw refusal(Setting.EDGES, c, "is given two sets of edges");
              }
            });
    Map<Integer, Integer> bins = new TreeMap<>();
    new TreeMap<>(options.binCounts())
        .forEach(
            (name, count) -> findAll(List.of(name), Setting.BINS).forEach(c -> bins.put(c, count)));
    Set<Set<Integer>> seen = new HashSet<>();
    var asked =
        new ColumnRequests(
            Set.copyOf(findAll(options.categorical(), Setting.CATEGORICAL)),
            Set.copyOf(findAll(options.text(), Setting.TEXT)),
            Set.copyOf(findAll(options.log(), Setting.LOG)),
            bins,
            edges,
            options.cross().stream()
                .map(this::findPair)
                .filter(pair -> seen.add(Set.copyOf(pair)))
                .toList());
    Set<Integer> crossed = asked.crossed();
    for (int c = 0; c < names.size(); c++) {
      Shape shape = table.shapeOf(c);
      boolean codes = asked.categorical().contains(c);
      Setting setting =
          asked.logs().contains(c)
              ? Setting.LOG
              : edges.containsKey(c) ? Setting.EDGES : Setting.BINS;
      if (edges.containsKey(c) && bins.containsKey(c)) {
        throw refusal(Setting.EDGES, c, "is in " + Setting.BINS);
      } else if (asked.prose().contains(c) && (codes || asked.isNumeric(c))) {
        throw refusal(Setting.TEXT, c, "is in " + (codes ? Setting.CATEGORICAL : setting));
      } else if (asked.prose().contains(c) && (shape != Shape.CELL || c == roles.label())) {
        throw refusal(Setting.TEXT, c, shape == Shape.CELL ? "is the label" : "holds arrays");
      } else if (asked.isNumeric(c) && (codes || shape != Shape.CELL)) {
        throw refusal(setting, c, codes ? "is in " + Setting.CATEGORICAL : "holds arrays");
      } else if (asked.isNumeric(c) && !roles.features().contains(c) && !crossed.contains(c)) {
        throw refusal(setting, c, "is not among the features");
      } else if (crossed.contains(c) && c == roles.label()) {
        throw refusal(Setting.CROSS, c, "is the label");
      } else if (shape == Shape.VECTOR && (codes || crossed.contains(c))) {
        throw refusal(codes ? Setting.CATEGORICAL : Setting.CROSS, c, "holds vectors");
      } else if (shape == Shape.NUMBERS && !codes && crossed.contains(c)) {
        throw refusal(Setting.CROSS, c, "holds arrays of numbers");
      }
    }
    return asked;
  }

  /** The patterns that the options give to the dates of the columns in use. */
  Map<Integer, String> dateFormats(
      ColumnRoles roles, ColumnRequests asked, Map<Integer, ColumnMapping> trained) {
    Map<Integer, String> patterns = new HashMap<>();
    for (Map.Entry<String, String> rule : options.dateFormats().entrySet()) {
      int c = find(rule.getKey(), Setting.DATE_FORMAT);
      ColumnMapping before = trained.get(c);
      if (before != null && !before.notation().isDate()) {
        throw refusal(Setting.DATE_FORMAT, c, "held no dates in training");
      } else if (asked.isText(c)) {
        Setting other = asked.prose().contains(c) ? Setting.TEXT : Setting.CATEGORICAL;
        throw refusal(Setting.DATE_FORMAT, c, "is in " + other);
      } else if (roles.outputs().containsKey(c)
          || c == roles.weight()
          || table.shapeOf(c) != Shape.CELL) {
        throw refusal(Setting.DATE_FORMAT, c, "cannot hold dates");
      } else if (roles.features().contains(c) || asked.crossed().contains(c)) {
        patterns.put(c, rule.getValue());
      }
    }
    return patterns;
  }

  private InputException refusal(Setting setting, int column, String cause) {
    return new InputException(
        "%s cannot take column %s, which %s."
            .formatted(setting, Cells.quote(names.get(column)), cause));
  }

  /** A name may hold a colon itself, so each is tried. */
  private List<Integer> findPair(String cross) {
    for (int at = cross.indexOf(':'); at >= 0; at = cross.indexOf(':', at + 1)) {
      List<Integer> pair = List.of(place(cross.substring(0, at)), place(cross.substring(at + 1)));
      if (!pair.contains(-1)) {
        return pair;
      }
    }
    String[] parts = cross.split(":", -1);
    if (parts.length != 2) {
      throw new InputException(
          "%s takes two columns, as in city:plan, not %s."
              .formatted(Setting.CROSS, Cells.quote(cross)));
    }
    return List.of(find(parts[0], Setting.CROSS), find(parts[1], Setting.CROSS));
  }

  /** Test rows often have no weights where the training rows, a sample, needed them. */
  private int findWeight(String name, List<String> notes) {
    if (!options.needs().weightInherited()) {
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

  /** A column named y may be a coordinate, so it is the label only if no other name fits. */
  private int guessLabel(List<String> notes) {
    List<Integer> found =
        Stream.of("label", "target", "class").map(this::offered).filter(c -> c >= 0).toList();
    int label = found.isEmpty() ? offered("y") : found.get(0);
    if (label < 0 || found.size() > 1) {
      throw new InputException(
          "%s: say which column is the label, with %s. %s"
              .formatted(table.name(), Setting.LABEL, columnList()));
    }
    notes.add("The label is column " + Cells.quote(names.get(label)) + ".");
    return label;
  }

  private List<Integer> candidates(
      int label,
      int weight,
      List<ColumnRoles.Carried> extras,
      List<String> mayLack,
      List<String> notes) {
    List<Integer> listed = findAll(options.features(), Setting.FEATURES);
    if (label == weight || listed.contains(label)) {
      throw new InputException(
          "Column %s is the label, so it cannot be in %s or %s."
              .formatted(Cells.quote(names.get(label)), Setting.FEATURES, Setting.WEIGHT));
    }
    List<String> present =
        options.exclude().stream()
            .filter(name -> !mayLack.contains(name) || place(name) >= 0 || !fields(name).isEmpty())
            .toList();
    Set<Integer> excluded = new HashSet<>(findAll(present, Setting.EXCLUDE));
    for (ColumnRoles.Carried extra : extras) {
      if (extra.place() == label || table.shapeOf(extra.place()) != Shape.CELL) {
        throw refusal(
            extra.column().setting(),
            extra.place(),
            extra.place() == label ? "is the label" : "holds arrays");
      } else if (listed.isEmpty() && excluded.add(extra.place())) {
        notes.add(
            "Column %s is used for %s, so it is not a feature unless %s lists it."
                .formatted(
                    Cells.quote(names.get(extra.place())),
                    extra.column().setting(),
                    Setting.FEATURES));
      }
    }
    IntPredicate wanted =
        listed.isEmpty()
            ? c -> c != label && c != weight && !table.onRequest().test(c)
            : Set.copyOf(listed)::contains;
    List<Integer> features = where(c -> wanted.test(c) && !excluded.contains(c));
    List<Integer> vectors =
        features.stream().filter(c -> table.shapeOf(c) == Shape.VECTOR).toList();
    if (vectors.isEmpty() || !listed.isEmpty()) {
      return features;
    }
    // A table that went through VectorAssembler has its columns twice.
    Set<String> assembled = new HashSet<>();
    vectors.forEach(c -> assembled.addAll(table.positionNamesOf(c)));
    Predicate<Integer> twice =
        c -> table.shapeOf(c) == Shape.CELL && assembled.contains(names.get(c));
    List<String> left = features.stream().filter(twice).map(names::get).toList();
    if (!left.isEmpty()) {
      notes.add("Left out as part of a vector already: " + Phrases.list(left) + ".");
    }
    return features.stream().filter(twice.negate()).toList();
  }

  private List<Integer> featuresOf(FeatureMapping mapping) {
    if (mapping.kind() == FeatureMapping.Kind.TABLE) {
      return mapping.columns().stream().map(column -> find(column.name(), "the model")).toList();
    }
    List<Integer> listed = findAll(options.features(), Setting.FEATURES);
    for (Shape shape : List.of(Shape.VECTOR, Shape.NUMBERS)) {
      List<Integer> vectors =
          where(c -> table.shapeOf(c) == shape && (listed.isEmpty() || listed.contains(c)));
      if (!vectors.isEmpty()) {
        return List.of(oneOf(vectors));
      }
    }
    throw new InputException(
        "%s has no column of vectors, and the model's features are not columns. Give it %s."
            .formatted(
                table.name(),
                mapping.kind() == FeatureMapping.Kind.INDICES ? "LIBSVM" : "vectors in Parquet"));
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

  /** A struct's name stands for all its fields. */
  private List<Integer> findAll(List<String> wanted, Setting user) {
    List<Integer> found = new ArrayList<>();
    for (String name : wanted) {
      List<Integer> fields = place(name) < 0 ? fields(name) : List.of();
      found.addAll(fields.isEmpty() ? List.of(find(name, user)) : fields);
    }
    return found;
  }

  private List<Integer> fields(String struct) {
    String start = struct + ".";
    return where(c -> names.get(c).regionMatches(true, 0, start, 0, start.length()));
  }

  private List<Integer> where(IntPredicate test) {
    return IntStream.range(0, names.size()).filter(test).boxed().toList();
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

  private int offered(String name) {
    int column = place(name);
    return column < 0 || table.onRequest().test(column) ? -1 : column;
  }

  private String columnList() {
    boolean data = names.stream().anyMatch(name -> !Double.isNaN(Cells.number(name)));
    return "The columns are %s.%s"
        .formatted(
            Phrases.list(names),
            data ? " If these are values, add " + Setting.NO_HEADER + "." : "");
  }
}
