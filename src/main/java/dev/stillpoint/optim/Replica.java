package dev.stillpoint.optim;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.sampling.Sampler;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One independent run within an {@link Sgd}: its steps, its measurements and its end. */
final class Replica {
  /** A constant step that has raised f this many times over will not bring it back. */
  private static final double RUNAWAY = 1e6;

  /** A model this many times worse than both the start and zero is not returned. */
  private static final double EXPLODED = 10;

  private static final double LARGEST_GROWTH = 1e12;

  final int number;
  final Position position;

  /** A second, independent batch at the same point, where one batch cannot tell its variance. */
  final @Nullable Lane probe;

  final BatchEstimates estimates;

  /** The pass at the present point, if there was one: gradient descent steps along it. */
  @Nullable Pass here;

  @Nullable Result result;

  /** Read only while the step after it is measured, so it is no part of the saved state. */
  Sgd.@Nullable FullStep lastFullStep;

  private final Problem problem;
  private final SgdSettings settings;
  private final boolean estimating;
  private final BestPoint lowest = new BestPoint(Measurement::objective);
  private final BestPoint validated = new BestPoint(Measurement::validationLoss);
  private double stepSize;
  private double startObjective = Double.NaN;

  Replica(Problem problem, SgdSettings settings, int number, double[] start, boolean estimate) {
    this.problem = problem;
    this.settings = settings;
    this.number = number;
    position = Position.of(problem, number, problem.feasible(start));
    estimating = estimate && problem.architecture().loss().isSmooth() && !problem.hasProx();
    boolean probing = estimating && !settings.sampler().estimatesVariance();
    probe = probing ? new Lane(-1 - number, position.lane.point) : null;
    estimates = new BatchEstimates(settings.kappa());
    stepSize = settings.stepSizes().at(0, settings.steps());
  }

  /** Puts the full gradient into the lane, and searches for the step size if that is the rule. */
  void takeFullGradient() {
    double[] x = position.point();
    Pass pass = here == null ? problem.data().pass(x) : here;
    position.lane.begin(true);
    System.arraycopy(pass.gradient(), 0, position.lane.gradient, 0, x.length);
    if (settings.stepSizes().schedule() == Schedule.BACKTRACKING) {
      stepSize = Backtracking.search(problem, x, pass, stepSize);
    }
    double[] gradient = problem.gradient(x, pass.gradient());
    lastFullStep =
        new Sgd.FullStep(
            problem.objective(x, pass.loss()), Vectors.dot(gradient, gradient), stepSize);
  }

  /** Takes step t along the gradient in the lane. Returns whether all is still finite. */
  boolean step(long t) {
    double weight = settings.iterate().weight(t, settings.steps());
    if (weight > 0) {
      position.average(weight);
    }
    double probed = probe == null ? 0 : position.productWith(probe);
    position.step(stepSize);
    if (probe != null) {
      probe.scale = position.lane.scale;
      estimates.add(probed + position.crossProduct + position.penaltySquared);
    } else if (estimating) {
      double squared = position.lossSquared + 2 * position.crossProduct + position.penaltySquared;
      Sampler sampler = settings.sampler();
      estimates.add(
          squared - sampler.varianceEstimate(position.lane.drawSquares, position.lossSquared));
    }
    here = null;
    StepSizes sizes = settings.stepSizes();
    stepSize =
        sizes.schedule() == Schedule.BACKTRACKING
            ? Math.min(2 * stepSize, LARGEST_GROWTH * sizes.size())
            : sizes.at(t + 1, settings.steps());
    return Double.isFinite(position.lossSquared + position.penaltySquared);
  }

  /** Whether a measurement at step t must also cover the average, as the point to be returned. */
  boolean needsMeanMeasured(long t) {
    return position.averagedWeight > 0
        && (t == settings.steps() || !settings.stopping().equals(Stopping.NEVER));
  }

  /** The measurement of a point, as the result it would be if the budget ended there. */
  Result measure(
      long t, double passes, double[] x, Pass pass, double validationLoss, double recent) {
    double objective = problem.objective(x, pass.loss());
    double[] gradient = problem.gradient(x, pass.gradient());
    double lossSquared = Vectors.dot(pass.gradient(), pass.gradient());
    double variance = settings.sampler().variance(pass.secondMoment(), lossSquared);
    SgdGap gap = SgdGap.at(problem, x, pass, objective, settings.stopping().gap());
    Measurement measurement =
        new Measurement(
            t,
            passes,
            objective,
            problem.stationarity(
                x, gradient, Math.min(stepSize, settings.stepSizes().mappingCeiling())),
            gap.relative(),
            pass.loss(),
            validationLoss,
            stepSize,
            recent,
            Vectors.dot(gradient, gradient) + variance,
            problem.weightNorm(x));
    return new Result(Outcome.BUDGET_SPENT, x, measurement, gap.proven());
  }

  /** Ends the run if the measured iterate, or the measured average if there is one, says so. */
  void judge(Result iterate, @Nullable Result mean) {
    Measurement now = iterate.measurement();
    if (now.step() == 0) {
      startObjective = now.objective();
    }
    boolean constant = settings.stepSizes().schedule() == Schedule.CONSTANT;
    if (!Double.isFinite(now.objective() + now.weightNorm())
        || (constant && exceeds(now, RUNAWAY))) {
      result = iterate.ending(Outcome.DIVERGED, now);
      return;
    }
    Result candidate = candidate(iterate, mean);
    Measurement found = candidate.measurement();
    Stopping stopping = settings.stopping();
    if (stopping.isMet(found.gradientNorm(), found.gap())) {
      result = candidate.ending(Outcome.CONVERGED, now);
    } else if (validated.hasExhausted(stopping.patience())) {
      result = candidate.ending(Outcome.STOPPED_EARLY, now);
    } else if (now.step() == settings.steps()) {
      result = candidate.ending(Outcome.BUDGET_SPENT, now);
    }
    if (result != null && exceeds(found, EXPLODED)) {
      result = candidate.ending(Outcome.DIVERGED, now);
    }
  }

  private Result candidate(Result iterate, @Nullable Result mean) {
    Result candidate = mean == null ? iterate : mean;
    if (settings.iterate() == Iterate.BEST_VALIDATION || settings.stopping().patience() > 0) {
      validated.offer(candidate);
    }
    if (settings.iterate() == Iterate.BEST) {
      lowest.offer(iterate);
      return lowest.best();
    }
    return settings.iterate() == Iterate.BEST_VALIDATION ? validated.best() : candidate;
  }

  /** A start near the optimum is no fair yardstick, so zero is measured too before giving up. */
  private boolean exceeds(Measurement measurement, double factor) {
    return !(measurement.objective() <= factor * startObjective)
        && !(measurement.objective() <= factor * problem.objectiveAtZero());
  }

  void save(DataOutput out) throws IOException {
    position.save(out);
    estimates.save(out);
    lowest.save(out);
    validated.save(out);
    State.write(out, result);
    State.write(out, stepSize, startObjective, here == null ? -1 : here.loss());
    State.write(out, here == null ? new double[0] : here.gradient());
  }

  void restore(DataInput in) throws IOException {
    position.restore(in);
    estimates.restore(in);
    lowest.restore(in);
    validated.restore(in);
    result = State.readResult(in);
    double[] scalars = State.read(in);
    stepSize = scalars[0];
    startObjective = scalars[1];
    double[] gradient = State.read(in);
    here = scalars[2] < 0 ? null : new Pass(scalars[2], gradient, Double.NaN);
    if (probe != null) {
      probe.scale = position.lane.scale;
    }
  }
}
