package dev.stillpoint.data;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;

/** A sum kept to about 30 digits, so that as a double it does not show the order of its terms. */
final class ExactSum implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Terms this large could overflow a double, and are added exactly. */
  private static final double HUGE = 1e280;

  private double sum;
  private double error;
  private BigDecimal rest = BigDecimal.ZERO;

  void add(double term) {
    if (Math.abs(term) > HUGE) {
      rest = rest.add(new BigDecimal(term));
      return;
    }
    // Knuth's two-sum recovers what the addition rounded away.
    double total = sum + term;
    double taken = total - sum;
    error += (sum - (total - taken)) + (term - taken);
    sum = total;
  }

  void add(ExactSum other) {
    rest = rest.add(other.total());
  }

  double dividedBy(long count) {
    return total().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue();
  }

  private BigDecimal total() {
    return rest.add(new BigDecimal(sum)).add(new BigDecimal(error));
  }
}
