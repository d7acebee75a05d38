package dev.stillpoint.math.objective;

import java.io.Serializable;
import java.util.Optional;

/**
 * A loss of a model's outputs and a label. Other code asks for these traits, and never for the name
 * that {@code toString} gives. A new loss is one class, and one entry in {@code Losses}.
 */
public interface Loss extends Serializable {
  /** What the labels are. */
  enum Target {
    /** Coded -1 and +1. */
    TWO_CLASSES,
    /** Numbered from 0, with an output for each. */
    MANY_CLASSES,
    NUMBER
  }

  /** The numbers that a label may be. */
  enum Range {
    ANY,
    FROM_ZERO,
    ABOVE_ZERO;

    public boolean admits(double label) {
      return this == ANY || label > 0 || (label == 0 && this == FROM_ZERO);
    }
  }

  Target target();

  default Range range() {
    return Range.ANY;
  }

  /** Whether the prediction is the exponential of the output. The curvature is then unbounded. */
  default boolean hasLogLink() {
    return false;
  }

  /** c, the supremum of the second derivative; infinite at a corner, or under a log link. */
  default double curvatureBound() {
    return Double.POSITIVE_INFINITY;
  }

  /** G, the supremum of the norm of the first derivative; may be infinite. */
  default double slopeBound() {
    return Double.POSITIVE_INFINITY;
  }

  /** Whether it is known to be convex in the outputs, and never negative. */
  default boolean isConvex() {
    return true;
  }

  /** What a user's loss lacks for KR23's bound and for a proof of the gap, as a clause. */
  default Optional<String> undeclaredBound() {
    return Optional.empty();
  }

  /** Whether enough is known of it to take a fit to the optimum, and to prove that. */
  default boolean isProvable() {
    return isConvex() && undeclaredBound().isEmpty();
  }

  /** What a fitted model keeps of it. */
  default Loss inModel() {
    return this;
  }

  /** The formulas for a model with this many outputs. */
  OutputLoss formulas(int outputs);

  /** Whether the outputs are log-odds. Such a loss never reaches its infimum, 0. */
  default boolean isProbabilistic() {
    return false;
  }

  /** The mean second derivative to expect on the way to a fit, with labels of this size. */
  default double typicalCurvature(double labelSize) {
    // Few rows lie where the loss of log-odds bends most.
    return isProbabilistic() ? curvatureBound() / 2 : curvatureBound();
  }

  /** This loss with its corner, if it has one, rounded off over a width. */
  default Loss smoothed(double width) {
    return this;
  }

  /** Whether the second derivative is the same everywhere. */
  default boolean isQuadratic() {
    return false;
  }

  default boolean isSmooth() {
    return Double.isFinite(curvatureBound()) || hasLogLink();
  }

  default boolean isRegression() {
    return target() == Target.NUMBER;
  }

  default boolean isBinary() {
    return target() == Target.TWO_CLASSES;
  }
}
