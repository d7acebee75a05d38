package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.parallel.Scaling;
import dev.stillpoint.problem.Penalty;
import java.util.Arrays;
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
 * @param ridge the earlier curvature in a feature that no row had, before forgetting
 */
@SuppressWarnings("ArrayRecordComponent")
record EarlierPrior(double[] centres, double[] curvatures, double ridge, double forget) {
  static EarlierPrior of(
      Model earlier,
      TrainOptions options,
      Architecture shape,
      PackedDataset data,
      Consumer<String> notes) {
    double[] centres = WarmStart.parameters(Setting.PRIOR, earlier, shape, data, notes);
    TrainingMoments moments = earlier.moments();
    if (moments == null) {
      throw new InputException(
          "%s needs the earlier model's curvature, which its release did not store. Train it once more on its own data; %s makes that quick."
              .formatted(Setting.PRIOR, Setting.INIT));
    }
    WarmStart.requireSame(Setting.PRIOR, "loss", earlier.architecture().loss(), shape.loss());
    WarmStart.requireSame(
        Setting.PRIOR,
        "exposure",
        earlier.offsets().exposure() == null ? "unset" : "set",
        options.data().exposure() == null ? "unset" : "set");
    double forget = Objects.requireNonNullElse(options.objective().forget(), 0.0);
    // What nothing held before gets the default penalty.
    double ridge = moments.ridge() > 0 ? moments.ridge() : 1;
    int[] sources = data.mapping().featuresIn(earlier.mapping());
    int k = shape.margins();
    double[] curvatures = new double[shape.weights()];
    Arrays.setAll(
        curvatures,
        j -> {
          double stored = sources[j / k] < 0 ? 0 : moments.curvatures()[sources[j / k] * k + j % k];
          return (1 - forget) * (stored > 0 ? stored : ridge);
        });
    return new EarlierPrior(centres, curvatures, ridge, forget);
  }

  /** As a term of the mean loss over rows of this total weight; null if all is forgotten. */
  Penalty.@Nullable Prior term(Scaling scaling, double weight) {
    double[] units = scaling.units();
    double[] strengths = new double[curvatures.length];
    Arrays.setAll(strengths, j -> curvatures[j] / weight * (units[j] * units[j]));
    return forget == 1 ? null : new Penalty.Prior(scaling.fromOriginal(centres), strengths);
  }
}
