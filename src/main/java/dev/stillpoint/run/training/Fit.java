package dev.stillpoint.run.training;

import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.sgd.FullStep;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Solver;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.inference.CovarianceType;
import dev.stillpoint.stats.inference.Inference;
import dev.stillpoint.stats.stationarity.Guarantee;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** One training run over a loaded problem. {@link #run()} takes it to its end in memory. */
public final class Fit implements Training {
  private final LoadedProblem loaded;
  private final Trace trace;
  private final Diagnostics diagnostics;
  private final @Nullable SgdSetup sgd;
  private final TrainOptions options;

  /** Until the {@link #end}, when its arrays make room for the results. */
  private @Nullable Solver<?> solver;

  private @Nullable FitResult end;

  public Fit(LoadedProblem loaded) {
    this.loaded = loaded;
    double[] start = loaded.start(loaded.options().solver().seed());
    if (loaded.options().method().isSgd()) {
      sgd = SgdSetup.ofFit(loaded);
      options = sgd.options();
      solver = new Sgd(loaded.problem(), sgd.settings(), List.of(start), this::record);
      loaded.note(sgd.describe());
    } else {
      BatchSetup batch = BatchSetup.of(loaded);
      sgd = null;
      options = batch.options();
      solver =
          new BatchSolver(
              loaded.problem(),
              FitInference.replacesAudit(loaded)
                  ? batch.settings().with(BatchSettings.Check.PROOF)
                  : batch.settings(),
              start,
              this::record);
    }
    diagnostics = new Diagnostics(loaded, sgd);
    trace =
        new Trace(
            Stream.concat(Measurements.COLUMNS.stream(), diagnostics.columns().stream()).toList());
  }

  private void record(int replica, Measurement measurement, double[] x) {
    double[] row = Measurements.row(measurement, loaded.clock().seconds());
    FullStep arrival = solver instanceof Sgd descent ? descent.lastFullStep() : null;
    trace.add(solver().method(), ArrayUtils.addAll(row, diagnostics.row(measurement, x, arrival)));
  }

  /** Runs to the end in memory, and gives the point that the solver returns. */
  public Result run() {
    if (!run(() -> !Thread.currentThread().isInterrupted(), () -> {})) {
      throw new CancellationException("Training was interrupted.");
    }
    return solver().result();
  }

  @Override
  public TrainOptions options() {
    return options;
  }

  @Override
  public Solver<?> solver() {
    return Objects.requireNonNull(solver, "The fit has ended.");
  }

  @Override
  public Trace trace() {
    return trace;
  }

  @Override
  public LoadedProblem loaded() {
    return loaded;
  }

  /** The settings, if the method is sgd. */
  public @Nullable SgdSetup sgd() {
    return sgd;
  }

  /**
   * Examines a run that has ended. The first call takes passes, and may free the engine's slots.
   */
  public FitResult end() {
    if (end == null) {
      end = examine();
    }
    return end;
  }

  private FitResult examine() {
    Result returned = solver().result();
    String method = solver().method();
    double batchEstimate =
        solver instanceof Sgd descent
            ? Math.sqrt(Math.max(0, descent.weightedBatchEstimate()))
            : Double.NaN;
    Guarantee guarantee =
        sgd == null ? null : sgd.guarantee().after(solver().steps(), lowestObjective(returned));
    solver = null;

    boolean diverged = returned.outcome() == Outcome.DIVERGED;
    CovarianceType errors = options.objective().standardErrors();
    FitInference inferring =
        errors == null || diverged
            ? null
            : new FitInference(loaded, errors, returned, this::audited);
    Result result = inferring == null ? returned : inferring.result();
    double first = trace.size() == 0 ? Double.NaN : trace.get(0, Measurements.OBJECTIVE);
    var moments = new PointMoments(loaded.problem().data(), result.parameters());
    Diagnostics.Findings findings =
        diagnostics.examine(returned, moments, options.stopping().rules().hasTarget(), first);
    if (result.outcome() == Outcome.CONVERGED && findings.dead().wholeLayer()) {
      // A gradient that vanished because a layer died is no convergence.
      result = result.ending(Outcome.STOPPED_EARLY, result.measurement());
    }
    boolean missed = missedTarget(result.outcome());
    String advice = new Advice(loaded, options).onFit(result, findings, first, missed, sgd);

    // These two come last: they run Spark jobs, for which the engine gives up its slots.
    Assessment assessment = diverged ? null : Assessment.of(loaded, model(result, moments));
    Inference inference = inferring == null ? null : inferring.finish();
    List<String> methods =
        Stream.concat(trace.methods().stream().skip(1), Stream.of(method))
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    return new FitResult(
        result,
        loaded.data().labels(),
        methods,
        method,
        findings,
        guarantee,
        batchEstimate,
        missed,
        advice,
        assessment,
        inference);
  }

  /** Goes on from an end that was not audited. */
  private Result audited(Result unaudited) {
    Result found =
        BatchSolver.fit(loaded.problem(), BatchSetup.of(loaded).settings(), unaudited.parameters());
    return found.ending(found.outcome(), unaudited.measurement());
  }

  private double lowestObjective(Result returned) {
    return DoubleStream.concat(
            Arrays.stream(trace.column(Measurements.OBJECTIVE)),
            DoubleStream.of(returned.measurement().objective()))
        .filter(Double::isFinite)
        .min()
        .orElse(Double.NaN);
  }

  /** Early stopping lifts the default gap, but not one that was given. */
  private boolean missedTarget(Outcome outcome) {
    return outcome != Outcome.CONVERGED
        && (outcome == Outcome.STOPPED_EARLY ? loaded.options() : options)
            .stopping()
            .rules()
            .hasTarget();
  }

  /** With the options as its provenance. */
  private Model model(Result result, PointMoments moments) {
    Map<String, String> provenance = new LinkedHashMap<>();
    provenance.put("outcome", OptionText.of(result.outcome()));
    provenance.put("objective", Double.toString(result.measurement().objective()));
    provenance.put("rows", Long.toString(loaded.data().inputRows()));
    provenance.put("data fingerprint", loaded.data().fingerprint());
    loaded
        .inputs()
        .snapshots()
        .forEach((table, snapshot) -> provenance.put("snapshot of " + table, snapshot));
    options
        .describe(
            setting ->
                !List.of(Setting.ENGINE, Setting.VALIDATION, Setting.STRENGTH).contains(setting))
        .forEach((name, value) -> provenance.put(Model.OPTION + name, OptionText.of(value)));
    options
        .objective()
        .strength()
        .forEach(
            one -> provenance.put(Model.STRENGTH + one.column(), Double.toString(one.value())));
    return loaded.model(result.parameters(), provenance).with(loaded.moments(moments));
  }
}
