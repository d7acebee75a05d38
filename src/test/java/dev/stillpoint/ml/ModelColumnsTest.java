package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import dev.stillpoint.model.Explainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.feature.OneHotEncoder;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reasons, the names in vectors, offsets, and the models of runs. */
class ModelColumnsTest {
  private final Dataset<Row> rows =
      TestSpark.session()
          .range(0, 120, 1, 2)
          .selectExpr(
              "sin(id) as age",
              "2 + cos(3 * id) as fee",
              "concat('a', id % 5) as a",
              "concat('b', id % 7) as b",
              "id % 3 as kind",
              "0.5 * (id % 4) as shift",
              "sin(id) - cos(3 * id) + 0.2 * (id % 5) + cos(7 * id) as amount")
          .selectExpr(
              "*", "double(amount > 0.4) as label", "int(amount > 0) + int(amount > 1) as grade");
  private final Dataset<Row> assembled =
      new VectorAssembler()
          .setInputCols(new String[] {"age", "fee"})
          .setOutputCol("features")
          .transform(rows);

  private static List<Row> reasons(Row row) {
    return row.getList(row.fieldIndex("why"));
  }

  @Test
  void aVectorsReasonsHaveItsNames(@TempDir Path folder) throws IOException {
    var stage = new StillpointRegressor().setLabelCol("amount").setReasonsCol("why");
    stage.fit(assembled).write().overwrite().save(folder.toString());
    var model = StillpointRegressionModel.load(folder.toString());
    assertThat(model.coefficientsCsv()).contains("\nage,", "\nfee,");
    Dataset<Row> scored = model.transform(assembled);
    assertThat(scored.columns())
        .isEqualTo(stage.transformSchema(assembled.schema()).fieldNames())
        .isEqualTo(model.transformSchema(assembled.schema()).fieldNames());
    Row means = rows.selectExpr("avg(age) as age", "avg(fee) as fee").first();
    for (Row row : scored.collectAsList()) {
      assertThat(reasons(row)).hasSize(2);
      for (Row reason : reasons(row)) {
        String name = reason.getAs("column");
        double apart = row.<Double>getAs(name) - means.<Double>getAs(name);
        assertThat(reason.<Double>getAs("contribution"))
            .isCloseTo(model.coefficients().apply(means.fieldIndex(name)) * apart, within(1e-12));
      }
    }
    assertThatThrownBy(() -> stage.setHidden(new int[] {2}).fit(assembled))
        .hasMessageContaining("reasonsCol needs a linear model");
  }

  @Test
  void boundsGoByNameOrByPosition() {
    var model =
        new StillpointClassifier()
            .setRegParam(0.01)
            .setBounds(new String[] {"age=:0.25", "1=-0.125:"})
            .fit(assembled);
    assertThat(model.coefficients().toArray())
        .containsExactly(new double[] {0.25, -0.125}, within(1e-9));
    var held =
        new StillpointClassifier()
            .setRegParam(0.01)
            .setLowerBoundsOnIntercepts(Vectors.dense(new double[] {0}));
    assertThat(held.fit(assembled).model().mapping().names()).containsExactly("age", "fee");

    Dataset<Row> hot =
        new OneHotEncoder().setInputCol("kind").setOutputCol("hot").fit(rows).transform(rows);
    assertThat(new StillpointClassifier().setFeaturesCol("hot").fit(hot).model().mapping().names())
        .containsExactly("hot_0", "hot_1");
  }

  @Test
  void hashedColumnsAreExplainedForTheClassThatTheStagePredicts() {
    var model =
        new StillpointClassifier()
            .setLabelCol("grade")
            .setFeaturesCols(new String[] {"age", "a", "b"})
            .setHashBits(3)
            .setRegParam(0.01)
            .setReasonsCol("why")
            .setHandleInvalid("skip")
            .fit(rows);
    Explainer explainer = new Explainer(model.model());
    for (Row row : model.transform(rows).collectAsList()) {
      Map<String, Object> cells = Map.of("age", row.get(0), "a", row.get(2), "b", row.get(3));
      assertThat(reasons(row))
          .map(reason -> new Explainer.Reason(reason.getString(0), reason.getDouble(1)))
          .isEqualTo(explainer.reasons(cells, 3));
    }

    List<Row> forced =
        model.setThresholds(new double[] {1, 1e-9, 1}).transform(rows).collectAsList();
    double[] leads =
        forced.stream()
            .map(row -> row.<Vector>getAs("rawPrediction").toArray())
            .mapToDouble(z -> z[1] - (z[0] + z[1] + z[2]) / 3)
            .toArray();
    double mean = Arrays.stream(leads).sum() / leads.length;
    for (int i = 0; i < leads.length; i++) {
      assertThat(reasons(forced.get(i)).stream().mapToDouble(reason -> reason.getDouble(1)).sum())
          .isCloseTo(leads[i] - mean, within(1e-12));
    }
  }

