package dev.stillpoint.training;

import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.parallel.question.AnchorPass;
import dev.stillpoint.parallel.question.FeatureMeans;
import dev.stillpoint.problem.Problem;
import java.util.Arrays;
import java.util.List;

/** Measures the {@link TrainingMoments} of a fitted linear model, in one pass. */
final class ModelMoments {
  /** The hinge has no curvature, so its corner is rounded off over this width. */
  private static final double SMOOTHING = 0.5;

  private ModelMoments() {}

  /**
   * At a point of the problem.
   *
   * @param inherited what the prior keeps of the earlier model's ridge
   */
  static TrainingMoments at(Problem problem, double[] x, double inherited) {
    Data data = problem.data();
    Architecture shape = problem.architecture();
    List<Record> answers =
        Inquiry.<Record>all(
                List.of(
                    data.recall(new FeatureMeans()).map(answer -> answer),
                    data.ask(
                            new AnchorPass(
                                x, shape.loss().smoothed(SMOOTHING), AnchorPass.Detail.MOMENTS))
                        .map(answer -> answer)))
            .run();
    double[] held = ((FeatureMeans.Answer) answers.get(0)).means();
    AnchorPass.Answer sums = (AnchorPass.Answer) answers.get(1);
    int k = shape.margins();
    double[] units = data.scaling().units();
    double[] means = new double[held.length];
    Arrays.setAll(means, j -> held[j] / data.columns().power(j));
    double[] curvatures = new double[shape.weights()];
    Arrays.setAll(
        curvatures,
        j -> {
          double followed =
              shape.intercept() && sums.first()[j] != 0
                  ? sums.first()[j] / sums.stiffness()[j % k] * sums.first()[j]
                  : 0;
          double ofRows =
              Math.max(0, sums.second()[j] - followed) / Math.pow(data.columns().power(j / k), 2);
          double ofPenalty = problem.penalty().ridge(j) / (units[j] == 0 ? 1 : units[j] * units[j]);
          return Math.min(Double.MAX_VALUE, data.weight() * (ofRows + ofPenalty));
        });
    return new TrainingMoments(
        means, curvatures, inherited + data.weight() * problem.penalty().l2());
  }
}
