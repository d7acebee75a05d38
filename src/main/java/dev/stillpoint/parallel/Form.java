package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Gram;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Architecture;
import java.util.Arrays;

/**
 * What the numbers in an array stand for. That tells which of them a shard is sent, and how a
 * shard's part of an answer joins the total. A worker sees its own columns in place of the
 * features.
 */
public enum Form {
  /** The same places on every shard. Answers are added. */
  PLAIN,
  /** The same places on every shard. The largest answer counts, or else 0. */
  LARGEST,
  /** A model's parameters, or derivatives in them; scaled and centred. */
  PARAMETERS,
  /**
   * Like a row: a value for each feature, then perhaps one for the constant 1; scaled and centred.
   */
  ROW,
  /** Equally many values for each feature, as the workers hold it. Answers are added. */
  COLUMNS,
  /** Laid out as {@link #COLUMNS}, and merged as {@link #LARGEST}. */
  LARGEST_BY_COLUMN,
  /** Answers only: lower triangles over the scaled features and a constant 1, row after row. */
  TRIANGLES,
  /** Answers only: one place for each shard. */
  BY_SHARD;

  /** Writes the length of the array that a shard gets, and its values. */
  void send(double[] values, Columns columns, int shard, Packet out) {
    int features = columns.shape().features();
    int width = columns.width(shard);
    int k = perFeature(values, columns.shape());
    out.putInt(values.length + (width - features) * k);
    if (k == 0) {
      out.putDoubles(values, 0, values.length);
    } else if (this == COLUMNS) {
      for (int column = 0; column < width; column++) {
        out.putDoubles(values, columns.feature(shard, column) * k, k);
      }
    } else {
      columns.put(shard, values, 1, k, out);
      columns.putTail(values, 1, k, biases(columns.shape()), out);
    }
  }

  /** Reads a shard's array, and merges it into the total. */
  void merge(Packet.Reader in, Columns columns, int shard, double[] total) {
    int length = in.getInt();
    int k = perFeature(total, columns.shape());
    switch (this) {
      case PLAIN -> Vectors.axpy(1, in.doubles(), in.skipDoubles(length), total, 0, length);
      case LARGEST -> Arrays.setAll(total, i -> Math.max(total[i], in.getDouble()));
      case BY_SHARD -> total[shard] = in.getDouble();
      case TRIANGLES -> addTriangles(in, columns, shard, total);
      case PARAMETERS, ROW -> {
        if (length > 0) {
          columns.add(shard, in, k, total);
          columns.addTail(in, k, biases(columns.shape()), total);
        }
      }
      case COLUMNS, LARGEST_BY_COLUMN -> {
        double[] part = in.doubles();
        int at = in.skipDoubles(length);
        for (int column = 0; column * k < length; column++) {
          for (int j = columns.feature(shard, column) * k, end = j + k; j < end; j++) {
            total[j] = this == COLUMNS ? total[j] + part[at++] : Math.max(total[j], part[at++]);
          }
        }
      }
    }
  }

  private static void addTriangles(Packet.Reader in, Columns columns, int shard, double[] total) {
    int features = columns.shape().features();
    int width = columns.width(shard);
    int[] place = new int[width + 1];
    double[] scale = new double[width + 1];
    Arrays.setAll(place, j -> j < width ? columns.feature(shard, j) : features);
    Arrays.setAll(scale, j -> j < width ? columns.scale(place[j]) : 1);
    for (int first = 0; first < total.length; first += Gram.triangle(features + 1)) {
      for (int j = 0; j <= width; j++) {
        int row = first + Gram.triangle(place[j]);
        for (int other = 0; other <= j; other++) {
          total[row + place[other]] += scale[j] * scale[other] * in.getDouble();
        }
      }
    }
  }

  private int perFeature(double[] values, Architecture shape) {
    if (values.length == 0) {
      return 0;
    }
    return switch (this) {
      case PARAMETERS -> shape.margins();
      case ROW -> 1;
      case COLUMNS, LARGEST_BY_COLUMN -> values.length / shape.features();
      case PLAIN, LARGEST, TRIANGLES, BY_SHARD -> 0;
    };
  }

  private int biases(Architecture shape) {
    return this == ROW ? shape.features() : shape.weights();
  }
}
