package dev.stillpoint.optim.sgd;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.Scaling;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * All that fixes the course of an {@link Sgd} run; see {@link SgdDefaults}.
 *
 * @param steps the budget, T
 * @param measured whether a step between 0 and T, which always are, is measured exactly
 * @param kappa the mean of the batch estimates weights step t by kappa^-t; 1 weights all alike
 * @param rescaling the coordinates in which the rule steps, if not the problem's own
 * @param clip the greatest length of a batch's gradient; infinite for none
 */
public record SgdSettings(
    Sampler sampler,
    StepSizes stepSizes,
    long steps,
    Averaging iterate,
    Stopping stopping,
    LongPredicate measured,
    double kappa,
    StepRule rule,
    @Nullable Scaling rescaling,
    double clip) {
  public SgdSettings measuring(LongPredicate other) {
    return new SgdSettings(
        sampler, stepSizes, steps, iterate, stopping, other, kappa, rule, rescaling, clip);
  }

  /** H; 1 if the partitions take no steps of their own. */
  public int localSteps() {
    return sampler.localSteps();
  }

  /** Whether a step follows its batch's gradient as it is. */
  boolean keepsGradient() {
    return Double.isInfinite(clip) && localSteps() == 1;
  }

  /** Whether each step is x - eta grad f(x), with no noise, memory or rescaling. */
  public boolean isGradientDescent() {
    return sampler.isExact() && rule instanceof PlainStep && rescaling == null && keepsGradient();
  }

  /** Throws an {@link InputException} if these do not suit the problem. */
  public void check(Problem problem) {
    if ((sampler.takesEveryRow() || sampler.scheme() == Sampling.RESHUFFLE)
        && sampler.batchSize() > sampler.rows()) {
      throw new InputException(
          "This sampling cannot draw %d of %d rows. Lower %s, or use %s all."
              .formatted(
                  sampler.batchSize(), sampler.rows(), Setting.BATCH_SIZE, Setting.BATCH_SIZE));
    }
    if (stepSizes.schedule() == Schedule.BACKTRACKING
        && !(problem.architecture().loss().isSmooth() && sampler.takesEveryRow())) {
      throw new InputException(
          "%s backtracking needs %s all and a smooth loss."
              .formatted(Setting.SCHEDULE, Setting.BATCH_SIZE));
    }
    if (stepSizes.schedule() == Schedule.BACKTRACKING && !keepsGradient()) {
      throw new InputException(
          "%s backtracking is for plain gradient descent, without %s or %s."
              .formatted(Setting.SCHEDULE, Setting.CLIP, Setting.LOCAL_STEPS));
    }
    if (localSteps() > 1 && !(rule instanceof PlainStep && sampler.compression().isNone())) {
      throw new InputException(
          "%s is for plain steps: %s sgd, without %s, %s or %s."
              .formatted(
                  Setting.LOCAL_STEPS,
                  Setting.METHOD,
                  Setting.MOMENTUM,
                  Setting.STEP_RULE,
                  Setting.COMPRESS));
    }
    if (stopping.gap() > 0 && !DualityGap.exists(problem)) {
      throw new InputException(
          "Under sgd, %s needs a convex objective with %s, %s or a bounded %s. Use %s instead."
              .formatted(Setting.GAP, Setting.L2, Setting.L1, Setting.PROJECT, Setting.TOLERANCE));
    }
    stopping.check(problem);
    if (iterate == Averaging.BEST_VALIDATION && problem.validation() == null) {
      throw new InputException(
          "%s best-validation needs %s.".formatted(Setting.ITERATE, Setting.VALIDATION));
    }
  }
}
