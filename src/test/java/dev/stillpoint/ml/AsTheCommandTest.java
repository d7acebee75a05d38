package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.Main;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.regression.GeneralizedLinearRegression;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parameters against the options that they stand for, where a stage works the option out. */
@Tag("slow")
class AsTheCommandTest {
  private final Dataset<Row> rows =
      TestSpark.session()
          .range(0, 300, 1, 1)
          .selectExpr(
              "sin(id) as x",
              "3 * cos(7 * id) as noise",
              "element_at(array('red', 'green', 'blue'), int(id % 3) + 1) as colour",
              "0.5 + id % 4 / 2D as years",
              "cos(2 * id) as shift",
              "1 + floor((0.5 + id % 4 / 2D) * exp(0.5 * sin(id) + id % 3 / 4 + sin(11 * id))) as y",
              "int(sin(id) + cos(2 * id) + 2 * sin(13 * id) > 0) as event");

  @TempDir private Path folder;

  /** The summary of a command on the rows. DATA stands for their path. */
  private JsonNode run(String command, String options) throws IOException {
    String data = folder.resolve("data").toString();
    rows.write().parquet(data);
    PrintStream none = new PrintStream(OutputStream.nullOutputStream());
    String words = "%s DATA --out OUT %s".formatted(command, options);
    String[] arguments = words.split(" ", -1);
    for (int at = 0; at < arguments.length; at++) {
      arguments[at] = arguments[at].replace("DATA", data).replace("OUT", folder + "/run");
    }
    assertThat(Main.run(none, System.err, arguments)).isZero();
    return new ObjectMapper().readTree(folder.resolve("run/summary.json").toFile());
  }

  private void assertIsTheCommands(FittedStage<?, ?> stage) throws IOException {
    Model trained = Model.load(folder.resolve("run"));
    assertThat(stage.model().offsets()).isEqualTo(trained.offsets());
    assertThat(stage.model().parameters()).containsExactly(trained.parameters(), within(1e-6));
  }

  @ParameterizedTest
  @CsvSource({"poisson, 1", "gamma, 2", "tweedie:1.5, 1.5"})
  void aSearchForCountsOrAmountsIsThatOfTune(String loss, double power) throws IOException {
    JsonNode tuned =
        run(
            "tune",
            "--label y --exposure years --offset shift --l1-ratio 0.5 --lambdas 6 --loss " + loss);
    var model =
        new StillpointGeneralizedRegressorCV()
            .setFamily("tweedie")
            .setVariancePower(power)
            .setLinkPower(0)
            .setLabelCol("y")
            .setExposureCol("years")
            .setOffsetCol("shift")
            .setElasticNetParam(0.5)
            .setNumRegParams(6)
            .fit(rows);
    assertThat(model.getRegParam())
        .isCloseTo(tuned.at("/selected/lambda").asDouble(), within(1e-12));
    assertIsTheCommands(model);
    assertThat(model.summary().file("summary.json"))
        .contains("regParam=%s, elasticNetParam=0.5, penaltyScale=".formatted(model.getRegParam()));
  }

  @Test
  void aPoissonSearchOnVectorsHasMllibsPenalty() {
    Dataset<Row> vectors =
        new VectorAssembler()
            .setInputCols(new String[] {"x", "noise"})
            .setOutputCol("features")
            .transform(rows);
    var model =
        new StillpointGeneralizedRegressorCV()
            .setFamily("poisson")
            .setLabelCol("y")
            .setOffsetCol("shift")
            .setRegParams(new double[] {0.3, 0.1})
            .setTol(1e-12)
            .fit(vectors);
    var theirs =
        new GeneralizedLinearRegression()
            .setFamily("poisson")
            .setLabelCol("y")
            .setOffsetCol("shift")
            .setRegParam(model.getRegParam())
            .setTol(1e-12)
            .fit(vectors);
    assertThat(model.coefficients().toArray())
        .containsExactly(theirs.coefficients().toArray(), within(1e-5));
  }

  @Test
  void theClassifiersSearchTakesAnOffset() throws IOException {
    run("tune", "--label event --offset shift --lambda 0.1,0.01");
    assertIsTheCommands(
        new StillpointClassifierCV()
            .setLabelCol("event")
            .setOffsetCol("shift")
            .setRegParams(new double[] {0.1, 0.01})
            .fit(rows));
  }

  @Test
  void theGeneralisedRegressorLearnsItsPenalty() throws IOException {
    run("train", "--label y --exposure years --loss poisson");
    var stage =
        new StillpointGeneralizedRegressor()
            .setFamily("poisson")
            .setLabelCol("y")
            .setExposureCol("years");
    var model = stage.setLearnPenalty(true).fit(rows);
    assertIsTheCommands(model);
    assertThat(model.getRegParam()).isNaN();
    assertThatThrownBy(() -> stage.setRegParam(1).fit(rows))
        .hasMessage("learnPenalty does not go with regParam. Drop one of the two.");
  }

  @Test
  void descentOnAllRowsIsMeasuredOnOtherFiles() throws IOException {
    JsonNode trained =
        run(
            "train",
            "--label y --loss squared --offset shift --l2 0.1 --batch-size all --method sgd --steps 30 --validation DATA");
    var model =
        new StillpointRegressor()
            .setLabelCol("y")
            .setOffsetCol("shift")
            .setRegParam(0.1)
            .setBatchSize(0)
            .setMethod("sgd")
            .setSteps(30)
            .setValidationPath(folder.resolve("data").toString())
            .fit(rows);
    assertIsTheCommands(model);
    assertThat(
            new ObjectMapper()
                .readTree(model.summary().file("summary.json"))
                .get("validationLoss")
                .asDouble())
        .isPositive()
        .isCloseTo(trained.get("validationLoss").asDouble(), within(1e-9));
  }

  @Test
  void aFolderWithALearntPenaltyRefusesAnyOther() {
    var stage =
        new StillpointGeneralizedRegressor().setLabelCol("y").setCheckpointDir(folder + "/run");
    assertThat(stage.setLearnPenalty(true).fit(rows).coefficients())
        .isEqualTo(stage.fit(rows).coefficients());
    stage.clear(stage.learnPenalty());
    assertThatThrownBy(() -> stage.fit(rows)).hasMessageContaining("holds a different run");
    assertThatThrownBy(() -> stage.setRegParam(0.1).fit(rows))
        .hasMessageContainingAll("holds a different run", "add overwrite=True");
  }

  @Test
  void vectorsTakeALearntPenaltyAndTheSameAgainAsStrengths() {
    var learnt = new StillpointClassifier().setLearnPenalty(true).fit(Frames.of(2));
    var given = new StillpointClassifier().setStrengths(learnt.getStrengths()).fit(Frames.of(2));
    assertThat(learnt.getStrengths()).isNotEmpty();
    assertThat(given.coefficients().toArray())
        .containsExactly(learnt.coefficients().toArray(), within(1e-2));
  }
}
