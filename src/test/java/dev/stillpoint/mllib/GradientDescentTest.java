package dev.stillpoint.mllib;

import static dev.stillpoint.mllib.Samples.FEATURES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import dev.stillpoint.TestSpark;
import dev.stillpoint.stats.stationarity.Interval;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.Gradient;
import org.apache.spark.mllib.optimization.HingeGradient;
import org.apache.spark.mllib.optimization.L1Updater;
import org.apache.spark.mllib.optimization.LeastSquaresGradient;
import org.apache.spark.mllib.optimization.LogisticGradient;
import org.apache.spark.mllib.optimization.SimpleUpdater;
import org.apache.spark.mllib.optimization.SquaredL2Updater;
import org.apache.spark.mllib.optimization.Updater;
import org.apache.spark.rdd.RDD;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import scala.Tuple2;

class GradientDescentTest {
  private static final List<Tuple2<Object, Vector>> ROWS = Samples.rows(200, 2);
  private static final Vector START = Samples.start(FEATURES);
  private static final Gradient LOGISTIC = new LogisticGradient();

  static Stream<Arguments> gradientsAndUpdaters() {
    return Stream.of(new SimpleUpdater(), new SquaredL2Updater(), new L1Updater())
        .flatMap(
            updater ->
                Stream.of(
                    Arguments.of(LOGISTIC, 2, updater),
                    Arguments.of(new LogisticGradient(4), 4, updater),
                    Arguments.of(new LeastSquaresGradient(), 2, updater),
                    Arguments.of(new HingeGradient(), 2, updater)));
  }

  @ParameterizedTest
  @MethodSource("gradientsAndUpdaters")
  void fullBatchesGiveMllibsWeightsAndLosses(Gradient gradient, int classes, Updater updater) {
    var data = rdd(Samples.rows(200, classes), 2);
    Vector start = Samples.start(FEATURES * (classes - 1));
    assertSame(
        GradientDescent.runMiniBatchSGD(data, gradient, updater, 0.8, 10, 0.05, 1, start),
        org.apache.spark.mllib.optimization.GradientDescent.runMiniBatchSGD(
            data, gradient, updater, 0.8, 10, 0.05, 1, start));
  }

  /** A tolerance of 1 would stop the first step, which MLlib does not test. */
  @ParameterizedTest
  @CsvSource({"0.001, 100, 4, 30", "1, 100, 2, 2", "1, 2, 2, 2", "0, 0, 1, 1", "0, 1, 2, 2"})
  void runsEndWhereMllibsDo(double tolerance, int iterations, int fewest, int most) {
    var data = rdd(ROWS, 2);
    var ours =
        new GradientDescent(LOGISTIC, new L1Updater())
            .setGradient(new LeastSquaresGradient())
            .setUpdater(new SquaredL2Updater())
            .setStepSize(2)
            .setRegParam(0.1)
            .setNumIterations(iterations)
            .setConvergenceTol(tolerance);
    var theirs =
        new org.apache.spark.mllib.optimization.GradientDescent(
                new LeastSquaresGradient(), new SquaredL2Updater())
            .setStepSize(2)
            .setRegParam(0.1)
            .setNumIterations(iterations)
            .setConvergenceTol(tolerance)
            .optimizeWithLossReturned(data, START.toSparse());
    assertSame(ours.optimizeWithLossReturned(data, START.toSparse()), theirs);
    assertThat(theirs._2()).hasSizeBetween(fewest, most);
  }

  @Test
  void theToleranceGrowsWithLongWeights() {
    var data = rdd(ROWS, 2);
    Updater plain = new SimpleUpdater();
    var theirs =
        org.apache.spark.mllib.optimization.GradientDescent.runMiniBatchSGD(
            data, LOGISTIC, plain, 10, 100, 0, 1, START, 0.05);
    assertSame(
        GradientDescent.runMiniBatchSGD(data, LOGISTIC, plain, 10, 100, 0, 1, START, 0.05), theirs);
    assertThat(Vectors.norm(theirs._1(), 2)).isGreaterThan(2);
    assertThat(theirs._2()).hasSizeBetween(4, 30);
  }

