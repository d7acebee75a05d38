package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.run.Front;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.Run;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.report.InferenceText;
import dev.stillpoint.run.report.StudySummary;
import dev.stillpoint.run.report.StudyText;
import dev.stillpoint.run.report.TrainSummary;
import dev.stillpoint.run.training.Advice;
import dev.stillpoint.run.training.Inputs;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.run.training.Training;
import dev.stillpoint.run.tuning.PathPoint;
import dev.stillpoint.run.tuning.Search;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOPredicate;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Params;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stage as the front of a {@link Run}: it logs, names settings as parameters, and stops on an
 * interrupt.
 */
public final class FrameRun implements Front {
  private static final Logger LOG = LoggerFactory.getLogger(FrameRun.class);

  private final Params stage;
  private final List<String> notes = new ArrayList<>();
  private @Nullable Function<TrainOptions, FrameProblem> rows;
  private @Nullable PathPoint chosen;
  private boolean interrupted;

  /** A model, and how the run that made it went. */
  public record Fitted(Model model, FitRecord record) {}

  /** The same with the findings of its job. */
  public record Found<F>(Fitted fitted, F findings) {}

  public FrameRun(Params stage) {
    this.stage = stage;
  }

  /**
   * Fits a model, or searches for one.
   *
   * @param folder null to run in memory
   * @param problem reads the rows
   */
  public <O extends Options<O>, F extends Record> Found<F> fit(
      Job<O, ?, F> job,
      O given,
      @Nullable FolderOptions folder,
      Configuration conf,
      Function<TrainOptions, FrameProblem> problem) {
    rows = problem;
    var run = new Run<>(job, this);
    Run.Ended<F> ended =
        unlessInterrupted(
            () -> folder == null ? run.inMemory(given) : run.inFolder(given, folder, conf));
    rows = null; // A model keeps this for its page.
    warn(ended);
    if (folder == null || ended.results() != null) {
      return new Found<>(fitted(ended), ended.findings());
    }
    Path path = Locations.path(folder.out());
    Model model = Uncheck.get(() -> Storage.read(path, conf));
    return new Found<>(
        new Fitted(model, Uncheck.get(() -> FitRecord.read(path, conf, model))), ended.findings());
  }

  /** Fits a model in memory. */
  public Fitted fit(LoadedProblem loaded) {
    Run.Ended<TrainSummary> ended =
        unlessInterrupted(() -> new Run<>(Job.TRAIN, this).over(loaded, loaded.options(), 0));
    warn(ended);
    return fitted(ended);
  }

  public LoadedProblem load(TrainingData data, TrainOptions options) {
    return LoadedProblem.of(data, options, this::note);
  }

  /** Runs a study, and returns its findings in words and the texts of its files, by name. */
  public Map<String, String> study(TrainingData data, StudyOptions options) {
    try (LoadedProblem loaded = load(data, options.combinations().get(0))) {
      Run.Ended<StudySummary> ended =
          unlessInterrupted(() -> new Run<>(Job.STUDY, this).over(loaded, options, 0));
      FitRecord record = record(ended);
      return Map.of(
          "words",
              spell(String.join("\n", new StudyText(ended.findings(), ended.options()).lines())),
          "json", record.file(RunFolder.SUMMARY),
          "trace", record.file(RunFolder.TRACE),
          "replicas", record.file(Job.REPLICAS),
          "report", record.file(RunFolder.REPORT));
    }
  }

