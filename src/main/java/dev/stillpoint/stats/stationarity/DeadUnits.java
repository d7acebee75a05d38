package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.UnitSlopes;
import java.util.Arrays;

/**
 * A network's hidden units whose activation is flat on every training row. No gradient reaches
 * their incoming weights, so a small gradient says nothing about those.
 *
 * @param wholeLayer whether all units of some layer are dead, which cuts off all that is before it
 */
public record DeadUnits(int count, boolean wholeLayer) {
  public static final DeadUnits NONE = new DeadUnits(0, false);

  /** Tanh and softplus are never exactly flat, but no number of steps moves a slope this small. */
  private static final double FLAT = 1e-12;

  /** One pass, unless the model has no unit that can die. */
  public static DeadUnits at(Problem problem, double[] x) {
    return find(problem, x).run();
  }

  static Inquiry<DeadUnits> find(Problem problem, double[] x) {
    Architecture shape = problem.architecture();
    return shape.isLinear() || shape.activation() == Activation.IDENTITY
        ? Inquiry.of(NONE)
        : problem.data().ask(new UnitSlopes(x)).map(slopes -> of(shape, slopes.largest()));
  }

  private static DeadUnits of(Architecture shape, double[] slopes) {
    int count = 0;
    boolean wholeLayer = false;
    int from = 0;
    for (int units : shape.hidden()) {
      int dead = (int) Arrays.stream(slopes, from, from + units).filter(s -> s <= FLAT).count();
      count += dead;
      wholeLayer |= dead == units;
      from += units;
    }
    return new DeadUnits(count, wholeLayer);
  }
}
