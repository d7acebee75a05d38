package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeightKindTest {
  private static final String[] FEATURES = {"x"};

  private static Dataset<Row> table(String label, String weight) {
    return TestSpark.session()
        .read()
        .option("header", true)
        .csv("src/test/resources/inference/policies.csv")
        .selectExpr("double(x) x", "double(" + label + ") label", "double(" + weight + ") w");
  }

  private static Dataset<Row> vectors(Dataset<Row> table) {
    return new VectorAssembler().setInputCols(FEATURES).setOutputCol("features").transform(table);
  }

  @ParameterizedTest
  @CsvSource({"w, robust,", "years, robust,", "w, model, frequency", "w, model, variance"})
  @Tag("slow")
  void vectorsAndNamedColumnsAgree(String weight, String errors, String kind) {
    var stage =
        new StillpointGeneralizedRegressor()
            .setFamily("gamma")
            .setLink("log")
            .setWeightCol("w")
            .setStandardErrors(errors);
    if (kind != null) {
      stage.setWeightKind(kind);
    }
    Dataset<Row> table = table("size", weight);
    GeneralizedSummary ofVectors = stage.fit(vectors(table)).summary();
    GeneralizedSummary named = stage.setFeaturesCols(FEATURES).fit(table).summary();
    assertThat(ofVectors.tValues()).containsExactly(named.tValues(), within(1e-5));
    assertThat(ofVectors.aic()).isCloseTo(named.aic(), within(1e-6));
    assertThat(ofVectors.degreesOfFreedom()).isEqualTo(named.degreesOfFreedom());
  }
}
