package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import java.util.List;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.IndexToString;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.TrainValidationSplit;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark's evaluators on labels that are no class numbers, against plain loops. */
class EvaluatorsTest {
  private static Dataset<Row> rows(String label) {
    return TestSpark.session()
        .range(0, 120, 1, 1)
        .selectExpr("sin(id) as x", "sin(id) + 0.8 * cos(7 * id) as z")
        .selectExpr("x", label + " as y");
  }

  private static StillpointClassifier stage() {
    return new StillpointClassifier().setLabelCol("y").setRegParam(0.01);
  }

  private static MulticlassClassificationEvaluator metric(String name) {
    return new MulticlassClassificationEvaluator().setLabelCol("y").setMetricName(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "if(z > 0.4, 'churned', 'stayed') | churned |",
        "if(z > 0.4, 0, 1) | 0 | 0",
        "if(z > 0.4, 1, -1) | 1 |",
        "if(z > 0.4, 3, if(z > -0.4, 2, 1)) | |"
      })
  void classNumbersGiveTheMetricsOfTheLabels(String label, String positive, String named) {
    Dataset<Row> rows = rows(label);
    StillpointClassifier stage = named == null ? stage() : stage().setPositiveLabel(named);
    StillpointClassificationModel model = stage.setIndexLabels(false).fit(rows);
    List<String> classes = List.of(model.classes());
    List<Row> plain =
        model
            .transform(rows)
            .selectExpr("string(y)", "probability", "prediction = y")
            .collectAsList();
    double loss = 0;
    double right = 0;
    double pairs = 0;
    double ordered = 0;
    for (Row row : plain) {
      Vector chances = row.getAs(1);
      loss -= Math.log(chances.apply(classes.indexOf(row.getString(0)))) / plain.size();
      right += row.getBoolean(2) ? 1.0 / plain.size() : 0;
      for (Row other : plain) {
        if (row.getString(0).equals(positive) && !other.getString(0).equals(positive)) {
          pairs++;
          ordered += chances.apply(1) > other.<Vector>getAs(1).apply(1) ? 1 : 0;
        }
      }
    }
    Dataset<Row> scored = model.setIndexLabels(true).transform(rows);
    assertThat(scored.dtypes())
        .isEqualTo(
            TestSpark.session()
                .createDataFrame(List.<Row>of(), model.transformSchema(rows.schema()))
                .dtypes());
    assertThat(metric("logLoss").evaluate(scored)).isCloseTo(loss, within(1e-12));
    assertThat(metric("accuracy").evaluate(scored)).isCloseTo(right, within(1e-12));
    if (positive != null) {
      assertThat(new BinaryClassificationEvaluator().setLabelCol("y").evaluate(scored))
          .isGreaterThan(0.8)
          .isCloseTo(ordered / pairs, within(1e-12));
    }
    // A second pass leaves the numbers alone.
    Dataset<Row> twice = model.transform(scored.select("x", "y"));
    assertThat(metric("logLoss").evaluate(twice)).isCloseTo(loss, within(1e-12));
    Dataset<Row> spelled =
        new IndexToString().setInputCol("y").setOutputCol("text").transform(scored);
    assertThat(spelled.select("text").collectAsList())
        .isEqualTo(rows.selectExpr("string(y)").collectAsList());
  }

  @Test
  void labelsStayAsTheyAreUnlessClassNumbersAreAskedFor() {
    Dataset<Row> rows = rows("if(z > 0.4, 2, 1)");
    StillpointClassificationModel model = stage().fit(rows);
    assertThat(model.transform(rows).select("prediction").distinct().collectAsList())
        .extracting(row -> row.getDouble(0))
        .containsExactlyInAnyOrder(1.0, 2.0);

    Dataset<Row> odd = rows.withColumn("y", functions.expr("if(x > 0, 7, null)"));
    Dataset<Row> scored = model.setIndexLabels(true).transform(odd);
    assertThat(scored.filter("x <= 0").select("y").first().isNullAt(0)).isTrue();
    assertThatThrownBy(scored::collectAsList)
        .hasStackTraceContaining("none of the model's classes");
  }

  @Test
  @Tag("slow")
  void searchesTakeTextAsTheyTakeNumbers() {
    ParamMap[] once = {ParamMap.empty()};
    Dataset<Row> text = rows("if(z > 0.4, 'churned', 'stayed')");
    Dataset<Row> numbers = rows("if(z > 0.4, 1, 0)");
    CrossValidator folds =
        new CrossValidator()
            .setEstimator(new Pipeline().setStages(new PipelineStage[] {stage()}))
            .setEstimatorParamMaps(once)
            .setEvaluator(new BinaryClassificationEvaluator().setLabelCol("y"))
            .setNumFolds(2)
            .setParallelism(2);
    var found = folds.fit(text);
    assertThat(found.avgMetrics()).containsExactly(folds.fit(numbers).avgMetrics(), within(1e-9));
    assertThat(folds.fit(rows("if(z > 0.4, 2, 1)")).avgMetrics())
        .containsExactly(found.avgMetrics(), within(1e-9));
    assertThat(found.transform(text).select("prediction").first().get(0)).isIn("churned", "stayed");

    TrainValidationSplit split =
        new TrainValidationSplit()
            .setEstimator(stage())
            .setEstimatorParamMaps(once)
            .setEvaluator(metric("logLoss"));
    assertThat(split.fit(text).validationMetrics())
        .containsExactly(split.fit(numbers).validationMetrics(), within(1e-9));
  }
}
