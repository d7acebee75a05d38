package dev.stillpoint.math.objective;

import dev.stillpoint.InputException;
import dev.stillpoint.UserClass;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The losses that users can name. */
public final class Losses {
  public static final Loss LOGISTIC = new LogisticLoss();
  public static final Loss SOFTMAX = new SoftmaxLoss();
  public static final Loss SQUARED = new SquaredLoss();
  public static final Loss HINGE = new HingeLoss();
  public static final Loss SQUARED_HINGE = new SquaredHingeLoss();
  public static final Loss POISSON = new TweedieLoss(1);
  public static final Loss GAMMA = new TweedieLoss(2);

  /** Those without a parameter. */
  private static final List<Loss> NAMED =
      List.of(LOGISTIC, SOFTMAX, SQUARED, HINGE, SQUARED_HINGE, POISSON, GAMMA);

  private Losses() {}

  /** Huber's loss, for a width above 0. */
  public static Loss huber(double width) {
    return new HuberLoss(width);
  }

  /** Reads a loss as its {@code toString} writes it. For a user's, that makes an instance. */
  public static Loss parse(String text) {
    return UserClass.isNamedBy(text) ? UserLoss.of(text) : builtIn(text);
  }

  /** Reads one of our own, in any letter case. */
  public static Loss builtIn(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    for (Loss loss : NAMED) {
      if (name.equals(loss.toString())) {
        return loss;
      }
    }
    if (name.matches("huber:(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?")) {
      double width = Double.parseDouble(name.substring("huber:".length()));
      if (width > 0 && Double.isFinite(width)) {
        return huber(width);
      }
    }
    if (name.matches("tweedie:1\\.\\d*[1-9]\\d*")) {
      return new TweedieLoss(Double.parseDouble(name.substring("tweedie:".length())));
    }
    throw new InputException(
        "'%s' is not a loss. Use %s, tweedie:P with P between 1 and 2, or huber:WIDTH with a width above 0; or a class of your own, with its package."
            .formatted(text, NAMED.stream().map(Loss::toString).collect(Collectors.joining(", "))));
  }
}
