package dev.stillpoint.ml.param;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.UserClass;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.stage.Guards;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.options.BatchSize;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.options.TuneOptions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns a stage's parameters into the options of a run. */
public final class StageOptions {

  private StageOptions() {}

  /** Gives the model of a table the values that its fit took for what was not set. */
  public static <S extends StillpointParams<?>> S asFitted(S stage, Model model) {
    if (LabelledRows.isOfTable(model) || stage.hasStrengths()) {
      String l2 = Objects.requireNonNullElse(model.option(Setting.L2), "0");
      if (!model.strengths().isEmpty()) {
        stage.setStrengths(
            model.strengths().entrySet().stream().map(Object::toString).toArray(String[]::new));
      } else if (!stage.isSet(stage.regParam())) {
        stage.setRegParam(Double.parseDouble(l2));
      }
      String scale = model.option(Setting.PENALTY_SCALE);
      if (scale != null) {
        stage.setPenaltyScale(scale);
      }
    }
    if (LabelledRows.isOfTable(model)) {
      stage.setStandardization(stage.isSet(stage.standardization()) && stage.getStandardization());
    }
    return stage;
  }

  /** How a model reads the rows to score. */
  public static Guards guards(StillpointParams<?> stage) {
    var handling = Guards.HandleInvalid.valueOf(stage.getHandleInvalid().toUpperCase(Locale.ROOT));
    List<Setting> read =
        handling == Guards.HandleInvalid.KEEP
            ? List.of(Setting.MISSING_VALUE, Setting.DATE_FORMAT)
            : List.of(Setting.MISSING_VALUE, Setting.DATE_FORMAT, Setting.MISSING);
    return ParamNames.inRefusals(
        () -> new Guards(handling, asTheyAre(stage, ReadOptions.DEFAULTS, read::contains)));
  }

  /** All but the loss and the penalty, which may depend on the rows. */
  public static TrainOptions of(StillpointParams<?> stage, StructType schema) {
    return withBudget(stage, given(stage, schema));
  }

  /** For a plan or a study: sgd unless a method is named, without what ends or examines one fit. */
  public static TrainOptions unstopped(StillpointParams<?> stage, StructType schema) {
    TrainOptions given = given(stage, schema);
    TrainOptions options = withBudget(stage, given.with(Setting.METHOD, Method.SGD));
    for (Setting setting :
        List.of(Setting.TOLERANCE, Setting.GAP, Setting.PATIENCE, Setting.STANDARD_ERRORS)) {
      options = options.with(setting, null);
    }
    Method named = given.solver().method();
    return options
        .with(Setting.CURVATURE, false)
        .with(Setting.METHOD, named == Method.AUTO ? Method.SGD : named)
        .withFixedPenalty();
  }

  /**
   * The options with those of the wanted settings that a parameter of the stage sets as they are.
   */
  private static <O extends Options<O>> O asTheyAre(
      Params stage, O given, Predicate<Setting> wanted) {
    O options = given;
    for (Setting setting : Setting.values()) {
      String name = setting.paramName();
      if (setting.declaration().stages() != null && wanted.test(setting) && stage.hasParam(name)) {
        Param<Object> param = stage.getParam(name);
        if (stage.isSet(param) && !(name.endsWith("Col") && stage.getOrDefault(param).equals(""))) {
          options = options.with(setting, asOption(setting, stage.getOrDefault(param)));
        }
      }
    }
    return options;
  }

  /** A parameter is a number, so it says 0 for a batch of all rows. */
  public static Object asOption(Setting setting, Object value) {
    if (setting == Setting.BATCH_SIZE && value instanceof List<?> several) {
      return several.stream().map(one -> asOption(setting, one)).toList();
    }
    return setting == Setting.BATCH_SIZE && value.equals(0) ? BatchSize.ALL : value;
  }

  private static void refuseBoth(Params stage, Param<?> one, Param<?> other) {
    if (stage.isSet(one) && stage.isSet(other)) {
      throw new InputException(
          "%s does not go with %s. Drop one of the two.".formatted(one.name(), other.name()));
    }
  }

