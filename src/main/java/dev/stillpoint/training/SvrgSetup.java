package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.ALL_ROWS;
import static dev.stillpoint.training.TrainOptions.BATCH_SIZE;
import static dev.stillpoint.training.TrainOptions.EPOCHS;
import static dev.stillpoint.training.TrainOptions.GAP;
import static dev.stillpoint.training.TrainOptions.LOSS;
import static dev.stillpoint.training.TrainOptions.MEASURE_EVERY;
import static dev.stillpoint.training.TrainOptions.SEED;
import static dev.stillpoint.training.TrainOptions.STEPS;

import dev.stillpoint.optim.SvrgSettings;

/**
 * The settings of an svrg run.
 *
 * @param options those that they came from, with the default gap filled in
 */
record SvrgSetup(SvrgSettings settings, Options options) {
  static SvrgSetup of(Prepared prepared) {
    Options options = prepared.options();
    if (!TrainOptions.hasBudget(options) && !TrainOptions.stopping(options).hasTarget()) {
      options = options.with(GAP, SvrgSettings.defaultGap(options.get(LOSS)));
    }
    if (options.has(MEASURE_EVERY)) {
      prepared.note("svrg measures at each of its exact passes, so --measure-every has no effect.");
    }
    long batchSize =
        options
            .find(BATCH_SIZE)
            .map(size -> size.equals(ALL_ROWS) ? prepared.data().rows() : Long.parseLong(size))
            .orElse(0L);
    return new SvrgSetup(
        new SvrgSettings(
            options.get(SEED),
            batchSize,
            options.find(STEPS).orElse(0L),
            options.find(EPOCHS).orElse(0.0),
            TrainOptions.stopping(options)),
        options);
  }
}
