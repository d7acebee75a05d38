package dev.stillpoint.ml;

import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.linalg.Block;
import dev.stillpoint.linalg.Shard;
import dev.stillpoint.spark.Jobs;
import java.util.Arrays;
import org.apache.spark.api.java.JavaRDD;

/**
 * The spread of a regression's labels.
 *
 * @param variance weighted, and that of the population
 * @param bias a population variance over the unbiased one: 1 - 1/n if all weights are equal
 */
record LabelMoments(double variance, double bias) {
  static LabelMoments of(PackedDataset data) {
    double weight = data.weight();
    double mean = sums(data, 0)[0] / weight;
    double[] around = sums(data, mean);
    double drift = around[0] / weight;
    return new LabelMoments(
        Math.max(0, around[1] / weight - drift * drift), 1 - around[2] / (weight * weight));
  }

  /** The sums of w (y - centre), of w (y - centre)^2 and of w^2, added in shard order. */
  private static double[] sums(PackedDataset data, double centre) {
    double[] total = new double[3];
    JavaRDD<double[]> parts = data.shards().map(shard -> sums(shard, centre));
    for (double[] part : Jobs.run(parts.context(), parts::collect)) {
      Arrays.setAll(total, i -> total[i] + part[i]);
    }
    return total;
  }

  private static double[] sums(Shard shard, double centre) {
    double[] sums = new double[3];
    for (Block block : shard.blocks()) {
      for (int row = 0; row < block.labels().length; row++) {
        double distance = block.labels()[row] - centre;
        sums[0] += block.weight(row) * distance;
        sums[1] += block.weight(row) * distance * distance;
        sums[2] += block.weight(row) * block.weight(row);
      }
    }
    return sums;
  }
}
