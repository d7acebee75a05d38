package dev.stillpoint.cluster.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.InputException;
import dev.stillpoint.mllib.Descent;
import dev.stillpoint.mllib.GradientDescent;
import dev.stillpoint.mllib.Samples;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.Gradient;
import org.apache.spark.mllib.optimization.LogisticGradient;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

/** {@link GradientDescent} on executor processes, under Kryo. */
@Timeout(300)
@SuppressWarnings("NullAway.Init")
@Tag("slow")
class OwnGradientIT {
  private static StandaloneCluster cluster;
  private static JavaSparkContext spark;

  @TempDir private Path folder;

  @BeforeAll
  static void start(@TempDir Path scratch) throws Exception {
    cluster = new StandaloneCluster(SparkHome.fromClassPath(scratch), scratch, 2);
    spark =
        cluster.connect(Map.of("spark.serializer", "org.apache.spark.serializer.KryoSerializer"));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @BeforeEach
  void bothExecutorsAreBack() throws InterruptedException {
    StandaloneCluster.awaitExecutors(spark, 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLostExecutorChangesNoBit(boolean shuffled) {
    JavaRDD<Tuple2<Object, Vector>> rows = shuffled ? rows().repartition(4) : rows();
    Descent undisturbed = run(rows, new LogisticGradient());
    Descent disturbed = run(rows, new Fatal(marker()));
    assertThat(marker()).exists();
    assertThat(disturbed.weights().toArray()).isEqualTo(undisturbed.weights().toArray());
    assertThat(disturbed.lossHistory()).hasSize(201).isEqualTo(undisturbed.lossHistory());
    assertThat(disturbed.log()).isEqualTo(undisturbed.log());
  }

  @Test
  void rowsThatChangedBeforeTheLossAreRefused() {
    File marker = marker();
    var changing =
        rows().map(row -> marker.exists() ? new Tuple2<Object, Vector>(0.0, row._2()) : row);
    assertThatThrownBy(() -> run(changing, new Fatal(marker)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("held other rows");
  }

  /** Sums this wide are added among the executors. */
  @Test
  void aWideModelIsMllibs() {
    int size = 1 << 20;
    var wide =
        rows()
            .map(
                row -> {
                  int shift = Math.floorMod(row._2().hashCode(), 1000);
                  int[] places = new int[Samples.FEATURES];
                  Arrays.setAll(places, j -> j * (size / places.length) + shift);
                  return new Tuple2<>(row._1(), Vectors.sparse(size, places, row._2().toArray()));
                })
            .rdd();
    Gradient logistic = new LogisticGradient();
    SquaredL2Updater l2 = new SquaredL2Updater();
    var ours =
        GradientDescent.runMiniBatchSGD(wide, logistic, l2, 5, 2, 0.01, 1, Samples.start(size));
    var theirs =
        org.apache.spark.mllib.optimization.GradientDescent.runMiniBatchSGD(
            wide, logistic, l2, 5, 2, 0.01, 1, Samples.start(size));
    assertThat(Vectors.sqdist(ours._1(), theirs._1())).isLessThan(1e-20);
    assertThat(ours._2()).containsExactly(theirs._2(), within(1e-10));
  }

  private File marker() {
    return folder.resolve("struck").toFile();
  }

  private static JavaRDD<Tuple2<Object, Vector>> rows() {
    return spark.parallelize(Samples.rows(1000, 2), 4);
  }

  private static Descent run(JavaRDD<Tuple2<Object, Vector>> rows, Gradient gradient) {
    return new GradientDescent(gradient, new SquaredL2Updater())
        .setRegParam(0.01)
        .setMiniBatchFraction(0.05)
        .setNumIterations(200)
        .setConvergenceTol(0)
        .optimizeWithLog(rows.rdd(), Samples.start(Samples.FEATURES), 100);
  }

  /** Ends the first executor that gets well into the run, in the middle of a batch. */
  private static final class Fatal extends LogisticGradient {
    private static final long serialVersionUID = 1L;

    private final File marker;
    private int calls;

    Fatal(File marker) {
      this.marker = marker;
    }

    @Override
    public double compute(Vector x, double label, Vector w, Vector sum) {
      if (++calls == 2000 && marker.mkdir()) {
        Runtime.getRuntime().halt(137);
      }
      return super.compute(x, label, w, sum);
    }
  }
}
