package dev.stillpoint.run.report;

import static dev.stillpoint.run.report.Figures.text;
import static java.lang.Double.NaN;

import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.run.report.Document.Section;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.Triple;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * KR23's constants for one triple.
 *
 * @param betaRisk the chance that beta is too low
 */
public record ConstantsSummary(
    double beta,
    double a,
    double b,
    double c,
    Triple.@Nullable Source source,
    double delta0,
    double lowerBound,
    Smoothness.@Nullable Method betaMethod,
    double betaRisk) {
  static final ConstantsSummary NONE =
      new ConstantsSummary(NaN, NaN, NaN, NaN, null, NaN, NaN, null, NaN);

  static ConstantsSummary of(Constants constants, Triple triple) {
    Smoothness.Method method = constants.smoothness().method();
    return new ConstantsSummary(
        constants.beta(),
        triple.a(),
        triple.b(),
        triple.c(),
        triple.source(),
        constants.delta0(),
        constants.lowerBound(),
        method,
        method == Smoothness.Method.RANDOM_POWER ? Smoothness.RISK : 0);
  }

  void describe(Section section) {
    caveats().forEach(section::say);
    String smooth = source == Triple.Source.SMOOTH_LOSSES ? "is smooth" : "plus penalty is smooth";
    String why = source == Triple.Source.BOUNDED_SLOPES ? "has a bounded slope" : smooth;
    section.row("Bound on the curvature of f", text("β = {} (method: {})", beta, betaMethod));
    String noise = text("A = {}, B = {}, C = {} (each row's loss {})", a, b, c, why);
    section.row("Bound on a batch's noise", noise);
    section.row(
        "Bound on how far f can fall", text("δ₀ = {} (f at the start − lower bound)", delta0));
  }

  /** What the constants take on trust. */
  List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    if (lowerBound > 0) {
      caveats.add(trust(lowerBound));
    }
    if (betaRisk > 0) {
      caveats.add(text("The bound β is too low with a chance of {} at most.", betaRisk));
    }
    return caveats;
  }

  static String trust(double lowerBound) {
    return "This rests on your own lower bound, f >= " + lowerBound + ".";
  }
}