  @Test
  void theDefaultsAreMllibs() {
    var data = rdd(ROWS, 1);
    Gradient squared = new LeastSquaresGradient();
    Vector theirs =
        new org.apache.spark.mllib.optimization.GradientDescent(squared, new L1Updater())
            .optimize(data, START);
    assertThat(new GradientDescent(squared, new L1Updater()).optimize(data, START).toArray())
        .containsExactly(theirs.toArray(), within(1e-10));
  }

  /** No rows; empty partitions; and batches that are all empty. */
  @ParameterizedTest
  @CsvSource({"0, 0, 1", "0, 2, 1", "2, 5, 1", "5, 2, 1e-12", "5, 2, 0"})
  void whatIsEmptyIsTreatedAsInMllib(int rows, int partitions, double fraction) {
    var data =
        partitions == 0
            ? TestSpark.context().<Tuple2<Object, Vector>>emptyRDD().rdd()
            : rdd(ROWS.subList(0, rows), partitions);
    Updater l2 = new SquaredL2Updater();
    assertSame(
        GradientDescent.runMiniBatchSGD(data, LOGISTIC, l2, 1, 3, 0.1, fraction, START, 0),
        org.apache.spark.mllib.optimization.GradientDescent.runMiniBatchSGD(
            data, LOGISTIC, l2, 1, 3, 0.1, fraction, START, 0));
  }

  @Test
  void anUpdaterWithMemoryIsCalledAsMllibCallsIt() {
    var data = rdd(ROWS, 2);
    assertSame(
        GradientDescent.runMiniBatchSGD(data, LOGISTIC, new Momentum(), 0.5, 8, 0.1, 1, START, 0),
        org.apache.spark.mllib.optimization.GradientDescent.runMiniBatchSGD(
            data, LOGISTIC, new Momentum(), 0.5, 8, 0.1, 1, START, 0));
  }

  /** With one row, a batch is that row or empty, and an empty one still uses up its iteration. */
  @Test
  void anEmptyBatchSkipsItsIteration() {
    List<Integer> called = new ArrayList<>();
    Updater noting =
        new SimpleUpdater() {
          @Override
          public Tuple2<Vector, Object> compute(
              Vector w, Vector g, double step, int iteration, double reg) {
            called.add(iteration);
            return super.compute(w, g, step, iteration, reg);
          }
        };
    var run =
        GradientDescent.runMiniBatchSGD(
            rdd(ROWS.subList(0, 1), 1), LOGISTIC, noting, 1, 400, 0, 0.25, START, 0);
    assertThat(called).hasSizeBetween(70, 130).isSorted();
    assertThat(called.get(called.size() - 1)).isBetween(370, 400);
    assertThat(run._2())
        .hasSizeBetween(called.size() - 1, called.size())
        .doesNotContain(Double.NaN);
  }

  @Test
  void batchesDependOnTheSeedAndNotOnThePartitions() {
    double[] one = sampled().optimize(rdd(ROWS, 1), START).toArray();
    assertThat(sampled().optimize(rdd(ROWS, 7), START).toArray())
        .containsExactly(one, within(1e-12));
    assertThat(
            Vectors.sqdist(sampled().setSeed(1).optimize(rdd(ROWS, 1), START), Vectors.dense(one)))
        .isGreaterThan(1e-6);
  }

  @Test
  void theOrderInWhichAShuffleDeliversRowsChangesNoBit() {
    var shuffled =
        rdd(ROWS, 2)
            .toJavaRDD()
            .repartition(3)
            .mapPartitions(
                part -> {
                  List<Tuple2<Object, Vector>> rows = new ArrayList<>();
                  part.forEachRemaining(rows::add);
                  Collections.shuffle(rows, new Random(Counting.CALLS.incrementAndGet()));
                  return rows.iterator();
                })
            .rdd();
    assertThat(sampled().optimize(shuffled, START).toArray())
        .isEqualTo(sampled().optimize(shuffled, START).toArray());
  }

  @Test
  void aRunReadsOnlyItsBatchesAndLeavesNothingCached() {
    var cached = TestSpark.context().getPersistentRDDs().keySet();
    Counting.CALLS.set(0);
    sampled().setGradient(new Counting()).setNumIterations(999).optimize(rdd(ROWS, 2), START);
    assertThat(Counting.CALLS.get()).isCloseTo(1000 * 20, within(600L));
    assertThat(TestSpark.context().getPersistentRDDs().keySet()).isSubsetOf(cached);
  }

