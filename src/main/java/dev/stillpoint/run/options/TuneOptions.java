package dev.stillpoint.run.options;

import static dev.stillpoint.Setting.FOLDS;
import static dev.stillpoint.Setting.FOLD_COLUMN;
import static dev.stillpoint.Setting.GROUP;
import static dev.stillpoint.Setting.L2;
import static dev.stillpoint.Setting.LAMBDA;
import static dev.stillpoint.Setting.LAMBDAS;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.VALIDATION;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.Validation;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.stats.folds.Metric;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A search for the penalty lambda (l1Ratio |x|_1 + (1 - l1Ratio) |x|^2 / 2).
 *
 * @param lambda the values to try; empty to take them from the data
 * @param lambdas how many of those to plan
 * @param train what all fits share
 */
public record TuneOptions(
    List<Double> l1Ratio,
    List<Double> lambda,
    @Nullable Integer lambdas,
    @Nullable Integer folds,
    Metric metric,
    Select select,
    TrainOptions train)
    implements Options<TuneOptions> {
  public static final TuneOptions DEFAULTS = Options.defaults(TuneOptions.class);

  public static final int USUAL_LAMBDAS = 20;
  public static final int USUAL_FOLDS = 5;

  /** Which penalty to take. */
  public enum Select {
    BEST,

    /** The strongest within one standard error of the best. */
    ONE_SE
  }

  /**
   * The options with which to load the problem. A held-out fraction stays among the rows, so that
   * the chosen model is fitted to all.
   *
   * @throws InputException if some options cannot work together
   */
  public TrainOptions problem() {
    ReadOptions data = train.data();
    boolean split = train.validation() instanceof Validation.Fraction;
    refuseBoth(!lambda.isEmpty() && lambdas != null, LAMBDA, LAMBDAS);
    refuseBoth(data.foldColumn() != null && folds != null, FOLD_COLUMN, FOLDS);
    refuseBoth(data.foldColumn() != null && data.group() != null, FOLD_COLUMN, GROUP);
    refuseBoth(data.validation() != null && folds != null, VALIDATION, FOLDS);
    refuseBoth(data.validation() != null && data.foldColumn() != null, VALIDATION, FOLD_COLUMN);
    refuseBoth(data.validation() != null && !split && data.group() != null, VALIDATION, GROUP);
    for (Setting alone : List.of(Setting.PRIOR, Setting.STANDARD_ERRORS, Setting.PATIENCE)) {
      if (train.settings().containsKey(alone)) {
        throw new InputException(alone + " is for a single fit, and not for a search. Drop it.");
      }
    }
    if (!train.objective().loss().isProvable()) {
      throw new InputException(
          "A search takes each fit to its optimum, so the loss %s must declare isConvex(), isNonnegative() and a curvatureBound()."
              .formatted(train.objective().loss()));
    } else if (train.method().isSgd()) {
      throw new InputException(
          "A search takes each fit of a linear model to its optimum, so it goes with neither %s sgd nor what needs that."
              .formatted(METHOD));
    }
    // Any penalty will do, so that none is chosen.
    TrainOptions problem = (split ? train.with(VALIDATION, null) : train).with(L2, 1.0);
    problem.check();
    ObjectiveOptions objective = problem.objective();
    // Reliability weights mark a stage on vectors, which keeps MLlib's defaults.
    boolean open =
        objective.penaltyScale() == null
            && !objective.standardize()
            && !objective.reliabilityWeights();
    return open && lambda.isEmpty() && objective.project() == null
        ? problem.with(Setting.PENALTY_SCALE, ObjectiveOptions.Scale.NUMBERS)
        : problem;
  }

  private static void refuseBoth(boolean both, Setting one, Setting other) {
    if (both) {
      throw new InputException(
          "%s does not go with %s. Drop one of the two.".formatted(one, other));
    }
  }
}
