package dev.stillpoint.optim.problem;

import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.FeatureMeans;
import org.jspecify.annotations.Nullable;

/** A linear model's gradient and curvature moments at a point: one pass, when first needed. */
public final class PointMoments {
  /** The hinge has no curvature, so its corner is rounded off over this width. */
  private static final double SMOOTHING = 0.5;

  private final Data data;
  private final double[] point;
  private AnchorPass.@Nullable Answer sums;

  public PointMoments(Data data, double[] point) {
    this.data = data;
    this.point = point;
  }

  public double[] point() {
    return point;
  }

  /** The features' means, which a model keeps too, are found on the way. */
  public AnchorPass.Answer sums() {
    if (sums == null) {
      var pass =
          new AnchorPass(point, data.shape().loss().smoothed(SMOOTHING), AnchorPass.Detail.MOMENTS);
      sums =
          Inquiry.both(data.recall(new FeatureMeans()), data.ask(pass), (means, own) -> own).run();
    }
    return sums;
  }
}
