package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.EPSILON;
import static dev.stillpoint.Setting.MEASURE_EVERY;
import static dev.stillpoint.Setting.REPLICAS;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.UserClass;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.optim.batch.BatchSettings;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.sgd.Averaging;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.optim.sgd.SgdDefaults;
import dev.stillpoint.optim.sgd.SgdSettings;
import dev.stillpoint.optim.solver.Measurement;
import dev.stillpoint.optim.solver.Outcome;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.optim.solver.Stopping;
import dev.stillpoint.run.options.BatchSize;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.stationarity.Constants;
import dev.stillpoint.stats.stationarity.ConvexPlanner;
import dev.stillpoint.stats.stationarity.CoordinateCheck;
import dev.stillpoint.stats.stationarity.Cost;
import dev.stillpoint.stats.stationarity.Ensemble;
import dev.stillpoint.stats.stationarity.Guarantee;
import dev.stillpoint.stats.stationarity.Heterogeneity;
import dev.stillpoint.stats.stationarity.Observations;
import dev.stillpoint.stats.stationarity.PlBound;
import dev.stillpoint.stats.stationarity.Replicas;
import dev.stillpoint.stats.stationarity.Score;
import dev.stillpoint.stats.stationarity.Timetable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Independent replicas over a loaded problem, for each combination of the lists given. */
public final class Study implements Training {
  /** The points of a curve. Each costs a pass for every replica, so large data gets fewer. */
  private static final int POINTS = 40;

  private static final int POINTS_ON_LARGE_DATA = 12;

  /** The measurements may take this share of the heap, since summing them up needs copies. */
  private static final double HEAP_SHARE = 0.125;

  /**
   * Combinations run side by side while their replicas take no more, so that a round's arrays fit a
   * message.
   */
  private static final double MOST_BYTES_AT_ONCE = 1 << 30;

  private static final int MOST_DESCRIBED = 8;

  private final LoadedProblem loaded;
  private final int replicas;
  private final List<Combination> combinations = new ArrayList<>();
  private final Trace trace =
      new Trace(
          StudyTables.TRACE_COLUMNS,
          StudyTables.LABELS,
          row ->
              StudyTables.labels(
                  combinations.get(
                      (int) row[StudyTables.TRACE_COLUMNS.indexOf(Trace.COMBINATION)] - 1)));

  /** By combination and by steps: a run of that length, where the score depends on the length. */
  private final Map<List<Long>, Replicas.Run> shorter = new LinkedHashMap<>();

  private final Ensemble ensemble;
  private final StudyOptions options;
  private final Cost budget;
  private final Score score;
  private final boolean sharesSchedule;
  private double measuredBytes;
  private @Nullable Result solved;

