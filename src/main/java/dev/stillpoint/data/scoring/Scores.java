package dev.stillpoint.data.scoring;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.metrics.LevelTally;
import dev.stillpoint.model.metrics.Lift;
import dev.stillpoint.model.metrics.ScoreCounts;
import dev.stillpoint.model.metrics.Tally;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of the scored rows of a partition. Each row may have been scored by another model.
 */
public final class Scores implements Serializable {
  private static final long serialVersionUID = 1L;
  final Tally tally;

  /** Null for classes. */
  final @Nullable LevelTally levels;

  /** Those of each block: of two classes, or of a regression's rates as {@link Lift} takes them. */
  final ArrayList<ScoreCounts> counts = new ArrayList<>();

  /** Of two classes, the same for the offsets in place of the scores. */
  final ArrayList<ScoreCounts> offsets = new ArrayList<>();

  private final Labels labels;
  private final boolean logLink;
  private final int width;

  /** For models with this one's loss, features and labels. */
  public Scores(Model model) {
    tally = new Tally(model);
    labels = model.labels();
    levels = labels.classes().isEmpty() ? new LevelTally(model) : null;
    width = model.architecture().features();
    logLink = model.architecture().loss().hasLogLink();
  }

  /** Adds some of a block's rows, given the scorer for each by its place in the block. */
  public void add(Block block, int[] rows, IntFunction<Scorer> scorers) {
    if (levels != null) {
      addNumbers(block, rows, scorers, levels);
      return;
    }
    boolean ranked = labels.classes().size() == 2;
    double[] scores = new double[rows.length];
    double[][] byClass = new double[2][rows.length];
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      Prediction prediction = scorers.apply(row).score(block.rows(), row, block.offset(row));
      tally.add(prediction, block.labels()[row], block.weight(row), block.offset(row));
      if (ranked) {
        scores[i] = prediction.score();
        byClass[labels.classOf(block.labels()[row])][i] = block.weight(row);
      }
    }
    if (ranked) {
      counts.add(ScoreCounts.of(scores, byClass[1], byClass[0]));
      Arrays.setAll(scores, i -> block.offset(rows[i]));
      offsets.add(ScoreCounts.of(scores, byClass[1], byClass[0]));
    }
  }

  private void addNumbers(Block block, int[] rows, IntFunction<Scorer> scorers, LevelTally sums) {
    Rows features = inOneLayout(block.rows());
    double[] rates = new double[rows.length];
    double[] actual = new double[rows.length];
    double[] exposures = new double[rows.length];
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      double offset = block.offset(row);
      double label = block.labels()[row];
      double weight = block.weight(row);
      // Scored without the exposure: dividing it out again would part equal rates by rounding.
      Prediction unit = scorers.apply(row).score(features, row, logLink ? 0 : offset);
      double output = unit.outputs()[0] + (logLink ? offset : 0);
      double exposure = logLink ? Math.exp(offset) : 1;
      tally.addNumber(output, label, weight, offset);
      sums.add(features, row, output, label, weight, exposure);
      rates[i] = unit.score();
      exposures[i] = weight * exposure;
      actual[i] = exposures[i] == 0 ? 0 : weight * label;
    }
    counts.add(ScoreCounts.of(rates, actual, exposures));
  }

  /** Dense rows add their terms in another order, so equal rows of two blocks might not tie. */
  private Rows inOneLayout(Rows rows) {
    return rows instanceof DenseRows
        ? SparseRows.renumbered(rows, IntStream.range(0, width).toArray())
        : rows;
  }
}
