package dev.stillpoint.stats.folds;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** How the rows and their weight fall into folds and classes. */
public final class FoldSizes {
  private final Folds folds;
  private final Count.Answer counts;
  private final List<Double> packedFactors;

  /**
   * Takes one round.
   *
   * @param packedFactors what the shards' weights were multiplied by to balance the classes of all
   *     rows; empty if they were not
   */
  public FoldSizes(Data data, Folds folds, List<Double> packedFactors) {
    this.folds = folds;
    this.packedFactors = packedFactors;
    counts = data.ask(new Count(folds)).run();
  }

  /** The rows of a fold that have weight. */
  public long rows(int fold) {
    int from = fold * folds.classes();
    return (long) Arrays.stream(counts.rows(), from, from + folds.classes()).sum();
  }

  /** The rows of all other folds that have weight. */
  public long rowsWithout(int fold) {
    return (long) Arrays.stream(counts.rows()).sum() - rows(fold);
  }

  /** The weight of a class in a fold, as the input gave it. */
  public double weight(int fold, int c) {
    return counts.weights()[fold * folds.classes() + c]
        / (packedFactors.isEmpty() ? 1 : packedFactors.get(c));
  }

  /** The weight of a class in all other folds. */
  public double weightWithout(int fold, int c) {
    return IntStream.rangeClosed(0, folds.count())
        .filter(other -> other != fold)
        .mapToDouble(other -> weight(other, c))
        .sum();
  }

  /** Whether a class has weight in this fold alone. */
  public boolean holdsAll(int fold, int c) {
    return weight(fold, c) > 0 && weightWithout(fold, c) == 0;
  }

  /** The classes that have weight in one fold alone, ascending. */
  public double[] confinedClasses() {
    return IntStream.range(0, folds.classes())
        .filter(c -> IntStream.range(0, folds.count()).anyMatch(fold -> holdsAll(fold, c)))
        .asDoubleStream()
        .toArray();
  }

  /** The rows that a fold's model is trained on, with their classes balanced among themselves. */
  public Subset without(int fold) {
    double[] totals =
        IntStream.range(0, folds.classes()).mapToDouble(c -> weightWithout(fold, c)).toArray();
    double share = Arrays.stream(totals).filter(total -> total > 0).average().orElse(0);
    double[] factors = new double[packedFactors.size()];
    Arrays.setAll(factors, c -> totals[c] > 0 ? share / totals[c] / packedFactors.get(c) : 1);
    return new Subset(folds, fold, factors, Arrays.stream(totals).sum());
  }

  /** Counts the rows that have weight, by fold and then by class. */
  record Count(Folds folds) implements Question<Count.Answer> {
    /**
     * The rows that are never held out come last.
     *
     * @param rows as the input has them: a rate counts once, as its first part's class
     * @param secondParts the other parts of the rates
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Answer(double[] rows, double[] weights, double[] secondParts) {}

    @Override
    public Answer zero(Architecture shape, int shards) {
      int size = (folds.count() + 1) * folds.classes();
      return new Answer(new double[size], new double[size], new double[size]);
    }

    @Override
    public boolean isPass() {
      return false;
    }

    @Override
    public Work<Answer> begin(LocalData data) {
      Answer counts = zero(data.shape, 1);
      int[] foldOf = folds.assign(data.shard);
      int at = 0;
      for (Block block : data.shard.blocks()) {
        for (int row = 0; row < block.rows().count(); row++) {
          int cell = foldOf[at++] * folds.classes() + folds.classOf(block.labels()[row]);
          counts.rows[cell] += block.weight(row) > 0 && !block.continuesRow(row) ? 1 : 0;
          counts.secondParts[cell] += block.continuesRow(row) ? 1 : 0;
          counts.weights[cell] += block.weight(row);
        }
      }
      return () -> counts;
    }
  }
}
