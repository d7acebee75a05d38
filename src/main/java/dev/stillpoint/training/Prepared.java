package dev.stillpoint.training;

import static dev.stillpoint.training.TrainOptions.ENGINE;
import static dev.stillpoint.training.TrainOptions.INIT;
import static dev.stillpoint.training.TrainOptions.L1;
import static dev.stillpoint.training.TrainOptions.L2;
import static dev.stillpoint.training.TrainOptions.LOSS;
import static dev.stillpoint.training.TrainOptions.METHOD;
import static dev.stillpoint.training.TrainOptions.NONCONVEX;
import static dev.stillpoint.training.TrainOptions.PARTITIONS;
import static dev.stillpoint.training.TrainOptions.PROJECT;
import static dev.stillpoint.training.TrainOptions.STANDARDIZE;

import dev.stillpoint.dataset.DataLoader;
import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.engine.CachedShards;
import dev.stillpoint.engine.Engine;
import dev.stillpoint.model.Model;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Penalty;
import dev.stillpoint.optim.Constraint;
import dev.stillpoint.optim.DataStatistics;
import dev.stillpoint.optim.NetworkDefaults;
import dev.stillpoint.optim.NetworkScales;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.optim.Scaling;
import dev.stillpoint.optim.Smoothness;
import dev.stillpoint.optim.Starts;
import dev.stillpoint.parallel.ShardWorker;
import dev.stillpoint.parallel.ShardedData;
import dev.stillpoint.stationarity.Curvature;
import dev.stillpoint.stationarity.Lanczos;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** A problem that is ready to be solved or planned: data cached, engine open, objective settled. */
public final class Prepared implements AutoCloseable {
  private final Stopwatch clock = new Stopwatch();
  private final TrainingData data;
  private final boolean ownsData;
  private final Consumer<String> notes;
  private final Options options;
  private final Engine engine;
  private final Scaling scaling;
  private final Problem problem;
  private final double @Nullable [] earlier;
  private @Nullable Smoothness smoothness;
  private @Nullable Double startObjective;

  /** Reads the files at a path. Closing the result drops them from the cache. */
  public static Prepared load(
      JavaSparkContext spark, String path, Options options, Consumer<String> notes) {
    TrainOptions.check(options);
    Model init = WarmStart.read(options, spark.hadoopConfiguration());
    TrainingData data =
        new DataLoader(spark, DataOptions.reading(options))
            .load(path, options.get(LOSS), DataOptions.validation(options));
    try {
      return new Prepared(data, true, options, init, notes);
    } catch (RuntimeException e) {
      data.close();
      throw e;
    }
  }

  /** Over data that stays the caller's to close. The {@link DataOptions} play no part. */
  public static Prepared of(TrainingData data, Options options, Consumer<String> notes) {
    TrainOptions.check(options);
    Model init = WarmStart.read(options, data.training().shards().context().hadoopConfiguration());
    return new Prepared(data, false, options, init, notes);
  }

