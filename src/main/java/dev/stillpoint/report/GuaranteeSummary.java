package dev.stillpoint.report;

import static dev.stillpoint.report.Words.figure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.optim.Smoothness;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Triple;
import java.util.ArrayList;
import java.util.List;

/** What KR23 says of a run: as an object of summary.json, and that again in words. */
public final class GuaranteeSummary {
  /** The summary's field. */
  public static final String FIELD = "guarantee";

  static final String FAILED = "failedHypothesis";

  private GuaranteeSummary() {}

  /** The constants and the bound, or else the hypothesis that fails. */
  public static ObjectNode of(Guarantee guarantee) {
    if (guarantee instanceof Guarantee.Bound bound) {
      return constants(bound.constants(), bound.triple())
          .put("bound", bound.value())
          .putNull(FAILED);
    }
    return none(((Guarantee.None) guarantee).reason()).putNull("bound");
  }

  /**
   * As {@link #of(Guarantee)}, with a run's own estimate of what the bound is about.
   *
   * @param meanSquare the weighted mean of the batches' estimates of the squared gradient norm
   */
  public static ObjectNode of(Guarantee guarantee, double meanSquare) {
    return of(guarantee).put("estimate", Math.sqrt(Math.max(0, meanSquare)));
  }

  static ObjectNode none(String reason) {
    ObjectNode json = Json.object();
    List.of("beta", "A", "B", "C", "delta0").forEach(json::putNull);
    return json.put(FAILED, reason);
  }

  static ObjectNode constants(Constants constants, Triple triple) {
    Smoothness.Method method = constants.smoothness().method();
    return Json.object()
        .put("beta", constants.beta())
        .<ObjectNode>setAll(triple(triple))
        .put("delta0", constants.delta0())
        .put("lowerBound", constants.lowerBound())
        .put("betaMethod", Words.name(method))
        .put("betaRisk", method == Smoothness.Method.RANDOM_POWER ? Smoothness.RISK : 0);
  }

  static ObjectNode triple(Triple triple) {
    return Json.object()
        .put("A", triple.a())
        .put("B", triple.b())
        .put("C", triple.c())
        .put("source", Words.name(triple.source()));
  }

  /** Lines for the terminal; none for a method other than sgd. */
  public static List<String> lines(JsonNode guarantee) {
    List<String> lines = new ArrayList<>();
    if (guarantee.hasNonNull(FAILED)) {
      lines.add(Summary.line("KR23 bound", "none, since " + guarantee.path(FAILED).asText()));
    } else if (guarantee.isObject()) {
      lines.addAll(constantLines(guarantee));
      lines.add(Summary.line("KR23 bound", "min E|grad f| <= " + figure(guarantee, "bound")));
    }
    if (Words.has(guarantee, "estimate")) {
      lines.add(
          Summary.line(
              "from the batches",
              figure(guarantee, "estimate")
                  + ", the root of the weighted mean of |grad f|^2 (an estimate)"));
    }
    return lines;
  }

  static List<String> constantLines(JsonNode json) {
    List<String> lines = new ArrayList<>();
    lines.add(
        Summary.line(
            "KR23 constants",
            "beta = %s, %s, delta0 = %s"
                .formatted(figure(json, "beta"), Words.triple(json), figure(json, "delta0"))));
    caveats(json).forEach(caveat -> lines.add(Summary.line("", caveat)));
    return lines;
  }

  /** What the constants take on trust. */
  static List<String> caveats(JsonNode json) {
    List<String> caveats = new ArrayList<>();
    if (Json.number(json, "lowerBound") > 0) {
      caveats.add(
          "These rest on your own lower bound, f >= " + json.path("lowerBound").asText() + ".");
    }
    if (Json.number(json, "betaRisk") > 0) {
      caveats.add(
          "The bound beta is probabilistic: it is too low with a chance of "
              + figure(json, "betaRisk")
              + " at most.");
    }
    return caveats;
  }
}
