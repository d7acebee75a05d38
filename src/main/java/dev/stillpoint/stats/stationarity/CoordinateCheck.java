package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proof that a linear model is far from stationary, whatever the scale of its features: a Newton
 * step on one weight and the intercepts lowers f by a share that no run should leave.
 *
 * @param share of f
 */
public record CoordinateCheck(int feature, double share) {
  private static final double FAR = 0.01;

  /** A gain must also exceed this share of the first f, for problems whose f falls to 0. */
  private static final double OF_THE_START = 1e-3;

  /** The moments at x give the best coordinate, and a pass checks that the step lowers f. */
  public static Optional<CoordinateCheck> at(
      Problem problem, PointMoments moments, double firstObjective) {
    Architecture shape = problem.architecture();
    if (!shape.isLinear() || shape.features() == 0) {
      return Optional.empty();
    }
    double[] x = moments.point();
    AnchorPass.Answer pass = moments.sums();
    double objective = problem.objective(x, pass.exactLoss());
    double least = Math.max(FAR * objective, OF_THE_START * firstObjective);
    int k = shape.margins();
    double[] gradient = problem.gradient(x, pass.gradient());
    double[] means = new double[shape.weights()];
    double[] curvatures = new double[means.length];
    double[] target = x.clone();
    for (int j = 0; j < means.length; j++) {
      double scale = problem.data().columns().scale(j / k);
      means[j] = shape.intercept() ? scale * pass.first()[j] / pass.curvatureWeight()[j % k] : 0;
      double square = scale * scale * pass.second()[j];
      curvatures[j] =
          Math.max(
                  square - pass.curvatureWeight()[j % k] * means[j] * means[j],
                  1e-12 * square + Double.MIN_NORMAL)
              + problem.penalty().smoothness();
      gradient[j] -= shape.intercept() ? means[j] * gradient[means.length + j % k] : 0;
      target[j] -= gradient[j] / curvatures[j];
    }
    problem.prox().apply(target, 1, j -> curvatures[j]);
    IntToDoubleFunction gain = j -> 0.5 * curvatures[j] * Math.pow(target[j] - x[j], 2);
    int best =
        IntStream.range(0, means.length)
            .reduce((a, b) -> gain.applyAsDouble(b) > gain.applyAsDouble(a) ? b : a)
            .orElseThrow();
    double[] move = new double[x.length];
    move[best] = target[best] - x[best];
    double promised = gain.applyAsDouble(best);
    for (int c = 0; c < shape.tailSize(); c++) {
      double slope = gradient[means.length + c];
      move[means.length + c] =
          -slope / pass.curvatureWeight()[c] - (c == best % k ? means[best] * move[best] : 0);
      promised += 0.5 * slope * slope / pass.curvatureWeight()[c];
    }
    if (!(promised > least)) {
      return Optional.empty();
    }
    List<Inquiry<Double>> trials =
        Stream.of(1, 0.25, 0.02)
            .map(length -> problem.feasible(Vectors.plus(x, length.doubleValue(), move)))
            .map(point -> problem.pass(point).map(there -> problem.objective(point, there.loss())))
            .toList();
    double fall = objective - Collections.min(Inquiry.all(trials).run());
    return fall > least
        ? Optional.of(new CoordinateCheck(best / k, fall / objective))
        : Optional.empty();
  }
}
