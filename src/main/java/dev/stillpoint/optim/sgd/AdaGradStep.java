package dev.stillpoint.optim.sgd;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import java.util.List;

/**
 * Diagonal AdaGrad (Duchi, Hazan and Singer 2011) in its composite form, which keeps L2 out of the
 * gradient u: with H = 1e-8 + sqrt(sum of u^2), x becomes (H x - eta u) / (H + eta l2).
 */
public record AdaGradStep() implements StepRule {
  private static final double FLOOR = 1e-8;

  @Override
  public String method() {
    return "adagrad";
  }

  @Override
  public double stepSize(double plain, double reach, Sampler sampler) {
    return 0.5 * reach;
  }

  /** Its steps shrink by themselves. */
  @Override
  public Schedule schedule(Schedule plain) {
    return Schedule.CONSTANT;
  }

  @Override
  public Weights start(Problem problem, int stream, double[] start) {
    return new Steps(problem, stream, start);
  }

  private static final class Steps extends DeferredWeights {
    private final double[] squares;

    /** What all deferred steps have in common: eta l2, and the weight in the average. */
    private final double[] deferred = new double[2];

    private double size;

    Steps(Problem problem, int stream, double[] start) {
      super(problem, stream, start);
      squares = new double[start.length];
    }

    @Override
    void begin(double stepSize) {
      size = stepSize;
    }

    @Override
    double direction(int j, double gradient, double ridge) {
      double ofLoss = gradient - ridge * buffer.point[j];
      squares[j] += ofLoss * ofLoss;
      return gradient / metric(j);
    }

    @Override
    double metric(int j) {
      return FLOOR + Math.sqrt(squares[j]) + (j < penalised ? size * l2 : 0);
    }

    @Override
    boolean canDefer(double stepSize, double averageWeight) {
      return stepSize * l2 == deferred[0] && averageWeight == deferred[1];
    }

    @Override
    void defer(int number, double stepSize, double averageWeight) {
      deferred[0] = stepSize * l2;
      deferred[1] = averageWeight;
    }

    /** Each step divides the weight by 1 + rate, so its values form a geometric series. */
    @Override
    void catchUp(int j, int since, int now, double[] x, double[] sums, boolean keep) {
      if (x[j] == 0) {
        return;
      }
      double rate = deferred[0] / (FLOOR + Math.sqrt(squares[j]));
      // StrictMath, because the compiled and the interpreted Math may differ in the last bit.
      double lost = -StrictMath.expm1((since - now) * StrictMath.log1p(rate));
      if (sums.length > 0) {
        sums[j] += deferred[1] * x[j] * (rate == 0 ? now - since : lost * (1 + rate) / rate);
      }
      x[j] -= lost * x[j];
    }

    @Override
    List<double[]> remembered() {
      return List.of(squares, deferred);
    }
  }
}
