package dev.stillpoint.training;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.Secrets;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.Measurement;
import dev.stillpoint.optim.Optimizer;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.optim.SgdDefaults;
import dev.stillpoint.optim.Svrg;
import dev.stillpoint.report.GuaranteeSummary;
import dev.stillpoint.report.Measurements;
import dev.stillpoint.report.Trace;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * One training run over a prepared problem. {@link #run} takes it to its end in memory, and a
 * {@link Driver} does so with checkpoints in a folder.
 */
public final class Fit implements Job {
  private final Prepared prepared;
  private final Trace trace;
  private final Diagnostics diagnostics;
  private final @Nullable SgdSetup sgd;
  private final Options options;
  private final Optimizer optimizer;
  private Diagnostics.@Nullable Findings findings;

  public Fit(Prepared prepared) {
    this.prepared = prepared;
    double[] start = prepared.start(prepared.options().get(TrainOptions.SEED));
    if (prepared.options().get(TrainOptions.METHOD) == Method.SGD) {
      sgd = SgdSetup.of(prepared, prepared.options(), 1);
      options = sgd.options();
      optimizer = new Sgd(prepared.problem(), sgd.settings(), List.of(start), this::record);
      prepared.note(sgd.describe());
    } else {
      SvrgSetup svrg = SvrgSetup.of(prepared);
      sgd = null;
      options = svrg.options();
      optimizer = new Svrg(prepared.problem(), svrg.settings(), start, this::record);
    }
    diagnostics = new Diagnostics(prepared, sgd);
    trace =
        new Trace(
            Stream.concat(Measurements.COLUMNS.stream(), diagnostics.columns().stream()).toList());
  }

  private void record(int replica, Measurement measurement, double[] x) {
    double[] row = Measurements.row(measurement, prepared.clock().seconds());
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
  public Options options() {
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

  public Prepared prepared() {
    return prepared;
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
          diagnostics.examine(
              optimizer.result(), TrainOptions.stopping(options).hasTarget(), first);
    }
    return findings;
  }

  /** The settings, if the method is sgd. */
  public @Nullable SgdSetup sgd() {
    return sgd;
  }

  /** What KR23 says of an sgd run that has ended, beside its own estimate; null for svrg. */
  public @Nullable ObjectNode guarantee() {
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
    return GuaranteeSummary.of(
        sgd.guarantee().after(optimizer.steps(), lowest),
        ((Sgd) optimizer).weightedBatchEstimate());
  }

  /** The model of a run that has ended and did not diverge, with the options as its provenance. */
  public Model model() {
    Result result = result();
    if (result.outcome() == Outcome.DIVERGED) {
      throw new IllegalStateException(advice());
    }
    Map<String, String> provenance = new LinkedHashMap<>();
    provenance.put("outcome", Values.text(result.outcome()));
    provenance.put("objective", Double.toString(result.measurement().objective()));
    provenance.put("rows", Long.toString(prepared.data().rows()));
    provenance.put("data fingerprint", prepared.data().fingerprint());
    options
        .describe(OptionGroup.flatten(TrainOptions.GROUPS))
        .forEach(
            (name, value) -> {
              if (!RunIdentity.INCIDENTAL.contains(name)) {
                provenance.put("--" + name, Secrets.hideInUrl(value.toString()));
              }
            });
    return prepared.model(result.parameters(), provenance);
  }

  /** Whether the run ended short of a tolerance or gap. Early stopping lifts the default gap. */
  public boolean missedTarget() {
    return switch (result().outcome()) {
      case CONVERGED -> false;
      case STOPPED_EARLY -> TrainOptions.stopping(prepared.options()).hasTarget();
      case BUDGET_SPENT, NO_OPTIMUM, DIVERGED -> TrainOptions.stopping(options).hasTarget();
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
          "The classes are separable, so without a penalty the weights would grow for ever. This model separates them, but its size is arbitrary. Add a penalty, such as --l2 %.2g.",
          1 / prepared.data().weight());
    } else if (!findings().advice().isEmpty()) {
      return findings().advice();
    } else if (result.measurement().objective()
        > (1 + 1e-9) * trace.get(0, Measurements.OBJECTIVE)) {
      return "This model's objective is higher than the start's. Lower --step-size, or raise --batch-size.";
    } else if (missedTarget()) {
      return "The run ended before it met its tolerance or gap. To go further, raise --steps or --epochs, or start from this model with --init.";
    }
    return "";
  }

  private String divergence(Measurement seen) {
    if (sgd == null) {
      return "The objective is not finite at step %d. Check the data and --init for huge values."
          .formatted(seen.step());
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
        SgdDefaults.safeStepSize(
            prepared.problem(), prepared.smoothness(), setup.settings().sampler());
    if (prepared.problem().architecture().isLinear()) {
      return String.format(
          Locale.ROOT, "A step size of %.3g would be safe; so is the default.", safe);
    }
    return String.format(
        Locale.ROOT,
        "No step size is safe for a network everywhere; try --step-size %.3g%s.",
        Math.min(safe, seen.stepSize() / 4),
        options.get(NetworkOptions.RESCALE) ? " with --rescale" : "");
  }
}
