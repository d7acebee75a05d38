package dev.stillpoint.bench;

import dev.stillpoint.math.objective.Losses;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.classification.LinearSVC;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.linalg.Matrices;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.GradientDescent;
import org.apache.spark.mllib.optimization.LBFGS;
import org.apache.spark.mllib.optimization.LogisticGradient;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.apache.spark.mllib.util.MLUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * MLlib's solvers on the objective of {@link Ours}. Its data is cached, dense where that is
 * smaller, and in one partition for each core, which is how it runs fastest.
 */
final class Mllib implements AutoCloseable {
  /** Small enough that neither solver stops itself short of a gap of 1e-6. */
  private static final double TOLERANCE = 1e-9;

  private final SparkSession spark;
  private final JavaRDD<Tuple2<Object, Vector>> rows;
  private final int features;
  private final double l2;
  private Dataset<Row> frame;

  /** MLlib's two L-BFGS solvers. */
  enum Solver {
    ML("ml.LogisticRegression"),
    RDD("mllib.optimization.LBFGS");

    final String title;

    Solver(String title) {
      this.title = title;
    }
  }

  Mllib(SparkSession spark, String workload, int features, double l2) {
    this.spark = spark;
    this.features = features;
    this.l2 = l2;
    int cores = spark.sparkContext().defaultParallelism();
    JavaRDD<Tuple2<Object, Vector>> read =
        MLUtils.loadLibSVMFile(spark.sparkContext(), Workloads.path(workload), features, cores)
            .toJavaRDD()
            .map(row -> new Tuple2<>(Math.max(0, row.label()), row.features().compressed()));
    rows =
        read.coalesce(cores, read.getNumPartitions() < cores)
            .persist(StorageLevel.MEMORY_AND_DISK());
  }

  /** Fills the cache that a solver reads; a run of it would otherwise do so. */
  void cache(Solver solver) {
    rows.count();
    if (solver == Solver.ML) {
      frame().cache().count();
    }
  }

  JavaRDD<Tuple2<Object, Vector>> rows() {
    return rows;
  }

  Dataset<Row> frame() {
    if (frame == null) {
      StructType schema =
          new StructType()
              .add("label", DataTypes.DoubleType)
              .add("features", SQLDataTypes.VectorType());
      frame =
          spark.createDataFrame(
              rows.map(row -> RowFactory.create(row._1(), row._2().asML())), schema);
    }
    return frame;
  }

  double secondsPerStep(double batchShare, int steps) {
    return Timing.seconds(
            () ->
                GradientDescent.runMiniBatchSGD(
                    rows.rdd(),
                    new LogisticGradient(),
                    new SquaredL2Updater(),
                    1,
                    steps,
                    l2,
                    batchShare,
                    Vectors.zeros(features),
                    0))
        / steps;
  }

  /** The weights and the objective at the start and after each iteration. */
  Tuple2<double[], double[]> fit(Solver solver, int iterations) {
    if (solver == Solver.RDD) {
      var fitted =
          LBFGS.runLBFGS(
              rows.rdd(),
              new LogisticGradient(),
              new SquaredL2Updater(),
              10,
              TOLERANCE,
              iterations,
              l2,
              Vectors.zeros(features));
      return new Tuple2<>(fitted._1().toArray(), fitted._2());
    }
    var model =
        new LogisticRegression()
            .setRegParam(l2)
            .setFitIntercept(false)
            .setStandardization(false)
            .setTol(TOLERANCE)
            .setMaxIter(iterations)
            .fit(frame());
    return new Tuple2<>(model.coefficients().toArray(), model.summary().objectiveHistory());
  }

  Curve solve(Solver solver, int iterations) {
    return timeIterations(solver.title, () -> fit(solver, iterations)._2());
  }

  /** Whether a stage of MLlib's minimises this. */
  static boolean offers(Objective objective) {
    return objective.loss().equals(Losses.HINGE)
        ? objective.l1() == 0 && objective.box() == 0
        : objective.loss().isProbabilistic() && (objective.box() == 0 || objective.l1() == 0);
  }

  /** A run of about so many seconds at most, after a short one that warms up and tells the pace. */
  Curve solveWithin(Objective objective, double seconds) {
    Dataset<Row> data =
        objective.loss().isBinary()
            ? frame()
            : frame().withColumn("label", frame().col("label").minus(1));
    data.cache().count();
    double[] ends = timeIterations("", () -> history(objective, data, 3)).seconds();
    int iterations = (int) (seconds * (ends.length - 1) / (ends[ends.length - 1] - ends[0]));
    return timeIterations("MLlib", () -> history(objective, data, Math.max(3, iterations)));
  }

  /** Classes are numbered from 1 in the file. */
  private double[] history(Objective objective, Dataset<Row> data, int iterations) {
    double penalty = objective.l1() + objective.l2();
    if (objective.loss().equals(Losses.HINGE)) {
      return new LinearSVC()
          .setRegParam(penalty)
          .setFitIntercept(false)
          .setStandardization(false)
          .setTol(TOLERANCE)
          .setMaxIter(iterations)
          .fit(data)
          .summary()
          .objectiveHistory();
    }
    LogisticRegression stage =
        new LogisticRegression()
            .setRegParam(penalty)
            .setElasticNetParam(objective.l1() / penalty)
            .setFitIntercept(false)
            .setStandardization(false)
            .setTol(TOLERANCE)
            .setMaxIter(iterations);
    if (objective.box() > 0) {
      stage
          .setLowerBoundsOnCoefficients(filled(-objective.box()))
          .setUpperBoundsOnCoefficients(filled(objective.box()));
    }
    return stage.fit(data).summary().objectiveHistory();
  }

  private Matrix filled(double value) {
    double[] values = new double[features];
    Arrays.fill(values, value);
    return Matrices.dense(1, features, values);
  }

  /** Neither solver has a callback, but Breeze, which runs both, logs each iteration. */
  private static Curve timeIterations(String title, Supplier<double[]> history) {
    List<Long> ends = new ArrayList<>();
    AbstractAppender clock =
        new AbstractAppender("clock", null, null, true, Property.EMPTY_ARRAY) {
          @Override
          public void append(LogEvent event) {
            if (event.getMessage().getFormattedMessage().startsWith("Val and Grad Norm")) {
              ends.add(System.nanoTime());
            }
          }
        };
    clock.start();
    LoggerConfig breeze = new LoggerConfig("breeze.optimize", Level.INFO, false);
    breeze.addAppender(clock, null, null);
    LoggerContext logging = LoggerContext.getContext(false);
    logging.getConfiguration().removeLogger(breeze.getName());
    logging.getConfiguration().addLogger(breeze.getName(), breeze);
    logging.updateLoggers();
    long start = System.nanoTime();
    double[] objectives = history.get();
    // The history begins with the start, and repeats a value where a line search failed.
    double[] reached = Arrays.stream(objectives).distinct().skip(1).limit(ends.size()).toArray();
    double[] seconds =
        ends.stream().limit(reached.length).mapToDouble(end -> (end - start) / 1e9).toArray();
    return new Curve(title, seconds, reached);
  }

  @Override
  public void close() {
    rows.unpersist(true);
    if (frame != null) {
      frame.unpersist(true);
    }
  }
}
