package dev.stillpoint.optim.batch;

import dev.stillpoint.math.linalg.Gram;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.optim.problem.InterceptPrior;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.HeavyRows;
import java.util.Arrays;
import java.util.List;

/**
 * Turns a pass's moments, and a sample's Gram matrices, into a {@link Preconditioner}.
 *
 * @param counts in how many rows each feature occurs
 * @param batchSize of the steps, or 0 if they are exact
 * @param ridges how often the diagonal outside the block counts L2
 */
@SuppressWarnings("ArrayRecordComponent")
record PreconditionerBuilder(Problem problem, double[] counts, long batchSize, double ridges) {
  /** A variance below this share of the mean square is lost to rounding. */
  private static final double SMALLEST_VARIANCE = 1e-14;

  /**
   * Under exact steps the diagonal counts the penalty this often. Scaling rare features apart leads
   * off the rows' span, in which the optimum lies.
   */
  private static final double WIDE_RIDGE = 3;

  /**
   * A sample may miss the rows that make up a variance, so none is taken for less than this share.
   */
  private static final double LEAST_SEEN = 0.25;

  /** For steps with a batch of this size, or exact ones if it is 0. */
  PreconditionerBuilder(Problem problem, double[] counts, long batchSize) {
    this(problem, counts, batchSize, batchSize == 0 ? WIDE_RIDGE : 1);
  }

  /** Puts a pass's first and second moments into the problem's units. */
  void rescale(AnchorPass.Answer pass) {
    int k = pass.curvatureWeight().length;
    for (int j = 0; problem.data().scaling().factors() != null && j < pass.first().length; j++) {
      double scale = problem.data().columns().scale(j / k);
      pass.first()[j] *= scale;
      pass.second()[j] *= scale * scale;
    }
  }

  /** A P without a block. It uses up the pass's moments. */
  Preconditioner diagonal(AnchorPass.Answer pass, List<HeavyRows.Row> heavy) {
    int k = pass.curvatureWeight().length;
    double[] h =
        Arrays.stream(pass.curvatureWeight()).map(each -> Math.max(each, 1e-300)).toArray();
    double[] mean = pass.first();
    double[] diagonal = pass.second();
    Woodbury.remove(heavy, k, mean, diagonal);
    InterceptPrior held = problem.penalty().intercepts();
    if (held != null) {
      held.addMoments(h, mean, diagonal);
    }
    for (int feature = 0, j = 0; j < mean.length; feature++) {
      double damping = damping(feature);
      for (int c = 0; c < k; c++, j++) {
        mean[j] /= h[c];
        double variance =
            Math.max(diagonal[j] - h[c] * mean[j] * mean[j], SMALLEST_VARIANCE * diagonal[j]);
        double entry = variance * damping + tailRidge(j);
        diagonal[j] = entry > 1e-300 ? entry : 1;
      }
    }

    return new Preconditioner(
        problem, new Preconditioner.State(h, mean, diagonal, new int[0], new double[0][][], heavy));
  }

  private double tailRidge(int j) {
    return problem.penalty().ridge(j) + (ridges - 1) * problem.penalty().l2();
  }

  /**
   * A batch that holds a rare feature at all sees it many times too heavy, so one row of a batch is
   * added to its variance.
   */
  private double damping(int feature) {
    return batchSize == 0
        ? 1
        : 1 + (problem.data().rows() / Math.max(1, counts[feature]) - 1) / batchSize;
  }

  /**
   * Such a P, whose arrays it uses up, with a block. Over the block all moments are the sample's
   * own, so that features which add up to another still do.
   *
   * @param share what the curvature is multiplied by; see {@link Smoothing}
   */
  Preconditioner withBlock(Preconditioner.State state, Passes.Grams found, double share) {
    int k = state.curvatureWeight().length;
    int[] block = BlockPlan.ranked(found.sample().features(), counts);
    double[][][] grams = new double[k][][];
    for (int c = 0; c < k; c++) {
      double[] shift = new double[block.length + 1];
      double[][] gram = unpack(found, block, c, share, shift);
      gram[0][0] = gram[0][0] > 1e-300 ? gram[0][0] : state.curvatureWeight()[c];
      state.curvatureWeight()[c] = gram[0][0];
      for (int i = 1; i <= block.length; i++) {
        int j = block[i - 1] * k + c;
        double damping = damping(block[i - 1]);
        double variance = (state.diagonal()[j] - tailRidge(j)) / damping;
        double offset = gram[i][0] / gram[0][0];
        double seen = Math.max(0, gram[i][i] - gram[i][0] * offset);
        double added =
            Math.max(0, LEAST_SEEN * variance - seen)
                + (damping - 1) * variance
                + problem.penalty().ridge(j);
        added = seen + added > 1e-300 ? added : 1;
        gram[i][i] += added;
        state.mean()[j] = shift[i] + offset;
        state.diagonal()[j] = seen + added;
      }
      grams[c] = gram;
    }

    return new Preconditioner(
        problem,
        new Preconditioner.State(
            state.curvatureWeight(), state.mean(), state.diagonal(), block, grams, List.of()));
  }

  /**
   * A margin's triangle in the block's order and the problem's units, with the prior's row. Sets
   * the shifts likewise.
   */
  private double[][] unpack(Passes.Grams found, int[] block, int c, double share, double[] shift) {
    int k = problem.architecture().margins();
    int size = block.length + 1;
    InterceptPrior held = problem.penalty().intercepts();
    int[] places = new int[size];
    double[] scale = new double[size];
    double[] priorRow = new double[size];
    places[0] = block.length;
    scale[0] = 1;
    priorRow[0] = 1;
    for (int i = 1; i < size; i++) {
      places[i] = Arrays.binarySearch(found.sample().features(), block[i - 1]);
      scale[i] = problem.data().columns().scale(block[i - 1]);
      shift[i] = found.sample().shift()[places[i]] * scale[i];
      priorRow[i] = held == null ? 0 : held.means()[block[i - 1] * k + c] - shift[i];
    }
    int[] starts =
        Arrays.stream(places)
            .map(place -> c * Gram.triangle(size) + Gram.triangle(place))
            .toArray();
    double[] packed = found.triangles();
    double[][] gram = new double[size][];
    for (int i = 0; i < size; i++) {
      gram[i] = new double[i + 1];
      for (int j = 0; j <= i; j++) {
        int at = places[j] <= places[i] ? starts[i] + places[j] : starts[j] + places[i];
        gram[i][j] = share * scale[i] * scale[j] * packed[at];
      }
      if (held != null) {
        Vectors.axpy(held.strengths()[c] * priorRow[i], priorRow, 0, gram[i], 0, i + 1);
      }
    }
    return gram;
  }
}
