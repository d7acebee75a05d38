package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Penalty;
import org.jspecify.annotations.Nullable;

/** What to minimise: the mean loss of a model over the data, plus a penalty, within a set. */
public record Problem(
    Architecture architecture,
    Penalty penalty,
    Constraint constraint,
    Data data,
    @Nullable Data validation) {

  public boolean isConvex() {
    return architecture.isLinear() && penalty.isConvex();
  }

  /** Whether a step is followed by a projection or by L1's prox. */
  public boolean hasProx() {
    return !prox().isIdentity();
  }

  /** f at x, given the mean loss there. */
  public double objective(double[] x, double loss) {
    return loss + penalty.value(x, architecture.weights());
  }

  /** f with every parameter at zero, where no penalty applies; one pass. */
  public double objectiveAtZero() {
    return data.pass(new double[architecture.size()]).loss();
  }

  /** The gradient of f's smooth part at x, given that of the mean loss. */
  public double[] gradient(double[] x, double[] lossGradient) {
    double[] gradient = lossGradient.clone();
    penalty.addGradient(x, architecture.weights(), gradient);
    return gradient;
  }

  /** The product of the Hessian of f's smooth part at x with a direction; one pass. */
  public double[] hessianProduct(double[] x, double[] direction) {
    double[] product = data.hessianProduct(x, direction);
    penalty.addHessianProduct(x, architecture.weights(), direction, product);
    return product;
  }

  /** The nearest point to x within the constraint. */
  public double[] feasible(double[] x) {
    double[] nearest = x.clone();
    constraint.project(nearest, architecture.weights(), Constraint.EUCLIDEAN);
    return nearest;
  }

  Prox prox() {
    return new Prox(penalty.l1(), constraint, architecture.weights());
  }

  /** The norm of the gradient mapping; NaN for the hinge, whose subgradient need not shrink. */
  double stationarity(double[] x, double[] gradient, double stepSize) {
    return architecture.loss().isSmooth()
        ? Vectors.norm(prox().mapping(x, gradient, stepSize, Constraint.EUCLIDEAN))
        : Double.NaN;
  }

  double weightNorm(double[] x) {
    return Math.sqrt(Vectors.dot(x, x, architecture.weights()));
  }

  /** The mean validation loss at each point; NaN if there is no such data. */
  double[] validationLosses(double[]... points) {
    double[] losses = new double[points.length];
    Pass[] passes = validation == null ? null : validation.passes(points);
    for (int p = 0; p < points.length; p++) {
      losses[p] = passes == null ? Double.NaN : passes[p].loss();
    }
    return losses;
  }
}
