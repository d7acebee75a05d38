package dev.stillpoint.training;

import dev.stillpoint.Setting;
import dev.stillpoint.optim.SvrgSettings;
import dev.stillpoint.options.BatchSize;
import dev.stillpoint.options.StoppingOptions;
import dev.stillpoint.options.TrainOptions;
import java.util.Objects;

/**
 * The settings of an svrg run.
 *
 * @param options those that they came from, with the default gap filled in
 */
record SvrgSetup(SvrgSettings settings, TrainOptions options) {
  static SvrgSetup of(LoadedProblem loaded) {
    TrainOptions options = loaded.options();
    StoppingOptions given = options.stopping();
    if (!given.hasBudget() && !given.rules().hasTarget()) {
      options = options.with(Setting.GAP, SvrgSettings.defaultGap(options.objective().loss()));
    }
    if (given.measureEvery() != null) {
      loaded.note(
          "Every exact pass is measured, so "
              + Setting.MEASURE_EVERY
              + " has an effect only on sgd.");
    }
    BatchSize batchSize = options.solver().batchSize();
    return new SvrgSetup(
        new SvrgSettings(
            options.solver().seed(),
            batchSize == null ? 0 : batchSize.of(loaded.data().rows()),
            Objects.requireNonNullElse(given.steps(), 0L),
            Objects.requireNonNullElse(given.epochs(), 0.0),
            options.stopping().rules()),
        options);
  }
}
