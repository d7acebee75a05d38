package dev.stillpoint.export;

import dev.stillpoint.InputException;
import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Literal;
import dev.stillpoint.export.Node.SumOver;
import dev.stillpoint.export.Node.Table;
import dev.stillpoint.export.Node.Word;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lays a path out as the steps of a WITH clause. What is needed twice becomes a column of one step,
 * for later ones to read. A long table becomes a list of values, joined on its distinct keys, so
 * that no row is lost or doubled.
 */
final class SqlSteps {
  /** PostgreSQL's limit on the columns of a SELECT. */
  private static final int MOST_COLUMNS = 1664;

  private final Dialect dialect;
  private final SqlFormulas formulas;
  private final List<String> steps = new ArrayList<>();
  private final Map<String, Integer> names = new HashMap<>();
  private final IdentityHashMap<Node, String> columns = new IdentityHashMap<>();

  /** What the columns and the crosses add to a score. Each is a column, for readers to find. */
  private final Set<Node> terms = identities();

  /** By their values, which the look-ups of hash buckets share. */
  private final IdentityHashMap<double[], String> lists = new IdentityHashMap<>();

  SqlSteps(Dialect dialect) {
    this.dialect = dialect;
    formulas = new SqlFormulas(dialect);
  }

  String with() {
    return "WITH " + String.join(",\n", steps);
  }

  /**
   * Adds the steps that compute some nodes, and returns the name of the last.
   *
   * @param given the nodes that are columns of the source
   */
  String compute(String source, List<Node> given, List<Node> roots) {
    Plan plan = new Plan(given, roots);
    String from = source;
    for (int step = 1; step <= plan.last; step++) {
      from = plan.write(step, from);
    }
    return from;
  }

  /** The column that holds one of a node's numbers. */
  String column(Node node, int at) {
    String name =
        columns.computeIfAbsent(
            node, key -> fresh(label(key), terms.contains(key) ? "term" : SqlFormulas.role(key)));
    return node.width() == 1 ? name : name + "_" + at;
  }

  /** The user's columns that a node comes from, if they are at most two. */
  private static String label(Node node) {
    List<String> names =
        topmost(List.of(node), Node.Input.class::isInstance).stream()
            .map(input -> ((Node.Input) input).column())
            .distinct()
            .toList();
    return names.size() > 2 ? "" : String.join(" ", names);
  }

  /** A name that needs no quotes. It keeps no more of the user's than letters and digits. */
  private String fresh(String label, String role) {
    String stem = label.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    stem = stem.substring(0, Math.min(stem.length(), 30)).replaceAll("^[0-9_]+|_$", "");
    String name = (stem.isEmpty() ? "row" : stem) + "_" + role;
    int count = names.merge(name, 1, Integer::sum);
    return count == 1 ? name : name + count;
  }

  private String add(String name, String query) {
    steps.add(name + " AS (\n  " + query + ")");
    return name;
  }

  private String step(String query) {
    // Without a fence PostgreSQL copies a column's formula into each use, step after step.
    return add("step_" + (steps.size() + 1), query + dialect.pick("", "", "\n  OFFSET 0"));
  }

