package dev.stillpoint.ml;

import static org.apache.spark.ml.functions.vector_to_array;
import static org.apache.spark.sql.functions.abs;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import dev.stillpoint.ml.stage.FrameRun;
import dev.stillpoint.optim.solver.Outcome;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.CrossValidatorModel;
import org.apache.spark.ml.tuning.ParamGridBuilder;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagesTest {
  private final Dataset<Row> binary = Frames.of(2);
  private final Set<Integer> cachedBefore = new HashSet<>();

  @TempDir Path folder;

  @BeforeEach
  void noteTheCache() {
    cachedBefore.addAll(TestSpark.context().getPersistentRDDs().keySet());
  }

  @AfterEach
  void sparkStillRunsWithNothingMoreCached() {
    assertThat(binary.sparkSession().sparkContext().isStopped()).isFalse();
    assertThat(TestSpark.context().getPersistentRDDs().keySet()).isSubsetOf(cachedBefore);
  }

  /** Every number that a model writes in these columns, row by row. */
  private static double[] outputs(Transformer model, Dataset<Row> rows, String... columns) {
    return model.transform(rows).selectExpr(columns).collectAsList().stream()
        .flatMap(row -> Arrays.stream(columns).map(row::<Object>getAs))
        .map(cell -> cell instanceof Vector many ? many.toArray() : new double[] {(double) cell})
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  private static void assertSameOutputs(
      Transformer ours, Transformer theirs, Dataset<Row> rows, String... columns) {
    assertThat(outputs(ours, rows, columns))
        .containsExactly(outputs(theirs, rows, columns), within(1e-12));
  }

  @Test
  void mllibsParametersExistWithItsDefaults() {
    assertCovers(new StillpointClassifier(), new LogisticRegression());
    assertCovers(new StillpointRegressor(), new LinearRegression());
  }

  private static void assertCovers(Params ours, Params theirs) {
    for (Param<?> param : theirs.params()) {
      if (!param.name().matches(".*BoundsOn.*|epsilon")) {
        assertThat(ours.getDefault(ours.getParam(param.name())))
            .as(param.name())
            .isEqualTo(theirs.getDefault(param));
      }
    }
  }

  @Test
  @Tag("slow")
  void aPipelineIsSavedAndLoadedBeforeAndAfterItsFit() throws IOException {
    StillpointClassifier classifier =
        new StillpointClassifier().setRegParam(0.1).setThreshold(0.8).setProbabilityCol("p");
    StillpointRegressor regressor =
        new StillpointRegressor().setFeaturesCol("p").setLoss("huber:0.5").setPredictionCol("y");
    new Pipeline().setStages(new PipelineStage[] {classifier, regressor}).save(folder + "/unfit");
    PipelineModel fitted = Pipeline.load(folder + "/unfit").fit(binary);
    fitted.save(folder + "/fit");
    PipelineModel loaded = PipelineModel.load(folder + "/fit");

    assertSameOutputs(loaded, fitted, binary, "p", "prediction", "y");
    StillpointClassificationModel first = (StillpointClassificationModel) loaded.stages()[0];
    assertThat(first.uid()).isEqualTo(classifier.uid());
    assertThat(first.getThreshold()).isEqualTo(0.8);
    assertThat(first.hasSummary()).isFalse();
    assertThat(first.coefficients()).isEqualTo(classifier.fit(binary).coefficients());
  }

  @Tag("slow")
  @Test
  void parallelCrossValidationFindsWhatASerialOneDoes() {
    StillpointClassifier classifier = new StillpointClassifier().setElasticNetParam(1);
    CrossValidator search =
        new CrossValidator()
            .setEstimator(new Pipeline().setStages(new PipelineStage[] {classifier}))
            .setEstimatorParamMaps(
                new ParamGridBuilder()
                    .addGrid(classifier.regParam(), new double[] {9, 0.01})
                    .build())
            .setEvaluator(new MulticlassClassificationEvaluator().setMetricName("logLoss"))
            .setNumFolds(2);
    double[] serial = search.fit(binary).avgMetrics();
    CrossValidatorModel parallel = search.setParallelism(2).fit(binary);

    assertThat(parallel.avgMetrics()).containsExactly(serial);
    assertThat(serial[1]).isLessThan(serial[0] - 0.1);
    Transformer best = ((PipelineModel) parallel.bestModel()).stages()[0];
    assertThat(((StillpointClassificationModel) best).getRegParam()).isEqualTo(0.01);
  }

  @Tag("slow")
  @Test
  void mllibsModelsPredictTheSameUnderAnyThresholds() throws IOException {
    String[] all = {"rawPrediction", "probability", "prediction"};
    StillpointClassificationModel two = new StillpointClassifier().setThreshold(0.2).fit(binary);
    two.toLogisticRegressionModel().save(folder + "/mllib");
    assertSameOutputs(two, LogisticRegressionModel.load(folder + "/mllib"), binary, all);
    Vector likely = Vectors.dense(1, 2, 0, 0, 1.7, 0, 0);
    assertThat(two.predict(likely)).isEqualTo(1);
    assertThat(two.setThresholds(new double[] {0.001, 0.999}).predict(likely)).isEqualTo(0);
    assertThat(two.getThreshold()).isCloseTo(0.999, within(1e-12));

    Dataset<Row> rows = Frames.of(3);
    StillpointClassificationModel three =
        new StillpointClassifier().setThresholds(new double[] {0.1, 0.7, 0.2}).fit(rows);
    assertSameOutputs(three, three.toLogisticRegressionModel(), rows, all);

    StillpointRegressionModel line = new StillpointRegressor().setLoss("huber:2").fit(rows);
    assertSameOutputs(line, line.toLinearRegressionModel(), rows, "prediction");
  }

  @Test
  void aHingeHasNoProbabilitiesAndIsAnSvc() {
    StillpointClassifier hinge = new StillpointClassifier().setLoss("hinge").setRegParam(0.1);
    StillpointClassificationModel model = hinge.fit(binary);
    assertThat(model.transform(binary).columns())
        .containsExactlyInAnyOrder(hinge.transformSchema(binary.schema()).fieldNames())
        .doesNotContain("probability");
    assertSameOutputs(model, model.toLinearSvcModel(), binary, "rawPrediction", "prediction");
  }

  @Test
  void aRunThatIsCutShortWarnsAndReturnsItsModel() {
    StringWriter log = new StringWriter();
    Appender appender = WriterAppender.newBuilder().setName("warnings").setTarget(log).build();
    Logger logger = (Logger) LogManager.getLogger(FrameRun.class);
    appender.start();
    logger.addAppender(appender);
    logger.setLevel(Level.WARN);
    try {
      StillpointClassifier classifier = new StillpointClassifier().setRegParam(0.01);
      ClassifierSummary whole = classifier.fit(binary).summary();
      assertThat(whole.converged()).isTrue();
      assertThat(log.toString()).isEmpty();

      ClassifierSummary cut = classifier.setTol(1e-12).setMaxIter(1).fit(binary).summary();
      assertThat(log.toString()).contains("did not converge", "maxIter");
      assertThat(cut.result().outcome()).isEqualTo(Outcome.BUDGET_SPENT);
      assertThat(cut.totalIterations()).isBetween(1, whole.totalIterations() - 1);
      assertThat(cut.objectiveHistory()[0]).isCloseTo(Math.log(2), within(1e-12));
      assertThat(cut.objectiveHistory()[1])
          .isBetween(whole.result().measurement().objective(), Math.log(2));
      assertThat(cut.accuracy()).isGreaterThan(0.7);
    } finally {
      logger.removeAppender(appender);
    }
  }

  @Test
  void ourOwnOptionsReachTheRun() {
    StillpointClassificationModel model =
        new StillpointClassifier()
            .setStandardization(false)
            .setStepSize(0.05)
            .setBatchSize(8)
            .setProject("l2-ball:0.25")
            .setIterate("last")
            .setValidationFraction(0.2)
            .setEngine("jobs")
            .setSteps(12)
            .fit(binary);
    assertThat(Vectors.norm(model.coefficients(), 2)).isBetween(0.05, 0.25 + 1e-12);
    assertThat(model.summary().result().measurement().step()).isEqualTo(12);
    assertThat(model.summary().result().measurement().validationLoss()).isFinite();
    assertThat(model.model().provenance()).containsEntry("--method", "sgd");
  }

  @Test
  void aNetworkLearnsWhatNoLineCanAndHasNoCoefficients() {
    Column first = vector_to_array(col("features"), "float64").getItem(0);
    Dataset<Row> band = binary.withColumn("label", abs(first).lt(0.7).cast("double"));
    StillpointClassificationModel network =
        new StillpointClassifier().setHidden(new int[] {8}).setSteps(2000).fit(band);
    assertThat(network.summary().accuracy()).isGreaterThan(0.95);
    assertThatThrownBy(network::toLogisticRegressionModel).hasMessageContaining("A network");
  }

  @Test
  void aFoldMayLackClassesThatTheColumnDeclares() {
    var declared = NominalAttribute.defaultAttr().withNumValues(3).toMetadata();
    Dataset<Row> rows = binary.select(col("features"), col("label").as("label", declared));
    StillpointClassifier classifier = new StillpointClassifier().setRegParam(0.1).setMaxIter(20);
    Vector zero = Vectors.zeros(7);
    assertThat(classifier.fit(rows).predictProbability(zero).toArray()[2]).isLessThan(1e-3);

    StillpointClassificationModel oneClass = classifier.fit(binary.withColumn("label", lit(1)));
    assertThat(oneClass.predictProbability(zero).apply(1)).isGreaterThan(0.999);
  }

  @Test
  void badInputIsNamed() {
    Dataset<Row> gap = binary.withColumn("label", when(col("weight").gt(0), col("label")));
    assertThatThrownBy(() -> new StillpointClassifier().fit(gap))
        .hasMessageContaining("the label is null");
    assertThatThrownBy(() -> new StillpointClassifier().setThreshold(2).fit(binary))
        .hasMessageContaining("from 0 to 1");
    assertThatThrownBy(() -> new StillpointClassifier().setFamily("binomial").fit(Frames.of(3)))
        .hasMessageContaining("3 classes");
    assertThatThrownBy(() -> new StillpointRegressor().setStepSize(1e3).fit(binary))
        .hasMessageContaining("diverged");
    assertThatThrownBy(() -> new StillpointRegressor().setLoss("huber").fit(binary))
        .hasMessageContaining("huber:WIDTH");
  }

  @Test
  void constantColumnsStayWithinAProjection() {
    StillpointClassifier boxed =
        new StillpointClassifier().setStandardization(false).setProject("box:1:2");
    assertThat(Arrays.stream(boxed.setMaxIter(3).fit(binary).coefficients().toArray()))
        .allMatch(weight -> weight >= 1 && weight <= 2);
  }
}
