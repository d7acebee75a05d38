package dev.stillpoint.export;

import static dev.stillpoint.export.OnnxGraph.ROWS;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.model.features.Cells;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Renders a model's path as an ONNX graph in doubles. Each step is a tensor of shape [rows, width],
 * or of one row if it is constant.
 */
final class Onnx {
  private static final String PREDICTION = "prediction";
  private static final String PROBABILITIES = "probabilities";

  private final OnnxGraph graph;
  private final OnnxText texts;
  private final IdentityHashMap<Node, String> tensors = new IdentityHashMap<>();
  private final Map<List<?>, String> lowered = new HashMap<>();

  /** Each is true in the rows whose text the graph cannot read. They get no prediction. */
  private final List<String> doubts = new ArrayList<>();

  private Onnx(List<String> columns) {
    graph = new OnnxGraph(columns);
    texts = new OnnxText(graph);
  }

  static byte[] render(Node.Outputs path) {
    List<String> columns = path.inputs().stream().map(Onnx::columnOf).toList();
    if (columns.isEmpty()) {
      throw new InputException("The model reads no column, and an ONNX graph needs an input.");
    }
    for (String output : List.of(PREDICTION, PROBABILITIES)) {
      if (columns.contains(output) && (output.equals(PREDICTION) || path.probabilities() != null)) {
        throw new InputException(
            "Column '%s' has the name of an output of the ONNX graph. Rename it, and train again."
                .formatted(output));
      }
    }
    return new Onnx(columns).file(path, columns);
  }

  private static String columnOf(Node input) {
    return ((Node.Input) input).column();
  }

  private byte[] file(Node.Outputs path, List<String> columns) {
    for (Node input : path.inputs()) {
      int width = 1;
      if (input instanceof Node.ArrayInput array) {
        width = array.length();
        graph.describe("positions:" + array.column(), array.names());
      }
      DataType type = input instanceof Node.TextInput ? DataType.STRING : DataType.DOUBLE;
      graph.input(columnOf(input), type, ROWS, width);
    }
    // The outputs have a row for each row of the inputs, also where all weights are 0.
    String rows = graph.op("Shape", Map.of("end", 1), columns.get(0));
    String shape = graph.op("Concat", Map.of("axis", 0), rows, graph.vector(List.of(1)));
    String prediction = unlessDoubted(of(path.prediction()), shape);
    List<String> classes = path.classes();
    if (classes.isEmpty()) {
      graph.output(PREDICTION, prediction, DataType.DOUBLE, ROWS, 1);
      return graph.bytes();
    }
    String labels = graph.vector(Stream.concat(classes.stream(), Stream.of("")).toList());
    String place = graph.op("Where", isNaN(prediction), graph.scalar(-1.0), prediction);
    String label = graph.op("Gather", labels, graph.cast(place, DataType.INT64));
    graph.output(PREDICTION, label, DataType.STRING, ROWS, 1);
    if (path.probabilities() != null) {
      String probabilities = unlessDoubted(of(path.probabilities()), shape);
      graph.output(PROBABILITIES, probabilities, DataType.DOUBLE, ROWS, classes.size());
    }
    graph.describe("classes", classes);
    return graph.bytes();
  }

  private String unlessDoubted(String numbers, String shape) {
    return doubts.stream()
        .reduce(graph.op("Expand", numbers, shape), (sure, doubt) -> unless(doubt, sure));
  }

  private String of(Node node) {
    String tensor = tensors.get(node);
    if (tensor == null) {
      tensor = step(node);
      tensors.put(node, tensor);
    }
    return tensor;
  }

  private String step(Node node) {
    if (node instanceof Node.TextWork work) {
      throw refusal(work);
    } else if (node instanceof Node.ArrayInput array) {
      String cells = array.column();
      if (!array.fills().isEmpty()) {
        cells = graph.op("Where", isNaN(cells), graph.vector(array.fills()), cells);
      }
      return times(apply(Node.Formula.FINITE, cells), array.weights(), array.width());
    } else if (node instanceof Node.Input input) {
      return input.column();
    } else if (node instanceof Node.Trim trim) {
      String text = texts.trim(of(trim.text()));
      doubts.add(texts.matches(text, OnnxText.UNTRIMMED));
      return text;
    } else if (node instanceof Node.Lower lower) {
      return texts.lower(of(lower.text()));
    } else if (node instanceof Node.Matches test) {
      return texts.matches(of(test.text()), test.pattern());
    } else if (node instanceof Node.Parse parse) {
      String holds = of(parse.condition());
      String text = graph.op("Where", holds, of(parse.text()), graph.scalar("0"));
      String number = graph.cast(texts.replace(text, ",", "."), DataType.DOUBLE);
      return graph.op("Where", holds, number, graph.scalar(Double.NaN));
    } else if (node instanceof Node.TextTable table) {
      String place = graph.place(keyOf(table), table.keys());
      return rowOrElse(table.values(), table.width(), place, table.otherwise());
    } else if (node instanceof Node.NumberTable table) {
      String key = of(table.number());
      String place = graph.place(key, Arrays.stream(table.keys()).boxed().toList());
      return unless(isNaN(key), rowOrElse(table.values(), table.width(), place, table.otherwise()));
    } else if (node instanceof Node.Bins bins) {
      String number = of(bins.number());
      double[] edges = Arrays.copyOf(bins.edges(), bins.edges().length + 1);
      edges[edges.length - 1] = Double.POSITIVE_INFINITY; // So that there is one.
      String above = graph.op("Greater", number, graph.matrix(edges, edges.length));
      String place = sumOfRow(graph.cast(above, DataType.INT64));
      return unless(isNaN(number), row(bins.values(), bins.width(), place));
    }
    return arithmetic(node);
  }

