package dev.stillpoint.training;

import static dev.stillpoint.Setting.EPSILON;
import static dev.stillpoint.Setting.MEASURE_EVERY;
import static dev.stillpoint.Setting.REPLICAS;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.options.StudyOptions;
import dev.stillpoint.options.TrainOptions;
import dev.stillpoint.solver.Outcome;
import dev.stillpoint.solver.Result;
import dev.stillpoint.solver.sgd.Sgd;
import dev.stillpoint.solver.sgd.SgdDefaults;
import dev.stillpoint.solver.sgd.SgdSettings;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Ensemble;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Shortfall;
import dev.stillpoint.stationarity.Timetable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Independent replicas of sgd over a loaded problem, for each combination of the lists given. */
public final class Study implements Training {
  /** The points of a curve. Each costs a pass for every replica, so large data gets fewer. */
  private static final int POINTS = 40;

  private static final int POINTS_ON_LARGE_DATA = 12;

  /** The measurements may take this share of the heap, since summing them up needs copies. */
  private static final double HEAP_SHARE = 0.125;

  private final LoadedProblem loaded;
  private final int replicas;
  private final List<Combination> combinations = new ArrayList<>();
  private final Trace trace = new Trace(StudyTables.TRACE_COLUMNS);
  private final Ensemble ensemble;
  private final StudyOptions options;
  private double measuredBytes;

  /**
   * Sets every combination up, so that none is refused after another has run.
   *
   * @param given the options with their lists; the problem was loaded with one combination
   */
  public Study(LoadedProblem loaded, StudyOptions given) {
    this.loaded = loaded;
    replicas = given.replicas();
    DriverMemory.require(loaded.problem().architecture(), loaded.data(), Sgd.VECTORS, replicas);
    TrainOptions shared = loaded.options();
    for (Setting list : StudyOptions.LISTS) {
      shared = shared.with(list, null);
    }
    List<TrainOptions> all = given.over(shared).combinations();
    List<Setting> varied =
        StudyOptions.LISTS.stream()
            .filter(
                list -> all.stream().map(one -> one.settings().get(list)).distinct().count() > 1)
            .toList();
    for (TrainOptions one : all) {
      SgdSetup setup = setUp(one);
      combinations.add(combination(setup, one, varied));
      if (all.size() == 1) {
        shared = setup.options().with(MEASURE_EVERY, one.stopping().measureEvery());
      }
    }
    options = given.over(shared);
    List<Ensemble.Run> runs =
        combinations.stream()
            .map(one -> new Ensemble.Run(one.settings(), one.observations()))
            .toList();
    ensemble =
        new Ensemble(loaded.problem(), runs, loaded.start(shared.solver().seed()), this::record);
  }

  /** Where no plan exists, epsilon is only a line to measure against. */
  private SgdSetup setUp(TrainOptions one) {
    boolean plannable = Planning.failedHypothesis(loaded, one).isEmpty();
    SgdSetup setup = SgdSetup.of(loaded, plannable ? one : one.with(EPSILON, null), replicas);
    loaded.note(setup.describe());
    return setup;
  }

  private Combination combination(SgdSetup setup, TrainOptions one, List<Setting> varied) {
    Map<Setting, Object> values = new LinkedHashMap<>();
    varied.forEach(list -> values.compute(list, (setting, none) -> one.settings().get(setting)));
    boolean smooth =
        Constants.failedHypothesis(loaded.problem()).isEmpty()
            && Double.isFinite(loaded.startObjective());
    return new Combination(
        values,
        setup.settings(),
        Objects.requireNonNullElse(one.sgd().epsilon(), Double.NaN),
        loaded.problem().hasProx(),
        smooth ? Planning.constants(loaded, setup.options()) : null,
        setup.plan(),
        setup.guarantee(),
        new Observations(timetable(setup.settings(), one), replicas));
  }

  private Timetable timetable(SgdSettings settings, TrainOptions one) {
    long seed = settings.sampler().seed();
    Long every = one.stopping().measureEvery();
    if (every != null) {
      reserve(2.0 * settings.steps() / every);
      return Timetable.regular(settings.steps(), every, settings.kappa(), seed);
    }
    int points = SgdDefaults.isSmall(loaded.problem()) ? POINTS : POINTS_ON_LARGE_DATA;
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
              "The study's measurements would take over %.1f GiB, too much for the driver to hold. Raise %s, or lower %s.",
              measuredBytes / (1 << 30),
              MEASURE_EVERY,
              REPLICAS));
    }
  }

  private void record(int index, long step) {
    trace.add(
        ensemble.method(),
        StudyTables.traceRow(combinations.get(index).observations(), step, index));
  }

  @Override
  public StudyOptions options() {
    return options;
  }

  @Override
  public Ensemble solver() {
    return ensemble;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  public LoadedProblem loaded() {
    return loaded;
  }

  /**
   * Says so, and why, if the {@link #assessment}'s model is far from stationary; else empty. It
   * takes a pass or two.
   */
  public String advice() {
    Result result = ensemble.result();
    if (result.outcome() == Outcome.DIVERGED || result.measurement().step() == 0) {
      return "";
    }
    String who =
        combinations.size() == 1 ? "The first replica" : "The last combination's first replica";
    return Shortfall.at(loaded.problem(), result.parameters(), loaded.startObjective())
        .map(
            found ->
                new Advice(loaded, loaded.options())
                    .farFromStationary(who, found, !loaded.options().network().rescales()))
        .orElse("");
  }

  public List<Combination> combinations() {
    return combinations;
  }

  /** Where the first replica of the last combination ended, unless it diverged. */
  public @Nullable Assessment assessment() {
    Result result = ensemble.result();
    return result.outcome() == Outcome.DIVERGED
        ? null
        : new Assessment(
            loaded.model(result.parameters(), Map.of()), loaded.deviations(), null, Map.of());
  }
}
