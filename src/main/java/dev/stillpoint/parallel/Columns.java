package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Pieces;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves values between the driver's arrays, k to a feature, and packets, k to a column of a shard.
 *
 * <p>It applies a {@link Scaling} on the way, so the rows stay as they are. A weight on a scaled
 * feature acts as scale times that weight on the stored one. Centring shifts the biases, since w (a
 * - c) + b is w a + (b - w c). The chain rule mends the derivatives that come back.
 */
public final class Columns {
  /**
   * Squares of values beyond 2 to this power, or below its inverse, would leave a double's range.
   */
  private static final int EXTREME_EXPONENT = 300;

  private final List<ShardInfo> shards;
  private final Architecture shape;
  private final double @Nullable [] scale;
  private final double[] centres;
  private final int[] centred;

  /**
   * Powers of two that workers multiply into a copy of their rows; empty unless a factor is
   * extreme.
   */
  private final double[] powers;

  public Columns(List<ShardInfo> shards, Scaling scaling) {
    this.shards = shards;
    shape = scaling.shape();
    double[] factors = scaling.factors();
    boolean extreme = factors != null && Arrays.stream(factors).anyMatch(Columns::isExtreme);
    powers = new double[extreme ? shape.features() : 0];
    scale = factors == null ? null : factors.clone();
    for (int j = 0; scale != null && j < powers.length; j++) {
      powers[j] = isExtreme(scale[j]) ? Math.scalb(1.0, Math.getExponent(scale[j])) : 1;
      scale[j] /= powers[j];
    }
    centres = Objects.requireNonNullElse(scaling.centres(), new double[0]);
    centred = IntStream.range(0, centres.length).filter(j -> centres[j] != 0).toArray();
  }

  public static boolean isExtreme(double size) {
    return size != 0 && Math.abs(Math.getExponent(size)) > EXTREME_EXPONENT;
  }

  public Architecture shape() {
    return shape;
  }

  public int width(int shard) {
    return shards.get(shard).width();
  }

  public int feature(int shard, int column) {
    int[] features = shards.get(shard).features();
    return features == null ? column : features[column];
  }

  /** What turns a feature as the workers hold it into the scaled one. */
  public double scale(int feature) {
    return scale == null ? 1 : scale[feature];
  }

  /** What turns a feature as stored into the one that the workers hold. */
  public double power(int feature) {
    return powers.length == 0 ? 1 : powers[feature];
  }

  /** The features whose centre is not 0. */
  public int[] centred() {
    return centred;
  }

  /** How a shard's worker finds the lengths of its rows as scaled. */
  public Context.Metric metric(int shard) {
    return new Context.Metric(
        select(shard, scale == null ? new double[0] : scale),
        select(shard, centred.length == 0 ? new double[0] : centres),
        Vectors.dot(centres, centres));
  }

  /** What a shard's worker multiplies its columns by; usually empty. */
  public double[] powers(int shard) {
    return select(shard, powers);
  }

  private double[] select(int shard, double[] byFeature) {
    double[] held = new double[byFeature.length == 0 ? 0 : width(shard)];
    Arrays.setAll(held, column -> byFeature[feature(shard, column)]);
    return held;
  }

  /** Writes factor times the first layer's values for all of the shard's columns. */
  public void put(int shard, double[] values, double factor, int k, Packet out) {
    put(shards.get(shard).features(), width(shard), values, factor, k, out);
  }

  /** Writes factor times the values of the listed features; null lists the first count. */
  public void put(
      int @Nullable [] features, int count, double[] values, double factor, int k, Packet out) {
    if (features == null && scale == null && factor == 1) {
      out.putDoubles(values, 0, count * k);
      return;
    }
    int at = out.reserveDoubles(count * k);
    double[] target = out.doubles();
    if (features != null && scale == null && k == 1) {
      int first = at;
      Pieces.forEachScattered(
          count,
          (from, length) -> {
            for (int i = from; i < from + length; i++) {
              target[first + i] = factor * values[features[i]];
            }
          });
      return;
    }
    for (int i = 0; i < count; i++) {
      int feature = features == null ? i : features[i];
      double multiplier = factor * scale(feature);
      for (int c = 0; c < k; c++) {
        target[at++] = multiplier * values[feature * k + c];
      }
    }
  }

  /** Reads values for all of the shard's columns, and adds them to sum. */
  public void add(int shard, Packet.Reader in, int k, double[] sum) {
    add(shards.get(shard).features(), width(shard), in, k, sum);
  }

  /** Reads values for the listed features, and adds them to sum; null lists the first count. */
  public void add(int @Nullable [] features, int count, Packet.Reader in, int k, double[] sum) {
    int at = in.skipDoubles(count * k);
    double[] source = in.doubles();
    if (features == null && scale == null) {
      Vectors.axpy(1, source, at, sum, 0, count * k);
    } else if (features != null && scale == null && k == 1) {
      Pieces.forEachScattered(
          count,
          (from, length) -> {
            for (int i = from; i < from + length; i++) {
              sum[features[i]] += source[at + i];
            }
          });
    } else {
      for (int i = 0; i < count; i++) {
        int feature = features == null ? i : features[i];
        Vectors.axpy(scale(feature), source, at + i * k, sum, feature * k, k);
      }
    }
  }

  /**
   * Writes what follows the first layer, which is still to be multiplied by factor. Its k biases
   * lie at a place in x.
   */
  public void putTail(double[] x, double factor, int k, int biases, Packet out) {
    int from = shape.features() * k;
    int at = out.reserveDoubles(x.length - from);
    System.arraycopy(x, from, out.doubles(), at, x.length - from);
    for (int j : centred) {
      Vectors.axpy(-factor * centres[j], x, j * k, out.doubles(), at + biases - from, k);
    }
  }

  /** Reads the derivatives in what {@link #putTail} wrote, and adds those in x to sum. */
  public void addTail(Packet.Reader in, int k, int biases, double[] sum) {
    int from = shape.features() * k;
    int at = in.skipDoubles(sum.length - from);
    Vectors.axpy(1, in.doubles(), at, sum, from, sum.length - from);
    for (int j : centred) {
      Vectors.axpy(-centres[j], in.doubles(), at + biases - from, sum, j * k, k);
    }
  }
}
