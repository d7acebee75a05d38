package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Pieces;
import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.linalg.Vectors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves values between the driver's arrays, k to a feature, and packets, k to a column of a shard.
 * It also applies the features' scale: a weight on a scaled feature acts as scale times that weight
 * on the stored one, and its derivative is scale times the stored one's.
 */
final class Columns {
  private final List<ShardInfo> shards;
  private final double @Nullable [] scale;

  Columns(List<ShardInfo> shards, double @Nullable [] scale) {
    this.shards = shards;
    this.scale = scale;
  }

  int width(int shard) {
    return shards.get(shard).width();
  }

  int feature(int shard, int column) {
    int[] features = shards.get(shard).features();
    return features == null ? column : features[column];
  }

  boolean isScaled() {
    return scale != null;
  }

  double scale(int feature) {
    return scale == null ? 1 : scale[feature];
  }

  /** The same columns, without the scale. */
  Columns unscaled() {
    return new Columns(shards, null);
  }

  /** Writes factor times the values for all of the shard's columns. */
  void put(int shard, double[] values, double factor, int k, Packet out) {
    put(shards.get(shard).features(), width(shard), values, factor, k, out);
  }

  /** Writes factor times the values of the listed features; null lists the first count. */
  void put(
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
  void add(int shard, Packet.Reader in, int k, double[] sum) {
    add(shards.get(shard).features(), width(shard), in, k, sum);
  }

  /** Reads values for the listed features, and adds them to sum; null lists the first count. */
  void add(int @Nullable [] features, int count, Packet.Reader in, int k, double[] sum) {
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

  /** Reads count values and adds them to sum, from a place on. */
  static void addRange(Packet.Reader in, int count, double[] sum, int from) {
    Vectors.axpy(1, in.doubles(), in.skipDoubles(count), sum, from, count);
  }
}