  private static boolean isOfSearch(Setting setting) {
    return setting.declaration().stages() == Stages.SEARCH;
  }

  private static TrainOptions given(StillpointParams<?> stage, StructType schema) {
    TrainOptions options = asTheyAre(stage, TrainOptions.DEFAULTS, setting -> !isOfSearch(setting));
    if (stage.isSet(stage.standardErrors()) && !stage.getStandardErrors().equals("none")) {
      options = options.with(Setting.STANDARD_ERRORS, stage.getStandardErrors());
    }
    if (stage.isSet(stage.loss()) && UserClass.isNamedBy(stage.getLoss())) {
      // It may select sgd, on which the meaning of maxIter and tol depends.
      options = options.with(Setting.LOSS, stage.getLoss());
    }
    refuseBoth(stage, stage.validationFraction(), stage.validationPath());
    if (stage.isSet(stage.validationPath())) {
      options = options.with(Setting.VALIDATION, stage.getValidationPath());
    }
    options = options.with(Setting.NO_INTERCEPT, !stage.getFitIntercept());
    return stage.readsColumns(schema) ? asTrain(stage, options) : asMllib(stage, options);
  }

  /** Named columns have no counterpart in MLlib, so what is not set has the default of train. */
  private static TrainOptions asTrain(StillpointParams<?> stage, TrainOptions options) {
    if (!stage.getFeaturesCol().equals(stage.getDefault(stage.featuresCol()).get())) {
      throw new InputException(
          "featuresCol does not go with the parameters of named columns. List %s in %s instead."
              .formatted(Cells.quote(stage.getFeaturesCol()), Setting.FEATURES));
    }
    return options
        .with(Setting.LABEL, stage.getLabelCol())
        .with(Setting.WEIGHT, weightColumn(stage))
        .with(
            Setting.STANDARDIZE,
            stage.isSet(stage.standardization()) && stage.getStandardization());
  }

  private static TrainOptions asMllib(StillpointParams<?> stage, TrainOptions options) {
    if (options.data().positive() != null) {
      throw new InputException(
          Setting.POSITIVE
              + " needs named columns. Beside feature vectors, the positive label is 1.");
    } else if (!options.data().reference().isEmpty()) {
      throw new InputException(Setting.REFERENCE + " needs named columns, with text among them.");
    }
    // MLlib gives a constant column no weight. An intercept and a penalty see to that anyway.
    // Under a projection, taking its weight away could leave the set.
    boolean constantsCount =
        (!stage.getFitIntercept() || stage.getRegParam() == 0)
            && options.objective().project() == null
            && options.objective().prior() == null;
    return options
        .with(Setting.STANDARDIZE, stage.getStandardization())
        .with(Setting.RELIABILITY_WEIGHTS, true)
        .with(Setting.DROP_CONSTANTS, constantsCount);
  }

  /**
   * The defaults of maxIter and tol suit the default method; sgd has its own unless they are set.
   */
  private static TrainOptions withBudget(StillpointParams<?> stage, TrainOptions given) {
    boolean sgd = given.method().isSgd();
    TrainOptions options = sgd ? given : given.with(Setting.MAX_ITER, stage.getMaxIter());
    if (stage.isSet(stage.tol())) {
      refuseBoth(stage, stage.tol(), sgd ? stage.tolerance() : stage.gap());
      double target = Math.max(stage.getTol(), Double.MIN_NORMAL);
      options = options.with(sgd ? Setting.TOLERANCE : Setting.GAP, target);
    }
    if (sgd && stage.isSet(stage.maxIter()) && given.stopping().steps() == null) {
      int passes = stage.getMaxIter();
      options = options.with(passes == 0 ? Setting.STEPS : Setting.EPOCHS, passes);
    }
    return options;
  }