  /**
   * Sets every combination up, so that none is refused after another has run.
   *
   * @param given the options with their lists; the problem was loaded with one combination
   */
  public Study(LoadedProblem loaded, StudyOptions given) {
    this.loaded = loaded;
    replicas = given.replicas();
    score = Score.of(given.score(), loaded.problem());
    if (score == Score.WEIGHTED
        && !given.combinations().stream().allMatch(one -> one.method().isSgd())) {
      throw new InputException(
          Setting.SCORE
              + " weighted is a mean over all steps, and svrg and lbfgs are measured only at their passes. Choose another score.");
    }
    int vectors =
        given.combinations().stream().allMatch(one -> one.method().isSgd())
            ? Sgd.VECTORS
            : BatchSolver.VECTORS;
    DriverMemory.require(loaded.problem().architecture(), loaded.data(), vectors, replicas);
    TrainOptions shared = given.train().with(Setting.METHOD, Method.SGD);
    for (Map.Entry<Setting, Object> resolved : loaded.options().settings().entrySet()) {
      shared =
          StudyOptions.LISTS.contains(resolved.getKey())
              ? shared
              : shared.with(resolved.getKey(), resolved.getValue());
    }
    List<TrainOptions> asked = given.over(shared).combinations();
    List<SgdSetup> alone = asked.stream().map(this::setUp).toList();
    sharesSchedule = given.schedule().isEmpty() && needsOneSchedule(asked, alone);
    shared = sharesSchedule ? shared.with(Setting.SCHEDULE, Schedule.CONSTANT) : shared;
    List<TrainOptions> all = given.over(shared).combinations();
    List<SgdSetup> setups = sharesSchedule ? all.stream().map(this::setUp).toList() : alone;
    List<Setting> varied = varied(all);
    List<Cost> steps =
        setups.stream()
            .map(setup -> Cost.ofStep(loaded.problem(), setup.settings().sampler()))
            .toList();
    budget =
        IntStream.range(0, all.size())
            .mapToObj(i -> steps.get(i).times(setups.get(i).settings().steps()))
            .reduce(Cost::min)
            .orElseThrow();
    for (int i = 0; i < all.size(); i++) {
      if (all.size() <= MOST_DESCRIBED && all.get(i).method().isSgd()) {
        loaded.note(setups.get(i).describe());
      }
      combinations.add(
          combination(
              setups.get(i),
              steps.get(i),
              all.get(i),
              varied,
              given.epsilon().size() == 1 ? given.epsilon().get(0) : Double.NaN));
    }
    for (int i = 0; i < all.size(); i++) {
      addShorter(i, all.get(i));
    }
    options =
        given.over(
            all.size() > 1
                ? shared.with(Setting.ITERATE, loaded.options().sgd().iterate())
                : combinations
                    .get(0)
                    .options()
                    .with(MEASURE_EVERY, shared.stopping().measureEvery()));
    double bytesOfOne =
        (double) Double.BYTES * vectors * loaded.problem().architecture().size() * replicas;
    int width =
        (int)
            Math.max(
                1,
                Math.min(MOST_BYTES_AT_ONCE, 2 * HEAP_SHARE * Runtime.getRuntime().maxMemory())
                    / bytesOfOne);
    ensemble =
        new Ensemble(
            loaded.problem(),
            combinations.stream().map(Combination::run).toList(),
            List.copyOf(shorter.values()),
            this::start,
            width,
            this::record);
  }

  /** The lists whose values tell the combinations apart. */
  private static List<Setting> varied(List<TrainOptions> all) {
    return StudyOptions.LISTS.stream()
        .filter(
            list ->
                all.stream()
                        .map(one -> valueOf(list, one))
                        .filter(value -> value != null || list == Setting.SAMPLING)
                        .distinct()
                        .count()
                    > 1)
        .toList();
  }

  /** Defaults such as Adam's falling steps would decide a ranking in the place of the rules. */
  private boolean needsOneSchedule(List<TrainOptions> all, List<SgdSetup> setups) {
    return !loaded.inputs().earlierRelease()
        && IntStream.range(0, all.size())
                .filter(i -> all.get(i).method().isSgd())
                .mapToObj(i -> setups.get(i).settings().stepSizes().schedule())
                .distinct()
                .count()
            > 1;
  }

  /** What a combination has of a list; null if its method has no such setting. */
  private static @Nullable Object valueOf(Setting list, TrainOptions one) {
    boolean optional =
        list == Setting.CLIP
            ? one.method().isSgd()
            : list == Setting.STEP_RULE && one.method() == Method.SGD;
    return one.settings().getOrDefault(list, optional ? StudyOptions.NONE : null);
  }

  private double[] start(int replica) {
    int drawn = loaded.inputs().earlierRelease() ? 0 : replica;
    return loaded.start(Replicas.seed(loaded.options().solver().seed(), drawn));
  }

  /**
   * Where no plan exists, epsilon is only a line to measure against. Other methods get sgd's
   * budget.
   */
  private SgdSetup setUp(TrainOptions one) {
    if (!one.method().isSgd()) {
      return SgdSetup.of(
          loaded, one.with(Setting.METHOD, Method.SGD).with(Setting.STEP_SIZE, 1.0), replicas);
    }
    boolean plannable = Planning.failedHypothesis(loaded, one).isEmpty();
    return SgdSetup.of(loaded, plannable ? one : one.with(EPSILON, null), replicas);
  }

