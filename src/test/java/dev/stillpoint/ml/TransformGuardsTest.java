package dev.stillpoint.ml;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.InputCase;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code transform} does with rows that do not fit the model. */
class TransformGuardsTest {
  private static final SparkSession SPARK = TestSpark.session();
  private static final Dataset<Row> ROWS = rows(200);
  private static final StillpointRegressionModel MODEL =
      new StillpointRegressor().setExcludeCols(new String[] {"n"}).fit(ROWS);

  /** The refusals are expected, and Spark would print each with its trace. */
  @BeforeAll
  static void quiet() {
    Configurator.setLevel("org.apache.spark", Level.OFF);
  }

  @AfterAll
  static void loud() {
    Configurator.setLevel("org.apache.spark", Level.ERROR);
  }

  private static Dataset<Row> rows(int count) {
    return SPARK
        .range(0, count, 1, 4)
        .selectExpr(
            "id as n",
            "if(id % 3 = 0, 'team', 'solo') as plan",
            "sin(id) as fee",
            "sin(id) + if(id % 3 = 0, 2, 0) + cos(7 * id) as label");
  }

  private static StillpointRegressionModel handling(String invalid) {
    return MODEL.copy(ParamMap.empty()).setHandleInvalid(invalid);
  }

  private static List<Row> scores(Transformer model, Dataset<Row> rows) {
    return model.transform(rows).select("prediction").collectAsList();
  }

  private static String warningsOf(Runnable work) {
    StringWriter said = new StringWriter();
    var appender = WriterAppender.newBuilder().setName("said").setTarget(said).build();
    appender.start();
    Logger log = (Logger) LogManager.getLogger("dev.stillpoint.ml.stage.ScoringLog");
    log.addAppender(appender);
    log.setAdditive(false);
    log.setLevel(Level.WARN);
    try {
      work.run();
    } finally {
      log.removeAppender(appender);
    }
    return said.toString();
  }

  @Test
  void aRecodedColumnIsRefusedByName(@TempDir Path temp) throws IOException {
    Path folder = InputCase.copy("transform-recoded", temp).folder();
    var model =
        new StillpointClassifier()
            .setLabelCol("Upgraded")
            .fit(SPARK.read().parquet(folder.resolve("train.parquet").toString()));
    Dataset<Row> later = SPARK.read().parquet(folder.resolve("later.parquet").toString());
    assertThatThrownBy(() -> scores(model, later))
        .hasStackTraceContaining("column 'Plan' holds")
        .hasStackTraceContaining("in no row one of the model's values");
    assertThat(scores(model.setHandleInvalid("keep"), later)).hasSize((int) later.count());
  }

  @Test
  @Tag("slow")
  void theVerdictIsOnTheWholeFrameHoweverItIsCut() {
    for (int count : new int[] {200, 6000}) {
      Dataset<Row> later =
          rows(count).withColumn("plan", expr("if(n < %d, 'new', plan)".formatted(count * 3 / 4)));
      assertThat(scores(MODEL, later)).isEqualTo(scores(handling("keep"), later));
      assertThat(MODEL.transform(later).filter("plan = 'new'").select("prediction").collectAsList())
          .hasSize(count * 3 / 4);
      assertThatThrownBy(() -> scores(MODEL, later.filter("plan = 'new'")))
          .hasStackTraceContaining("column 'plan' holds 'new'");
    }
    Dataset<Row> thin = rows(12).withColumn("plan", expr("'new'"));
    assertThatThrownBy(() -> scores(MODEL, thin)).hasStackTraceContaining("column 'plan'");
    assertThat(scores(MODEL, thin.limit(9))).hasSize(9);
    assertThat(scores(MODEL, thin.limit(0))).isEmpty();
  }

  @Test
  void oneNewValueIsWarnedOfRefusedOrSkipped() {
    Dataset<Row> later =
        ROWS.withColumn("plan", expr("if(n = 7, 'new', plan)"))
            .withColumn("fee", expr("if(n = 8, null, fee)"));
    assertThat(warningsOf(() -> assertThat(scores(MODEL, later)).hasSize(200)))
        .contains(
            "1 cell of unseen categories", "'new' in column 'plan'", "filled 1 missing value");
    assertThat(warningsOf(() -> scores(MODEL, ROWS))).isEmpty();
    assertThatThrownBy(() -> scores(handling("error"), later)).hasStackTraceContaining("plan=new");
    assertThat(scores(handling("skip"), later)).isEqualTo(scores(MODEL, later.filter("n != 7")));
  }

  @Test
  void aBadCellIsRefusedSkippedOrTakenForAGap() {
    Dataset<Row> bad = ROWS.withColumn("fee", expr("if(n = 8, 'free', string(fee))"));
    Dataset<Row> gap = ROWS.withColumn("fee", expr("if(n = 8, null, fee)"));
    List<Row> others = scores(MODEL, ROWS.filter("n != 8"));
    assertThatThrownBy(() -> scores(MODEL, bad)).hasStackTraceContaining("'fee' takes numbers");
    assertThat(scores(handling("skip"), bad)).isEqualTo(others);
    assertThat(scores(handling("keep"), bad)).isEqualTo(scores(MODEL, gap));
    assertThatThrownBy(() -> scores(handling("auto").setMissing("error"), gap))
        .hasStackTraceContaining("column 'fee' has no value");
    assertThat(scores(handling("skip").setMissing("error"), gap)).isEqualTo(others);
  }