  private List<String> columnsOf(List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> IntStream.range(0, node.width()).mapToObj(at -> column(node, at)))
        .toList();
  }

  private static boolean isFixed(Node node) {
    return node instanceof Constant || node instanceof Literal;
  }

  private static Set<Node> identities() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  /** The first nodes that pass a test on each way down from some others. */
  private static List<Node> topmost(List<Node> nodes, Predicate<Node> test) {
    List<Node> found = new ArrayList<>();
    Set<Node> seen = identities();
    List<Node> waiting = new ArrayList<>(nodes);
    for (int i = 0; i < waiting.size(); i++) {
      Node node = waiting.get(i);
      if (seen.add(node)) {
        if (test.test(node)) {
          found.add(node);
        } else {
          waiting.addAll(node.operands());
        }
      }
    }
    return found;
  }

  /** What a sum over words needs to know of its row. */
  private static List<Node> arguments(SumOver sum) {
    return topmost(sum.operands(), node -> !isFixed(node) && words(List.of(node)).isEmpty());
  }

  private static List<Node> words(List<Node> nodes) {
    return topmost(nodes, Word.class::isInstance);
  }

  /** A row for each distinct set of a sum's arguments, with the sum. */
  private String sums(SumOver sum, String source) {
    List<Node> arguments = arguments(sum);
    String shared = String.join(", ", columnsOf(arguments));
    String from = step("SELECT DISTINCT %s FROM %s".formatted(shared, source));
    List<Node> known = new ArrayList<>(arguments);
    for (Node node : words(sum.keys())) {
      Word word = (Word) node;
      String all = String.join(", ", columnsOf(known));
      from = step(formulas.texts().words(word, column(word.text(), 0), column(word, 0), all, from));
      known.add(word);
    }
    List<Node> keyed = Stream.concat(arguments.stream(), sum.keys().stream()).toList();
    from = compute(from, known, keyed);
    from = step("SELECT DISTINCT %s FROM %s".formatted(String.join(", ", columnsOf(keyed)), from));
    from = compute(from, keyed, Stream.concat(arguments.stream(), Stream.of(sum.term())).toList());
    StringBuilder totals = new StringBuilder(shared);
    for (int at = 0; at < sum.width(); at++) {
      totals.append(
          ",\n    CASE WHEN count(%1$s) = count(*) THEN sum(%1$s) END AS value_%2$s"
              .formatted(column(sum.term(), at), at));
    }
    return step("SELECT %s\n  FROM %s GROUP BY %s".formatted(totals, from, shared));
  }

  /** The step in which each column of one {@link #compute} is made, and the last that reads it. */
  private final class Plan {
    private final List<Node> order = new ArrayList<>();
    private final Set<Node> given = identities();
    private final Set<Node> stored = identities();
    private final IdentityHashMap<Node, Integer> made = new IdentityHashMap<>();
    private final IdentityHashMap<Node, Integer> lastRead = new IdentityHashMap<>();
    private final int last;

    Plan(List<Node> sources, List<Node> roots) {
      given.addAll(sources);
      stored.addAll(sources);
      stored.addAll(roots);
      Set<Node> seen = identities();
      roots.forEach(root -> visit(root, seen));
      for (Node node : order) {
        int step = given.contains(node) ? 0 : 1;
        for (Node operand : operands(node)) {
          step = Math.max(step, stepOf(operand) + (stored.contains(operand) ? 1 : 0));
        }
        made.put(node, step);
      }
      last = roots.stream().mapToInt(this::stepOf).max().orElseThrow();
      order.stream().filter(stored::contains).forEach(node -> read(node, stepOf(node)));
      roots.forEach(root -> lastRead.put(root, last + 1));
    }

    private List<Node> operands(Node node) {
      return given.contains(node)
          ? List.of()
          : node instanceof SumOver sum ? arguments(sum) : formulas.operands(node);
    }

    private int stepOf(Node node) {
      return Objects.requireNonNull(made.get(node));
    }

    private void visit(Node node, Set<Node> seen) {
      if (!seen.add(node)) {
        if (!isFixed(node)) {
          stored.add(node);
        }
        return;
      }
      List<Node> operands = operands(node);
      if (node instanceof Node.Sum
          && node.width() == 1
          && operands.stream().anyMatch(SqlSteps::isFixed)) { // The one with an intercept.
        terms.addAll(operands);
      }
      for (int i = 0; i < operands.size(); i++) {
        Node operand = operands.get(i);
        boolean own =
            terms.contains(operand) || (node instanceof Node.If && operand instanceof Node.And);
        if (!isFixed(operand)
            && (own || SqlFormulas.repeats(node, i) || operand.width() < node.width())) {
          stored.add(operand);
        }
        visit(operand, seen);
      }
      if (formulas.readsTable(node)) {
        stored.add(node);
      }
      order.add(node);
    }

    private void read(Node node, int step) {
      for (Node operand : operands(node)) {
        if (stored.contains(operand)) {
          lastRead.merge(operand, step, Math::max);
        } else {
          read(operand, step);
        }
      }
    }

    String write(int step, String from) {
      Scope scope = new Scope(from);
      List<String> carried = new ArrayList<>();
      List<String> items = new ArrayList<>();
      for (Node node : order) {
        boolean live = lastRead.getOrDefault(node, 0) > step;
        for (int at = 0; live && stepOf(node) <= step && at < node.width(); at++) {
          if (stepOf(node) < step) {
            carried.add(scope.of(node, at));
          } else {
            items.add(formulas.typed(node, at, scope) + " AS " + column(node, at));
          }
        }
      }
      if (dialect == Dialect.POSTGRESQL && carried.size() + items.size() > MOST_COLUMNS) {
        throw new InputException(
            "The model has too many columns, units or classes for PostgreSQL, which allows 1,664 in a query. Use another dialect, or ONNX.");
      } else if (!carried.isEmpty()) {
        items.add(0, String.join(", ", carried));
      }
      return step(
          "SELECT\n    %s\n  FROM %s AS %s%s"
              .formatted(String.join(",\n    ", items), from, SqlCells.SOURCE, scope.joins));
    }

    /** What the formulas of one step see. */
    private final class Scope implements SqlFormulas.Scope {
      private final String from;
      private final StringBuilder joins = new StringBuilder();
      private final IdentityHashMap<Node, String> joined = new IdentityHashMap<>();

      Scope(String from) {
        this.from = from;
      }

      @Override
      public String of(Node node, int at) {
        int own = node.width() == 1 ? 0 : at;
        return stored.contains(node)
            ? SqlCells.SOURCE + "." + column(node, own)
            : formulas.of(node, own, this);
      }

      @Override
      public String join(Node node) {
        return joined.computeIfAbsent(node, this::newJoin);
      }

      private String newJoin(Node node) {
        String alias = fresh(label(node), "found");
        if (node instanceof Table table) {
          String list =
              lists.computeIfAbsent(
                  table.values(),
                  key -> add(fresh(table.name(), "list"), new SqlLookup(dialect, table).query()));
          joins.append(
              "\n  LEFT JOIN %s AS %2$s ON %2$s.item = %3$s"
                  .formatted(list, alias, of(table.key(), 0)));
        } else {
          List<String> equal =
              columnsOf(arguments((SumOver) node)).stream()
                  .map(name -> "%s.%2$s = %3$s.%2$s".formatted(alias, name, SqlCells.SOURCE))
                  .toList();
          joins.append(
              "\n  LEFT JOIN %s AS %s ON %s"
                  .formatted(sums((SumOver) node, from), alias, String.join(" AND ", equal)));
        }
        return alias;
      }
    }
  }
}