  private Combination combination(
      SgdSetup setup, Cost step, TrainOptions one, List<Setting> varied, double epsilon) {
    Map<Setting, Object> values = new LinkedHashMap<>();
    varied.forEach(list -> values.compute(list, (setting, none) -> valueOf(setting, one)));
    Timetable timetable = timetable(setup.settings(), one);
    Observations observations =
        new Observations(timetable.including(step.stepsWithin(budget)), replicas, budget, score);
    boolean mapped = loaded.problem().hasProx();
    if (!one.method().isSgd()) {
      BatchSize size = one.solver().batchSize();
      return new Combination(
          values,
          one,
          new Replicas.BatchRun(
              BatchSettings.Choice.valueOf(one.method().name()),
              one.solver().seed(),
              size == null ? 0 : size.of(loaded.data().rows()),
              observations),
          epsilon,
          mapped,
          null,
          null,
          new Guarantee.None("the theory covers plain sgd, not " + OptionText.of(one.method())),
          0);
    }
    boolean smooth =
        setup.settings().sampler().scheme() != Sampling.RESHUFFLE
            && Constants.failedHypothesis(loaded.problem()).isEmpty()
            && Double.isFinite(loaded.startObjective());
    Schedule schedule = setup.settings().stepSizes().schedule();
    boolean pl =
        smooth
            && (schedule == Schedule.CONSTANT || schedule == Schedule.PL)
            && Planning.failedPlHypothesis(loaded, one).isEmpty();
    Constants constants = smooth ? Planning.constants(loaded, setup.options()) : null;
    double plConstant = pl ? Planning.plConstant(loaded, one) : 0;
    return new Combination(
        values,
        setup.options(),
        new Replicas.SgdRun(setup.settings(), step, observations),
        Objects.requireNonNullElse(one.sgd().epsilon(), Double.NaN),
        mapped,
        constants,
        setup.plan(),
        setup.guarantee(),
        plConstant);
  }

  /**
   * To stop a falling schedule midway would score it before its steps have shrunk. An average or a
   * weighted mean is known only at a run's end.
   */
  private void addShorter(int index, TrainOptions one) {
    if (!(combinations.get(index).run() instanceof Replicas.SgdRun run)) {
      return;
    }
    boolean weighted = score == Score.WEIGHTED;
    boolean byLength =
        weighted
            || run.settings().iterate() != Averaging.LAST
            || List.of(Schedule.LINEAR, Schedule.PL)
                .contains(run.settings().stepSizes().schedule());
    for (long steps : run.step().stepsWithin(budget).distinct().toArray()) {
      if (byLength && steps > 0 && steps < run.settings().steps()) {
        SgdSettings cut = setUp(one.with(Setting.STEPS, steps)).settings();
        Timetable timetable = timetable(cut, weighted ? one : one.with(MEASURE_EVERY, steps));
        shorter.put(
            List.of((long) index, steps),
            new Replicas.SgdRun(
                cut, run.step(), new Observations(timetable, replicas, budget, score)));
      }
    }
  }