  @Test
  void theLogHasTheNormOfTheObjectivesGradient() {
    assertLogs(sampled().setUpdater(new SimpleUpdater()), w -> 0);
    assertLogs(sampled(), w -> 0.05 * squares(w));
    assertLogs(
        sampled().setUpdater(new L1Updater()).setRegParam(1e-4),
        w -> 1e-4 * Arrays.stream(w).map(Math::abs).sum());
    assertLogs(sampled().setUpdater(new Momentum()).setRegParam(0), w -> 0);
    assertLogs(
        sampled()
            .setUpdater(new Momentum())
            .setPenaltyGradient(
                w -> Vectors.dense(Arrays.stream(w.toArray()).map(v -> 0.1 * v).toArray())),
        w -> 0.05 * squares(w));
  }

  @Test
  void underL1TheNormVanishesAtAnOptimumWithZeros() {
    Descent run =
        new GradientDescent(new LeastSquaresGradient(), new L1Updater())
            .setStepSize(3)
            .setRegParam(0.05)
            .setNumIterations(2000)
            .setConvergenceTol(0)
            .optimizeWithLog(rdd(ROWS, 2), START, 2000);
    assertThat(run.weights().numNonzeros()).isBetween(1, FEATURES - 1);
    assertThat(run.log().get(1).gradientNorm()).isLessThan(1e-12);
  }

  @Test
  void theLogChangesNoBitAndEndsAtTheFinalWeights() {
    var data = rdd(ROWS, 2);
    GradientDescent descent = sampled().setNumIterations(1000).setConvergenceTol(0.004);
    Descent logged = descent.optimizeWithLog(data, START, 999);
    var plain = descent.optimizeWithLossReturned(data, START);
    assertThat(logged.weights().toArray()).isEqualTo(plain._1().toArray());
    assertThat(logged.lossHistory()).isEqualTo(plain._2()).hasSizeLessThan(999);
    assertThat(logged.log()).extracting(Descent.Entry::step).containsExactly(0, plain._2().length);
  }

