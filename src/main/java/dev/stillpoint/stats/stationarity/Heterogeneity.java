package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.Pass;
import dev.stillpoint.rounds.question.WholeGradient;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import java.util.Locale;

/**
 * How much the partitions' own gradients differ at a point. Under local steps, this pulls each
 * partition towards its own optimum.
 *
 * @param partitions K, those that have rows
 * @param spread the root of the sum of p |grad f_k - grad f|^2, for shares p of the weight
 * @param ifShuffled its root mean square over random orders of rows of equal weight: the root of (K
 *     - 1) / (n - 1) times the variance of a row's gradient
 */
public record Heterogeneity(int partitions, double spread, double ifShuffled) {
  /** Shuffled rows exceed this ratio less than once in 300 times, even in one dimension. */
  private static final double BEYOND_CHANCE = 3;

  /** One pass. */
  public static Heterogeneity at(Data data, double[] x) {
    // A view of its own, since a pass's second moment depends on how batches are drawn.
    try (Data uniform = data.fork()) {
      Sums sums = uniform.ask(new Ask(x)).run();
      data.countRows(uniform.rowsRead());
      int partitions = (int) data.shards().stream().filter(shard -> shard.rows() > 0).count();
      double mean = Vectors.dot(sums.gradient, sums.gradient);
      double variance = Math.max(0, sums.ofRows - mean);
      return new Heterogeneity(
          partitions,
          partitions == 1 ? 0 : Math.sqrt(Math.max(0, sums.ofShards - mean)),
          Math.sqrt(variance * (partitions - 1) / (double) Math.max(1, data.rows() - 1)));
    }
  }

  /** Whether the partitions differ by more than chance. */
  public boolean beyondChance() {
    return spread > BEYOND_CHANCE * ifShuffled;
  }

  public String sentence() {
    if (partitions == 1) {
      return "There is one partition, so there are no others to drift from.";
    }
    return String.format(
        Locale.ROOT,
        "The gradients of the %,d partitions differ from their mean by %.3g, where shuffled rows would give %.3g.%s",
        partitions,
        spread,
        ifShuffled,
        beyondChance()
            ? " So local steps drift, each partition towards its own optimum. Shuffle the rows, or take fewer or smaller local steps."
            : "");
  }

  /** The means of the squared gradients of the shards and of the rows, and the loss's gradient. */
  @SuppressWarnings("ArrayRecordComponent")
  record Sums(double ofShards, double ofRows, @As(ArrayLayout.PARAMETERS) double[] gradient) {}

  @SuppressWarnings("ArrayRecordComponent")
  record Ask(@As(ArrayLayout.PARAMETERS) double[] point) implements Question<Sums> {
    @Override
    public Sums zero(Architecture shape, int shards) {
      return new Sums(0, 0, new double[point.length]);
    }

    @Override
    public Work<Sums> begin(LocalData data) {
      Work<Pass> work = new Pass.At(point).begin(data);
      return Work.of(
          work::add,
          () -> {
            Pass pass = work.end();
            WholeGradient shard = WholeGradient.of(data);
            double[] share = shard.of(pass.gradient(), data.tail(pass.gradient()));
            double square = shard.weight() > 0 ? Vectors.dot(share, share) / shard.weight() : 0;
            return new Sums(square, pass.secondMoment(), pass.gradient());
          });
    }
  }
}