  /** What a combination is ranked by at the budget in a unit. */
  public Observations ranked(int index, Cost.Unit unit) {
    Replicas.Run run = combinations.get(index).run();
    long steps = run instanceof Replicas.SgdRun sgd ? sgd.step().stepsWithin(budget, unit) : 0;
    return shorter.getOrDefault(List.of((long) index, steps), run).observations();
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
        OptionText.of(combinations.get(index).options().method()),
        StudyTables.traceRow(combinations.get(index).observations(), step, index));
  }

  @Override
  public StudyOptions options() {
    return options;
  }

  /** An edit to any of the rules makes another study. */
  @Override
  public Map<String, String> fingerprints() {
    Map<String, String> hashes = loaded.fingerprints();
    combinations.stream()
        .map(one -> one.options().sgd().stepRule())
        .filter(Objects::nonNull)
        .forEach(rule -> hashes.put("code of " + rule, new UserClass(rule).fingerprint()));
    return hashes;
  }

  @Override
  public Ensemble solver() {
    return ensemble;
  }

  @Override
  public Trace trace() {
    return trace;
  }

  @Override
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
    var moments = new PointMoments(loaded.problem().data(), result.parameters());
    return CoordinateCheck.at(loaded.problem(), moments, loaded.startObjective())
        .map(found -> new Advice(loaded, loaded.options()).farFromStationary(who, found))
        .orElse("");
  }

  /** What every combination can spend, in each unit. */
  public Cost budget() {
    return budget;
  }

  public Score score() {
    return score;
  }

  /** Whether all runs have a constant step size because their default schedules differ. */
  public boolean sharesSchedule() {
    return sharesSchedule;
  }

  /** A measurement near the optimum, if f is convex. The first call takes up to 100 passes. */
  public Optional<Measurement> optimum() {
    if (solved == null && loaded.problem().isProvable()) {
      Problem view = loaded.problem().fork(loaded.problem().penalty());
      BatchSettings settings =
          new BatchSettings(BatchSettings.Choice.AUTO, 0, 0, 0, 0, 100, new Stopping(0, 1e-10, 0));
      solved = BatchSolver.fit(view, settings, start(0));
    }
    return Optional.ofNullable(solved).map(Result::measurement);
  }

  /**
   * Limits on f*. The upper is the lowest f found. The lower comes from a duality gap, or from f*
   * >= f(x) - |grad f(x)| |x - x*| for a convex f and a given radius; else from the sign of the
   * loss.
   */
  public PlBound.Optimum limitsOfOptimum() {
    double high =
        DoubleStream.concat(
                optimum().stream().mapToDouble(Measurement::objective),
                combinations.stream()
                    .flatMapToDouble(
                        one ->
                            DoubleStream.concat(
                                DoubleStream.of(one.observations().lowestObjective()),
                                DoubleStream.of(
                                    one.observations().returned(Observations.Quantity.OBJECTIVE)))))
            .filter(Double::isFinite)
            .min()
            .orElse(Double.NaN);
    // A loss that counts as convex is never negative.
    double floor = loaded.problem().architecture().loss().isConvex() ? 0 : Double.NEGATIVE_INFINITY;
    double low = floor;
    Double radius = options.radius();
    if (solved != null) {
      Measurement found = solved.measurement();
      if (solved.gapProven()) {
        low = found.objective() * (1 - found.gap());
      } else if (radius != null && !loaded.problem().hasProx()) {
        double moved = Vectors.norm(Vectors.plus(solved.parameters(), -1, start(0)));
        low = found.objective() - found.gradientNorm() * (radius + moved);
      }
    }
    return new PlBound.Optimum(low > floor ? Math.min(low, high) : floor, high);
  }

  /**
   * How the partitions' gradients differ, if some run takes local steps. One pass. Drift shows at
   * the optimum; without one, this is where the first replica of the last combination ended, or
   * else began.
   */
  public Optional<Heterogeneity> heterogeneity() {
    if (combinations.stream().noneMatch(Combination::takesLocalSteps)) {
      return Optional.empty();
    }
    Result end = optimum().isPresent() ? Objects.requireNonNull(solved) : ensemble.result();
    double[] x = end.outcome() == Outcome.DIVERGED ? start(0) : end.parameters();
    return Optional.of(Heterogeneity.at(loaded.problem().data(), x));
  }

  /** The convex guarantees that hold for all of a combination's replicas, once they have begun. */
  public ConvexPlanner convexPlanner(Combination one) {
    return new ConvexPlanner(
        one.atStarts(Planning.constants(loaded, one.options())),
        IntStream.range(0, replicas)
            .mapToObj(replica -> loaded.problem().feasible(start(replica)))
            .max(Comparator.comparingDouble(Vectors::norm))
            .orElseThrow(),
        Objects.requireNonNullElse(options.radius(), Double.POSITIVE_INFINITY));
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
            loaded.model(result.parameters(), Map.of()),
            Assessment.deviations(loaded.problem().data()));
  }
}
