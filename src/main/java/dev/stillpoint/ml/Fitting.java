package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.DataLoader;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.data.sql.FrameColumns;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.FrameProblem;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.options.PlanOptions;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.Plans;
import dev.stillpoint.run.training.Inputs;
import dev.stillpoint.run.training.LoadedProblem;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Runs an estimator on a DataFrame: a fit, a plan or a study. Refusals name its parameters. */
public final class Fitting {
  /** What a call may set beside the stage's parameters: nothing that bears on reading the rows. */
  public static final List<Setting> OF_A_PLAN =
      List.of(
          Setting.EPSILON,
          Setting.LOWER_BOUND,
          Setting.PL_CONSTANT,
          Setting.TARGET_GAP,
          Setting.RADIUS,
          Setting.BATCH_SIZE,
          Setting.SAMPLING,
          Setting.COMPRESS);

  /** The same for a study. */
  public static final List<Setting> OF_A_STUDY =
      Stream.concat(
              Stream.of(
                  Setting.REPLICAS,
                  Setting.SCORE,
                  Setting.RADIUS,
                  Setting.STEPS,
                  Setting.MEASURE_EVERY,
                  Setting.LOWER_BOUND,
                  Setting.PL_CONSTANT),
              StudyOptions.LISTS.stream())
          .toList();

  private Fitting() {}

  static FrameRun.Fitted fit(FrameEstimator<?> stage, Dataset<?> rows) {
    return ParamNames.inRefusals(
        () ->
            new FrameRun(stage)
                .fit(
                    Job.TRAIN,
                    StageOptions.of(stage, rows.schema()),
                    StageOptions.folder(stage),
                    context(rows).hadoopConfiguration(),
                    options -> stage.problem(rows, options))
                .fitted());
  }

  /**
   * What {@code stillpoint plan} prints, as {@code words} and as {@code json}.
   *
   * @param settings those that a stage has no parameter for, such as epsilon
   */
  public static Map<String, String> plan(
      FrameEstimator<?> stage, Dataset<?> rows, Map<Setting, Object> settings) {
    requireAmong(OF_A_PLAN, settings);
    if (settings.get(Setting.EPSILON) == null && !stage.isSet(stage.targetEpsilon())) {
      throw new InputException("A plan needs its target, as in epsilon=0.1.");
    }
    return unstopped(
        stage,
        rows,
        problem -> {
          PlanOptions plan = with(PlanOptions.DEFAULTS.over(problem.options()), settings);
          try (LoadedProblem loaded = new FrameRun(stage).load(problem.data(), plan.train())) {
            Plans plans = Plans.of(loaded, plan);
            return Map.of(
                "words", ParamNames.spell(plans.inWords()),
                "json", Json.text(Json.editText(Json.merge(plans), ParamNames::spell)));
          }
        });
  }

  /**
   * What {@code stillpoint study} finds; see {@link FrameRun#study}.
   *
   * @param settings those that a stage has no parameter for, and lists in place of its own
   */
  public static Map<String, String> study(
      FrameEstimator<?> stage, Dataset<?> rows, Map<Setting, Object> settings) {
    requireAmong(OF_A_STUDY, settings);
    return unstopped(
        stage,
        rows,
        problem -> {
          StudyOptions lists = StudyOptions.DEFAULTS.over(problem.options());
          for (Setting list : StudyOptions.LISTS) {
            lists = lists.with(list, problem.options().settings().get(list));
          }
          return new FrameRun(stage).study(problem.data(), with(lists, settings));
        });
  }

  private static void requireAmong(List<Setting> allowed, Map<Setting, Object> settings) {
    for (Setting setting : settings.keySet()) {
      if (!allowed.contains(setting)) {
        throw new InputException(
            "%s is no option here. Those are %s; the rest comes from the stage's parameters."
                .formatted(
                    setting.camelCase(),
                    allowed.stream().map(Setting::camelCase).collect(Collectors.joining(", "))));
      }
    }
  }

  private static <T> T unstopped(
      FrameEstimator<?> stage, Dataset<?> rows, Function<FrameProblem, T> work) {
    return ParamNames.inRefusals(
        () -> {
          try (FrameProblem problem =
              stage.problem(rows, StageOptions.unstopped(stage, rows.schema()))) {
            return work.apply(problem);
          }
        });
  }

  private static <O extends Options<O>> O with(O given, Map<Setting, Object> settings) {
    O options = given;
    for (Map.Entry<Setting, Object> setting : settings.entrySet()) {
      options =
          options.with(
              setting.getKey(), StageOptions.asOption(setting.getKey(), setting.getValue()));
    }
    return options;
  }

  /**
   * Checks the options, and then caches the rows until the result is closed.
   *
   * @param loss null to let the labels choose
   * @param classes the least number of classes, or 0
   */
  static TrainingData load(
      StillpointParams<?> stage,
      Dataset<?> rows,
      TrainOptions options,
      @Nullable Loss loss,
      int classes) {
    options.check();
    DataLoader loader = Inputs.loader(context(rows), options);
    if (stage.readsColumns(rows.schema())) {
      return loader.loadTable(rows.toDF(), loss, options.validation());
    }
    boolean arrays = FeatureVectors.isArray(rows.schema(), stage.getFeaturesCol());
    String features = arrays ? FeatureVectors.COLUMN : stage.getFeaturesCol();
    return loader.load(
        arrays ? FeatureVectors.add(rows, stage.getFeaturesCol()) : rows.toDF(),
        new FrameColumns(features, stage.getLabelCol(), StageOptions.weightColumn(stage), classes),
        loss,
        options.validation());
  }

  /** Gives a new model, which has its estimator's parameters, its column and its summary. */
  static <T extends TrainingSummary, M extends FittedStage<M, T>> M completed(
      M model, FitRecord fit, Dataset<?> rows) {
    // A table whose only feature is a vector gives a model of vectors, which knows no column.
    if (model.namesColumns() && model.model().mapping().kind() == FeatureMapping.Kind.VECTOR) {
      String[] only = model.isSet(model.featuresCols()) ? model.getFeaturesCols() : new String[0];
      String[] never = model.isSet(model.excludeCols()) ? model.getExcludeCols() : new String[0];
      model.set(
          model.featuresCol(),
          FeatureVectors.loneVector(rows.schema(), List.of(only), List.of(never)));
    }
    StageOptions.asFitted(model, model.model());
    model.setSummary(Option.apply(model.summaryOf(fit, rows)));
    return model;
  }

  private static JavaSparkContext context(Dataset<?> rows) {
    return JavaSparkContext.fromSparkContext(rows.sparkSession().sparkContext());
  }
}
