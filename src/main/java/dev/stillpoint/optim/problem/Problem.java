package dev.stillpoint.optim.problem;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.HessianProduct;
import dev.stillpoint.rounds.question.Pass;
import org.jspecify.annotations.Nullable;

/** What to minimise: the mean loss of a model over the data, plus a penalty, within a set. */
public record Problem(
    Architecture architecture,
    Penalty penalty,
    Constraint constraint,
    Data data,
    @Nullable Data validation) {
  /**
   * The same model and rows under another penalty, for a solver that is to share this one's passes.
   */
  public Problem fork(Penalty other) {
    return new Problem(
        architecture,
        other,
        constraint,
        data.fork(),
        validation == null ? null : validation.fork());
  }

  /** The same under another penalty, for the solver that follows this one's. */
  public Problem under(Penalty other) {
    return new Problem(architecture, other, constraint, data, validation);
  }

  public DataStatistics statistics() {
    return new DataStatistics(data);
  }

  /** Whether f is known to be convex. */
  public boolean isConvex() {
    return architecture.isLinear() && penalty.isConvex() && architecture.loss().isConvex();
  }

  /** Whether the batch solver applies, and a gap can be proven. */
  public boolean isProvable() {
    return isConvex() && architecture.loss().isProvable();
  }

  /** Whether a step is followed by a projection or by L1's prox. */
  public boolean hasProx() {
    return !prox().isIdentity();
  }

  /** The mean loss and its gradient. */
  public Inquiry<Pass> pass(double[] x) {
    return data.ask(new Pass.At(x));
  }

  /** f at x, given the mean loss there. */
  public double objective(double[] x, double loss) {
    return loss + penalty.value(x, architecture.weights());
  }

  /** f with every parameter at zero, where no penalty applies; one pass. */
  public Inquiry<Double> objectiveAtZero() {
    return pass(new double[architecture.size()]).map(Pass::loss);
  }

  /** The gradient of f's smooth part at x, given that of the mean loss. */
  public double[] gradient(double[] x, double[] lossGradient) {
    double[] gradient = lossGradient.clone();
    penalty.addGradient(x, architecture.weights(), gradient);
    return gradient;
  }

  /** The product of the Hessian of f's smooth part at x with a direction; one pass. */
  public Inquiry<double[]> hessianProduct(double[] x, double[] direction) {
    return data.ask(new HessianProduct(x, direction))
        .map(
            answer -> {
              penalty.addHessianProduct(x, architecture.weights(), direction, answer.product());
              return answer.product();
            });
  }

  /** The nearest point to x within the constraint. */
  public double[] feasible(double[] x) {
    double[] nearest = x.clone();
    constraint.project(nearest, architecture.weights(), Constraint.EUCLIDEAN);
    return nearest;
  }

  public Prox prox() {
    return new Prox(penalty.l1(), constraint, architecture.weights());
  }

  /** The norm of the gradient mapping; NaN for the hinge, whose subgradient need not shrink. */
  public double stationarity(double[] x, double[] gradient, double stepSize) {
    return architecture.loss().isSmooth()
        ? Vectors.norm(prox().mapping(x, gradient, stepSize, Constraint.EUCLIDEAN))
        : Double.NaN;
  }

  public double weightNorm(double[] x) {
    return Math.sqrt(Vectors.dot(x, x, architecture.weights()));
  }

  /** The mean validation loss; NaN if there is no such data. */
  public Inquiry<Double> validationLoss(double[] x) {
    return validation == null
        ? Inquiry.of(Double.NaN)
        : validation.ask(new Pass.At(x)).map(Pass::loss);
  }

  /** The mean loss. It takes a pass, but a linear model without weights reads only the labels. */
  public double loss(double[] x) {
    return architecture.isLinear()
        ? data.ask(new AnchorPass(x, architecture.loss(), AnchorPass.Detail.SLOPES)).run().loss()
        : pass(x).run().loss();
  }
}
