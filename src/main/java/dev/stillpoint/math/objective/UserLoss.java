package dev.stillpoint.math.objective;

import dev.stillpoint.InputException;
import dev.stillpoint.MarginLoss;
import dev.stillpoint.UserClass;
import java.util.Optional;

/** A user's {@link MarginLoss}, with no trait that it does not declare. */
public record UserLoss(UserClass code) implements ScalarLoss {
  /** A formula whose least value is 0 may round to so much less. */
  private static final double ROUNDING = 1e-9;

  /** Refuses a class that is no loss. */
  static UserLoss of(String text) {
    UserClass code = new UserClass(text);
    code.as(MarginLoss.class);
    return new UserLoss(code);
  }

  public MarginLoss declared() {
    return code.as(MarginLoss.class);
  }

  /** Relative gaps and the test for divergence take f for a size, so it must not be negative. */
  @Override
  public double value(double z, double y) {
    MarginLoss loss = declared();
    double value;
    try {
      value = loss.value(z, y);
    } catch (RuntimeException | LinkageError e) {
      throw code.failure(e);
    }
    if (value < -ROUNDING) {
      throw new InputException(
          "The loss %s is %s at the margin %s and the label %s, but must not be negative. Subtract its least value for each label."
              .formatted(this, value, z, y));
    }
    return Math.max(0, value);
  }

  @Override
  public double slope(double z, double y) {
    MarginLoss loss = declared();
    try {
      return loss.slope(z, y);
    } catch (RuntimeException | LinkageError e) {
      throw code.failure(e);
    }
  }

  /** A central difference of the slope. It steers steps, and enters no bound. */
  @Override
  public double curvature(double z, double y) {
    double h = 1e-6 + 1e-10 * Math.abs(z);
    return Math.min(curvatureBound(), (slope(z + h, y) - slope(z - h, y)) / (2 * h));
  }

  /**
   * Where the loss is straight or bends down: the curvature of the parabola with this slope whose
   * lowest point is at the label.
   */
  @Override
  public double curvatureWeight(double z, double y, double slope) {
    double distance = isBinary() ? 1 + Math.abs(z - y) : Math.abs(z - y);
    double ofParabola = distance > 0 ? Math.abs(slope) / distance : 0;
    return Math.max(curvature(z, y), Math.min(curvatureBound(), ofParabola));
  }

  /** Without a bound on the curvature it counts as the squared loss, as the hinge does. */
  @Override
  public double typicalCurvature(double labelSize) {
    double most = Double.isFinite(curvatureBound()) ? curvatureBound() : 1;
    return isBinary() ? most : Math.min(most, 2 * slopeBound() / labelSize);
  }

  @Override
  public Target target() {
    return declared().classifies() ? Target.TWO_CLASSES : Target.NUMBER;
  }

  @Override
  public double curvatureBound() {
    return declared().curvatureBound();
  }

  @Override
  public double slopeBound() {
    return declared().slopeBound();
  }

  /** Its slope is taken for a derivative, and no corner is rounded off. */
  @Override
  public boolean isSmooth() {
    return true;
  }

  @Override
  public boolean isConvex() {
    return declared().isConvex() && declared().isNonnegative();
  }

  @Override
  public Optional<String> undeclaredBound() {
    return Double.isFinite(curvatureBound())
        ? Optional.of("the loss does not declare that it is never negative")
            .filter(reason -> !declared().isNonnegative())
        : Optional.of("the loss declares no bound on its curvature");
  }

  @Override
  public Loss inModel() {
    return new NamedLoss(toString(), target());
  }

  @Override
  public String toString() {
    return code.toString();
  }
}
