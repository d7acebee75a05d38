package dev.stillpoint;

/**
 * A loss of your own, of one margin z and a label y. It needs a value and a slope. The other
 * methods declare what holds for every z and y, and no proof or bound is given that rests on
 * something undeclared.
 *
 * <p>The class is public, and has a public constructor that takes nothing or only doubles. Each
 * process makes its own instances, and calls them from many threads.
 */
public interface MarginLoss {
  /** The loss. A run that meets a negative value is refused: add a constant. */
  double value(double z, double y);

  /** The derivative of {@link #value} in z; at a corner, anything between those of its sides. */
  double slope(double z, double y);

  /** Whether the labels are two classes, given as -1 and +1. Otherwise z predicts the number y. */
  default boolean classifies() {
    return false;
  }

  /** Whether the value is convex in z. */
  default boolean isConvex() {
    return false;
  }

  /** Whether 0 is a lower bound on the value, also where no run goes. */
  default boolean isNonnegative() {
    return false;
  }

  /** A bound on the size of the second derivative in z. A loss with a corner has none. */
  default double curvatureBound() {
    return Double.POSITIVE_INFINITY;
  }

  /** A bound on the size of the slope. */
  default double slopeBound() {
    return Double.POSITIVE_INFINITY;
  }
}
