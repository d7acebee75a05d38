package dev.stillpoint.report;

import static dev.stillpoint.report.Figures.figure;
import static dev.stillpoint.report.Figures.line;

import dev.stillpoint.Setting;
import dev.stillpoint.inference.CovarianceType;
import dev.stillpoint.inference.Deviances;
import dev.stillpoint.inference.Inference;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Standard errors in words, for the terminal and the page. */
public final class InferenceText {
  private static final int MOST_ROWS = 60;
  private static final int MOST_NAMES = 12;
  private static final int FEW_CLUSTERS = 30;

  private InferenceText() {}

  public static List<String> lines(Inference inference) {
    List<String> lines = new ArrayList<>();
    Deviances fit = inference.fit();
    if (fit != null) {
      lines.add(
          line(
              "deviance",
              String.format(
                  Locale.ROOT,
                  "%.8g on %s degrees of freedom (null model: %.8g)",
                  fit.deviance(),
                  Figures.count(fit.degreesOfFreedom()),
                  fit.nullDeviance())));
      if (Double.isFinite(fit.aic())) {
        lines.add(line("AIC", String.format(Locale.ROOT, "%.8g", fit.aic())));
      }
      lines.add(line("dispersion", figure(fit.dispersion())));
    }
    if (inference.whyNone() == null) {
      List<List<String>> table = new ArrayList<>(List.of(header(inference)));
      inference.coefficients().stream().limit(MOST_ROWS).forEach(one -> table.add(cells(one)));
      int more = inference.coefficients().size() - MOST_ROWS;
      lines.add(
          "\n"
              + QualitySummary.align(table).indent(2)
              + (more > 0 ? "  and " + Figures.count(more) + " more in coefficients.csv\n" : ""));
      lines.add(kind(inference));
    }
    lines.addAll(warnings(inference));
    return lines;
  }

  static List<String> header(Inference inference) {
    return List.of(
        "Feature",
        "Coefficient",
        "Std. error",
        String.valueOf(inference.test()),
        "p-value",
        "95% from",
        "to");
  }

  static List<String> cells(Inference.Coefficient one) {
    boolean known = !Double.isNaN(one.stdError());
    return List.of(
        one.feature(),
        known ? figure(one.value()) : "-",
        figure(one.stdError()),
        figure(one.statistic()),
        one.pValue() < 1e-300 ? "<1e-300" : Figures.rough(one.pValue()),
        figure(one.low()),
        figure(one.high()));
  }

  static String kind(Inference inference) {
    CovarianceType type = CovarianceType.parse(inference.standardErrors());
    return switch (type.kind()) {
      case MODEL -> "The standard errors assume independent rows that vary as the model says.";
      case ROBUST -> "The standard errors are robust (HC0), and assume only independent rows.";
      case CLUSTER ->
          "The standard errors are clustered by '%s', which has %s values."
              .formatted(type.column(), Figures.count(inference.clusters()));
    };
  }

  /** What is missing or in doubt, in sentences. */
  public static List<String> warnings(Inference inference) {
    List<String> said = new ArrayList<>();
    if (inference.whyNone() != null) {
      said.add("There are no standard errors: " + inference.whyNone() + ".");
    }
    if (!inference.collinear().isEmpty()) {
      said.add(
          "Collinear, and so without an estimate: %s. Each is always 0, or a combination of the others; leave one of each set out, as with %s."
              .formatted(names(inference.collinear()), Setting.EXCLUDE));
    }
    if (!inference.separated().isEmpty()) {
      said.add(
          "Without a finite estimate, since they separate some rows: %s. The other figures are those of the remaining rows."
              .formatted(names(inference.separated())));
    }
    if (inference.clusters() != null && inference.clusters() < FEW_CLUSTERS) {
      said.add(
          "With fewer than " + FEW_CLUSTERS + " clusters, the intervals tend to be too narrow.");
    }
    return said;
  }

  private static String names(List<String> names) {
    String listed =
        names.stream()
            .limit(MOST_NAMES)
            .map(name -> "'" + name + "'")
            .collect(Collectors.joining(", "));
    return names.size() > MOST_NAMES
        ? listed + " and " + (names.size() - MOST_NAMES) + " more"
        : listed;
  }
}
