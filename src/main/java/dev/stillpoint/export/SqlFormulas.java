package dev.stillpoint.export;

import dev.stillpoint.export.Node.Above;
import dev.stillpoint.export.Node.And;
import dev.stillpoint.export.Node.Apply;
import dev.stillpoint.export.Node.ArgMax;
import dev.stillpoint.export.Node.Bins;
import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Dense;
import dev.stillpoint.export.Node.Formula;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.Input;
import dev.stillpoint.export.Node.IsNaN;
import dev.stillpoint.export.Node.Largest;
import dev.stillpoint.export.Node.Not;
import dev.stillpoint.export.Node.NumberInput;
import dev.stillpoint.export.Node.NumberTable;
import dev.stillpoint.export.Node.Parse;
import dev.stillpoint.export.Node.Product;
import dev.stillpoint.export.Node.Sum;
import dev.stillpoint.export.Node.SumOver;
import dev.stillpoint.export.Node.Table;
import dev.stillpoint.export.Node.TextInput;
import dev.stillpoint.export.Node.Trim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The SQL of each node, given that of its operands. No formula fails on a NULL or an infinity,
 * since a column is computed even for the rows that will not use it.
 */
final class SqlFormulas {
  /** A table of more keys is joined. A CASE tries them one by one. */
  private static final int SHORT_TABLE = 40;

  /** Parsers recurse once for each term of a sum, so a longer one is bracketed. */
  private static final int SHORT_SUM = 50;

  private static final String LINE = "\n      ";

  private final Dialect dialect;
  private final SqlCells cells;
  private final SqlTexts texts;

  /** The parts of a node that would otherwise be computed once for each class. */
  private final IdentityHashMap<Node, List<Node>> parts = new IdentityHashMap<>();

  /** How a formula reaches its operands. */
  interface Scope {
    /** The SQL of one of a node's numbers. */
    String of(Node node, int at);

    /** Joins a table or a sum over words, and returns its alias. */
    String join(Node node);
  }

  SqlFormulas(Dialect dialect) {
    this.dialect = dialect;
    cells = new SqlCells(dialect);
    texts = new SqlTexts(dialect);
  }

  SqlTexts texts() {
    return texts;
  }

  /** Whether a node reads the user's table, and so belongs in the first step. */
  boolean readsTable(Node node) {
    return node instanceof Input || (node instanceof Trim trim && trim.text() instanceof Input);
  }

  List<Node> operands(Node node) {
    if (node instanceof ArgMax best) {
      return parts.computeIfAbsent(node, key -> List.of(best.input(), new Largest(best.input())));
    } else if (node instanceof Apply apply && apply.formula() == Formula.SOFTMAX) {
      return parts.computeIfAbsent(node, key -> sharesAndTotal(apply.input()));
    }
    return readsTable(node) ? List.of() : node.operands();
  }

  private static List<Node> sharesAndTotal(Node scores) {
    Node lowered = new Sum(List.of(scores, new Product(new Constant(-1), new Largest(scores))));
    Node shares = new Apply(Formula.EXP, lowered);
    double[] ones = new double[scores.width()];
    Arrays.fill(ones, 1);
    return List.of(shares, new Dense(shares, 1, ones));
  }

  /** Whether a node's formula names an operand more than once, which must then be a column. */
  static boolean repeats(Node node, int operand) {
    return node instanceof Table
        ? operand == 0
        : node instanceof Bins
            || node instanceof Apply
            || node instanceof ArgMax
            || node instanceof Dense
            || node instanceof SumOver
            || node instanceof Node.Digits
            || node instanceof Node.Checksum
            || node instanceof Node.Bucket;
  }

  /** A word for the name of a node's column. */
  static String role(Node node) {
    if (node instanceof Apply apply) {
      return apply.formula().name().toLowerCase(Locale.ROOT);
    }
    return switch (node.getClass().getSimpleName()) {
      case "Trim" -> "text";
      case "NumberInput" -> "number";
      case "Parse" -> "code";
      case "ArgMax" -> "class";
      case "Matches", "And", "Not", "IsNaN", "Above" -> "test";
      case "Sum", "Lower", "Word", "Checksum", "Bucket", "Kept", "Largest" ->
          node.getClass().getSimpleName().toLowerCase(Locale.ROOT);
      default -> "value";
    };
  }

