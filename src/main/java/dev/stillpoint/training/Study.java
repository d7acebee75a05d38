package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.EPSILON;
import static dev.stillpoint.training.TrainOptions.MEASURE_EVERY;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Model;
import dev.stillpoint.optim.Outcome;
import dev.stillpoint.optim.Result;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.optim.SgdDefaults;
import dev.stillpoint.optim.SgdSettings;
import dev.stillpoint.report.Combination;
import dev.stillpoint.report.StudyTables;
import dev.stillpoint.report.Trace;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Ensemble;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Timetable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Independent replicas of sgd over a prepared problem, for each combination of the lists given. */
public final class Study implements Job {
  /** The points of a curve. Each costs a pass for every replica, so large data gets fewer. */
  private static final int POINTS = 40;

  private static final int POINTS_ON_LARGE_DATA = 12;

  /** The measurements may take this share of the heap, since summing them up needs copies. */
  private static final double HEAP_SHARE = 0.125;

  private final Prepared prepared;
  private final int replicas;
  private final List<Combination> combinations = new ArrayList<>();
  private final Trace trace = new Trace(StudyTables.TRACE_COLUMNS);
  private final Ensemble ensemble;
  private Options options;
  private double measuredBytes;

  /**
   * Sets every combination up, so that none is refused after another has run.
   *
   * @param given the options with their lists; the problem was prepared with one combination
   */
  public Study(Prepared prepared, Options given) {
    this.prepared = prepared;
    replicas = given.get(StudyOptions.REPLICAS);
    DriverMemory.require(prepared.problem().architecture(), prepared.data(), Sgd.VECTORS, replicas);
    options = prepared.options();
    for (Option<? extends List<?>> list : StudyOptions.LISTS) {
      options = given.has(list) ? options.with(list, given.get(list)) : options.without(list);
    }
    List<Options> all = StudyOptions.combinations(options);
    List<Option<? extends List<?>>> varied =
        StudyOptions.LISTS.stream()
            .filter(list -> all.stream().map(one -> one.find(list)).distinct().count() > 1)
            .toList();
    for (Options one : all) {
      SgdSetup setup = setUp(one);
      combinations.add(combination(setup, one, one.describe(varied)));
      if (all.size() == 1) {
        options = withDefaults(one, setup.options());
      }
    }
    List<Ensemble.Run> runs =
        combinations.stream()
            .map(one -> new Ensemble.Run(one.settings(), one.observations()))
            .toList();
    ensemble =
        new Ensemble(
            prepared.problem(), runs, prepared.start(options.get(TrainOptions.SEED)), this::record);
  }

  /** Where no plan exists, epsilon is only a line to measure against. */
  private SgdSetup setUp(Options one) {
    boolean plannable = Planning.failedHypothesis(prepared, one).isEmpty();
    SgdSetup setup = SgdSetup.of(prepared, plannable ? one : one.without(EPSILON), replicas);
    prepared.note(setup.describe());
    return setup;
  }

  private Options withDefaults(Options one, Options resolved) {
    Options kept = one.has(MEASURE_EVERY) ? resolved : resolved.without(MEASURE_EVERY);
    for (Option<? extends List<?>> list : StudyOptions.LISTS) {
      kept = options.has(list) ? kept.with(list, options.get(list)) : kept;
    }
    return kept;
  }

  private Combination combination(SgdSetup setup, Options one, Map<String, Object> varied) {
    boolean smooth =
        Constants.failedHypothesis(prepared.problem()).isEmpty()
            && Double.isFinite(prepared.startObjective());
    return new Combination(
        varied,
        setup.settings(),
        one.find(EPSILON).orElse(Double.NaN),
        prepared.problem().hasProx(),
        smooth ? Planning.constants(prepared, setup.options()) : null,
        setup.plan(),
        setup.guarantee(),
        new Observations(timetable(setup.settings(), one), replicas));
  }

  private Timetable timetable(SgdSettings settings, Options one) {
    long seed = settings.sampler().seed();
    if (one.has(MEASURE_EVERY)) {
      reserve(2.0 * settings.steps() / one.get(MEASURE_EVERY));
      return Timetable.regular(settings.steps(), one.get(MEASURE_EVERY), settings.kappa(), seed);
    }
    int points = SgdDefaults.isSmall(prepared.problem()) ? POINTS : POINTS_ON_LARGE_DATA;
    reserve(2.0 * points);
    return Timetable.geometric(settings.steps(), points, settings.kappa(), seed);
  }

  private void reserve(double measuredSteps) {
    int numbers =
        replicas * Observations.Quantity.values().length + StudyTables.TRACE_COLUMNS.size();
    measuredBytes += measuredSteps * numbers * Double.BYTES;
    if (measuredBytes
        > Math.min(Integer.MAX_VALUE, HEAP_SHARE * Runtime.getRuntime().maxMemory())) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "The study's measurements would take over %.1f GiB, too much for the driver to hold. Raise --measure-every, or lower --replicas.",
              measuredBytes / (1 << 30)));
    }
  }

  private void record(int index, long step) {
    trace.add(StudyTables.traceRow(combinations.get(index).observations(), step, index));
  }

  @Override
  public Options options() {
    return options;
  }

  @Override
  public Ensemble optimizer() {
    return ensemble;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  public List<Combination> combinations() {
    return combinations;
  }

  /** Where the first replica of the last combination ended, unless it diverged. */
  public @Nullable Model model() {
    Result result = ensemble.result();
    return result.outcome() == Outcome.DIVERGED
        ? null
        : prepared.model(result.parameters(), Map.of());
  }
}
