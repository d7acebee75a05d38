package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.Main;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stages on DataFrames that no indexer or assembler has prepared. */
class NamedColumnsTest {
  private final Dataset<Row> rows =
      TestSpark.session()
          .range(0, 240, 1, 2)
          .selectExpr(
              "if(id % 11 = 0, null, sin(id)) as `a.b`",
              "element_at(array('red', 'green', '=blue'), int(id % 3) + 1) as colour",
              "date_add(date'2024-02-20', int(id * 7 % 45)) as day",
              "id % 5 = 0 as flag",
              "named_struct('size', cast(cos(3 * id) as decimal(4, 2))) as box",
              "int(id % 4) as code",
              "sin(id) + id % 3 + cos(5 * id) as amount")
          .selectExpr("*", "if(amount > 1.5, 7, if(amount > 0.5, 5, -1)) as grade");

  /** Runs train and predict on the rows as Parquet, and returns the predictions in order. */
  private List<Row> predicted(Path folder, String... options) {
    String data = folder.resolve("data").toString();
    String run = folder.resolve("run").toString();
    String scores = folder.resolve("scores.csv").toString();
    rows.write().parquet(data);
    PrintStream none = new PrintStream(OutputStream.nullOutputStream());
    Stream<String> train = Stream.of("train", data, "--out", run, "--gap", "1e-13");
    assertThat(
            Main.run(none, none, Stream.concat(train, Stream.of(options)).toArray(String[]::new)))
        .isZero();
    assertThat(Main.run(none, none, "predict", data, "--model", run, "--out", scores)).isZero();
    return TestSpark.session()
        .read()
        .option("header", true)
        .csv(scores)
        .selectExpr("double(prediction)")
        .collectAsList();
  }

  private static void assertSame(Model found, Path folder) throws IOException {
    Model trained = Model.load(folder.resolve("run"));
    assertThat(found.mapping()).isEqualTo(trained.mapping());
    assertThat(found.labels()).isEqualTo(trained.labels());
    assertThat(found.parameters()).containsExactly(trained.parameters(), within(1e-5));
  }

  @Tag("slow")
  @Test
  void aRegressionIsThatOfTrain(@TempDir Path folder) throws IOException {
    List<Row> expected =
        predicted(
            folder,
            "--label=amount",
            "--loss=squared",
            "--l2=0.1",
            "--exclude=grade",
            "--categorical=code",
            "--cross=colour:flag",
            "--bins=a.b:3");
    StillpointRegressionModel model =
        new StillpointRegressor()
            .setLabelCol("amount")
            .setRegParam(0.1)
            .setTol(1e-13)
            .setExcludeCols(new String[] {"grade"})
            .setCategoricalCols(new String[] {"code"})
            .setCrossCols(new String[] {"colour:flag"})
            .setBinCols(new String[] {"a.b:3"})
            .fit(rows);
    assertSame(model.model(), folder);
    List<Row> found = model.transform(rows).select("prediction").collectAsList();
    for (int i = 0; i < expected.size(); i++) {
      assertThat(found.get(i).getDouble(0)).isCloseTo(expected.get(i).getDouble(0), within(1e-5));
    }
    assertThat(model.evaluate(rows).r2()).isCloseTo(model.summary().r2(), within(1e-12));
    assertThatThrownBy(() -> model.transform(rows.drop("colour")))
        .hasMessageContaining("no column 'colour'");
  }

  @Test
  @Tag("slow")
  void classesArePredictedAsTheyWereSpelled(@TempDir Path folder) throws IOException {
    List<Row> expected = predicted(folder, "--label=grade", "--loss=softmax", "--exclude=amount");
    StillpointClassifier stage =
        new StillpointClassifier()
            .setLabelCol("grade")
            .setTol(1e-13)
            .setExcludeCols(new String[] {"amount"});
    var pipeline = new Pipeline().setStages(new PipelineStage[] {stage}).fit(rows);
    var model = (StillpointClassificationModel) pipeline.stages()[0];
    assertSame(model.model(), folder);
    Dataset<Row> scored = pipeline.transform(rows);
    assertThat(scored.select("prediction").collectAsList()).isEqualTo(expected);
    assertThat(scored.columns()).isEqualTo(stage.transformSchema(rows.schema()).fieldNames());
    var accuracy =
        new MulticlassClassificationEvaluator().setLabelCol("grade").setMetricName("accuracy");
    assertThat(model.summary().accuracy()).isEqualTo(accuracy.evaluate(scored));
  }

  @Test
  void thePositiveClassAndTheColumnsCanBeNamed() {
    StillpointClassificationModel model =
        new StillpointClassifier()
            .setLabelCol("flag")
            .setPositiveLabel("false")
            .setFeaturesCols(new String[] {"colour"})
            .fit(rows);
    assertThat(model.classes()).containsExactly("true", "false");
    assertThat(model.coefficientsCsv()).contains("\ncolour=red,", "\ncolour==blue,");
    assertThat(model.transform(rows).first().<String>getAs("prediction")).isEqualTo("false");
  }

  @Test
  void aLoneVectorIsScoredFromItsOwnColumn() {
    Dataset<Row> vectors = Frames.of(2);
    Dataset<Row> named = vectors.selectExpr("features as emb", "if(label = 1, 'a', 'b') as label");
    var model =
        new StillpointClassifier()
            .setFeaturesCols(new String[] {"emb"})
            .setPositiveLabel("a")
            .setRegParam(0.1)
            .fit(named);
    var plain = new StillpointClassifier().setStandardization(false).setRegParam(0.1).fit(vectors);
    assertThat(model.transform(named).select("prediction").collectAsList())
        .isEqualTo(
            plain.transform(vectors).selectExpr("if(prediction = 1, 'a', 'b')").collectAsList());
  }
}