  @Test
  void anUnknownPenaltyIsNotGuessed() {
    var data = rdd(ROWS, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                sampled()
                    .setUpdater(new Momentum())
                    .optimizeWithLog(data, Vectors.zeros(FEATURES), 5))
        .withMessageContainingAll("Momentum", "setPenaltyGradient");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                sampled().setPenaltyGradient(w -> Vectors.zeros(2)).optimizeWithLog(data, START, 5))
        .withMessage("The penalty's gradient has 2 entries, but there are 6 weights.");
  }

  /**
   * f = (w^2 + 1) / 2 from the labels 1 and -1. One step of size 1 from 0 lands on the batch's mean
   * label, so |grad f| is 1 if just one row is drawn and else 0: its expectation is 1/2.
   */
  @Test
  void aStudyEstimatesTheExpectedNormAndNotTheNormOfTheMean() {
    Vector one = Vectors.dense(1);
    var data =
        TestSpark.context()
            .parallelize(List.of(new Tuple2<>(1.0, one), new Tuple2<>(-1.0, one)), 2);
    DescentStudy study =
        new GradientDescent(new LeastSquaresGradient(), new SimpleUpdater())
            .setMiniBatchFraction(0.5)
            .setNumIterations(1)
            .study(data.rdd(), Vectors.zeros(1), 1600, 1);
    Interval norm = study.curve().get(1).gradientNorm();
    assertThat(norm.mean()).isCloseTo(0.5, within(0.05));
    assertThat(norm.high() - norm.mean()).isCloseTo(1.96 * 0.5 / 40, within(3e-4));
    assertThat(study.curve().get(1).objective()).isCloseTo(0.5 + norm.mean() / 2, within(1e-12));
    assertThat(study.toString().lines())
        .hasSize(3)
        .element(1)
        .asString()
        .matches(" +0 +0.50* +0.0* +0.0* to 0.0*");
  }

  @Test
  void aReplicaHasItsOwnUpdaterAndTakesEveryStep() {
    var data = rdd(ROWS, 2);
    GradientDescent descent = sampled().setRegParam(0).setUpdater(new Momentum());
    DescentStudy study = descent.setConvergenceTol(1).study(data, START, 3, 20);
    assertThat(study.curve()).extracting(DescentStudy.Estimate::step).containsExactly(0, 20, 30);
    assertThat(study.replicas())
        .extracting(Descent::weights)
        .doesNotHaveDuplicates()
        .first()
        .isEqualTo(descent.setConvergenceTol(0).optimize(data, START));
  }

  @Test
  void badInputGetsOneMessage() {
    var data = rdd(ROWS, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampled().setStepSize(Double.NaN))
        .withMessage("stepSize must be positive, but is NaN.");
    assertThatIllegalArgumentException().isThrownBy(() -> sampled().setMiniBatchFraction(256));
    assertThatIllegalArgumentException().isThrownBy(() -> sampled().study(data, START, 1, 5));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampled().optimizeWithLog(data, START, 0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampled().setGradient(new Holding(new Object())).optimize(data, START))
        .withMessageContainingAll("Holding must be serializable", "java.lang.Object");
    assertThatThrownBy(() -> sampled().optimize(data, Vectors.zeros(2)))
        .isInstanceOf(ClusterException.class)
        .hasMessageContaining("requirement failed");
    assertThatThrownBy(() -> sampled().optimize(rdd(List.of(new Tuple2<>("yes", START)), 1), START))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("numeric label");
  }

  private static GradientDescent sampled() {
    return new GradientDescent(LOGISTIC, new SquaredL2Updater())
        .setRegParam(0.1)
        .setMiniBatchFraction(0.1)
        .setNumIterations(30)
        .setConvergenceTol(0);
  }

  /** Against difference quotients of f. */
  private static void assertLogs(GradientDescent descent, ToDoubleFunction<double[]> penalty) {
    ToDoubleFunction<double[]> f =
        w ->
            penalty.applyAsDouble(w)
                + ROWS.stream()
                        .mapToDouble(
                            row ->
                                Math.log1p(
                                    Math.exp(
                                        (1 - 2 * (Double) row._1())
                                            * row._2().dot(Vectors.dense(w)))))
                        .sum()
                    / ROWS.size();
    Descent run = descent.optimizeWithLog(rdd(ROWS, 2), START, 12);
    double[] w = run.weights().toArray();
    double[] slopes = new double[FEATURES];
    for (int j = 0; j < FEATURES; j++) {
      double[] up = w.clone();
      double[] down = w.clone();
      up[j] += 1e-6;
      down[j] -= 1e-6;
      slopes[j] = (f.applyAsDouble(up) - f.applyAsDouble(down)) / 2e-6;
    }
    assertThat(run.log()).extracting(Descent.Entry::step).containsExactly(0, 12, 24, 30);
    assertThat(run.log().get(3).objective()).isCloseTo(f.applyAsDouble(w), within(1e-12));
    assertThat(run.log().get(3).gradientNorm()).isCloseTo(Math.sqrt(squares(slopes)), within(1e-8));
  }

  private static double squares(double[] values) {
    return Arrays.stream(values).map(v -> v * v).sum();
  }

  private static void assertSame(Tuple2<Vector, double[]> ours, Tuple2<Vector, double[]> theirs) {
    assertThat(ours._1().toArray()).containsExactly(theirs._1().toArray(), within(1e-10));
    assertThat(ours._2()).containsExactly(theirs._2(), within(1e-10));
  }

  private static RDD<Tuple2<Object, Vector>> rdd(
      List<Tuple2<Object, Vector>> rows, int partitions) {
    return TestSpark.context().parallelize(rows, partitions).rdd();
  }

  /** Keeps the gradient that it was given, and changes it later. */
  private static final class Momentum extends SquaredL2Updater {
    private static final long serialVersionUID = 1L;

    private Vector velocity = Vectors.zeros(FEATURES);

    @Override
    public Tuple2<Vector, Object> compute(
        Vector w, Vector g, double step, int iteration, double reg) {
      Arrays.setAll(g.toArray(), j -> g.apply(j) + 0.5 * velocity.apply(j));
      velocity = g;
      return super.compute(w, g, step, iteration, reg);
    }
  }

  private static final class Counting extends LogisticGradient {
    static final AtomicLong CALLS = new AtomicLong();
    private static final long serialVersionUID = 1L;

    @Override
    public double compute(Vector x, double label, Vector w, Vector sum) {
      CALLS.incrementAndGet();
      return super.compute(x, label, w, sum);
    }
  }

  private static final class Holding extends LogisticGradient {
    private static final long serialVersionUID = 1L;

    final Object held;

    Holding(Object held) {
      this.held = held;
    }
  }
}
