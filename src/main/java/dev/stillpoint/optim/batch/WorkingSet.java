package dev.stillpoint.optim.batch;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.InterceptPrior;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.SelectedPass;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An epoch of steps that are not measured, over the features that can matter: those with a weight,
 * and those that the anchor's gradient would, or nearly would, give one. Passes, messages and the
 * driver's vectors hold only those. The next anchor's pass checks all the others.
 */
final class WorkingSet {
  /** A weight at 0 is included once its gradient is this share of what would move it. */
  private static final double NEARLY = 0.8;

  /** The epoch ends once the decrement has fallen to this share. */
  private static final double ENOUGH = 1e-3;

  /** The same for the hinge, whose multipliers will soon change the objective. */
  private static final double ENOUGH_FOR_MULTIPLIERS = 1e-2;

  private final Passes passes;
  private final Problem whole;
  private final int k;

  /** Null for all. */
  private final @Nullable Selection selection;

  /** Over those features; its data must not be asked. */
  private final Problem problem;

  private final Smoothing smoothing;
  private int taken;

  /** Over some ascending features, or all if null. */
  WorkingSet(Passes passes, int @Nullable [] features, Smoothing smoothing) {
    this.passes = passes;
    whole = passes.problem;
    Architecture shape = whole.architecture();
    k = shape.margins();
    selection = features == null ? null : new Selection(shape, features);
    this.smoothing =
        smoothing.share() == 1
            ? smoothing
            : new Smoothing(smoothing.width(), smoothing.share(), select(smoothing.centre()));
    Penalty.Prior prior = whole.penalty().prior();
    problem =
        selection == null
            ? whole
            : new Problem(
                selection.shape(),
                whole.penalty().with(prior == null ? null : select(prior)),
                selection.of(whole.constraint()),
                whole.data(),
                null);
  }

  /** The features that can matter at an anchor; null for all. */
  static int @Nullable [] movable(Problem problem, Anchor anchor, Smoothing smoothing) {
    if (!(problem.constraint() instanceof Constraint.Limits limits)) {
      return null;
    }
    int[] features = new int[problem.architecture().features()];
    int k = problem.architecture().margins();
    double pull = NEARLY * problem.penalty().l1();
    double[] x = anchor.point();
    double[] gradient = anchor.gradient();
    int count = 0;
    for (int feature = 0; feature < features.length; feature++) {
      for (int j = feature * k; j < (feature + 1) * k; j++) {
        if (x[j] != 0
            || (gradient[j] > pull && limits.low(j) < 0)
            || (gradient[j] < -pull && limits.high(j) > 0)
            || (smoothing.share() < 1 && smoothing.centre()[j] != 0)) {
          features[count++] = feature;
          break;
        }
      }
    }
    return count == features.length && !problem.hasProx() ? null : Arrays.copyOf(features, count);
  }

  /**
   * Whether a step over these features alone takes less than half as long, which pays for their
   * copy and the check.
   */
  static boolean pays(Costs costs, int[] features, double[] counts) {
    return features.length > 0
        && costs.halves(features.length, Arrays.stream(features).mapToDouble(j -> counts[j]).sum());
  }

  /** The passes of {@link #minimise}. */
  int taken() {
    return taken;
  }

  /**
   * Gives the next anchor's point.
   *
   * @param current whether the anchor's pass was under the smoothing that is now in force
   * @param allowed an expected gap at which to end sooner
   */
  Inquiry<double[]> minimise(
      Anchor anchor, boolean current, Preconditioner ofAll, long steps, double allowed) {
    Preconditioner preconditioner = select(ofAll);
    double[] x = select(anchor.point());
    Inquiry<Anchor> start =
        current
            ? Inquiry.of(anchor(x, anchor.pass().loss(), select(anchor.pass().gradient())))
            : visit(x);
    return start.then(first -> descend(first, preconditioner, steps, allowed));
  }

  private Inquiry<double[]> descend(
      Anchor start, Preconditioner metric, long steps, double allowed) {
    SecantPairs secants = new SecantPairs(problem);
    Anchor[] here = {start};
    Residual[] left = {Residual.at(problem, start, metric)};
    double enough =
        left[0].decrement()
            * (whole.architecture().loss().isSmooth() ? ENOUGH : ENOUGH_FOR_MULTIPLIERS);
    Supplier<QuasiNewton> stepper =
        () ->
            new QuasiNewton(problem, secants, metric, here[0], left[0], this::visit, steps - taken);
    Function<Anchor, Boolean> goesOn =
        next -> {
          boolean moved = !next.equals(here[0]);
          here[0] = next;
          left[0] = Residual.at(problem, next, metric);
          return moved && taken < steps && !isDone(next, left[0], enough, allowed);
        };
    return Inquiry.repeat(() -> stepper.get().step().map(goesOn))
        .map(ended -> selection == null ? here[0].point() : selection.expand(here[0].point()));
  }

  private boolean isDone(Anchor at, Residual residual, double enough, double allowed) {
    return !(residual.decrement() > enough)
        || (residual.decrement() < allowed
            && DualityGap.exists(problem)
            && residual.expected(problem, at, at.pass().loss()) <= allowed);
  }

  private Inquiry<Anchor> visit(double[] x) {
    taken++;
    double[] v = smoothing.mix(x);
    Loss loss = smoothing.loss(whole);
    int[] features = selection == null ? null : selection.features();
    return features == null
        ? passes
            .ask(new AnchorPass(v, loss, AnchorPass.Detail.GRADIENT))
            .map(pass -> anchor(x, pass.loss() / smoothing.share(), pass.gradient()))
        : passes
            .ask(new SelectedPass(features, scaled(v, features), loss))
            .map(
                pass ->
                    anchor(x, pass.loss() / smoothing.share(), scaled(pass.gradient(), features)));
  }

  private Anchor anchor(double[] x, double loss, double[] gradient) {

    return Anchor.of(
        problem, x, smoothing.loss(whole), AnchorPass.Answer.of(loss, loss, loss, gradient));
  }

  /** Turns weights into those of the features as the workers hold them, and derivatives back. */
  private double[] scaled(double[] values, int[] selected) {
    double[] scaled = values.clone();
    for (int j = 0; whole.data().scaling().factors() != null && j < selected.length * k; j++) {
      scaled[j] *= whole.data().columns().scale(selected[j / k]);
    }
    return scaled;
  }

  /** The included part of the parameters, or of the weights alone. */
  private double[] select(double[] values) {
    return selection == null ? values : selection.of(values);
  }

  private Penalty.Prior select(Penalty.Prior prior) {
    InterceptPrior held = prior.intercepts();
    return new Penalty.Prior(
        select(prior.centres()),
        select(prior.strengths()),
        held == null
            ? null
            : new InterceptPrior(select(held.means()), held.margins(), held.strengths()));
  }

  private Preconditioner select(Preconditioner preconditioner) {
    if (selection == null) {
      return preconditioner;
    }
    int[] selected = selection.features();
    Preconditioner.State state = preconditioner.state();
    int[] block =
        Arrays.stream(state.block())
            .map(j -> Math.max(-1, Arrays.binarySearch(selected, j)))
            .toArray();
    return new Preconditioner(
        problem,
        new Preconditioner.State(
            state.curvatureWeight(),
            select(state.mean()),
            select(state.diagonal()),
            block,
            state.grams(),
            state.heavy()));
  }
}
