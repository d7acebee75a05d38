package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Rows;
import dev.stillpoint.linalg.Shard;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.objective.NetworkHead;
import dev.stillpoint.sampling.BatchSource;
import dev.stillpoint.sampling.ImportanceDraws;
import dev.stillpoint.sampling.Sampling;
import dev.stillpoint.sampling.UniformDraws;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The worker's end of every operation: its shard under a context, and scratch space. */
final class LocalData {
  final Shard shard;
  final Context context;
  final Architecture architecture;
  final int rows;
  final int k;

  /** The size of the first layer over the shard's columns. */
  final int firstSize;

  final Cursor cursor;
  final Chunk chunk;
  final Head head;
  final Parameters point;
  final Parameters gradient;
  private final List<Panel> panels;
  private double @Nullable [] squaredNorms;
  private @Nullable BatchSource source;

  LocalData(Shard shard, List<Panel> panels, Context context) {
    this.panels = panels;
    this.shard = shard;
    this.context = context;
    architecture = context.architecture();
    rows = shard.rows();
    k = architecture.margins();
    firstSize = shard.width() * k;
    cursor = new Cursor(shard, k, context.weightScale(), context.sampler().rows());
    chunk = cursor.chunk;
    head =
        architecture.isLinear()
            ? architecture.newHead()
            : new NetworkHead(architecture, context.network().outputScale());
    point = new Parameters(architecture.tailSize());
    gradient = new Parameters(architecture.tailSize());
  }

  /** Begins a walk over all rows, with so many values to a row. */
  Sweep sweep(int values) {
    return new Sweep(cursor, panels, values);
  }

  /** Multiplies each row's k values by its factor, in place. */
  void applyFactors(double[] values) {
    for (int c = 0; c < k; c++) {
      for (int i = 0; i < chunk.count; i++) {
        values[i * k + c] *= chunk.factors[i];
      }
    }
  }

  /** Adds the current chunk's rows, times their factors and the given values, to the gradient. */
  void addToGradient(Sweep sweep, double[] values) {
    applyFactors(values);
    sweep.addRows(values, gradient.first);
  }

  /** The squared norm of the gradient of a row of the current chunk, not weighted. */
  double gradientSquare(int i, double squaredNorm) {
    return Vectors.dot(chunk.slopes, i * k, chunk.slopes, i * k, k) * squaredNorm
        + chunk.tailSquares[i];
  }

  /** The squared length of a row of the current chunk, as scaled and without an intercept. */
  double squaredNorm(int i) {
    return context.scale() == null ? measureRow(i) : keptSquaredNorm(i);
  }

  private double measureRow(int i) {
    double[] scale = context.scale();
    if (scale == null) {
      return cursor.rows().squaredNorm(chunk.rows[i]);
    }
    double[] centres = context.network().centres();
    double[] sum = {context.network().centreSquare()};
    Rows.EntryConsumer add =
        (j, value) -> {
          double scaled = value * scale[j];
          sum[0] += scaled * (centres.length == 0 ? scaled : scaled - 2 * centres[j]);
        };
    cursor.rows().forEach(chunk.rows[i], add);
    return Math.max(0, sum[0]);
  }

  /** {@link #squaredNorm}, remembered: for passes, which come to every row again and again. */
  double keptSquaredNorm(int i) {
    if (squaredNorms == null) {
      squaredNorms = new double[rows];
    }
    int row = cursor.shardRow(i);
    if (squaredNorms[row] == 0) {
      squaredNorms[row] = measureRow(i);
    }
    return squaredNorms[row];
  }

  /** The squared length of a row of the current chunk, with the intercept's 1. */
  double fullSquaredNorm(int i) {
    return keptSquaredNorm(i) + (architecture.intercept() ? 1 : 0);
  }

  /** The draws of the context's sampler. The first call may move the cursor. */
  BatchSource source() {
    if (source == null) {
      Context.Tickets tickets = context.tickets();
      source =
          context.sampler().scheme() == Sampling.IMPORTANCE
              ? new ImportanceDraws(
                  context.sampler(), countTickets(tickets.score()), tickets.before(), tickets.all())
              : new UniformDraws(context.sampler(), shard.firstRow(), rows);
    }
    return source;
  }

  /**
   * A row's importance is its bound on the gradient where the loss has one, and otherwise its
   * smoothness constant. Each choice minimises the constant of the guarantee that applies.
   */
  long[] countTickets(double ticketScore) {
    boolean byLength = Double.isFinite(architecture.loss().slopeBound());
    double[] scores = new double[rows];
    for (cursor.rewind(); cursor.next(); ) {
      for (int i = 0; i < chunk.count; i++) {
        double square = fullSquaredNorm(i);
        scores[cursor.shardRow(i)] = cursor.weight(i) * (byLength ? Math.sqrt(square) : square);
      }
    }
    return ImportanceDraws.countTickets(scores, ticketScore);
  }
}
