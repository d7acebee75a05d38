package dev.stillpoint.run.training;

import dev.stillpoint.Setting;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.UserLoss;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.stationarity.CoordinateCheck;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What went amiss in a run that has ended, and what to do about it, in sentences. */
public record Advice(LoadedProblem loaded, TrainOptions options) {
  /** For a fit whose only trouble is its budget. */
  public static final String BUDGET_SPENT =
      "The run ended before it met its tolerance or gap. To go further, raise %s or %s, or start from this model with %s."
          .formatted(Setting.STEPS, Setting.EPOCHS, Setting.INIT);

  private static final int MOST_NAMES = 8;

  /** The gravest trouble of a fit; empty if it had none. */
  String onFit(
      Result result,
      Diagnostics.Findings findings,
      double firstObjective,
      boolean missedTarget,
      @Nullable SgdSetup sgd) {
    if (result.outcome() == Outcome.DIVERGED) {
      return divergence(result.measurement(), sgd);
    } else if (result.outcome() == Outcome.NO_OPTIMUM) {
      return noOptimum(result);
    } else if (!result.unsettled().isEmpty()) {
      return unsettled(result);
    } else if (!findings.advice().isEmpty()) {
      return findings.advice();
    } else if (result.measurement().objective() > (1 + 1e-9) * firstObjective) {
      return "This model's objective is higher than the start's. Lower %s, or raise %s."
          .formatted(Setting.STEP_SIZE, Setting.BATCH_SIZE);
    } else if (findings.coordinateCheck() != null) {
      return farFromStationary("The run", findings.coordinateCheck());
    } else if (missedTarget
        && sgd != null
        && sgd.settings().localSteps() > 1
        && sgd.settings().stepSizes().schedule() == Schedule.CONSTANT) {
      return "The run ended before it met its tolerance or gap. Local steps of a constant size settle beside the optimum, so more rounds may not help. Try %s linear, or fewer %s."
          .formatted(Setting.SCHEDULE, Setting.LOCAL_STEPS);
    }
    return missedTarget ? BUDGET_SPENT : "";
  }

  private String noOptimum(Result result) {
    List<Integer> features = result.unsettled();
    return String.format(
        Locale.ROOT,
        "%s, so without a penalty %s would grow for ever; %s where the run stopped. %s such as %s %.2g.",
        options.objective().loss().hasLogLink()
            ? "Some features set apart rows whose labels are all 0"
            : "The classes are separable, wholly or in part",
        features.isEmpty()
            ? "the weights"
            : (features.size() == 1 ? "the weight of " : "the weights of ") + names(features),
        features.size() == 1 ? "its size is merely" : "their sizes are merely",
        options.infers()
            ? "Join or drop the rare values; or, giving up the standard errors, add a penalty"
            : "Add a penalty,",
        Setting.L2,
        1 / loaded.observations());
  }

  private String unsettled(Result result) {
    return "The run could not reach the optimum along %s, whose values are too large or too small beside the others. Look there for a stand-in for missing values, such as 1e38, or change the unit; %s does the latter."
        .formatted(names(result.unsettled()), Setting.STANDARDIZE);
  }

  String farFromStationary(String who, CoordinateCheck coordinateCheck) {
    String cause =
        !options.network().rescales() && loaded.hasUnevenScales()
            ? "The features differ in scale, so no one step size suits them all. Try %s%s."
                .formatted(
                    options.sgd().stepRule() == null ? Setting.RESCALE : Setting.STANDARDIZE,
                    options.objective().loss().isProvable() ? ", or the default method" : "")
            : "Its steps were too few, or of the wrong size. Try more %s or another %s%s."
                .formatted(
                    Setting.STEPS,
                    Setting.STEP_SIZE,
                    loaded.problem().isProvable() ? ", or the default method" : "");
    return String.format(
        Locale.ROOT,
        "%s ended far from stationary: one step on %s%s alone lowers the objective by %.0f%%. %s",
        who,
        names(List.of(coordinateCheck.feature())),
        loaded.problem().architecture().intercept() ? " and the intercept" : "",
        100 * coordinateCheck.share(),
        cause);
  }

  private String divergence(Measurement seen, @Nullable SgdSetup sgd) {
    if (sgd == null) {
      return "The objective is not finite at step %d. Check the data and %s for huge values."
          .formatted(seen.step(), Setting.INIT);
    }
    String diverged =
        String.format(
            Locale.ROOT,
            "The run diverged at step %d, with step size %.4g. ",
            seen.step(),
            seen.stepSize());
    double safe =
        SgdSetup.defaultStepSize(
            loaded, sgd.settings().sampler(), sgd.settings().rule(), sgd.settings().rescaling());
    Architecture shape = loaded.problem().architecture();
    String rescaled = options.network().rescales() ? " with " + Setting.RESCALE : "";
    if (options.sgd().stepRule() != null
        || (shape.loss() instanceof UserLoss && !Double.isFinite(shape.loss().curvatureBound()))) {
      return String.format(
          Locale.ROOT,
          "%sNo step size is known to be safe for your own loss or rule; try %s %.3g%s.",
          diverged,
          Setting.STEP_SIZE,
          Math.min(safe, seen.stepSize() / 4),
          rescaled);
    }
    return diverged
        + (shape.isLinear() && !shape.loss().hasLogLink()
            ? String.format(
                Locale.ROOT,
                "A step size of %.3g would be safe%s; so is the default.",
                safe,
                rescaled)
            : String.format(
                Locale.ROOT,
                "No step size is safe for %s everywhere; try %s %.3g%s.",
                shape.isLinear() ? "a log link" : "a network",
                Setting.STEP_SIZE,
                Math.min(safe, seen.stepSize() / 4),
                rescaled));
  }

  String names(List<Integer> features) {
    List<String> names = loaded.data().mapping().names();
    return quote(features.stream().map(names::get).toList(), MOST_NAMES);
  }

  /** At most so many names in quotes, and the number of the others. */
  public static String quote(List<String> names, int most) {
    String listed = "'" + String.join("', '", names.stream().limit(most).toList()) + "'";
    return names.size() > most ? listed + " and " + (names.size() - most) + " more" : listed;
  }
}
