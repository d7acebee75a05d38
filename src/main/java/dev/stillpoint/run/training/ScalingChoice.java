package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.INIT;
import static dev.stillpoint.Setting.RESCALE;
import static dev.stillpoint.Setting.STANDARDIZE;
import static dev.stillpoint.Setting.STEP_SIZE;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.FeatureScales;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.ObjectiveOptions.Scale;
import dev.stillpoint.run.options.Start;
import dev.stillpoint.run.options.TrainOptions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the scale in which a run sees its features.
 *
 * @param bounds the constraint on the features as given
 * @param groups null unless the penalty tells numbers from other features
 */
record ScalingChoice(
    Constraint bounds,
    @Nullable PenaltyGroups groups,
    double observations,
    Consumer<String> notes) {
  Scaling of(DataStatistics statistics, TrainOptions resolved, Penalty penalty) {
    Architecture shape = statistics.data().shape();
    ObjectiveOptions objective = resolved.objective();
    Scale scale = objective.scale();
    if (!shape.isLinear()) {
      FeatureScales sizes = new FeatureScales(statistics);
      return rescales(resolved, sizes)
          ? sizes.scaling(scale == Scale.ALL ? Penalty.NONE : penalty)
          : Scaling.none(shape);
    }
    BitSet numbers =
        scale == Scale.NUMBERS ? Objects.requireNonNull(groups).numbers() : new BitSet();
    if (resolved.infers()
        || (scale != Scale.ALL && numbers.isEmpty() && !objective.dropConstants())) {
      return Scaling.none(shape);
    }
    // Without an intercept, a number is as large as its distance from 0.
    double[] deviations =
        scale == Scale.NUMBERS && !shape.intercept()
            ? statistics.featureSums().sizes()
            : statistics.standardDeviations(
                objective.reliabilityWeights() ? 0 : observations,
                scale == Scale.ALL || objective.dropConstants()
                    ? shape.features()
                    : numbers.length());
    // A constant feature is multiplied by 0, and so gets the coefficient 0, unless a prior or its
    // bounds call for another.
    double ofConstant = objective.prior() == null ? 0 : 1;
    double[] factors = new double[deviations.length];
    for (int j = 0; j < factors.length; j++) {
      boolean scaled = scale == Scale.ALL || numbers.get(j);
      factors[j] =
          deviations[j] > 0
              ? (scaled ? 1 / deviations[j] : 1)
              : scaled || objective.dropConstants() ? ofConstant : 1;
    }
    for (int j = 0; bounds instanceof Constraint.Bounds limits && j < shape.weights(); j++) {
      boolean standsForIntercept =
          !shape.intercept() && (Double.isFinite(limits.low(j)) || Double.isFinite(limits.high(j)));
      if (factors[j / shape.margins()] == 0 && (limits.clip(j, 0) != 0 || standsForIntercept)) {
        factors[j / shape.margins()] = 1;
      }
    }
    return Arrays.stream(factors).allMatch(factor -> factor == 1)
        ? Scaling.none(shape)
        : Scaling.by(shape, factors);
  }

  /** As asked, or else if the data needs it and no option would change its meaning. */
  private boolean rescales(TrainOptions given, FeatureScales sizes) {
    ObjectiveOptions objective = given.objective();
    boolean standardized = objective.scale() == Scale.ALL;
    if (given.network().rescale() != null || standardized || !sizes.areUneven()) {
      return given.network().rescales() || standardized;
    }
    String uneven = "The features or labels are far from size 1, so ";
    String slow = uneven + "a network may learn slowly. ";
    Start init = given.solver().init();
    if (objective.hasProx()) {
      notes.accept(
          slow
              + (objective.project() != null
                  ? "Scale the data first."
                  : "Try " + STANDARDIZE + "."));
      return false;
    } else if ((init != null && !(init instanceof Start.Earlier))
        || given.sgd().stepSize() != null) {
      notes.accept(
          slow
              + "Try %s; %s and %s then refer to the rescaled weights."
                  .formatted(RESCALE, STEP_SIZE, INIT));
      return false;
    }
    notes.accept(uneven + RESCALE + " is on. The model takes the data as given.");
    return true;
  }
}
