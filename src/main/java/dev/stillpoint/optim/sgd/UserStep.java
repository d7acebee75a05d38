package dev.stillpoint.optim.sgd;

import dev.stillpoint.InputException;
import dev.stillpoint.UpdateRule;
import dev.stillpoint.UserClass;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A user's {@link UpdateRule}. It sees all of x, so every step costs all parameters. */
public record UserStep(UserClass code) implements StepRule {
  private static final int MOST_MEMORY = 100;

  /** Refuses a class that is no rule. */
  public UserStep {
    int memory = code.as(UpdateRule.class).memory();
    if (memory < 0 || memory > MOST_MEMORY) {
      throw new InputException(
          "The memory() of %s must be from 0 to %d arrays, not %d."
              .formatted(code, MOST_MEMORY, memory));
    }
  }

  @Override
  public String method() {
    return code.toString();
  }

  @Override
  public double stepSize(double plain, double reach, Sampler sampler) {
    return plain;
  }

  @Override
  public Weights start(Problem problem, int stream, double[] start) {
    UpdateRule rule = code.as(UpdateRule.class);
    return new DenseWeights(problem, stream, start) {
      private final double[][] arrays = new double[rule.memory()][start.length];
      private final double[] taken = new double[1];

      /** None is listed, since a user's steps are not rescaled. */
      @Override
      void stepApart(double stepSize, int[] listed, UnaryOperator<double[]> moved) {
        double[] gradient = gradient();
        try {
          rule.step(buffer.point, gradient, stepSize, (long) taken[0]++, arrays);
        } catch (RuntimeException | LinkageError e) {
          throw code.failure(e);
        }
        Arrays.fill(gradient, 0);
      }

      @Override
      List<double[]> memory() {
        return Stream.concat(Stream.of(taken), Arrays.stream(arrays)).toList();
      }
    };
  }
}
