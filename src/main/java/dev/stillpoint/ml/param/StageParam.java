package dev.stillpoint.ml.param;

import static dev.stillpoint.Declaration.Stages.ALL;
import static dev.stillpoint.Declaration.Stages.CLASSIFIER;
import static dev.stillpoint.Declaration.Stages.COLUMNS;
import static dev.stillpoint.Declaration.Stages.GENERALIZED;
import static dev.stillpoint.Declaration.Stages.REGRESSOR;
import static dev.stillpoint.Declaration.Stages.SEARCH;

import dev.stillpoint.Declaration;
import dev.stillpoint.Declaration.Range;
import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.Setting;
import dev.stillpoint.ml.stage.ParamNames;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleArrayParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntArrayParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.ParamValidators$;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.param.StringArrayParam;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/**
 * The declaration of a spark.ml parameter. Most follow from a {@link Setting}. Those listed here
 * are MLlib's own, or differ from their setting in type or default.
 *
 * @param defaultValue null if it starts unset
 */
public record StageParam(
    Stages stages,
    String name,
    Class<?> type,
    String doc,
    Function1<Object, Object> isValid,
    @Nullable Object defaultValue) {

  /** MLlib's name for the squared loss. */
  public static final String SQUARED_ERROR = "squaredError";

  private static final String NO_EFFECT = "Accepted as in MLlib, and without effect.";

  private static final List<StageParam> OWN =
      List.of(
          of(
                  ALL,
                  "regParam",
                  double.class,
                  "The strength of the penalty. With named columns, a fit learns one for each unless it is set.")
              .in(Range.from(0))
              .byDefault(0.0),
          of(
                  ALL,
                  "elasticNetParam",
                  double.class,
                  "The share of L1 in the penalty; the rest is L2.")
              .in(Range.within(0, 1))
              .byDefault(0.0),
          of(ALL, "fitIntercept", boolean.class, "Whether to fit an intercept.").byDefault(true),
          of(
                  ALL,
                  "standardization",
                  boolean.class,
                  "Whether the penalty is on unit-variance features. With named columns, only if it is set.")
              .byDefault(true),
          of(ALL, "weightCol", String.class, "The column of row weights; unset or empty for none."),
          of(ALL, "maxIter", int.class, "The budget in epochs, unless steps is set.")
              .in(Range.from(0))
              .byDefault(100),
          of(ALL, "tol", double.class, "The relative gap to the optimum at which to stop.")
              .in(Range.from(0))
              .byDefault(1e-6),
          of(ALL, "aggregationDepth", int.class, NO_EFFECT).in(Range.from(2)).byDefault(2),
          of(ALL, "maxBlockSizeInMB", double.class, NO_EFFECT).in(Range.from(0)).byDefault(0.0),
          of(
                  ALL,
                  "handleInvalid",
                  String.class,
                  "What transform does with an unseen value or a bad cell.")
              .among("auto", "error", "skip", "keep")
              .byDefault("auto"),
          of(
              ALL,
              "loss",
              String.class,
              "For a classifier logistic, softmax, hinge or squared-hinge; for a regressor squaredError or huber:WIDTH; or the name of a class of your own."),
          of(
              ALL,
              "standardErrors",
              String.class,
              "\"model\", \"robust\", \"cluster:COLUMN\" or \"none\"."),
          of(
                  ALL,
                  "batchSize",
                  int.class,
                  "The rows in a step; 0 for all, which is gradient descent.")
              .in(Range.from(0)),
          of(
              ALL,
              "learnPenalty",
              boolean.class,
              "Whether to learn a strength for each column, in place of regParam. The classifier and the regressor do so by default with named columns."),
          of(
              ALL,
              "reasonsCol",
              String.class,
              "The column for each row's largest contributions to its score; unset or empty for none."),
          of(ALL, "numReasons", int.class, "The most contributions in reasonsCol.")
              .in(Range.from(1))
              .byDefault(3),
          of(
              COLUMNS,
              "validationPath",
              String.class,
              "Files of rows on which to measure the model, with the same columns."),
          of(
                  ALL,
                  "validationFraction",
                  double.class,
                  "The share of the rows to hold out and measure.")
              .in(new Range(0, true, 1, true)),
          of(ALL, "seed", long.class, Setting.SEED.meaning()).byDefault(0L),
          of(
              ALL,
              "checkpointDir",
              String.class,
              "A folder for checkpoints and results, from which the same fit resumes."),
          of(ALL, "checkpointSeconds", double.class, "The time between checkpoints.")
              .in(Range.from(0)),
          of(
              ALL,
              "overwrite",
              boolean.class,
              "Whether a fit may replace a different one in checkpointDir."),
          of(
              CLASSIFIER,
              "indexLabels",
              boolean.class,
              "Whether transform writes the label and the prediction as class numbers, which Spark's evaluators need. If unset, text labels are numbered only inside CrossValidator and TrainValidationSplit."),
          of(CLASSIFIER, "family", String.class, "auto, binomial or multinomial.")
              .byDefault("auto"),
          of(
                  CLASSIFIER,
                  "threshold",
                  double.class,
                  "Predict 1 above this probability; for a hinge above this margin, by default 0.")
              .byDefault(0.5),
          of(
              CLASSIFIER,
              "lowerBoundsOnCoefficients",
              Matrix.class,
              "The least coefficients, with a row for each output."),
          of(
              CLASSIFIER,
              "upperBoundsOnCoefficients",
              Matrix.class,
              "The greatest coefficients, with a row for each output."),
          of(CLASSIFIER, "lowerBoundsOnIntercepts", Vector.class, "The least intercepts."),
          of(CLASSIFIER, "upperBoundsOnIntercepts", Vector.class, "The greatest intercepts."),
          of(
                  REGRESSOR,
                  "loss",
                  String.class,
                  "squaredError or huber:WIDTH; or the name of a class of your own.")
              .byDefault(SQUARED_ERROR),
          of(
                  REGRESSOR,
                  "solver",
                  String.class,
                  "The solver of MLlib whose scaling of the penalty to follow.")
              .among("auto", "normal", "l-bfgs")
              .byDefault("auto"),
          of(GENERALIZED, "standardization", boolean.class, Setting.STANDARDIZE.meaning())
              .byDefault(false),
          of(GENERALIZED, "family", String.class, "gaussian, binomial, poisson, gamma or tweedie.")
              .byDefault("gaussian"),
          of(
              GENERALIZED,
              "link",
              String.class,
              "identity for gaussian, logit for binomial, and log for poisson and gamma."),
          of(
                  GENERALIZED,
                  "variancePower",
                  double.class,
                  "For tweedie, the power of the mean in the variance.")
              .byDefault(0.0),
          of(GENERALIZED, "linkPower", double.class, "For tweedie, 0 for the log link."),
          of(
              GENERALIZED,
              "linkPredictionCol",
              String.class,
              "The column for the margin; unset or empty for none."),
          of(GENERALIZED, "solver", String.class, NO_EFFECT).among("irls").byDefault("irls"),
          of(
              SEARCH,
              "elasticNetParams",
              double[].class,
              "The values of elasticNetParam to try; unset for that one alone."));

  private static final Map<Stages, Map<String, StageParam>> BY_NAME = new EnumMap<>(Stages.class);

  static {
    Stream<StageParam> ofSettings = Stream.of(Setting.values()).flatMap(StageParam::of);
    Stream.concat(OWN.stream(), ofSettings)
        .forEach(
            one ->
                BY_NAME
                    .computeIfAbsent(one.stages, any -> new LinkedHashMap<>())
                    .putIfAbsent(one.name, one));
  }

  /** The parameters that are declared for exactly these stages, by name. */
  public static Map<String, StageParam> declaredFor(Stages stages) {
    return Collections.unmodifiableMap(Objects.requireNonNull(BY_NAME.get(stages)));
  }

  /** Gives a new stage the defaults of all stages, and then those of its own kind. */
  public static void setDefaults(Params stage, Stages kind) {
    for (Stages stages : List.of(ALL, kind)) {
      declaredFor(stages).values().stream()
          .filter(one -> one.defaultValue != null)
          .forEach(one -> stage.setDefault(one.<Param<Object>>ownedBy(stage), one.defaultValue));
    }
  }

  /** Spark compares parameters by owner and name, so each call may make a new one. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  static <P extends Param<?>> P param(Params owner, Stages stages, String name) {
    return Objects.requireNonNull(declaredFor(stages).get(name)).ownedBy(owner);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  <P extends Param<?>> P ownedBy(Params stage) {
    Param<?> param =
        switch (type.getSimpleName()) {
          case "boolean" -> new BooleanParam(stage, name, doc);
          case "int" -> new IntParam(stage, name, doc, isValid);
          case "long" -> new LongParam(stage, name, doc, isValid);
          case "double" -> new DoubleParam(stage, name, doc, isValid);
          case "int[]" -> new IntArrayParam(stage, name, doc);
          case "double[]" -> new DoubleArrayParam(stage, name, doc);
          case "String[]" -> new StringArrayParam(stage, name, doc);
          case "String" -> PlainParams.text(stage, name, doc, isValid);
          default -> PlainParams.limits(stage, name, doc);
        };
    return (P) param;
  }

  private static StageParam of(Stages stages, String name, Class<?> type, String doc) {
    return new StageParam(stages, name, type, doc, ParamValidators$.MODULE$.alwaysTrue(), null);
  }

  /** None or one. The fit checks the numbers of a list. */
  private static Stream<StageParam> of(Setting setting) {
    Declaration declared = setting.declaration();
    Stages stages = declared.stages();
    if (stages == null) {
      return Stream.empty();
    }
    // The label is shown if it gives the value's form, or if the help uses it.
    String label = declared.label();
    boolean shown =
        label.matches(".*[=:].*")
            || setting.meaning().matches(".*\\b" + Pattern.quote(label) + "\\b.*");
    String doc =
        (shown && !label.isEmpty() ? label + ": " : "") + ParamNames.spell(setting.help("\""));
    StageParam param = of(stages, setting.paramName(), declared.type(), doc);
    Range range = declared.range();
    return Stream.of(range == null || declared.type().isArray() ? param : param.in(range));
  }

  private StageParam in(Range range) {
    return limited(
        range.inWords(type != double.class),
        ParamValidators.inRange(range.low(), range.high(), !range.openLow(), !range.openHigh()));
  }

  private StageParam among(Object... choices) {
    return limited(
        '"' + StringUtils.join(choices, "\" or \"") + '"',
        ParamValidators.inArray(List.of(choices)));
  }

  private StageParam limited(String allowed, Function1<Object, Object> check) {
    return new StageParam(stages, name, type, doc + " It is " + allowed + ".", check, defaultValue);
  }

  private StageParam byDefault(Object value) {
    return new StageParam(stages, name, type, doc, isValid, value);
  }
}
