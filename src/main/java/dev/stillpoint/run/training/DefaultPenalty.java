package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.L2;

import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.run.options.TrainOptions;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The penalty of a linear model for which none is given, where it is not learnt. */
final class DefaultPenalty {
  private DefaultPenalty() {}

  static double observations(PackedDataset data) {
    return Math.max(data.weight(), (double) data.inputRows());
  }

  /**
   * One observation's worth: the loss's typical curvature over the number of observations. Huber's
   * is small where the labels are large, and 1/n would then outweigh the data.
   */
  static TrainOptions added(
      TrainOptions given,
      DataStatistics statistics,
      PackedDataset data,
      @Nullable EarlierPrior prior,
      Consumer<String> notes) {
    if (given.infers()) {
      return given.with(L2, 0.0);
    } else if (prior != null) {
      // The prior holds the earlier penalty, so only what is forgotten of it is added.
      return given.with(L2, prior.forgotten(data.weight()));
    }
    Loss loss = given.objective().loss();

    double observations = observations(data);
    double share =
        !loss.isRegression() || loss.isQuadratic()
            ? 1
            : Math.min(1, loss.typicalCurvature(statistics.labelSize()));
    notes.accept(
        String.format(
            Locale.ROOT,
            "No penalty was given, so %s is %s/%s = %.6g.",
            L2,
            share == 1 ? "1" : String.format(Locale.ROOT, "%.3g", share),
            observations == (double) data.inputRows() ? "n" : "(sum of weights)",
            share / observations));
    return given.with(L2, share / observations);
  }
}
