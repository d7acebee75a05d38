package dev.stillpoint.mllib;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import scala.Tuple2;

/** Seeded rows for tests, dense and sparse in turn. */
public final class Samples {
  public static final int FEATURES = 6;

  private Samples() {}

  /** Labels are 0, 1, and so on, and depend on the first feature. */
  public static List<Tuple2<Object, Vector>> rows(int count, int classes) {
    Random random = new Random(count);
    return IntStream.range(0, count)
        .mapToObj(
            row -> {
              double[] x =
                  random.doubles(FEATURES, -1, 1).map(v -> Math.abs(v) < 0.3 ? 0 : v).toArray();
              double label =
                  Math.floor(classes * (0.5 + 0.3 * x[0] + random.nextDouble(-0.2, 0.2)));
              Vector dense = Vectors.dense(x);
              return new Tuple2<Object, Vector>(label, row % 2 == 0 ? dense : dense.toSparse());
            })
        .toList();
  }

  public static Vector start(int size) {
    return Vectors.dense(new Random(size).doubles(size, -0.5, 0.5).toArray());
  }
}
