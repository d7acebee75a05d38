package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import java.util.Comparator;
import java.util.List;

/**
 * KR23's Corollary 1: steps T and a step size after which the least E|grad f(x_t)| is at most
 * epsilon.
 *
 * <pre>
 * T   = (12 delta0 beta / eps^2) max{B, 12 delta0 A / eps^2, 2 C / eps^2}
 * eta = min{1 / sqrt(beta A T), 1 / (beta B), eps^2 / (2 beta C)}
 * </pre>
 *
 * <p>The theorem bounds the squared norm, so the last term has eps^2, not the eps that is often
 * printed. With A = 0 the leading 12 is 4.
 */
public record Plan(Constants constants, Triple triple, double epsilon) {
  /** Passes within this factor differ only by the rounding of T and of the batch size. */
  private static final double ALIKE = 1.05;

  /** The terms of the maximum in T, by the constant that each holds. */
  public enum Term {
    A,
    B,
    C
  }

  /** A plan for each valid triple. */
  public static List<Plan> candidates(Constants constants, double epsilon) {
    return constants.triples().stream()
        .map(triple -> new Plan(constants, triple, epsilon))
        .toList();
  }

  /** The candidate with the fewest steps. */
  public static Plan best(Constants constants, double epsilon) {
    return candidates(constants, epsilon).stream()
        .min(Comparator.comparingDouble(Plan::steps))
        .orElseThrow();
  }

  /** T: a whole number, which may be beyond a long. */
  public double steps() {
    double leading = triple.a() == 0 ? 4 : 12;
    double factor = leading * constants.delta0() * constants.beta() / epsilon / epsilon;
    return Math.max(1, Math.ceil(factor * size(binding())));
  }

  public double stepSize() {
    double beta = constants.beta();
    double ofNoise =
        Math.max(Math.sqrt(beta * triple.a() * steps()), 2 * beta * triple.c() / epsilon / epsilon);
    double inverse = Math.max(beta * triple.b(), ofNoise);
    return inverse == 0 ? 1 : 1 / inverse; // A constant f allows any step.
  }

  /** The term that sets T. */
  public Term binding() {
    Term noise = size(Term.A) >= size(Term.C) ? Term.A : Term.C;
    return size(noise) >= size(Term.B) ? noise : Term.B;
  }

  private double size(Term term) {
    return switch (term) {
      case A -> 12 * constants.delta0() * triple.a() / epsilon / epsilon;
      case B -> triple.b();
      case C -> 2 * triple.c() / epsilon / epsilon;
    };
  }

  /** The rows that the batches read, over n. */
  public double passes() {
    return steps() * constants.sampler().batchSize() / constants.sampler().rows();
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
    Sampling scheme = own.takesEveryRow() ? Sampling.WITHOUT_REPLACEMENT : own.scheme();
    List<Plan> plans =
        List.of(
            this,
            with(scheme, largestNoisyBatch(scheme)),
            with(Sampling.WITHOUT_REPLACEMENT, own.rows()));
    double fewest = plans.stream().mapToDouble(Plan::passes).min().orElseThrow();
    return plans.stream()
        .filter(plan -> plan.passes() <= ALIKE * fewest)
        .min(Comparator.comparingDouble(Plan::steps))
        .orElseThrow();
  }

  /**
   * The largest batch, of at most n rows, at which noise still sets T. Up to it a larger batch cuts
   * the steps and costs no more passes; beyond it the passes grow, until all rows take the noise
   * away.
   */
  public long largestNoisyBatch(Sampling scheme) {

    Triple.Source source = with(scheme, 1).triple.source();
    long low = 1;
    long high = constants.sampler().rows();
    while (low < high) {
      long middle = (low + high + 1) >>> 1;
      boolean noisy =
          candidates(constants.with(scheme, middle), epsilon).stream()
              .anyMatch(plan -> plan.triple.source() == source && plan.binding() != Term.B);
      low = noisy ? middle : low;
      high = noisy ? high : middle - 1;
    }
    return low;
  }

  /** Theorem 2 for this plan's own run. */
  public Guarantee.Bound guarantee() {
    return new Guarantee.Bound(constants, triple, stepSize(), (long) steps());
  }
}