  @Test
  void aClassifierAddsItsOffset() {
    var model = new StillpointClassifier().setOffsetCol("shift").setTol(1e-14).fit(assembled);
    Vector w = model.coefficients();
    double right = 0;
    double residual = 0;
    for (Row row : model.transform(assembled).collectAsList()) {
      double z =
          w.apply(0) * row.getDouble(0)
              + w.apply(1) * row.getDouble(1)
              + model.intercept()
              + row.getDecimal(row.fieldIndex("shift")).doubleValue();
      double chance = row.<Vector>getAs("probability").apply(1);
      assertThat(chance).isCloseTo(1 / (1 + Math.exp(-z)), within(1e-12));
      right += (z > 0) == (row.<Double>getAs("label") > 0) ? 1.0 / 120 : 0;
      residual += chance - row.<Double>getAs("label");
    }
    assertThat(residual).as("the intercept's slope").isCloseTo(0, within(1e-5));
    assertThat(model.summary().accuracy()).isCloseTo(right, within(1e-12));
    assertThat(model.evaluate(assembled).accuracy()).isCloseTo(right, within(1e-12));
    assertThatThrownBy(model::toLogisticRegressionModel).hasMessageContaining("offset");

    Dataset<Row> gaps = assembled.withColumn("shift", functions.expr("if(kind = 0, null, shift)"));
    assertThatThrownBy(() -> model.transform(gaps).collect())
        .hasStackTraceContaining("not a missing value");
    assertThat(model.setHandleInvalid("skip").transform(gaps).collectAsList()).hasSize(80);
  }

  @Test
  void aRegressorsOffsetIsAShiftOfItsLabel() {
    var stage = new StillpointRegressor().setLabelCol("amount").setTol(1e-14);
    Dataset<Row> shifted = assembled.withColumn("amount", functions.expr("amount - shift"));
    double error = stage.fit(shifted).summary().rootMeanSquaredError();
    var model = stage.setOffsetCol("shift").fit(assembled);
    assertThat(model.summary().rootMeanSquaredError()).isCloseTo(error, within(1e-9));
    assertThat(model.evaluate(assembled).rootMeanSquaredError()).isCloseTo(error, within(1e-9));
  }

  @Test
  void theFolderOfARunLoadsAndScoresAsTheCommandDid() throws IOException {
    String stored = "src/test/resources/models/version-2/";
    Dataset<Row> table = TestSpark.session().read().option("header", true).csv(stored + "rows.csv");
    var model = StillpointGeneralizedRegressionModel.load(stored + "counts");
    assertThat(model.getFamily()).isEqualTo("poisson");
    List<String> expected = Files.readAllLines(Path.of(stored + "counts.csv"));
    List<Row> scored = model.setReasonsCol("why").transform(table).collectAsList();
    assertThat(scored).hasSize(expected.size() - 1);
    for (int i = 0; i < scored.size(); i++) {
      String[] cells = expected.get(i + 1).split(",", -1);
      assertThat(scored.get(i).<Double>getAs("prediction"))
          .isCloseTo(Double.parseDouble(cells[0]), within(1e-12));
      assertThat(reasons(scored.get(i)).get(0).getString(0)).isEqualTo(cells[1]);
    }
    assertThatThrownBy(() -> StillpointClassificationModel.load(stored + "counts"))
        .hasMessageContaining("Load it with StillpointGeneralizedRegressionModel");
    assertThat(StillpointClassificationModel.load(stored + "hashed").evaluate(table).accuracy())
        .isGreaterThan(0.6);
  }
}
