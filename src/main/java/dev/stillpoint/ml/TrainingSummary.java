package dev.stillpoint.ml;

import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.stats.inference.Deviances;
import dev.stillpoint.stats.inference.Inference;
import java.util.function.ToDoubleFunction;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.util.Summary;

/** How a fit went. As in MLlib, it is not saved with the model. */
public interface TrainingSummary extends Attributes, Summary {
  FitRecord record();

  /** How well the model predicts the rows that it was given. */
  Review review();

  @Attribute
  default String reviewTexts() {
    return review().texts();
  }

  /** The end of the run: its outcome, and the exact objective, gradient norm and gap. */
  default Result result() {
    return record().result();
  }

  /** A row for each exact measurement, with the columns of {@code trace.csv}. */
  default Trace trace() {
    return record().trace();
  }

  /** The text of {@code summary.json}, {@code trace.csv} or {@code report.html}. */
  @Attribute
  default String file(String name) {
    return record().file(name);
  }

  default boolean converged() {
    return result().outcome() == Outcome.CONVERGED;
  }

  /** The objective at each measurement, from the starting point on. */
  @Attribute
  default double[] objectiveHistory() {
    return record().objectives();
  }

  /** The measurements after the start. An epoch whose steps take all rows has several. */
  @Attribute
  default int totalIterations() {
    return trace().size() - 1;
  }

  @Override
  default String uid() {
    return getClass().getSimpleName();
  }

  /** The standard errors and deviances, if {@code standardErrors} was set. */
  default Inference inference() {
    Inference found = record().inference();
    if (found == null) {
      throw new UnsupportedOperationException(
          "This fit has no standard errors or deviances. Only a single fit can have them, and a search cannot. Set standardErrors.");
    }
    return found;
  }

  /**
   * As in MLlib, the intercept's comes last. NaN stands for a collinear or separating feature's,
   * and for one that rests on a single row or cluster.
   */
  @Attribute
  default double[] coefficientStandardErrors() {
    return column(Inference.Coefficient::stdError);
  }

  @Attribute
  default double[] tValues() {
    return column(Inference.Coefficient::statistic);
  }

  @Attribute
  default double[] pValues() {
    return column(Inference.Coefficient::pValue);
  }

  @Attribute
  default double deviance() {
    return deviances().deviance();
  }

  @Attribute
  default double nullDeviance() {
    return deviances().nullDeviance();
  }

  @Attribute
  default double aic() {
    return deviances().aic();
  }

  @Attribute
  default double dispersion() {
    return deviances().dispersion();
  }

  default Deviances deviances() {
    Deviances fit = inference().fit();
    if (fit == null) {
      throw none();
    }
    return fit;
  }

  private double[] column(ToDoubleFunction<Inference.Coefficient> figure) {
    if (inference().whyNone() != null) {
      throw none();
    }
    return inference().coefficients().stream().mapToDouble(figure).toArray();
  }

  private UnsupportedOperationException none() {
    return new UnsupportedOperationException(
        ParamNames.spell("There are no standard errors: " + inference().whyNone() + "."));
  }
}
