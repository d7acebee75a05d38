package dev.stillpoint.inference;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.RealDistribution;
import org.apache.commons.math3.distribution.TDistribution;
import org.jspecify.annotations.Nullable;

/**
 * A model's standard errors and tests, or why there are none.
 *
 * @param standardErrors their {@link CovarianceType}
 * @param whyNone null if there are some
 * @param test t, on the degrees of freedom, or z
 * @param coefficients in the order of the parameters
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Inference(
    String standardErrors,
    @Nullable String whyNone,
    @JsonUnwrapped @Nullable Deviances fit,
    @Nullable Long clusters,
    @Nullable String test,
    List<String> collinear,
    List<String> separated,
    List<Coefficient> coefficients) {
  public static final String INTERCEPT = "(intercept)";

  /**
   * A parameter, with its test against 0 and its 95% interval; those are NaN if the data does not
   * determine it.
   */
  public record Coefficient(
      String feature,
      double value,
      double stdError,
      double statistic,
      double pValue,
      double low,
      double high) {}

  public static Inference none(CovarianceType type, String why, @Nullable Deviances fit) {
    return new Inference(type.toString(), why, fit, null, null, List.of(), List.of(), List.of());
  }

  /**
   * With these errors.
   *
   * @param student whether to take Student's distribution in place of the normal one
   */
  public static Inference of(
      CovarianceType type,
      MaximumLikelihood optimum,
      double[] errors,
      Deviances fit,
      @Nullable Long clusters,
      boolean student,
      List<String> features) {
    RealDistribution test =
        student
            ? new TDistribution(null, fit.degreesOfFreedom())
            : new NormalDistribution(null, 0, 1);
    double reach = test.inverseCumulativeProbability(0.975);
    IntFunction<String> name = j -> j < features.size() ? features.get(j) : INTERCEPT;
    List<Coefficient> coefficients = new ArrayList<>();
    for (int j = 0; j < errors.length; j++) {
      double value = optimum.parameters()[j] + 0.0;
      double statistic = value / errors[j];
      double tails =
          Double.isNaN(statistic)
              ? Double.NaN
              : 2 * test.cumulativeProbability(-Math.abs(statistic));
      coefficients.add(
          new Coefficient(
              name.apply(j),
              value,
              errors[j],
              statistic,
              tails,
              value - reach * errors[j],
              value + reach * errors[j]));
    }
    return new Inference(
        type.toString(),
        null,
        fit,
        clusters,
        student ? "t" : "z",
        optimum.collinear().stream().map(name::apply).toList(),
        optimum.separated().stream().map(name::apply).toList(),
        coefficients);
  }
}
