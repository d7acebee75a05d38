package dev.stillpoint.run.training;

import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.model.features.HashedShares;
import dev.stillpoint.optim.problem.InterceptPrior;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.FeatureMeans;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Measures the {@link TrainingMoments} of a fitted linear model, in one pass, or two if several
 * columns are hashed.
 */
final class ModelMoments {
  /** How many arrays of the model's size it takes to measure them and to store them. */
  static final int VECTORS = 8;

  private ModelMoments() {}

  /** At a point of the problem, whose prior this is. */
  static TrainingMoments at(
      Problem problem, PointMoments there, @Nullable EarlierPrior prior, PackedDataset rows) {
    Data data = problem.data();
    Architecture shape = problem.architecture();
    double[] x = there.point();
    AnchorPass.Answer sums = there.sums();
    double[] held = data.recall(new FeatureMeans()).run().means();
    int k = shape.margins();
    double[] units = data.scaling().units();
    double[] means = new double[held.length];
    Arrays.setAll(means, j -> held[j] / data.columns().power(j));
    InterceptPrior before = prior == null ? null : prior.intercepts();
    double[] ofIntercepts = new double[shape.intercept() ? k : 0];
    Arrays.setAll(
        ofIntercepts,
        c ->
            data.weight() * sums.curvatureWeight()[c]
                + (before == null ? 0 : before.strengths()[c]));
    double[] weightedMeans = new double[shape.intercept() ? shape.weights() : 0];
    double[] curvatures = new double[shape.weights()];
    // What L1 has left out counts as unseen, so that the files grow only with the rest. A chain of
    // priors is no worse for it.
    boolean sparse = shape.hasManyFeatures() && problem.penalty().l1() > 0;
    boolean unused = false;
    for (int j = 0; j < curvatures.length; j++) {
      double power = data.columns().power(j / k);
      double mean =
          shape.intercept() && sums.first()[j] != 0
              ? sums.first()[j] / sums.curvatureWeight()[j % k]
              : 0;
      double ofRows = Math.max(0, sums.second()[j] - mean * sums.first()[j]) / (power * power);
      double ofPenalty = problem.penalty().ridge(j) / (units[j] == 0 ? 1 : units[j] * units[j]);
      mean /= power;
      if (before != null) {
        // As when two samples are pooled: the distance between their means adds to the variance.
        double share = before.strengths()[j % k] / ofIntercepts[j % k];
        double apart = before.means()[j] - mean;
        ofRows += share * sums.curvatureWeight()[j % k] * apart * apart;
        mean += share * apart;
      }
      unused = j % k == 0 ? sparse && shape.ignores(x, j / k) : unused;
      means[j / k] = unused ? 0 : means[j / k];
      curvatures[j] =
          Math.min(Double.MAX_VALUE, data.weight() * ((unused ? 0 : ofRows) + ofPenalty));
      if (shape.intercept() && !unused) {
        weightedMeans[j] = mean;
      }
    }
    double inherited = prior == null ? 0 : (1 - prior.forget()) * prior.ridge();
    return new TrainingMoments(
        means,
        curvatures,
        inherited + data.weight() * problem.penalty().l2(),
        weightedMeans,
        ofIntercepts,
        // A bucket's mean cannot tell whose values fell on it.
        HashedShares.names(rows.mapping()).size() < 2
            ? new double[0]
            : rows.meansOf(new HashedShares(rows.mapping(), data.scaling().toOriginal(x), k)));
  }
}
