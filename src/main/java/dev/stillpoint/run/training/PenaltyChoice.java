package dev.stillpoint.run.training;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.LabelSums;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.ObjectiveOptions.Scale;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.penalty.Groups;
import dev.stillpoint.stats.penalty.Observed;
import dev.stillpoint.stats.penalty.PenaltyLearner;
import java.util.Arrays;
import java.util.Locale;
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

  /** With a mean above this, it matters whether the weights are counts. */
  private static final double HEAVY = 10;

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
            () -> learn(groups.groups(), rows, held, units, options.solver().seed()));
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

  /**
   * Learns the strengths.
   *
   * @param rows some of all the rows, unscaled
   * @param held the features of those rows
   * @param units in which the penalty takes the features
   */
  private LearntPenalty learn(Groups groups, Data rows, Selection held, Scaling units, long seed) {
    notes.accept(
        String.format(
            Locale.ROOT,
            "A penalty guards against overfitting. None was given, so its strength for each column is learnt from %,d rows.",
            rows.rows()));
    Observed observed = observed(rows);
    Constraint limits = held.of(bounds);
    PenaltyLearner.Learnt learnt =
        new PenaltyLearner(
                rows,
                observed,
                held.of(units),
                groups.of(held),
                scaling -> WeightBounds.under(scaling, limits),
                seed)
            .learn(
                WarmStart.usual(rows),
                DriverMemory.room(rows.shape(), BatchSolver.VECTORS + 4L, 0));
    Vectors.scale(
        DefaultPenalty.observations(data) / data.weight() / observed.perWeight(),
        learnt.strengths());
    boolean usable = Arrays.stream(learnt.point()).allMatch(Double::isFinite);
    return new LearntPenalty(learnt.strengths(), usable ? held.expand(learnt.point()) : null);
  }

  /**
   * Heavy weights that cannot be counts are a survey's, and stand for Kish's effective number of
   * rows.
   */
  private Observed observed(Data rows) {
    double perWeight = DefaultPenalty.observations(data) / data.weight();
    if (data.weight() > HEAVY * (double) data.rows() && data.rows() == data.inputRows()) {
      LabelSums.Answer sums = rows.recall(new LabelSums(0)).run();
      boolean survey = sums.fractional() > 0 && data.classFactors().isEmpty();
      perWeight = survey ? 1 / (sums.pairShare() * rows.weight()) : perWeight;
      notes.accept(
          survey
              ? "The weights are large and not whole, so they are taken as a survey's, and not as repeated rows."
              : "The weights count as repeated rows, and leave hardly any penalty. If they are a survey's, divide them by their mean.");
    }
    return new Observed(
        perWeight,
        data.classFactors(),
        // Weights give the rates' trials, and with them their variance.
        data.rows() > data.inputRows() && data.weight() < (double) data.inputRows() + 0.5);
  }

  private Scaling units(TrainOptions options, @Nullable PenaltyGroups groups) {
    return new ScalingChoice(bounds, groups, DefaultPenalty.observations(data), notes)
        .of(statistics, options, options.objective().penalty());
  }

  private Penalty withPrior(Penalty penalty, Scaling scaling, boolean carried) {
    return penalty.with(prior == null ? null : prior.term(scaling, data.weight(), carried));
  }
}
