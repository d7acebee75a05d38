package dev.stillpoint.optim.problem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.Cauchy;
import com.example.Own;
import dev.stillpoint.MarginLoss;
import dev.stillpoint.UserClass;
import dev.stillpoint.math.objective.UserLoss;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LossProbeTest {
  private static LossProbe probe(MarginLoss loss, double least, double greatest) {
    return new LossProbe(new UserLoss(new UserClass(UserClass.textOf(loss))), least, greatest);
  }

  @Test
  void acceptsRightLossesAndRefusesAWrongSlopeAtAnyScale() {
    Random random = new Random(0);
    for (int trial = 0; trial < 500; trial++) {
      double width = Math.pow(10, random.nextDouble(-6, 6));
      double least = Math.pow(10, random.nextDouble(-6, 12));
      double greatest = least * (1 + Math.pow(10, random.nextDouble(-3, 3)));
      for (MarginLoss loss :
          List.of(
              new Cauchy(width),
              new Own.Huber(width),
              new Own.Quantile(random.nextDouble()),
              new Own.Squared(1, width, 1),
              new Own.Counts())) {
        assertThatCode(probe(loss, least, greatest)::check).doesNotThrowAnyException();
      }
      assertThatThrownBy(probe(new Own.Squared(1, 0, 0.99), least, greatest)::check)
          .hasMessageContaining("changes at the rate");
    }
  }

  @Test
  void estimatesTheCurvatureWhereARunGoes() {
    assertThat(probe(new Own.Squared(3, 0, 1), -5, 70).steepCurvature()).isBetween(2.999, 3.001);
    // At its least, the loss of a count y has the curvature y.
    assertThat(probe(new Own.Counts(), 0, 40).steepCurvature()).isBetween(40.0, 400.0);
  }
}
