package dev.stillpoint.objective;

import dev.stillpoint.InputException;
import java.io.Serializable;
import java.util.Locale;

/**
 * A loss of a model's outputs and a label.
 *
 * @param width Huber's h, or the smoothing of a hinge; 0 otherwise
 */
public record Loss(Kind kind, double width) implements Serializable {
  public static final Loss LOGISTIC = new Loss(Kind.LOGISTIC, 0);
  public static final Loss SOFTMAX = new Loss(Kind.SOFTMAX, 0);
  public static final Loss SQUARED = new Loss(Kind.SQUARED, 0);
  public static final Loss HINGE = new Loss(Kind.HINGE, 0);
  public static final Loss SQUARED_HINGE = new Loss(Kind.SQUARED_HINGE, 0);

  /** The families of losses. */
  public enum Kind {
    LOGISTIC,
    SOFTMAX,
    SQUARED,
    HINGE,
    SQUARED_HINGE,
    HUBER
  }

  /** Reads a loss as {@link #toString} writes it, in any letter case. */
  public static Loss parse(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    for (Loss loss : new Loss[] {LOGISTIC, SOFTMAX, SQUARED, HINGE, SQUARED_HINGE}) {
      if (name.equals(loss.toString())) {
        return loss;
      }
    }
    if (name.matches("huber:(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?")) {
      double width = Double.parseDouble(name.substring("huber:".length()));
      if (width > 0 && Double.isFinite(width)) {
        return new Loss(Kind.HUBER, width);
      }
    }
    throw new InputException(
        "'%s' is not a loss. Use logistic, softmax, squared, hinge, squared-hinge, or huber:WIDTH"
                .formatted(text)
            + " with a width above 0.");
  }

  /** Whether the labels are numbers to predict, not classes. */
  public boolean isRegression() {
    return kind == Kind.SQUARED || kind == Kind.HUBER;
  }

  /** Whether the labels are two classes, coded -1 and +1. */
  public boolean isBinary() {
    return !isRegression() && kind != Kind.SOFTMAX;
  }

  /** Whether the outputs are log-odds. Such a loss never reaches its infimum, 0. */
  public boolean isProbabilistic() {
    return kind == Kind.LOGISTIC || kind == Kind.SOFTMAX;
  }

  public boolean isSmooth() {
    return Double.isFinite(curvatureBound());
  }

  /** c, the supremum of the second derivative; infinite for the plain hinge. */
  public double curvatureBound() {
    return switch (kind) {
      case LOGISTIC -> 0.25;
      case SOFTMAX -> 0.5;
      case SQUARED, HUBER -> 1;
      case SQUARED_HINGE -> 2;
      case HINGE -> 0.25 / width;
    };
  }

  /** G, the supremum of the norm of the first derivative; may be infinite. */
  public double slopeBound() {
    return switch (kind) {
      case LOGISTIC, HINGE -> 1;
      case SOFTMAX -> Math.sqrt(2);
      case HUBER -> width;
      case SQUARED, SQUARED_HINGE -> Double.POSITIVE_INFINITY;
    };
  }

  /** The formulas of this loss for a model with the given number of outputs. */
  public OutputLoss formulas(int outputs) {
    return switch (kind) {
      case LOGISTIC -> new LogisticLoss();
      case SOFTMAX -> new SoftmaxLoss(outputs);
      case SQUARED -> new HuberLoss(Double.POSITIVE_INFINITY);
      case HUBER -> new HuberLoss(width);
      case HINGE -> width == 0 ? new HingeLoss() : new SmoothHingeLoss(width);
      case SQUARED_HINGE -> new SquaredHingeLoss();
    };
  }

  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    return width == 0 ? name : name + ":" + width;
  }
}
