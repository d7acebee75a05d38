package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Gram;
import dev.stillpoint.linalg.Rows;
import dev.stillpoint.linalg.SparseRows;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.optim.DataStatistics;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Statistics of the rows. Each request is followed by the worker's answer to it. */
final class ShardedStatistics implements DataStatistics {
  /** A share of the weight or a relative spread below this is rounding. */
  private static final double ROUNDING = 1e-11;

  private final Link link;
  private final int features;
  private @Nullable RowNorms rowNorms;
  private @Nullable FeatureSums featureSums;
  private @Nullable LabelMoments labelMoments;

  ShardedStatistics(Link link) {
    this.link = link;
    features = link.architecture.features();
  }

  @Override
  public RowNorms rowNorms() {
    if (rowNorms == null) {
      double[] means = new double[3];
      double[] maxima = new double[3];
      link.pass(
          Operation.ROW_NORMS,
          0,
          (shard, out) -> {},
          (shard, in) -> {
            Columns.addRange(in, means.length, means, 0);
            Arrays.setAll(maxima, m -> Math.max(maxima[m], in.getDouble()));
          });
      rowNorms = new RowNorms(means[0], maxima[0], means[1], maxima[1], means[2], maxima[2]);
    }
    return rowNorms;
  }

  static void serveRowNorms(LocalData data, Packet out) {
    double[] means = new double[3];
    double[] maxima = new double[3];
    for (data.cursor.rewind(); data.cursor.next(); ) {
      for (int i = 0; i < data.chunk.count; i++) {
        double square = data.fullSquaredNorm(i);
        double norm = Math.sqrt(square);
        double weight = data.cursor.weight(i);
        means[0] += data.chunk.factors[i] * square;
        means[1] += data.chunk.factors[i] * norm;
        means[2] += data.chunk.factors[i] * weight * square;
        maxima[0] = Math.max(maxima[0], weight * square);
        maxima[1] = Math.max(maxima[1], weight * norm);
        maxima[2] = Math.max(maxima[2], weight > 0 ? norm : 0);
      }
    }
    out.putDoubles(means, 0, means.length).putDoubles(maxima, 0, maxima.length);
  }

  @Override
  public double[][] secondMoments() {
    double[][] sum = new double[features + 1][features + 1];
    link.pass(
        Operation.SECOND_MOMENTS,
        features / 2,
        (shard, out) -> {},
        (shard, in) -> Grams.add(link.columns, shard, in, sum));
    int size = features + (link.architecture.intercept() ? 1 : 0);
    return Arrays.stream(sum, 0, size)
        .map(row -> Arrays.copyOf(row, size))
        .toArray(double[][]::new);
  }

  static void serveSecondMoments(LocalData data, Packet out) {
    Gram gram = new Gram(new double[data.shard.width()]);
    for (data.cursor.rewind(); data.cursor.next(); ) {
      for (int i = 0; i < data.chunk.count; i++) {
        gram.add(data.cursor.rows(), data.chunk.rows[i], data.chunk.factors[i]);
      }
    }
    Grams.write(gram, out);
  }

  @Override
  public double[] secondMomentProduct(double[] vector, boolean absolute) {
    double[] product = new double[vector.length];
    int constant = vector.length - features;
    link.pass(
        Operation.SECOND_MOMENT_PRODUCT,
        1,
        (shard, out) -> {
          link.columns.put(shard, vector, 1, 1, out.putInt(absolute ? 1 : 0).putInt(constant));
          link.centres.putTail(vector, 1, 1, features, features, out);
        },
        (shard, in) -> {
          link.columns.add(shard, in, 1, product);
          link.centres.addTail(in, 1, features, features, product);
        });
    return product;
  }

  static void serveProduct(LocalData data, Packet.Reader in, Packet out) {
    Chunk chunk = data.chunk;
    boolean absolute = in.getInt() == 1;
    Parameters vector = new Parameters(in.getInt()).read(in, data.shard.width());
    Parameters product = new Parameters(vector.tail.length).zero(data.shard.width());
    double[] margins = new double[Chunk.CAPACITY];
    Rows unsigned = null;
    for (Sweep sweep = data.sweep(1); sweep.next(); ) {
      if (chunk.rows[0] == 0) {
        boolean ones = data.cursor.rows() instanceof SparseRows sparse && sparse.allOnes();
        unsigned = absolute && !ones ? data.cursor.rows().absolute() : null;
      }
      if (unsigned == null) {
        sweep.margins(vector.first, margins);
      } else {
        unsigned.margins(chunk.rows, chunk.count, vector.first, 1, margins);
      }
      for (int i = 0; i < chunk.count; i++) {
        if (vector.tail.length > 0) {
          margins[i] += vector.tail[0];
          product.tail[0] += chunk.factors[i] * margins[i];
        }
        margins[i] *= chunk.factors[i];
      }
      if (unsigned == null) {
        sweep.addRows(margins, product.first);
      } else {
        unsigned.addRows(chunk.rows, chunk.count, margins, 1, product.first);
      }
    }
    product.write(out);
  }

