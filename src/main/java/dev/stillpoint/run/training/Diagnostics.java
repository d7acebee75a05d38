package dev.stillpoint.run.training;

import dev.stillpoint.Setting;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.FullStep;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.stats.stationarity.CoordinateCheck;
import dev.stillpoint.stats.stationarity.Curvature;
import dev.stillpoint.stats.stationarity.DeadUnits;
import dev.stillpoint.stats.stationarity.Heterogeneity;
import dev.stillpoint.stats.stationarity.Lanczos;
import dev.stillpoint.stats.stationarity.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the shape of f along a run and at its end. It changes nothing in the run, and remembers
 * nothing, so a checkpoint need not hold it.
 */
public final class Diagnostics {
  private final Problem problem;
  private final boolean withCurvature;
  private final boolean withDescent;
  private final boolean ofSgd;
  private final boolean withLocalSteps;

  /** The global smoothness constant, where the descent lemma has one. */
  private final double beta;

  /**
   * What was found at the returned point.
   *
   * @param point null unless the curvature was asked for
   * @param heterogeneity null without local steps
   * @param passes what finding it took
   */
  public record Findings(
      DeadUnits dead,
      Curvature curvature,
      @Nullable Point point,
      @Nullable CoordinateCheck coordinateCheck,
      @Nullable Heterogeneity heterogeneity,
      double passes) {

    /** What to do about a point that only looks like a success; else empty. */
    String advice() {
      if (dead.wholeLayer()) {
        return (dead.count() == 1 ? "The unit is dead" : "A whole layer of units is dead")
            + ": flat on every row, so no gradient passes through it, and a small gradient does not mean a good fit. Try the default start, a smaller %s or another %s."
                .formatted(Setting.STEP_SIZE, Setting.ACTIVATION);
      }
      return point == Point.SADDLE
          ? "The run ended at a saddle, not a minimum. Start at random: with a network's default start, %s normal:0.1 or another %s."
              .formatted(Setting.INIT, Setting.SEED)
          : "";
    }
  }

  Diagnostics(LoadedProblem loaded, @Nullable SgdSetup sgd) {
    problem = loaded.problem();
    withCurvature = loaded.options().solver().curvature();
    ofSgd = sgd != null;
    withLocalSteps = sgd != null && sgd.settings().localSteps() > 1;
    withDescent = sgd != null && sgd.settings().isGradientDescent();
    boolean smooth = problem.architecture().isLinear() && problem.architecture().loss().isSmooth();
    beta = withDescent && smooth ? loaded.smoothness().beta(problem) : Double.NaN;
  }

  List<String> columns() {
    List<String> columns = new ArrayList<>();
    if (withCurvature) {
      columns.addAll(List.of(Measurements.LAMBDA_MAX, Measurements.LAMBDA_MIN));
    }
    if (withDescent) {
      columns.addAll(List.of(Measurements.DECREASE, Measurements.PROMISED_DECREASE));
    }
    return columns;
  }

  /**
   * The values of {@link #columns}.
   *
   * @param arrival the step of gradient descent that led to x, if one did
   */
  double[] row(Measurement measurement, double[] x, @Nullable FullStep arrival) {
    DoubleStream.Builder row = DoubleStream.builder();
    Curvature curvature = Curvature.UNKNOWN;
    if (withCurvature) {
      curvature = Lanczos.curvature(problem, x, Curvature.PASSES_ON_THE_WAY);
      row.add(curvature.max()).add(curvature.min());
    }
    if (withDescent) {
      row.add(arrival == null ? Double.NaN : arrival.objective() - measurement.objective());
      row.add(arrival == null || problem.hasProx() ? Double.NaN : promise(arrival, curvature));
    }
    return row.build().toArray();
  }

  /** The descent lemma. A network has no beta, so the curvature here stands in for it. */
  private double promise(FullStep step, Curvature curvature) {
    double smoothness = problem.architecture().isLinear() ? beta : curvature.magnitude();
    return step.size() * (1 - step.size() * smoothness / 2) * step.squaredGradient();
  }

  /** See {@link Point#of} for the last two arguments. */
  Findings examine(Result result, PointMoments moments, boolean hasTarget, double firstObjective) {
    if (result.outcome() == Outcome.DIVERGED) {
      return new Findings(DeadUnits.NONE, Curvature.UNKNOWN, null, null, null, 0);
    }
    long before = problem.data().rowsRead();
    DeadUnits dead = DeadUnits.at(problem, result.parameters());
    Curvature curvature = Curvature.UNKNOWN;
    Point point = null;
    if (withCurvature) {
      curvature = Lanczos.curvature(problem, result.parameters(), Curvature.PASSES_AT_THE_END);
      // A warm start says nothing of the size of f.
      double scale = Math.max(firstObjective, problem.objectiveAtZero().run());
      point = Point.of(problem, result, curvature, hasTarget, scale);
      // The estimates cannot see past the corner at which a dead layer may sit.
      point = point == Point.MINIMUM && dead.wholeLayer() ? Point.DEGENERATE : point;
    }
    CoordinateCheck coordinateCheck =
        ofSgd && result.outcome() == Outcome.BUDGET_SPENT && result.measurement().step() > 0
            ? CoordinateCheck.at(problem, moments, firstObjective).orElse(null)
            : null;
    Heterogeneity heterogeneity =
        withLocalSteps ? Heterogeneity.at(problem.data(), result.parameters()) : null;
    double passes = (double) (problem.data().rowsRead() - before) / problem.data().rows();
    return new Findings(dead, curvature, point, coordinateCheck, heterogeneity, passes);
  }
}
