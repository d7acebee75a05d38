package dev.stillpoint.rounds;

import dev.stillpoint.math.linalg.Gram;
import dev.stillpoint.math.linalg.Shard;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's side of a round's {@link SharedArrays}. It picks its shard's columns out of the shared
 * arrays, and writes arrays over those columns as terms, for one sum after another. It scales and
 * centres as {@link Columns} describes.
 */
public final class WorkerArrays {
  /** A fused multiply-add may take in a group of so many, so its factor must wait for the sum. */
  private static final int FUSED = 16;

  private final int width;
  private final int @Nullable [] features;
  private List<double[]> shared = List.of();
  private Packet terms = new Packet();
  private int sum;

  public WorkerArrays(Shard shard) {
    width = shard.width();
    features = shard.features();
  }

  public void beginRound(List<double[]> sharedArrays, Packet emptyTerms) {
    shared = sharedArrays;
    terms = emptyTerms;
    sum = 0;
  }

  /** Lets go of the round's arrays. */
  public void endRound() {
    shared = List.of();
  }

  int width() {
    return width;
  }

  public int feature(int column) {
    return features == null ? column : features[column];
  }

  /** The shard's columns of a shared array with k values to a feature; all of it if k is 0. */
  double[] copy(int array, int k, IntFunction<double[]> arrays) {
    double[] whole = shared.get(array);
    double[] own = arrays.apply(k == 0 ? whole.length : width * k);
    if (k == 0) {
      System.arraycopy(whole, 0, own, 0, own.length);
    } else {
      pick(whole, 1, new double[0], k, own);
    }
    return own;
  }

  /**
   * Reads what {@link Columns#share} wrote: the first layer, and the rest into tail from a place
   * on.
   */
  public void readParameters(
      Packet.Reader in, Context context, int k, int biases, double[] first, double[] tail, int at) {
    double[] whole = shared.get(in.getInt());
    pick(whole, in.getDouble(), context.metric().scale(), k, first);
    int from = context.architecture().features() * k;
    System.arraycopy(whole, from, tail, at, whole.length - from);
    if (context.centred().features().length > 0) {
      in.getDoubles(tail, at + biases - from, k);
    }
  }

  private void pick(double[] whole, double factor, double[] scale, int k, double[] own) {
    int[] held = features;
    if (held == null && scale.length == 0 && factor == 1) {
      System.arraycopy(whole, 0, own, 0, width * k);
    } else if (held != null && scale.length == 0 && k == 1) {
      for (int column = 0; column < width; column++) {
        own[column] = factor * whole[held[column]];
      }
    } else {
      for (int column = 0; column < width; column++) {
        double multiplier = scale.length == 0 ? factor : factor * scale[column];
        for (int c = 0, from = feature(column) * k; c < k; c++) {
          own[column * k + c] = multiplier * whole[from + c];
        }
      }
    }
  }

  /** Adds nothing to the next sum. */
  public void skipSum() {
    sum++;
  }

  void addPlain(double[] values) {
    SumTerm.range(sum++, 0, values, 0, values.length).thinned().write(terms);
  }

  void addColumns(double[] values) {
    columnTerm(values, values.length / width).write(terms);
    sum++;
  }

  /** Adds derivatives in what {@link #readParameters} read. The tail runs to its array's end. */
  public void addParameters(
      Context context, int k, int biases, double[] first, double[] tail, int at) {
    double[] scale = context.metric().scale();
    if (scale.length == 0) {
      columnTerm(first, k).write(terms);
    } else {
      addScaled(features, width, scale, 1, k, first, 0, k);
    }
    int from = context.architecture().features() * k;
    if (at < tail.length) {
      SumTerm.range(sum, from, tail, at, tail.length - at).write(terms);
    }
    Context.Centred centred = context.centred();
    if (centred.features().length > 0) {
      addScaled(
          centred.features(),
          centred.features().length,
          centred.centres(),
          -1,
          k,
          tail,
          at + biases - from,
          0);
    }
    sum++;
  }

  private SumTerm columnTerm(double[] values, int k) {
    return features == null
        ? SumTerm.range(sum, 0, values, 0, width * k)
        : new SumTerm(sum, width, k, false, features, 0, values, 0);
  }

  /** To each place i, adds sign times factors[i] times the k values from first + i step on. */
  private void addScaled(
      int @Nullable [] places,
      int count,
      double[] factors,
      int sign,
      int k,
      double[] values,
      int first,
      int step) {
    if (k >= FUSED) {
      int[] listed = places == null ? IntStream.range(0, count).toArray() : places;
      new SumTerm(sum, count, k, true, listed, 0, values, 0).writeHead(terms);
    } else if (places == null) {
      SumTerm.range(sum, 0, values, 0, count * k).writeHead(terms);
    } else {
      new SumTerm(sum, count, k, false, places, 0, values, 0).writeHead(terms);
    }
    int at = terms.reserveDoubles(count * (k >= FUSED ? k + 1 : k));
    double[] out = terms.doubles();
    for (int i = 0; i < count; i++) {
      double factor = sign * factors[i];
      if (k >= FUSED) {
        out[at++] = factor;
        factor = 1;
      }
      for (int c = 0; c < k; c++) {
        out[at++] = factor * values[first + i * step + c];
      }
    }
  }

  /** Lower triangles over the columns and a constant 1. */
  void addTriangles(Context context, double[] values) {
    int all = context.architecture().features();
    double[] scale = context.metric().scale();
    int size = Gram.triangle(all + 1);
    double[] total = new double[values.length / Gram.triangle(width + 1) * size];
    for (int first = 0, at = 0; first < total.length; first += size) {
      for (int j = 0; j <= width; j++) {
        int row = first + Gram.triangle(j < width ? feature(j) : all);
        double factor = j < scale.length ? scale[j] : 1;
        for (int other = 0; other <= j; other++) {
          total[row + (other < width ? feature(other) : all)] =
              factor * (other < scale.length ? scale[other] : 1) * values[at++];
        }
      }
    }
    addPlain(total);
  }
}
