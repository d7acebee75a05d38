package dev.stillpoint.rounds.question;

import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.objective.OutputLoss;
import dev.stillpoint.math.sampling.Hash;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Sweep;
import java.util.Arrays;

/**
 * Rows that stand in for all in the Hessian of some features. A row's chance grows with its
 * leverage, so that rare features and outliers are seen. It is a function of these fields and the
 * row alone, so a later question can draw the same rows again. Features are as the workers hold
 * them.
 *
 * @param weights of the point at which the curvature is taken
 * @param width over which the loss's corner is smoothed, if it has one
 * @param features ascending
 * @param shift for each of those, what is taken off it so that its variance keeps its digits
 * @param leverage for each, and then the constant 1: a row's chance is the sum of these times its
 *     squared entries, times its share of the weight and its curvature weight
 * @param looked the share of the rows that have a chance at all
 */
@SuppressWarnings("ArrayRecordComponent")
public record CurvatureSample(
    @As(ArrayLayout.COLUMNS) double[] weights,
    double[] intercepts,
    double width,
    int[] features,
    double[] shift,
    double[] leverage,
    double looked,
    long key) {

  /** The same rows, for a view in which each has this many times its share of the weight. */
  public CurvatureSample reweighted(double factor) {
    double[] less = Arrays.stream(leverage).map(each -> each / factor).toArray();
    return new CurvatureSample(weights, intercepts, width, features, shift, less, looked, key);
  }

  /** Finds the drawn rows of one chunk after another. */
  final class Drawn {
    /** How many there are, their places in the chunk, and their numbers in its block. */
    int count;

    final int[] places = new int[Chunk.CAPACITY];
    final int[] rows = new int[Chunk.CAPACITY];

    /** The chance with which each was drawn. */
    final double[] chances = new double[Chunk.CAPACITY];

    /** By drawn row and margin: its share of the weight times its curvature, over its chance. */
    final double[] curvatures;

    private final LocalData data;
    private final OutputLoss formulas;
    private final double[] byColumn;
    private final Chunk looks;
    private final double[] dice = new double[Chunk.CAPACITY];
    private final double[] lengths = new double[Chunk.CAPACITY];

    Drawn(LocalData data) {
      this.data = data;
      formulas = data.shape.loss().smoothed(width).formulas(data.k);
      int[] placeOf = data.places(features);
      byColumn = data.zeros(placeOf.length);
      for (int j = 0; j < placeOf.length; j++) {
        byColumn[j] = placeOf[j] < 0 ? 0 : leverage[placeOf[j]];
      }
      looks = new Chunk(data.k);
      curvatures = new double[Chunk.CAPACITY * data.k];
    }

    void draw(Sweep sweep) {
      int k = data.k;
      int seen = look(sweep);
      count = 0;
      if (seen == 0) {
        return;
      }
      margins(sweep, seen, looked, weights, intercepts, looks.margins);
      sweep.marginsOf(rows, seen, looked, byColumn, k, true, lengths);
      formulas.slopes(seen, looks.margins, looks.labels, looks.factors, looks.slopes);
      formulas.curvatureWeight(seen, looks.margins, looks.labels, looks.slopes, curvatures);
      for (int i = 0; i < seen; i++) {
        double curvature = 0;
        for (int c = 0; c < k; c++) {
          curvature += curvatures[i * k + c];
        }
        double chance =
            Math.min(
                looked, looks.factors[i] * curvature * (lengths[i] + leverage[features.length]));
        if (dice[i] < chance) {
          for (int c = 0; c < k; c++) {
            curvatures[count * k + c] = curvatures[i * k + c] * looks.factors[i] / chance;
          }
          chances[count] = chance;
          places[count] = places[i];
          rows[count++] = rows[i];
        }
      }
    }

    private int look(Sweep sweep) {
      Chunk chunk = sweep.chunk;
      long first = data.shard.firstRow() + sweep.position();
      int seen = 0;
      for (int i = 0; i < chunk.count; i++) {
        dice[seen] = Hash.uniform(key, first + i);
        if (dice[seen] < looked && chunk.factors[i] > 0) {
          looks.labels[seen] = chunk.labels[i];
          looks.factors[seen] = chunk.factors[i];
          places[seen] = i;
          rows[seen++] = chunk.rows[i];
        }
      }
      return seen;
    }

    /** Sets the outputs of a model for the drawn rows. */
    void margins(Sweep sweep, double[] ofFeatures, double[] biases, double[] out) {
      margins(sweep, count, 0, ofFeatures, biases, out);
    }

    private void margins(
        Sweep sweep, int listed, double share, double[] ofFeatures, double[] biases, double[] out) {
      int k = data.k;
      sweep.marginsOf(rows, listed, share, ofFeatures, k, false, out);
      for (int i = 0; i < listed; i++) {
        double offset = sweep.chunk.hasOffsets ? sweep.chunk.offsets[places[i]] : 0;
        for (int c = 0; c < k; c++) {
          out[i * k + c] += offset + (biases.length == 0 ? 0 : biases[c]);
        }
      }
    }
  }
}
