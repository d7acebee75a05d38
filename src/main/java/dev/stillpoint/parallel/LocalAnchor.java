package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Gram;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.OutputLoss;
import dev.stillpoint.optim.Anchor.Epoch;
import dev.stillpoint.sampling.Batch;
import dev.stillpoint.sampling.BatchSource;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.SpacedDraws;
import dev.stillpoint.sampling.UniformDraws;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The worker's end of {@link ShardedAnchor}: the pass, and what it keeps of each row. */
final class LocalAnchor {
  private final LocalData data;
  private final double[] chunkStiffness;
  private Head head;
  private double[] slopes = new double[0];
  private float[] stiffness = new float[0];
  private double[] scores = new double[0];
  private @Nullable Epoch epoch;
  private @Nullable BatchSource epochDraws;

  /** The scalar sums of a pass. */
  private static final class Sums {
    double loss;
    double hinge;
    double support;
    double score;
    double largestSlope;
  }

  LocalAnchor(LocalData data) {
    this.data = data;
    head = data.head;
    chunkStiffness = new double[data.chunk.slopes.length];
  }

  void serve(Packet.Reader in, Packet out) {
    int detail = in.getInt();
    LocalMoments moments = detail == 0 ? null : new LocalMoments(data, detail == 2);
    Sums sums = pass(in, true, moments);
    boolean smoothed = !data.architecture.loss().isSmooth();
    out.putDouble(sums.loss).putDouble(smoothed ? sums.hinge : sums.loss);
    out.putDouble(smoothed ? sums.support : sums.loss);
    out.putDouble(sums.score).putDouble(sums.largestSlope);
    data.gradient.write(out);
    if (moments != null) {
      moments.write(out);
    }
  }

  /** Recomputes what an earlier worker kept. */
  void restore(Packet.Reader in) {
    pass(in, false, null);
  }

  private Sums pass(Packet.Reader in, boolean withGradient, @Nullable LocalMoments moments) {
    Chunk chunk = data.chunk;
    Loss loss = new Loss(data.architecture.loss().kind(), in.getDouble());
    OutputLoss formulas = loss.formulas(data.k);
    head = data.architecture.withLoss(loss).newHead();
    epoch = null;
    if (scores.length == 0) {
      slopes = new double[Math.multiplyExact(data.rows, data.k)];
      stiffness = new float[slopes.length];
      scores = new double[data.rows];
    }
    data.point.read(in, data.firstSize);
    data.gradient.zero(data.firstSize);
    Sums sums = new Sums();
    boolean atZero = Arrays.stream(data.point.first, 0, data.firstSize).allMatch(w -> w == 0);
    for (Sweep sweep = data.sweep(data.k); sweep.next(); ) {
      if (atZero) {
        Arrays.fill(chunk.margins, 0);
      } else {
        sweep.margins(data.point.first, chunk.margins);
      }
      sums.loss += head.backward(chunk, data.point.tail, data.gradient.tail);
      formulas.stiffness(chunk.count, chunk.margins, chunk.labels, chunk.slopes, chunkStiffness);
      keepChunk(sums);
      if (loss.kind() == Loss.Kind.HINGE) {
        addHinge(sums);
      }
      if (withGradient) {
        data.addToGradient(sweep, chunk.slopes);
      }
      if (moments != null) {
        moments.add(sweep, chunkStiffness);
      }
    }
    return sums;
  }

  private void keepChunk(Sums sums) {
    Chunk chunk = data.chunk;
    int k = data.k;
    int first = data.cursor.position();
    System.arraycopy(chunk.slopes, 0, slopes, first * k, chunk.count * k);
    double total = 0;
    double largest = sums.largestSlope;
    for (int i = 0; i < chunk.count; i++) {
      double rowStiffness = 0;
      for (int at = i * k; at < (i + 1) * k; at++) {
        stiffness[first * k + at] = (float) chunkStiffness[at];
        rowStiffness += chunkStiffness[at];
        if (Math.abs(chunk.slopes[at]) > largest && chunk.factors[i] > 0) {
          largest = Math.abs(chunk.slopes[at]);
        }
      }
      scores[first + i] = chunk.factors[i] * rowStiffness * data.fullSquaredNorm(i);
      total += scores[first + i];
    }
    sums.score += total;
    sums.largestSlope = largest;
  }

  /** For any a in [0, 1], a (1 - y z) lies below the hinge; the smoothed slope gives such an a. */
  private void addHinge(Sums sums) {
    Chunk chunk = data.chunk;
    for (int i = 0; i < chunk.count; i++) {
      double shortfall = chunk.factors[i] * (1 - chunk.labels[i] * chunk.margins[i]);
      sums.hinge += Math.max(0, shortfall);
      sums.support += Math.abs(chunk.slopes[i]) * shortfall;
    }
  }

  void serveStep(LocalSteps steps, Packet.Reader in, Packet out) {
    steps.serve(draws(in), head, slopes, in, out);
  }

  void serveGrams(Packet.Reader in, Packet out) {
    BatchSource source = draws(in);
    Batch sample = new Batch();
    source.draw(0, 0, sample);
    out.putInt(sample.count());
    int k = data.k;
    double[] shifts = in.getDoubles(data.firstSize);
    for (int c = 0; c < k; c++) {
      int margin = c;
      double[] shift = new double[data.shard.width()];
      Arrays.setAll(shift, j -> shifts[j * k + margin]);
      Gram gram = new Gram(shift);
      for (Cursor cursor = data.cursor.rewind(); cursor.next(sample, source); ) {
        for (int i = 0; i < data.chunk.count; i++) {
          double weight = data.chunk.factors[i] * stiffness[cursor.shardRow(i) * k + c];
          gram.add(cursor.rows(), data.chunk.rows[i], weight);
        }
      }
      Grams.write(gram, out);
    }
  }

  private BatchSource draws(Packet.Reader in) {
    Epoch wanted = new Epoch(in.getLong(), in.getLong(), in.getInt());
    double totalScore = in.getDouble();
    if (epochDraws == null || !wanted.equals(epoch)) {
      epoch = wanted;
      long n = data.context.sampler().rows();
      long firstRow = data.shard.firstRow();
      epochDraws =
          wanted.batchSize() >= n
              ? new UniformDraws(Sampler.all(n, 0), firstRow, data.rows)
              : new SpacedDraws(
                  spacings(wanted.batchSize(), totalScore),
                  firstRow,
                  n,
                  wanted.key(),
                  wanted.steps());
    }
    return epochDraws;
  }

  private float[] spacings(long batchSize, double totalScore) {
    float[] spacing = new float[data.rows];
    double perScore = totalScore > 0 ? 1 / totalScore : 0;
    for (data.cursor.rewind(); data.cursor.next(); ) {
      int first = data.cursor.position();
      for (int i = 0; i < data.chunk.count; i++) {
        double chance = 0.5 * batchSize * (data.chunk.factors[i] + scores[first + i] * perScore);
        spacing[first + i] = chance > 1 ? 1 : (float) (1 / chance);
      }
    }
    return spacing;
  }
}