  private <F> Run.Ended<F> unlessInterrupted(IOSupplier<Optional<Run.Ended<F>>> run) {
    try {
      return Uncheck.get(run)
          .orElseThrow(() -> new CancellationException("Training was interrupted."));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Logs what went amiss, and refuses a run that has no model. */
  private void warn(Run.Ended<?> ended) {
    if (ended.run().exitStatus() == RunSummary.DIVERGED) {
      throw new InputException(ended.run().advice());
    }
    List<String> warnings = new ArrayList<>(List.of(ended.run().advice()));
    if (ended.findings() instanceof TrainSummary summary && summary.inference() != null) {
      warnings.addAll(InferenceText.warnings(summary.inference()));
    }
    warnings.stream()
        .filter(said -> !said.isEmpty())
        .forEach(said -> LOG.warn("{}: {}", stage, spell(said)));
  }

  private static Fitted fitted(Run.Ended<?> ended) {
    Model model = Objects.requireNonNull(ended.results()).conclusion().model();
    return new Fitted(Objects.requireNonNull(model), record(ended));
  }

  private static FitRecord record(Run.Ended<?> ended) {
    Run.Results results = Objects.requireNonNull(ended.results());
    Map<String, Supplier<String>> files = new HashMap<>();
    results
        .conclusion()
        .tables()
        .forEach((name, table) -> files.put(name, () -> FitRecord.csv(table)));
    files.put(RunFolder.SUMMARY, () -> Json.text(ended.summary()));
    files.put(RunFolder.TRACE, () -> FitRecord.csv(results.trace()::write));
    files.put(RunFolder.REPORT, () -> FitRecord.text(results.page()));
    return new FitRecord(
        results.conclusion().result(), results.trace(), results.conclusion().inference(), files);
  }

  @Override
  public Inputs read(TrainOptions options, Map<String, String> snapshots) {
    FrameProblem problem = Objects.requireNonNull(rows).apply(options);
    try {
      return Inputs.of(problem.data(), problem.options(), this::note);
    } catch (RuntimeException e) {
      problem.close();
      throw e;
    }
  }

  @Override
  public String data() {
    return "a DataFrame";
  }

  @Override
  public Map<String, Object> given() {
    return Map.of();
  }

  @Override
  public boolean offers(Setting setting) {
    return true;
  }

  @Override
  public void note(String sentence) {
    notes.add(sentence);
    LOG.info("{}: {}", stage, spell(sentence));
  }

  /**
   * A stage's budget is maxIter, where a command's is in steps and epochs. Its penalty is a
   * strength and a share, where a command's is two strengths.
   */
  @Override
  public String spell(String given) {
    String both = Setting.L2 + " %s " + Setting.L1 + " %s";
    String text =
        chosen == null
            ? given
            : given.replaceAll(
                both.formatted("\\S+", "\\S+"), both.formatted(chosen.lambda(), chosen.l1Ratio()));
    return ParamNames.spell(
        text.equals(Advice.BUDGET_SPENT)
            ? "The fit did not converge, and returns its last model. Raise maxIter, tol or regParam."
            : text);
  }

  @Override
  public Map<String, Object> fields() {
    return Map.of("notes", notes);
  }

  /**
   * Takes an interrupt off the thread until the run has ended, since no checkpoint can be written
   * with it.
   */
  @Override
  public boolean watch(Training training, IOPredicate<BooleanSupplier> work) throws IOException {
    try {
      boolean ended =
          work.test(
              () -> {
                FitStatus.report(() -> FitStatus.of(training));
                interrupted |= Thread.interrupted();
                return !interrupted;
              });
      chosen = ended && training instanceof Search search ? search.chosen() : null;
      return ended;
    } finally {
      interrupted |= Thread.interrupted();
    }
  }

  /** The stage with the parameters that are set, as Python would make it. */
  @Override
  public String call(RunSummary run) {
    return Arrays.stream(stage.params())
        .filter(stage::isSet)
        .map(param -> param.name() + "=" + literal(stage.getOrDefault(param)))
        .collect(Collectors.joining(", ", stage.getClass().getSimpleName() + "(", ")"));
  }

  private static String literal(Object value) {
    if (value instanceof Boolean on) {
      return on ? "True" : "False";
    }
    boolean plain = value instanceof String || value.getClass().isArray();
    return Secrets.hideInText(plain ? Json.text(value) : value.toString());
  }
}
