package dev.stillpoint.run.training;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.ObjectiveOptions.Scale;
import dev.stillpoint.run.options.TrainOptions;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Settles a run's penalty, and with it the scale in which the solver sees the features.
 *
 * @param bounds the constraint on the features as given
 */
record PenaltyChoice(
    PackedDataset data,
    DataStatistics statistics,
    Constraint bounds,
    @Nullable EarlierPrior prior,
    Consumer<String> notes) {
  /**
   * A penalty on the scaled features, and the options that name it.
   *
   * @param groups null unless the penalty tells numbers from other features
   * @param near a point near the optimum, on the features as given, if learning found one
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Settled(
      TrainOptions options,
      Penalty penalty,
      Scaling scaling,
      @Nullable PenaltyGroups groups,
      double @Nullable [] near) {}

  /** The penalty that is given, or else 1/n or that of the prior. */
  Settled fixed(TrainOptions asked, @Nullable Model earlier) {
    // The prior's ridge holds only in its own units.
    String scaled = LearntPenalty.scaleOf(earlier);
    ObjectiveOptions own = asked.objective();
    boolean open =
        own.penaltyScale() == null
            && !own.standardize()
            && !own.hasPenalty()
            && own.project() == null;
    TrainOptions given = scaled != null && open ? asked.with(Setting.PENALTY_SCALE, scaled) : asked;
    boolean carried = OptionText.of(given.objective().scale()).equals(scaled);
    boolean linear = given.network().isLinear();
    TrainOptions options =
        given.objective().l2Rule() != null || (linear && !given.objective().hasPenalty())
            ? DefaultPenalty.added(given, statistics, data, prior, notes)
            : given;
    Scale scale = options.objective().scale();
    PenaltyGroups groups =
        scale == Scale.NUMBERS ? PenaltyGroups.of(data.mapping(), statistics) : null;
    Scaling scaling = units(options, groups);
    Penalty penalty = options.objective().penalty();
    return new Settled(
        options.with(Setting.L2_RULE, null),
        !linear && scale == Scale.NONE
            ? penalty.under(scaling)
            : withPrior(penalty, scaling, carried),
        scaling,
        groups,
        null);
  }

  /**
   * A strength for each column. The solver sees the features in a scale where each is 1.
   *
   * @param rows to learn from, unscaled
   * @param held their features
   */
  Settled byColumn(TrainOptions options, @Nullable Model earlier, Data rows, Selection held) {
    PenaltyGroups groups = PenaltyGroups.of(data.mapping(), statistics);
    Scaling units = units(options, groups);
    LearntPenalty learnt =
        Objects.requireNonNullElseGet(
            LearntPenalty.known(options, earlier, groups),
            () ->
                LearntPenalty.learn(
                    this, groups.groups(), rows, held, units, options.solver().seed()));
    Scaling scaling = groups.groups().scaling(units, learnt.strengths());
    double l2 =
        prior == null ? 1 / DefaultPenalty.observations(data) : prior.forgotten(data.weight());
    return new Settled(
        options
            .with(Setting.L2_RULE, null)
            .with(Setting.STRENGTH, groups.named(learnt.strengths())),
        withPrior(new Penalty(l2, 0, 0), scaling, true),
        scaling,
        groups,
        learnt.point());
  }

  private Scaling units(TrainOptions options, @Nullable PenaltyGroups groups) {
    return new ScalingChoice(bounds, groups, DefaultPenalty.observations(data), notes)
        .of(statistics, options, options.objective().penalty());
  }

  private Penalty withPrior(Penalty penalty, Scaling scaling, boolean carried) {
    return penalty.with(prior == null ? null : prior.term(scaling, data.weight(), carried));
  }
}
