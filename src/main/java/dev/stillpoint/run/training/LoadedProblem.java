package dev.stillpoint.run.training;

import static dev.stillpoint.Setting.ACTIVATION;
import static dev.stillpoint.Setting.INIT;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.PARTITIONS;
import static dev.stillpoint.Setting.RESCALE;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.UserClass;
import dev.stillpoint.cluster.engine.CachedShards;
import dev.stillpoint.cluster.engine.Engine;
import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.RowSample;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.UserLoss;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.DataStatistics;
import dev.stillpoint.optim.problem.FeatureScales;
import dev.stillpoint.optim.problem.LossProbe;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.problem.PointMoments;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.optim.problem.Selection;
import dev.stillpoint.optim.problem.Smoothness;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.question.ValuedBlocks;
import dev.stillpoint.rounds.worker.ShardWorker;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.NetworkOptions;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.Start;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.penalty.Groups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** A problem that is ready to be solved or planned: data cached, engine open, objective settled. */
public final class LoadedProblem implements AutoCloseable {
  /** Among the {@link #fingerprints} of a run whose strengths were not learnt. */
  public static final String GIVEN_STRENGTHS = "source of the penalty";

  private Stopwatch clock = new Stopwatch();
  private final Inputs inputs;
  private boolean ownsInputs;
  private Runnable returnMemory = () -> {};
  private final Consumer<String> notes;
  private final TrainOptions options;
  private final Engine engine;
  private final Scaling scaling;
  private final Problem problem;
  private final double @Nullable [] earlier;
  private final @Nullable EarlierPrior prior;

  /** The constraint, on the features as given. */
  private final Constraint bounds;

  private final @Nullable PenaltyGroups groups;

  /** The rows that the penalty was learnt from, if not all, and where that ended. */
  private @Nullable RowSample sample;

  private double @Nullable [] near;

  private @Nullable FeatureScales scales;
  private @Nullable Smoothness smoothness;
  private @Nullable Double startObjective;

  /** Reads the files at a path. Closing the result drops them from the cache. */
  public static LoadedProblem load(
      JavaSparkContext spark, String path, TrainOptions options, Consumer<String> notes) {
    Inputs inputs = Inputs.read(spark, path, options, Map.of(), notes);
    try {
      LoadedProblem loaded = new LoadedProblem(inputs, notes);
      loaded.ownsInputs = true;
      return loaded;
    } catch (RuntimeException e) {
      inputs.close();
      throw e;
    }
  }

  /** Over rows that stay the caller's to close. */
  public static LoadedProblem of(TrainingData data, TrainOptions options, Consumer<String> notes) {
    return new LoadedProblem(Inputs.of(data, options, notes), notes);
  }

  /** Over inputs that stay the caller's to close. */
  public LoadedProblem(Inputs inputs, Consumer<String> notes) {
    this.inputs = inputs;
    this.notes = notes;
    TrainingData data = inputs.data();
    TrainOptions given = inputs.options();
    WarmStart.Models init = inputs.models();
    PackedDataset training = data.training();
    inputs.dataSets().stream().flatMap(set -> set.notes().stream()).distinct().forEach(notes);
    Architecture architecture = architecture(given, training);
    TrainOptions resolved =
        (architecture.isLinear() ? given : given.with(ACTIVATION, architecture.activation()))
            .with(METHOD, given.method())
            .with(PARTITIONS, training.partitions());
    DriverMemory.require(resolved, architecture, training);
    if (!resolved.infers() && resolved.objective().standardErrors() != null) {
      note("There will be no standard errors: " + resolved.whyNoErrors().orElseThrow() + ".");
    }
    earlier =
        init.init() == null
            ? null
            : WarmStart.parameters(INIT, init.init(), architecture, training, notes);
    bounds = WeightBounds.of(resolved.objective(), architecture, training);
    TrainOptions learning = LearntPenalty.resolve(resolved, init.prior());
    List<CachedShards> cached = new ArrayList<>();
    inputs.dataSets().forEach(set -> cached.add(new CachedShards(set.shards(), set.infos())));
    sample = learning == null ? null : LearntPenalty.sample(learning, architecture, training);
    if (sample != null) {
      cached.add(sample.shards());
    }
    engine = Engine.open(cached, ShardWorker::new, resolved.execution().engine(), notes);
    try {
      returnMemory =
          SparkInternals.reserveStorage(DriverMemory.takenFromCache(architecture, training));
      Data stored = new Data(engine.exchange(0), training.infos(), Scaling.none(architecture));
      prior =
          init.prior() == null
              ? null
              : EarlierPrior.of(init.prior(), resolved, training, stored, notes);
      DataStatistics statistics = new DataStatistics(stored);
      if (architecture.loss().hasLogLink() && statistics.labelMoments().mean() == 0) {
        throw new InputException("Every label is 0, so under a log link there is nothing to fit.");
      }
      if (architecture.loss() instanceof UserLoss own) {
        LossProbe.of(own, stored).check();
        noteClaims(own);
      }
      var choice = new PenaltyChoice(training, statistics, bounds, prior, notes);
      PenaltyChoice.Settled settled =
          learning == null ? choice.fixed(resolved, init.prior()) : learn(choice, learning, stored);
      scaling = settled.scaling();
      groups = settled.groups();
      near = settled.near();
      stored.close();
      options =
          architecture.isLinear()
              ? settled.options()
              : settled.options().with(RESCALE, scaling.factors() != null);
      noteSymmetry(architecture);
      noteMemory(architecture);
      problem =
          new Problem(
              architecture,
              settled.penalty(),
              WeightBounds.under(scaling, bounds),
              stored.scaled(scaling),
              data.validation() == null
                  ? null
                  : new Data(engine.exchange(1), data.validation().infos(), scaling));
    } catch (RuntimeException e) {
      closeEngine();
      throw e;
    }
  }

