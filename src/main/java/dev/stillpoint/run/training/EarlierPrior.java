package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.optim.problem.InterceptPrior;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.FeatureMeans;
import dev.stillpoint.run.options.TrainOptions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An earlier model as a prior: Laplace's approximation of its objective, with the diagonal of the
 * Hessian (Chapelle, Manavoglu and Rosales 2014). All is on the features as given, and summed over
 * the rows.
 *
 * @param centres the earlier parameters in the new layout
 * @param curvatures the earlier ones, less what is forgotten
 * @param unseen the weights that have only the ridge
 * @param intercepts what holds them, likewise; null if they are free
 * @param ridge the earlier curvature in a feature that no row had, before forgetting
 */
@SuppressWarnings("ArrayRecordComponent")
record EarlierPrior(
    double[] centres,
    double[] curvatures,
    BitSet unseen,
    @Nullable InterceptPrior intercepts,
    double ridge,
    double forget) {
  static EarlierPrior of(
      Model earlier,
      TrainOptions options,
      PackedDataset data,
      Data stored,
      Consumer<String> notes) {
    Architecture shape = stored.shape();
    int[] sources = data.mapping().featuresIn(earlier.mapping());

    PriorColumns.requireAll(earlier, sources);
    requireKept("an intercept", earlier.architecture().intercept(), shape.intercept());
    requireKept("an offset", earlier.offsets().offset() != null, options.data().offset() != null);
    double[] centres = WarmStart.parameters(Setting.PRIOR, earlier, shape, data, notes);
    TrainingMoments moments = earlier.moments();
    if (moments == null) {
      throw new InputException(
          "%s needs the earlier model's curvature, which its release did not store. Train it once more on its own data; %s makes that quick."
              .formatted(Setting.PRIOR, Setting.INIT));
    }
    WarmStart.requireSame(
        Setting.PRIOR,
        "exposure",
        earlier.offsets().exposure() == null ? "unset" : "set",
        options.data().exposure() == null ? "unset" : "set");
    double forget = Objects.requireNonNullElse(options.objective().forget(), 0.0);
    // What nothing held before gets the default penalty.
    double ridge = moments.ridge() > 0 ? moments.ridge() : 1;
    int k = shape.margins();
    double[] curvatures = new double[shape.weights()];
    BitSet unseen = new BitSet();
    Arrays.setAll(
        curvatures,
        j -> {
          double own = sources[j / k] < 0 ? 0 : moments.curvatures()[sources[j / k] * k + j % k];
          unseen.set(j, !(own > 0));
          return (1 - forget) * (own > 0 ? own : ridge);
        });
    double[] strengths =
        Arrays.stream(moments.interceptCurvatures()).map(h -> (1 - forget) * h).toArray();
    InterceptPrior intercepts = null;
    if (strengths.length > 0 && Arrays.stream(strengths).allMatch(h -> h > 0)) {
      intercepts =
          InterceptPrior.around(centres, meanRow(moments, sources, data, stored), strengths);
    } else if (strengths.length == 0 && earlier.architecture().intercept()) {
      notes.accept(
          "The earlier model does not say how firmly its rows held the intercept, so that is fitted to the new rows alone. If they are few, first train that model again on its own data.");
    }
    return new EarlierPrior(centres, curvatures, unseen, intercepts, ridge, forget);
  }

  private static void requireKept(String what, boolean before, boolean now) {
    if (before && !now) {
      throw new InputException(
          "%s: the earlier model has %s, and this one has none. Keep it, or drop %1$s."
              .formatted(Setting.PRIOR, what));
    }
  }

  /**
   * The earlier rows' mean in the new layout. They had none of a new value. In a new column or
   * cross they are taken to be like the new rows, as a gap is.
   */
  private static double[] meanRow(
      TrainingMoments moments, int[] sources, PackedDataset data, Data stored) {
    int k = stored.shape().margins();
    double[] means = new double[stored.shape().weights()];
    Arrays.setAll(
        means, j -> sources[j / k] < 0 ? 0 : moments.weightedMeans()[sources[j / k] * k + j % k]);
    for (FeatureMapping.Term term : data.mapping().terms()) {
      if (Arrays.stream(sources, term.first(), term.end()).allMatch(source -> source < 0)) {
        double[] now = stored.recall(new FeatureMeans()).run().means();
        for (int j = term.first() * k; j < term.end() * k; j++) {
          means[j] = now[j / k] / stored.columns().power(j / k);
        }
      }
    }
    return means;
  }

  /**
   * The L2 that puts back what is forgotten of the earlier penalty, for rows of this total weight.
   */
  double forgotten(double weight) {
    return forget * ridge / weight;
  }

  /**
   * As a term of the mean loss over rows of this total weight; null if all is forgotten.
   *
   * @param carried whether the scaling is that of the earlier penalty, so that the ridge is in its
   *     units
   */
  Penalty.@Nullable Prior term(Scaling scaling, double weight, boolean carried) {
    double[] units = scaling.units();
    double[] strengths = new double[curvatures.length];
    Arrays.setAll(
        strengths,
        j -> curvatures[j] / weight * (carried && unseen.get(j) ? 1 : units[j] * units[j]));
    InterceptPrior held = null;
    if (intercepts != null) {
      double[] means = intercepts.means().clone();
      Arrays.setAll(means, j -> means[j] * units[j]);
      held =
          new InterceptPrior(
              means,
              intercepts.margins(),
              Arrays.stream(intercepts.strengths()).map(h -> h / weight).toArray());
    }
    return forget == 1 ? null : new Penalty.Prior(scaling.fromOriginal(centres), strengths, held);
  }
}
