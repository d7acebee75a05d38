package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.SharedData;
import dev.stillpoint.TestSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.linalg.Matrices;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** With the same parameters, both libraries reach the same coefficients. */
class MllibAgreementTest {
  private static LogisticRegression mllib(double regParam, double elasticNet, boolean standardize) {
    return new LogisticRegression()
        .setRegParam(regParam)
        .setElasticNetParam(elasticNet)
        .setStandardization(standardize)
        .setTol(1e-12)
        .setMaxIter(2000);
  }

  static <S extends Params> S withSettingsOf(Params theirs, S ours) {
    for (Param<?> param : theirs.params()) {
      if (theirs.isSet(param)) {
        ours.set(param.name(), theirs.getOrDefault(param));
      }
    }
    return ours;
  }

  private static void assertAgree(LogisticRegression mllib, Dataset<Row> rows) {
    StillpointClassificationModel ours =
        withSettingsOf(mllib, new StillpointClassifier()).fit(rows);
    LogisticRegressionModel theirs = mllib.fit(rows);
    assertThat(ours.coefficientMatrix().toArray())
        .containsExactly(theirs.coefficientMatrix().toArray(), within(1e-4));
    assertThat(ours.interceptVector().toArray())
        .containsExactly(theirs.interceptVector().toArray(), within(1e-4));
  }

  @Test
  void aWeightedElasticNetAgrees() {
    classifiersAgree(2, "auto", 0.05, 0.5, false, "weight", true);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "2, auto, 0.05, 0, true, weight, true",
    "2, auto, 0.05, 0, false, '', false",
    "2, multinomial, 0.05, 0, true, '', true",
    "3, auto, 0.05, 0.5, true, weight, true",
    "3, auto, 0.05, 0, true, weight, false",
    "3, auto, 0, 0, false, '', true",
  })
  void classifiersAgree(
      int classes,
      String family,
      double regParam,
      double elasticNet,
      boolean standardize,
      String weight,
      boolean intercept) {
    LogisticRegression mllib =
        mllib(regParam, elasticNet, standardize).setFamily(family).setFitIntercept(intercept);
    assertAgree(weight.isEmpty() ? mllib : mllib.setWeightCol(weight), Frames.of(classes));
  }

  @Test
  void aBoundedBinaryClassifierAgrees() {
    boundedClassifiersAgree(2, false, true);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"2, true, false", "3, true, false", "3, true, true"})
  void boundedClassifiersAgree(int classes, boolean standardize, boolean ofIntercepts) {
    int k = classes == 2 ? 1 : classes;
    double[] lows = new Random(1).doubles(7L * k, -0.4, 0).toArray();
    LogisticRegression mllib =
        mllib(0.05, 0, standardize)
            .setWeightCol("weight")
            .setLowerBoundsOnCoefficients(Matrices.dense(k, 7, lows))
            .setUpperBoundsOnCoefficients(
                Matrices.dense(
                    k,
                    7,
                    IntStream.range(0, 7 * k)
                        .mapToDouble(j -> j < k ? Double.POSITIVE_INFINITY : 0.2)
                        .toArray()));
    // Without the constant column, which would stand in for a bounded intercept.
    Dataset<Row> rows =
        Frames.of(classes)
            .withColumn(
                "features",
                functions
                    .udf(
                        (UDF1<Vector, Vector>)
                            x -> {
                              double[] values = x.toArray().clone();
                              values[4] = 0;
                              return Vectors.dense(values);
                            },
                        SQLDataTypes.VectorType())
                    .apply(functions.col("features")));
    if (ofIntercepts) {
      mllib
          .setLowerBoundsOnIntercepts(Vectors.dense(Arrays.copyOf(new double[] {1, -1, -0.1}, k)))
          .setUpperBoundsOnIntercepts(Vectors.dense(Arrays.copyOf(new double[] {2, 1, 0}, k)));
      assertAgree(mllib, rows);
    } else {
      assertThat(
              withSettingsOf(mllib, new StillpointClassifier())
                  .fit(rows)
                  .coefficientMatrix()
                  .toArray())
          .containsExactly(mllib.fit(rows).coefficientMatrix().toArray(), within(1e-4));
    }
  }

  static List<Arguments> everyCombination() {
    List<Arguments> cases = new ArrayList<>();
    for (String data : List.of("heart_scale", "dna.scale")) {
      for (int bits = 0; bits < 8; bits++) {
        cases.add(Arguments.of(data, (bits & 1) * 0.5, (bits & 2) > 0, (bits & 4) > 0));
      }
    }
    return cases;
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("everyCombination")
  void classifiersAgreeOnPublicData(
      String data, double elasticNet, boolean standardize, boolean weighted) {
    Dataset<Row> rows =
        TestSpark.session()
            .read()
            .format("libsvm")
            .load(SharedData.path(data))
            .selectExpr("features", "greatest(label, 0) % 3 as label", "0.2 + rand(1) as weight")
            .cache();
    try {
      LogisticRegression mllib = mllib(0.01, elasticNet, standardize);
      assertAgree(weighted ? mllib.setWeightCol("weight") : mllib, rows);
    } finally {
      rows.unpersist();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "auto, 0, true, '', true",
    "auto, 0.5, true, weight, true",
    "normal, 0.5, false, weight, false",
    "l-bfgs, 0.5, true, weight, true",
    "l-bfgs, 0, false, '', true",
  })
  @Tag("slow")
  void regressorsAgree(
      String solver, double elasticNet, boolean standardize, String weight, boolean intercept) {
    LinearRegression mllib =
        new LinearRegression()
            .setSolver(solver)
            .setRegParam(0.8)
            .setElasticNetParam(elasticNet)
            .setStandardization(standardize)
            .setFitIntercept(intercept)
            .setTol(1e-12)
            .setMaxIter(2000);
    if (!weight.isEmpty()) {
      mllib.setWeightCol(weight);
    }
    Dataset<Row> rows = Frames.of(0);
    StillpointRegressionModel ours = withSettingsOf(mllib, new StillpointRegressor()).fit(rows);
    LinearRegressionModel theirs = mllib.fit(rows);
    assertThat(ours.coefficients().toArray())
        .containsExactly(theirs.coefficients().toArray(), within(1e-4));
    assertThat(ours.intercept()).isCloseTo(theirs.intercept(), within(1e-4));
    assertThat(ours.summary().r2()).isCloseTo(theirs.summary().r2(), within(1e-5));
  }
}
