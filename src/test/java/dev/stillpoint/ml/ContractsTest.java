package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.classification.OneVsRest;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import py4j.reflection.ReflectionEngine;

/** What Spark and Py4J expect of a stage. */
class ContractsTest {
  @TempDir Path folder;

  @Test
  void oneVsRestPassesItsWeightsOn() {
    Dataset<Row> rows = Frames.of(3);
    StillpointClassifier classifier = new StillpointClassifier().setRegParam(0.1);
    StillpointClassificationModel first =
        (StillpointClassificationModel)
            new OneVsRest().setClassifier(classifier).setWeightCol("weight").fit(rows).models()[0];
    Dataset<Row> zeroOrNot = rows.withColumn("label", rows.col("label").equalTo(0).cast("double"));
    assertThat(first.coefficients().toArray())
        .containsExactly(
            classifier.setWeightCol("weight").fit(zeroOrNot).coefficients().toArray(),
            within(1e-9));
  }

  @Test
  void aHingeSaysThatItsThresholdIsZero() throws IOException {
    StillpointClassifier hinge = new StillpointClassifier().setLoss("hinge").setRegParam(0.1);
    StillpointClassificationModel model = hinge.fit(Frames.of(2));
    model.save(folder + "/hinge");
    assertThat(hinge.getThreshold()).isZero();
    assertThat(model.getThreshold()).isZero();
    assertThat(model.copy(ParamMap.empty()).getThreshold()).isZero();
    assertThat(StillpointClassificationModel.load(folder + "/hinge").getThreshold()).isZero();
    assertThat(hinge.setLoss("logistic").getThreshold()).isEqualTo(0.5);
  }

  @Test
  void infiniteBoundsHoldNothingAndAreSaved() throws IOException {
    StillpointClassifier stage = new StillpointClassifier().setRegParam(0.1).setTol(1e-12);
    double free = stage.fit(Frames.of(2)).intercept();
    Vector open = Vectors.dense(new double[] {Double.NEGATIVE_INFINITY});
    stage.setLowerBoundsOnIntercepts(open).fit(Frames.of(2)).save(folder + "/open");
    var loaded = StillpointClassificationModel.load(folder + "/open");
    assertThat(loaded.getLowerBoundsOnIntercepts()).isEqualTo(open);
    assertThat(loaded.intercept()).isCloseTo(free, within(1e-6));
  }

  @Test
  void aParameterThatWouldHaveNoEffectIsRefused() {
    Map<String, Estimator<?>> stages =
        Map.of(
            "checkpointSeconds needs", new StillpointRegressor().setCheckpointSeconds(1),
            "references needs", new StillpointRegressor().setReferences(new String[] {"0=1"}),
            "featuresCol does not",
                new StillpointRegressor().setFeaturesCol("weight").setMissing("mean"),
            "single fit", new StillpointRegressorCV().setCurvature(true),
            "elasticNetParams",
                new StillpointRegressorCV()
                    .setElasticNetParam(1)
                    .setElasticNetParams(new double[] {0}),
            "are for family=", new StillpointGeneralizedRegressor().setVariancePower(1.5),
            "with standardErrors",
                new StillpointClassifier()
                    .setLowerBoundsOnIntercepts(Vectors.zeros(1))
                    .setStandardErrors("model"));
    Dataset<Row> rows = Frames.of(2);
    stages.forEach(
        (words, stage) -> assertThatThrownBy(() -> stage.fit(rows)).hasMessageContaining(words));
  }

  static Stream<Object> stages() {
    Model model =
        new Model(
            Architecture.linear(Losses.SQUARED, 1, 1, false),
            new double[1],
            FeatureMapping.vector(1),
            Labels.numeric(),
            Map.of());
    return Stream.of(
        new StillpointClassifier(),
        new StillpointClassifierCV(),
        new StillpointGeneralizedRegressorCV(),
        new StillpointRegressorCV(),
        new StillpointClassificationModel("c", model),
        new StillpointRegressor(),
        new StillpointGeneralizedRegressor(),
        new StillpointGeneralizedRegressionModel("g", model),
        new StillpointRegressionModel("r", model));
  }

  @ParameterizedTest
  @MethodSource("stages")
  void py4jFindsEveryMethodOfTheParameters(Object stage) {
    ReflectionEngine py4j = new ReflectionEngine();
    List<Method> methods =
        Stream.of(stage.getClass().getMethods())
            .filter(
                method ->
                    method.getDeclaringClass().getName().startsWith("dev.stillpoint.")
                        || method.getName().matches("save|getWeightCol"))
            .filter(
                method ->
                    Stream.of(method.getParameterTypes())
                        .allMatch(type -> type.isPrimitive() || type == String.class))
            .toList();
    assertThat(methods).extracting(Method::getName).contains("setRegParam", "setSeed", "save");
    for (Method method : methods) {
      Object[] arguments =
          Stream.of(method.getParameterTypes())
              .map(type -> type == String.class ? "" : Array.get(Array.newInstance(type, 1), 0))
              .toArray();
      assertThat(py4j.getMethod(stage, method.getName(), arguments).getMethod().getName())
          .isEqualTo(method.getName());
    }
  }
}