  /** The formula of a column. PostgreSQL's literals are decimals until they meet a double. */
  String typed(Node node, int at, Scope scope) {
    String formula = of(node, at, scope);
    boolean decimal = node instanceof Sum || node instanceof Table || node instanceof Product;
    return dialect == Dialect.POSTGRESQL && decimal ? dialect.asDouble(formula) : formula;
  }

  String of(Node node, int at, Scope scope) {
    if (node instanceof Constant constant) {
      return dialect.number(constant.values()[at]);
    } else if (node instanceof NumberInput input) {
      return cells.number(input, of(input.written(), 0, new Inline(cells.spelled(input))));
    } else if (node instanceof Input input) {
      return cells.of(input, at);
    } else if (node instanceof IsNaN test) {
      return scope.of(test.number(), 0) + " IS NULL";
    } else if (node instanceof Above test) {
      return "coalesce(%s > %s, FALSE)"
          .formatted(scope.of(test.number(), 0), dialect.number(test.bound()));
    } else if (node instanceof Not not) {
      return "NOT (" + scope.of(not.condition(), 0) + ")";
    } else if (node instanceof And both) {
      return "(" + scope.of(both.first(), 0) + " AND " + scope.of(both.second(), 0) + ")";
    } else if (node instanceof If choice) {
      return choice(choice, at, scope);
    } else if (node instanceof Table table) {
      return lookUp(table, at, scope);
    } else if (node instanceof Bins bins) {
      return bins(bins, at, scope.of(bins.number(), 0));
    } else if (node instanceof SumOver) {
      return scope.join(node) + ".value_" + at;
    }
    return arithmetic(node, at, scope);
  }

  private String arithmetic(Node node, int at, Scope scope) {
    if (node instanceof Sum sum) {
      return sum(sum.terms().stream().map(term -> scope.of(term, at)).toList());
    } else if (node instanceof Product product) {
      return "(" + scope.of(product.first(), at) + " * " + scope.of(product.second(), at) + ")";
    } else if (node instanceof Dense dense) {
      return sum(
          IntStream.range(0, dense.input().width())
              .mapToObj(
                  j ->
                      dialect.number(dense.weights()[j * dense.width() + at])
                          + " * "
                          + scope.of(dense.input(), j))
              .toList());
    } else if (node instanceof Largest largest) {
      return IntStream.range(0, largest.input().width())
          .mapToObj(c -> scope.of(largest.input(), c))
          .collect(Collectors.joining(", ", "greatest(", ")"));
    } else if (node instanceof ArgMax best) {
      return IntStream.range(0, best.input().width())
          .mapToObj(c -> " WHEN " + scope.of(best.input(), c) + " THEN " + c)
          .collect(Collectors.joining("", "(CASE " + scope.of(operands(node).get(1), 0), " END)"));
    } else if (node instanceof Apply apply) {
      List<String> operands = operands(node).stream().map(one -> scope.of(one, at)).toList();
      return formula(apply.formula()).formatted(operands.toArray());
    }
    return texts.of(node, node.operands().stream().map(one -> operand(one, node, scope)).toList());
  }

  private String operand(Node operand, Node node, Scope scope) {
    return readsTable(node) ? of(operand, 0, scope) : scope.of(operand, 0);
  }

