package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.rounds.question.WholeGradient;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;

/**
 * A round of local SGD. Each shard starts at x and takes H steps, each along its part of the next
 * batch over its share p of the weight, plus the penalty's gradient. The mean of the shards' end
 * points, weighted by p, is x - eta H g, where g is the answer.
 *
 * @param round counted from 0; it uses the batches from round times H on
 * @param units the penalty's, or empty
 * @param clip the greatest length of each local gradient
 */
@SuppressWarnings("ArrayRecordComponent")
record LocalSteps(
    double[] point,
    int stream,
    long round,
    double stepSize,
    double l2,
    double nonconvex,
    double[] units,
    double clip,
    RescaledStep.Coordinates coordinates)
    implements Question<LocalSteps.Answer> {
  /** The means of the local gradients and of the shares clipped off them, and the rows drawn. */
  record Answer(double[] gradient, double clipped, long rows) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[point.length], 0, 0);
  }

  @Override
  public boolean isPass() {
    return false;
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    WholeGradient shard = WholeGradient.of(data);
    Penalty penalty = new Penalty(l2, 0, nonconvex, units.length == 0 ? null : units, null);
    int steps = data.context.draws().sampler().localSteps();
    double[] x = point.clone();
    double[] mean = data.zeros(x.length);
    double clipped = 0;
    long rows = 0;
    for (int h = 0; h < steps && shard.weight() > 0; h++) {
      double[] g = shard.ofBatch(x, stream, round * steps + h);
      rows += shard.drawn();
      Vectors.scale(1 / shard.weight(), g);
      penalty.addGradient(x, data.shape.weights(), g);
      clipped += shard.weight() / steps * clip(g, clip);
      Vectors.axpy(shard.weight() / steps, g, mean);
      coordinates.toDirection(data.shape, g);
      Vectors.axpy(-stepSize, g, x); // x <- x - eta g
    }
    Answer answer = new Answer(mean, clipped, rows);
    return () -> answer;
  }

  /** Scales g down to a length, if it is longer. Returns the share of it that was cut off. */
  static double clip(double[] g, double length) {
    double norm = Double.isFinite(length) ? Vectors.norm(g) : 0;
    if (norm > length) {
      Vectors.scale(length / norm, g);
      return 1 - length / norm;
    }
    return 0;
  }
}
