package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.batch.Quadratic;
import dev.stillpoint.optim.path.PathHistory;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import java.util.List;

/** Holds out each observation by itself, so that nothing is drawn. It needs the whole Hessian. */
final class HeldOutSingly extends HeldOutScale {
  private final Problem all;
  private final BatchSettings settings;
  private final double[] shares;

  /** For a problem whose strengths are all 1. */
  HeldOutSingly(Problem all, BatchSettings settings, Observed observed) {
    this.all = all;
    this.settings = settings;
    List<Double> factors = observed.classFactors();
    // Where a unit of weight is less than an observation, a row is left out whole.
    double unit = observed.perWeight() < 1 ? 1 : 1 / all.data().weight();
    shares =
        factors.isEmpty()
            ? new double[] {unit}
            : factors.stream().mapToDouble(factor -> factor * unit).toArray();
  }

  @Override
  int fits() {
    return 1;
  }

  @Override
  Trial trial(double factor, List<PathHistory> histories) {
    Problem problem = all.under(new Penalty(factor * all.penalty().l2(), 0, 0));
    double[] start = histories.get(0).stops().get(0).point();
    double[] x = BatchSolver.fit(problem, settings, start).parameters();
    Quadratic model =
        Quadratic.at(problem, x, all.architecture().features(), settings.seed()).run();
    double loss = model.leftOutLoss(shares).run() * all.data().weight();
    return new Trial(factor, loss, List.of(PathHistory.from(x)));
  }
}
