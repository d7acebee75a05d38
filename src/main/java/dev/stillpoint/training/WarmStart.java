package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.options.OptionText;
import dev.stillpoint.options.Start;
import dev.stillpoint.options.TrainOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Starts a run from an earlier run's model, whose features are matched by name. */
final class WarmStart {
  private WarmStart() {}

  /** The model that the run starts from, if there is one. */
  static @Nullable Model read(TrainOptions options, Configuration conf) {
    if (!(options.solver().init() instanceof Start.Earlier earlier)) {
      return null;
    }
    try {
      return Storage.read(Locations.path(earlier.path()), conf);
    } catch (InputException e) {
      throw new InputException(
          Setting.INIT
              + " takes zero, normal:SIGMA, constant:V or an earlier run's DIR. "
              + e.getMessage(),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The earlier model's parameters in the new model's layout; what it lacks starts at 0. */
  static double[] parameters(
      Model earlier, Architecture shape, PackedDataset data, Consumer<String> notes) {
    Architecture before = earlier.architecture();
    requireSame("hidden layers", before.hidden(), shape.hidden());
    requireSame(
        "activation", OptionText.of(before.activation()), OptionText.of(shape.activation()));
    if (!earlier.labels().sameClasses(data.labels())) {
      requireSame("classes", earlier.labels().classes(), data.labels().classes());
    }
    requireSame("number of outputs", before.outputs(), shape.outputs());
    double[] x = new double[shape.size()];
    int[] sources = data.mapping().featuresIn(earlier.mapping());
    int k = shape.margins();
    int matched = 0;
    for (int j = 0; j < sources.length; j++) {
      if (sources[j] >= 0) {
        System.arraycopy(earlier.parameters(), sources[j] * k, x, j * k, k);
        matched++;
      }
    }
    if (matched == 0 && sources.length > 0) {
      throw new InputException(
          Setting.INIT + ": the earlier model has none of this data's features.");
    } else if (matched < sources.length) {
      notes.accept(
          "The earlier model lacks %d of the %d features; they start at 0."
              .formatted(sources.length - matched, sources.length));
    }
    // The biases come last, so this serves too if only one of the two has them.
    int tail = Math.min(before.tailSize(), shape.tailSize());
    System.arraycopy(
        earlier.parameters(), before.firstLayerSize(), x, shape.firstLayerSize(), tail);
    return x;
  }

  private static void requireSame(String what, Object before, Object now) {
    if (!before.equals(now)) {
      throw new InputException(
          "%s: the earlier model has the %s %s, and this one %s. Start from a model like this one, or drop %1$s."
              .formatted(Setting.INIT, what, before, now));
    }
  }
}