  @Override
  public double[] standardDeviations() {
    double[] means = featureSums().means();
    Deviations found = deviationsFrom(means);
    double[] deviations = new double[features];
    for (int j = 0; j < features; j++) {
      double absent = 1 - found.present()[j] < ROUNDING ? 0 : 1 - found.present()[j];
      double error = found.sums()[j] - absent * means[j];
      double variance = found.squares()[j] + absent * means[j] * means[j] - error * error;
      if (variance > Math.pow(ROUNDING * means[j], 2)) {
        deviations[j] = Math.sqrt(variance / (1 - found.shareSquares()[0])) * link.columns.scale(j);
      }
    }
    return deviations;
  }

  @Override
  public FeatureSums featureSums() {
    if (featureSums == null) {
      Deviations found = deviationsFrom(new double[features]);
      featureSums = new FeatureSums(found.present(), found.sums(), found.squares());
    }
    return featureSums;
  }

  /** Sums over the non-zero entries, weighted by each row's share; and of the shares' squares. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Deviations(
      double[] present, double[] sums, double[] squares, double[] shareSquares) {
    Deviations(int size) {
      this(new double[size], new double[size], new double[size], new double[1]);
    }
  }

  private Deviations deviationsFrom(double[] centres) {
    Columns columns = link.columns.unscaled();
    Deviations total = new Deviations(features);
    link.pass(
        Operation.DEVIATIONS,
        3,
        (shard, out) -> columns.put(shard, centres, 1, 1, out),
        (shard, in) -> {
          columns.add(shard, in, 1, total.present());
          columns.add(shard, in, 1, total.sums());
          columns.add(shard, in, 1, total.squares());
          total.shareSquares()[0] += in.getDouble();
        });
    return total;
  }

  static void serveDeviations(LocalData data, Packet.Reader in, Packet out) {
    int width = data.shard.width();
    double[] centres = in.getDoubles(width);
    Deviations local = new Deviations(width);
    for (data.cursor.rewind(); data.cursor.next(); ) {
      for (int i = 0; i < data.chunk.count; i++) {
        double share = data.chunk.factors[i];
        local.shareSquares()[0] += share * share;
        Rows.EntryConsumer add =
            (j, value) -> {
              double deviation = value - centres[j];
              local.present()[j] += share;
              local.sums()[j] += share * deviation;
              local.squares()[j] += share * deviation * deviation;
            };
        data.cursor.rows().forEach(data.chunk.rows[i], add);
      }
    }
    out.putDoubles(local.present(), 0, width).putDoubles(local.sums(), 0, width);
    out.putDoubles(local.squares(), 0, width).putDouble(local.shareSquares()[0]);
  }

  @Override
  public LabelMoments labelMoments() {
    if (labelMoments == null) {
      double mean = labelSums(0)[0];
      double[] sums = labelSums(mean);
      double deviation = Math.sqrt(Math.max(0, sums[1] - sums[0] * sums[0]));
      labelMoments = new LabelMoments(mean, deviation > ROUNDING * Math.abs(mean) ? deviation : 0);
    }
    return labelMoments;
  }

  /** The mean of the labels' distances from a centre, and of their squares. */
  private double[] labelSums(double centre) {
    double[] sums = new double[2];
    link.rounds.run(
        Operation.LABEL_SUMS,
        0,
        (shard, out) -> out.putDouble(centre),
        (shard, in) -> Columns.addRange(in, sums.length, sums, 0));
    return sums;
  }

  static void serveLabelSums(LocalData data, Packet.Reader in, Packet out) {
    double centre = in.getDouble();
    double sum = 0;
    double squares = 0;
    for (data.cursor.rewind(); data.cursor.next(); ) {
      for (int i = 0; i < data.chunk.count; i++) {
        double distance = data.chunk.labels[i] - centre;
        sum += data.chunk.factors[i] * distance;
        squares += data.chunk.factors[i] * distance * distance;
      }
    }
    out.putDouble(sum).putDouble(squares);
  }
}
