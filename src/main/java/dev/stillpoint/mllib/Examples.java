package dev.stillpoint.mllib;

import dev.stillpoint.InputException;
import dev.stillpoint.math.sampling.Hash;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.mllib.linalg.SparseVector;
import org.apache.spark.mllib.linalg.Vector;
import scala.Tuple2;

/**
 * The rows of one partition. The vectors are the caller's own, since a gradient may rely on their
 * class and size.
 *
 * @param hash of all rows in their order
 */
@SuppressWarnings("ArrayRecordComponent")
record Examples(int partition, double[] labels, Vector[] features, long hash)
    implements Serializable {
  private record Example(double label, Vector features, long hash) {}

  /**
   * Reads a partition.
   *
   * @param sort whether to order the rows by their content, for an RDD that may give them in
   *     another order when it is computed again
   */
  static Examples of(int partition, Iterator<? extends Tuple2<?, Vector>> pairs, boolean sort) {
    List<Example> rows = new ArrayList<>();
    pairs.forEachRemaining(pair -> rows.add(read(pair)));
    if (sort) {
      rows.sort(Comparator.comparingLong(Example::hash));
    }
    return new Examples(
        partition,
        rows.stream().mapToDouble(Example::label).toArray(),
        rows.stream().map(Example::features).toArray(Vector[]::new),
        rows.stream().mapToLong(Example::hash).reduce(0, Examples::mix));
  }

  private static Example read(Tuple2<?, Vector> pair) {
    Vector features = pair._2();
    if (!(pair._1() instanceof Number label) || features == null) {
      throw new InputException(
          "Each row must be a pair of a numeric label and a vector, and neither may be null.");
    }
    long hash = mix(features.size(), Double.doubleToLongBits(label.doubleValue()));
    if (features instanceof SparseVector sparse) {
      for (int index : sparse.indices()) {
        hash = mix(hash, index);
      }
    }
    for (double value :
        features instanceof SparseVector sparse ? sparse.values() : features.toArray()) {
      hash = mix(hash, Double.doubleToLongBits(value));
    }
    return new Example(label.doubleValue(), features, hash);
  }

  private static long mix(long hash, long value) {
    return Hash.at(Hash.at(hash, 0), value);
  }
}
