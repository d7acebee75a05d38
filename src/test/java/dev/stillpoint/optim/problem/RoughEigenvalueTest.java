package dev.stillpoint.optim.problem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.rounds.driver.Data;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class RoughEigenvalueTest {
  @Test
  void aSampleFindsItOnAnyPartitioningAndCountsItsOwnRows() {
    // Four copies of a standard normal feature have the eigenvalue 4.
    ArrayData table = ArrayData.random(Losses.SQUARED, 20_000, 4, 1, 1);
    Arrays.stream(table.rows()).forEach(row -> Arrays.fill(row, row[0]));
    Data whole = table.data(table.linear(Losses.SQUARED, true));
    Data cut = table.data(table.linear(Losses.SQUARED, true), 777, 9000);

    double found = new DataStatistics(whole).roughEigenvalue(8, 5000);

    assertThat(found).isCloseTo(4, withinPercentage(8));
    assertThat(new DataStatistics(cut).roughEigenvalue(8, 5000)).isCloseTo(found, within(1e-12));
    assertThat(whole.passes()).isEqualTo(2);
  }
}
