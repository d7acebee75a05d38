package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.path.PathHistory;
import dev.stillpoint.optim.path.SharedFits;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.stats.folds.FoldDesign;
import dev.stillpoint.stats.folds.FoldSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the factor on all strengths under which held-out rows have the least loss. */
final class HeldOutScale implements AutoCloseable {
  static final int FOLDS = 5;

  /** Two penalties are compared on the same rows, so about this many tell them apart. */
  private static final double ENOUGH_ROWS = 4000;

  /** The loss is near a parabola in the logarithm over two such steps. */
  private static final double STEP = 3;

  private static final int MOST_STEPS = 12;

  /** A step that gains less than this share of the loss is the last. */
  private static final double FLAT = 1e-4;

  private final Problem all;
  private final BatchSettings settings;
  private final Data whole;
  private final List<Data> parts = new ArrayList<>();

  /** The folds' fits under one factor, and their loss summed over the held-out rows. */
  record Trial(double factor, double loss, List<PathHistory> histories) {
    double[] point() {
      return histories.get(0).stops().get(0).point();
    }
  }

  /**
   * For a problem whose strengths are all 1.
   *
   * @param room how many models the driver can fit at once
   */
  HeldOutScale(Problem all, BatchSettings settings, int room) {
    this.all = all;
    this.settings = settings;
    Data data = all.data();
    int classes =
        all.architecture().loss().isRegression() ? 1 : Math.max(2, data.shape().outputs());
    Folds drawn = new FoldDesign(data, classes, settings.seed()).stratified(FOLDS);
    FoldSizes ofDrawn = new FoldSizes(data, drawn, List.of());
    Folds folds =
        drawn.keeping(
            IntStream.range(0, classes)
                .filter(c -> IntStream.range(0, FOLDS).anyMatch(fold -> ofDrawn.holdsAll(fold, c)))
                .asDoubleStream()
                .toArray());
    FoldSizes sizes = new FoldSizes(data, folds, List.of());
    whole = data.within(Subset.all(folds));
    long wanted = Math.round(FOLDS * ENOUGH_ROWS / (double) data.rows());
    for (int fold = 0; fold < Math.max(1, Math.min(wanted, Math.min(room, FOLDS))); fold++) {
      parts.add(data.within(sizes.without(fold)).scaled(data.scaling()));
    }
  }

  /**
   * Steps downhill from a factor of 1, and ends at the vertex of the last three trials' parabola.
   */
  Trial search(double[] start) {
    Trial before = trial(1, parts.stream().map(part -> PathHistory.from(start)).toList());
    Trial best = trial(1 / STEP, before.histories);
    if (!(best.loss < before.loss)) {
      Trial weaker = best;
      best = before;
      before = weaker;
    }
    for (int step = 0; step < MOST_STEPS; step++) {
      Trial next = trial(best.factor * best.factor / before.factor, best.histories);
      if (!(next.loss < best.loss)) {
        double vertex = 0.5 * (before.loss - next.loss) / (before.loss - 2 * best.loss + next.loss);
        double factor = Math.pow(next.factor / best.factor, Double.isNaN(vertex) ? 0 : vertex);
        return new Trial(best.factor * factor, best.loss, best.histories);
      } else if (next.loss > (1 - FLAT) * best.loss) {
        return next;
      }
      before = best;
      best = next;
    }
    return best;
  }

  private Trial trial(double factor, List<PathHistory> histories) {
    Data data = all.data();
    double summed = factor * all.penalty().l2() * data.weight();
    List<Problem> problems =
        parts.stream()
            .map(
                part ->
                    new Problem(
                        all.architecture(),
                        new Penalty(summed / part.weight(), 0, 0),
                        all.constraint(),
                        part,
                        null))
            .toList();
    SharedFits fits = new SharedFits(whole, problems, histories, factor, settings);
    Inquiry.repeat(fits::advance).run();
    double loss = 0;
    List<PathHistory> longer = new ArrayList<>();
    for (int m = 0; m < parts.size(); m++) {
      Result fit = fits.results().get(m);
      var pass = new AnchorPass(fit.parameters(), data.shape().loss(), AnchorPass.Detail.SLOPES);
      loss += data.ask(pass).run().loss() * data.weight();
      loss -= fit.measurement().loss() * parts.get(m).weight();
      longer.add(histories.get(m).then(factor, fit.parameters(), 2));
    }
    return new Trial(factor, loss, longer);
  }

  @Override
  public void close() {
    parts.forEach(Data::close);
    whole.close();
  }
}
