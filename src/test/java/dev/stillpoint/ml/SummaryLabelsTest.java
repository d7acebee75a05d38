package dev.stillpoint.ml;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stage reports the labels and the parameters that its fit took. */
class SummaryLabelsTest {
  private static final String[] X = {"x"};

  private final Dataset<Row> rows =
      TestSpark.session()
          .range(0, 200, 1, 2)
          .selectExpr(
              "sin(id) as x",
              "round(3000 + 900 * sin(id) + 900 * cos(7 * id)) as amount",
              "double(id % 4) as w")
          .selectExpr("*", "if(amount > 3000, 'yes', 'no') as y");

  private double weightedMean(Dataset<Row> scored, String value) {
    return scored.selectExpr("sum(w * double(%s)) / sum(w)".formatted(value)).first().getDouble(0);
  }

  @Tag("slow")
  @Test
  void aClassLabelMayBeNestedDottedOrAbsentAtWeightZero() {
    var stage = new StillpointClassifier().setFeaturesCols(X);
    var plain = stage.setLabelCol("y").setWeightCol("w").fit(rows);
    double accuracy = weightedMean(plain.transform(rows), "prediction = y");
    Dataset<Row> odd =
        rows.selectExpr(
            "x", "named_struct('y', if(w = 0, null, y), 'w', w) as s", "y as `a.b`", "w as `a.w`");
    for (List<String> names : List.of(List.of("s.y", "s.w"), List.of("A.B", "a.w"))) {
      var model = stage.setLabelCol(names.get(0)).setWeightCol(names.get(1)).fit(odd);
      assertThat(model.summary().accuracy()).isCloseTo(accuracy, within(1e-12));
      assertThat(model.evaluate(odd).accuracy()).isCloseTo(accuracy, within(1e-12));
      assertThat(model.binarySummary().areaUnderROC())
          .isCloseTo(plain.binarySummary().areaUnderROC(), within(1e-9));
    }
  }

  @Tag("slow")
  @Test
  void aRateCountsForBothClasses() {
    Dataset<Row> rates = rows.withColumn("rate", expr("amount / 6000"));
    var model =
        new StillpointClassifier()
            .setFeaturesCols(X)
            .setLabelCol("rate")
            .setWeightCol("w")
            .fit(rates);
    assertThat(model.summary().accuracy())
        .isCloseTo(
            weightedMean(model.transform(rates), "if(prediction = 1, rate, 1 - rate)"),
            within(1e-12));
  }

  @Tag("slow")
  @Test
  void anAmountIsReadAsTheFitReadIt() {
    var stage = new StillpointRegressor().setFeaturesCols(X).setWeightCol("w");
    var plain = stage.setLabelCol("amount").fit(rows);
    double squares = weightedMean(plain.transform(rows), "pow(amount - prediction, 2)");
    for (String spelled :
        List.of(
            "concat('$', format_number(amount, 0))",
            "translate(format_number(amount, if(x > 0, 0, 2)), ',.', '.,')")) {
      Dataset<Row> text =
          rows.selectExpr(
              "x", "string(w) w", "named_struct('y', if(w = 0, null, " + spelled + ")) s");
      var model = stage.setLabelCol("s.y").fit(text);
      assertThat(model.summary().meanSquaredError()).isCloseTo(squares, within(1e-3));
      assertThat(model.evaluate(text).meanSquaredError()).isCloseTo(squares, within(1e-3));
      assertThat(model.summary().devianceResiduals())
          .containsExactly(plain.summary().devianceResiduals(), within(1e-6));
      var general =
          new StillpointGeneralizedRegressor().setLabelCol("s.y").setWeightCol("w").fit(text);
      assertThat(
              general
                  .summary()
                  .residuals()
                  .selectExpr("sum(pow(devianceResiduals, 2))")
                  .first()
                  .getDouble(0))
          .isCloseTo(general.summary().deviance(), within(1e-2));
    }
  }

  @Test
  void aQuantityIsNoClassLabelUnlessTheFamilySaysSo() {
    var stage = new StillpointClassifier().setFeaturesCols(X).setLabelCol("amount");
    Dataset<Row> halves = rows.withColumn("amount", expr("w / 2 + 1"));
    for (Dataset<Row> quantities : List.of(rows, halves)) {
      assertThatThrownBy(() -> stage.fit(quantities))
          .hasMessageContainingAll("'amount'", "StillpointRegressor", "multinomial");
    }
    assertThat(stage.setFamily("multinomial").fit(halves).numClasses()).isEqualTo(4);
  }

