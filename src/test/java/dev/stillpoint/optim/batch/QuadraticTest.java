package dev.stillpoint.optim.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.optim.problem.ArrayData;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.driver.Data;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** For the squared loss the second order is exact, so it must agree with fits made anew. */
class QuadraticTest {
  private static final double STRENGTH = 2;

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 1", "true, 0.1", "false, 0.1"})
  void theLeftOutLossIsThatOfOneFitForEachObservation(boolean intercept, double density) {
    ArrayData plain = ArrayData.random(Losses.SQUARED, 40, 20, density, 1);
    Arrays.stream(plain.rows()).forEach(row -> row[3] += 50);
    SplittableRandom random = new SplittableRandom(2);
    double[] weights = random.ints(40, 1, 4).asDoubleStream().toArray();
    double[] scale = random.doubles(20, 0.5, 2).toArray();
    ArrayData table = new ArrayData(plain.rows(), plain.labels(), weights);
    Architecture shape = table.linear(Losses.SQUARED, intercept);
    RealMatrix rows = MatrixUtils.createRealMatrix(40, shape.size()).scalarAdd(1);
    for (int i = 0; i < 40; i++) {
      for (int j = 0; j < 20; j++) {
        rows.setEntry(i, j, table.rows()[i][j] * scale[j]);
      }
    }
    double total = Arrays.stream(weights).sum();
    double expected = 0;
    for (int i = 0; i < 40; i++) {
      double[] less = weights.clone();
      less[i]--;
      double error =
          rows.getRowVector(i).dotProduct(ridge(rows, table.labels(), less)) - table.labels()[i];
      expected += weights[i] * error * error / 2 / total;
    }

    Data data = table.data(shape, scale, exchange -> exchange, 15);
    Problem problem =
        new Problem(shape, new Penalty(STRENGTH / total, 0, 0), Constraint.none(), data, null);
    Quadratic model =
        Quadratic.at(problem, ridge(rows, table.labels(), weights).toArray(), 20, 0).run();

    assertThat(model.leftOutLoss(new double[] {1 / total}).run())
        .isCloseTo(expected, withinPercentage(1e-4));
  }

  private static RealVector ridge(RealMatrix rows, double[] labels, double[] weights) {
    RealMatrix weighted = rows.transpose().multiply(MatrixUtils.createRealDiagonalMatrix(weights));
    RealMatrix normal = weighted.multiply(rows);
    for (int j = 0; j < 20; j++) {
      normal.addToEntry(j, j, STRENGTH);
    }
    return new LUDecomposition(normal)
        .getSolver()
        .solve(weighted.operate(new ArrayRealVector(labels)));
  }
}
