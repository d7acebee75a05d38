package dev.stillpoint.export;

import dev.stillpoint.export.Node.Above;
import dev.stillpoint.export.Node.Apply;
import dev.stillpoint.export.Node.ArgMax;
import dev.stillpoint.export.Node.Constant;
import dev.stillpoint.export.Node.Dense;
import dev.stillpoint.export.Node.Formula;
import dev.stillpoint.export.Node.If;
import dev.stillpoint.export.Node.IsNaN;
import dev.stillpoint.export.Node.Outputs;
import dev.stillpoint.export.Node.Product;
import dev.stillpoint.export.Node.Sum;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Notation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes a model from its columns to its prediction. It follows {@code Scorer}. */
final class ModelPath {
  private ModelPath() {}

  static Outputs of(Model model, ExportOptions options) {
    Architecture shape = model.architecture();
    FirstLayer columns = new FirstLayer(model, options);
    List<Node> terms = new ArrayList<>(columns.terms());
    for (int layer = 0; ; layer++) {
      double[] biases =
          Arrays.copyOfRange(
              model.parameters(), shape.firstBias(layer), shape.firstBias(layer + 1));
      terms.add(new Constant(Arrays.copyOf(biases, shape.units(layer))));
      if (layer == shape.hidden().size()) {
        break;
      }
      double[] weights =
          Arrays.copyOfRange(
              model.parameters(), shape.firstWeight(layer + 1), shape.firstWeight(layer + 2));
      Node next = new Dense(activated(shape, new Sum(terms)), shape.units(layer + 1), weights);
      terms = new ArrayList<>(List.of(next));
    }
    addOffset(model, columns, model.offsets().offset(), false, terms);
    addOffset(model, columns, model.offsets().exposure(), true, terms);
    return linked(model, options, columns.inputs(), new Sum(terms));
  }

  private static Node activated(Architecture shape, Node sums) {
    return switch (shape.activation()) {
      case TANH -> new Apply(Formula.TANH, sums);
      case SOFTPLUS -> new Apply(Formula.SOFTPLUS, sums);
      case RELU -> new Apply(Formula.RELU, sums);
      case IDENTITY -> sums;
    };
  }

  private static void addOffset(
      Model model, FirstLayer columns, @Nullable String name, boolean log, List<Node> terms) {
    if (name != null) {
      // The model keeps no notation for an offset, so the other columns say what 1.500 is.
      boolean comma =
          model.mapping().columns().stream().anyMatch(c -> c.notation() == Notation.DECIMAL_COMMA);
      Node cell = columns.number(name, comma ? Notation.DECIMAL_COMMA : Notation.PLAIN, false);
      Node term = new Apply(Formula.FINITE, cell);
      term = log ? new Apply(Formula.LOG, term) : term;
      if (log && !model.architecture().loss().hasLogLink()) {
        term = new Apply(Formula.FINITE, term);
      }
      int outputs = model.architecture().outputs();
      terms.add(
          outputs == 1 ? term : new Dense(term, outputs, Arrays.copyOf(new double[] {1}, outputs)));
    }
  }

  private static Outputs linked(Model model, ExportOptions options, List<Node> inputs, Node sums) {
    List<String> classes = model.labels().classes();
    if (classes.isEmpty()) {
      Loss loss = model.architecture().loss();
      Node mean =
          loss.hasLogLink()
              ? new Apply(Formula.EXP, sums)
              : loss.isProbabilistic() ? new Apply(Formula.SIGMOID, sums) : sums;
      return new Outputs(inputs, mean, classes, null);
    }
    Node probabilities =
        sums.width() == 1
            ? new Apply(Formula.SIGMOID, new Dense(sums, 2, new double[] {-1, 1}))
            : new Apply(Formula.SOFTMAX, sums);
    Node choice = new ArgMax(sums);
    List<Double> thresholds = options.classThresholds();
    if (!thresholds.isEmpty()) {
      // A threshold of 0 wins wherever its class has any probability, and 0 / 0 loses.
      double[] scales =
          thresholds.stream().mapToDouble(t -> Math.min(1 / t, Double.MAX_VALUE)).toArray();
      choice = new ArgMax(new Product(probabilities, new Constant(scales)));
    } else if (classes.size() == 2) {
      Node score = sums.width() == 1 ? sums : new Dense(sums, 1, new double[] {-1, 1});
      Node second = new Above(score, options.threshold().score());
      choice = new If(new IsNaN(score), Tables.NONE, new If(second, Tables.ONE, Tables.ZERO));
    }
    return new Outputs(
        inputs,
        choice,
        classes,
        model.architecture().loss().isProbabilistic() ? probabilities : null);
  }
}
