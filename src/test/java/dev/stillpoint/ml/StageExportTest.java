package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stillpoint.TestSpark;
import org.apache.spark.ml.Transformer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/** A stage's SQL, run by Spark, against its transform. */
class StageExportTest {
  private final Dataset<Row> rows =
      TestSpark.session()
          .range(0, 90, 1, 1)
          .selectExpr(
              "id",
              "sin(id) as x",
              "concat('g', id % 3) as g",
              "id % 4 / 4 as shift",
              "sin(id) + cos(7 * id) as z")
          .selectExpr(
              "*",
              "if(z > 0.3, 'yes', 'no') as two",
              "int(z > -0.5) + int(z > 0.5) as three",
              "array(x, shift) as v");

  /** Returns the query's rows. */
  private <M extends Transformer & FittedStage<?, ?>> Dataset<Row> assertAgrees(
      M model, String prediction) {
    rows.createOrReplaceTempView("to_score");
    Dataset<Row> queried = TestSpark.session().sql(model.toSql("spark", "to_score", "id"));
    var expected = model.transform(rows).orderBy("id").select(prediction).collectAsList();
    assertThat(queried.orderBy("id").select(prediction).collectAsList())
        .map(row -> row.get(0))
        .usingComparatorForType((a, b) -> Math.abs(a - b) < 1e-12 ? 0 : 1, Double.class)
        .usingRecursiveFieldByFieldElementComparator()
        .isEqualTo(expected.stream().map(row -> row.get(0)).toList());
    return queried;
  }

  @Test
  void aClassifierKeepsItsThresholdAndItsColumns() {
    var model =
        new StillpointClassifier()
            .setLabelCol("two")
            .setFeaturesCols(new String[] {"x", "g"})
            .setOffsetCol("shift")
            .setRegParam(0.01)
            .fit(rows)
            .setThreshold(0.8)
            .setOffsetCol("z")
            .setPredictionCol("guess")
            .setProbabilityCol("p");
    assertThat(assertAgrees(model, "guess").columns())
        .containsExactly("id", "guess", "p_no", "p_yes");
    assertThat(assertAgrees(model.setIndexLabels(true).setProbabilityCol(""), "guess").columns())
        .containsExactly("id", "guess");
    assertThatThrownBy(() -> model.setHandleInvalid("skip").toOnnx())
        .hasMessageContaining("handleInvalid");
  }

  @Test
  void softmaxKeepsItsThresholdsAndItsArrays() {
    var stage =
        new StillpointClassifier().setLabelCol("three").setFeaturesCol("v").setRegParam(0.01);
    assertAgrees(stage.fit(rows).setThresholds(new double[] {0.6, 0.1, 0.3}), "prediction");
  }

  @Test
  void theBinomialFamilyPredictsAProbability() {
    var stage = new StillpointGeneralizedRegressor().setFamily("binomial").setFeaturesCol("v");
    assertAgrees(
        stage.fit(rows.withColumn("label", functions.expr("double(z > 0)"))), "prediction");
  }
}
