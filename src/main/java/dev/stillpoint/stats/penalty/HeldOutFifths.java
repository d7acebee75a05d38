package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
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

/** Holds out random fifths of the rows. */
final class HeldOutFifths extends HeldOutScale {
  static final int FOLDS = 5;

  /** Two penalties are compared on the same rows, so about this many tell them apart. */
  private static final double ENOUGH_ROWS = 4000;

  private final Problem all;
  private final BatchSettings settings;
  private final Data whole;
  private final List<Data> parts = new ArrayList<>();

  /**
   * For a problem whose strengths are all 1.
   *
   * @param room how many models the driver can fit at once
   */
  HeldOutFifths(Problem all, BatchSettings settings, int room) {
    this.all = all;
    this.settings = settings;
    Data data = all.data();
    int classes =
        all.architecture().loss().isRegression() ? 1 : Math.max(2, data.shape().outputs());
    Folds drawn = new FoldDesign(data, classes, settings.seed()).stratified(FOLDS);
    Folds folds = drawn.keeping(new FoldSizes(data, drawn, List.of()).confinedClasses());
    FoldSizes sizes = new FoldSizes(data, folds, List.of());
    whole = data.within(Subset.all(folds));
    long wanted = Math.round(FOLDS * ENOUGH_ROWS / (double) data.rows());
    for (int fold = 0; fold < Math.max(1, Math.min(wanted, Math.min(room, FOLDS))); fold++) {
      parts.add(data.within(sizes.without(fold)).scaled(data.scaling()));
    }
  }

  @Override
  int fits() {
    return parts.size();
  }

  @Override
  Trial trial(double factor, List<PathHistory> histories) {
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
    List<Result> results;
    if (problems.size() == 1) {
      results =
          List.of(
              BatchSolver.fit(
                  problems.get(0), settings, histories.get(0).predict(problems.get(0), factor)));
    } else {
      SharedFits fits = new SharedFits(whole, problems, histories, factor, settings);
      Inquiry.repeat(fits::advance).run();
      results = fits.results();
    }
    double loss = 0;
    List<PathHistory> longer = new ArrayList<>();
    for (int m = 0; m < parts.size(); m++) {
      Result fit = results.get(m);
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
