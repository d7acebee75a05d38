package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.objective.Head;
import dev.stillpoint.math.objective.Heads;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.OutputLoss;
import dev.stillpoint.math.objective.ScalarLoss;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;
import dev.stillpoint.rounds.worker.Sweep;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An exact pass of a linear model.
 *
 * @param loss the model's loss, or a smoothed one
 * @param kept whether the workers keep the rows' slopes, so that batches can be taken relative to
 *     it. It then replaces the anchor before, and its point must not change while it is in use.
 */
@SuppressWarnings("ArrayRecordComponent")
public record AnchorPass(
    @As(ArrayLayout.PARAMETERS) double[] point, Loss loss, Detail detail, boolean kept)
    implements Question<AnchorPass.Answer> {
  public AnchorPass(double[] point, Loss loss, Detail detail) {
    this(point, loss, detail, false);
  }

  /** How much is wanted; each includes those before. */
  public enum Detail {
    SLOPES,
    GRADIENT,
    MOMENTS;

    boolean includes(Detail other) {
      return compareTo(other) >= 0;
    }
  }

  /**
   * Means over the rows, where h is a margin's curvature weight and a is a feature as the workers
   * hold it. Arrays that were not asked for are empty.
   *
   * @param loss of the loss asked for, whose gradient this is
   * @param exactLoss of the model's own loss
   * @param support the value here of a plane with that gradient that lies below the model's loss.
   *     The three differ only under smoothing.
   * @param score of h times the row's squared length, if the slopes are kept
   * @param curvature of the loss's second derivative, if the pass found it on its way; else 0
   * @param largestSlope the largest absolute slope of any row
   * @param curvatureWeight h, by margin
   * @param first h a, laid out as the first layer
   * @param second h a^2, likewise
   */
  public record Answer(
      double loss,
      double exactLoss,
      double support,
      double score,
      double curvature,
      @As(ArrayLayout.LARGEST) double largestSlope,
      @As(ArrayLayout.PARAMETERS) double[] gradient,
      double[] curvatureWeight,
      @As(ArrayLayout.COLUMNS) double[] first,
      @As(ArrayLayout.COLUMNS) double[] second) {
    /** Of a plane alone. */
    public static Answer of(double loss, double exactLoss, double support, double[] gradient) {
      double[] none = new double[0];
      return new Answer(loss, exactLoss, support, 0, 0, 0, gradient, none, none, none);
    }

    /** Without the moments. */
    public Answer plain() {
      double[] none = new double[0];
      return new Answer(
          loss, exactLoss, support, score, curvature, largestSlope, gradient, none, none, none);
    }
  }

  @Override
  public Answer zero(Architecture shape, int shards) {
    int k = detail.includes(Detail.MOMENTS) ? shape.margins() : 0;
    return new Answer(
        0,
        0,
        0,
        0,
        0,
        0,
        new double[shape.size()],
        new double[k],
        new double[shape.features() * k],
        new double[shape.features() * k]);
  }

  /** Without weights, the loss needs only the labels. */
  @Override
  public double share(Architecture shape) {
    return detail == Detail.SLOPES && !kept && isZero(shape.firstLayerSize()) ? 0 : 1;
  }

  private boolean isZero(int weights) {
    return Arrays.stream(point, 0, weights).allMatch(w -> w == 0);
  }

  @Override
  public @Nullable Question<?> replay() {
    return kept ? new AnchorPass(point, loss, Detail.SLOPES, true) : null;
  }

  @Override
  public boolean leavesAnchor(LocalData data) {
    return kept && (data.remembersRows || detail == Detail.SLOPES || data.keeps(LocalAnchor.class));
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    return new Sums(data, this);
  }

  private static final class Sums implements Work<Answer> {
    private final LocalData data;
    private final AnchorPass asked;
    private final Head head;
    private final @Nullable LocalAnchor kept;
    private final OutputLoss formulas;
    private final boolean atZero;
    private final double[] tail;
    private final double[] gradient;
    private final double[] tailGradient;
    private final double[] chunkCurvatures;
    private final double[] chunkScores = new double[Chunk.CAPACITY];
    private final double[] curvatureWeight;
    private final double[] first;
    private final double[] second;

    /** The sums over blocks of ones, which belong to both moments. */
    private double[] ofOnes = new double[0];

    private double loss;
    private double exactLoss;
    private double support;
    private double score;

    private double largestSlope;

    Sums(LocalData data, AnchorPass asked) {
      this.data = data;
      this.asked = asked;
      head = Heads.of(data.shape.withLoss(asked.loss), 1);
      kept = asked.leavesAnchor(data) ? LocalAnchor.of(data).begin(head) : null;
      formulas = asked.loss.formulas(data.k);
      atZero = asked.isZero(data.firstSize);
      tail = data.tail(asked.point);
      gradient = data.zeroParameters();
      tailGradient = new double[tail.length];
      chunkCurvatures = new double[Chunk.CAPACITY * data.k];
      curvatureWeight = new double[asked.detail.includes(Detail.MOMENTS) ? data.k : 0];
      first = new double[data.shard.width() * curvatureWeight.length];
      second = new double[first.length];
    }

    @Override
    public void add(Sweep sweep) {
      Chunk chunk = sweep.chunk;
      if (atZero) {
        Arrays.fill(chunk.margins, 0);
      } else {
        sweep.margins(asked.point, data.k, chunk.margins);
      }
      loss += head.backward(chunk, tail, tailGradient);
      if (asked.kept || curvatureWeight.length > 0) {
        formulas.curvatureWeight(
            chunk.count, chunk.margins, chunk.labels, chunk.slopes, chunkCurvatures);
      }
      if (asked.kept) {
        keep(sweep);
      }
      for (int at = 0; at < chunk.count * data.k; at++) {
        if (Math.abs(chunk.slopes[at]) > largestSlope && chunk.factors[at / data.k] > 0) {
          largestSlope = Math.abs(chunk.slopes[at]);
        }
      }
      if (!data.shape.loss().isSmooth()) {
        addExact(chunk, (ScalarLoss) data.shape.loss());
      }
      if (asked.detail.includes(Detail.GRADIENT)) {
        sweep.addRows(chunk.weigh(chunk.slopes), data.k, gradient);
      }
      if (curvatureWeight.length > 0) {
        addMoments(sweep);
      }
    }

    private void keep(Sweep sweep) {
      Chunk chunk = sweep.chunk;
      int k = data.k;
      double total = 0;

      for (int i = 0; i < chunk.count; i++) {
        double rowCurvature = 0;
        for (int at = i * k; at < (i + 1) * k; at++) {
          rowCurvature += chunkCurvatures[at];
        }
        chunkScores[i] = chunk.factors[i] * rowCurvature * data.fullSquaredNorm(sweep, i);
        total += chunkScores[i];
      }
      if (kept != null) {
        kept.set(sweep.position(), chunk, chunkCurvatures, chunkScores);
      }
      score += total;
    }

    private void addExact(Chunk chunk, ScalarLoss exact) {
      for (int i = 0; i < chunk.count; i++) {
        exactLoss += chunk.factors[i] * exact.value(chunk.margins[i], chunk.labels[i]);
        support +=
            chunk.factors[i] * exact.tangent(chunk.margins[i], chunk.labels[i], chunk.slopes[i]);
      }
    }

    private void addMoments(Sweep sweep) {
      Chunk chunk = sweep.chunk;
      int k = data.k;
      chunk.weigh(chunkCurvatures);
      for (int c = 0; c < k; c++) {
        for (int i = 0; i < chunk.count; i++) {
          curvatureWeight[c] += chunkCurvatures[i * k + c];
        }
      }
      if (sweep.rows().allOnes()) {
        if (ofOnes.length == 0) {
          ofOnes = new double[first.length];
        }
        sweep.addRows(chunkCurvatures, k, ofOnes);
      } else {
        sweep.addRows(chunkCurvatures, k, first);
        sweep.addSquares(chunkCurvatures, k, second);
      }
    }

    @Override
    public Answer end() {
      Vectors.axpy(1, ofOnes, first);
      Vectors.axpy(1, ofOnes, second);
      boolean smooth = data.shape.loss().isSmooth();
      return new Answer(
          loss,
          smooth ? loss : exactLoss,
          smooth ? loss : support,
          score,
          0,
          largestSlope,
          data.join(gradient, tailGradient),
          curvatureWeight,
          first,
          second);
    }
  }
}