  private String formula(Formula formula) {
    String infinity = dialect.number(Double.POSITIVE_INFINITY);
    return switch (formula) {
      case FINITE -> "CASE" + LINE + "WHEN abs(%1$s) < " + infinity + " THEN %1$s END";
      case LOG -> "(CASE WHEN %1$s > 0 THEN ln(%1$s) WHEN %1$s = 0 THEN -" + infinity + " END)";
      case SIGNED_LOG -> // 1 + x would lose the digits of a small x.
          "(CASE WHEN abs(%1$s) < 1e-5 THEN %1$s * (1 - abs(%1$s) / 2) ELSE sign(%1$s) * ln(1 + abs(%1$s)) END)";
      case EXP -> exp("%1$s");
      case SIGMOID -> "(1 / (1 + " + exp("-%1$s") + "))";
      case TANH -> "tanh(%1$s)";
      case SOFTPLUS ->
          "(CASE WHEN %1$s > 40 THEN %1$s WHEN %1$s < -100 THEN 0 ELSE ln(1 + exp(%1$s)) END)";
      case RELU -> "(CASE WHEN %1$s < 0 THEN 0 ELSE %1$s END)";
      case SOFTMAX -> "(%1$s / %2$s)";
    };
  }

  /** PostgreSQL fails where a result is too large or too small for a double. */
  private String exp(String x) {
    return dialect == Dialect.POSTGRESQL
        ? "(CASE WHEN "
            + x
            + " > 709.78 THEN 'Infinity' WHEN "
            + x
            + " < -700 THEN 0 ELSE exp("
            + x
            + ") END)"
        : "exp(" + x + ")";
  }

  private static String sum(List<String> terms) {
    int half = terms.size() / 2;
    return terms.size() > SHORT_SUM
        ? sum(List.of(sum(terms.subList(0, half)), sum(terms.subList(half, terms.size()))))
        : "(" + String.join("\n    + ", terms) + ")";
  }

  @SuppressWarnings("ReferenceEquality")
  private String choice(If choice, int at, Scope scope) {
    // A number that is read under the very condition needs no test of its own.
    String then =
        scope instanceof Inline
                && choice.then() instanceof Parse parse
                && parse.condition() == choice.condition()
            ? dialect.asDouble(scope.of(parse.text(), 0))
            : scope.of(choice.then(), at);
    return cases(
        List.of(when(scope.of(choice.condition(), 0), then)), scope.of(choice.otherwise(), at));
  }

  private static String when(String condition, String value) {
    return LINE + "WHEN " + condition + " THEN " + value;
  }

  /** A CASE in the last branch continues this one. Any that cannot is written in brackets. */
  private static String cases(List<String> branches, String otherwise) {
    return "CASE"
        + String.join("", branches)
        + (otherwise.startsWith("CASE" + LINE)
            ? otherwise.substring("CASE".length())
            : LINE + "ELSE " + otherwise + " END");
  }

  private String bins(Bins bins, int at, String number) {
    List<String> branches = new ArrayList<>(List.of(when(number + " IS NULL", "NULL")));
    double[] edges = bins.edges();
    for (int bin = 0; bin < edges.length; bin++) {
      String value = dialect.number(bins.values()[bin * bins.width() + at]);
      branches.add(when(number + " <= " + dialect.number(edges[bin]), value));
    }
    return cases(branches, dialect.number(bins.values()[edges.length * bins.width() + at]));
  }

  private String lookUp(Table table, int at, Scope scope) {
    String key = scope.of(table.key(), 0);
    List<String> branches = new ArrayList<>();
    if (table instanceof NumberTable) {
      branches.add(when(key + " IS NULL", "NULL"));
    }
    if (table.values().length / table.width() > SHORT_TABLE) {
      String alias = scope.join(table);
      branches.add(when(alias + ".item IS NOT NULL", alias + ".value_" + at));
    } else {
      new SqlLookup(dialect, table)
          .keysByValue(at)
          .forEach(
              (value, items) -> {
                String all = String.join(", ", items);
                branches.add(
                    when(key + (items.size() == 1 ? " = " + all : " IN (" + all + ")"), value));
              });
    }
    String otherwise = scope.of(table.otherwise(), at);
    return branches.isEmpty() ? otherwise : cases(branches, otherwise);
  }

  /** Writes all of a node in one formula, from the text of a cell. */
  private final class Inline implements Scope {
    private final String text;

    Inline(String text) {
      this.text = text;
    }

    @Override
    public String of(Node node, int at) {
      return node instanceof TextInput ? text : SqlFormulas.this.of(node, at, this);
    }

    @Override
    public String join(Node node) {
      throw new IllegalStateException("One formula holds no join.");
    }
  }
}
