package dev.stillpoint.stats.penalty;

import dev.stillpoint.optim.path.PathHistory;
import java.util.Collections;
import java.util.List;

/** Finds the factor on all strengths under which held-out rows have the least loss. */
abstract class HeldOutScale implements AutoCloseable {
  /** The loss is near a parabola in the logarithm over two such steps. */
  private static final double STEP = 3;

  private static final int MOST_STEPS = 12;

  /** A step that gains less than this share of the loss is not taken. */
  private static final double FLAT = 1e-4;

  /** The fits under one factor, and their loss summed over the held-out rows. */
  record Trial(double factor, double loss, List<PathHistory> histories) {
    double[] point() {
      return histories.get(0).stops().get(0).point();
    }
  }

  /** How many fits a trial takes. */
  abstract int fits();

  /** Makes each fit from its history. */
  abstract Trial trial(double factor, List<PathHistory> histories);

  /**
   * Steps downhill from a factor of 1, and ends at the vertex of the last three trials' parabola.
   *
   * @param slight a gain that is not worth a step. On separable rows each step gains a large share
   *     of next to nothing
   */
  Trial search(double[] start, double slight) {
    Trial before = trial(1, Collections.nCopies(fits(), PathHistory.from(start)));
    Trial best = trial(1 / STEP, before.histories);
    if (!(best.loss < before.loss)) {
      Trial weaker = best;
      best = before;
      before = weaker;
    }
    for (int step = 0; step < MOST_STEPS; step++) {
      Trial next = trial(best.factor * best.factor / before.factor, best.histories);
      if (!(next.loss < best.loss)) {
        double vertex = 0.5 * (before.loss - next.loss) / (before.loss - 2 * best.loss + next.loss);
        double factor = Math.pow(next.factor / best.factor, Double.isNaN(vertex) ? 0 : vertex);
        return new Trial(best.factor * factor, best.loss, best.histories);
      } else if (best.loss - next.loss < Math.max(slight, FLAT * best.loss)) {
        return best;
      }
      before = best;
      best = next;
    }
    return best;
  }

  @Override
  public void close() {}
}
