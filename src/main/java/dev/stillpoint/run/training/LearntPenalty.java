package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.RowSample;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.LabelSums;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.Strength;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.penalty.Groups;
import dev.stillpoint.stats.penalty.PenaltyLearner;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * A strength for each group of features: given, carried on from a prior, or learnt from the rows.
 *
 * @param point near the optimum, on the features as given, if learning found one
 */
@SuppressWarnings("ArrayRecordComponent")
record LearntPenalty(double[] strengths, double @Nullable [] point) {
  /** The arrays of the model's size that a run keeps for it: its scales, groups and start. */
  static final int VECTORS = 5;

  /** A strength changes little with the number of rows, so about this many are enough. */
  private static final double SAMPLE_ROWS = 300_000;

  /** More rows can show weaker effects, so a sample has at least this share of them. */
  private static final double LEAST_SHARE = 0.04;

  /** With a mean above this, it matters whether the weights are counts. */
  private static final double HEAVY = 10;

  /** With fewer, a step's work on the driver is less than the jobs that copy the rows. */
  private static final int MANY_FEATURES = 1 << 16;

  /**
   * The options, with the scale of the penalty filled in, if it is to have strengths; else null.
   */
  static @Nullable TrainOptions resolve(TrainOptions given, @Nullable Model prior) {
    ObjectiveOptions objective = given.objective();
    boolean hasNone =
        prior != null && objective.strength().isEmpty() && prior.strengths().isEmpty();
    if (hasNone && objective.l2Rule() == ObjectiveOptions.Rule.LEARNT) {
      throw new InputException(
          "The model of %s has one penalty for all columns, which goes on. Drop %s auto."
              .formatted(Setting.PRIOR, Setting.L2));
    } else if (hasNone || !given.takesStrengths()) {
      return null;
    }
    String earlier = scaleOf(prior);
    Object scale =
        objective.penaltyScale() != null || objective.standardize()
            ? objective.scale()
            : earlier != null ? earlier : ObjectiveOptions.Scale.NUMBERS;
    return given.with(Setting.PENALTY_SCALE, scale);
  }

  static @Nullable String scaleOf(@Nullable Model prior) {
    return prior == null
        ? null
        : prior.provenance().get(Model.OPTION + Setting.PENALTY_SCALE.key());
  }

  /**
   * Heavy weights that cannot be counts are a survey's, and stand for Kish's effective number of
   * rows.
   */
  private static PenaltyLearner.Observed observed(
      PackedDataset data, Data rows, Consumer<String> notes) {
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
    return new PenaltyLearner.Observed(
        perWeight,
        data.classFactors(),
        // Weights give the rates' trials, and with them their variance.
        data.rows() > data.inputRows() && data.weight() < (double) data.inputRows() + 0.5);
  }

  /**
   * The rows to learn from, if they are not all or if most features, as hash buckets, may be empty.
   */
  static @Nullable RowSample sample(TrainOptions options, Architecture shape, PackedDataset data) {
    double share = Math.max(LEAST_SHARE, SAMPLE_ROWS / (double) data.rows());
    boolean learns =
        options.objective().strength().isEmpty() && options.objective().prior() == null;
    boolean hollow =
        shape.features()
            > Math.max(
                MANY_FEATURES, data.infos().stream().mapToLong(ShardInfo::entries).sum() / 8);
    return learns && (hollow || share < 0.5) && !PenaltyLearner.isExact(shape)
        ? RowSample.of(
            data, share < 0.5 ? share : 1, Hash.at(options.solver().seed(), Long.MIN_VALUE + 2))
        : null;
  }

  /** The strengths that the options or else a prior have; null if they are to be learnt. */
  static @Nullable LearntPenalty known(
      TrainOptions options, @Nullable Model prior, PenaltyGroups groups) {
    List<Strength> given = options.objective().strength();
    if (!given.isEmpty()) {
      return new LearntPenalty(groups.inOrder(given), null);
    } else if (prior != null) {
      Map<String, Double> earlier = prior.strengths();
      double usual =
          StatUtils.percentile(earlier.values().stream().mapToDouble(s -> s).toArray(), 50);
      return new LearntPenalty(
          groups.groups().names().stream()
              .mapToDouble(name -> earlier.getOrDefault(name, usual))
              .toArray(),
          null);
    }

    return null;
  }

  /**
   * Learns the strengths.
   *
   * @param data some of all the rows, unscaled
   * @param held the features of those rows
   * @param units in which the penalty takes the features
   */
  static LearntPenalty learn(
      PenaltyChoice choice, Groups groups, Data data, Selection held, Scaling units, long seed) {
    PackedDataset all = choice.data();
    choice
        .notes()
        .accept(
            String.format(
                Locale.ROOT,
                "No penalty was given, so a strength for each column is learnt from %,d rows.",
                data.rows()));
    PenaltyLearner.Observed observed = observed(all, data, choice.notes());
    Constraint limits = held.of(choice.bounds());
    PenaltyLearner.Learnt learnt =
        new PenaltyLearner(
                data,
                observed,
                held.of(units),
                groups.of(held),
                scaling -> WeightBounds.under(scaling, limits),
                seed)
            .learn(
                WarmStart.usual(data),
                DriverMemory.room(data.shape(), BatchSolver.VECTORS + 4L, 0));
    Vectors.scale(
        DefaultPenalty.observations(all) / all.weight() / observed.perWeight(), learnt.strengths());
    boolean usable = Arrays.stream(learnt.point()).allMatch(Double::isFinite);
    return new LearntPenalty(learnt.strengths(), usable ? held.expand(learnt.point()) : null);
  }
}
