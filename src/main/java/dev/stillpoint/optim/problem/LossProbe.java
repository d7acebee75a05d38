package dev.stillpoint.optim.problem;

import dev.stillpoint.InputException;
import dev.stillpoint.math.objective.UserLoss;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.LabelSums;
import java.util.Locale;
import java.util.stream.DoubleStream;

/**
 * Tries a user's loss at some margins, for two labels that the rows have: any other might be
 * outside its domain. This can refute a slope or a declaration, and never proves one.
 */
public record LossProbe(UserLoss loss, double least, double greatest) {
  private static final double SLACK = 1e-4;

  /** Distances that are no round numbers, at which corners tend to lie. */
  private static final double[] DISTANCES = {0.0137, 0.137, 0.437, 0.837, 1.37, 2.37, 4.37};

  public static LossProbe of(UserLoss loss, Data data) {
    LabelSums.Answer labels = data.recall(new LabelSums(0)).run();
    return new LossProbe(loss, -labels.minusLeast(), labels.greatest());
  }

  /** Throws an {@link InputException} at the first contradiction. */
  public void check() {
    if (!(loss.curvatureBound() > 0 && loss.slopeBound() > 0)) {
      throw new InputException("The bounds that %s declares must be above 0.".formatted(loss));
    }
    for (double y : new double[] {least, greatest}) {
      if (!Double.isFinite(loss.value(0, y) + loss.slope(0, y))) {
        throw fault(
            0, y, "its value is %.6g and its slope %.6g", loss.value(0, y), loss.slope(0, y));
      }
      for (double unit : new double[] {1, -1, reach(), -reach()}) {
        for (double distance : DISTANCES) {
          check(unit * distance, y, Math.abs(unit) * 1e-4);
          check(y + unit * distance, y, Math.abs(unit) * 1e-4);
        }
      }
    }
  }

  /** Every comparison is false where a formula has overflowed. */
  private void check(double z, double y, double h) {
    if (h < 1e6 * Math.ulp(Math.abs(z) + Math.abs(y))) {
      return; // Differences would be lost to rounding.
    }
    double slope = loss.slope(z, y);
    double coarse = quotient(z, y, h);
    double fine = quotient(z, y, h / 16);
    double miss = Math.abs(fine - slope);
    // Rounding, or a corner nearby, would set the two quotients apart as well.
    if (miss > 100 * Math.abs(fine - coarse) + SLACK * Math.abs(slope)
        && miss > 1e-12 * (1 + loss.value(z, y)) / h) {
      throw fault(z, y, "its slope is %.6g, but its value changes at the rate %.6g", slope, fine);
    }
    if (Double.isFinite(slope) && Math.abs(slope) > (1 + SLACK) * loss.slopeBound()) {
      throw fault(
          z, y, "its slope is %.6g, beyond its slopeBound() of %.6g", slope, loss.slopeBound());
    }
    double apart = 100 * h;
    double bend = (loss.slope(z + apart, y) - slope) / apart;
    double noise = 1e-6 * (1 + Math.abs(slope)) / apart;
    if (Double.isFinite(bend) && Math.abs(bend) > (1 + SLACK) * loss.curvatureBound() + noise) {
      throw fault(
          z,
          y,
          "its curvature is %.6g, beyond its curvatureBound() of %.6g",
          bend,
          loss.curvatureBound());
    } else if (loss.declared().isConvex() && bend < -noise) {
      throw fault(z, y, "its curvature is %.6g, although it declares isConvex()", bend);
    }
  }

  /**
   * A curvature to size steps by, where no bound is declared: the steepest rise of the slope over a
   * stretch between 0 and a label, or around the label. A corner counts as spread over a stretch.
   */
  double steepCurvature() {
    double stretch = reach() / 16;
    // A run does not go where the loss is far above the start's.
    double highest = 2 * Math.max(loss.value(0, least), loss.value(0, greatest));
    double steepest = 0;
    for (double y : new double[] {least, greatest}) {
      steepest =
          DoubleStream.iterate(-1, t -> t <= 1, t -> t + 1.0 / 16)
              .flatMap(t -> DoubleStream.of(Math.abs(t) * y, y + t * reach()))
              .filter(z -> Math.max(loss.value(z, y), loss.value(z + stretch, y)) <= highest)
              .map(z -> Math.abs(loss.slope(z + stretch, y) - loss.slope(z, y)) / stretch)
              .filter(Double::isFinite)
              .reduce(steepest, Math::max);
    }
    return steepest > 0 ? steepest : 1;
  }

  /** How far a margin can be expected from its label. */
  private double reach() {
    return greatest > least ? (greatest - least) / 2 : Math.max(1, Math.abs(least));
  }

  private double quotient(double z, double y, double h) {
    return (loss.value(z + h, y) - loss.value(z - h, y)) / ((z + h) - (z - h));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private InputException fault(double z, double y, String what, Object... numbers) {
    return new InputException(
        String.format(
            Locale.ROOT,
            "The loss %s is wrong at the margin %.6g and the label %.6g: %s.",
            loss,
            z,
            y,
            String.format(Locale.ROOT, what, numbers)));
  }
}
