package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.RowSample;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.model.Model;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.Strength;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.penalty.PenaltyLearner;
import java.util.List;
import java.util.Map;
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
    return prior == null ? null : prior.option(Setting.PENALTY_SCALE);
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
}
