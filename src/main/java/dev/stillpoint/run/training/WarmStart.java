package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.DataLoader;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.NetworkDefaults;
import dev.stillpoint.optim.solver.Starts;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.run.options.Start;
import dev.stillpoint.run.options.TrainOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a run starts: from an earlier run's model, whose features are matched by name, or else
 * cold.
 */
public final class WarmStart {
  private WarmStart() {}

  /** The earlier models that a run's options name. */
  public record Models(@Nullable Model init, @Nullable Model prior) {
    /** The options with the prior's column settings, and with these of its roles. */
    TrainOptions complete(TrainOptions given, List<Setting> roles, Consumer<String> notes) {
      if (prior == null) {
        return given;
      }
      TrainOptions options = new PriorColumns(prior).addTo(given, roles);
      List<String> changes = PriorColumns.changes(given, options);
      if (!changes.isEmpty()) {
        notes.accept("The prior brings " + String.join(", ", changes) + ".");
      }
      return options;
    }

    /** Refuses another loss than the prior's, before the labels can be misread under it. */
    void requireLoss(TrainOptions given) {
      if (prior != null
          && !prior.architecture().loss().equals(given.objective().loss().inModel())) {
        throw new InputException(
            "%s: the earlier model has the loss %s, and this one %s. Give %s %2$s, or drop %1$s."
                .formatted(
                    Setting.PRIOR,
                    prior.architecture().loss(),
                    given.objective().loss(),
                    Setting.LOSS));
      }
    }

    /** Reads the rows so that they have every feature of the prior. */
    DataLoader loader(JavaSparkContext spark, TrainOptions options, Map<String, String> snapshots) {
      DataLoader loader = new DataLoader(spark, options.reading(), snapshots);
      return prior == null ? loader : loader.keeping(new PriorColumns(prior).features());
    }
  }

  static Models read(TrainOptions options, Configuration conf) {
    String prior = options.objective().prior();
    return new Models(
        options.solver().init() instanceof Start.Earlier earlier
            ? read(earlier.path(), Setting.INIT + " takes zero, normal:SIGMA, constant:V or", conf)
            : null,
        prior == null ? null : read(prior, Setting.PRIOR + " takes", conf));
  }

  private static Model read(String path, String takes, Configuration conf) {
    try {
      return Uncheck.get(() -> Storage.read(Locations.path(path), conf));
    } catch (InputException e) {
      throw new InputException(takes + " an earlier run's DIR. " + e.getMessage(), e);
    }
  }

  /** The earlier model's parameters in the new model's layout; what it lacks starts at 0. */
  static double[] parameters(
      Setting setting,
      Model earlier,
      Architecture shape,
      PackedDataset data,
      Consumer<String> notes) {
    Architecture before = earlier.architecture();
    requireSame(setting, "hidden layers", before.hidden(), shape.hidden());
    requireSame(
        setting,
        "activation",
        OptionText.of(before.activation()),
        OptionText.of(shape.activation()));
    if (!earlier.labels().sameClasses(data.labels())) {
      requireSame(setting, "classes", earlier.labels().classes(), data.labels().classes());
    }
    requireSame(setting, "number of outputs", before.outputs(), shape.outputs());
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
      throw new InputException(setting + ": the earlier model has none of this data's features.");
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

  static void requireSame(Setting setting, String what, Object before, Object now) {
    if (!before.equals(now)) {
      throw new InputException(
          "%s: the earlier model has the %s %s, and this one %s. Start from a model like this one, or drop %1$s."
              .formatted(setting, what, before, now));
    }
  }

  /** The start of a run that has no earlier model. Biases begin at zero, but under a log link. */
  static double[] cold(@Nullable Start start, Problem problem, long seed) {
    Architecture shape = problem.architecture();
    if (start == null) {
      return shape.isLinear() ? usual(problem.data()) : NetworkDefaults.start(problem, seed);
    }
    return start instanceof Start.Normal normal
        ? Starts.normal(shape, normal.sigma(), seed)
        : Starts.constant(shape, start instanceof Start.Constant constant ? constant.value() : 0);
  }

  /** The same for a linear model without a choice of start. */
  static double[] usual(Data data) {
    Architecture shape = data.shape();
    double[] x = new double[shape.size()];
    if (shape.loss().hasLogLink() && shape.intercept()) {
      x[x.length - 1] = new DataStatistics(data).nullIntercept();
    }
    return x;
  }
}
