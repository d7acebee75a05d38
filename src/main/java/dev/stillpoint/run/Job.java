package dev.stillpoint.run;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.options.TuneOptions;
import dev.stillpoint.run.report.Page;
import dev.stillpoint.run.report.Rating;
import dev.stillpoint.run.report.StudyPage;
import dev.stillpoint.run.report.StudySummary;
import dev.stillpoint.run.report.TrainPage;
import dev.stillpoint.run.report.TrainSummary;
import dev.stillpoint.run.report.TunePage;
import dev.stillpoint.run.report.TuneSummary;
import dev.stillpoint.run.training.Assessment;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.FitResult;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.StudyTables;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.run.training.Training;
import dev.stillpoint.run.tuning.PathPoint;
import dev.stillpoint.run.tuning.PathTables;
import dev.stillpoint.run.tuning.Search;
import dev.stillpoint.run.tuning.Tuning;
import dev.stillpoint.stats.inference.Inference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What differs between train, tune and study.
 *
 * @param <O> the options
 * @param <T> the work
 * @param <F> its findings, which join the {@link RunSummary} in summary.json
 * @param results the files and folders that it writes, besides the summary, the trace and the page
 * @param problem gives the options with which the problem is loaded, and refuses those that cannot
 *     work together
 * @param start sets the work up. It may then be put into a stored state
 */
public record Job<O extends Options<O>, T extends Training, F extends Record>(
    String command,
    List<String> results,
    Class<F> findings,
    Function<O, TrainOptions> problem,
    BiFunction<LoadedProblem, O, T> start,
    Function<T, Conclusion<F>> conclude) {
  public static final String REPLICAS = "replicas.csv";

  public static final Job<TrainOptions, Fit, TrainSummary> TRAIN =
      new Job<>(
          "train",
          List.of(RunFolder.COEFFICIENTS, RunFolder.MODEL, Rating.FILE),
          TrainSummary.class,
          options -> options,
          (loaded, options) -> new Fit(loaded),
          Job::concludeFit);

  public static final Job<TuneOptions, Search, TuneSummary> TUNE = tune(Search::new);

  public static final Job<StudyOptions, Study, StudySummary> STUDY =
      new Job<>(
          "study",
          List.of(REPLICAS),
          StudySummary.class,
          options -> options.combinations().get(0),
          Study::new,
          Job::concludeStudy);

  /**
   * How a training ended. It may outlive the run, so it holds nothing of the solver.
   *
   * @param status one of {@link RunSummary}'s
   * @param advice what went amiss and what to do about it; empty if nothing did
   * @param model null if there is none to store
   * @param tables by the names of their files
   * @param page fills the report
   */
  public record Conclusion<F>(
      F findings,
      int status,
      String advice,
      Result result,
      @Nullable Model model,
      @Nullable Inference inference,
      Map<String, IOConsumer<CsvOutput>> tables,
      BiConsumer<Page, RunSummary> page) {}

  /** {@link #TUNE}, with a search that is set up in another way. */
  public static Job<TuneOptions, Search, TuneSummary> tune(
      BiFunction<LoadedProblem, TuneOptions, Search> search) {
    return new Job<>(
        "tune",
        List.of(
            RunFolder.COEFFICIENTS,
            RunFolder.MODEL,
            Rating.FILE,
            PathTables.PATH_FILE,
            PathTables.FOLDS_FILE),
        TuneSummary.class,
        TuneOptions::problem,
        search,
        Job::concludeSearch);
  }

  private static Conclusion<TrainSummary> concludeFit(Fit fit) {
    FitResult end = fit.end();
    TrainSummary summary = TrainSummary.of(end, fit.loaded());
    Assessment assessment = end.assessment();
    TrainOptions options = fit.options();
    Trace trace = fit.trace();
    return new Conclusion<>(
        summary,
        summary.diverged() ? RunSummary.DIVERGED : status(end.missedTarget()),
        end.advice(),
        end.result(),
        assessment == null ? null : assessment.model(),
        end.inference(),
        ratingTable(assessment, end.inference()),
        (page, run) -> new TrainPage(page, summary, run, options, trace).fill(assessment));
  }

  private static Conclusion<TuneSummary> concludeSearch(Search search) {
    Tuning tuning = new Tuning(search);
    TuneSummary summary = TuneSummary.of(search, tuning);
    Assessment assessment = tuning.assessment();
    List<PathPoint> points = search.points();
    List<List<?>> folds = PathTables.folds(points, search.splits());
    Map<String, IOConsumer<CsvOutput>> tables = new HashMap<>(ratingTable(assessment, null));
    tables.put(PathTables.PATH_FILE, csv -> PathTables.writePath(points, csv));
    tables.put(PathTables.FOLDS_FILE, csv -> IOConsumer.forEach(folds, csv::row));
    return new Conclusion<>(
        summary,
        status(tuning.missedTarget()),
        tuning.advice(),
        search.result(),
        assessment.model(),
        null,
        tables,
        (page, run) -> new TunePage(page, summary, points).fill(run, assessment));
  }

  private static Conclusion<StudySummary> concludeStudy(Study study) {
    StudySummary summary = StudySummary.of(study);
    boolean diverged = summary.combinations().stream().allMatch(StudySummary.Finding::diverged);
    String advice =
        diverged
            ? "Lower " + Setting.STEP_SIZE + ", or leave it out for a safe one."
            : study.advice();
    Assessment assessment = study.assessment();
    return new Conclusion<>(
        summary,
        diverged ? RunSummary.DIVERGED : RunSummary.DONE,
        advice,
        study.solver().result(),
        null,
        null,
        Map.of(REPLICAS, csv -> StudyTables.writeReplicas(study.combinations(), csv)),
        (page, run) -> new StudyPage(page, summary, study).fill(run, assessment));
  }

  private static Map<String, IOConsumer<CsvOutput>> ratingTable(
      @Nullable Assessment fit, @Nullable Inference inference) {
    Rating rating = fit == null ? null : Rating.of(fit.model(), fit.training(), inference);
    return rating == null ? Map.of() : Map.of(Rating.FILE, rating::write);
  }

  private static int status(boolean missedTarget) {
    return missedTarget ? RunSummary.NOT_CONVERGED : RunSummary.DONE;
  }
}
