package dev.stillpoint.stats.stationarity;

import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.optim.problem.Problem;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a replica has spent. The passes and bytes with which a study measures sgd do not count.
 *
 * @param passes the rows read, over n
 * @param bytes those that the partitions sent
 */
public record Cost(double steps, double passes, double bytes) {
  /** A budget is one run's cost. An equal cost must stay within it despite rounding. */
  private static final double ROUNDING = 1 + 1e-12;

  /** The ways to count it. */
  public enum Unit {
    STEPS,
    PASSES,
    BYTES
  }

  public static Cost ofStep(Problem problem, Sampler sampler) {
    return new Cost(
        1, sampler.rowsPerStep() / sampler.rows(), Traffic.bytesPerStep(problem, sampler));
  }

  public double in(Unit unit) {
    return switch (unit) {
      case STEPS -> steps;
      case PASSES -> passes;
      case BYTES -> bytes;
    };
  }

  public Cost times(long count) {
    return new Cost(count * steps, count * passes, count * bytes);
  }

  /** The smaller in each unit. */
  public Cost min(Cost other) {
    return new Cost(
        Math.min(steps, other.steps), Math.min(passes, other.passes), Math.min(bytes, other.bytes));
  }

  boolean isWithin(Cost budget, Unit unit) {
    return in(unit) <= budget.in(unit) * ROUNDING;
  }

  /** For each unit, how many steps of this cost a budget pays for. */
  public LongStream stepsWithin(Cost budget) {
    return Stream.of(Unit.values()).mapToLong(unit -> stepsWithin(budget, unit));
  }

  public long stepsWithin(Cost budget, Unit unit) {
    return (long) (budget.in(unit) * ROUNDING / in(unit));
  }
}