  private Prepared(
      TrainingData data,
      boolean ownsData,
      Options given,
      @Nullable Model init,
      Consumer<String> notes) {
    this.data = data;
    this.ownsData = ownsData;
    this.notes = notes;
    PackedDataset training = data.training();
    dataSets(data).stream().flatMap(set -> set.notes().stream()).distinct().forEach(notes);
    Architecture architecture = NetworkOptions.architecture(given, training);
    Options resolved =
        (architecture.isLinear()
                ? withDefaultPenalty(given, training, notes)
                : given.with(NetworkOptions.ACTIVATION, architecture.activation()))
            .with(METHOD, Method.of(given))
            .with(PARTITIONS, training.partitions());
    int vectors = resolved.get(METHOD).vectors();
    DriverMemory.require(architecture, training, vectors, 1);
    if (resolved.get(TrainOptions.CURVATURE)) {
      int basis = Lanczos.products(architecture.size(), Curvature.PASSES_AT_THE_END);
      DriverMemory.require(architecture, training, vectors + basis, 1);
    }
    earlier = init == null ? null : WarmStart.parameters(init, architecture, training, notes);
    List<CachedShards> cached =
        dataSets(data).stream().map(set -> new CachedShards(set.shards(), set.infos())).toList();
    engine = Engine.open(cached, ShardWorker::new, resolved.get(ENGINE), notes);
    try {
      Penalty penalty =
          new Penalty(lambda(resolved, L2), lambda(resolved, L1), lambda(resolved, NONCONVEX));
      scaling = chooseScaling(architecture, resolved, penalty);
      boolean network = !architecture.isLinear();
      options =
          network ? resolved.with(NetworkOptions.RESCALE, scaling.factors() != null) : resolved;
      noteSymmetry(architecture);
      problem =
          new Problem(
              architecture,
              network && !options.get(STANDARDIZE) ? scaling.carry(penalty) : penalty,
              options.find(PROJECT).orElse(Constraint.none()),
              sharded(0, scaling),
              data.validation() == null ? null : sharded(1, scaling));
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  /** The options, with the method, the penalty and the partition count filled in. */
  public Options options() {
    return options;
  }

  public Problem problem() {
    return problem;
  }

  /** The training rows. */
  public PackedDataset data() {
    return data.training();
  }

  /** Runs from the moment that loading ended. */
  public Stopwatch clock() {
    return clock;
  }

  public String engineName() {
    return engine.name();
  }

  /** Tells the user something. */
  public void note(String sentence) {
    notes.accept(sentence);
  }

  /** The data's constants. The first call takes a few passes. */
  public Smoothness smoothness() {
    if (smoothness == null) {
      smoothness = Smoothness.of(problem);
    }
    return smoothness;
  }

  /** The point that {@code --init} names, for a run or replica with this seed. */
  public double[] start(long seed) {
    if (!options.has(INIT) && !problem.architecture().isLinear()) {
      return NetworkDefaults.start(problem, seed);
    }
    Start start = options.find(INIT).orElse(new Start.Constant(0));
    if (earlier != null) {
      return scaling.fromOriginal(earlier);
    } else if (start instanceof Start.Normal normal) {
      return Starts.normal(problem.architecture(), normal.sigma(), seed);
    }
    return Starts.constant(problem.architecture(), ((Start.Constant) start).value());
  }

  /** f at the start. The first call takes a pass. */
  public double startObjective() {
    if (startObjective == null) {
      double[] x = problem.feasible(start(options.get(TrainOptions.SEED)));
      startObjective = problem.objective(x, problem.data().pass(x).loss());
    }
    return startObjective;
  }

  /** The model at a point of the problem, on the features as given. */
  public Model model(double[] x, Map<String, String> provenance) {
    return new Model(
        problem.architecture(),
        scaling.toOriginal(x),
        data().mapping(),
        data().labels(),
        provenance);
  }

  /** A hash of each input; see {@link RunIdentity}. */
  public Map<String, String> fingerprints() {
    List<Object> names = new ArrayList<>(data().labels().classes());
    names.add(data().mapping().firstIndex());
    data()
        .mapping()
        .columns()
        .forEach(column -> names.add(List.of(column.name(), column.categories())));
    Map<String, String> hashes = new LinkedHashMap<>();
    hashes.put("data", data().fingerprint() + "-" + Integer.toHexString(names.hashCode()));
    if (data.validation() != null) {
      hashes.put("validation data", data.validation().fingerprint());
    }
    if (earlier != null) {
      hashes.put("starting model", Integer.toHexString(Arrays.hashCode(earlier)));
    }
    return hashes;
  }

  @Override
  public void close() {
    try {
      engine.close();
    } finally {
      if (ownsData) {
        data.close();
      }
    }
  }

  private Scaling chooseScaling(Architecture architecture, Options resolved, Penalty penalty) {
    Scaling none = Scaling.none(architecture);
    DataStatistics statistics = sharded(0, none).statistics();
    if (!architecture.isLinear()) {
      NetworkScales scales = new NetworkScales(architecture, statistics);
      return NetworkOptions.rescales(resolved, scales, notes)
          ? scales.scaling(resolved.get(STANDARDIZE) ? Penalty.NONE : penalty)
          : none;
    } else if (resolved.get(STANDARDIZE)) {
      return Scaling.toUnitVariance(architecture, statistics);
    }
    return resolved.get(TrainOptions.DROP_CONSTANTS)
        ? Scaling.withoutConstants(architecture, statistics)
        : none;
  }

  private ShardedData sharded(int set, Scaling scaled) {
    return new ShardedData(engine.exchange(set), dataSets(data).get(set).infos(), scaled);
  }

  private void noteSymmetry(Architecture architecture) {
    if (options.find(INIT).orElse(null) instanceof Start.Constant
        && architecture.hidden().stream().anyMatch(units -> units > 1)) {
      notes.accept(
          "Hidden units that start alike stay alike. Without --init they start at random.");
    }
  }

  private static double lambda(Options options, Option<Double> penalty) {
    return options.find(penalty).orElse(0.0);
  }

  private static List<PackedDataset> dataSets(TrainingData data) {
    PackedDataset validation = data.validation();
    return validation == null ? List.of(data.training()) : List.of(data.training(), validation);
  }

  private static Options withDefaultPenalty(
      Options given, PackedDataset data, Consumer<String> notes) {
    if (given.has(L2) || given.has(L1) || given.has(NONCONVEX)) {
      return given;
    }
    double l2 = 1 / data.weight();
    notes.accept(
        String.format(
            Locale.ROOT,
            "No penalty was given, so --l2 is 1/%s = %.6g.",
            data.weight() == data.rows() ? "n" : "(sum of weights)",
            l2));
    return given.with(L2, l2);
  }
}
