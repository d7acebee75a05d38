package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.batch.Quadratic;
import dev.stillpoint.optim.problem.Problem;
import java.util.Arrays;

/**
 * One round towards the strengths under which the labels are most probable, if each group's weights
 * are drawn from a normal distribution with the variance dispersion / strength (MacKay 1992; Wood
 * and Fasiolo 2017). There, strength = dispersion * gamma / |w|^2 for each group, where gamma is
 * the number of its weights that the rows determine: the sum of 1 - ridge * (H^-1)_jj.
 *
 * @param factors what the strengths are to be multiplied by
 * @param point the optimum to expect under them, in the problem's own scale
 * @param move the squared distance to there, in standard errors
 */
@SuppressWarnings("ArrayRecordComponent")
record Evidence(double[] factors, double[] point, double move) {
  /** A column of noise needs many updates, as each raises its strength only a little. */
  private static final double MOST_UPDATES = 100;

  /** Each update inverts the block. All of a round may take about so many operations. */
  private static final double OPERATIONS = 2e9;

  /**
   * From the optimum of a problem whose strengths are all 1.
   *
   * @param rates whether some labels are shares, which vary less than one toss does
   * @param block the most features over which the Hessian is a full matrix
   * @param low the least factor for each group, and high the greatest
   */
  static Evidence at(
      Problem problem,
      double[] x,
      Groups groups,
      boolean rates,
      int block,
      double[] low,
      double[] high,
      long key) {
    Quadratic model = Quadratic.at(problem, x, block, key).run();
    int k = problem.architecture().margins();
    double l2 = problem.penalty().l2();
    // By the identity of the information, a slope's variance is the dispersion times the curvature.
    boolean dispersed = rates || problem.architecture().loss().isRegression();
    double inSample =
        dispersed
            ? problem.data().ask(new SlopeSquares(x, rates ? 1 / l2 : 0)).run().mean()
                / model.curvature()
            : 1;
    double cube = Math.pow(Math.min(block, problem.architecture().features()), 3);
    double updates = Math.min(MOST_UPDATES, OPERATIONS / (k * (cube + 100.0 * x.length / k)));
    double[] factors = new double[groups.count()];
    Arrays.fill(factors, 1);
    for (int update = 0; ; update++) {
      Quadratic.Optimum at = model.under(j -> l2 * (factors[groups.ofFeature()[j / k]] - 1));
      double[] squares = groups.sums(k, j -> at.point()[j] * at.point()[j]);
      double[] shares =
          groups.sums(
              k,
              j ->
                  at.variances()[j] == 0
                      ? 0
                      : 1 - l2 * factors[groups.ofFeature()[j / k]] * at.variances()[j]);
      // A fit has used up gamma of the 1 / l2 observations, and the intercept another.
      double left = Math.max(l2, 1 - l2 * (Arrays.stream(shares).sum() + 1));
      double dispersion = dispersed ? inSample / left : 1;
      if (update >= updates) {
        return new Evidence(factors, at.point(), 2 * at.fall() / (l2 * dispersion));
      }
      for (int g = 0; g < factors.length; g++) {
        // Softmax is flat along equal weights for all classes.
        double gamma = shares[g] * (k == 1 ? 1 : 1 - 1.0 / k);
        double wanted = gamma > 0 && squares[g] > 0 ? dispersion * gamma / squares[g] : high[g];
        factors[g] = Math.max(low[g], Math.min(high[g], wanted));
      }
    }
  }
}
