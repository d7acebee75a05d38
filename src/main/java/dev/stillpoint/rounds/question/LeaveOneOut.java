package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.Gram;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.OutputLoss;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Asks by how much the mean loss at an optimum would rise if each observation were scored by a fit
 * without it. One Newton step stands in for that fit (Rad and Maleki 2020): a margin moves by slope
 * * h / (1 - curvature * h), where h is the observation's share of the weight times a^T H^-1 a. A
 * row of weight 2 is two observations, so it counts as that row twice.
 *
 * @param sample the rows of which H was made, over all features
 * @param inverses by margin, the lower triangle of H^-1 over (a - shift, 1)
 * @param shares of one observation in the weight: by class, or one for all
 */
@SuppressWarnings("ArrayRecordComponent")
public record LeaveOneOut(CurvatureSample sample, double[] inverses, double[] shares)
    implements Question<LeaveOneOut.Answer> {
  /** Rounding or the sample can take 1 - curvature * h to 0 and below. */
  private static final double LEAST_LEFT = 1e-8;

  /** The rise. */
  public record Answer(double rise) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(0);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    return new Rise(data);
  }

  private final class Rise implements Work<Answer> {
    private final CurvatureSample.Drawn drawn;
    private final OutputLoss formulas;
    private final int[] places;
    private final int[] shifted;

    /** A row as (a - shift, 1), and the places of its entries. */
    private final double[] row = new double[sample.shift().length + 1];

    private final int[] entries = new int[row.length];
    private int count;

    private final double[] margins;
    private final double[] slopes;
    private final double[] curvatures;
    private double sum;

    Rise(LocalData data) {
      drawn = sample.new Drawn(data);
      formulas = data.shape.loss().formulas(data.k);
      places = data.places(sample.features());
      shifted = IntStream.range(0, row.length - 1).filter(i -> sample.shift()[i] != 0).toArray();
      margins = new double[data.k];
      slopes = new double[data.k];
      curvatures = new double[data.k];
    }

    @Override
    public void add(Sweep sweep) {
      drawn.draw(sweep);
      int k = margins.length;
      double[] all = new double[drawn.count * k];
      drawn.margins(sweep, sample.weights(), sample.intercepts(), all);
      for (int i = 0; i < drawn.count; i++) {
        double[] label = {sweep.chunk.labels[drawn.places[i]]};
        double factor = sweep.chunk.factors[drawn.places[i]];
        double[] weight = {factor / drawn.chances[i]};
        double share =
            Math.min(factor, shares[shares.length == 1 ? 0 : (int) Math.max(0, label[0])]);
        System.arraycopy(all, i * k, margins, 0, k);
        sum -= formulas.slopes(1, margins, label, weight, slopes);
        formulas.curvatureWeight(1, margins, label, slopes, curvatures);
        read(sweep, drawn.rows[i]);
        for (int c = 0; c < k; c++) {
          double h = share * squaredLength(c * Gram.triangle(row.length));
          margins[c] += slopes[c] * h / Math.max(LEAST_LEFT, 1 - curvatures[c] * h);
        }
        sum += formulas.slopes(1, margins, label, weight, slopes);
      }
    }

    private void read(Sweep sweep, int number) {
      for (int e = 0; e < count; e++) {
        row[entries[e]] = 0;
      }
      count = 0;
      for (int i : shifted) {
        set(i, -sample.shift()[i]);
      }
      set(row.length - 1, 1);
      sweep
          .rows()
          .forEach(
              number,
              (column, value) -> {
                int i = places[column];
                if (i >= 0 && row[i] == 0) {
                  set(i, value);
                } else if (i >= 0) {
                  row[i] += value;
                }
              });
      Arrays.sort(entries, 0, count);
    }

    private void set(int place, double value) {
      entries[count++] = place;
      row[place] = value;
    }

    /** Of the row, under the triangle that starts at a place. */
    private double squaredLength(int start) {
      boolean dense = 4 * count > row.length;
      double length = 0;
      for (int e = 0; e < count; e++) {
        int i = entries[e];
        int at = start + Gram.triangle(i);
        double before = dense ? Vectors.dot(inverses, at, row, 0, i) : 0;
        for (int other = 0; !dense && other < e; other++) {
          before += inverses[at + entries[other]] * row[entries[other]];
        }
        length += row[i] * (2 * before + inverses[at + i] * row[i]);
      }
      return length;
    }

    @Override
    public Answer end() {
      return new Answer(sum);
    }
  }
}
