package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.BatchGradients;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The bytes that the partitions send for one step of one replica, in expectation. */
public final class Traffic {
  /** A reply's lengths and status, and the number of rows drawn. */
  private static final int FRAME = 24;

  /** The same after local steps, whose reply is encoded as a general question's. */
  private static final int LOCAL_FRAME = 52;

  private Traffic() {}

  /** For sparse steps it takes a pass the first time, and assumes that the partitions are alike. */
  public static double bytesPerStep(Problem problem, Sampler sampler) {
    Data data = problem.data();
    Architecture shape = problem.architecture();
    if (sampler.localSteps() > 1) { // Each sends the mean of its local gradients, whole.
      return data.shards().size() * (LOCAL_FRAME + (double) Double.BYTES * shape.size());
    }
    Compression compression = sampler.compression();
    boolean sparse = !sampler.takesEveryRow() && BatchGradients.isSparse(data, sampler.batchSize());
    double bytes = 0;
    Map<Integer, Double> featuresByRows = new HashMap<>();
    for (ShardInfo shard : data.shards()) {
      double share = (double) shard.rows() / data.rows();
      if (share == 0) {
        continue;
      }
      // A partition that drew a row sends its gradient, and the sum of the rows' squared ones.
      double sends = sampler.takesEveryRow() ? 1 : hit(share, sampler);
      bytes += FRAME + sends * Double.BYTES;
      if (!compression.isNone()) {
        Compression.Message message = compression.blank(shape.size());
        bytes +=
            sends * (Long.BYTES + 4.0 * message.codes().length + 8.0 * message.values().length);
      } else if (sparse) {
        double features =
            featuresByRows.computeIfAbsent(
                shard.rows(),
                rows ->
                    Arrays.stream(problem.statistics().featureSums().present())
                        .map(present -> hit(share * present, sampler))
                        .sum());
        bytes +=
            Integer.BYTES + features * (4 + 8.0 * shape.margins()) + sends * 8 * shape.tailSize();
      } else {
        int places = shard.width() < shape.features() ? Integer.BYTES : 0;
        bytes +=
            sends * (shard.width() * (places + 8.0 * shape.margins()) + 8.0 * shape.tailSize());
      }
    }
    return bytes;
  }

  /** The chance that a batch has a row from a set that holds this share of them. */
  private static double hit(double share, Sampler sampler) {
    return -Math.expm1(sampler.batchSize() * Math.log1p(-Math.min(1, share)));
  }
}
