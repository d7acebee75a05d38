package dev.stillpoint.inference;

import dev.stillpoint.objective.Family;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.question.NullFit;
import dev.stillpoint.problem.DataStatistics;

/**
 * How well a {@link Family}'s model fits. A figure that does not exist is NaN.
 *
 * @param observations the sum of the weights, or under reliability weights the number of rows
 * @param rank the number of parameters that the data determines
 * @param nullDeviance of the intercept and the offsets alone
 * @param dispersion Pearson's chi-squared over the degrees of freedom; 1 where the family fixes it
 */
public record Deviances(
    double observations,
    int rank,
    double degreesOfFreedom,
    double deviance,
    double nullDeviance,
    double aic,
    double dispersion) {
  /**
   * At a point; one pass.
   *
   * @param reliability whether a row is one observation however heavy it is. The AIC is then that
   *     of R and MLlib, which count the dispersion as a parameter and take it from the deviance
   */
  public static Deviances at(Data data, double[] x, int rank, boolean reliability) {
    Family family = (Family) data.shape().loss();
    double weight = data.weight();
    double observations = reliability ? (double) data.rows() : weight;
    Residuals.Answer residuals = data.ask(new Residuals(x)).run();
    double deviance = 2 * weight * residuals.loss();
    double intercept = data.shape().intercept() ? new DataStatistics(data).nullIntercept() : 0;
    double dispersion =
        !family.hasDispersion()
            ? 1
            : observations > rank
                ? weight * residuals.pearson() / (observations - rank)
                : Double.NaN;
    boolean fromDeviance = family.isQuadratic() || (reliability && family.hasDispersion());
    double scale =
        fromDeviance ? deviance / (family.isQuadratic() ? observations : weight) : dispersion;
    SaturatedFit.Answer saturated = data.ask(new SaturatedFit(scale)).run();
    double constant =
        reliability && family.isQuadratic()
            ? observations * (saturated.mean() + 0.5 * Math.log(weight))
                + 0.5 * saturated.logShares()
            : weight * saturated.mean();
    int parameters = rank + (reliability && family.hasDispersion() ? 1 : 0);
    return new Deviances(
        observations,
        rank,
        observations - rank,
        deviance,
        2 * weight * data.recall(new NullFit(intercept)).run().loss(),
        deviance / scale - 2 * constant + 2 * parameters,
        dispersion);
  }

  /** The mean of the rows' {@link Family#information} at a point; one pass. */
  public static double meanInformation(Data data, double[] x) {
    return data.ask(new Residuals(x)).run().information();
  }
}
