package dev.stillpoint.ml;

import dev.stillpoint.Setting;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.FrameProblem;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.options.TuneOptions;
import dev.stillpoint.run.report.TuneSummary;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.tuning.PenaltyPath;
import dev.stillpoint.run.tuning.Search;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Runs an estimator under several penalties, on one cached copy of a DataFrame. */
final class PathFitting {
  /** A maxIter below this is likely to end a fit early. */
  private static final int AMPLE_EPOCHS = 10;

  private PathFitting() {}

  /**
   * A model for each map. Those that differ only in their penalty are fitted along a path.
   *
   * @param modelOf makes a stage's model of its fit
   */
  static <M extends Model<M>, S extends Estimator<M> & FrameEstimator<S>> Seq<M> fitEach(
      List<S> stages, Dataset<?> rows, BiFunction<S, FrameRun.Fitted, M> modelOf) {
    Map<Object, List<S>> paths = new LinkedHashMap<>();
    for (S stage : stages) {
      stage.transformSchema(rows.schema());
      Object key =
          ParamNames.inRefusals(() -> followsPath(stage, rows)) ? allButThePenalty(stage) : stage;
      paths.computeIfAbsent(key, absent -> new ArrayList<>()).add(stage);
    }
    IdentityHashMap<S, M> models = new IdentityHashMap<>();
    for (List<S> path : paths.values()) {
      path.sort(
          Comparator.<S>comparingDouble(stage -> stage.getElasticNetParam())
              .thenComparingDouble(stage -> -stage.getRegParam()));
      List<FrameRun.Fitted> fits =
          path.size() == 1 ? List.of() : ParamNames.inRefusals(() -> walk(path, rows));
      for (int i = 0; i < path.size(); i++) {
        S stage = path.get(i);
        models.put(
            stage,
            fits.isEmpty() ? stage.fit(rows) : modelOf.apply(stage, fits.get(i)).setParent(stage));
      }
    }
    return CollectionConverters.asScala(
            stages.stream().map(stage -> Objects.requireNonNull(models.get(stage))).toList())
        .toList();
  }

  /** Whether its model is an optimum, and so the same from any start. */
  private static boolean followsPath(FrameEstimator<?> stage, Dataset<?> rows) {
    TrainOptions options = StageOptions.of(stage, rows.schema());
    return stage.getRegParam() > 0
        && !options.method().isSgd()
        && options.solver().init() == null
        && options.objective().prior() == null
        && options.objective().standardErrors() == null
        && options.stopping().patience() == null
        && !options.stopping().hasBudget()
        && stage.getMaxIter() >= AMPLE_EPOCHS
        && StageOptions.folder(stage) == null;
  }

  private static Object allButThePenalty(FrameEstimator<?> stage) {
    return Arrays.stream(stage.params())
        .filter(
            param ->
                stage.isSet(param)
                    && !param.equals(stage.regParam())
                    && !param.equals(stage.elasticNetParam()))
        .map(param -> List.of(param.name(), comparable(stage.getOrDefault(param))))
        .toList();
  }

  private static Object comparable(Object value) {
    return value.getClass().isArray() ? Json.text(value) : value;
  }

  private static List<FrameRun.Fitted> walk(
      List<? extends FrameEstimator<?>> stages, Dataset<?> rows) throws IOException {
    FrameEstimator<?> probe = probe(stages.get(0));
    try (FrameProblem problem = probe.problem(rows, StageOptions.of(probe, rows.schema()));
        LoadedProblem loaded =
            new FrameRun(stages.get(0)).load(problem.data(), problem.options())) {
      PenaltyPath path = new PenaltyPath(loaded, units(loaded));
      List<FrameRun.Fitted> fits = new ArrayList<>();
      for (FrameEstimator<?> stage : stages) {
        fits.add(new FrameRun(stage).fit(path.at(stage.getElasticNetParam(), stage.getRegParam())));
      }
      return fits;
    }
  }

  /**
   * Chooses the penalty, and sets it in the plain stage.
   *
   * @param plain has the other parameters of the stage
   */
  static <S extends StillpointParams<S> & GeneratedParams.OfSearch<S>> FrameRun.Fitted search(
      S stage, FrameEstimator<?> plain, Dataset<?> rows) {
    return ParamNames.inRefusals(
        () -> {
          FrameEstimator<?> probe = probe(plain);
          TrainOptions shared = StageOptions.of(probe, rows.schema());
          if (stage instanceof GeneralizedParams<?> family) {
            // The options are checked before a row is read, and an exposure needs its log link.
            shared = shared.with(Setting.LOSS, GeneralizedParams.lossOf(family));
          }
          TuneOptions given = StageOptions.search(stage, shared);
          var job =
              Job.tune(
                  (loaded, options) ->
                      new Search(
                          loaded,
                          options.over(
                              loaded
                                  .options()
                                  .with(Setting.VALIDATION, given.train().data().validation())),
                          units(loaded),
                          Integer.MAX_VALUE));
          FrameRun.Found<TuneSummary> found =
              new FrameRun(stage)
                  .fit(
                      job,
                      given,
                      StageOptions.folder(stage),
                      rows.sparkSession().sparkContext().hadoopConfiguration(),
                      options -> probe.problem(rows, options));
          plain.setRegParam(found.findings().selected().lambda());
          plain.setElasticNetParam(found.findings().selected().l1Ratio());
          return found.fitted();
        });
  }

  /** A copy whose penalty is 1 in both parts, so that its problem tells the {@link #units}. */
  private static FrameEstimator<?> probe(FrameEstimator<?> stage) {
    return (FrameEstimator<?>)
        stage.copy(ParamMap.empty().put(stage.regParam(), 2.0).put(stage.elasticNetParam(), 0.5));
  }

  /** What MLlib's conventions multiply the two parts of a penalty by. */
  private static Penalty units(LoadedProblem ofProbe) {
    return ofProbe.options().objective().penalty();
  }
}
