package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Gram;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.CurvatureSample;
import dev.stillpoint.rounds.question.LeaveOneOut;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A smooth objective under L2 to second order around a point, with a {@link Preconditioner} for its
 * Hessian. It tells, without a pass, where the optimum would be under other ridges.
 */
public final class Quadratic {
  /** What a part of the Hessian may cost in outer products: a fraction of a second. */
  private static final double CHEAP = 2e8;

  /**
   * The whole may take some seconds. So no row is left out, and their order plays no part, unless
   * they are so many that the penalty hardly does.
   */
  private static final double DEAR = 4e9;

  private final Problem problem;
  private final Anchor anchor;
  private final Preconditioner hessian;
  private final CurvatureSample sample;

  /**
   * An optimum.
   *
   * @param variances the diagonal of the inverse Hessian; 0 for a weight that a bound holds
   * @param fall of the objective from the point to there
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Optimum(double[] point, double[] variances, double fall) {}

  private Quadratic(
      Problem problem, Anchor anchor, Preconditioner hessian, CurvatureSample sample) {
    this.sample = sample;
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
                      BlockPlan.ofFrequent(
                              new Costs(problem, 1),
                              counts,
                              most,
                              most >= counts.length ? DEAR : CHEAP)
                          .sample(problem, diagonal, counts, x, Smoothing.FIRST.width(), key))
                  .map(
                      found ->
                          new Quadratic(
                              problem,
                              anchor,
                              builder.withBlock(diagonal, found, 1),
                              found.sample()));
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
    Preconditioner stiffer = stiffened(added);
    double[] gradient = anchor.gradient().clone();
    for (int j = 0; j < problem.architecture().weights(); j++) {
      gradient[j] += added.applyAsDouble(j) * x[j];
    }
    double[] step = gradient.clone();
    stiffer.solve(step);
    return new Optimum(
        Vectors.plus(x, -1, step), stiffer.inverseDiagonal(), 0.5 * Vectors.dot(gradient, step));
  }

  /**
   * The mean loss of the observations, each under a fit without it; see {@link LeaveOneOut}. One
   * pass. The point must be the optimum, and the Hessian full.
   */
  public Inquiry<Double> leftOutLoss(double[] shares) {
    int k = problem.architecture().margins();
    int size = sample.features().length + 1;
    double[] inverses = new double[k * Gram.triangle(size)];
    Preconditioner free = stiffened(j -> 0);
    // The first solve makes the factors, which the others then share.
    invert(free, size - 1, inverses);
    IntStream.range(0, size - 1).parallel().forEach(i -> invert(free, i, inverses));
    return problem
        .data()
        .ask(new LeaveOneOut(sample, inverses, shares))
        .map(found -> anchor.pass().loss() + found.rise());
  }

  /**
   * Sets a row of each margin's triangle: that of a feature as the workers hold it or, last, of the
   * constant.
   */
  private void invert(Preconditioner free, int i, double[] inverses) {
    int k = problem.architecture().margins();
    int[] features = sample.features();
    Columns columns = problem.data().columns();
    double[] direction = new double[anchor.point().length];
    if (i < features.length) {
      Arrays.fill(direction, features[i] * k, (features[i] + 1) * k, columns.scale(features[i]));
    } else {
      for (int j = 0; j < i; j++) {
        Arrays.fill(
            direction,
            features[j] * k,
            (features[j] + 1) * k,
            columns.scale(features[j]) * sample.shift()[j]);
      }
      Arrays.fill(direction, problem.architecture().weights(), direction.length, 1);
    }
    double[] solved = direction.clone();
    free.solveByMargin(solved);
    for (int c = 0; c < k; c++) {
      int at = c * Gram.triangle(features.length + 1) + Gram.triangle(i);
      for (int j = 0; j < i; j++) {
        inverses[at + j] = columns.scale(features[j]) * solved[features[j] * k + c];
      }
      for (int j = c; j < solved.length; j += k) {
        inverses[at + i] += direction[j] * solved[j];
      }
    }
  }

  /** The Hessian with more on its diagonal, and without the weights that a bound holds. */
  private Preconditioner stiffened(IntToDoubleFunction added) {
    double[] x = anchor.point();
    Constraint.Limits limits = (Constraint.Limits) problem.constraint();
    return hessian.stiffened(
        j ->
            x[j] == limits.low(j) || x[j] == limits.high(j)
                ? Double.POSITIVE_INFINITY
                : added.applyAsDouble(j));
  }
}