  /** The search that a stage asks for, around the options that its fits share. */
  public static TuneOptions search(GeneratedParams.OfSearch<?> stage, TrainOptions shared) {
    if (stage.isSet(stage.regParam())) {
      throw new InputException(
          "A search chooses %s itself. Give the values to try as %s."
              .formatted(Setting.L2, Setting.LAMBDA));
    }
    refuseBoth(stage, stage.elasticNetParam(), stage.elasticNetParams());
    for (Param<?> alone :
        List.of(stage.curvature(), stage.measureEvery(), stage.learnPenalty(), stage.strengths())) {
      if (stage.isSet(alone) && !stage.getOrDefault(alone).equals(false)) {
        throw new InputException(
            alone.name() + " is for a single fit, and not for a search. Drop it.");
      }
    }
    TuneOptions options =
        TuneOptions.DEFAULTS
            .over(shared)
            .with(Setting.L1_RATIO, List.of(stage.getElasticNetParam()));
    return asTheyAre(stage, options, StageOptions::isOfSearch);
  }

  /** With a loss, and the stage's penalty, whose two parts are multiplied by these factors. */
  public static TrainOptions withObjective(
      StillpointParams<?> stage, TrainOptions given, Loss loss, double l2Factor, double l1Factor) {
    TrainOptions options = given.with(Setting.LOSS, loss);
    boolean named = given.data().label() != null;
    if (stage.learnsPenalty()) {
      refuseBoth(stage, stage.learnPenalty(), stage.regParam());
      options = options.with(Setting.L2, "auto");
    }
    if ((named && !stage.isSet(stage.regParam())) || stage.hasStrengths()) {
      if (stage.getElasticNetParam() > 0) {
        throw new InputException("%s needs %s.".formatted(Setting.L1, Setting.L2));
      }
      return options;
    }
    return withOwnPenalty(stage, options)
        .with(Setting.L2, l2Factor * (stage.getRegParam() * (1 - stage.getElasticNetParam())))
        .with(Setting.L1, l1Factor * (stage.getRegParam() * stage.getElasticNetParam()));
  }

  /** Without the learnt penalty that a folder's earlier run may have lent the options. */
  public static TrainOptions withOwnPenalty(StillpointParams<?> stage, TrainOptions options) {
    boolean lent = options.objective().l2Rule() == ObjectiveOptions.Rule.LEARNT;
    return lent && !stage.hasStrengths()
        ? options.with(Setting.L2_RULE, null).with(Setting.STRENGTH, null)
        : options;
  }

  /** What the parameter loss names. */
  public static Loss loss(StillpointParams<?> stage) {
    return stage.getLoss().equalsIgnoreCase(StageParam.SQUARED_ERROR)
        ? Losses.SQUARED
        : ParamNames.inRefusals(() -> Losses.parse(stage.getLoss()));
  }

  /** The refusal of a loss, which names the stage that has it. */
  public static IllegalArgumentException ofAnotherStage(Loss loss) {
    String stage =
        UserClass.isNamedBy(loss.toString())
            ? (loss.isRegression() ? "StillpointRegressor" : "StillpointClassifier")
            : ParamNames.spell(Setting.LOSS + " " + loss);
    return new IllegalArgumentException("The loss %s needs %s.".formatted(loss, stage));
  }

  /** Null unless the fit is to keep checkpoints. */
  public static @Nullable FolderOptions folder(StillpointParams<?> stage) {
    if (!stage.isSet(stage.checkpointDir()) || stage.getCheckpointDir().isEmpty()) {
      if (stage.isSet(stage.checkpointSeconds())) {
        throw new InputException("%s needs %s.".formatted(Setting.CHECKPOINT_EVERY, Setting.OUT));
      }
      return null;
    }
    return new FolderOptions(
        stage.getCheckpointDir(),
        stage.isSet(stage.overwrite()) && stage.getOverwrite(),
        stage.isSet(stage.checkpointSeconds())
            ? Duration.ofMillis(Math.round(1000 * stage.getCheckpointSeconds()))
            : FolderOptions.DEFAULTS.checkpointEvery());
  }

  /** The name of the weight column, if there is one. */
  public static @Nullable String weightColumn(StillpointParams<?> stage) {
    return column(stage, stage.weightCol());
  }

  /** The name of an optional column; null if the parameter is unset or empty. */
  public static @Nullable String column(Params stage, Param<String> name) {
    return stage.isDefined(name) && !stage.getOrDefault(name).isEmpty()
        ? stage.getOrDefault(name)
        : null;
  }
}