  private String arithmetic(Node node) {
    if (node instanceof Node.Constant constant) {
      return graph.matrix(constant.values(), constant.width());
    } else if (node instanceof Node.IsNaN test) {
      return isNaN(of(test.number()));
    } else if (node instanceof Node.Above test) {
      return graph.op("Greater", of(test.number()), graph.scalar(test.bound()));
    } else if (node instanceof Node.Not not) {
      return graph.op("Not", of(not.condition()));
    } else if (node instanceof Node.And both) {
      return graph.op("And", of(both.first()), of(both.second()));
    } else if (node instanceof Node.If choice) {
      return graph.op("Where", of(choice.condition()), of(choice.then()), of(choice.otherwise()));
    } else if (node instanceof Node.Sum sum) {
      return graph.op("Sum", sum.terms().stream().map(this::of).toArray(String[]::new));
    } else if (node instanceof Node.Product product) {
      return graph.op("Mul", of(product.first()), of(product.second()));
    } else if (node instanceof Node.Dense dense) {
      return times(of(dense.input()), dense.weights(), dense.width());
    } else if (node instanceof Node.Apply apply) {
      return apply(apply.formula(), of(apply.input()));
    }
    String numbers = of(((Node.ArgMax) node).input());
    String place = graph.op("ArgMax", Map.of("axis", 1), numbers);
    return unless(isNaN(sumOfRow(numbers)), graph.cast(place, DataType.DOUBLE));
  }

  /** In doubles, ONNX Runtime has no Softplus, and its Sigmoid rounds small values to 0. */
  private String apply(Node.Formula formula, String x) {
    return switch (formula) {
      case FINITE -> unless(graph.op("IsInf", x), x);
      case LOG -> graph.op("Log", x);
      case SIGNED_LOG -> graph.op("Mul", graph.op("Sign", x), log1p(graph.op("Abs", x)));
      case EXP -> graph.op("Exp", x);
      case SIGMOID -> graph.op("Reciprocal", graph.op("Add", expOfMinus(x), graph.scalar(1.0)));
      case TANH -> graph.op("Tanh", x);
      case SOFTPLUS ->
          graph.op("Add", apply(Node.Formula.RELU, x), log1p(expOfMinus(graph.op("Abs", x))));
      // Relu itself need not pass NaN on.
      case RELU -> graph.op("Where", graph.op("Less", x, graph.scalar(0.0)), graph.scalar(0.0), x);
      case SOFTMAX -> graph.op("Softmax", x);
    };
  }

  private String expOfMinus(String x) {
    return graph.op("Exp", graph.op("Neg", x));
  }

  /** ln(1 + x) = x ln(u) / (u - 1), where u is 1 + x as rounded. That keeps a small x's digits. */
  private String log1p(String x) {
    String one = graph.scalar(1.0);
    String u = graph.op("Add", x, one);
    String slope = graph.op("Div", graph.op("Log", u), graph.op("Sub", u, one));
    return graph.op("Where", graph.op("Equal", u, one), x, graph.op("Mul", x, slope));
  }

  /** Beyond ASCII, only the letters of a table's keys need their lower case. */
  private String keyOf(Node.TextTable table) {
    String text = of(table.text());
    if (!(table.text() instanceof Node.Lower)) {
      return text;
    }
    List<Integer> capitals = OnnxText.capitalsOf(table.keys());
    return lowered.computeIfAbsent(List.of(text, capitals), key -> texts.lower(text, capitals));
  }

  private String rowOrElse(double[] values, int width, String place, Node otherwise) {
    String absent = graph.op("Less", place, graph.scalar(0));
    return graph.op("Where", absent, of(otherwise), row(values, width, place));
  }

  private String row(double[] values, int width, String place) {
    return graph.op("Flatten", graph.op("Gather", graph.matrix(values, width), place));
  }

  private String times(String numbers, double[] weights, int width) {
    return graph.op("MatMul", numbers, graph.matrix(weights, width));
  }

  private String sumOfRow(String numbers) {
    return graph.op("ReduceSum", numbers, graph.vector(List.of(1)));
  }

  private String isNaN(String numbers) {
    return graph.op("IsNaN", numbers);
  }

  private String unless(String condition, String numbers) {
    return graph.op("Where", condition, graph.scalar(Double.NaN), numbers);
  }

  private static InputException refusal(Node.TextWork work) {
    String column = Cells.quote(work.column());
    return new InputException(
        work instanceof Node.SumOver
            ? "ONNX cannot cut the prose of %s into words. Export SQL, or train with that column in %s."
                .formatted(column, Setting.EXCLUDE)
            : "ONNX cannot hash the values of %s. Export SQL, or train without %s."
                .formatted(column, Setting.HASH_BITS));
  }
}
