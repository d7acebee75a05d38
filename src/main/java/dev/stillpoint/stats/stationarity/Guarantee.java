package dev.stillpoint.stats.stationarity;

import dev.stillpoint.Setting;
import java.util.Comparator;
import java.util.Locale;

/** What KR23's Theorem 2 says of a run with a constant step size: a bound, or nothing. */
public sealed interface Guarantee {
  /** Beta has been rounded up by 1e-9, which must not rule out a step of exactly 1 / beta. */
  double ROUNDING = 2e-9;

  /** The lowest bound that a valid triple gives. */
  static Guarantee of(Constants constants, double stepSize, long steps) {
    double beta = constants.beta();
    double most = 1 + ROUNDING;
    double leastB = constants.triples().stream().mapToDouble(Triple::b).min().orElseThrow();
    if (stepSize * beta * leastB > most) {
      return new None(
          String.format(
              Locale.ROOT,
              "the step size %.4g is above 1/(beta B) = %.4g, with beta = %.4g and B = %.4g",
              stepSize,
              1 / (beta * leastB),
              beta,
              leastB));
    }
    return constants.triples().stream()
        .filter(triple -> stepSize * beta * triple.b() <= most)
        .map(triple -> new Bound(constants, triple, stepSize, steps))
        .min(Comparator.comparingDouble(Bound::value))
        .orElseThrow();
  }

  /** Beta eta^2 A, which can be too small to be recovered from {@link #kappa}. */
  double growth();

  /** Step t has the weight theta_t = kappa^-(t+1) in the mean that the theorem bounds. */
  default double kappa() {
    return 1 + growth();
  }

  /** The sum of theta_t from one step up to another, which is left out. */
  default double weight(long first, long end) {
    double decay = Math.log1p(growth());
    double steps = (double) (end - first);
    return decay == 0 ? steps : Math.exp(-decay * first) * -Math.expm1(-decay * steps) / growth();
  }

  /** What is left to say of a run that took this many steps and saw f fall this low. */
  Guarantee after(long taken, double lowestObjective);

  /**
   * Nothing is promised.
   *
   * @param reason the hypothesis that fails, as a clause
   */
  record None(String reason) implements Guarantee {
    @Override
    public double growth() {
      return 0;
    }

    @Override
    public Guarantee after(long taken, double lowestObjective) {
      return this;
    }
  }

  /** The theorem applies. */
  record Bound(Constants constants, Triple triple, double stepSize, long steps)
      implements Guarantee {
    @Override
    public double growth() {
      return constants.beta() * stepSize * stepSize * triple.a();
    }

    /**
     * The root of beta C eta + 2 delta0 / (eta Theta), where Theta is the sum of the weights. It
     * bounds the weighted mean of E|grad f(x_t)| over t from 0 to T - 1, and so the least of them.
     */
    public double value() {
      double noise = constants.beta() * triple.c() * stepSize;
      return Math.sqrt(noise + 2 * constants.delta0() / (stepSize * weight(0, steps)));
    }

    /** The same triple's bound for another number of steps. */
    public Bound over(long other) {
      return new Bound(constants, triple, stepSize, other);
    }

    @Override
    public Guarantee after(long taken, double lowestObjective) {
      if (lowestObjective < constants.lowerBound() * (1 - 1e-12)) {
        return new None(
            "f fell to %s, below %s %s"
                .formatted(lowestObjective, Setting.LOWER_BOUND, constants.lowerBound()));
      }
      return taken == 0 ? new None("no step was taken") : over(taken);
    }
  }
}
