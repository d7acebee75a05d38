package dev.stillpoint.run.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.stillpoint.run.report.Document.Part;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.stats.stationarity.Guarantee;
import org.jspecify.annotations.Nullable;

/**
 * What KR23 says of a run of sgd: a bound, or else the hypothesis that fails.
 *
 * @param estimate the batches' estimate of what the bound is about
 */
public record GuaranteeSummary(
    @JsonUnwrapped ConstantsSummary constants,
    double bound,
    @Nullable String failedHypothesis,
    double estimate) {
  private static final String THEOREM =
      "By Theorem 2 of Khaled and Richtárik (2023), KR23. It bounds a weighted mean over the steps, in expectation: not the last point, nor any single run.";

  static GuaranteeSummary of(Guarantee guarantee, double estimate) {
    return guarantee instanceof Guarantee.Bound bound
        ? new GuaranteeSummary(
            ConstantsSummary.of(bound.constants(), bound.triple()), bound.value(), null, estimate)
        : new GuaranteeSummary(
            ConstantsSummary.NONE, Double.NaN, ((Guarantee.None) guarantee).reason(), estimate);
  }

  void describe(Part part) {
    Section section = part.section("KR23's guarantee", failedHypothesis == null ? THEOREM : "");
    if (failedHypothesis == null) {
      section.say(
          "KR23, a paper on nonconvex SGD, bounds the expected gradient norm at the best step of such a run.");
      constants.describe(section);
      section.row("Bound on min E‖∇f‖", bound);
    } else {
      section.say("There is none, since {}.", failedHypothesis);
    }
    if (Double.isFinite(estimate)) {
      section.row("Weighted RMS of ‖∇f‖, from the batches", estimate);
    }
  }
}
