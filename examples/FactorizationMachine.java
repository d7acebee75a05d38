import dev.stillpoint.mllib.DescentStudy;
import dev.stillpoint.mllib.GradientDescent;
import java.util.Locale;
import java.util.Random;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.mllib.linalg.SparseVector;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.Gradient;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.apache.spark.mllib.util.MLUtils;
import scala.Tuple2;

/**
 * A factorisation machine under the logistic loss; docs/gradients.md shows how to run it. Its
 * margin is z = b + sum_j w_j x_j + sum_{i<j} (v_i . v_j) x_i x_j. The weights hold b, and then w_j
 * and the k factors v_j of each feature. A label above 0 is the positive class.
 */
public final class FactorizationMachine extends Gradient {
  private static final long serialVersionUID = 1L;

  private final int k;

  public FactorizationMachine(int factors) {
    k = factors;
  }

  /** Adds the row's gradient to the sum, and returns its loss. */
  @Override
  public double compute(Vector features, double label, Vector weights, Vector sum) {
    SparseVector x = features instanceof SparseVector sparse ? sparse : features.toSparse();
    double[] w = weights.toArray();
    double[] g = sum.toArray(); // Both are dense, so these are their own arrays.
    double[] s = new double[k];
    double y = label > 0 ? 1 : -1;
    double t = -y * margin(x, w, s);
    double slope = -y / (1 + Math.exp(-t));
    g[0] += slope;
    for (int e = 0; e < x.indices().length; e++) {
      int at = 1 + x.indices()[e] * (k + 1);
      double value = x.values()[e];
      g[at] += slope * value;
      for (int f = 0; f < k; f++) {
        g[at + 1 + f] += slope * value * (s[f] - w[at + 1 + f] * value);
      }
    }
    return Math.max(t, 0) + Math.log1p(Math.exp(-Math.abs(t)));
  }

  /** Fills s = sum_j v_j x_j. The pairs add up to (|s|^2 - sum_j |v_j x_j|^2) / 2. */
  private double margin(SparseVector x, double[] w, double[] s) {
    double z = w[0];
    for (int e = 0; e < x.indices().length; e++) {
      int at = 1 + x.indices()[e] * (k + 1);
      z += w[at] * x.values()[e];
      for (int f = 0; f < k; f++) {
        double term = w[at + 1 + f] * x.values()[e];
        s[f] += term;
        z -= term * term / 2;
      }
    }
    for (double total : s) {
      z += total * total / 2;
    }
    return z;
  }

  /** Random, since factors that are all 0 have no gradient and would stay so. */
  Vector start(int features) {
    Random random = new Random(1);
    double[] w = new double[1 + features * (k + 1)];
    for (int j = 0; j < w.length; j++) {
      w[j] = 0.1 * random.nextGaussian();
    }
    return Vectors.dense(w);
  }

  /** Studies eight runs on a LIBSVM file. */
  public static void main(String[] arguments) {
    String path = arguments.length > 0 ? arguments[0] : "examples/xor.libsvm";
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("fm"))) {
      JavaRDD<Tuple2<Double, Vector>> rows =
          MLUtils.loadLibSVMFile(spark.sc(), path)
              .toJavaRDD()
              .map(point -> new Tuple2<>(point.label(), point.features()));
      FactorizationMachine machine = new FactorizationMachine(4);
      DescentStudy study =
          new GradientDescent(machine, new SquaredL2Updater())
              .setRegParam(0.001)
              .setMiniBatchFraction(0.1)
              .setNumIterations(2000)
              .study(rows.rdd(), machine.start(rows.first()._2().size()), 8, 500);
      System.out.println(study);

      double[] w = study.replicas().get(0).weights().toArray();
      double accuracy = rows.mapToDouble(row -> machine.isRight(row, w) ? 1 : 0).mean();
      System.out.printf(Locale.ROOT, "Training accuracy of the first replica: %.3f%n", accuracy);
    }
  }

  private boolean isRight(Tuple2<Double, Vector> row, double[] w) {
    return (margin(row._2().toSparse(), w, new double[k]) > 0) == (row._1() > 0);
  }
}
