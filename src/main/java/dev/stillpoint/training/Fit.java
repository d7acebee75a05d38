package dev.stillpoint.training;

import dev.stillpoint.Setting;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.Measurement;
import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.optim.SgdDefaults;
import dev.stillpoint.optim.Svrg;
import dev.stillpoint.options.Method;
import dev.stillpoint.options.OptionText;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.stationarity.Guarantee;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** One training run over a loaded problem. {@link #run} takes it to its end in memory. */
public final class Fit implements Training {
  private final LoadedProblem loaded;
  private final Trace trace;
  private final Diagnostics diagnostics;
  private final @Nullable SgdSetup sgd;
  private final TrainOptions options;
  private final Optimizer optimizer;
  private Diagnostics.@Nullable Findings findings;
  private @Nullable Assessment assessment;

  public Fit(LoadedProblem loaded) {
    this.loaded = loaded;
    double[] start = loaded.start(loaded.options().solver().seed());
    if (loaded.options().method() == Method.SGD) {
      sgd = SgdSetup.of(loaded, loaded.options(), 1);
      options = sgd.options();
      optimizer = new Sgd(loaded.problem(), sgd.settings(), List.of(start), this::record);
      loaded.note(sgd.describe());
    } else {
      SvrgSetup svrg = SvrgSetup.of(loaded);
      sgd = null;
      options = svrg.options();
      Svrg solver = new Svrg(loaded.problem(), svrg.settings(), start, this::record);
      Optional.ofNullable(options.stopping().maxIter()).ifPresent(solver::limitEpochs);
      optimizer = solver;
    }
    diagnostics = new Diagnostics(loaded, sgd);
    trace =
        new Trace(
            Stream.concat(Measurements.COLUMNS.stream(), diagnostics.columns().stream()).toList());
  }

  private void record(int replica, Measurement measurement, double[] x) {
    double[] row = Measurements.row(measurement, loaded.clock().seconds());
    Sgd.FullStep arrival = optimizer instanceof Sgd descent ? descent.lastFullStep() : null;
    trace.add(ArrayUtils.addAll(row, diagnostics.row(measurement, x, arrival)));
  }

  /**
   * Runs to the end.
   *
   * @throws CancellationException if the thread is interrupted
   */
  public Result run() {
    while (optimizer.advance()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("Training was interrupted.");
      }
    }
    return result();
  }

  @Override
  public TrainOptions options() {
    return options;
  }

  @Override
  public Optimizer optimizer() {
    return optimizer;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  public LoadedProblem loaded() {
    return loaded;
  }

  /** The end of the run. A gradient that vanished because a layer died is no convergence. */
  public Result result() {
    Result end = optimizer.result();
    return end.outcome() == Outcome.CONVERGED && findings().dead().wholeLayer()
        ? new Result(Outcome.STOPPED_EARLY, end.parameters(), end.measurement(), end.gapProven())
        : end;
  }

  /** What is at the point that the run returned. The first call may take passes. */
  public Diagnostics.Findings findings() {
    if (findings == null) {
      double first = trace.size() == 0 ? Double.NaN : trace.get(0, Measurements.OBJECTIVE);
      findings =
          diagnostics.examine(optimizer.result(), options.stopping().rules().hasTarget(), first);
    }
    return findings;
  }

  public Labels labels() {
    return loaded.data().labels();
  }

  /** The method that took the steps. */
  public Method method() {
    return sgd == null ? Method.SVRG : Method.SGD;
  }

  /** The settings, if the method is sgd. */
  public @Nullable SgdSetup sgd() {
    return sgd;
  }

  /** What KR23 says of an sgd run that has ended; null for another method. */
  public @Nullable Guarantee guarantee() {
    if (sgd == null) {
      return null;
    }
    double returned = result().measurement().objective();
    double lowest =
        DoubleStream.concat(
                Arrays.stream(trace.column(Measurements.OBJECTIVE)), DoubleStream.of(returned))
            .filter(Double::isFinite)
            .min()
            .orElse(Double.NaN);
    return sgd.guarantee().after(optimizer.steps(), lowest);
  }

  /**
   * The batches' estimate of what the {@link #guarantee} bounds; NaN for another method than sgd.
   */
  public double batchEstimate() {
    return optimizer instanceof Sgd descent
        ? Math.sqrt(Math.max(0, descent.weightedBatchEstimate()))
        : Double.NaN;
  }

  /** The model of a run that has ended and did not diverge, with the options as its provenance. */
  public Model model() {
    Result result = result();
    if (result.outcome() == Outcome.DIVERGED) {
      throw new IllegalStateException(advice());
    }
    Map<String, String> provenance = new LinkedHashMap<>();
    provenance.put("outcome", OptionText.of(result.outcome()));
    provenance.put("objective", Double.toString(result.measurement().objective()));
    provenance.put("rows", Long.toString(loaded.data().rows()));
    provenance.put("data fingerprint", loaded.data().fingerprint());
    loaded
        .snapshots()
        .forEach((table, snapshot) -> provenance.put("snapshot of " + table, snapshot));
    options
        .describe(setting -> setting != Setting.ENGINE && setting != Setting.VALIDATION)
        .forEach((name, value) -> provenance.put(Model.OPTION + name, value.toString()));
    return loaded.model(result.parameters(), provenance);
  }

  /** Null for a run that diverged. Ask for it last: see {@link LoadedProblem#assess}. */
  public @Nullable Assessment assessment() {
    if (assessment == null && result().outcome() != Outcome.DIVERGED) {
      findings();
      assessment = loaded.assess(model());
    }
    return assessment;
  }

  /** Whether the run ended short of a tolerance or gap. Early stopping lifts the default gap. */
  public boolean missedTarget() {
    return switch (result().outcome()) {
      case CONVERGED -> false;
      case STOPPED_EARLY -> loaded.options().stopping().rules().hasTarget();
      case BUDGET_SPENT, NO_OPTIMUM, DIVERGED -> options.stopping().rules().hasTarget();
    };
  }

  /** What went amiss in a run that has ended, and what to do about it; empty if nothing did. */
  public String advice() {
    Result result = result();
    if (result.outcome() == Outcome.DIVERGED) {
      return divergence(result.measurement());
    } else if (result.outcome() == Outcome.NO_OPTIMUM) {
      return String.format(
          Locale.ROOT,
          "The classes are separable, so without a penalty the weights would grow for ever. This model separates them, but its size is arbitrary. Add a penalty, such as %s %.2g.",
          Setting.L2,
          1 / loaded.data().weight());
    } else if (!findings().advice().isEmpty()) {
      return findings().advice();
    } else if (result.measurement().objective()
        > (1 + 1e-9) * trace.get(0, Measurements.OBJECTIVE)) {
      return "This model's objective is higher than the start's. Lower %s, or raise %s."
          .formatted(Setting.STEP_SIZE, Setting.BATCH_SIZE);
    } else if (missedTarget()) {
      return "The run ended before it met its tolerance or gap. To go further, raise %s or %s, or start from this model with %s."
          .formatted(Setting.STEPS, Setting.EPOCHS, Setting.INIT);
    }
    return "";
  }

  private String divergence(Measurement seen) {
    if (sgd == null) {
      return "The objective is not finite at step %d. Check the data and %s for huge values."
          .formatted(seen.step(), Setting.INIT);
    }
    return String.format(
        Locale.ROOT,
        "The run diverged at step %d, with step size %.4g. %s",
        seen.step(),
        seen.stepSize(),
        saferStep(seen, sgd));
  }

  private String saferStep(Measurement seen, SgdSetup setup) {
    double safe =
        SgdDefaults.safeStepSize(loaded.problem(), loaded.smoothness(), setup.settings().sampler());
    if (loaded.problem().architecture().isLinear()) {
      return String.format(
          Locale.ROOT, "A step size of %.3g would be safe; so is the default.", safe);
    }
    return String.format(
        Locale.ROOT,
        "No step size is safe for a network everywhere; try %s %.3g%s.",
        Setting.STEP_SIZE,
        Math.min(safe, seen.stepSize() / 4),
        options.network().rescales() ? " with " + Setting.RESCALE : "");
  }
}
