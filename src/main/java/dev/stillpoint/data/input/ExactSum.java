package dev.stillpoint.data.input;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** A sum kept to about 30 digits, so that as a double it does not show the order of its terms. */
public final class ExactSum implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Terms this large could overflow a double, and are added exactly. */
  private static final double HUGE = 1e280;

  private static final MathContext COMPARED = new MathContext(13);

  private double sum;
  private double error;
  private BigDecimal rest = BigDecimal.ZERO;

  public static ExactSum of(ExactSum... parts) {
    ExactSum total = new ExactSum();
    Arrays.stream(parts).forEach(total::add);
    return total;
  }

  public void add(double term) {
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

  /** Adds weight times term, with what their product rounds away. */
  public void add(double weight, double term) {
    double product = weight * term;
    if (weight == 1) {
      add(term);
    } else if (Double.isInfinite(product)) {
      rest = rest.add(new BigDecimal(weight).multiply(new BigDecimal(term)));
    } else {
      add(product);
      add(Math.fma(weight, term, -product));
    }
  }

  public void add(ExactSum other) {
    if (error == 0 && other.error == 0 && other.rest.signum() == 0) {
      add(other.sum); // As exact, and much cheaper for the many sums that are counts.
    } else {
      rest = rest.add(other.total());
    }
  }

  /** The sum to 13 digits, so that weights which tie on paper, 0.1 + 0.2 and 0.3, tie here too. */
  public double rounded() {
    return total().round(COMPARED).doubleValue();
  }

  public double dividedBy(ExactSum other) {
    return total().divide(other.total(), MathContext.DECIMAL128).doubleValue();
  }

  public double dividedBy(long count) {
    return total().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue();
  }

  private BigDecimal total() {
    return rest.add(new BigDecimal(sum)).add(new BigDecimal(error));
  }
}
