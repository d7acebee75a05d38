package dev.stillpoint.optim.batch;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.BestPoint;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Observer;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.driver.Inquiry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures a run's anchors, and decides where it ends. */
public final class Convergence {
  /** So many times a run may go on from a lower point that a {@link GapAudit} has found. */
  private static final int MOST_RESTARTS = 12;

  /** The weights of a model with at most so many features are read, and compared digit by digit. */
  private static final int READABLE = 100;

  /**
   * Their error goes with the root of the gap, so such a run goes on to this share of a tight gap.
   * Its steps are nearly Newton's, and two or three do that.
   */
  private static final double POLISHED = 1e-5;

  private static final double TIGHT = 1e-6;

  private final Problem problem;
  private final boolean polishes;
  private final BatchSettings settings;
  private final Observer observer;
  private final EpochMonitor monitor;
  private final Certificate certificate;
  private BestPoint validated = BestPoint.NONE;
  private int restarts;

  /** From 0 to 1. */
  double progress;

  /** How the run has ended, or where it is to go on instead; both are null until then. */
  @Nullable Result result;

  double @Nullable [] restart;

  /** The fields of the same names. */
  public record State(Certificate.State certificate, BestPoint validated, int restarts) {}

  /**
   * Where a run stands.
   *
   * @param key for a sample of rows
   */
  record Standing(
      Anchor anchor,
      Residual residual,
      Preconditioning curvature,
      Smoothing smoothing,
      long steps,
      long stepsLeft,
      double stepSize,
      long key) {}

  /** For a run whose steps are, or are not, exact and its own. */
  Convergence(
      Problem problem,
      BatchSettings settings,
      Observer observer,
      EpochMonitor monitor,
      boolean exact) {
    Architecture shape = problem.architecture();
    polishes =
        exact
            && shape.features() <= READABLE
            && shape.loss().isSmooth()
            && settings.stopping().gap() <= TIGHT;
    this.problem = problem;
    this.settings = settings;
    this.observer = observer;
    this.monitor = monitor;
    certificate = new Certificate(problem);
  }

  /** Ends the run if its start is beyond a double. */
  boolean overflows(Anchor start) {
    Result end = GapAudit.overflow(problem, start);
    if (end != null) {
      observer.measured(0, end.measurement(), start.point());
    }
    result = end;
    return end != null;
  }

  /** After an epoch: whether there is another. */
  Inquiry<Boolean> goesOn() {
    return result == null || settings.hasBudget()
        ? Inquiry.of(result == null)
        : GapAudit.explained(problem, result)
            .map(
                end -> {
                  result = end;
                  return false;
                });
  }

  /** Reports an anchor, and gives whether the run goes on from it. */
  Inquiry<Boolean> measure(Standing at) {
    Anchor anchor = at.anchor;

    double norm =
        problem.stationarity(
            anchor.point(), anchor.gradient(), problem.hasProx() ? mappingStep(at) : 0);
    double allowed = allowed(at, norm);
    Certificate.Gap estimate =
        new Certificate.Gap(monitor.estimate(anchor, at.residual.decrement()), false);
    boolean provable = DualityGap.exists(problem);
    boolean unchecked = settings.check() == BatchSettings.Check.NONE;
    Inquiry<Certificate.Gap> gap = Inquiry.of(estimate);
    if (provable && unchecked) {
      double expected = at.residual.expected(problem, anchor, anchor.pass().exactLoss());
      gap = Inquiry.of(new Certificate.Gap(expected, false));
    } else if (provable) {
      gap = certificate.gap(anchor, at.residual, at.curvature, at.smoothing, allowed);
    }
    return gap.then(
        found ->
            problem
                .validationLoss(anchor.point())
                .then(
                    held -> {
                      Measurement now = report(at, norm, found, held);
                      Result here = Result.at(anchor.point(), now, found.proven());
                      if (found.size() <= allowed
                          && (found.proven()
                              || unchecked
                              || (settings.check() == BatchSettings.Check.PROOF && !provable))) {
                        result = here.ending(Outcome.CONVERGED, now);
                        return Inquiry.of(false);
                      } else if (estimate.size() <= allowed
                          && (!provable || monitor.hasStalled())) {
                        // There is no proof, or it needs more digits than a double has.
                        Measurement guessed = now.withGap(relative(anchor, estimate));
                        return audit(
                            at,
                            Result.at(anchor.point(), guessed, false)
                                .ending(Outcome.CONVERGED, now));
                      }
                      return fallShort(at, here);
                    }));
  }

