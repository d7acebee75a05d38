package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import java.util.List;

/**
 * Polyak's heavy ball: v becomes B v + g, and x falls by eta v. In Nesterov's form (Sutskever et
 * al. 2013, with x the point that looks ahead) it falls by eta (g + B v).
 */
public record MomentumStep(double momentum, boolean nesterov) implements StepRule {
  /** The steps of a window are kept in blocks of so many. */
  private static final int BLOCK = 64;

  /** The entries of a linear map from (x, v) to x, to v, and to the growth of the average's sum. */
  private static final int MAP = 6;

  private static final double[] IDENTITY = {1, 0, 0, 1, 0, 0};

  /** A batch's noise is applied 1 / (1 - B) times over. */
  @Override
  public double stepSize(double plain, double reach, Sampler sampler) {
    return sampler.isExact() ? plain : (1 - momentum) * plain;
  }

  @Override
  public Weights start(Problem problem, int stream, double[] start) {
    return new Steps(problem, stream, start);
  }

  /**
   * Outside a batch g is l2 x, so a step is a linear map, and any run of steps is their product.
   */
  private final class Steps extends DeferredWeights {
    private final double[] velocity;

    /** For each step, the map from there to the end of its block, or to now. */
    private final double[] within = new double[MAP * window];

    /** For each block, the map from its end to now. */
    private final double[] across = new double[MAP * window / BLOCK];

    Steps(Problem problem, int stream, double[] start) {
      super(problem, stream, start);
      velocity = new double[start.length];
    }

    @Override
    double direction(int j, double gradient, double ridge) {
      velocity[j] = flushed(momentum * velocity[j] + gradient);
      return nesterov ? gradient + momentum * velocity[j] : velocity[j];
    }

    @Override
    double metric(int j) {
      return 1 - momentum;
    }

    @Override
    boolean canDefer(double stepSize, double averageWeight) {
      return true;
    }

    @Override
    void defer(int number, double stepSize, double averageWeight) {
      int block = number / BLOCK;
      System.arraycopy(IDENTITY, 0, within, MAP * number, MAP);
      System.arraycopy(IDENTITY, 0, across, MAP * block, MAP);
      extend(within, block * BLOCK, number + 1, stepSize, averageWeight);
      extend(across, 0, block, stepSize, averageWeight);
    }

    /** Follows each of a range of maps with one more step. */
    private void extend(double[] maps, int from, int to, double stepSize, double averageWeight) {
      for (int map = from; map < to; map++) {
        for (int at = MAP * map; at < MAP * map + 2; at++) {
          double gradient = l2 * maps[at];
          double v = flushed(momentum * maps[at + 2] + gradient);
          maps[at + 4] += averageWeight * maps[at];
          maps[at + 2] = v;
          maps[at] -= stepSize * (nesterov ? gradient + momentum * v : v);
        }
      }
    }

    @Override
    void catchUp(int j, int since, int now, double[] x, double[] sums, boolean keep) {
      int a = MAP * since;
      int b = MAP * (since / BLOCK);
      double midX = within[a] * x[j] + within[a + 1] * velocity[j];
      double midV = within[a + 2] * x[j] + within[a + 3] * velocity[j];
      if (sums.length > 0) {
        sums[j] +=
            within[a + 4] * x[j]
                + within[a + 5] * velocity[j]
                + across[b + 4] * midX
                + across[b + 5] * midV;
      }
      x[j] = across[b] * midX + across[b + 1] * midV;
      if (keep) {
        velocity[j] = flushed(across[b + 2] * midX + across[b + 3] * midV);
      }
    }

    @Override
    List<double[]> remembered() {
      return List.of(velocity, within, across);
    }
  }
}
