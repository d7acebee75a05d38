package dev.stillpoint.run.training;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.optim.batch.BatchSolver;
import dev.stillpoint.optim.sgd.Sgd;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.stats.inference.MaximumLikelihood;
import dev.stillpoint.stats.stationarity.Curvature;
import dev.stillpoint.stats.stationarity.Lanczos;
import java.util.Locale;

/** Refuses, before training, a model that the driver cannot hold. */
public final class DriverMemory {
  private static final double GIB = 1 << 30;

  /** What Spark itself takes. */
  static final double RESERVED_BYTES = 0.2 * GIB;

  /** Enough for a model of a million weights, with its messages. */
  private static final double SOLVER_BYTES = 0.5 * GIB;

  /** Enough to read a table with a million values. */
  private static final double LOADING_BYTES = 0.35 * GIB;

  private static final double LEAST_CACHE_SHARE = 0.2;

  /** A reply can carry three numbers for each parameter, and must fit one array of bytes. */
  private static final double MOST_PARAMETERS = Integer.MAX_VALUE / (3.0 * Double.BYTES);

  private DriverMemory() {}

  /** Refuses a single run that the heap cannot hold. */
  static void require(TrainOptions options, Architecture shape, PackedDataset data) {
    int vectors =
        options.method().isSgd() ? Sgd.VECTORS + ModelMoments.VECTORS : BatchSolver.VECTORS;
    vectors += options.takesStrengths() ? LearntPenalty.VECTORS : 0;
    require(shape, data, vectors, 1);
    if (options.infers()) {
      requireInverse(shape.features());
    }
    if (options.solver().curvature()) {
      require(
          shape, data, vectors + Lanczos.products(shape.size(), Curvature.PASSES_AT_THE_END), 1);
    }
  }

  /**
   * The share of the heap, beyond Spark's 300 MB, for the cache in local mode: Spark's own 0.6,
   * unless that leaves no room for loading, which happens in the same heap.
   */
  public static double localCacheShare() {
    return Math.max(LEAST_CACHE_SHARE, Math.min(0.6, 1 - LOADING_BYTES / usable()));
  }

  private static double usable() {
    return Math.max(1, Runtime.getRuntime().maxMemory() - (300 << 20));
  }

  /** What the solver needs of the cache's room. That is 0 but in local mode with a small heap. */
  static long takenFromCache(Architecture shape, PackedDataset data) {
    if (!data.shards().context().isLocal()) {
      return 0;
    }
    double solver = SOLVER_BYTES * Math.min(1, (double) shape.features() * shape.margins() / 1e6);
    double left = Math.max(LEAST_CACHE_SHARE * usable(), usable() - solver);
    return (long) Math.max(0, (double) SparkInternals.storageBytes() - left);
  }

  /**
   * How many linear models can be fitted at once in this JVM's heap.
   *
   * @param vectors how many arrays of the model's size each of them needs
   * @param kept how many are held besides
   */
  public static int room(Architecture shape, long vectors, long kept) {
    // In local mode, the rows and the workers' arrays share the heap.
    double bytes = 0.6 * ((double) Runtime.getRuntime().maxMemory() - RESERVED_BYTES);
    return (int)
        ((bytes / Double.BYTES / Math.max(1, shape.size()) - (double) kept) / (double) vectors);
  }

  /**
   * Checks against this JVM's heap.
   *
   * @param vectors how many arrays of the model's size are held at a time, by each replica
   */
  public static void require(Architecture shape, PackedDataset data, long vectors, int replicas) {
    double parameters = (double) shape.features() * shape.margins();
    for (int layer = 1; layer <= shape.hidden().size(); layer++) {
      parameters += (double) shape.units(layer - 1) * shape.units(layer);
    }
    // Arrays on their way. Wide ones are added among the executors, however many shards there are.
    double exchanged =
        2
            * Math.min(
                parameters,
                (double) data.infos().stream().mapToLong(ShardInfo::width).sum() * shape.margins());
    double needed = Double.BYTES * (vectors * parameters + exchanged) * replicas + RESERVED_BYTES;
    if (data.shards().context().isLocal()) { // The cache is in the same heap.
      needed += Math.min(data.bytes(), SparkInternals.storageBytes() - takenFromCache(shape, data));
    }

    String need =
        String.format(
            Locale.ROOT,
            "A model of %,d features and %,.0f weights%s needs about %.1f GiB on the driver",
            shape.features(),
            parameters,
            replicas > 1 ? ", in " + replicas + " replicas," : "",
            needed / GIB);
    String fewer =
        replicas > 1
            ? "lower " + Setting.REPLICAS + "."
            : "use fewer features (%s or %s for a table, dense indices for LIBSVM)."
                .formatted(Setting.EXCLUDE, Setting.HASH_BITS);
    if (parameters * replicas > MOST_PARAMETERS) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s, and the limit is %,.0f weights: %s",
              need,
              Math.floor(MOST_PARAMETERS / replicas),
              fewer));
    }
    require(needed, need, fewer);
  }

  /** Refuses a need for more bytes than the heap has, given in words and with another way out. */
  static void require(double needed, String need, String fewer) {
    long heap = Runtime.getRuntime().maxMemory();
    if (needed > heap) {
      long ample = (long) Math.ceil(1.25 * needed / GIB);
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s, which has %.1f GiB.\nSet STILLPOINT_MEMORY=%dg (with spark-submit, --driver-memory %dg), or %s",
              need,
              heap / GIB,
              ample,
              ample,
              fewer));
    }
  }

  /** Refuses, before training, more features than the driver can invert. */
  static void requireInverse(int features) {
    double needed = RESERVED_BYTES + 1.25 * Double.BYTES * features * features;
    if (features > MaximumLikelihood.MOST_FEATURES) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s takes up to %,d features, and the data has %,d. Use fewer, or leave it out.",
              Setting.STANDARD_ERRORS,
              MaximumLikelihood.MOST_FEATURES,
              features));
    }
    require(
        needed,
        String.format(
            Locale.ROOT,
            "%s for %,d features needs about %.1f GiB on the driver",
            Setting.STANDARD_ERRORS,
            features,
            needed / (1 << 30)),
        "use fewer features.");
  }
}