  @Test
  @Tag("slow")
  void theGettersGiveWhatWasFitted(@TempDir Path folder) throws IOException {
    var stage = new StillpointClassifier().setFeaturesCols(X).setLabelCol("y");
    assertThat(stage.getRegParam()).isNaN();
    assertThat(stage.getStandardization()).isFalse();
    var model = new StillpointClassifier().setLabelCol("y").fit(rows.select("x", "y"));
    var again =
        stage
            .setStrengths(model.getStrengths())
            .setStandardization(model.getStandardization())
            .fit(rows);
    assertThat(model.getRegParam()).isNaN();
    assertThat(again.coefficients().toArray())
        .containsExactly(model.coefficients().toArray(), within(1e-6));
    model =
        new StillpointClassifier().setLabelCol("y").setRegParam(0.005).fit(rows.select("x", "y"));
    // The last release saved neither parameter.
    model.clear(model.regParam()).clear(model.standardization());
    model.save(folder.resolve("saved").toString());
    var loaded = StillpointClassificationModel.load(folder.resolve("saved").toString());
    assertThat(loaded.getRegParam()).isEqualTo(1.0 / 200);
    assertThat(loaded.getStandardization()).isFalse();
  }

  @Test
  void aModelOfVectorsKeepsMllibsDefaultsAndCounts() {
    var model = new StillpointRegressor().setWeightCol("weight").fit(Frames.of(0));
    assertThat(model.getStandardization()).isTrue();
    assertThat(model.isSet(model.regParam())).isFalse();
    assertThat(model.summary().numInstances()).isEqualTo(120);
    Dataset<Row> gaps = Frames.of(2).withColumn("label", expr("if(weight = 0, null, label)"));
    var classifier = new StillpointClassifier().setWeightCol("weight").setRegParam(0.1);
    assertThat(classifier.fit(gaps).summary().accuracy())
        .isEqualTo(classifier.fit(Frames.of(2)).summary().accuracy());
  }

  @Tag("slow")
  @Test
  void aRowOfNoExposureIsNotFittedAndPredictsZero() {
    Dataset<Row> named = rows.selectExpr("x", "w", "w * round(amount / 1000) as label");
    for (Dataset<Row> counts : List.of(named, named.withColumn("features", expr("array(x)")))) {
      var stage = new StillpointGeneralizedRegressor().setExposureCol("w");
      assertThatThrownBy(() -> stage.fit(counts)).hasMessageContaining("exposureCol");
      var model = stage.setFamily("poisson").fit(counts);
      assertThat(model.coefficients().apply(0))
          .isCloseTo(stage.fit(counts.filter("w > 0")).coefficients().apply(0), within(1e-9));
      assertThat(model.transform(counts).filter("prediction = 0").count()).isEqualTo(50);
      Dataset<Row> residuals = model.summary().residuals();
      assertThat(residuals.selectExpr("sum(pow(devianceResiduals, 2))").first().getDouble(0))
          .isCloseTo(model.summary().deviance(), within(1e-6));
    }
  }

  @Test
  void aPriorBringsItsColumnSettings(@TempDir Path folder) throws IOException {
    Dataset<Row> coded = rows.select("x", "w", "y");
    var first =
        new StillpointClassifier()
            .setLabelCol("y")
            .setCategoricalCols(new String[] {"w"})
            .fit(coded);
    first.save(folder.resolve("first").toString());
    var next =
        new StillpointClassifier().setLabelCol("y").setPrior(folder.resolve("first").toString());
    assertThat(next.fit(coded).coefficientsCsv()).contains("\nw=2,");
  }

  @Test
  void aGeneralizedFitHasNoPenaltyWithoutItsErrors() {
    var stage = new StillpointGeneralizedRegressor().setFeaturesCols(X).setLabelCol("amount");
    var unpenalised = stage.fit(rows);
    var model = stage.setStandardErrors("none").setTol(1e-14).fit(rows);
    assertThat(List.of(stage.getRegParam(), model.getRegParam())).containsOnly(0.0);
    assertThat(model.coefficients().apply(0))
        .isCloseTo(unpenalised.coefficients().apply(0), within(1e-2));
  }
}
