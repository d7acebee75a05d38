package dev.stillpoint.stats.stationarity;

/**
 * Theorem 2's bound set equal to epsilon, and solved for the steps:
 *
 * <pre>
 * T(eta) = -ln(1 - u) / ln(1 + g),   g = beta eta^2 A,   u = g Theta,
 * Theta  = 2 delta0 / (eta (eps^2 - beta C eta))
 * </pre>
 *
 * <p>For A = 0 that is Theta itself. The numerator is a power series in eta without negative terms,
 * and ln ln(1 + g) is concave in ln eta. So ln T is convex in ln eta, and has one minimum.
 */
record PlanEquation(double beta, Triple triple, double delta0, double epsilon) {
  PlanEquation {
    epsilon = Math.min(epsilon, 1e150); // Its square must be finite.
  }

  /** T(eta), rounded up; infinite if the bound never falls to epsilon. */
  double steps(double eta) {
    double u = u(eta);
    if (!(room(eta) > 0 && u < 1)) {
      return Double.POSITIVE_INFINITY;
    }
    double weights = 2 * delta0 / eta / room(eta);
    return Math.max(1, Math.ceil(weights * logRatio(-u) / logRatio(growth(eta))));
  }

  /** The eta of at most 1 / (beta B) with the least T. */
  double bestStepSize() {
    if (isAtLimit()) {
      // A constant f allows any step, and this one is long enough for T = 1.
      return Double.isFinite(limit())
          ? limit()
          : 1 + Math.min(1e300, 4 * delta0 / epsilon / epsilon);
    }
    double low = 0;
    double high = epsilon * epsilon / (beta * (triple.c() + 2 * delta0 * triple.a()));
    high = Math.min(high, Math.min(limit(), 2 / Math.sqrt(beta * triple.a()))); // T rises at g = 4.
    for (double eta = high / 2; low < eta && eta < high; eta = (low + high) / 2) {
      if (falls(eta)) {
        low = eta;
      } else {
        high = eta;
      }
    }
    return low;
  }

  /** Whether a step size above the limit would shorten the plan. */
  boolean isAtLimit() {
    return beta * (triple.a() + triple.c()) == 0 || falls(limit());
  }

  private double limit() {
    return 1 / (beta * triple.b());
  }

  /** Whether d ln T / d ln eta is negative. */
  private boolean falls(double eta) {
    double u = u(eta);
    return room(eta) > 0
        && u < 1
        && elasticity(-u) * epsilon * epsilon / room(eta) < 2 * elasticity(growth(eta));
  }

  /** What the floor of the noise leaves of epsilon^2. */
  private double room(double eta) {
    return epsilon * epsilon - beta * triple.c() * eta;
  }

  private double u(double eta) {
    return 2 * delta0 * beta * triple.a() * eta / room(eta);
  }

  private double growth(double eta) {
    return beta * eta * eta * triple.a();
  }

  /** ln(1 + y) / y. */
  private static double logRatio(double y) {
    return y == 0 ? 1 : Math.log1p(y) / y;
  }

  /** d ln |ln(1 + y)| / d ln |y|. */
  private static double elasticity(double y) {
    return 1 / ((1 + y) * logRatio(y));
  }
}
