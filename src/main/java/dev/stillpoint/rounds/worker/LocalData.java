package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Head;
import dev.stillpoint.math.objective.Heads;
import dev.stillpoint.math.sampling.BatchSource;
import dev.stillpoint.math.sampling.ImportanceDraws;
import dev.stillpoint.math.sampling.Sampling;
import dev.stillpoint.math.sampling.UniformDraws;
import dev.stillpoint.rounds.Context;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A shard as one session sees it: its rows under a context, and what is remembered of them. */
public final class LocalData {
  /** Twenty times what is remembered of a row and margin. */
  private static final long LONG_ROW_BYTES = 560;

  public final Shard shard;
  public final Context context;
  public final Architecture shape;
  public final int rows;
  public final int k;

  /** The size of the first layer over the shard's columns. The tail follows it. */
  public final int firstSize;

  public final Head head;

  /**
   * Whether to remember numbers for each row where that can be avoided. For short rows on disk they
   * would soon fill the heap.
   */
  public final boolean remembersRows;

  private final List<TiledBlocks> tiles;
  private final ArrayPool pool;
  private final Map<Class<?>, Object> kept = new HashMap<>();
  private double @Nullable [] squaredNorms;
  private int @Nullable [] folds;
  private @Nullable BatchSource source;

  LocalData(Shard stored, List<TiledBlocks> tiles, ArrayPool pool, Context context) {
    boolean copied = context.powers().length > 0;
    shard = context.subset().of(copied ? stored.scaled(context.powers()) : stored);
    this.tiles = copied ? List.of() : tiles;
    this.pool = pool;
    this.context = context;
    shape = context.architecture();
    rows = shard.rows();
    k = shape.margins();
    remembersRows = !shard.isOnDisk() || shard.bytes() > LONG_ROW_BYTES * rows * k;
    firstSize = shard.width() * k;
    head = Heads.of(shape, context.outputScale());
  }

  /** n, the rows of all shards. */
  public long allRows() {
    return context.draws().sampler().rows();
  }

  /** Each row's fold; for a session of all rows. */
  public int[] folds() {
    if (folds == null) {
      folds = context.subset().folds().assign(shard);
    }
    return folds;
  }

  /** By column of the shard, its place among some ascending features, or else -1. */
  public int[] places(int[] selected) {
    int[] features = shard.features();
    int[] places = new int[shard.width()];
    Arrays.fill(places, -1);
    for (int i = 0; i < selected.length; i++) {
      int j = features == null ? selected[i] : Arrays.binarySearch(features, selected[i]);
      if (j >= 0 && j < places.length) {
        places[j] = i;
      }
    }
    return places;
  }

  /** Begins a walk over the rows. */
  public Sweep sweep() {
    return new Sweep(shard, tiles, k, context.weightScale(), allRows());
  }

  /** The session's one object of a class: a cache, which may be gone by the next request. */
  public <T> T kept(Class<T> type, Function<LocalData, T> create) {
    Object found = kept.get(type);
    if (found == null) {
      found = create.apply(this);
      kept.put(type, found);
    }
    return type.cast(found);
  }

  public boolean keeps(Class<?> type) {
    return kept.containsKey(type);
  }

  /** An array that lasts until the answer has been sent. */
  public double[] zeros(int size) {
    double[] array = pool.take(size);
    Arrays.fill(array, 0);
    return array;
  }

  /** As {@link #zeros}, for a gradient. */
  public double[] zeroParameters() {
    return zeros(firstSize + shape.tailSize());
  }

  /** A copy of the parameters that follow the first layer, as a head takes them. */
  public double[] tail(double[] parameters) {
    return Arrays.copyOfRange(parameters, firstSize, parameters.length);
  }

  /** Puts a tail in its place, and returns the parameters. */
  public double[] join(double[] parameters, double[] tail) {
    System.arraycopy(tail, 0, parameters, parameters.length - tail.length, tail.length);
    return parameters;
  }

  /** The squared length of a row of the cursor's chunk, as scaled and without an intercept. */
  public double keptSquaredNorm(ChunkCursor cursor, int i) {
    if (!remembersRows) {
      return context.metric().squaredNorm(cursor.rows(), cursor.chunk.rows[i]);
    } else if (squaredNorms == null) {
      squaredNorms = new double[rows];
    }
    int row = cursor.shardRow(i);
    if (squaredNorms[row] == 0) {
      squaredNorms[row] = context.metric().squaredNorm(cursor.rows(), cursor.chunk.rows[i]);
    }
    return squaredNorms[row];
  }

  /** The same with the intercept's 1. */
  public double fullSquaredNorm(ChunkCursor cursor, int i) {
    return keptSquaredNorm(cursor, i) + (shape.intercept() ? 1 : 0);
  }

  /** The draws of the context's sampler. */
  public BatchSource source() {
    if (source == null) {
      Context.Draws draws = context.draws();
      source =
          draws.sampler().scheme() == Sampling.IMPORTANCE
              ? new ImportanceDraws(
                  draws.sampler(),
                  countTickets(draws.metric(), draws.ticketScore()),
                  draws.ticketsBefore(),
                  draws.tickets())
              : new UniformDraws(draws.sampler(), shard.firstRow(), rows);
    }
    return source;
  }

  /**
   * A row's importance is its bound on the gradient where the loss has one, and otherwise its
   * smoothness constant. Each choice minimises the constant of the guarantee that applies.
   */
  public long[] countTickets(Context.Metric metric, double ticketScore) {
    boolean byLength = Double.isFinite(shape.loss().slopeBound());
    double[] scores = new double[rows];
    for (Sweep sweep = sweep(); sweep.next(); ) {
      for (int i = 0; i < sweep.chunk.count; i++) {
        double square =
            metric.squaredNorm(sweep.rows(), sweep.chunk.rows[i]) + (shape.intercept() ? 1 : 0);
        scores[sweep.shardRow(i)] = sweep.weight(i) * (byLength ? Math.sqrt(square) : square);
      }
    }
    return ImportanceDraws.countTickets(scores, ticketScore);
  }
}