  /** The gap that would end the run; negative if none would. */
  private double allowed(Standing at, double gradientNorm) {
    Stopping stopping = settings.stopping();
    double gap =
        stopping.gap() > 0 ? stopping.gap() * monitor.scale(at.anchor) : Double.POSITIVE_INFINITY;
    boolean goesOn =
        at.stepsLeft > 0
            && !monitor.hasVanished()
            && monitor.state().idle() == 0
            && monitor.state().epoch() < settings.mostEpochs();
    boolean rough =
        at.residual.decrement()
            > Math.max(POLISHED * gap, Anchor.ROUNDING * at.anchor.exactObjective());
    return !stopping.isMet(gradientNorm, 0) || (polishes && goesOn && rough) ? -1 : gap;
  }

  private Measurement report(Standing at, double norm, Certificate.Gap gap, double validationLoss) {
    Anchor anchor = at.anchor;
    Measurement now =
        new Measurement(
            at.steps,
            problem.data().passes(),
            anchor.exactObjective(),
            norm,
            relative(anchor, gap),
            anchor.pass().exactLoss(),
            validationLoss,
            at.stepSize,
            Double.NaN,
            Double.NaN,
            problem.weightNorm(anchor.point()));
    observer.measured(0, now, anchor.point());
    progress = Math.max(progress, settings.progress(now, at.stepsLeft));
    return now;
  }

  private double relative(Anchor anchor, Certificate.Gap gap) {
    return gap.size() == 0 ? 0 : Math.min(1, gap.size() / monitor.scale(anchor));
  }

  /** The gradient mapping is taken at a plain step that is safe for the steepest weight. */
  private double mappingStep(Standing at) {
    Preconditioner preconditioner = at.curvature.preconditioner();
    double steepest = problem.architecture().weights() == 0 ? 1 : 0;
    for (int j = 0; j < problem.architecture().weights(); j++) {
      steepest = Math.max(steepest, preconditioner.diagonal(j));
    }
    return 1 / steepest;
  }

  /** The ways to end without having met the target. */
  private Inquiry<Boolean> fallShort(Standing at, Result here) {
    if (!settings.hasBudget() && GapAudit.separatesAll(problem, at.anchor)) {
      return audit(at, here.blaming(Outcome.NO_OPTIMUM, List.of()));
    }
    int patience = settings.stopping().patience();
    validated = patience > 0 ? validated.offer(here, Measurement::validationLoss) : validated;
    Result returned = patience > 0 ? validated.best() : here;
    if (validated.hasExhausted(patience)) {
      result = returned.ending(Outcome.STOPPED_EARLY, here.measurement());
    } else if (monitor.hasVanished()
        || (settings.hasBudget()
            ? at.stepsLeft <= 0
            : monitor.state().epoch() >= settings.mostEpochs())) {
      result = returned.ending(Outcome.BUDGET_SPENT, here.measurement());
    } else if (!settings.hasBudget() && monitor.hasStalled()) {
      return audit(at, returned.ending(Outcome.BUDGET_SPENT, here.measurement()));
    }
    return Inquiry.of(result == null);
  }

  /** Ends with a result that rests on no proof, unless the rows contradict it. */
  private Inquiry<Boolean> audit(Standing at, Result end) {
    double gap = settings.stopping().gap();
    double allowed =
        gap == 0
            ? Double.POSITIVE_INFINITY
            : Math.max(gap, 10 * Anchor.ROUNDING) * monitor.scale(at.anchor);
    return new GapAudit(problem, at.anchor, at.curvature.preconditioner())
        .run(allowed, () -> at.curvature.largest(at.anchor.point(), at.smoothing, at.key))
        .map(found -> conclude(at, end, found));
  }

  private boolean conclude(Standing at, Result end, GapAudit.Finding found) {
    if (!found.runaway().isEmpty() || end.outcome() == Outcome.NO_OPTIMUM) {
      result = end.blaming(Outcome.NO_OPTIMUM, found.runaway());
    } else if (found.unsettled().isEmpty()) {
      result = end;
    } else if (found.lower() != null && restarts++ < MOST_RESTARTS && at.stepsLeft > 0) {
      restart = found.lower();
    } else {
      result = end.blaming(Outcome.BUDGET_SPENT, found.unsettled());
    }
    return false;
  }

  State state() {
    return new State(certificate.state(), validated, restarts);
  }

  void restore(State state) {
    certificate.restore(state.certificate);
    validated = state.validated;
    restarts = state.restarts;
  }
}
