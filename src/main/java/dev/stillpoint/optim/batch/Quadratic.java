package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * A smooth objective under L2 to second order around a point, with a {@link Preconditioner} for its
 * Hessian. It tells, without a pass, where the optimum would be under other ridges.
 */
public final class Quadratic {
  /** Outer products that cost this much take a fraction of a second, so no row is left out. */
  private static final double CHEAP = 2e8;

  private final Problem problem;
  private final Anchor anchor;
  private final Preconditioner hessian;

  /**
   * An optimum.
   *
   * @param variances the diagonal of the inverse Hessian; 0 for a weight that a bound holds
   * @param fall of the objective from the point to there
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Optimum(double[] point, double[] variances, double fall) {}

  private Quadratic(Problem problem, Anchor anchor, Preconditioner hessian) {
    this.problem = problem;
    this.anchor = anchor;
    this.hessian = hessian;
  }

  /**
   * Two passes. The Hessian is a full matrix over at most so many of the most frequent features.
   */
  public static Inquiry<Quadratic> at(Problem problem, double[] x, int most, long key) {
    Passes passes = new Passes(problem);
    return Inquiry.both(
            passes.counts(),
            Anchor.at(passes, x, Smoothing.FIRST, AnchorPass.Detail.MOMENTS, false),
            (counts, anchor) -> {
              var builder = new PreconditionerBuilder(problem, counts, 0, 1);
              builder.rescale(anchor.pass());
              Preconditioner.State diagonal = builder.diagonal(anchor.pass(), List.of()).state();
              return passes
                  .grams(
                      BlockPlan.ofFrequent(new Costs(problem, 1), counts, most, CHEAP)
                          .sample(problem, diagonal, counts, x, Smoothing.FIRST.width(), key))
                  .map(
                      found ->
                          new Quadratic(problem, anchor, builder.withBlock(diagonal, found, 1)));
            })
        .then(rest -> rest);
  }

  /** The mean over the rows of the loss's second derivative. */
  public double curvature() {
    return Arrays.stream(anchor.pass().curvatureWeight()).sum();
  }

  /** With so much added to the ridge of each weight. */
  public Optimum under(IntToDoubleFunction added) {
    double[] x = anchor.point();
    Constraint.Limits limits = (Constraint.Limits) problem.constraint();
    Preconditioner stiffer =
        hessian.stiffened(
            j ->
                x[j] == limits.low(j) || x[j] == limits.high(j)
                    ? Double.POSITIVE_INFINITY
                    : added.applyAsDouble(j));
    double[] gradient = anchor.gradient().clone();
    for (int j = 0; j < problem.architecture().weights(); j++) {
      gradient[j] += added.applyAsDouble(j) * x[j];
    }
    double[] step = gradient.clone();
    stiffer.solve(step);
    return new Optimum(
        Vectors.plus(x, -1, step), stiffer.inverseDiagonal(), 0.5 * Vectors.dot(gradient, step));
  }
}
