package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Steps T and a step size eta at which KR23's Theorem 2 bounds the least E|grad f(x_t)| by epsilon.
 *
 * @param steps a whole number, which may be beyond a long
 */
public record Plan(
    Constants constants, Triple triple, double epsilon, double steps, double stepSize) {
  /** Passes within this factor count as equal. */
  private static final double ALIKE = 1.05;

  /** What keeps the step size down: the noise in A or C, or the limit 1 / (beta B). */
  public enum Term {
    A,
    B,
    C
  }

  /** The shortest plan of each valid triple. */
  public static List<Plan> candidates(Constants constants, double epsilon) {
    return constants.triples().stream()
        .map(triple -> shortest(constants, triple, epsilon))
        .toList();
  }

  /** The candidate with the fewest steps. */
  public static Plan best(Constants constants, double epsilon) {
    return fewestSteps(candidates(constants, epsilon).stream());
  }

  /** The fewest steps that any step size allows. Few digits of that size are kept, to be typed. */
  static Plan shortest(Constants constants, Triple triple, double epsilon) {
    var equation = new PlanEquation(constants.beta(), triple, constants.delta0(), epsilon);
    double exact = equation.bestStepSize();
    double steps = equation.steps(exact);
    var most = new BigDecimal(exact * (1 + 0.75 * Guarantee.ROUNDING));
    double size =
        IntStream.rangeClosed(4, 15)
            .mapToDouble(n -> most.round(new MathContext(n, RoundingMode.DOWN)).doubleValue())
            .filter(rounded -> equation.steps(rounded) <= steps)
            .findFirst()
            .orElse(exact);
    return new Plan(constants, triple, epsilon, steps, size);
  }

  /**
   * KR23's Corollary 1, for the triple that it suits best. With A = 0 the leading 12 is 4.
   *
   * <pre>
   * T   = (12 delta0 beta / eps^2) max{B, 12 delta0 A / eps^2, 2 C / eps^2}
   * eta = min{1 / sqrt(beta A T), 1 / (beta B), eps^2 / (2 beta C)}
   * </pre>
   *
   * <p>The theorem bounds the squared norm, so the last term has eps^2, not the eps that is often
   * printed.
   */
  public static Plan byCorollary(Constants constants, double epsilon) {
    return fewestSteps(
        constants.triples().stream().map(triple -> byCorollary(constants, triple, epsilon)));
  }

  static Plan byCorollary(Constants constants, Triple triple, double epsilon) {
    double beta = constants.beta();
    double delta0 = constants.delta0();
    double noise = Math.max(12 * delta0 * triple.a(), 2 * triple.c()) / epsilon / epsilon;
    double factor = (triple.a() == 0 ? 4 : 12) * delta0 * beta / epsilon / epsilon;
    double steps = Math.max(1, Math.ceil(factor * Math.max(triple.b(), noise)));
    double ofNoise =
        Math.max(Math.sqrt(beta * triple.a() * steps), 2 * beta * triple.c() / epsilon / epsilon);
    double inverse = Math.max(beta * triple.b(), ofNoise);
    return new Plan(constants, triple, epsilon, steps, inverse == 0 ? 1 : 1 / inverse);
  }

  private static Plan fewestSteps(Stream<Plan> plans) {
    return plans.min(Comparator.comparingDouble(Plan::steps)).orElseThrow();
  }

  public Term binding() {
    if (new PlanEquation(constants.beta(), triple, constants.delta0(), epsilon).isAtLimit()) {
      return Term.B;
    }
    return 2 * constants.delta0() * triple.a() >= triple.c() ? Term.A : Term.C;
  }

  /** The rows that the batches read, over n. */
  public double passes() {
    return steps * constants.sampler().batchSize() / constants.sampler().rows();
  }

  /** The best plan for another sampler. */
  public Plan with(Sampling scheme, long batchSize) {
    return best(constants.with(scheme, batchSize), epsilon);
  }

  /**
   * Of all batch sizes, about the fewest passes, and at those the fewest steps. It is never worse
   * than this plan in both.
   */
  public Plan withBestBatch() {
    Sampler own = constants.sampler();
    Sampling scheme = own.takesEveryRow() ? Sampling.WITH_REPLACEMENT : own.scheme();
    List<Plan> plans =
        new ArrayList<>(List.of(this, with(Sampling.WITHOUT_REPLACEMENT, own.rows())));
    for (long size = 1; size < own.rows(); size = (long) Math.ceil(ALIKE * size)) {
      plans.add(with(scheme, size));
    }
    double fewest = plans.stream().mapToDouble(Plan::passes).min().orElseThrow();
    return fewestSteps(plans.stream().filter(plan -> plan.passes() <= ALIKE * fewest));
  }

  /** Theorem 2 for this plan's own run. */
  public Guarantee.Bound guarantee() {
    return new Guarantee.Bound(constants, triple, stepSize, (long) steps);
  }
}
