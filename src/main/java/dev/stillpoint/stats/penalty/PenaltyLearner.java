package dev.stillpoint.stats.penalty;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.objective.UserLoss;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.driver.Data;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Learns a strength for each group of features. {@link Evidence} does so alone where it can be
 * trusted. Elsewhere it errs by a factor, so it sets only the ratios of the strengths, and {@link
 * HeldOutScale} their level.
 */
public final class PenaltyLearner {
  /** The Hessian of so many features is inverted in a tenth of a second. */
  private static final int EXACT = 1024;

  /** Among more, it is a full matrix for this many. */
  private static final int BLOCK = 384;

  /** Each class has its own Hessian. All together hold at most so many numbers, or 64 MB. */
  private static final double MOST_ENTRIES = 1 << 23;

  /** How far each round may move a strength. A rough Hessian overshoots, so its steps shrink. */
  private static final double[] EXACT_REACH = {100, 100, 100, 30, 30, 10, 10, 10, 3, 3};

  private static final double[] ROUGH_REACH = {100, 10};

  /** A strength stays within this factor of the first. */
  private static final double RANGE = 1e6;

  /** The rounds end once the model would move by less than this, in squared standard errors. */
  private static final double SETTLED = 0.01;

  /** The gap of the fits on the way. Under an exact Hessian the last digits cost few passes. */
  private static final double EXACT_GAP = 1e-8;

  private static final double ROUGH_GAP = 1e-4;

  /** Each fit starts near its optimum, if it has one. */
  private static final int MOST_EPOCHS = 20;

  /** The corner of the hinge is rounded off over this width. */
  private static final double SMOOTHING = 0.5;

  /** Huber's width is this times the root mean square of the slopes: the usual 1.35 sigma. */
  private static final double WIDTH = 1.6;

  private final Data stored;
  private final Observed observed;

  private final Groups groups;
  private final Function<Scaling, Constraint> bounds;
  private final double l2;
  private final BatchSettings settings;

  /** With the loss that stands in for the given one. */
  private Scaling units;

  /**
   * The strengths, and a point near the optimum under them.
   *
   * @param point on the features as given
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Learnt(double[] strengths, double[] point) {}

  /**
   * For some rows, unscaled.
   *
   * @param units in which the penalty takes the features
   * @param bounds the constraint under a scaling
   */
  public PenaltyLearner(
      Data stored,
      Observed observed,
      Scaling units,
      Groups groups,
      Function<Scaling, Constraint> bounds,
      long seed) {
    this.stored = stored;
    this.observed = observed;
    this.units = units;
    this.groups = groups;
    this.bounds = bounds;
    l2 = 1 / (observed.perWeight() * stored.weight());
    double gap = isExact(units.shape()) ? EXACT_GAP : ROUGH_GAP;
    settings =
        new BatchSettings(
            BatchSettings.Choice.LBFGS,
            seed,
            0,
            0,
            0,
            MOST_EPOCHS,
            new Stopping(0, gap, 0),
            BatchSettings.Check.NONE);
  }

  /** Whether the Hessian is taken whole, so that no random choice of rows enters the strengths. */
  public static boolean isExact(Architecture shape) {
    return shape.features() <= Math.min(EXACT, widest(shape));
  }

  private static int widest(Architecture shape) {
    return (int) Math.sqrt(MOST_ENTRIES / shape.margins());
  }

  /**
   * The evidence needs the whole Hessian and a true likelihood. Unless that is normal, Laplace's
   * approximation of it needs a few observations for each feature too. Rates are nearly normal.
   */
  private boolean trustsEvidence() {
    Architecture shape = stored.shape();
    Loss loss = shape.loss();
    boolean likelihood =
        (loss instanceof Family || loss.isProbabilistic()) && observed.classFactors().isEmpty();
    return isExact(shape)
        && (observed.rates()
            || (likelihood && (loss.isQuadratic() || 1 / l2 >= 2.0 * shape.features())));
  }

  /**
   * Takes some dozens of passes.
   *
   * @param start on the features as given
   * @param room how many models the driver can fit at once
   */
  public Learnt learn(double[] start, int room) {
    Loss loss = stored.shape().loss();
    use(loss.smoothed(SMOOTHING));
    if (loss.isRegression() && new DataStatistics(stored).labelMoments().deviation() == 0) {
      return new Learnt(firstStrengths(), start); // Equal labels leave no noise to measure.
    } else if (!loss.isRegression()
        || !Double.isFinite(loss.slopeBound())
        || loss instanceof UserLoss) {
      return search(start, room);
    }
    Learnt wide = search(widen(start, loss.slopeBound()), room);
    // A strength goes with E slope^2 / E curvature. For normal errors that is near t (2 - t) at t
    // times the usual width.
    double t = loss.slopeBound() / units.shape().loss().slopeBound();
    return new Learnt(byGroup(g -> t * (2 - t) * wide.strengths[g]), wide.point);
  }