  private LoadedProblem(LoadedProblem base, Penalty penalty, double[] start) {
    clock = base.clock;
    inputs = base.inputs;
    notes = base.notes;
    options = base.options.with(Setting.L2, penalty.l2()).with(Setting.L1, penalty.l1());
    engine = base.engine;
    scaling = base.scaling;
    problem = base.problem.under(penalty);
    earlier = scaling.toOriginal(start);
    prior = null;
    bounds = base.bounds;
    groups = base.groups;
  }

  /** This linear problem under another penalty, from a point of it. It shares the engine. */
  public LoadedProblem at(Penalty penalty, double[] start) {
    return new LoadedProblem(this, penalty, start);
  }

  /** This linear problem on so many of its rows, which alone set the features' scales. */
  public Problem within(Subset subset, long rows) {
    try (Data stored = problem.data().within(subset)) {
      var choice =
          new ScalingChoice(bounds, groups, Math.max(subset.weight(), (double) rows), notes);
      Scaling own = choice.of(new DataStatistics(stored), options, problem.penalty());
      return new Problem(
          own.shape(),
          problem.penalty(),
          WeightBounds.under(own, bounds),
          stored.scaled(own),
          null);
    }
  }

  /** The options, with the method, the penalty and the partition count filled in. */
  public TrainOptions options() {
    return options;
  }

  public Problem problem() {
    return problem;
  }

  /** The features that share a strength, if the penalty has strengths. */
  public Groups groups() {
    return Objects.requireNonNull(groups).groups();
  }

  /** The training rows. */
  public PackedDataset data() {
    return inputs.data().training();
  }

  /**
   * The sum of the weights, since a row of weight 2 is that row twice; but no fewer than the rows.
   */
  public double observations() {
    return DefaultPenalty.observations(data());
  }

  /**
   * Whether the rows take more room than the executors' cache has, so that some stream from disk.
   */
  private boolean exceedsMemory(Architecture shape) {
    long cache =
        SparkInternals.storageBytes(data().shards().context())
            - DriverMemory.takenFromCache(shape, data());
    return cache > 0 && inputs.dataSets().stream().mapToLong(PackedDataset::bytes).sum() > cache;
  }

  /** Runs from the moment that loading ended. */
  public Stopwatch clock() {
    return clock;
  }

  public String engineName() {
    return engine.name();
  }

