package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.stillpoint.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.regression.GeneralizedLinearRegression;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneralizedRegressorTest {
  private static Dataset<Row> table() {
    Dataset<Row> read =
        TestSpark.session()
            .read()
            .option("header", true)
            .csv("src/test/resources/inference/policies.csv");
    return read.selectExpr(
        "region",
        "shop",
        "double(x) x",
        "double(years) years",
        "double(w) w",
        "double(base) base",
        "double(lapsed) lapsed",
        "double(score) score",
        "double(claims) claims",
        "double(size) size",
        "double(cost) cost");
  }

  private static Dataset<Row> vectors() {
    return new VectorAssembler()
        .setInputCols(new String[] {"x", "years"})
        .setOutputCol("features")
        .transform(table());
  }

  private static GeneralizedLinearRegression mllib(String family, String label) {
    var mllib =
        new GeneralizedLinearRegression()
            .setFamily(family)
            .setLabelCol(label)
            .setWeightCol("w")
            .setOffsetCol("base")
            .setLinkPredictionCol("link")
            .setTol(1e-10)
            .setMaxIter(100);
    return family.equals("tweedie")
        ? mllib.setVariancePower(1.5).setLinkPower(0)
        : family.equals("gamma") ? mllib.setLink("log") : mllib;
  }

  private static double[] first(Dataset<Row> rows, String column) {
    return rows.select(column).takeAsList(5).stream()
        .mapToDouble(row -> row.getDouble(0))
        .toArray();
  }

  @Test
  @Tag("slow")
  void aPoissonFitAndItsSummaryAreMllibs() {
    theFitAndItsSummaryAreMllibs("poisson", "claims");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"gaussian, score", "binomial, lapsed", "gamma, size", "tweedie, cost"})
  void theFitAndItsSummaryAreMllibs(String family, String label) {
    Dataset<Row> rows = vectors();
    var theirs = mllib(family, label).fit(rows);
    var ours =
        MllibAgreementTest.withSettingsOf(
                mllib(family, label), new StillpointGeneralizedRegressor())
            .fit(rows);
    assertThat(ours.coefficients().toArray())
        .containsExactly(theirs.coefficients().toArray(), within(1e-7));
    for (String column : List.of("prediction", "link")) {
      assertThat(first(ours.transform(rows), column))
          .containsExactly(first(theirs.transform(rows), column), within(1e-4));
    }
    GeneralizedSummary summary = ours.summary();
    assertThat(summary.coefficientStandardErrors())
        .containsExactly(theirs.summary().coefficientStandardErrors(), within(1e-7));
    assertThat(summary.pValues()).containsExactly(theirs.summary().pValues(), within(1e-7));
    assertThat(summary.deviance()).isCloseTo(theirs.summary().deviance(), withinPercentage(1e-5));
    assertThat(summary.residualDegreeOfFreedom())
        .isEqualTo(theirs.summary().residualDegreeOfFreedom());
    if (!family.equals("tweedie")) {
      assertThat(summary.aic()).isCloseTo(theirs.summary().aic(), withinPercentage(1e-5));
    }
    for (String type : List.of("deviance", "pearson", "working")) {
      // MLlib raises a Tweedie label to 0.1 in its deviance.
      if (!family.equals("tweedie") || !type.equals("deviance")) {
        assertThat(first(summary.residuals(type), type + "Residuals"))
            .containsExactly(
                first(theirs.summary().residuals(type), type + "Residuals"), within(1e-5));
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"gaussian, score", "binomial, lapsed", "poisson, claims"})
  void regParamMeansWhatItDoesInMllib(String family, String label) {
    var mllib = mllib(family, label).setRegParam(0.5);
    var ours =
        MllibAgreementTest.withSettingsOf(mllib, new StillpointGeneralizedRegressor())
            .fit(vectors());
    assertThat(ours.coefficients().toArray())
        .containsExactly(mllib.fit(vectors()).coefficients().toArray(), within(1e-4));
    assertThatThrownBy(ours.summary()::pValues).hasMessageContaining("penalty");
  }

  @Test
  @Tag("slow")
  void aModelOfNamedColumnsKeepsItsExposure(@TempDir Path folder) throws IOException {
    var model =
        new StillpointGeneralizedRegressor()
            .setFamily("poisson")
            .setLabelCol("claims")
            .setFeaturesCols(new String[] {"x", "region"})
            .setExposureCol("years")
            .setStandardErrors("cluster:shop")
            .fit(table());
    assertThat(model.coefficientsCsv())
        .startsWith("feature,value,std_error")
        .doesNotContain("region=north");
    assertThat(model.summary().inference().clusters()).isEqualTo(40);
    model.save(folder + "/model");
    var loaded = StillpointGeneralizedRegressionModel.load(folder + "/model");
    // At Poisson's optimum, the predictions add up to the labels.
    assertThat(
            loaded.transform(table()).selectExpr("sum(prediction - claims)").first().getDouble(0))
        .isCloseTo(0, within(1e-8));
    assertThatThrownBy(() -> loaded.transform(table().drop("years")))
        .hasMessageContaining("'years'");
    assertThat(first(loaded.setExposureCol("").transform(table()), "prediction")[0])
        .isCloseTo(
            first(model.transform(table()), "prediction")[0] / first(table(), "years")[0],
            within(1e-9));
  }

  @Tag("slow")
  @Test
  void ratesHaveMllibsResiduals() {
    Dataset<Row> rows = vectors().selectExpr("*", "0.2 + lapsed / 2 as rate");
    var mllib = mllib("binomial", "rate");
    var ours =
        MllibAgreementTest.withSettingsOf(mllib, new StillpointGeneralizedRegressor())
            .setFeaturesCols(new String[] {"features"});
    assertThat(first(ours.fit(rows).summary().residuals(), "devianceResiduals"))
        .containsExactly(
            first(mllib.fit(rows).summary().residuals(), "devianceResiduals"), within(1e-5));
  }

  @Test
  void whatIsLackingIsRefusedByName() {
    Dataset<Row> rows = vectors();
    assertThatThrownBy(() -> new StillpointGeneralizedRegressor().setFamily("gamma").fit(rows))
        .hasMessageContaining("link inverse");
    assertThatThrownBy(
            () ->
                new StillpointGeneralizedRegressor()
                    .setFamily("binomial")
                    .setLink("probit")
                    .fit(rows))
        .hasMessageContaining("link probit");
    assertThatThrownBy(
            () ->
                new StillpointGeneralizedRegressor()
                    .setFamily("tweedie")
                    .setVariancePower(1.5)
                    .fit(rows))
        .hasMessageContaining("linkPower -0.5");
    assertThatThrownBy(
            () ->
                new StillpointGeneralizedRegressor()
                    .setFamily("poisson")
                    .setLabelCol("score")
                    .fit(rows))
        .hasMessageContaining("from 0 up");
  }
}
