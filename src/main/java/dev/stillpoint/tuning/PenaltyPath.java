package dev.stillpoint.tuning;

import dev.stillpoint.parallel.Subset;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.problem.Penalty;
import dev.stillpoint.solver.batch.BatchSettings;
import dev.stillpoint.solver.path.SharedFits;
import dev.stillpoint.solver.path.Trail;
import dev.stillpoint.training.BatchSetup;
import dev.stillpoint.training.LoadedProblem;
import java.util.List;

/** Takes one model down a path of penalties, with no rows held out. */
public final class PenaltyPath {
  private final LoadedProblem loaded;
  private final Penalty units;
  private final BatchSettings settings;
  private final Data whole;
  private Trail trail;
  private double ratio;

  /** With the two parts of each penalty multiplied by their units. */
  public PenaltyPath(LoadedProblem loaded, Penalty units) {
    this.loaded = loaded;
    this.units = units;
    settings = BatchSetup.of(loaded).settings();
    whole = loaded.problem().data().within(Subset.ALL);
    trail = Trail.from(loaded.start(0));
  }

  static Penalty penalty(Penalty units, double l1Ratio, double lambda) {
    return new Penalty(units.l2() * (lambda * (1 - l1Ratio)), units.l1() * (lambda * l1Ratio), 0);
  }

  /** Solves for the next penalty, and gives its problem with that solution for its start. */
  public LoadedProblem at(double l1Ratio, double lambda) {
    trail = l1Ratio == ratio ? trail : Trail.from(loaded.start(0));
    ratio = l1Ratio;
    Penalty penalty = penalty(units, l1Ratio, lambda);
    SharedFits fit =
        new SharedFits(
            whole, List.of(loaded.problem().under(penalty)), List.of(trail), lambda, settings);
    Inquiry.repeat(fit::advance).run();
    double[] solution = fit.results().get(0).parameters();
    trail = trail.then(lambda, solution, Trail.LONGEST);
    return loaded.at(penalty, solution);
  }
}