  /** Must come before any Spark job of the caller's. */
  public void freeSlots() {
    engine.freeSlots();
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

  /** The sizes of the problem's features. The first call takes two passes. */
  FeatureScales scales() {
    if (scales == null) {
      scales = new FeatureScales(problem.statistics());
    }
    return scales;
  }

  /** Whether no one step size suits all of a linear model's features. */
  boolean hasUnevenScales() {
    boolean onlyOnes =
        scaling.factors() == null && problem.data().recall(new ValuedBlocks()).run().count() == 0;
    return !onlyOnes && scales().areUneven();
  }

  /** Where a run or replica with this seed begins. */
  public double[] start(long seed) {
    // A budget, early stopping or a chosen method is meant for the whole way to the optimum.
    boolean resumes =
        options.method() == Method.AUTO
            && !options.stopping().hasBudget()
            && options.stopping().patience() == null;
    double[] given =
        earlier != null || options.solver().init() != null
            ? earlier
            : prior != null ? prior.centres() : resumes ? near : null;
    return given != null
        ? scaling.fromOriginal(given)
        : WarmStart.cold(options.solver().init(), problem, seed);
  }

  /** f at the start. The first call takes a pass, unless the labels alone give it. */
  public double startObjective() {
    if (startObjective == null) {
      double[] x = problem.feasible(start(options.solver().seed()));
      startObjective = problem.objective(x, problem.loss(x));
    }
    return startObjective;
  }

  /** The model at a point of the problem, on the features as given. */
  public Model model(double[] x, Map<String, String> provenance) {
    double[] parameters = scaling.toOriginal(x);
    if (bounds instanceof Constraint.Bounds) { // Scaling back may round past a bound.
      bounds.project(parameters, problem.architecture().weights(), Constraint.EUCLIDEAN);
    }
    return new Model(
        problem.architecture(),
        parameters,
        data().mapping(),
        data().labels(),
        provenance,
        options.data().offsets(),
        null);
  }

  /** What a model at this point keeps of the rows; null for a network. */
  @Nullable TrainingMoments moments(PointMoments there) {
    return problem.architecture().isLinear()
        ? ModelMoments.at(problem, there, prior, data())
        : null;
  }

  public Inputs inputs() {
    return inputs;
  }

  /** A hash of each input, by what the input is. */
  public Map<String, String> fingerprints() {
    Map<String, String> hashes = inputs.fingerprints();
    if (earlier != null) {
      hashes.put("starting model", Integer.toHexString(Arrays.hashCode(earlier)));
    }
    ObjectiveOptions given = inputs.options().objective();
    if (!given.strength().isEmpty() && given.l2Rule() == null) {
      hashes.put(GIVEN_STRENGTHS, "given");
    }
    if (prior != null) {
      hashes.put(
          "prior model",
          Integer.toHexString(
              31 * Arrays.hashCode(prior.centres()) + Arrays.hashCode(prior.curvatures())));
    }
    if (given.loss() instanceof UserLoss own) {
      hashes.put("code of the loss", own.code().fingerprint());
    }
    String rule = options.sgd().stepRule();
    if (rule != null) {
      hashes.put("code of the step rule", new UserClass(rule).fingerprint());
    }
    return hashes;
  }

  @Override
  public void close() {
    try {
      closeEngine();
    } finally {
      if (ownsInputs) {
        inputs.close();
      }
    }
  }

  private void closeEngine() {
    try {
      engine.close();
    } finally {
      returnMemory.run();
      if (sample != null) {
        sample.close();
      }
    }
  }

  private void noteClaims(UserLoss loss) {
    if (!loss.isProvable()) {
      note(
          "Only sgd applies, and no optimum can be proven, since %s."
              .formatted(
                  loss.undeclaredBound().orElse("the loss does not declare that it is convex")));
    }
  }

  private void noteSymmetry(Architecture architecture) {
    if (options.solver().init() instanceof Start.Constant
        && architecture.hidden().stream().anyMatch(units -> units > 1)) {
      notes.accept(
          "Hidden units that start alike stay alike. Without " + INIT + " they start at random.");
    }
  }

  private static Architecture architecture(TrainOptions options, PackedDataset data) {
    NetworkOptions network = options.network();
    return new Architecture(
        options.objective().loss(),
        data.features(),
        data.labels().outputs(),
        network.hidden(),
        Objects.requireNonNullElse(
            network.activation(), network.isLinear() ? Activation.IDENTITY : Activation.TANH),
        !options.objective().noIntercept());
  }

  private void noteMemory(Architecture shape) {
    if (exceedsMemory(shape)) {
      note(
          String.format(
              Locale.ROOT,
              "The data takes %d MB, more than the executors can cache, so the rest is read from"
                  + " their local disks. More memory would be faster.",
              data().bytes() >> 20));
    }
  }

  /** From the sample, which is the engine's last data set, or else from all rows. */
  private PenaltyChoice.Settled learn(PenaltyChoice choice, TrainOptions learning, Data stored) {
    Architecture shape = stored.shape();
    Selection held =
        new Selection(
            shape,
            sample == null ? IntStream.range(0, shape.features()).toArray() : sample.features());
    Data rows =
        sample == null
            ? stored
            : new Data(
                engine.exchange(inputs.dataSets().size()),
                sample.shards().infos(),
                Scaling.none(held.shape()));
    return choice.byColumn(learning, inputs.models().prior(), rows, held);
  }
}