  @Test
  void aColumnOfNullsIsRefused() {
    for (String column : List.of("plan", "fee")) {
      assertThatThrownBy(() -> scores(MODEL, rows(6000).withColumn(column, expr("null"))))
          .hasStackTraceContaining("column '" + column + "'");
    }
  }

  @Test
  void aColumnInTwoMarksOrCurrenciesIsRefused() {
    assertThatThrownBy(
            () -> scores(MODEL, ROWS.withColumn("fee", expr("if(n < 50, '1.250', '7,5')"))))
        .hasStackTraceContaining("'7,5' and '1.250', which differ in their decimal mark");
    assertThatThrownBy(() -> scores(MODEL, ROWS.withColumn("fee", expr("if(n = 9, '$7', '€7')"))))
        .hasStackTraceContaining("differ in their unit");
    assertThat(scores(MODEL, ROWS.withColumn("fee", expr("if(n = 9, '7,5 EUR', '€7,5')"))))
        .isEqualTo(scores(MODEL, ROWS.withColumn("fee", expr("7.5D"))));
  }

  @Test
  @Tag("slow")
  void aMissingValueMatchesFloatsAndAmounts() {
    Dataset<Row> typed = ROWS.selectExpr("if(n = 5, null, float(1000 * n)) fee", "label");
    List<Row> right = scores(new StillpointRegressor().fit(typed), typed);
    for (String fee : List.of("nvl(fee, -9999.9F)", "format_number(nvl(fee, -9999.9F), 1)")) {
      Dataset<Row> spelled = typed.withColumn("fee", expr(fee));
      var model = new StillpointRegressor().setMissingValue(new String[] {"-9999.9"}).fit(spelled);
      assertThat(scores(model, spelled)).isEqualTo(right);
    }
  }

  @Test
  void gapsAndDatesAreSpelledAsInTheFit() {
    Dataset<Row> typed =
        ROWS.selectExpr(
            "if(n = 5, null, fee) fee", "make_date(2021, 1 + n % 12, 1 + n % 7) day", "label");
    Dataset<Row> spelled =
        typed.selectExpr("nvl(fee, -999) fee", "date_format(day, 'dd/MM/yyyy') day", "label");
    var model =
        new StillpointRegressor()
            .setMissingValue(new String[] {"-999"})
            .setDateFormat(new String[] {"day=dd/MM/yyyy"})
            .fit(spelled);
    assertThat(scores(model, spelled))
        .isEqualTo(scores(new StillpointRegressor().fit(typed), typed));
  }

  @Test
  void vectorsAndExposuresCanBeSkipped() {
    Dataset<Row> arrays = ROWS.selectExpr("n", "array(fee) as features", "n % 3 as label", "1d t");
    var model =
        new StillpointGeneralizedRegressor().setFamily("poisson").setExposureCol("t").fit(arrays);
    Dataset<Row> later =
        arrays
            .withColumn(
                "features", expr("if(n = 1, null, if(n = 2, array(double('NaN')), features))"))
            .withColumn("t", expr("if(n = 3, null, t)"));
    List<Row> others = scores(model, arrays.filter("n not in (1, 2, 3)"));
    assertThat(scores(model.setHandleInvalid("skip"), later)).isEqualTo(others);
    assertThatThrownBy(() -> scores(model.setHandleInvalid("error"), later.filter("n = 2")))
        .hasStackTraceContaining("finite numbers");
  }

  @Tag("slow")
  @Test
  void aStreamIsScoredAndWarnedOf(@TempDir Path temp) {
    String data = temp.resolve("data").toString();
    ROWS.withColumn("plan", expr("if(n = 7, 'new', plan)")).write().parquet(data);
    for (String invalid : List.of("auto", "skip")) {
      String said =
          warningsOf(
              () -> stream(handling(invalid), data, invalid, temp.resolve(invalid).toString()));
      assertThat(said.contains("'new' in column 'plan'")).isEqualTo(invalid.equals("auto"));
      assertThat(SPARK.table(invalid).select("prediction").collectAsList())
          .containsExactlyInAnyOrderElementsOf(
              scores(handling(invalid), SPARK.read().parquet(data)));
    }
  }

  private static void stream(Transformer model, String data, String table, String checkpoints) {
    try {
      StreamingQuery query =
          model
              .transform(SPARK.readStream().schema(ROWS.schema()).parquet(data))
              .writeStream()
              .format("memory")
              .queryName(table)
              .option("checkpointLocation", checkpoints)
              .start();
      query.processAllAvailable();
      query.stop();
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  @Tag("slow")
  void scoredRowsGoIntoAnyQuery() {
    Dataset<Row> scored = MODEL.transform(ROWS.repartition(3));
    assertThat(scored.groupBy(expr("prediction > 99")).count().first().getLong(1)).isEqualTo(200);
    assertThat(scored.join(scored, "prediction").count()).isEqualTo(200);
    assertThat(scored.join(ROWS, "n").orderBy("prediction").cache().unpersist().count())
        .isEqualTo(200);
    Dataset<Row> twice = handling("auto").setPredictionCol("again").transform(scored);
    assertThat(twice.filter("again = prediction").count()).isEqualTo(200);
  }
}