  private void use(Loss loss) {
    units = Scaling.none(units.shape().withLoss(loss)).after(units);
  }

  /**
   * Where few residuals lie within Huber's width, the Hessian says little. So this takes a width of
   * their own size if that is larger (Huber 1964, proposal 2), and gives the last fit on the way.
   */
  private double[] widen(double[] start, double least) {
    double[] point = start;
    double width = Double.POSITIVE_INFINITY;
    double next = Math.max(least, new DataStatistics(stored).labelSize());
    while (next < 0.8 * width) {
      width = next;
      use(Losses.huber(width));
      Problem problem = problem(firstStrengths());
      try (Data data = problem.data()) {
        double[] x = fit(problem, point);
        next = Math.max(least, WIDTH * Math.sqrt(data.ask(new SlopeSquares(x, 0)).run().mean()));
        point = data.scaling().toOriginal(x);
      }
    }
    return point;
  }

  /** The optimum in the problem's own scale, from a start on the features as given. */
  private double[] fit(Problem problem, double[] start) {
    double[] from = problem.data().scaling().fromOriginal(start);
    return BatchSolver.fit(problem, settings, from).parameters();
  }

  private Learnt search(double[] start, int room) {
    boolean exact = isExact(units.shape());
    boolean holdsOut = !trustsEvidence() && (exact || stored.rows() >= 4 * HeldOutFifths.FOLDS);
    double[] first = firstStrengths();
    Learnt now = new Learnt(first, start);
    double[] reaches =
        holdsOut && groups.count() == 1 ? new double[0] : exact ? EXACT_REACH : ROUGH_REACH;
    for (int round = 0; round < reaches.length; round++) {
      double[] strengths = now.strengths;
      double reach = reaches[round];
      Problem problem = problem(strengths);
      try (Data data = problem.data()) {
        double[] x = fit(problem, now.point);
        Evidence found =
            Evidence.at(
                problem,
                x,
                groups,
                observed.rates(),
                exact ? EXACT : Math.min(BLOCK, widest(stored.shape())),
                byGroup(g -> Math.max(1 / reach, first[g] / RANGE / strengths[g])),
                byGroup(g -> Math.min(reach, first[g] * RANGE / strengths[g])),
                settings.seed());
        now =
            new Learnt(
                byGroup(g -> strengths[g] * found.factors()[g]),
                data.scaling().toOriginal(found.point()));
        if (!(found.move() > SETTLED)) {
          break;
        }
      }
    }
    return holdsOut ? rescaled(now, room) : now;
  }

  private Learnt rescaled(Learnt ratios, int room) {
    Problem problem = problem(ratios.strengths);
    try (Data data = problem.data();
        HeldOutScale scale =
            isExact(units.shape())
                ? new HeldOutSingly(problem, settings, observed)
                : new HeldOutFifths(problem, settings, room)) {
      // An observation on the wrong side costs about 1.
      double slight = data.shape().loss().isRegression() ? 0 : 0.5 / observed.perWeight();
      HeldOutScale.Trial best = scale.search(data.scaling().fromOriginal(ratios.point), slight);
      return new Learnt(
          byGroup(g -> ratios.strengths[g] * best.factor()),
          data.scaling().toOriginal(best.point()));
    }
  }

  /**
   * Those under which the groups are expected to explain equal parts of a third of a margin's usual
   * variance. They are on the strong side, where fits are quick.
   */
  private double[] firstStrengths() {
    DataStatistics statistics = new DataStatistics(stored);
    Loss loss = units.shape().loss();
    double dispersion = 1;
    if (loss.hasLogLink()) {
      DataStatistics.LabelMoments labels = statistics.labelMoments();
      dispersion =
          loss.typicalCurvature(labels.mean()) * Math.pow(labels.deviation() / labels.mean(), 2);
    }
    DataStatistics.FeatureSums sums = statistics.featureSums();
    double[] factors = units.factors();
    double[] variances =
        groups.sums(
            1,
            j -> {
              double factor = factors == null ? 1 : factors[j];
              double size = factor * sums.sizes()[j];
              double mean = units.shape().intercept() ? factor * sums.means()[j] : 0;
              // A scaled feature's variance is 1, which rounding may hide behind a large mean.
              return factor == 1 ? Math.max(0, size * size - mean * mean) : factor == 0 ? 0 : 1;
            });
    double scale = 3 * dispersion * groups.count();
    return byGroup(g -> scale * variances[g] > 0 ? Math.min(1e200, scale * variances[g]) : 1);
  }

  private Problem problem(double[] strengths) {
    Scaling scaling = groups.scaling(units, strengths);
    return new Problem(
        scaling.shape(),
        new Penalty(l2, 0, 0),
        bounds.apply(scaling),
        stored.scaled(scaling),
        null);
  }

  private double[] byGroup(IntToDoubleFunction value) {
    return IntStream.range(0, groups.count()).mapToDouble(value).toArray();
  }
}
